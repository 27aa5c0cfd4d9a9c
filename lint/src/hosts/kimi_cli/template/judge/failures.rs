//! What stops a template as it runs, apart from undefined names.

use std::path::PathBuf;

use promptls_schemas::kimi_cli::TEMPLATE;
use promptls_schemas::kimi_cli::template::{FILTERS, TESTS};

use crate::hosts::kimi_cli::template::path_of;
use crate::hosts::kimi_cli::template::tree::Operator;
use crate::locale::translate;
use crate::suggest::{did_you_mean, near_file, nearest};
use crate::syntax::Text;
use crate::wording::code;
use crate::workspace::Place;
use crate::{Cause, Fault, Fix, Span, Wording, Workspace, rules, say};

#[derive(Debug)]
pub enum Failure {
    UnknownFilter(Text),
    UnknownTest(Text),
    /// The operator has a string on one side and a number on the other.
    MixedTypes(&'static str),
    PathObject(PathUse),
    EndlessLoad,
    /// A name with `..`, in a template whose top file lies in this folder.
    LeavesFolder(PathBuf),
    NotFound {
        name: String,
        folder: PathBuf,
        is_literal: bool,
    },
}

/// What a template tries to do with the working directory.
#[derive(Clone, Copy, Debug)]
pub enum PathUse {
    Join,
    Search,
    Slice,
    Measure,
    Loop,
}

impl Failure {
    pub fn at(self, span: Span) -> Fault {
        let rule = match self {
            Failure::UnknownFilter(_) | Failure::UnknownTest(_) => &rules::UNKNOWN_FILTER,
            Failure::MixedTypes(_) | Failure::PathObject(_) => &rules::WRONG_TYPE,
            Failure::EndlessLoad => &rules::INHERITANCE_CYCLE,
            Failure::LeavesFolder(_) => &rules::INVALID_PATH,
            Failure::NotFound { .. } => &rules::MISSING_FILE,
        };
        Fault::new(rule, span, self)
    }
}

/// The fault of a filter or test that Jinja2 does not have.
pub fn unknown_filter(operator: &Operator) -> Option<Fault> {
    match operator {
        Operator::Filter(name) if !FILTERS.contains(name) => Some(Failure::UnknownFilter(name.clone()).at(name.span)),
        Operator::Test(name) if !TESTS.contains(name) => Some(Failure::UnknownTest(name.clone()).at(name.span)),
        _ => None,
    }
}

impl Cause for Failure {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let outcome = translate(TEMPLATE.refusal);
        match self {
            Failure::UnknownFilter(name) => {
                let fault = say!("Jinja2 has no filter {name}, so {outcome}.", name = code(name), outcome);
                advise(fault, name, FILTERS.iter(), say!("Use one of Jinja2's built-in filters."))
            }
            Failure::UnknownTest(name) => {
                let fault = say!("Jinja2 has no test {name}, so {outcome}.", name = code(name), outcome);
                advise(fault, name, TESTS.iter(), say!("Use one of Jinja2's built-in tests."))
            }
            Failure::MixedTypes(symbol) => Wording::new(say!(
                "{symbol} has a string on one side and a number on the other, so {outcome}. \
                 Arguments are always strings; convert one with `|int`.",
                symbol = code(symbol),
                outcome
            )),
            Failure::PathObject(attempt) => {
                Wording::new(attempt.sentence(outcome)).and(say!("Write `(KIMI_WORK_DIR|string)` to get a string."))
            }
            Failure::EndlessLoad => Wording::new(say!(
                "This tag loads a file that leads back here without end, so {outcome}. Remove it.",
                outcome
            ))
            .fix(Fix::guess(say!("Remove the tag"), span, "")),
            Failure::LeavesFolder(folder) => Wording::new(say!(
                "Jinja finds no template whose name holds `..`, so {outcome}. Move the file into {folder}, or link it there.",
                outcome,
                folder = code(workspace.settings.show(folder))
            )),
            Failure::NotFound { name, folder, is_literal } => {
                let path = path_of(folder, name).expect("the name stays in the folder");
                let wording = Wording::new(say!(
                    "{path} does not exist, so {outcome}. Names start from the folder of the agent's top template.",
                    path = code(workspace.settings.show(&path)),
                    outcome
                ));
                let near = near_file(workspace, folder, name, &path, Place::is_file);
                let near = near.filter(|near| !near.written.contains("..") && !near.written.contains(['"', '\'']));
                let fix = match &near {
                    Some(near) if *is_literal => {
                        let title = say!("Change to {name}", name = code(&near.written));
                        Fix::guess(title, span, format!("\"{}\"", near.written))
                    }
                    _ => Fix::create(say!("Create {path}", path = code(name)), path, ""),
                };
                wording.and(near.map(|near| near.advice())).fix(fix)
            }
        }
    }
}

fn advise(fault: String, name: &Text, known: impl Iterator<Item = &'static str>, otherwise: String) -> Wording {
    let near = nearest(name, known);
    let advice = did_you_mean(near.as_ref()).unwrap_or_else(|| match &**name {
        "split" | "strip" | "startswith" | "endswith" | "splitlines" => {
            say!("Call the method: {call}.", call = code(format!(".{}(…)", &**name)))
        }
        "startingwith" | "endingwith" => say!("Call `.startswith(…)` or `.endswith(…)`."),
        _ => otherwise,
    });
    Wording::new(fault).and(advice).fix(near.map(|near| name.correct_to(&near)))
}

impl PathUse {
    fn sentence(self, outcome: &str) -> String {
        match self {
            PathUse::Join => {
                say!("The working directory is a path object, which cannot be joined with `+`, so {outcome}.", outcome)
            }
            PathUse::Search => {
                say!("The working directory is a path object, which cannot be searched, so {outcome}.", outcome)
            }
            PathUse::Slice => {
                say!("The working directory is a path object, which cannot be sliced, so {outcome}.", outcome)
            }
            PathUse::Measure => {
                say!("The working directory is a path object, which cannot be measured, so {outcome}.", outcome)
            }
            PathUse::Loop => {
                say!("The working directory is a path object, which cannot be looped over, so {outcome}.", outcome)
            }
        }
    }
}
