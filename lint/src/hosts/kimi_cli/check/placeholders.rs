//! Variables that are written in another engine's way, and so reach the model as text.

use promptls_schemas::kimi_cli::template::find_variable;
use rustc_hash::FxHashSet;

use super::Misspelt;
use crate::hosts::kimi_cli::model::KimiCli;
use crate::hosts::kimi_cli::template::{self, Template};
use crate::hosts::kimi_cli::template_sets::TemplateSet;
use crate::wording::{code, placeholder};
use crate::{Cause, Document, Fault, Fix, Span, Wording, Workspace, limits, rules, say};

#[derive(Debug)]
struct LiteralPlaceholder {
    name: String,
}

pub fn check(host: &KimiCli, set: &TemplateSet, document: &Document, misspelt: &mut Misspelt) -> Vec<Fault> {
    let literal = template::literal_placeholders(document);
    if literal.is_empty() {
        return Vec::new();
    }
    let specs = set.specs.iter().map(|&index| host.graph.spec(index));
    let arguments: FxHashSet<&str> = specs.flat_map(|spec| spec.argument_names()).collect();
    let mut faults = Vec::new();
    for (span, name) in literal.iter().take(limits::FINDINGS_SOUGHT) {
        let is_local = document.slice(*span).starts_with("{{") && Template::of(document).locals.contains_key(&**name);
        // In a sample, a name that the template also uses properly is probably the sample's own.
        let is_samples_own = template::is_in_code(document, span.start()) && set.names.contains(&**name);
        if find_variable(name).is_some() || (is_local || arguments.contains(&**name)) && !is_samples_own {
            faults.push(Fault::new(&rules::LITERAL_PLACEHOLDER, *span, LiteralPlaceholder { name: name.to_string() }));
            misspelt.insert(name.to_string());
        }
    }
    faults
}

impl Cause for LiteralPlaceholder {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let (written, meant) = (code(workspace.document(span.file).slice(span)), placeholder(&self.name));
        Wording::new(say!("Kimi CLI sends {written} to the model as it is written. Write {meant}.", written, meant))
            .fix(Fix::guess(say!("Change to {name}", name = meant), span, format!("${{{}}}", self.name)))
    }
}
