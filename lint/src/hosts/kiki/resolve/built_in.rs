//! Kiki's own texts with the overrides in their places. What `registry sync` has not read is a marker.

use promptls_schemas::kiki::assembly::{PARTLY_LIVE_TOOLS, SECTIONS};

use super::fields::{INTENT, REPLY_STYLE, STYLE_VARIABLE};
use super::variables::Filler;
use crate::agent::{LayerKind, Prompt};
use crate::syntax::placeholders;

pub const IDENTITY: &str = "system.identity";

pub fn marker(what: &str) -> Prompt {
    Prompt::marker(what, LayerKind::BUILT_IN)
}

impl Filler<'_> {
    /// The prompt that Kiki ships.
    pub(super) fn built_in_prompt(&self) -> Prompt {
        let mut prompt = Prompt::default();
        for &(id, separator) in SECTIONS {
            let mut section = self.raw_override(id).unwrap_or_else(|| self.default_text(id));
            if id == INTENT {
                section = self.with_reply_style(section);
            }
            prompt.append(section.fill(|name| self.variable(name)).in_part(id));
            prompt.append(Prompt::framing(separator));
        }
        Prompt::join([prompt, marker("end of the built-in prompt").in_part("built-in ending")], "\n\n")
    }

    /// Kiki's own text for a field, with no variable filled.
    fn default_text(&self, id: &str) -> Prompt {
        match self.binding.registry.get(id).and_then(|field| field.default.as_deref()) {
            Some(text) => Prompt::built_in(text),
            None => marker(id),
        }
    }

    /// Puts an override of the reply style at the first place that `section` has for it.
    fn with_reply_style(&self, section: Prompt) -> Prompt {
        let Some(style) = self.raw_override(REPLY_STYLE) else { return section };
        let style = style.in_part(REPLY_STYLE);
        if section.has_markers() {
            return Prompt::join([section, style, marker(&format!("rest of {INTENT}"))], "\n\n");
        }
        let text = section.text();
        let place = placeholders::expressions(&text).find(|expression| expression.name() == Some(STYLE_VARIABLE));
        section.splice(place.map(|place| (place.range, style)))
    }

    /// The notice for this position, unless there is none.
    pub(super) fn notice(&self) -> Option<Prompt> {
        let id = self.binding.notice_id()?;
        if self.binding.notice_switch().is_some() {
            return None;
        }
        let notice = self.filled_override(id).unwrap_or_else(|| self.default_text(id));
        if notice.is_empty() { None } else { Some(notice.in_part(id)) }
    }

    /// What the model is told of a tool: its description, and then any guidance under a label.
    pub(super) fn tool_description(&self, tool: &str) -> Prompt {
        let Some(fields) = self.binding.registry.tool_fields(tool) else {
            return marker(&format!("description of {tool}"));
        };
        let description = match self.filled_override(&fields.description) {
            Some(start) if PARTLY_LIVE_TOOLS.contains(&tool) => {
                Prompt::join([start, Prompt::marker(&format!("live details of {tool}"), LayerKind::RUN_TIME)], "")
            }
            Some(whole) => whole,
            None => self.default_text(&fields.description),
        };
        let description = description.in_part(fields.description.clone());
        match self.filled_override(&fields.guidance) {
            Some(guidance) if !guidance.is_empty() => {
                let labelled = Prompt::join([marker("label for guidance"), guidance], "\n");
                Prompt::join([description, labelled.in_part(fields.guidance.clone())], "\n\n")
            }
            _ => description,
        }
    }
}
