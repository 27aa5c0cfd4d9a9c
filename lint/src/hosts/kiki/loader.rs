//! Follows the paths in one home's files, reporting those that lead nowhere.

use std::path::Path;
use std::sync::Arc;

use promptls_schemas::kiki::{OVERRIDE_FILE, PROMPT_TEXT};
use rustc_hash::{FxHashMap, FxHashSet};

use super::overrides::{Layer, OverrideFile};
use super::recipe::Package;
use crate::hosts::Report;
use crate::hosts::kiki::registry::Registry;
use crate::syntax::{Table, Text};
use crate::targets::Targets;
use crate::wording::{code, nearest, suggestion};
use crate::workspace::Place;
use crate::{Document, FileId, Finding, Fix, Workspace, paths, rules, shape};

pub const NO_HOME: &str = "There is no Kiki home here, so what only it can answer was not checked: models, variables, override files and other profiles.";

pub struct Loader<'a> {
    pub workspace: &'a Workspace,
    pub targets: &'a Targets,
    pub report: &'a mut Report,
    pub home: Option<Place>,
    /// The base of a child space, and its `config.toml` if that is inherited.
    pub base: Option<Place>,
    pub base_config: Option<FileId>,
    /// Whether this machine is one on which the user runs Kiki.
    pub has_user_home: bool,
    /// What switches Recipes off, if anything does.
    pub recipes_off: Option<&'static str>,
    /// `[prompt.variables]`.
    pub variables: Option<Table>,
    pub override_files: FxHashSet<FileId>,
    /// By manifest. `None` while a package is being loaded.
    pub packages: FxHashMap<FileId, Option<Arc<Package>>>,
}

/// The folder that a kind of path starts from and must stay in.
pub struct Boundary<'a> {
    pub start: &'a Path,
    pub limit: &'a Place,
    /// "the Kiki home".
    pub name: &'a str,
    pub refusal: &'a str,
    /// The text of a new file of this kind.
    pub skeleton: &'a str,
}

impl Loader<'_> {
    /// `layer` with its override files read.
    pub fn with_files(&mut self, layer: &Arc<Layer>) -> Arc<Layer> {
        if layer.parts().all(|part| part.files.is_empty()) {
            return layer.clone();
        }
        let mut loaded = Layer::clone(layer);
        loaded
            .parts_mut()
            .flat_map(|part| &mut part.files)
            .for_each(|listed| listed.file = self.override_file(&listed.path));
        Arc::new(loaded)
    }

    fn override_file(&mut self, written: &Text) -> Option<Arc<OverrideFile>> {
        const MOST_BYTES: usize = 1 << 20;
        let relative = written.replace('\\', "/");
        // A path of a form that Kiki refuses was reported where it was read.
        if relative.is_empty()
            || paths::is_absolute_anywhere(&relative)
            || relative.split('/').any(|segment| segment == "..")
        {
            return None;
        }
        let document = self.in_home(
            written,
            &relative,
            "agents that get this block fail to start",
            "schema_version = 1\n\n[fields]\n",
        )?;
        if self.is_too_large(written, &document, MOST_BYTES, OVERRIDE_FILE.refusal) {
            return None;
        }
        let file = OverrideFile::of(&document, Registry::of(&self.workspace.settings));
        if self.override_files.insert(document.id) {
            self.report.claim(document.id, &OVERRIDE_FILE, &file.findings);
        }
        self.report.refer(written.span.file, document.id);
        Some(file.clone())
    }

    pub fn in_home(&mut self, written: &Text, relative: &str, refusal: &str, skeleton: &str) -> Option<Arc<Document>> {
        let Some(home) = self.home.clone() else {
            self.report.skip(written.span.file, NO_HOME);
            return None;
        };
        let boundary = Boundary { start: &home.path, limit: &home, name: "the Kiki home", refusal, skeleton };
        // Whether a space falls back to its base for a path that it inherited is unconfirmed.
        let is_inherited = self.base_config == Some(written.span.file);
        self.file_inside(written, relative, &boundary)
            .map_err(|finding| self.report.push(finding.warning_if(is_inherited)))
            .ok()
    }

    pub fn file_inside(
        &self,
        written: &Text,
        relative: &str,
        boundary: &Boundary,
    ) -> Result<Arc<Document>, Box<Finding>> {
        let (path, refusal) = (paths::join(boundary.start, relative), boundary.refusal);
        let invalid = |fault: String, advice: &str| {
            Box::new(Finding::new(
                &rules::INVALID_PATH,
                written.span,
                format!("{} {fault}, so {refusal}. {advice}", code(written)),
            ))
        };
        if !path.starts_with(&boundary.limit.path) && !path.starts_with(&boundary.limit.real) {
            return Err(invalid(format!("leads out of {}", boundary.name), "Move the file inside."));
        }
        match self.workspace.find(&path) {
            None => Err(Box::new(self.missing(written, &path, boundary))),
            Some(place) if !place.real.starts_with(&boundary.limit.real) => {
                Err(invalid(format!("leads out of {} through a link", boundary.name), "Put the file itself inside."))
            }
            Some(place) if !place.is_file() => Err(invalid("is not a regular file".to_owned(), "Name each file.")),
            Some(place) => Ok(self.workspace.read(&place)),
        }
    }

    fn missing(&self, written: &Text, path: &Path, boundary: &Boundary) -> Finding {
        let (near, fix) = self.near_file(written, path);
        let cause = match &**written {
            text if text.contains(char::is_control) => {
                "A backslash inside double quotes made a control character; write `/`."
            }
            text if text.contains(['*', '?']) || text.starts_with(['~', '$']) => {
                "Wildcards, `~` and variables are not expanded; write the plain path from that folder."
            }
            text if text.contains(' ') && !text.contains('/') && !text.ends_with(".md") && !text.ends_with(".toml") => {
                "A plain string here is a path; for the text itself, write `{ text = \"...\" }`."
            }
            _ => "",
        };
        let advice = if cause.is_empty() { "Create it, or correct the path." } else { cause };
        let start = code(self.workspace.settings.show(boundary.start));
        let place =
            if *boundary.start == *boundary.limit.path { format!("{} ({start})", boundary.name) } else { start };
        let near = near.as_deref().map(|name| crate::wording::Near { name, certain: false });
        let message =
            format!("There is no {} in {place}, so {}.{}", code(written), boundary.refusal, suggestion(near, advice));
        let create = || {
            cause
                .is_empty()
                .then(|| Fix::create(format!("Create {}", code(written)), path.to_owned(), boundary.skeleton))
        };
        Finding::new(&rules::MISSING_FILE, written.span, message).fix(fix.or_else(create))
    }

    /// `written` with the first name in it that does not exist replaced by a near one that does.
    pub fn near_file(&self, written: &Text, path: &Path) -> (Option<String>, Option<Fix>) {
        let mend = || {
            let (wrong, folder) = path
                .ancestors()
                .zip(path.ancestors().skip(1))
                .find_map(|(wrong, above)| Some((wrong, self.workspace.find_folder(above)?)))?;
            let entries = self.workspace.entries(&folder);
            let near = nearest(paths::name(wrong), entries.iter().take(1000).map(Place::name))?;
            self.workspace.find(
                &folder
                    .path
                    .join(near.name)
                    .join(path.strip_prefix(wrong).ok()?)
                    .components()
                    .collect::<std::path::PathBuf>(),
            )?;
            let at = written.rfind(paths::name(wrong))?;
            Some(format!("{}{}{}", &written[..at], near.name, &written[at + paths::name(wrong).len()..]))
        };
        let mended = mend();
        let fix = mended.as_ref().map(|mended| written.replace_with(mended));
        (mended, fix)
    }

    pub fn is_too_large(&mut self, written: &Text, document: &Document, most: usize, refusal: &str) -> bool {
        let size = match document.fault {
            Some(crate::document::ReadFault::TooLarge(size)) => size as usize,
            _ => document.text.len(),
        };
        if size > most {
            let message =
                format!("{} has {size} bytes and Kiki takes at most {most}, so {refusal}. Split it.", code(written));
            self.report.push(Finding::new(&rules::INVALID_PATH, written.span, message));
        }
        size > most
    }

    /// Claims a file of plain prompt text that `written` names.
    pub fn claim_text(&mut self, written: &Text, document: &Document) {
        self.report.claim(document.id, &PROMPT_TEXT, &shape::check_syntax(document, &PROMPT_TEXT));
        self.report.refer(written.span.file, document.id);
    }

    /// Whether a missing `path` may exist on the machine that `written` was meant for. Notes the skip if so.
    pub fn is_elsewhere(&mut self, written: &Text, path: &Path) -> bool {
        let is_portable = !written.starts_with('~') && !paths::is_absolute_anywhere(written);
        let is_checked = !paths::is_foreign_absolute(written)
            && self.targets.sites.iter().any(|site| path.starts_with(&site.project));
        let is_elsewhere = !self.has_user_home && !is_portable && !is_checked;
        if is_elsewhere {
            self.report.skip(
                written.span.file,
                "There is no Kiki home here, so paths outside the checked folders were not followed.",
            );
        }
        is_elsewhere
    }
}
