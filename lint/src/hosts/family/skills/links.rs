//! Markdown links from a skill to files of its own folder that are not there.

use std::path::Path;

use promptls_schemas::FileKind;
use rustc_hash::FxHashSet;

use crate::fault::{Cause, Wording};
use crate::hosts::family::repeats::WORTH_FOLDING;
use crate::suggest::near_file;
use crate::syntax::code_ranges::CodeRanges;
use crate::syntax::{self, Text};
use crate::wording::{all_of, code};
use crate::workspace::Place;
use crate::{Document, Fault, Span, Workspace, limits, paths, rules, say};

/// Where skills keep their own files by convention.
const USUAL_FOLDERS: &[&str] = &["references", "reference", "scripts", "assets", "templates", "examples", "resources"];

/// `reached_in` is the skill's folder, which is not the document's if SKILL.md is a link.
pub fn check(
    workspace: &Workspace,
    document: &Document,
    kind: &'static FileKind,
    reached_in: Option<&Path>,
) -> Vec<Fault> {
    if !document.text.contains(']') {
        return Vec::new();
    }
    let targets: &Vec<Text> =
        document.cached_by(kind, |document, kind| targets(&syntax::parse(document, kind.syntax).body));
    let Some(real_folder) = document.path.parent() else { return Vec::new() };
    let folder = reached_in.unwrap_or(real_folder);
    let mut broken = Vec::new();
    for target in targets {
        let path = target.replace("%20", " ");
        let is_under = |base: &Path| workspace.find(&paths::join(base, &path)).is_some();
        if is_under(folder) || is_under(real_folder) || !is_own(workspace, folder, &path) {
            continue;
        }
        // The model works in the project, so it also finds a path that starts there.
        if workspace.repository(folder).is_some_and(|project| is_under(&project)) {
            continue;
        }
        broken.push(target.clone());
    }
    // Many broken links have one cause, such as files that were moved into a folder.
    let group_size = if broken.len() >= WORTH_FOLDING { broken.len() } else { 1 };
    let fault = |links: &[Text]| Fault::new(&rules::BROKEN_LINK, links[0].span, BrokenLinks(links.to_vec()));
    broken.chunks(group_size).map(fault).collect()
}

/// Whether `path` is plainly meant to start in the skill's folder, and not in a project that uses the skill.
fn is_own(workspace: &Workspace, folder: &Path, path: &str) -> bool {
    match path.trim_start_matches("./").split_once('/') {
        Some((first, _)) => USUAL_FOLDERS.contains(&first) || workspace.find_folder(&folder.join(first)).is_some(),
        None => true,
    }
}

/// The first link in prose to each relative file, without its anchor.
fn targets(body: &Text) -> Vec<Text> {
    let code = std::cell::LazyCell::new(|| CodeRanges::of(body));
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    for at in memchr::memchr_iter(b']', body.as_bytes()) {
        let Some(rest) = body[at + 1..].strip_prefix('(') else { continue };
        let Some(end) = rest.find([')', '(', '#', ' ', '\n']) else { break };
        let target = &rest[..end];
        let is_whole = rest[end..].starts_with([')', '#']) || rest[end..].starts_with(" \"");
        if is_whole && is_relative_file(target) && !code.contains(at) && seen.insert(target) {
            found.push(body.part_at(target));
        }
        if found.len() == limits::FINDINGS_SOUGHT {
            break;
        }
    }
    found
}

/// URLs, paths out of the folder and samples such as `url` or `<name>.md` are not.
fn is_relative_file(target: &str) -> bool {
    let is_plain = |character: char| character.is_alphanumeric() || "/._-".contains(character);
    let extension = paths::written_name(target).rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_domain = ["com", "org", "net", "io", "dev", "ai", "cn"].contains(&extension);
    target.replace("%20", "").chars().all(is_plain)
        && !target.starts_with('/')
        && !target.contains("..")
        && !is_domain
        && extension.starts_with(|first: char| first.is_ascii_alphabetic())
}

#[derive(Debug)]
struct BrokenLinks(Vec<Text>);

impl Cause for BrokenLinks {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        const MOST_MENDED: usize = 100;
        let (first, others) = (&self.0[0], &self.0[1..]);
        let document = workspace.document(span.file);
        let folder = document.path.parent().unwrap_or(&document.path);
        let near = |link: &Text| near_file(workspace, folder, link, &paths::join(folder, &**link), Place::is_file);
        let mut wording = Wording::new(say!(
            "This skill's folder has no {path}, so the model cannot read what the link points to.",
            path = code(first)
        ));
        wording = match near(first) {
            Some(meant) => {
                let mut fix = first.replace_with(&meant.written.replace(' ', "%20"));
                for link in others.iter().take(MOST_MENDED) {
                    if let Some(meant) = near(link) {
                        fix = fix.and(link.span, meant.written.replace(' ', "%20"));
                    }
                }
                wording.and(meant.advice()).fix(fix)
            }
            None => wording.and(say!("Add the file, or correct the link.")),
        };
        if others.is_empty() {
            return wording;
        }
        wording.and(say!("The links to {paths} are broken too.", paths = all_of(others)))
    }
}
