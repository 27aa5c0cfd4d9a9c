//! `AGENTS.md`: which files the host reads, and how much of each fits.

use std::path::Path;
use std::sync::Arc;

use promptls_schemas::kimi_cli::{INSTRUCTIONS, INSTRUCTIONS_BYTES};

use super::{discover, python};
use crate::hosts::{Report, is_in_use};
use crate::targets::{Site, Targets};
use crate::workspace::Place;
use crate::{Document, Finding, Host, Workspace, paths, rules, shape};

/// The files that the host reads in one folder on the way from the project's root to the working directory.
pub fn in_folder(workspace: &Workspace, folder: &Path) -> Vec<Place> {
    let file = |folder: &Path, name: &str| workspace.find(&folder.join(name)).filter(Place::is_file);
    let own = file(&folder.join(Host::KimiCli.folder()), "AGENTS.md");
    own.into_iter().chain(file(folder, "AGENTS.md").or_else(|| file(folder, "agents.md"))).collect()
}

struct Part {
    document: Arc<Document>,
    heading: String,
    text: String,
    is_cut: bool,
}

/// The files for a session in `folder`, from the root down. The budget is spent from the last file backwards.
fn parts(workspace: &Workspace, folder: &Path) -> Vec<Part> {
    let root = workspace.repository(folder).unwrap_or_else(|| folder.to_owned());
    let folders = folder.ancestors().take_while(|above| above.starts_with(&root));
    let (mut parts, mut room) = (Vec::<Part>::new(), INSTRUCTIONS_BYTES);
    for place in folders.flat_map(|folder| in_folder(workspace, folder).into_iter().rev()) {
        let document = workspace.read(&place);
        let whole = python::with_line_feeds(python::strip(&document.text));
        if !whole.is_empty() {
            let heading = format!("<!-- From: {} -->\n", place.path.display());
            room = room.saturating_sub(heading.len() + if parts.is_empty() { 0 } else { "\n\n".len() });
            let text = python::strip(&whole[..whole.floor_char_boundary(room)]).to_owned();
            room -= text.len();
            parts.push(Part { is_cut: text.len() < whole.len(), document: document.clone(), heading, text });
        }
    }
    parts.reverse();
    parts
}

/// The value of `KIMI_AGENTS_MD`.
pub fn merged(workspace: &Workspace, folder: &Path) -> String {
    let kept = parts(workspace, folder).into_iter().filter(|part| !part.text.is_empty());
    kept.map(|part| part.heading + &part.text).collect::<Vec<_>>().join("\n\n")
}

pub fn check(workspace: &Workspace, targets: &Targets, report: &mut Report) {
    let is_named = |file: &&Place| {
        let path = file.path.as_os_str().as_encoded_bytes();
        (path.ends_with(b"AGENTS.md") || path.ends_with(b"agents.md")) && file.name().len() == "AGENTS.md".len()
    };
    for file in targets.files.iter().filter(is_named) {
        let is_in_own_folder = paths::name(file.parent()) == Host::KimiCli.folder();
        let folder = file.parent().parent().filter(|_| is_in_own_folder).unwrap_or(file.parent());
        let is_home = [
            workspace.settings.home(Host::KimiCli),
            workspace.settings.user_home.as_ref().map(|home| home.join(".kimi")),
        ];
        let is_home = is_home.iter().flatten().any(|home| home == file.parent());
        let is_read = || {
            let site = discover::site_of(workspace, targets, file);
            let uses = |site: &Site| is_in_use(workspace, Host::KimiCli, site);
            (is_in_own_folder || !site.is_user_home && !discover::is_in_other_host(workspace, folder) && uses(&site))
                && in_folder(workspace, folder).iter().any(|read| read.path == file.path)
        };
        if !is_home && !is_read() {
            continue;
        }
        let document = workspace.read(file);
        report.claim(document.id, &INSTRUCTIONS, &shape::check_syntax(&document, &INSTRUCTIONS));
        if is_home {
            let message = "Kimi CLI has no user-level `AGENTS.md`, so no project gets this text. Move it into each \
                           project, or into a spec's `ROLE_ADDITIONAL`.";
            report.push(Finding::new(&rules::NEVER_LOADED, document.first_line(), message));
        } else if let Some(part) =
            parts(workspace, folder).iter().find(|part| part.document.id == document.id && part.is_cut)
        {
            report.push(cut(part));
        }
    }
}

fn cut(Part { document, text, .. }: &Part) -> Finding {
    let leading = document.text.len() - document.text.trim_start_matches(python::is_space).len();
    let line = document.line_index(leading) + text.matches('\n').count();
    let start = document.line_starts().get(line).map_or(0, |&start| start as usize);
    let message = format!(
        "Kimi CLI keeps {} KiB of all `AGENTS.md` files together, so the model gets nothing past this line. Shorten \
         the file, or move details into skills.",
        INSTRUCTIONS_BYTES / 1024
    );
    Finding::new(&rules::LOST_INSTRUCTIONS, document.span(crate::document::line_around(&document.text, start)), message)
}
