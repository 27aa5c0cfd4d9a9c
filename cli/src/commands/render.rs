//! `promptls render`.

use std::path::{Path, PathBuf};

use miette::Result;
use promptls_lint::agent::{Piece, Prompt};
use promptls_lint::analysis::Rendered;
use promptls_lint::explain::RenderOptions;
use promptls_lint::{Settings, Workspace, locale, say};
use serde_json::{Value, json};

use super::blame;
use crate::args::{Format, Render};
use crate::report::SourceLine;
use crate::{Failure, Outcome, Verdict, inert, setup, terminal};

pub fn run(arguments: &Render) -> Outcome {
    let settings = arguments.setup.settings(arguments.file.as_deref())?;
    let file = arguments.file.as_deref().map(|written| defining_file(&settings, written)).transpose()?;
    let (workspace, analysis) = super::load(settings, file.as_slice());
    let options = RenderOptions {
        context: arguments.context.in_file(file),
        variables: arguments.variables.clone(),
        slot: arguments.slot.clone(),
        options: arguments.options.clone(),
        ..RenderOptions::default()
    };
    let rendered = analysis.rendered(workspace, &options).map_err(Failure::NoAnswer)?;
    let refusals = analysis.refusals(workspace, &rendered, &options);

    if arguments.output.format() == Format::Json {
        terminal::print_json(&json(workspace, &rendered, &refusals))?;
    } else if refusals.is_empty() {
        print(arguments, workspace, &rendered)?;
    }
    if let Some(agent) = &rendered.agent {
        for sentence in agent.unknowns.iter().chain(&agent.notes) {
            terminal::note(sentence);
        }
    }
    if rendered.is_masked {
        terminal::note_masking();
    }
    if !refusals.is_empty() {
        return Err(Failure::NoAnswer(locale::paragraph(refusals)));
    }
    Ok(Verdict::Clean)
}

/// A folder stands for the Recipe in it.
fn defining_file(settings: &Settings, written: &Path) -> Result<PathBuf> {
    let path = setup::existing(settings, written)?;
    if path.is_dir() { setup::existing(settings, &written.join("recipe.toml")) } else { Ok(path) }
}

fn print(arguments: &Render, workspace: &Workspace, rendered: &Rendered) -> Result<()> {
    let Some(prompt) = &rendered.text else {
        terminal::note(say!("This slot is absent in this context."));
        return Ok(());
    };
    if arguments.blame {
        return terminal::print(|out| blame::write(out, workspace, prompt, rendered.tokens));
    }
    let text = prompt.text();
    let end = if text.ends_with('\n') { "" } else { "\n" };
    terminal::print(|out| write!(out, "{}{end}", inert::text(&text)))
}

fn json(workspace: &Workspace, rendered: &Rendered, refusals: &[String]) -> Value {
    let piece = |piece: &Piece| {
        let SourceLine { file, line } = SourceLine::of(workspace, piece.span());
        json!({
            "text": piece.text(), "layer": piece.layer.kind.id, "file": file, "line": line,
            "label": piece.layer.label(), "part": piece.part.as_deref(),
        })
    };
    let pieces = rendered.text.iter().flat_map(Prompt::pieces);
    let mut answer = json!({
        "text": rendered.text.as_ref().map(Prompt::text),
        "tokens": rendered.tokens,
        "has_markers": rendered.text.as_ref().is_some_and(Prompt::has_markers),
        "pieces": pieces.map(piece).collect::<Value>(),
        "refusals": refusals,
    });
    if let Some(agent) = &rendered.agent {
        answer["host"] = json!(agent.host.id());
        answer["agent"] = json!(agent.name);
        answer["unknowns"] = json!(agent.unknowns);
        answer["notes"] = json!(agent.notes);
    }
    answer
}
