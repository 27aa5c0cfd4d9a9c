//! From flags and the environment to what the analysis takes.

use std::path::{Path, PathBuf};

use miette::{IntoDiagnostic, Result, WrapErr};
use promptls_lint::wording::code;
use promptls_lint::{Host, Settings, config, explain, files, say};

use crate::args::{Context, Setup};

impl Setup {
    /// `start` is where the search for `promptls.toml` begins. The current folder's holds if that finds none.
    pub fn settings(&self, start: Option<&Path>) -> Result<Settings> {
        let mut settings = self.own_settings()?;
        let working_dir = settings.working_dir.clone();
        if let Some(start) = start {
            let start = settings.absolute(start);
            config::apply(&mut settings, &start);
        }
        if settings.promptls_toml.is_none() {
            config::apply(&mut settings, &working_dir);
        }
        Ok(settings)
    }

    /// What the flags and the environment say, without any `promptls.toml`.
    pub fn own_settings(&self) -> Result<Settings> {
        let working_dir = files::real_path(".").into_diagnostic();
        let working_dir = working_dir.wrap_err_with(|| say!("Cannot find the current folder."))?;
        let mut settings = Settings::from_environment(working_dir);
        settings.hosts = self.hosts.clone();
        settings.requesting_hosts = self.hosts.clone();
        if let Some(home) = &self.home {
            let host = if let [only] = self.hosts[..] { only } else { Host::DEFAULT };
            settings.homes.insert(0, (host, existing(&settings, home)?));
        }
        if let Some(config) = &self.config {
            settings.config_file = Some(existing(&settings, config)?);
        }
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

/// As [`Settings::absolute`], for a path at which something must lie.
pub fn existing(settings: &Settings, written: &Path) -> Result<PathBuf> {
    let path = settings.absolute(written);
    path.metadata()
        .into_diagnostic()
        .wrap_err_with(|| say!("Cannot read {file}.", file = code(written.to_string_lossy())))?;
    Ok(path)
}
