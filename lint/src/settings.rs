//! What the user and the environment tell the analysis. Fixed for the life of a workspace.

use std::env;
use std::path::{Path, PathBuf};

use crate::Host;
use crate::hosts::kiki::registry::Registry;
use crate::workspace::paths;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Absolute, like every path here.
    pub working_dir: PathBuf,
    /// `~`.
    pub user_home: Option<PathBuf>,
    /// Hosts' homes that the user named. A host's first is the one that projects are joined to.
    pub homes: Vec<(Host, PathBuf)>,
    /// Read in place of the Kiki home's `config.toml`.
    pub kiki_config: Option<PathBuf>,
    /// The hosts in use. If empty, each host is in use where its folder exists.
    pub hosts: Vec<Host>,
    /// `KIKI_EXPERIMENTAL_RECIPES`.
    pub kiki_recipes: Option<bool>,
    pub registry: Registry,
    /// Where a synced registry is kept. It may not exist.
    pub registry_file: Option<PathBuf>,
    /// Names that the user's host knows and our tables do not.
    pub extra_tools: Vec<String>,
    pub extra_variables: Vec<String>,
    /// The hosts named by `--host`, which claim the files that are named beside it.
    pub requesting_hosts: Vec<Host>,
    /// If there are any, only these rules are reported.
    pub selected_rules: Vec<&'static str>,
    pub ignored_rules: Vec<&'static str>,
    /// The file that [`config::apply`](crate::config::apply) read.
    pub promptls_toml: Option<PathBuf>,
    /// What could not be loaded, in sentences for the summary.
    pub notes: Vec<String>,
}

impl Settings {
    /// The settings that the process's environment implies.
    pub fn from_environment(working_dir: PathBuf) -> Settings {
        let absolute = |path: PathBuf| paths::join(&working_dir, path);
        let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
        let named_home = |host: Host| Some((host, absolute(variable(host.home_variable())?.into())));
        let switch = variable("KIKI_EXPERIMENTAL_RECIPES").map(|value| value.to_string_lossy().trim().to_lowercase());
        let user_home = env::home_dir().map(absolute);
        let own_folder = variable("XDG_CONFIG_HOME").map(|folder| absolute(folder.into()));
        let own_folder = own_folder.or_else(|| Some(user_home.as_ref()?.join(".config")));
        Settings {
            user_home,
            registry_file: own_folder.map(|folder| folder.join("promptls").join("kiki-registry.json")),
            homes: Host::ALL.into_iter().filter_map(named_home).collect(),
            kiki_recipes: match switch.as_deref() {
                Some("1" | "true" | "yes" | "on") => Some(true),
                Some("0" | "false" | "no" | "off") => Some(false),
                _ => None,
            },
            working_dir,
            ..Settings::default()
        }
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
