//! Finds where each stretch of a rendered template comes from.

use std::path::PathBuf;

use arcstr::{ArcStr, Substr};
use minijinja::{OutputSpan, Value};
use promptls_schemas::kimi_cli::template::{ROLE_ADDITIONAL, WORK_DIR};
use rustc_hash::FxHashMap;

use super::filters::Folder;
use super::print::{Origin, Origins};
use crate::Workspace;
use crate::agent::Prompt;
use crate::hosts::kimi_cli::merged::{MergedSpec, Setting};
use crate::hosts::kimi_cli::{layers, python};
use crate::hosts::session::name_in_project;
use crate::syntax::Text;

/// What a template is given. Of two values for one name, the later counts.
#[derive(Default)]
pub struct Variables {
    by_name: FxHashMap<String, Variable>,
}

struct Variable {
    prompt: Prompt,
    value: Value,
}

impl Variables {
    pub fn set_built_in(&mut self, name: &str, prompt: Prompt) {
        let text = prompt.text();
        let value = if name == WORK_DIR { Value::from_object(Folder(PathBuf::from(text))) } else { text.into() };
        self.by_name.insert(name.to_owned(), Variable { prompt, value });
    }

    /// The arguments that the files of `spec` give, and the one of `extend: default`.
    pub fn set_arguments(&mut self, spec: MergedSpec) {
        // YAML aliases can give one long text many names, so each text is copied once.
        let mut copies = FxHashMap::<*const str, Value>::default();
        if spec.extends_default() {
            self.set_built_in(ROLE_ADDITIONAL, Prompt::default());
        }
        for Setting { entry, .. } in spec.arguments() {
            let text = entry.value.as_text().cloned().unwrap_or_else(|| Text::at(entry.key.span, ""));
            let value = copies.entry(text.value.as_str()).or_insert_with(|| text.value.as_str().into()).clone();
            let prompt = Prompt::written(text, layers::ARGUMENT.named(entry.key.value.clone()));
            self.by_name.insert(entry.key.to_string(), Variable { prompt, value });
        }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    pub(super) fn context(&self) -> Value {
        Value::from_pairs(self.by_name.iter().map(|(name, variable)| (name.clone(), variable.value.clone())))
    }

    /// The variable `name` as it was printed, if a tag printed it whole or trimmed.
    fn printed_as(&self, name: &str, printed: &str) -> Option<Prompt> {
        let Variable { prompt, value } = self.by_name.get(name)?;
        let Some(text) = value.as_str() else { return (prompt.text() == printed).then(|| prompt.clone()) };
        if text == printed {
            return Some(prompt.clone());
        }
        let kept = python::stripped_range(text);
        (text[kept.clone()] == *printed).then(|| prompt.slice(kept))
    }
}

pub(super) struct Output {
    pub text: ArcStr,
    pub spans: Vec<OutputSpan>,
    pub is_built_in: bool,
}

impl Output {
    /// `files` has the origins of each template, by the name that minijinja knows it by.
    pub fn trace(&self, workspace: &Workspace, files: &FxHashMap<String, Origins>, variables: &Variables) -> Prompt {
        let mut parts = FxHashMap::<&str, Substr>::default();
        let mut prompt = Prompt::default();
        for span in &self.spans {
            let printed = self.text.substr(span.output_range());
            let file = &files[span.name()];
            let origin = file.at(span.source_range().start);
            let part = match parts.get(span.name()) {
                Some(known) => known.clone(),
                None if self.is_built_in => layers::BUILT_IN_PART.into(),
                None => name_in_project(workspace, &file.document.path).into(),
            };
            parts.insert(span.name(), part.clone());
            if let Some(Origin::Tag { names, .. }) = origin
                && let Some(value) = names.iter().find_map(|name| variables.printed_as(name, &printed))
            {
                prompt.append(value.in_part(part));
                continue;
            }
            if self.is_built_in {
                prompt.append(Prompt::built_in(printed).in_part(part));
                continue;
            }
            let text = match origin {
                Some(Origin::Prose(text)) if text.value == printed => text.clone(),
                Some(Origin::Prose(text)) => Text::at(text.span, &printed),
                Some(Origin::Tag { span, .. }) => Text::at(*span, &printed),
                None => Text::at(file.document.first_line(), &printed),
            };
            let layer = layers::TEMPLATE.named(crate::paths::name(&file.document.path));
            prompt.append(Prompt::written(text, layer).in_part(part));
        }
        prompt
    }
}
