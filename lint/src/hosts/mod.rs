//! The hosts. Each loads its files into a model, which then checks itself and answers questions.

mod family;
mod focus;
mod inventory;
pub mod kiki;
pub mod kimi_cli;
pub mod kimi_code;
mod model;
pub mod session;
mod skill_moves;

pub use self::focus::Focus;
pub use self::inventory::Inventory;
pub use self::model::*;
use crate::targets::{Site, Targets};
use crate::{Document, Host, Settings, Workspace};

/// How each host loads the files that concern the targets.
pub(crate) const LOADERS: &[(Host, Load)] =
    &[(Host::Kiki, kiki::load), (Host::KimiCli, kimi_cli::load), (Host::KimiCode, kimi_code::load)];

type Load = fn(&Workspace, &Targets, &mut Inventory) -> Box<dyn HostModel>;

/// Why the registry that a `promptls.toml` names cannot be used.
pub(crate) fn registry_fault(document: &Document, settings: &Settings) -> Option<String> {
    kiki::registry::file::fault(document, settings)
}

/// Whether `host` judges the shared folders of `site`: it was named, or else its own folder is there.
pub fn is_in_use(workspace: &Workspace, host: Host, site: &Site) -> bool {
    let settings = &workspace.settings;
    if !settings.hosts.is_empty() {
        return settings.hosts.contains(&host);
    }
    let own_folder = if site.is_user_home { settings.home(host) } else { Some(site.folder.join(host.folder())) };
    own_folder.is_some_and(|folder| workspace.find_folder(&folder).is_some())
}
