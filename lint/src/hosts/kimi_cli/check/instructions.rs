//! `AGENTS.md` text that never reaches the model.

use promptls_schemas::kimi_cli::template::AGENTS_MD;
use promptls_schemas::kimi_cli::{INSTRUCTIONS, INSTRUCTIONS_BYTES};

use super::Scope;
use crate::document::line_around;
use crate::hosts::kimi_cli::instructions::{InstructionFile, shares};
use crate::hosts::kimi_cli::model::KimiCli;
use crate::wording::any_of;
use crate::workspace::Place;
use crate::{Cause, Document, Fault, FileId, Fix, Span, Wording, Workspace, rules, say, shape};

#[derive(Debug)]
enum Lost {
    InHome,
    Cut,
    NotInTemplate { template: FileId, files: Vec<Place> },
}

pub fn check(workspace: &Workspace, host: &KimiCli, document: &Document) -> Vec<Fault> {
    let folder = match host.instructions.get(&document.id) {
        Some(InstructionFile::Read { folder, .. }) => folder,
        Some(InstructionFile::InHome) => {
            return vec![Fault::new(&rules::NEVER_LOADED, document.first_line(), Lost::InHome)];
        }
        None => return Vec::new(),
    };
    let mut faults = shape::syntax_verdict(document, &INSTRUCTIONS).faults.clone();
    if let Some(share) =
        shares(workspace, folder).iter().find(|share| share.is_cut && share.kept.span.file == document.id)
    {
        let line = line_around(&document.text, share.kept.content_span().end());
        faults.push(Fault::new(&rules::LOST_INSTRUCTIONS, document.span(line), Lost::Cut));
    }
    faults
}

pub fn omitted(scope: &Scope) -> Vec<Fault> {
    let mut faults = Vec::new();
    for &agent in scope.agents.iter().filter(|agent| scope.host.usage.is_asked_about(**agent)) {
        if let Some(files) = scope.host.usage.omitted_instructions(agent)
            && let Some(set) = scope.host.templates.of(agent)
            && let Some(setting) = agent.setting("system_prompt_path")
        {
            let cause = Lost::NotInTemplate { template: set.files[0], files: files.to_vec() };
            faults.push(Fault::new(&rules::LOST_INSTRUCTIONS, setting.entry.value.span(), cause));
        }
    }
    faults
}

impl Cause for Lost {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        match self {
            Lost::InHome => Wording::new(say!(
                "Kimi CLI has no user-level `AGENTS.md`, so no project gets this text. Move it into each project, \
                 or into a spec's `ROLE_ADDITIONAL`."
            )),
            Lost::Cut => Wording::new(say!(
                "Kimi CLI keeps {size} KiB of all `AGENTS.md` files together, so the model gets nothing past this \
                 line. Shorten the file, or move details into skills.",
                size = INSTRUCTIONS_BYTES / 1024
            )),
            Lost::NotInTemplate { template, files } => {
                let template = workspace.document(*template);
                let end = template.text.trim_end().len();
                let text = format!("{}${{{AGENTS_MD}}}", if end == 0 { "" } else { "\n\n" });
                Wording::new(say!(
                    "This template does not use `${{KIMI_AGENTS_MD}}`, so the agent never sees {files}. \
                     Add it to the template.",
                    files = any_of(files.iter().map(|file| workspace.settings.show(&file.path)))
                ))
                .fix(Fix::guess(
                    say!("Add `${{KIMI_AGENTS_MD}}` to the template"),
                    template.span(end..end),
                    text,
                ))
            }
        }
    }
}
