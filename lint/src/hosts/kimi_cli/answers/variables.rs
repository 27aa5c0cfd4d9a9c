//! Variables as an editor sees them: which declarations are one and the same, and what could be written.

use std::sync::Arc;

use parking_lot::Mutex;
use promptls_schemas::kimi_cli::template::{GLOBALS, KEYWORDS, ROLE_ADDITIONAL, VARIABLES, Variable, find_variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Answers;
use crate::hosts::kimi_cli::merged::MergedSpec;
use crate::hosts::kimi_cli::model::KimiCli;
use crate::hosts::kimi_cli::template::Template;
use crate::hosts::kimi_cli::{discover, python};
use crate::hosts::{Candidate, Referent};
use crate::locale::translate;
use crate::wording::code;
use crate::{Document, FileId, Span, Workspace, say};

/// For a name and a file, the declaration that the name stands for there.
#[derive(Default)]
pub struct Definitions(Mutex<FxHashMap<(String, FileId), Option<Declaration>>>);

#[derive(Clone, Copy)]
enum Declaration {
    Argument(Span),
    /// The template that binds the name. Typing moves the place, so that is not kept.
    Local(FileId),
}

/// The specs in which a name is one and the same variable, and the files that join them by declaring or using it.
struct Sharers<'a> {
    specs: Vec<MergedSpec<'a>>,
    files: Vec<FileId>,
    /// All that those specs render.
    templates: Vec<Arc<Document>>,
}

impl<'a> Sharers<'a> {
    fn of(workspace: &Workspace, host: &'a KimiCli, file: FileId, name: &str) -> Sharers<'a> {
        let has_name = |other: FileId| match host.graph.specs_in(other).next() {
            Some(spec) => spec.file().spec().arguments.contains_key(name),
            None => Template::of(&workspace.document(other)).distinct_names.contains(name),
        };
        let mut sharers = Sharers { specs: Vec::new(), files: Vec::new(), templates: Vec::new() };
        let mut seen_specs = FxHashSet::default();
        let mut seen_sets = FxHashSet::default();
        let mut seen_files = FxHashSet::from_iter([file]);
        let mut pending = vec![file];
        while let Some(file) = pending.pop() {
            sharers.files.push(file);
            for spec in host.users(file).filter(|spec| seen_specs.insert(spec.index)) {
                let mut files: Vec<FileId> = spec.chain().map(|file| file.document.id).collect();
                if let Some(set) = host.templates.of(spec).filter(|set| seen_sets.insert(set.index)) {
                    files.extend(&set.files);
                    sharers.templates.extend(set.documents(workspace));
                }
                pending.extend(files.into_iter().filter(|&other| seen_files.insert(other) && has_name(other)));
                sharers.specs.push(spec);
            }
        }
        sharers.specs.sort_by_key(|spec| &spec.file().place.path);
        sharers
    }

    fn any_template(&self, test: impl Fn(&Template) -> bool) -> bool {
        self.templates.iter().any(|document| test(Template::of(document)))
    }
}

fn is_built_in(name: &str) -> bool {
    find_variable(name).is_some() || GLOBALS.contains(name) || KEYWORDS.contains(name)
}

fn describe(variable: &Variable) -> String {
    say!("Built in: it {what}.", what = translate(variable.doc))
}

impl Answers {
    /// The declaration that stands for all of them: the lowest base's argument, else a template's own binding.
    fn declaration(&self, workspace: &Workspace, file: FileId, name: &str) -> Option<Declaration> {
        if let Some(known) = self.definitions.0.lock().get(&(name.to_owned(), file)) {
            return *known;
        }
        let mut sharers = Sharers::of(workspace, &self.host, file, name);
        if sharers.specs.is_empty() {
            sharers.templates.push(workspace.document(file));
        }
        let argument =
            sharers.specs.iter().find_map(|spec| Some(spec.argument_layers(name).next_back()?.entry.key.span));
        let local = || sharers.templates.iter().find(|document| Template::of(document).locals.contains_key(name));
        let declaration = argument.map(Declaration::Argument).or_else(|| Some(Declaration::Local(local()?.id)));
        self.definitions.0.lock().extend(sharers.files.iter().map(|&file| ((name.to_owned(), file), declaration)));
        declaration
    }

    pub(super) fn variable_referent(&self, workspace: &Workspace, file: FileId, name: &str) -> Option<Referent> {
        let (definition, is_argument) = match self.declaration(workspace, file, name) {
            Some(Declaration::Argument(span)) => (Some(span), true),
            Some(Declaration::Local(file)) => {
                (Template::of(&workspace.document(file)).locals.get(name).copied(), false)
            }
            None => (None, name == ROLE_ADDITIONAL),
        };
        let description = match find_variable(name) {
            _ if is_argument => say!("An argument from `system_prompt_args`."),
            _ if definition.is_some() => say!("Set by the template."),
            Some(variable) => describe(variable),
            None if GLOBALS.contains(name) => say!("One of Jinja's functions."),
            None => return None,
        };
        Some(Referent { definition, description, value: self.common_value(workspace, file, name) })
    }

    /// An argument's value, if every agent has the same and no template sets it again.
    fn common_value(&self, workspace: &Workspace, file: FileId, name: &str) -> Option<String> {
        let mut documents = self.host.templates.with_file(file).flat_map(|set| set.documents(workspace));
        if documents.any(|document| Template::of(&document).locals.contains_key(name)) {
            return None;
        }
        let agents = self.host.users(file).filter(|spec| !spec.file().is_only_base);
        let mut values = agents.map(|agent| agent.argument(name).flatten());
        let first = values.next()??;
        values.all(|other| other.as_deref() == Some(&*first)).then(|| first.to_string())
    }

    pub(super) fn variable_candidates(&self, workspace: &Workspace, file: FileId) -> Vec<Candidate> {
        let mut candidates = match self.host.graph.specs_in(file).next() {
            Some(spec) => self.wanted_arguments(workspace, spec),
            None => self.usable_variables(workspace, file),
        };
        let mut seen = FxHashSet::default();
        candidates.retain(|candidate| python::is_name(&candidate.name) && seen.insert(candidate.name.clone()));
        candidates
    }

    /// What the templates of a spec and its heirs read.
    fn wanted_arguments(&self, workspace: &Workspace, own: MergedSpec) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        let mut seen = FxHashSet::default();
        let sets = self.host.users(own.file().document.id).filter_map(|spec| self.host.templates.of(spec));
        for set in sets.filter(|set| seen.insert(set.index)) {
            let documents: Vec<_> = set.documents(workspace).collect();
            let locals: FxHashSet<&str> =
                documents.iter().flat_map(|file| Template::of(file).locals.keys()).map(|name| name.as_str()).collect();
            let description = say!("Used in {file}.", file = code(set.top.name()));
            let wanted = set.names.iter().filter(|name| !is_built_in(name) && !locals.contains(name.as_str()));
            candidates.extend(wanted.map(|name| Candidate::new(name, &description)));
        }
        if own.has_default_template() {
            candidates.push(Candidate::new(ROLE_ADDITIONAL, say!("Text that the built-in prompt takes in.")));
        }
        candidates.sort_by(|left, right| left.name.cmp(&right.name));
        candidates
    }

    fn usable_variables(&self, workspace: &Workspace, template: FileId) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for spec in self.host.users(template) {
            let description = say!("An argument of {file}.", file = code(spec.file().place.name()));
            candidates.extend(spec.argument_names().into_iter().map(|name| Candidate::new(name, &description)));
        }
        for name in Template::of(&workspace.document(template)).locals.keys() {
            candidates.push(Candidate::new(name.as_str(), say!("Set by the template.")));
        }
        candidates.extend(VARIABLES.iter().map(|variable| Candidate::new(variable.name, describe(variable))));
        candidates
    }

    pub(super) fn refuse_variable_name(
        &self,
        workspace: &Workspace,
        file: FileId,
        old: &str,
        new: &str,
    ) -> Option<String> {
        let sharers = Sharers::of(workspace, &self.host, file, old);
        let relies_on_default = |spec: &MergedSpec| {
            spec.has_default_template() || spec.extends_default() && spec.argument_layers(old).next().is_none()
        };
        let is_taken = sharers.specs.iter().any(|spec| spec.argument(new).is_some())
            || sharers.any_template(|template| template.distinct_names.contains(new));
        let refusal = if !python::is_name(new) {
            say!("{name} is not a name that a template can use. Use letters, digits and `_`.", name = code(new))
        } else if is_built_in(new) {
            say!("{name} is built in.", name = code(new))
        } else if is_built_in(old) {
            say!("{name} is also built in, and keeps its name.", name = code(old))
        } else if old == ROLE_ADDITIONAL && sharers.specs.iter().any(relies_on_default) {
            say!("The built-in agent defines or reads `ROLE_ADDITIONAL`, so it keeps its name.")
        } else if is_taken {
            say!("{name} is already in use.", name = code(new))
        } else if sharers.any_template(|template| template.interface.contains(old)) {
            say!(
                "{name} also names a macro or one of its parameters, whose uses cannot all be found.",
                name = code(old)
            )
        } else if sharers.any_template(|template| template.is_opaque || template.is_broken) {
            say!("A template has an error or loads a file by a computed name, so a use may be missed.")
        } else {
            return self.refuse_partial_rename(workspace, file, old);
        };
        Some(refusal)
    }

    /// The usual search for specs is bounded, so a rename first looks for any that it missed.
    fn refuse_partial_rename(&self, workspace: &Workspace, file: FileId, name: &str) -> Option<String> {
        let Some(mut specs) = discover::all_specs_around(workspace, &workspace.document(file).path) else {
            return Some(say!("This project is too large to search for every spec, so a use may be missed."));
        };
        specs.extend(self.host.graph.files.iter().map(|known| known.place.clone()));
        let whole = KimiCli::of(workspace, &specs);
        let is_unknown = |spec: &MergedSpec| self.host.graph.specs_in(spec.file().document.id).next().is_none();
        let missed = Sharers::of(workspace, &whole, file, name).specs.into_iter().find(is_unknown)?;
        Some(say!(
            "{spec} also has {name}, and lies beyond the search for specs. Open it, then rename again.",
            spec = code(workspace.settings.show(&missed.file().place.path)),
            name = code(name)
        ))
    }
}
