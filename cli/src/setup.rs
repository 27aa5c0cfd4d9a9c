//! From flags and the environment to what the analysis takes.

use std::path::{Path, PathBuf};

use miette::{IntoDiagnostic, Result, WrapErr};
use promptls_lint::paths;
use promptls_lint::wording::code;
use promptls_lint::{Host, Settings, Workspace, config, explain};

use crate::args::{Context, Setup};

impl Setup {
    /// `start` is where the search for `promptls.toml` begins. The current folder's holds if that finds none.
    pub fn settings(&self, start: Option<&Path>) -> Result<Settings> {
        let working_dir = dunce::canonicalize(".").into_diagnostic().wrap_err("Cannot find the current folder")?;
        let mut settings = Settings::from_environment(working_dir);
        (settings.hosts, settings.requesting_hosts) = (self.hosts.clone(), self.hosts.clone());
        if let Some(home) = &self.home {
            let host = if let [only] = self.hosts[..] { only } else { Host::Kiki };
            settings.homes.insert(0, (host, existing(&settings, home)?));
        }
        settings.config_file = self.config.as_deref().map(|config| existing(&settings, config)).transpose()?;
        let start = start.map(|start| absolute(&settings, start));
        let has_config = |start: &PathBuf| config::nearest(&Workspace::new(settings.clone()), start).is_some();
        let start = start.filter(has_config).unwrap_or_else(|| settings.working_dir.clone());
        config::apply(&mut settings, &start);
        Ok(settings)
    }
}

impl Context {
    pub fn in_file(&self, agent_file: Option<PathBuf>) -> explain::Context {
        explain::Context {
            agent: self.agent.clone(),
            agent_file,
            model: self.model.clone(),
            executor: self.executor.clone(),
            position: self.delegation_position,
            caller: self.caller.clone(),
            persona: self.persona.clone(),
        }
    }
}

/// A path from the command line, made absolute.
pub fn absolute(settings: &Settings, written: &Path) -> PathBuf {
    paths::join(&settings.working_dir, written)
}

/// As [`absolute`], for a path at which something must lie.
pub fn existing(settings: &Settings, written: &Path) -> Result<PathBuf> {
    let path = absolute(settings, written);
    path.metadata().into_diagnostic().wrap_err_with(|| format!("Cannot read {}", code(written.to_string_lossy())))?;
    Ok(path)
}
