//! Runs a template on minijinja, within bounds.

use std::path::Path;
use std::sync::{Arc, mpsc};

use minijinja::{Error, ErrorKind};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::print::{self, Origins};
use super::trace::{self, Variables};
use super::{Excess, Template, filters, locate, on_deep_stack};
use crate::agent::Prompt;
use crate::hosts::kimi_cli::limits;
use crate::wording::code;
use crate::workspace::Place;
use crate::{Document, Workspace, say};

/// No file has this name, since it holds `..`.
const TOP_NAME: &str = "../top";

pub enum RenderError {
    Limit(Excess),
    /// In minijinja's words. The host may well manage the template.
    Failed(String),
}

impl RenderError {
    pub fn sentence(&self) -> String {
        match self {
            RenderError::Limit(excess) => excess.sentence(),
            RenderError::Failed(cause) => say!("promptls cannot render this template ({cause}).", cause = code(cause)),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Top<'a> {
    File(&'a Place),
    /// The host's own template, which belongs to no workspace.
    BuiltIn(&'a Arc<Document>),
}

/// The text that a template gives, with the source of each piece.
pub fn render(workspace: &Workspace, top: Top, variables: &Variables) -> Result<Prompt, RenderError> {
    let (document, folder) = match top {
        Top::File(place) => (workspace.read(place), Some(place.parent())),
        Top::BuiltIn(document) => (document.clone(), None),
    };
    let origins = Arc::new(Mutex::new(FxHashMap::<String, Origins>::default()));
    let (context, hide_given) = (variables.context(), print::hide(variables.names()));

    // minijinja's loader may borrow nothing, so it asks this thread for each file.
    let (ask, asked) = mpsc::channel::<(String, mpsc::Sender<Option<Arc<Document>>>)>();
    let recorded = origins.clone();
    let work = move || {
        let mut environment = filters::environment().clone();
        environment.set_fuel(Some(limits::RENDER_FUEL));
        let (top_source, top_origins) = source(document, true, String::new())?;
        recorded.lock().insert(TOP_NAME.to_owned(), top_origins);
        environment.set_loader(move |name| {
            let bare = name.strip_prefix(print::WITHOUT_CONTEXT);
            let (answer, answered) = mpsc::channel();
            ask.send((bare.unwrap_or(name).to_owned(), answer)).expect("the other thread serves until this one ends");
            let Some(document) = answered.recv().ok().flatten() else { return Ok(None) };
            let mut preamble = String::new();
            if bare.is_some() {
                preamble = print::hide(Template::of(&document).distinct_names.iter().map(|name| &**name)) + &hide_given;
            }
            let (source, origins) = source(document, false, preamble)?;
            recorded.lock().insert(name.to_owned(), origins);
            Ok(Some(source))
        });
        environment.template_from_named_str(TOP_NAME, &top_source)?.render_with_spans(context)
    };
    let find = |folder: &Path, name: &str| Some(workspace.read(&locate(workspace, folder, name)?));
    let serve = || {
        for (name, answer) in asked {
            drop(answer.send(folder.and_then(|folder| find(folder, &name))));
        }
    };
    let (text, spans) = on_deep_stack(work, serve).map_err(|error| describe(&error))?;
    if text.len() > limits::OUTPUT_BYTES {
        return Err(RenderError::Limit(Excess::Output));
    }
    let output = trace::Output { text: text.into(), spans, is_built_in: folder.is_none() };
    let prompt = output.trace(workspace, &origins.lock(), variables);
    if prompt.is_cut() {
        return Err(RenderError::Limit(Excess::RenderSteps));
    }
    Ok(prompt)
}

fn source(document: Arc<Document>, is_top: bool, preamble: String) -> Result<(String, Origins), Error> {
    if document.fault.is_some() || Template::of(&document).is_broken {
        return Err(Error::new(ErrorKind::SyntaxError, "one of its files has an error"));
    }
    Ok(print::print(document, is_top, preamble))
}

fn describe(error: &Error) -> RenderError {
    let causes = std::iter::successors(Some(error), |error| std::error::Error::source(*error)?.downcast_ref());
    let cause = causes.last().unwrap_or(error);
    // A missing file's name may carry `WITHOUT_CONTEXT`, escaped.
    let detail = cause.detail().unwrap_or_default().replace("\\x00", "");
    match cause.kind() {
        ErrorKind::OutOfFuel => RenderError::Limit(Excess::RenderSteps),
        _ if detail.starts_with("recursion limit") => RenderError::Limit(Excess::Recursion),
        _ if ["too many elements", "too large"].iter().any(|excess| detail.contains(excess)) => {
            RenderError::Limit(Excess::HugeValue)
        }
        kind if detail.is_empty() => RenderError::Failed(kind.to_string()),
        kind => RenderError::Failed(format!("{kind}: {detail}")),
    }
}
