//! A temporary home and project, so that a host sees none of the user's files or credentials.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use miette::{IntoDiagnostic, Result, WrapErr, miette};
use promptls_lint::agent::Agent;
use promptls_lint::explain::RenderOptions;
use promptls_lint::files::real_path;
use promptls_lint::wording::code;
use promptls_lint::{Analysis, Host, Settings, Workspace, say};
use tempfile::TempDir;

/// What a program needs in order to start, also through a shim on Windows.
const PASSED_ON: &[&str] = &["PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "PROGRAMFILES", "KIMI_CLI_GIT_BASH_PATH"];

/// Variables that find an installation under the user's real home, each with its default there.
const INSTALLATIONS: &[(&str, &str)] = &[
    ("PYTHONUSERBASE", ".local"),
    ("VOLTA_HOME", ".volta"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("MISE_DATA_DIR", ".local/share/mise"),
];

pub struct Scratch {
    /// With links resolved, as a host prints them.
    pub home: PathBuf,
    /// A repository, and the working directory of each run.
    pub project: PathBuf,
    /// Removes both when it is dropped.
    _folder: TempDir,
}

impl Scratch {
    pub fn new() -> Result<Scratch> {
        let failure = || say!("Cannot make a temporary folder");
        let folder = tempfile::Builder::new().prefix("promptls-").tempdir().into_diagnostic().wrap_err_with(failure)?;
        let real = real_path(folder.path()).into_diagnostic().wrap_err_with(failure)?;
        let scratch = Scratch { home: real.join("home"), project: real.join("project"), _folder: folder };
        for folder in [&scratch.home, &scratch.project.join(".git")] {
            fs::create_dir_all(folder).into_diagnostic().wrap_err_with(failure)?;
        }
        Ok(scratch)
    }

    pub fn write(&self, path: &Path, text: &str) -> Result<()> {
        let written = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, text));
        written.into_diagnostic().wrap_err_with(|| say!("Cannot write {path}", path = code(path.to_string_lossy())))
    }

    /// All the variables that a host gets.
    pub(super) fn environment(&self) -> Vec<(&'static str, OsString)> {
        let mut variables = Vec::new();
        for &name in PASSED_ON {
            variables.extend(env::var_os(name).map(|value| (name, value)));
        }
        for &(name, default) in INSTALLATIONS {
            let in_home = || env::home_dir().map(|home| home.join(default)).filter(|folder| folder.is_dir());
            variables.extend(env::var_os(name).or_else(|| Some(in_home()?.into())).map(|value| (name, value)));
        }
        for name in ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP"] {
            variables.push((name, self.home.clone().into()));
        }
        for host in Host::ALL {
            variables.push((host.home_variable(), self.home.join(host.folder()).into()));
        }
        for name in ["NO_COLOR", "PYTHONUTF8", "PYTHONDONTWRITEBYTECODE"] {
            variables.push((name, "1".into()));
        }
        variables
    }

    /// What promptls builds for this project, given `registry` as the file that a sync would write.
    pub fn resolve(&self, host: Host, registry: &str, options: &RenderOptions) -> Result<Agent> {
        let settings = Settings {
            working_dir: self.project.clone(),
            user_home: Some(self.home.clone()),
            hosts: vec![host],
            registry_folder: Some(self.home.join("promptls")),
            ..Settings::default()
        };
        self.write(&settings.registry_file(host).expect("the folder is set"), registry)?;
        let workspace = Workspace::new(settings);
        let analysis = Analysis::load(&workspace, options.context.agent_file.as_slice());
        analysis.model(host).resolve(&workspace, options).map_err(|why| miette!(why))
    }
}
