//! The `${variables}` of a prompt body: filling them in, and telling an editor of them.

use promptls_schemas::FileKind;
use promptls_schemas::family::Variables;

use crate::agent::{Layer, Prompt};
use crate::explain::RenderOptions;
use crate::hosts::{Candidate, Referent};
use crate::locale::{paragraph, translate};
use crate::{Document, agent, say, syntax};

/// The text below a file's frontmatter as the hosts take it: trimmed, and with LF for CRLF.
pub fn body(document: &Document, kind: &FileKind, layer: Layer) -> Prompt {
    Prompt::written(syntax::parse(document, kind.syntax).body.with_line_feeds(), layer)
}

/// `template` with each variable replaced: by `--var`, by `known`, or by a marker if only the running host has it.
/// An unknown name stays as written.
pub fn fill(
    template: &Prompt,
    variables: &Variables,
    options: &RenderOptions,
    mut known: impl FnMut(&str) -> Option<Prompt>,
) -> Prompt {
    template.fill(|name| {
        if let Some(given) = options.variable(name) {
            return Some(Prompt::run_time(given));
        }
        if let Some(value) = known(name) {
            return Some(value);
        }
        if variables.always_empty.contains(&name) {
            return Some(Prompt::default());
        }
        variables.describe(name).map(|_| Prompt::marker(name, agent::LayerKind::RUN_TIME))
    })
}

pub fn describe(variables: &Variables, name: &str) -> Option<Referent> {
    let origin = say!("Built into {host}.", host = variables.host.title());
    let description = paragraph([&origin, translate(variables.describe(name)?)]);
    Some(Referent { description, ..Referent::default() })
}

pub fn candidates(variables: &Variables) -> impl Iterator<Item = Candidate> {
    variables.all().map(|(name, description)| Candidate::new(name, translate(description)))
}
