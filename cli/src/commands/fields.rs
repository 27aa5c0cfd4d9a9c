//! `promptls list` and `promptls show`.

use std::io::{self, Write};

use miette::Result;
use promptls_lint::explain::marked_placeholder;
use promptls_lint::hosts::kiki::registry::{Field, Registry};
use promptls_lint::suggest::{did_you_mean, nearest};
use promptls_lint::wording::code;
use promptls_lint::{locale, phrase, say, say_count};
use serde_json::{Value, json};

use crate::args::{Format, Output, Setup};
use crate::table::{Cell, Table};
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
            let mut table = Table::default();
            for field in fields {
                let effect = match &field.replacement {
                    Some(replacement) => Cell::styled(DIM, say!("deprecated: use {replacement}", replacement)),
                    None => Cell::plain(locale::translate(&field.summary)),
                };
                table.row([Cell::name(BOLD, field.id.as_str()), effect]);
            }
            table.write(out, "")?;
            let registry = inert::line(&registry.origin);
            let total = say_count!(
                fields.len(),
                "{count} prompt field in {registry}.",
                "{count} prompt fields in {registry}.",
                registry
            );
            writeln!(out, "\n{total}")
        })?,
    }
    Ok(Verdict::Clean)
}

pub fn show(id: &str, output: &Output) -> Outcome {
    let registry = registry()?;
    let Some(field) = registry.get(id) else {
        let near = nearest(id, registry.fields().iter().map(|field| field.id.as_str()));
        let advice = did_you_mean(near.as_ref()).unwrap_or_else(|| say!("`promptls list` prints them all."));
        let why = say!("{id} is not a field in {registry}.", id = code(id), registry = registry.origin);
        return super::inspection_failed(output, locale::paragraph([why, advice]));
    };
    match output.format() {
        Format::Json => terminal::print_json(&json(field))?,
        format => terminal::print(|out| describe(out, field, format == Format::Pretty))?,
    }
    Ok(Verdict::Clean)
}

/// The lines of `kiki prompt-fields show`. A person gets them translated, with what that command leaves out.
fn describe(out: &mut dyn Write, field: &Field, is_for_person: bool) -> io::Result<()> {
    let names = |names: &[String]| if names.is_empty() { "(none)".to_owned() } else { names.join(", ") };
    let mut lines = vec![
        (phrase!("ID"), field.id.to_string()),
        (phrase!("Owner"), field.owner.clone()),
        (phrase!("Consumers"), field.consumers.join(", ")),
        (phrase!("Overridable"), yes_or_no(field.overridable).to_owned()),
        (phrase!("Allow empty"), yes_or_no(field.allow_empty).to_owned()),
        (phrase!("Allowed variables"), names(&field.variables)),
        (phrase!("Required placeholders"), names(&field.required)),
    ];
    if is_for_person {
        lines.insert(1, (phrase!("Effect"), locale::translate(&field.summary).to_owned()));
        lines.extend(field.position.map(|position| (phrase!("Only in position"), position.id().to_owned())));
        lines.extend(field.replacement.clone().map(|replacement| (phrase!("Deprecated, replaced by"), replacement)));
    }
    let shown = |label| paint(BOLD, if is_for_person { locale::translate(label) } else { label });
    for (label, value) in &lines {
        writeln!(out, "{}: {}", shown(*label), inert::line(value))?;
    }
    let default = field.default.clone().unwrap_or_else(|| marked_placeholder("built-in default"));
    writeln!(out, "{}:\n{}", shown(phrase!("Default value")), inert::text(&default))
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
