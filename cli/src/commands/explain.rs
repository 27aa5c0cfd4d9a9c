//! `promptls explain`.

use std::io::{self, Write};

use promptls_lint::Workspace;
use promptls_lint::explain::{Explanation, Link, Question, Status, marked_placeholder};
use serde_json::{Value, json};

use crate::args::{Explain, Format};
use crate::terminal::{self, BAD, BOLD, DIM, DOUBTFUL, GOOD, PLACE, paint};
use crate::{Outcome, Verdict, inert, report, setup};

pub fn run(arguments: &Explain) -> Outcome {
    let settings = arguments.setup.settings(arguments.agent_file.as_deref())?;
    let agent_file = arguments.agent_file.as_deref().map(|file| setup::existing(&settings, file)).transpose()?;
    let (workspace, analysis) = super::analyse(settings, agent_file.as_slice());
    let (name, all_contexts) = (arguments.name.clone(), arguments.all_contexts);
    let question = Question { name, context: arguments.context.in_file(agent_file), all_contexts };
    let answers = match analysis.explain(workspace, &question) {
        Ok(answers) => answers,
        Err(why) => return super::inspection_failed(&arguments.output, why),
    };

    match (arguments.output.format(), &answers[..]) {
        (Format::Json, [answer]) if question.name.is_some() && !all_contexts => {
            terminal::print_json(&json(workspace, answer))?;
        }
        (Format::Json, _) => {
            let answers: Value = answers.iter().map(|answer| json(workspace, answer)).collect();
            terminal::print_json(&json!({ "explanations": answers }))?;
        }
        (_, []) => terminal::note("Nothing is overridden in this context."),
        (format, _) => terminal::print(|out| {
            let write = if format == Format::Pretty { pretty } else { text };
            answers.iter().enumerate().try_for_each(|(index, answer)| {
                out.write_all(if index == 0 { b"" } else { b"\n" })?;
                write(out, workspace, answer)
            })
        })?,
    }
    Ok(Verdict::faulty_if(answers.iter().any(|answer| !answer.blockers.is_empty())))
}

fn json(workspace: &Workspace, answer: &Explanation) -> Value {
    let link = |link: &Link| {
        let (file, line) = place(workspace, link).unzip();
        json!({
            "surface": link.surface, "status": link.status.id(), "file": file, "line": line,
            "label": link.label, "reason": link.reason, "value": link.value,
        })
    };
    let passed_over = answer.passed_over.iter().map(|value| {
        let location = report::Location::of(workspace, value.span);
        json!({ "file": location.file, "line": location.start.line, "reason": value.reason })
    });
    json!({
        "name": answer.name,
        "summary": answer.summary,
        "context": answer.context.iter().map(|(key, value)| (*key, value.as_str())).collect::<Value>(),
        "audience": answer.audience,
        "status": answer.status.id(),
        "reason": answer.reason,
        "value": answer.value,
        "text": answer.text.as_ref().map(|text| text.text()),
        "tokens": answer.text.as_ref().map(|text| text.tokens()),
        "passed_over": passed_over.collect::<Value>(),
        "default": answer.default,
        "replacement": answer.replacement,
        "chain": answer.chain.iter().map(link).collect::<Value>(),
        "notes": answer.notes,
        "blockers": answer.blockers,
    })
}

/// The lines of `kiki prompt-fields explain`.
fn text(out: &mut dyn Write, workspace: &Workspace, answer: &Explanation) -> io::Result<()> {
    const LABELS: [(&str, &str); 5] = [
        ("spec", "Spec"),
        ("agent", "Profile"),
        ("model", "Model"),
        ("executor", "Executor"),
        ("position", "Delegation position"),
    ];
    writeln!(out, "ID: {}\nStatus: {}", inert::line(&answer.name), answer.status.id())?;
    let given = |wanted: &str| answer.context.iter().find(|(key, _)| *key == wanted).map(|(_, value)| value.as_str());
    for (key, label) in LABELS {
        let absent = (key == "model" && given("position").is_some()).then_some("(none)");
        if let Some(value) = given(key).or(absent) {
            writeln!(out, "{label}: {}", inert::line(value))?;
        }
    }
    if let Some(audience) = &answer.audience {
        writeln!(out, "Wins for: {}", inert::line(audience))?;
    }
    writeln!(out, "Source chain:")?;
    for link in &answer.chain {
        writeln!(out, "  {}\t{}", link.status.id(), inert::line(&source(workspace, link)))?;
    }
    if let Some(replacement) = &answer.replacement {
        let why = answer.reason.as_deref().unwrap_or("This field is no longer used.");
        writeln!(out, "Replacement: {}\nDeprecated: {why}", inert::line(replacement))?;
    }
    match effective_value(answer) {
        Some(value) => writeln!(out, "Effective value:\n{}", inert::text(&value))?,
        None => writeln!(out, "Effective value: (none)")?,
    }
    answer.blockers.iter().try_for_each(|blocker| writeln!(out, "Warning: {}", inert::line(blocker)))
}

fn source(workspace: &Workspace, link: &Link) -> String {
    let surface = link.surface;
    match (place(workspace, link), &link.listed) {
        (None, _) => surface.to_owned(),
        (Some((_, line)), Some((index, listed))) => format!("{surface}:file[{index}] {listed}:{line}"),
        (Some(_), None) if matches!(surface, "global" | "model" | "profile-model" | "caller-lease-model") => {
            format!("{surface}:inline")
        }
        (Some((file, _)), None) => {
            format!("{surface}:inline {}", setup::absolute(&workspace.settings, file.as_ref()).display())
        }
    }
}

fn pretty(out: &mut dyn Write, workspace: &Workspace, answer: &Explanation) -> io::Result<()> {
    let style = |status: Status| if status == Status::Effective { GOOD } else { DOUBTFUL };
    writeln!(out, "{} {}\n", paint(BOLD, inert::path(&answer.name)), inert::line(&answer.summary))?;
    let context: Vec<_> = answer.context.iter().map(|(key, value)| format!("{key} {}", inert::line(value))).collect();
    write!(out, "{}", paint(style(answer.status), answer.status.id()))?;
    match answer.audience.clone().unwrap_or_else(|| context.join(", ")).as_str() {
        "" => writeln!(out)?,
        audience => writeln!(out, " for {}", inert::line(audience))?,
    }
    answer.reason.iter().try_for_each(|reason| writeln!(out, "  {}", inert::line(reason)))?;
    for line in effective_value(answer).iter().flat_map(|value| value.lines()) {
        writeln!(out, "  {} {}", paint(DIM, "│"), inert::text(line))?;
    }

    if !answer.chain.is_empty() {
        writeln!(out, "\nPrecedence, highest first:")?;
    }
    for (index, link) in answer.chain.iter().rev().enumerate() {
        let style = if link.status == Status::Effective { GOOD } else { DIM };
        write!(out, "{:>3}. {:<9}  {}", index + 1, paint(style, link.status.id()), inert::line(&link.label))?;
        if let Some(span) = link.span {
            let document = workspace.document(span.file);
            let (file, line) = (workspace.settings.show(&document.path), document.line_index(span.start()) + 1);
            write!(out, "  {}", paint(PLACE, format_args!("{}:{line}", inert::line(&file))))?;
        }
        writeln!(out)?;
        link.reason.iter().try_for_each(|reason| writeln!(out, "{:16}{}", "", paint(DIM, inert::line(reason))))?;
    }
    if !answer.notes.is_empty() {
        writeln!(out, "\n{}", inert::line(&answer.notes.join(" ")))?;
    }
    answer.blockers.iter().try_for_each(|blocker| writeln!(out, "{} {}", paint(BAD, "error:"), inert::line(blocker)))
}

/// The winning override, or else the host's own text if that is what wins.
fn effective_value(answer: &Explanation) -> Option<String> {
    let default_wins = answer.status == Status::Effective && !answer.chain.is_empty();
    let default = || answer.default.clone().unwrap_or_else(|| marked_placeholder("built-in default"));
    answer.value.clone().or_else(|| default_wins.then(default))
}

/// The file and line at which a link is written.
fn place(workspace: &Workspace, link: &Link) -> Option<(String, usize)> {
    let document = workspace.document(link.span?.file);
    Some((report::path(&workspace.settings, &document.path), document.line_index(link.span?.start()) + 1))
}
