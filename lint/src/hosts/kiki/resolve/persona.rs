//! The block that a persona adds to the prompt.

use super::body::body_of;
use super::built_in::marker;
use super::origin::Origin;
use super::prompt::{in_place_of_identity, replace_as_javascript};
use super::variables::{Filler, PERSONA_PLACE};
use crate::agent::Prompt;
use crate::hosts::kiki::persona::Persona;
use crate::syntax::{Style, Text, js_trim};

/// Kiki cuts the examples at about 1,500 tokens.
const EXAMPLE_BYTES: usize = 6000;

impl Filler<'_> {
    /// Puts the block at the first `${persona}`, or else in place of the prompt's identity.
    pub(super) fn with_persona(&self, text: Prompt) -> Prompt {
        let Some(persona) = self.binding.persona else { return text };
        let block = self.persona_block(persona).in_part("persona");
        let (mut places, mut offset) = (Vec::new(), 0);
        for piece in text.pieces() {
            if *piece.layer.kind == PERSONA_PLACE {
                places.push(offset..offset + piece.text().len());
            }
            offset += piece.text().len();
        }
        let Some((first, others)) = places.split_first() else { return in_place_of_identity(block, &text) };
        let text = text.splice(others.iter().map(|other| (other.clone(), Prompt::default())));
        replace_as_javascript(&text, vec![first.clone()], &block)
    }

    fn persona_block(&self, persona: &Persona) -> Prompt {
        let workspace = self.binding.workspace;
        let written = |text: Text| Prompt::written(text, Origin::Persona(persona).layer());
        let mut block = Prompt::framing("<persona");
        for key in ["name", "title"] {
            if let Some(value) = persona.table.text(key) {
                block.append(Prompt::framing(format!(" {key}=\"")));
                block.append(written(Text::at(value.span, &escape_attribute(js_trim(value)))));
                block.append(Prompt::framing("\""));
            }
        }
        block.append(Prompt::framing(">\n"));
        block.append(written(body_of(&workspace.document(persona.file)).clone()));
        block.append(Prompt::framing("\n</persona>\n"));
        block.append(marker("line that follows a persona"));

        if let Some(examples) = persona.examples.map(|file| workspace.document(file))
            && !js_trim(&examples.text).is_empty()
        {
            let end = examples.text.floor_char_boundary(EXAMPLE_BYTES);
            block.append(Prompt::framing("\n\n<examples>\n"));
            block.append(written(Text::verbatim(&examples, 0..end, Style::Block)));
            if end < examples.text.len() {
                block.append(marker("Kiki cuts the examples about here"));
            }
            block.append(Prompt::framing("\n</examples>"));
        }
        block
    }
}

fn escape_attribute(value: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&apos;")];
    entities.into_iter().fold(value.to_owned(), |escaped, (character, entity)| escaped.replace(character, entity))
}
