//! Where the settings for a file come from.

use std::env;
use std::path::{Path, PathBuf};

use promptls_lint::{Host, Settings, config};

use crate::options::Options;

#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// The working directory of the analysis: a file's workspace folder, or a folder that a panel asked about.
    pub root: PathBuf,
    /// The default host's home, if the editor's settings name one.
    home: Option<PathBuf>,
    pub promptls_toml: Option<PathBuf>,
    /// An open file that is no longer on disk. It is judged alone, since for all other files it is absent.
    pub gone: Option<PathBuf>,
}

impl Origin {
    pub fn of(path: &Path, roots: &[PathBuf], options: &Options) -> Origin {
        let innermost = roots.iter().filter(|root| path.starts_with(root)).max_by_key(|root| root.as_os_str().len());
        let root = innermost.or(roots.first()).cloned().or_else(|| env::current_dir().ok());
        let root = root.unwrap_or_else(|| path.parent().unwrap_or(path).to_owned());
        let expand =
            |written: &String| Settings { user_home: env::home_dir(), ..Settings::default() }.expand(&root, written);
        let home = options.home.as_ref().and_then(expand);
        Origin {
            home,
            promptls_toml: path.ancestors().map(|folder| folder.join(config::FILE_NAME)).find(|file| file.is_file()),
            gone: None,
            root: if path.is_dir() { path.to_owned() } else { root },
        }
    }

    /// Whether one analysis can serve both. Workspace folders on one home share theirs, so that it is read once.
    pub fn is_like(&self, other: &Origin) -> bool {
        self.home == other.home && self.promptls_toml == other.promptls_toml && self.gone == other.gone
    }

    pub fn settings(&self) -> Settings {
        let mut settings = Settings::from_environment(self.root.clone());
        settings.for_editor = true;
        if let Some(home) = &self.home {
            settings.homes.insert(0, (Host::DEFAULT, home.clone()));
        }
        config::apply(&mut settings, self.promptls_toml.as_deref().and_then(Path::parent).unwrap_or(Path::new("/")));
        settings
    }
}
