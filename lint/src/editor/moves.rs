//! Keeps paths leading to the same files when files and folders move.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptls_schemas::FileKind;
use rustc_hash::FxHashSet;

use super::Reading;
use super::spelling::respell;
use crate::mention::Mention;
use crate::{Analysis, Document, Edit, FileId, Move, Workspace, paths};

type Claim = (FileId, &'static FileKind);

/// A path in a file that leads to something.
struct Reference {
    document: Arc<Document>,
    kind: &'static FileKind,
    mention: Mention,
    /// The folder that it starts from.
    base: PathBuf,
    target: PathBuf,
}

/// The edits to make before the moves, in order.
pub fn edits(workspace: &Workspace, analysis: &Analysis, moves: &[Move]) -> Vec<Edit> {
    edits_in(workspace, analysis, &analysis.claims, moves)
}

/// As [`edits`], in some files only.
pub fn edits_in(workspace: &Workspace, analysis: &Analysis, files: &[Claim], moves: &[Move]) -> Vec<Edit> {
    let after = |path: &Path| {
        let moved = moves.iter().find_map(|each| Some(paths::join(&each.to, path.strip_prefix(&each.from).ok()?)));
        moved.unwrap_or_else(|| path.to_owned())
    };
    let references = references(workspace, analysis, files);
    let in_prose = references.iter().filter(|reference| reference.mention.path.is_empty());
    let included: FxHashSet<&Path> = in_prose.map(|reference| &*reference.target).collect();

    let mut edits = Vec::new();
    for Reference { document, kind, mention, base, target } in &references {
        // The paths in an included file start where those of the file that includes it do.
        let starts_beside_file = document.path.parent() == Some(base) && !included.contains(&*document.path);
        let new_base = match after(&document.path).parent() {
            Some(folder) if starts_beside_file => folder.to_owned(),
            _ => after(base),
        };
        let (written, new_target) = (mention.name.trim(), after(target));
        let still_leads_there = workspace.settings.expand(&new_base, written).is_some_and(|path| path == new_target);
        if !still_leads_there && (new_base != *base || new_target != *target) {
            let path = rewrite(workspace, written, &new_base, &new_target);
            edits.push(respell(document, kind.syntax, mention, &path));
        }
    }
    edits.sort_by_key(|edit| edit.span);
    edits.dedup_by_key(|edit| edit.span);
    edits
}

/// `wanted` with its links resolved, unless it would replace something or break a link.
pub fn if_possible(workspace: &Workspace, wanted: &Move) -> Option<Move> {
    let from = workspace.find(&wanted.from).filter(|place| !place.is_link)?.real.to_path_buf();
    let to = workspace.real_path(wanted.to.parent()?).join(wanted.to.file_name()?);
    // Where names ignore letter case, a new spelling finds the file itself.
    let is_free = workspace.find(&to).is_none_or(|place| *place.real == from && !place.is_link);
    let has_folder = to.ancestors().skip(1).find_map(|above| workspace.find(above))?.is_folder();
    let is_linked_to = workspace.links().iter().any(|link| link.real.starts_with(&from));
    (is_free && has_folder && !is_linked_to && !to.starts_with(&from)).then_some(Move { from, to })
}

fn references(workspace: &Workspace, analysis: &Analysis, files: &[Claim]) -> Vec<Reference> {
    let mut found = Vec::new();
    for &(file, kind) in files {
        let document = workspace.document(file);
        let reading = Reading::of(analysis, &document, kind);
        for mention in reading.mentions.iter().filter(|mention| mention.is_path()) {
            if document.fault.is_none()
                && let Some(base) = reading.model.base_folder(workspace, mention)
                && let Some(target) = workspace.settings.expand(&base, &mention.name.trim().replace('\\', "/"))
                && let Some(place) = workspace.find(&target)
            {
                // A link moves apart from what it leads to.
                let target = workspace.real_path(place.parent()).join(place.name());
                let base = workspace.real_path(&base);
                found.push(Reference { document: document.clone(), kind, mention: mention.clone(), base, target });
            }
        }
    }
    found
}

/// A path from `base` to `target`, in the style of `written`.
fn rewrite(workspace: &Workspace, written: &str, base: &Path, target: &Path) -> String {
    let user_home = workspace.settings.user_home.as_ref().map(|home| workspace.real_path(home));
    let mut path = if written.starts_with('~')
        && let Some(rest) = user_home.and_then(|home| target.strip_prefix(home).ok())
    {
        format!("~/{}", paths::with_slashes(rest))
    } else if written.starts_with('~') || paths::is_absolute_anywhere(written) {
        paths::with_slashes(target)
    } else {
        paths::relative(base, target, written.starts_with("./") || written.starts_with("../"))
    };
    if written.ends_with('/') && !path.ends_with('/') {
        path.push('/');
    }
    path
}
