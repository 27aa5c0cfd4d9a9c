//! Override files that no block lists. Their values are judged as if they won.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{field_value, no_home};
use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::kiki::excerpt::Excerpt;
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::form::templates::{Custom, Template};
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::overrides::Layer;
use crate::hosts::kiki::registry::Registry;
use crate::syntax::edit::guess;
use crate::syntax::spelling::double_quoted;
use crate::wording::code;
use crate::{Fault, Fix, Severity, Span, Workspace, paths, rules, say};

pub fn check(workspace: &Workspace, excerpt: &Excerpt) -> Verdict {
    let home = excerpt.home;
    let mut verdict = Verdict::default();
    for value in home.homeless.iter().filter(|file| excerpt.focus.has(file.id)).flat_map(|file| &file.values) {
        let field = &Registry::of(&workspace.settings).fields()[value.field];
        let template =
            Template { field, key: value.key, text: &value.text, custom: Custom::Unknown, always_loses: false };
        let found = template.check(&workspace.settings);
        verdict.faults.extend(found.faults);
        if found.is_partial && home.folders.home.is_some() {
            verdict.skip(value.key.file, say!("Variables were not checked in override files outside every Kiki home."));
        } else if found.is_partial {
            verdict.skip(value.key.file, no_home());
        }
    }
    let Some(root) = &home.folders.home else { return verdict };
    let unlisted: Vec<_> = home.unlisted.iter().filter(|file| excerpt.focus.has(file.id)).collect();
    if unlisted.is_empty() {
        return verdict;
    }
    let mentioned = mentioned_names(workspace, home);
    // A path that leads nowhere may be a slip for one of these files, and then its fault is the cause.
    let may_be_meant =
        !home.config.is_complete || home.layers().flat_map(Layer::listed).any(|listed| listed.file.is_none());
    for file in unlisted {
        for value in &file.values {
            verdict.extend(field_value(workspace, home, value, true));
        }
        let document = workspace.document(file.id);
        let is_known = may_be_meant || mentioned.contains(paths::name(&document.path));
        let cause = Unlisted {
            relative: paths::with_slashes(document.path.strip_prefix(&root.real).unwrap_or(&document.path)),
            config: if is_known { None } else { home.config.variables.config_path.clone() },
        };
        let severity = if is_known { Severity::Hint } else { Severity::Warning };
        verdict.faults.push(Fault::new(&rules::NEVER_LOADED, document.first_line(), cause).with_severity(severity));
    }
    verdict
}

/// The names of TOML files that the configuration, its override files and the refused profiles hold anywhere: in a comment, under a
/// misspelt key or in a list that another file replaces.
fn mentioned_names(workspace: &Workspace, home: &Home) -> FxHashSet<String> {
    let refused = home.profiles.judged().filter(|(profile, _)| profile.is_refused()).map(|(_, own)| own.file);
    let others = home.profiles.non_profiles.iter().map(|other| other.file);
    let override_files = home.override_files.iter().copied();
    let mut names = FxHashSet::default();
    for file in home.config.files.iter().copied().chain(refused).chain(others).chain(override_files) {
        let document = workspace.document(file);
        let words = document.text.split(|character: char| character.is_whitespace() || "\"'/\\[],".contains(character));
        names.extend(words.filter(|word| word.ends_with(".toml")).map(str::to_owned));
    }
    names
}

#[derive(Debug)]
struct Unlisted {
    /// Its path from the home.
    relative: String,
    /// Where to list it, unless its author may have meant to list it elsewhere.
    config: Option<Arc<Path>>,
}

impl Cause for Unlisted {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        Wording::new(say!(
            "No `files` list that promptls read names this file, and Kiki loads an override file only from one. List it in `[prompt.overrides]`, or in a model or a profile."
        ))
        .fix(self.config.as_ref().and_then(|config| self.list(config, workspace)))
    }
}

impl Unlisted {
    fn list(&self, config: &Path, workspace: &Workspace) -> Option<Fix> {
        let title = say!("List {path} in `[prompt.overrides]`", path = code(&self.relative));
        let Some(document) = workspace.read_path(config) else {
            let text = format!("[prompt.overrides]\nfiles = [{}]\n", double_quoted(&self.relative));
            return Some(Fix::create(title, config.to_owned(), text));
        };
        Some(guess(
            title,
            fixes::editor(&document).append(&["prompt", "overrides", "files"], &self.relative.as_str().into())?,
        ))
    }
}
