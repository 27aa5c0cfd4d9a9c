//! The lines of `kiki prompt-fields explain`. Scripts read their labels, so those are not translated.

use std::io::{self, Write};

use promptls_lint::Workspace;
use promptls_lint::explain::{Explanation, Link};

use crate::{inert, report};

const CONTEXT_LABELS: [(&str, &str); 7] = [
    ("spec", "Spec"),
    ("agent", "Profile"),
    ("model", "Model"),
    ("executor", "Executor"),
    ("position", "Delegation position"),
    ("caller", "Caller"),
    ("persona", "Persona"),
];

pub fn write(out: &mut dyn Write, workspace: &Workspace, answer: &Explanation) -> io::Result<()> {
    writeln!(out, "ID: {}\nStatus: {}", inert::line(&answer.name), answer.status.id())?;
    let given = |wanted: &str| answer.context.iter().find(|(key, _)| *key == wanted).map(|(_, value)| value.as_str());
    for (key, label) in CONTEXT_LABELS {
        match given(key) {
            Some(value) => writeln!(out, "{label}: {}", inert::line(value))?,
            None if key == "model" && given("position").is_some() => writeln!(out, "{label}: (none)")?,
            None => {}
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
        writeln!(out, "Replacement: {}\nDeprecated: {}", inert::line(replacement), inert::line(why))?;
    } else if let Some(reason) = &answer.reason {
        writeln!(out, "Reason: {}", inert::line(reason))?;
    }
    for value in &answer.passed_over {
        let place = report::file_and_line(workspace, value.span);
        writeln!(out, "Passed over: {}\t{}", inert::line(&place), inert::line(&value.reason))?;
    }
    match super::effective_value(answer) {
        Some(value) => writeln!(out, "Effective value:\n{}", inert::text(&value))?,
        None => writeln!(out, "Effective value: (none)")?,
    }
    answer.blockers.iter().try_for_each(|blocker| writeln!(out, "Warning: {}", inert::line(blocker)))
}

fn source(workspace: &Workspace, link: &Link) -> String {
    let surface = link.surface;
    let Some(span) = link.span else { return surface.to_owned() };
    let document = workspace.document(span.file);
    if let Some((index, listed)) = &link.listed {
        return format!("{surface}:file[{index}] {listed}:{}", document.lines().line_of(span.start()) + 1);
    }
    // Kiki names no file for these.
    if matches!(surface, "global" | "model" | "profile-model" | "caller-lease-model") {
        return format!("{surface}:inline");
    }
    format!("{surface}:inline {}", document.path.display())
}
