//! `promptls inspect`.

mod card;
mod tables;

use promptls_lint::inspect::{AgentSummary, Card, FileSummary, Inspection, Setting, Share};
use promptls_lint::{Workspace, say};
use serde_json::{Value, json};

use crate::args::{Inspect, PageFormat};
use crate::report::{self, SourceLine};
use crate::{Failure, Outcome, Verdict, terminal};

pub fn run(arguments: &Inspect) -> Outcome {
    let settings = arguments.setup.settings(None)?;
    let (workspace, analysis) = super::load(settings, &[]);
    let mut context = arguments.context.in_file(None);
    context.agent = arguments.name.clone().or(context.agent);

    let is_masked = if context.agent.is_some() {
        let card = Card::of(workspace, analysis, &context).map_err(Failure::NoAnswer)?;
        match arguments.output_format {
            PageFormat::Json => terminal::print_json(&card_json(workspace, &card))?,
            format => terminal::print(|out| card::write(out, workspace, &card, format))?,
        }
        card.notes.iter().for_each(terminal::note);
        card.is_masked
    } else {
        let inspection = Inspection::of(workspace, analysis, &context).map_err(Failure::NoAnswer)?;
        match arguments.output_format {
            PageFormat::Json => terminal::print_json(&inspection_json(workspace, &inspection))?,
            format => terminal::print(|out| tables::write(out, workspace, &inspection, format))?,
        }
        if inspection.agents.is_empty() && inspection.files.is_empty() {
            terminal::note(say!("Found no agent of any host here. If one is in use, name it with `--host`."));
        }
        inspection.unknowns.iter().for_each(terminal::note);
        inspection.is_masked
    };
    if is_masked {
        terminal::note_masking();
    }
    Ok(Verdict::Clean)
}

fn inspection_json(workspace: &Workspace, inspection: &Inspection) -> Value {
    json!({
        "agents": inspection.agents.iter().map(|agent| agent_json(workspace, agent)).collect::<Value>(),
        "files": inspection.files.iter().map(|file| file_json(workspace, file)).collect::<Value>(),
        "unknowns": inspection.unknowns,
    })
}

fn card_json(workspace: &Workspace, card: &Card) -> Value {
    let setting = |setting: &Setting| {
        let SourceLine { file, line } = SourceLine::of(workspace, setting.span);
        json!({ "name": setting.name.as_str(), "value": setting.value, "file": file, "line": line })
    };
    let share = |share: &Share| {
        let SourceLine { file, line } = SourceLine::of(workspace, share.span);
        json!({ "name": share.name, "tokens": share.tokens, "has_markers": share.has_markers, "file": file, "line": line })
    };
    let mut agent = agent_json(workspace, &card.agent);
    agent["position"] = json!(card.position.map(|position| position.id()));
    agent["settings"] = card.settings.iter().map(setting).collect();
    agent["skills"] = card.skills.iter().map(|skill| skill.as_str()).collect();
    agent["parts"] = card.parts.iter().map(share).collect();
    agent["slots"] = card.slots.iter().map(share).collect();
    let files: Value = card.files.iter().map(|file| file_json(workspace, file)).collect();
    json!({ "agents": [agent], "files": files, "notes": card.notes })
}

fn agent_json(workspace: &Workspace, agent: &AgentSummary) -> Value {
    json!({
        "host": agent.host.id(),
        "name": agent.name,
        "file": agent.definition.map(|span| report::path(&workspace.settings, &workspace.document(span.file).path)),
        "model": agent.model,
        "mode": agent.mode,
        "recipe": agent.recipe,
        "tools": agent.tools.iter().map(|tool| tool.as_str()).collect::<Value>(),
        "tokens": agent.tokens,
        "has_markers": agent.has_markers,
        "refusals": agent.refusals,
    })
}

fn file_json(workspace: &Workspace, file: &FileSummary) -> Value {
    json!({
        "host": file.host.id(),
        "file": report::path(&workspace.settings, &workspace.document(file.file).path),
        "status": file.status.id(),
        "reason": file.reason,
        "tokens": file.tokens,
    })
}

/// A `+` says that the host adds text which promptls lacks.
fn size(tokens: usize, has_markers: bool) -> String {
    format!("≈{tokens}{}", if has_markers { "+" } else { "" })
}

fn size_legend() -> String {
    say!("A size with `+` lacks text that only the host has. `promptls registry sync` reads its built-in texts.")
}
