//! Variables as an editor sees them: which declarations are one and the same, and what could be written.

use parking_lot::Mutex;
use promptls_schemas::kimi_cli::template::{GLOBALS, KEYWORDS, ROLE_ADDITIONAL, VARIABLES, find_variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Agent;
use super::template::Template;
use super::{KimiCli, python};
use crate::hosts::{Candidate, Referent};
use crate::wording::code;
use crate::{Document, FileId, Span, Workspace};

/// For a name and a file, what the name stands for there.
#[derive(Default)]
pub struct Namesakes(Mutex<FxHashMap<(String, FileId), Option<Span>>>);

impl KimiCli {
    /// The agents that are made from `file`, as a spec, a base or a template.
    pub(super) fn users(&self, file: FileId) -> impl Iterator<Item = Agent<'_>> + Clone {
        let rendering =
            self.prompts.with_file(file).flat_map(|prompt| &prompt.agents).map(|&index| self.graph.agent(index));
        self.graph.agents_in(file).chain(self.graph.heirs_of(file)).chain(rendering)
    }

    fn files<'a>(&'a self, agent: Agent<'a>) -> impl Iterator<Item = &'a Document> {
        let templates = self.prompts.of(agent).into_iter().flat_map(|prompt| &prompt.files);
        agent.chain().map(|file| &*file.document).chain(templates.map(|file| &**file))
    }

    fn has_name(&self, file: &Document, name: &str) -> bool {
        match self.graph.agents_in(file.id).next() {
            Some(agent) => agent.file().spec().arguments.contains_key(name),
            None => Template::of(file).distinct_names.contains(name),
        }
    }

    /// The agents in which `name` is the same variable as in `file`: those joined by files that declare or use it.
    fn sharers(&self, file: FileId, name: &str) -> Vec<Agent<'_>> {
        let mut by_file: FxHashMap<FileId, Vec<Agent>> = FxHashMap::default();
        for agent in self.graph.agents() {
            let files = self.files(agent).filter(|other| other.id == file || self.has_name(other, name));
            files.for_each(|other| by_file.entry(other.id).or_default().push(agent));
        }
        let (mut pending, mut seen, mut sharers) = (vec![file], FxHashSet::default(), Vec::new());
        while let Some(file) = pending.pop() {
            for agent in by_file.remove(&file).into_iter().flatten().filter(|agent| seen.insert(agent.index)) {
                pending.extend(self.files(agent).map(|file| file.id));
                sharers.push(agent);
            }
        }
        sharers.sort_by_key(|agent| &agent.file().place.path);
        sharers
    }

    /// The declaration that stands for all of them: the lowest base's argument, else a template's own binding.
    fn definition(&self, workspace: &Workspace, file: FileId, name: &str) -> Option<Span> {
        if let Some(known) = self.namesakes.0.lock().get(&(name.to_owned(), file)) {
            return *known;
        }
        let sharers = self.sharers(file, name);
        let argument = sharers.iter().find_map(|agent| Some(agent.argument_layers(name).next_back()?.1.key.span));
        let local = |template: &Template| template.locals.get(name).copied();
        let shared_local = || {
            sharers
                .iter()
                .filter_map(|agent| self.prompts.of(*agent))
                .flat_map(|prompt| prompt.templates())
                .find_map(local)
        };
        let own_local = || local(Template::of(&workspace.document(file))).filter(|_| sharers.is_empty());
        let definition = argument.or_else(shared_local).or_else(own_local);
        let files = sharers.iter().flat_map(|agent| self.files(*agent)).filter(|other| self.has_name(other, name));
        let keys = files.map(|other| other.id).chain([file]).map(|file| ((name.to_owned(), file), definition));
        self.namesakes.0.lock().extend(keys);
        definition
    }

    pub(super) fn resolve_variable(&self, workspace: &Workspace, file: FileId, name: &str) -> Option<Referent> {
        let definition = self.definition(workspace, file, name);
        let is_argument = definition.is_some_and(|span| self.graph.agents_in(span.file).next().is_some());
        let description = match find_variable(name) {
            _ if is_argument || name == ROLE_ADDITIONAL && definition.is_none() => {
                "An argument from `system_prompt_args`.".to_owned()
            }
            _ if definition.is_some() => "Set by the template.".to_owned(),
            Some(variable) => format!("Built in: it {}.", variable.doc),
            None => GLOBALS.contains(name).then(|| "One of Jinja's functions.".to_owned())?,
        };
        // A value is shown only where every agent has the same.
        let mut values =
            self.users(file).filter(|agent| !agent.file().is_only_base).map(|agent| agent.argument(name).flatten());
        let is_rebound = self
            .prompts
            .with_file(file)
            .flat_map(|prompt| prompt.templates())
            .any(|template| template.locals.contains_key(name));
        let value = values
            .next()
            .flatten()
            .filter(|first| !is_rebound && values.all(|other| other.as_deref() == Some(&**first)));
        Some(Referent { definition, description, value: value.map(|value| value.to_string()) })
    }

    pub(super) fn variable_candidates(&self, workspace: &Workspace, file: FileId) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        if let Some(own) = self.graph.agents_in(file).next() {
            // In a spec: what its templates read and it does not give yet.
            for prompt in self.users(file).filter_map(|agent| self.prompts.of(agent)) {
                let is_local = |name: &str| prompt.templates().any(|template| template.locals.contains_key(name));
                let is_wanted = |name: &&str| {
                    find_variable(name).is_none()
                        && !GLOBALS.contains(name)
                        && !KEYWORDS.contains(name)
                        && !is_local(name)
                };
                let names = prompt.templates().flat_map(|template| &template.distinct_names).map(|name| &**name);
                let description = format!("Used in {}.", code(prompt.top.name()));
                candidates.extend(names.filter(is_wanted).map(|name| Candidate::new(name, description.clone())));
            }
            candidates.extend(
                own.has_default_prompt()
                    .then(|| Candidate::new(ROLE_ADDITIONAL, "Text that the built-in prompt takes in.")),
            );
            candidates.sort_by(|left, right| left.name.cmp(&right.name));
        } else {
            for agent in self.users(file) {
                let description = format!("An argument of {}.", code(agent.file().place.name()));
                candidates
                    .extend(agent.arguments().into_iter().map(|(name, _)| Candidate::new(name, description.clone())));
            }
            let document = workspace.document(file);
            candidates.extend(
                Template::of(&document).locals.keys().map(|name| Candidate::new(&**name, "Set by the template.")),
            );
            candidates.extend(
                VARIABLES
                    .iter()
                    .map(|variable| Candidate::new(variable.name, format!("Built in: it {}.", variable.doc))),
            );
        }
        let mut seen = FxHashSet::default();
        candidates.retain(|candidate| python::is_name(&candidate.name) && seen.insert(candidate.name.clone()));
        candidates
    }

    /// The usual search for specs is bounded, so a rename first looks for any that it missed.
    pub(super) fn refuse_partial_rename(&self, workspace: &Workspace, file: FileId, name: &str) -> Option<String> {
        let Some(mut specs) = super::discover::all_specs_around(workspace, &workspace.document(file).path) else {
            return Some(crate::say!("This project is too large to search for every spec, so a use may be missed."));
        };
        specs.extend(self.graph.files.iter().map(|known| known.place.clone()));
        let whole = KimiCli::of(workspace, &specs, None, &mut Default::default());
        let is_unknown = |agent: &Agent| self.graph.agents_in(agent.file().document.id).next().is_none();
        let missed = whole.sharers(file, name).into_iter().find(is_unknown)?;
        let spec = code(workspace.settings.show(&missed.file().place.path));
        Some(crate::say!(
            "{spec} also has {name}, and lies too far away to be found. Open it, then rename again.",
            spec,
            name = code(name)
        ))
    }

    pub(super) fn refuse_variable_name(&self, file: FileId, old: &str, new: &str) -> Option<String> {
        let sharers = self.sharers(file, old);
        let templates =
            || sharers.iter().filter_map(|agent| self.prompts.of(*agent)).flat_map(|prompt| prompt.templates());
        let is_built_in =
            |name: &str| find_variable(name).is_some() || GLOBALS.contains(name) || KEYWORDS.contains(name);
        let relies_on_default = |agent: &Agent| {
            agent.has_default_prompt() || agent.extends_default() && agent.argument_layers(old).next().is_none()
        };
        let is_broken = |template: &Template| template.findings.iter().any(crate::Finding::is_error);
        Some(match () {
            _ if !python::is_name(new) => {
                format!("{} is not a name that a template can use. Use letters, digits and `_`.", code(new))
            }
            _ if is_built_in(new) => format!("{} is built in.", code(new)),
            _ if is_built_in(old) => format!("{} is also built in, and keeps its name.", code(old)),
            _ if old == ROLE_ADDITIONAL && sharers.iter().any(relies_on_default) => {
                format!("The built-in agent defines or reads `{ROLE_ADDITIONAL}`, so it keeps its name.")
            }
            _ if sharers.iter().any(|agent| agent.argument(new).is_some())
                || templates().any(|template| template.distinct_names.contains(new)) =>
            {
                format!("{} is already in use.", code(new))
            }
            _ if templates().any(|template| template.interface.contains(old)) => {
                format!("{} also names a macro or one of its parameters, whose uses cannot all be found.", code(old))
            }
            _ if templates().any(|template| template.is_opaque || is_broken(template)) => {
                "A template has an error or loads a file by a computed name, so a use may be missed.".to_owned()
            }
            _ => return None,
        })
    }
}
