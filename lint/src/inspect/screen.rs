//! What `inspect` and `diff` show of a text: no credential, and nothing of a file outside the repository.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arcstr::Substr;

use crate::agent::{Agent, Capability, Prompt, Source, Status, Value};
use crate::{Analysis, Document, FileId, Span, Workspace, paths, say, secrets, wording};

/// Stands for the text of a hidden file.
const HIDDEN: &str = "⟦outside the repository⟧";

pub struct Screen<'a> {
    pub workspace: &'a Workspace,
    pub analysis: &'a Analysis,
    /// If there is one, the user's own homes are hidden too, unless they lie in it.
    only_within: Option<&'a Path>,
    /// Those of the hosts' files that are not shown.
    hidden: Vec<Arc<Document>>,
    has_masked: AtomicBool,
}

impl<'a> Screen<'a> {
    pub fn new(workspace: &'a Workspace, analysis: &'a Analysis) -> Screen<'a> {
        Screen::within(workspace, analysis, None)
    }

    pub fn within(workspace: &'a Workspace, analysis: &'a Analysis, only_within: Option<&'a Path>) -> Screen<'a> {
        let mut screen = Screen { workspace, analysis, only_within, hidden: Vec::new(), has_masked: false.into() };
        for &(file, _) in &analysis.claims {
            if !screen.shows(file) {
                screen.hidden.push(workspace.document(file));
            }
        }
        screen
    }

    pub fn shows(&self, file: FileId) -> bool {
        let document = self.workspace.document(file);
        let is_within = self.only_within.is_none_or(|folder| paths::is_within(&document.path, folder));
        is_within && self.analysis.boundary.may_quote(&document)
    }

    pub fn hides_any_file(&self) -> bool {
        !self.hidden.is_empty()
    }

    pub fn has_masked(&self) -> bool {
        self.has_masked.load(Ordering::Relaxed)
    }

    pub fn text(&self, prompt: &Prompt) -> String {
        let mut prompt = prompt.clone();
        if secrets::mask_prompt(self.workspace, &mut prompt) {
            self.has_masked.store(true, Ordering::Relaxed);
        }
        // What a host puts around a hidden text can be made from its file too, such as a name or a path.
        let shows_framing = prompt.pieces().iter().all(|piece| self.shows_place(piece.span()));
        let mut text = String::new();
        for piece in prompt.pieces() {
            if piece.span().map_or(shows_framing || piece.text().trim().is_empty(), |span| self.shows(span.file)) {
                text += piece.text();
            } else if !text.ends_with(HIDDEN) {
                text += HIDDEN;
            }
        }
        text
    }

    /// A setting's value, if it has one.
    pub fn value(&self, setting: &Value) -> Option<String> {
        Some(self.setting(&setting.name, setting.text.as_ref()?, place(&setting.chain)))
    }

    /// The host may spell a setting's value anew, so its name and place say what to hide.
    pub fn setting(&self, name: &str, value: &Prompt, place: Option<Span>) -> String {
        // These name something, so their files need no search for credentials.
        let is_name = [Agent::MODEL, Agent::MODE, Agent::RECIPE].contains(&name);
        let text = if is_name && !self.hides_any_file() { value.text() } else { self.text(value) };
        let masked = if is_name { secrets::mask(&text).into_owned() } else { secrets::mask_value(name, &text) };
        if masked != text {
            self.has_masked.store(true, Ordering::Relaxed);
        }
        if place.is_some() { self.name(&masked, place) } else { self.loose_name(&masked) }.to_owned()
    }

    /// A name that is written at `place`.
    pub fn name<'n>(&self, name: &'n str, place: Option<Span>) -> &'n str {
        if self.hides_any_file() && !self.shows_place(place) { HIDDEN } else { name }
    }

    /// A name whose place is not known. It is hidden if only hidden files have it.
    pub fn loose_name<'n>(&self, name: &'n str) -> &'n str {
        let is_in = |file: FileId| self.shows(file) && self.workspace.document(file).text.contains(name);
        if self.is_in_hidden_file(name) && !self.analysis.claims.iter().any(|(file, _)| is_in(*file)) {
            return HIDDEN;
        }
        name
    }

    pub fn capability(&self, capability: &Capability) -> Substr {
        // Several lists can be in force at once, and the name may come from any of them.
        let mut sources = capability.chain.iter().filter(|source| may_win(source));
        if self.hides_any_file() && sources.any(|source| !self.shows_place(source.span)) {
            return HIDDEN.into();
        }
        capability.name.clone()
    }

    /// A host's sentence, which may be about one file.
    pub fn sentence(&self, sentence: &str, about: Option<FileId>) -> String {
        if about.is_some_and(|file| !self.shows(file)) {
            return say!("The file lies outside the repository, so the reason is not shown.");
        }
        let subject = about.map(|file| self.workspace.document(file));
        let mut shown = secrets::mask_text(sentence, subject.as_deref());
        if shown != sentence {
            self.has_masked.store(true, Ordering::Relaxed);
        }
        if self.hides_any_file() {
            wording::map_code_spans(&mut shown, |quoted| {
                let words = quoted.trim_matches(|character| "${}\"… ".contains(character));
                let is_own = subject.as_ref().is_some_and(|subject| subject.text.contains(words));
                if !is_own && self.is_in_hidden_file(words) { "…" } else { quoted }.to_owned()
            });
        }
        shown
    }

    fn shows_place(&self, place: Option<Span>) -> bool {
        place.is_none_or(|span| self.shows(span.file))
    }

    fn is_in_hidden_file(&self, text: &str) -> bool {
        self.hidden.iter().any(|document| document.text.contains(text))
    }
}

/// Where the value that wins is written.
pub fn place(chain: &[Source]) -> Option<Span> {
    chain.iter().rfind(|source| may_win(source))?.span
}

fn may_win(source: &Source) -> bool {
    matches!(source.status, Status::Effective | Status::Unknown)
}
