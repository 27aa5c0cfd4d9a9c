//! What promptls knows without reading a file: `rule`, `schema` and `completions`.

use clap::CommandFactory;
use miette::miette;
use promptls_lint::rules::{self, Rule};
use promptls_lint::wording::{code, listing, nearest, suggestion};
use promptls_lint::{Host, config};
use promptls_schemas::export::json_schema;
use serde_json::{Value, json};

use crate::args::{Arguments, Format, Output};
use crate::terminal::{self, BOLD, paint};
use crate::{Outcome, Verdict};

pub fn rule(rule: Option<&Rule>, output: &Output) -> Outcome {
    let json = |rule: &Rule| json!({ "name": rule.name, "severity": rule.severity.id(), "summary": rule.summary(), "page": rule.page });
    match (rule, output.format()) {
        (Some(rule), Format::Json) => terminal::print_json(&json(rule))?,
        (Some(Rule { name, severity, page }), _) => terminal::print(|out| {
            write!(out, "{}\n\n{page}", paint(BOLD, format_args!("# {name} ({})", severity.id())))
        })?,
        (None, Format::Json) => {
            terminal::print_json(&json!({ "rules": rules::ALL.iter().copied().map(json).collect::<Value>() }))?;
        }
        (None, _) => terminal::print(|out| {
            let width = rules::ALL.iter().map(|rule| rule.name.len()).max().unwrap_or(0);
            rules::ALL.iter().try_for_each(|rule| {
                writeln!(out, "{:width$}  {:7}  {}", paint(BOLD, rule.name), rule.severity.id(), rule.summary())
            })
        })?,
    }
    Ok(Verdict::Clean)
}

pub fn schema(id: Option<&str>, output: &Output) -> Outcome {
    let kinds = Host::ALL.into_iter().flat_map(Host::file_kinds).copied().chain([&*config::KIND]);
    let schemas: Vec<_> = kinds.filter_map(|kind| Some((kind.id, json_schema(kind)?))).collect();
    let ids = || schemas.iter().map(|(id, _)| *id);
    match id {
        None if output.format() == Format::Json => terminal::print_json(&json!({ "kinds": ids().collect::<Value>() }))?,
        None => terminal::print(|out| ids().try_for_each(|id| writeln!(out, "{id}")))?,
        Some(id) => {
            let advice = suggestion(nearest(id, ids()), &format!("The kinds are {}.", listing(ids(), "and")));
            let found = schemas.iter().find(|(known, _)| *known == id);
            terminal::print_json(&found.ok_or_else(|| miette!("There is no schema {}.{advice}", code(id)))?.1)?;
        }
    }
    Ok(Verdict::Clean)
}

pub fn completions(shell: clap_complete::Shell) -> Outcome {
    // The generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "promptls", &mut script);
    terminal::print(|out| out.write_all(&script))?;
    Ok(Verdict::Clean)
}
