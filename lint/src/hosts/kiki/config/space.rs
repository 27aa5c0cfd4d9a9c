//! `home.toml`, which makes a home a child space of another.

use std::path::{Path, PathBuf};

use promptls_schemas::kiki::SPACE;

use crate::hosts::kiki::loader::Loader;
use crate::syntax::{self, Text};
use crate::wording::code;
use crate::{Finding, Workspace, paths, rules, shape};

pub struct Space {
    pub inherits_config: bool,
    pub inherits_agents: bool,
    /// Its base, if it has one, was found.
    pub is_complete: bool,
}

impl Space {
    /// Also sets the loader's base.
    pub fn read(loader: &mut Loader) -> Space {
        let mut space = Space { inherits_config: true, inherits_agents: true, is_complete: true };
        let Some(document) =
            loader.home.as_ref().and_then(|home| loader.workspace.read_path(&home.path.join("home.toml")))
        else {
            return space;
        };
        loader.report.claim(document.id, &SPACE, &shape::check_file(&document, &SPACE));
        let table = syntax::parse(&document, SPACE.syntax).table();
        let inherits = |what: &str| table.table("inherit").and_then(|inherit| inherit.bool(what)).unwrap_or(true);
        (space.inherits_config, space.inherits_agents) = (inherits("config"), inherits("agents"));
        table.text("base").into_iter().for_each(|base| find_base(loader, base));
        space.is_complete = loader.base.is_some() || table.entry("base").is_none() && !table.damaged;
        space
    }
}

fn find_base(loader: &mut Loader, written: &Text) {
    let path = Path::new(&**written);
    let found = path.is_absolute().then(|| loader.workspace.find_folder(path)).flatten();
    let (rule, fault) = match &found {
        _ if !paths::is_absolute_anywhere(written) => (&rules::INVALID_PATH, "is not an absolute path"),
        None if loader.is_elsewhere(written, path) => return,
        None => (&rules::MISSING_FILE, "is not a folder"),
        Some(base) if loader.home.as_ref().is_some_and(|home| home.real == base.real) => {
            (&rules::INVALID_PATH, "is this home itself")
        }
        Some(base) if loader.workspace.find(&base.path.join("home.toml")).is_some() => {
            (&rules::INVALID_PATH, "is a child space too")
        }
        Some(_) => return loader.base = found,
    };
    let message =
        format!("{} {fault}, so {}. Give the full path of a home that has no home.toml.", code(written), SPACE.refusal);
    loader.report.push(Finding::new(rule, written.span, message));
}

pub fn base_of(workspace: &Workspace, home: &Path) -> Option<PathBuf> {
    let document = workspace.read_path(&home.join("home.toml"))?;
    let base = PathBuf::from(&**syntax::parse(&document, SPACE.syntax).table().text("base")?);
    base.is_absolute().then_some(base)
}
