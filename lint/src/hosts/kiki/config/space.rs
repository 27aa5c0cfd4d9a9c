//! `home.toml`, which makes a home a child space of another.

use std::path::{Path, PathBuf};

use promptls_schemas::kiki::SPACE;

use crate::hosts::kiki::lookup::Lookup;
use crate::syntax::{self, Text};
use crate::workspace::Place;
use crate::{FileId, Workspace, paths};

const FILE_NAME: &str = "home.toml";

pub struct Space {
    /// `None` for a home that is no space.
    pub file: Option<FileId>,
    /// What its `base` leads to, if it has one.
    pub base: Option<Result<Place, NoBase>>,
    pub inherits_config: bool,
    pub inherits_agents: bool,
    /// Whether `~/.agents/agents` is read.
    pub reads_shared_agents: bool,
    /// Its base, if it has one, was found.
    pub is_complete: bool,
}

#[derive(Clone, Debug)]
pub struct NoBase {
    pub written: Text,
    pub why: WhyNoBase,
}

#[derive(Clone, Copy, Debug)]
pub enum WhyNoBase {
    /// It may exist on the machine that it was written for.
    Elsewhere,
    NotAbsolute,
    NotAFolder,
    ItsOwnHome,
    AlsoASpace,
}

impl Space {
    pub fn load(lookup: Lookup) -> Space {
        let document =
            lookup.folders.home.as_ref().and_then(|home| lookup.workspace.read_path(&home.path.join(FILE_NAME)));
        let table = document.as_ref().map(|document| syntax::parse(document, SPACE.syntax).table());
        let inherits = |what: &str| table.as_ref().and_then(|table| table.table("inherit")?.bool(what)).unwrap_or(true);
        let written = table.as_ref().and_then(|table| table.text("base"));
        let base =
            written.map(|written| find_base(lookup, written).map_err(|why| NoBase { written: written.clone(), why }));
        let may_have_base = table.as_ref().is_some_and(|table| table.damaged || table.entry("base").is_some());
        Space {
            file: document.map(|document| document.id),
            inherits_config: inherits("config"),
            inherits_agents: inherits("agents"),
            reads_shared_agents: inherits("generic_roots"),
            is_complete: matches!(base, Some(Ok(_))) || !may_have_base,
            base,
        }
    }

    pub fn base(&self) -> Option<&Place> {
        self.base.as_ref()?.as_ref().ok()
    }
}

fn find_base(lookup: Lookup, written: &str) -> Result<Place, WhyNoBase> {
    let (workspace, path) = (lookup.workspace, Path::new(written));
    if !paths::is_absolute_anywhere(written) {
        return Err(WhyNoBase::NotAbsolute);
    }
    let found = if path.is_absolute() { workspace.find_folder(path) } else { None };
    let Some(base) = found else {
        return Err(if lookup.may_be_elsewhere(written, path) { WhyNoBase::Elsewhere } else { WhyNoBase::NotAFolder });
    };
    if lookup.folders.home.as_ref().is_some_and(|home| home.real == base.real) {
        return Err(WhyNoBase::ItsOwnHome);
    }
    if workspace.find(&base.path.join(FILE_NAME)).is_some() {
        return Err(WhyNoBase::AlsoASpace);
    }
    Ok(base)
}

/// The path of the base that the space at `home` names.
pub fn base_of(workspace: &Workspace, home: &Path) -> Option<PathBuf> {
    let document = workspace.read_path(&home.join(FILE_NAME))?;
    let base = PathBuf::from(&**syntax::parse(&document, SPACE.syntax).table().text("base")?);
    base.is_absolute().then_some(base)
}
