//! `promptls explain`.

mod lines;
mod pretty;

use promptls_lint::agent::Prompt;
use promptls_lint::explain::{Explanation, Link, PassedOver, Question, Status, marked_placeholder};
use promptls_lint::{Host, Workspace, say};
use serde_json::{Value, json};

use crate::args::{Explain, Format};
use crate::report::{self, SourceLine};
use crate::{Failure, Outcome, Verdict, setup, terminal};

pub fn run(arguments: &Explain) -> Outcome {
    let settings = arguments.setup.settings(arguments.agent_file.as_deref())?;
    let agent_file = arguments.agent_file.as_deref().map(|file| setup::existing(&settings, file)).transpose()?;
    let (workspace, analysis) = super::load(settings, agent_file.as_slice());
    let question = Question {
        name: arguments.name.clone(),
        context: arguments.context.in_file(agent_file),
        all_contexts: arguments.all_contexts,
    };
    let answers = match analysis.explain(workspace, &question) {
        Ok(answers) => answers,
        Err(why) if analysis.host_for(workspace, &question.context) == Ok(Host::DEFAULT) => {
            return super::inspection_failed(&arguments.output, why);
        }
        Err(why) => return Err(Failure::NoAnswer(why)),
    };

    match (arguments.output.format(), &answers[..]) {
        (Format::Json, [answer]) if question.name.is_some() && !question.all_contexts => {
            terminal::print_json(&json(workspace, answer))?;
        }
        (Format::Json, _) => {
            let answers: Value = answers.iter().map(|answer| json(workspace, answer)).collect();
            terminal::print_json(&json!({ "explanations": answers }))?;
        }
        (_, []) => terminal::note(say!("Nothing is overridden in this context.")),
        (format, _) => terminal::print(|out| {
            let write = if format == Format::Pretty { pretty::write } else { lines::write };
            for (index, answer) in answers.iter().enumerate() {
                if index > 0 {
                    writeln!(out)?;
                }
                write(out, workspace, answer)?;
            }
            Ok(())
        })?,
    }
    if answers.iter().any(|answer| answer.is_masked) {
        terminal::note_masking();
    }
    Ok(Verdict::faulty_if(answers.iter().any(|answer| !answer.blockers.is_empty())))
}

fn json(workspace: &Workspace, answer: &Explanation) -> Value {
    let link = |link: &Link| {
        let SourceLine { file, line } = SourceLine::of(workspace, link.span);
        json!({
            "surface": link.surface, "status": link.status.id(), "file": file, "line": line,
            "label": link.label, "reason": link.reason, "value": link.value,
        })
    };
    let passed_over = |value: &PassedOver| {
        let SourceLine { file, line } = SourceLine::of(workspace, Some(value.span));
        json!({ "file": file, "line": line, "reason": value.reason })
    };
    json!({
        "name": answer.name,
        "summary": answer.summary,
        "context": answer.context.iter().map(|(key, value)| (*key, value.as_str())).collect::<Value>(),
        "audience": answer.audience,
        "audiences": answer.audiences.iter().map(report::audience).collect::<Value>(),
        "status": answer.status.id(),
        "reason": answer.reason,
        "value": answer.value,
        "text": answer.text.as_ref().map(Prompt::text),
        "tokens": answer.text.as_ref().map(Prompt::tokens),
        "default": answer.default,
        "replacement": answer.replacement,
        "chain": answer.chain.iter().map(link).collect::<Value>(),
        "passed_over": answer.passed_over.iter().map(passed_over).collect::<Value>(),
        "notes": answer.notes,
        "blockers": answer.blockers,
    })
}

/// The winning override as it is written, or else the host's own text if that is what wins.
fn effective_value(answer: &Explanation) -> Option<String> {
    let default_wins = answer.status == Status::Effective && !answer.chain.is_empty();
    if answer.value.is_none() && default_wins {
        return Some(answer.default.clone().unwrap_or_else(|| marked_placeholder("built-in default")));
    }
    answer.value.clone()
}
