//! Which agent a context means, and what each agent is called.

use promptls_schemas::kimi_cli::agents::{self, BuiltInAgent};
use rustc_hash::FxHashMap;

use crate::agent::Context;
use crate::explain::Answer;
use crate::hosts::kimi_cli::merged::MergedSpec;
use crate::hosts::kimi_cli::model::KimiCli;
use crate::hosts::session::name_in_project;
use crate::suggest::{did_you_mean, nearest};
use crate::wording::{all_of, code};
use crate::{FileId, Workspace, locale, say};

#[derive(Clone, Copy)]
pub enum Definition<'a> {
    BuiltIn(&'static BuiltInAgent),
    Spec(MergedSpec<'a>),
}

impl<'a> Definition<'a> {
    pub fn spec(self) -> Option<MergedSpec<'a>> {
        match self {
            Definition::Spec(spec) => Some(spec),
            Definition::BuiltIn(_) => None,
        }
    }

    pub fn is_subagent(self) -> bool {
        match self {
            Definition::Spec(spec) => spec.file().is_subagent,
            Definition::BuiltIn(agent) => agent.is_subagent,
        }
    }

    pub fn extends_default(self) -> bool {
        self.spec().is_none_or(MergedSpec::extends_default)
    }

    pub fn has_default_template(self) -> bool {
        self.spec().is_none_or(MergedSpec::has_default_template)
    }
}

/// A name of its own for each spec: its label, or its path where another agent has that label.
#[derive(Default)]
pub struct Names {
    /// By the index of the spec.
    of_spec: Vec<String>,
    by_name: FxHashMap<String, usize>,
}

impl Names {
    pub fn of(workspace: &Workspace, host: &KimiCli) -> Names {
        let mut names = Names::default();
        if host.graph.files.is_empty() {
            return names;
        }
        let mut uses: FxHashMap<&str, usize> = agents::all().map(|agent| (agent.name, 1)).collect();
        for spec in host.graph.specs() {
            *uses.entry(spec.label()).or_default() += 1;
        }
        for spec in host.graph.specs() {
            let is_unique = uses[spec.label()] == 1;
            let name =
                if is_unique { spec.label().to_owned() } else { name_in_project(workspace, &spec.file().place.path) };
            names.by_name.insert(name.clone(), spec.index);
            names.of_spec.push(name);
        }
        names
    }

    pub fn name(&self, definition: Definition) -> &str {
        match definition {
            Definition::BuiltIn(agent) => agent.name,
            Definition::Spec(spec) => &self.of_spec[spec.index],
        }
    }

    /// Every agent that can be run, the built-in ones first.
    pub fn agents<'a>(&self, host: &'a KimiCli) -> Vec<Definition<'a>> {
        if !host.is_in_use {
            return Vec::new();
        }
        agents::all().map(Definition::BuiltIn).chain(host.agents().map(Definition::Spec)).collect()
    }

    /// The agent of the context's file, else the one that it names, else the default one.
    pub fn select<'a>(&self, workspace: &Workspace, host: &'a KimiCli, context: &Context) -> Answer<Definition<'a>> {
        let file = context.agent_file.as_ref().and_then(|path| workspace.read_path(path)).map(|document| document.id);
        let of_file = file.and_then(|file| self.for_file(host, file, context));
        let Some(name) = &context.agent else {
            return Ok(of_file.map_or(Definition::BuiltIn(&agents::DEFAULT), Definition::Spec));
        };
        if let Some(spec) = of_file {
            let is_itself = self.of_spec[spec.index] == *name || spec.label() == name;
            if let Some(subagent) = subagent_called(spec, name).filter(|_| !is_itself) {
                return Ok(subagent);
            }
        }
        let named = self.find(host, name).ok_or_else(|| self.refusal(host, name))?;
        Ok(of_file.map_or(named, Definition::Spec))
    }

    /// Among the specs that are made from `file`: the one that the context names.
    pub fn chosen<'a>(&self, host: &'a KimiCli, file: FileId, context: &Context) -> Option<MergedSpec<'a>> {
        let is_named = |spec: &MergedSpec| {
            context.agent.as_deref().is_some_and(|name| name == self.of_spec[spec.index] || name == spec.label())
        };
        let is_given = |spec: &MergedSpec| context.agent_file.as_deref() == Some(&*spec.file().place.path);
        host.users(file).find(is_named).or_else(|| host.users(file).find(is_given))
    }

    /// The chosen spec, else the file itself, else the first agent that renders it.
    pub fn for_file<'a>(&self, host: &'a KimiCli, file: FileId, context: &Context) -> Option<MergedSpec<'a>> {
        let rank = |spec: &MergedSpec| {
            let own = spec.file();
            (own.document.id != file, own.is_only_base, own.is_subagent)
        };
        self.chosen(host, file, context).or_else(|| host.users(file).min_by_key(rank))
    }

    fn find<'a>(&self, host: &'a KimiCli, name: &str) -> Option<Definition<'a>> {
        if let Some(&index) = self.by_name.get(name) {
            return Some(Definition::Spec(host.graph.spec(index)));
        }
        if let Some(agent) = agents::all().find(|agent| agent.name == name) {
            return Some(Definition::BuiltIn(agent));
        }
        let mut listed = host.graph.files.iter().flat_map(|file| &file.subagents);
        let by_key = listed.find(|subagent| subagent.entry.key.value == name).and_then(|subagent| subagent.spec);
        let mut labelled = host.graph.specs().filter(|spec| spec.label() == name);
        let index = by_key.or_else(|| labelled.next().map(|spec| spec.index))?;
        // A label that several specs have names none of them.
        if by_key.is_none() && labelled.next().is_some() {
            return None;
        }
        Some(Definition::Spec(host.graph.spec(index)))
    }

    fn refusal(&self, host: &KimiCli, name: &str) -> String {
        let built_in = agents::all().map(|agent| agent.name);
        let known: Vec<&str> = built_in.chain(host.agents().map(|spec| self.of_spec[spec.index].as_str())).collect();
        let advice = did_you_mean(nearest(name, &known).as_ref());
        locale::paragraph([
            say!("Kimi CLI has no agent {name}.", name = code(name)),
            advice.unwrap_or_else(|| say!("It has {names}.", names = all_of(&known))),
        ])
    }
}

fn subagent_called<'a>(parent: MergedSpec<'a>, name: &str) -> Option<Definition<'a>> {
    if parent.has_default_subagents() {
        return agents::SUBAGENTS.iter().find(|agent| agent.name == name).map(Definition::BuiltIn);
    }
    parent.subagents().find(|(entry, _)| entry.key.value == name)?.1.map(Definition::Spec)
}
