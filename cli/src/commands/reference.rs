//! What promptls knows without reading a file: `rule`, `schema` and `completions`.

use clap::CommandFactory;
use miette::miette;
use promptls_lint::rules::{self, Rule};
use promptls_lint::suggest::{did_you_mean, nearest};
use promptls_lint::wording::{all_of, code};
use promptls_lint::{Host, config, locale, say};
use promptls_schemas::export::json_schema;
use serde_json::{Value, json};

use crate::args::{Arguments, Format, Output};
use crate::table::{Cell, Table};
use crate::terminal::{self, BOLD, paint};
use crate::{Outcome, Verdict};

pub fn rule(rule: Option<&Rule>, output: &Output) -> Outcome {
    match (rule, output.format()) {
        (Some(rule), Format::Json) => terminal::print_json(&rule_json(rule))?,
        (Some(rule), _) => terminal::print(|out| {
            let title = format!("# {} ({})", rule.name, rule.severity.id());
            write!(out, "{}\n\n{}", paint(BOLD, title), rule.page_in(locale::current()))
        })?,
        (None, Format::Json) => {
            terminal::print_json(&json!({ "rules": rules::ALL.iter().copied().map(rule_json).collect::<Value>() }))?;
        }
        (None, _) => {
            let mut table = Table::default();
            for rule in rules::ALL {
                table.row([
                    Cell::styled(BOLD, rule.name),
                    Cell::plain(rule.severity.id()),
                    Cell::plain(rule.summary()),
                ]);
            }
            terminal::print(|out| table.write(out, ""))?;
        }
    }
    Ok(Verdict::Clean)
}

fn rule_json(rule: &Rule) -> Value {
    let page = rule.page_in(locale::current());
    json!({ "name": rule.name, "severity": rule.severity.id(), "summary": rule.summary(), "page": page })
}

pub fn schema(id: Option<&str>, output: &Output) -> Outcome {
    let kinds = Host::ALL.into_iter().flat_map(Host::file_kinds).copied().chain([&*config::KIND]);
    let schemas: Vec<_> = kinds.filter_map(|kind| Some((kind.id, json_schema(kind)?))).collect();
    let ids = || schemas.iter().map(|(id, _)| *id);
    match id {
        None if output.format() == Format::Json => terminal::print_json(&json!({ "kinds": ids().collect::<Value>() }))?,
        None => terminal::print(|out| ids().try_for_each(|id| writeln!(out, "{id}")))?,
        Some(id) => {
            let Some((_, schema)) = schemas.iter().find(|(known, _)| *known == id) else {
                let advice = did_you_mean(nearest(id, ids()).as_ref());
                let advice = advice.unwrap_or_else(|| say!("The kinds are {kinds}.", kinds = all_of(ids())));
                let why = locale::paragraph([say!("There is no schema {id}.", id = code(id)), advice]);
                return Err(miette!("{why}").into());
            };
            terminal::print_json(schema)?;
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
