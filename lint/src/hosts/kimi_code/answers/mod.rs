//! Kimi Code's answers to the commands and the editors.

mod explain;
mod files;
mod names;

use std::path::PathBuf;

use promptls_schemas::FileKind;
use promptls_schemas::kimi_code::BUILT_IN_DEFINITIONS;

use super::agents::Definition;
use super::{KimiCode, check, resolve, skeletons};
use crate::agent::{Agent, ContextSpace};
use crate::explain::{Answer, Context, Explanation, Question, RenderOptions};
use crate::hosts::Focus;
use crate::hosts::{Candidate, Choices, FileUse, HostModel, Referent, Skeleton, Verdict};
use crate::mention::Mention;
use crate::targets::Targets;
use crate::{Document, Workspace};

impl HostModel for KimiCode {
    fn check(&self, workspace: &Workspace, _: &Targets, _: &Focus) -> Verdict {
        check::files(workspace, self)
    }

    fn check_body(&self, workspace: &Workspace, document: &Document, kind: &'static FileKind) -> Verdict {
        check::body(workspace, self, document, kind).into()
    }

    fn body_facts(&self, document: &Document, kind: &'static FileKind) -> Option<u64> {
        check::body_facts(document, kind)
    }

    fn resolve(&self, workspace: &Workspace, options: &RenderOptions) -> Answer<Agent> {
        resolve::agent(workspace, self, options)
    }

    fn contexts(&self, workspace: &Workspace) -> ContextSpace {
        resolve::contexts(workspace, self)
    }

    fn files(&self, workspace: &Workspace) -> Vec<FileUse> {
        files::all(workspace, self)
    }

    fn explain(&self, workspace: &Workspace, question: &Question) -> Answer<Vec<Explanation>> {
        explain::answer(workspace, self, question)
    }

    fn explain_mention(&self, workspace: &Workspace, mention: &Mention, context: &Context) -> Option<Explanation> {
        explain::mention(workspace, self, mention, context)
    }

    fn referent(&self, workspace: &Workspace, mention: &Mention) -> Option<Referent> {
        names::referent(workspace, self, mention)
    }

    fn candidates(&self, workspace: &Workspace, mention: &Mention) -> Vec<Candidate> {
        names::candidates(workspace, self, mention)
    }

    fn base_folder(&self, workspace: &Workspace, mention: &Mention) -> Option<PathBuf> {
        names::base_folder(workspace, self, mention)
    }

    fn refuse_name(&self, workspace: &Workspace, mention: &Mention, name: &str) -> Option<String> {
        names::refuse(workspace, self, mention, name)
    }

    fn skeletons(&self) -> &'static [Skeleton] {
        skeletons::SKELETONS
    }

    fn choices(&self) -> Choices {
        let mut choices = Choices::default();
        choices.agents.extend(BUILT_IN_DEFINITIONS.iter().map(|agent| agent.name.to_owned()));
        for roster in self.agent_sets().filter_map(|(_, set)| set.known()) {
            choices.agents.extend(roster.all().iter().map(Definition::name).map(str::to_owned));
        }
        choices.agents.sort();
        choices.agents.dedup();
        choices.models = self.homes[0].config.models().iter().map(|model| model.key.to_string()).collect();
        choices
    }
}
