//! An explanation for a person.

use std::io::{self, Write};

use promptls_lint::agent::Prompt;
use promptls_lint::explain::{Explanation, Status};
use promptls_lint::{Workspace, locale, say};
use unicode_width::UnicodeWidthStr;

use crate::inert;
use crate::report::{self, joined};
use crate::terminal::{BAD, BOLD, DIM, DOUBTFUL, GOOD, PLACE, paint};

pub fn write(out: &mut dyn Write, workspace: &Workspace, answer: &Explanation) -> io::Result<()> {
    writeln!(out, "{} {}\n", paint(BOLD, inert::path(&answer.name)), inert::line(&answer.summary))?;
    write_status(out, answer)?;
    write_value(out, answer)?;
    write_chain(out, workspace, answer)?;
    if !answer.passed_over.is_empty() {
        writeln!(out, "\n{}", say!("Passed over:"))?;
    }
    for value in &answer.passed_over {
        let place = report::file_and_line(workspace, value.span);
        writeln!(out, "  - {}  {}", paint(PLACE, inert::line(&place)), inert::line(&value.reason))?;
    }
    if !answer.notes.is_empty() {
        writeln!(out, "\n{}", inert::line(&locale::paragraph(&answer.notes)))?;
    }
    answer.blockers.iter().try_for_each(|blocker| writeln!(out, "{} {}", paint(BAD, "error:"), inert::line(blocker)))
}

fn write_status(out: &mut dyn Write, answer: &Explanation) -> io::Result<()> {
    let status = paint(if answer.status == Status::Effective { GOOD } else { DOUBTFUL }, answer.status.title());
    let context = answer.context.iter().map(|(key, value)| context_label(key, value));
    match answer.audience.clone().unwrap_or_else(|| joined(context)).as_str() {
        "" => writeln!(out, "{status}")?,
        audience => writeln!(out, "{}", say!("{status} for {audience}", status, audience = inert::line(audience)))?,
    }
    answer.reason.iter().try_for_each(|reason| writeln!(out, "  {}", inert::line(reason)))
}

fn context_label(key: &str, name: &str) -> String {
    match key {
        "agent" => say!("agent {name}", name),
        "model" => say!("model {name}", name),
        "executor" => say!("executor {name}", name),
        "position" => say!("position {name}", name),
        "caller" => say!("caller {name}", name),
        _ => format!("{key} {name}"),
    }
}

/// As it is sent, with its size.
fn write_value(out: &mut dyn Write, answer: &Explanation) -> io::Result<()> {
    let Some(value) = answer.text.as_ref().map(Prompt::text).or_else(|| super::effective_value(answer)) else {
        return Ok(());
    };
    for line in value.lines() {
        writeln!(out, "  {} {}", paint(DIM, "│"), inert::source(line))?;
    }
    let Some(text) = &answer.text else { return Ok(()) };
    let size = match (text.tokens(), text.has_markers()) {
        (0, true) => return Ok(()),
        (tokens, true) => say!("≈{tokens} tokens, without the text that only the host has", tokens),
        (tokens, false) => say!("≈{tokens} tokens", tokens),
    };
    writeln!(out, "  {}", paint(DIM, size))
}

fn write_chain(out: &mut dyn Write, workspace: &Workspace, answer: &Explanation) -> io::Result<()> {
    if answer.chain.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{}", say!("Precedence, highest first:"))?;
    let width = answer.chain.iter().map(|link| link.status.title().width()).max().unwrap_or(0);
    for (index, link) in answer.chain.iter().rev().enumerate() {
        let status = paint(if link.status == Status::Effective { GOOD } else { DIM }, link.status.title());
        let padding = " ".repeat(width - link.status.title().width());
        write!(out, "{:>3}. {status}{padding}  {}", index + 1, inert::line(&link.label))?;
        if let Some(span) = link.span {
            write!(out, "  {}", paint(PLACE, inert::line(&report::file_and_line(workspace, span))))?;
        }
        writeln!(out)?;
        if let Some(reason) = &link.reason {
            writeln!(out, "{:indent$}{}", "", paint(DIM, inert::line(reason)), indent = width + 7)?;
        }
    }
    Ok(())
}
