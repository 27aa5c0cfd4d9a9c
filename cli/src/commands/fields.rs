//! `promptls list` and `promptls show`.

use std::io::{self, Write};

use miette::Result;
use promptls_lint::explain::marked_placeholder;
use promptls_lint::hosts::kiki::registry::{Field, Registry};
use promptls_lint::wording::{code, nearest, suggestion};
use serde_json::{Value, json};

use crate::args::{Format, Output, Setup};
use crate::terminal::{self, BOLD, DIM, paint};
use crate::{Outcome, Verdict, inert};

pub fn list(output: &Output) -> Outcome {
    let registry = registry()?;
    let fields = registry.fields();
    match output.format() {
        Format::Json => {
            let fields: Value = fields.iter().map(json).collect();
            terminal::print_json(&json!({ "registry": registry.origin, "fields": fields }))?;
        }
        Format::Text => terminal::print(|out| {
            writeln!(out, "ID\tOWNER\tCONSUMERS\tOVERRIDE")?;
            for field in fields {
                let (id, owner, consumers) =
                    (inert::path(&field.id), inert::line(&field.owner), field.consumers.join(","));
                writeln!(out, "{id}\t{owner}\t{}\t{}", inert::line(&consumers), yes_or_no(field.overridable))?;
            }
            writeln!(out, "\n{} prompt fields.", fields.len())
        })?,
        Format::Pretty => terminal::print(|out| {
            let width = fields.iter().map(|field| field.id.len()).max().unwrap_or(0);
            for field in fields {
                write!(out, "{:width$}  ", paint(BOLD, inert::path(&field.id)))?;
                match &field.replacement {
                    Some(replacement) => {
                        writeln!(out, "{}", paint(DIM, format_args!("deprecated: use {replacement}")))?
                    }
                    None => writeln!(out, "{}", field.summary)?,
                }
            }
            writeln!(out, "\n{} prompt fields in {}.", fields.len(), inert::line(&registry.origin))
        })?,
    }
    Ok(Verdict::Clean)
}

pub fn show(id: &str, output: &Output) -> Outcome {
    let registry = registry()?;
    let Some(field) = registry.get(id) else {
        let near = nearest(id, registry.fields().iter().map(|field| field.id.as_str()));
        let advice = suggestion(near, "`promptls list` prints them all.");
        return super::inspection_failed(
            output,
            format!("{} is not a field in {}.{advice}", code(id), registry.origin),
        );
    };
    match output.format() {
        Format::Json => terminal::print_json(&json(field))?,
        format => terminal::print(|out| describe(out, field, format == Format::Pretty))?,
    }
    Ok(Verdict::Clean)
}

/// The lines of `kiki prompt-fields show`. A person also gets what that command leaves out.
fn describe(out: &mut dyn Write, field: &Field, is_for_person: bool) -> io::Result<()> {
    let names = |names: &[String]| if names.is_empty() { "(none)".to_owned() } else { names.join(", ") };
    let mut lines = vec![
        ("ID", field.id.to_string()),
        ("Owner", field.owner.clone()),
        ("Consumers", field.consumers.join(", ")),
        ("Overridable", yes_or_no(field.overridable).to_owned()),
        ("Allow empty", yes_or_no(field.allow_empty).to_owned()),
        ("Allowed variables", names(&field.variables)),
        ("Required placeholders", names(&field.required)),
    ];
    if is_for_person {
        lines.insert(1, ("Effect", field.summary.clone()));
        lines.extend(field.position.map(|position| ("Only in position", position.id().to_owned())));
        lines.extend(field.replacement.clone().map(|replacement| ("Deprecated, replaced by", replacement)));
    }
    lines.iter().try_for_each(|(label, value)| writeln!(out, "{}: {}", paint(BOLD, label), inert::line(value)))?;
    let default = field.default.clone().unwrap_or_else(|| marked_placeholder("built-in default"));
    writeln!(out, "{}:\n{}", paint(BOLD, "Default value"), inert::text(&default))
}

fn json(field: &Field) -> Value {
    json!({
        "id": field.id.as_str(), "summary": field.summary, "owner": field.owner, "consumers": field.consumers,
        "overridable": field.overridable, "allow_empty": field.allow_empty,
        "variables": field.variables, "required": field.required,
        "position": field.position.map(|position| position.id()), "replacement": field.replacement,
        "default": field.default,
    })
}

fn registry() -> Result<Registry> {
    let settings = Setup::default().settings(None)?;
    Registry::note(&settings).iter().for_each(terminal::note);
    Ok(Registry::of(&settings).clone())
}

fn yes_or_no(yes: bool) -> &'static str {
    if yes { "yes" } else { "no" }
}
