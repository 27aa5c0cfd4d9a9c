//! What the user and the environment tell the analysis. Fixed for the life of a workspace.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use crate::memos::Memos;
use crate::{Host, files, paths};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// Absolute, like every path here.
    pub working_dir: PathBuf,
    /// `~`.
    pub user_home: Option<PathBuf>,
    /// The variables that are set and not empty.
    pub environment: BTreeMap<String, String>,
    /// Hosts' homes that the user or `promptls.toml` named. A host's first is the one that projects are joined to.
    pub homes: Vec<(Host, PathBuf)>,
    /// Those of `homes` that only `promptls.toml` names. A stranger may have written that file.
    pub configured_homes: Vec<PathBuf>,
    /// Read in place of the `config.toml` in the default host's home.
    pub config_file: Option<PathBuf>,
    /// The hosts in use. If empty, each host is in use where its folder exists.
    pub hosts: Vec<Host>,
    /// Where `registry sync` keeps what it read. It may not exist.
    pub registry_folder: Option<PathBuf>,
    /// The default host's registry, if `promptls.toml` names one.
    pub named_registry: Option<PathBuf>,
    /// Names that the user's host knows and our tables do not.
    pub extra_fields: Vec<String>,
    pub extra_tools: Vec<String>,
    pub extra_variables: Vec<String>,
    /// The hosts named by `--host`, which claim the files that are named beside it.
    pub requesting_hosts: Vec<Host>,
    /// If there are any, only these rules are reported.
    pub selected_rules: Vec<&'static str>,
    pub ignored_rules: Vec<&'static str>,
    /// The answers are for an editor. It may quote files outside the repository, and has no use for advice on commands.
    pub for_editor: bool,
    /// The `promptls.toml` that these settings were completed from.
    pub promptls_toml: Option<PathBuf>,
    #[doc(hidden)]
    pub memos: Memos,
}

impl Settings {
    /// The settings that the process's environment implies.
    pub fn from_environment(working_dir: PathBuf) -> Settings {
        let mut settings = Settings { working_dir, ..Settings::default() };
        for (name, value) in env::vars_os() {
            if !value.is_empty() {
                // Windows ignores the letter case of a variable's name.
                let name = if cfg!(windows) { name.to_ascii_uppercase() } else { name };
                settings.environment.insert(name.to_string_lossy().into(), value.to_string_lossy().into());
            }
        }
        settings.user_home = env::home_dir().map(|home| settings.absolute(&home));
        for host in Host::ALL {
            if let Some(home) = settings.path_variable(host.home_variable()) {
                settings.homes.push((host, home));
            }
        }
        let default_folder = settings.user_home.as_ref().map(|home| home.join(".config"));
        let config_folder = settings.path_variable("XDG_CONFIG_HOME").or(default_folder);
        settings.registry_folder = config_folder.map(|folder| folder.join("promptls"));
        settings
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(String::as_str)
    }

    fn path_variable(&self, name: &str) -> Option<PathBuf> {
        Some(self.absolute(Path::new(self.variable(name)?)))
    }

    /// A path from the command line or the environment, made absolute.
    pub fn absolute(&self, written: &Path) -> PathBuf {
        files::in_true_case(paths::join(&self.working_dir, paths::plain(written)))
    }

    /// Where what `registry sync` read from `host` is kept. The file may not exist.
    pub fn registry_file(&self, host: Host) -> Option<PathBuf> {
        if host == Host::DEFAULT && self.named_registry.is_some() {
            return self.named_registry.clone();
        }
        Some(self.registry_folder.as_ref()?.join(format!("{}-registry.json", host.id())))
    }

    /// A change to one of these calls for new settings.
    pub fn registry_files(&self) -> Vec<PathBuf> {
        Host::ALL.into_iter().filter_map(|host| self.registry_file(host)).collect()
    }

    /// What `compute` makes of these settings and their registries, worked out on first use.
    pub fn cached<T, F>(&self, compute: F) -> &T
    where
        T: Send + Sync + 'static,
        F: FnOnce(&Settings) -> T + 'static,
    {
        self.memos.get_or_add(self, (), move |settings, ()| compute(settings))
    }

    /// The home that `host` uses for this user. It may not exist.
    pub fn home(&self, host: Host) -> Option<PathBuf> {
        let default = || Some(self.user_home.as_ref()?.join(host.folder()));
        self.named_homes(host).next().map(Path::to_owned).or_else(default)
    }

    pub fn named_homes(&self, host: Host) -> impl Iterator<Item = &Path> {
        self.homes.iter().filter(move |(owner, _)| *owner == host).map(|(_, path)| path.as_path())
    }

    /// `written` as a host reads it where `~` expands: from the user's home, or else from `base`.
    pub fn expand(&self, base: &Path, written: &str) -> Option<PathBuf> {
        match written.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
                Some(paths::join(self.user_home.as_ref()?, rest.trim_start_matches(['/', '\\'])))
            }
            _ => Some(paths::join(base, written)),
        }
    }

    /// A path as messages show it: from the working directory or `~` if it lies there, with `/` on every system.
    pub fn show(&self, path: &Path) -> String {
        let below = |base: &Path| path.strip_prefix(base).ok().filter(|rest| !rest.as_os_str().is_empty());
        match (below(&self.working_dir), self.user_home.as_deref().and_then(below)) {
            (Some(rest), _) => paths::with_slashes(rest),
            (_, Some(rest)) => format!("~/{}", paths::with_slashes(rest)),
            _ => paths::with_slashes(path),
        }
    }
}
