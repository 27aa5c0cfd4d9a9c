//! Runs a template on minijinja, within bounds.

use std::path::Path;
use std::sync::mpsc;

use minijinja::{Error, ErrorKind, Value};
use promptls_schemas::kimi_cli::template::WORK_DIR;

use super::filters::{self, Folder};
use super::{Template, locate, on_deep_stack, print};
use crate::hosts::kimi_cli::limits;
use crate::workspace::Place;
use crate::{Document, Finding, Workspace};

pub enum RenderError {
    /// Completes "This template ...".
    Limit(String),
    /// The host may well manage it.
    Failed(String),
}

impl RenderError {
    pub fn finding(&self, top: &Document) -> Option<Finding> {
        let RenderError::Limit(excess) = self else { return None };
        Some(super::limit_finding(top.first_line(), excess))
    }
}

/// The text that the template at `top` gives. An argument hides a built-in value of the same name.
pub fn render(
    workspace: &Workspace,
    top: &Place,
    built_in: &[(&str, String)],
    arguments: &[(&str, &str)],
) -> Result<String, RenderError> {
    let given = built_in.iter().map(|(name, _)| *name).chain(arguments.iter().map(|(name, _)| *name));
    let hide_given = print::hide(given);
    let built_in = built_in.iter().map(|(name, value)| match *name {
        WORK_DIR => (*name, Value::from_object(Folder(Path::new(value).to_owned()))),
        _ => (*name, Value::from(value.clone())),
    });
    // YAML aliases can give one long text many names, so each text is copied once.
    let mut copies = rustc_hash::FxHashMap::<*const str, Value>::default();
    let arguments =
        arguments.iter().map(|&(name, text)| (name, copies.entry(text).or_insert_with(|| text.into()).clone()));
    let variables = Value::from_pairs(built_in.chain(arguments));
    let document = workspace.read(top);

    // minijinja's loader may borrow nothing, so it asks this thread for each file.
    let (ask, asked) = mpsc::channel::<(String, mpsc::Sender<Option<std::sync::Arc<Document>>>)>();
    let work = move || {
        let mut environment = filters::environment().clone();
        environment.set_fuel(Some(limits::RENDER_FUEL));
        environment.set_loader(move |name| {
            let (bare, (answer, answered)) = (name.strip_prefix(print::WITHOUT_CONTEXT), mpsc::channel());
            ask.send((bare.unwrap_or(name).to_owned(), answer)).expect("the other thread serves until this one ends");
            let Some(document) = answered.recv().ok().flatten() else { return Ok(None) };
            let own = Template::of(&document).distinct_names.iter().map(|name| &**name);
            let hiding = bare.map(|_| print::hide(own) + &hide_given).unwrap_or_default();
            Ok(Some(hiding + &source(&document, false)?))
        });
        environment.render_str(&source(&document, true)?, variables)
    };
    let serve = || {
        for (name, answer) in asked {
            drop(answer.send(locate(workspace, top.parent(), &name).map(|place| workspace.read(&place))));
        }
    };
    match on_deep_stack(work, serve) {
        Ok(text) if text.len() <= limits::OUTPUT_BYTES => Ok(text),
        Ok(_) => Err(RenderError::Limit(format!("gives more than {} MiB of text", limits::OUTPUT_BYTES >> 20))),
        Err(error) => Err(describe(&error)),
    }
}

fn source(document: &Document, is_top: bool) -> Result<String, Error> {
    match document.fault.is_some() || Template::of(document).findings.iter().any(Finding::is_error) {
        true => Err(Error::new(ErrorKind::SyntaxError, "one of its files has an error, which `check` shows")),
        false => Ok(print::print(document, is_top)),
    }
}

fn describe(error: &Error) -> RenderError {
    let causes = std::iter::successors(Some(error), |error| std::error::Error::source(*error)?.downcast_ref());
    let cause = causes.last().unwrap_or(error);
    // A missing file's name may carry `WITHOUT_CONTEXT`, escaped.
    let detail = cause.detail().unwrap_or_default().replace("\\x00", "");
    match cause.kind() {
        ErrorKind::OutOfFuel => RenderError::Limit(format!(
            "takes more than {} million steps to render, or builds too much text",
            limits::RENDER_FUEL / 1_000_000
        )),
        _ if detail.starts_with("recursion limit") => RenderError::Limit("calls or includes itself too deeply".into()),
        _ if ["too many elements", "too large"].iter().any(|excess| detail.contains(excess)) => {
            RenderError::Limit("builds a huge string, list or range".into())
        }
        kind if detail.is_empty() => RenderError::Failed(kind.to_string()),
        kind => RenderError::Failed(format!("{kind}: {detail}")),
    }
}
