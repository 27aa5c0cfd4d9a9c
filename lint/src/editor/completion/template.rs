//! Variables after `${`, and in Jinja also inside tags, where a quoted name is a template to include.

use promptls_schemas::Body;
use promptls_schemas::shape::{Meaning, Shape};

use super::{Completion, Site};
use crate::document::line_around;
use crate::editor::cursor::{Role, shapes_at};

impl Site<'_> {
    /// `None` unless the cursor is inside an expression or a tag.
    pub(super) fn in_template(&self) -> Option<Vec<Completion>> {
        let is_template =
            |shape: &&Shape| matches!(shape, Shape::Text(text) if text.meaning == Some(Meaning::Template));
        let language = match self.cursor.role {
            Role::Body => self.kind.body,
            Role::Key | Role::Header => return None,
            _ if shapes_at(&self.kind.shape, &self.cursor.path).iter().any(is_template) => Body::Placeholders,
            _ => return None,
        };
        let line = line_around(self.text, self.offset);
        let (before, after) = (&self.text[line.start..self.offset], &self.text[self.offset..line.end.max(self.offset)]);
        let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let (before_name, after_name) = (before.trim_end_matches(is_in_name), after.trim_start_matches(is_in_name));
        let name = line.start + before_name.len()..self.offset + after.len() - after_name.len();

        let open = |opener: &str| Some(before.rsplit_once(opener)?.1).filter(|inside| !inside.contains('}'));
        let is_placeholder = before_name.ends_with("${");
        let (meaning, range) = match language {
            Body::Placeholders | Body::Jinja if is_placeholder => (Meaning::Variable, name),
            Body::Jinja => {
                let inside = open("{%").or_else(|| open("${"))?;
                let pieces: Vec<&str> = inside.split(['"', '\'']).collect();
                let tag = pieces[0].trim_matches([' ', '-', '+']);
                match pieces[..] {
                    [_, path] if matches!(tag, "include" | "import" | "from" | "extends") => {
                        (Meaning::Path, self.offset - path.len()..self.offset + after.find(['"', '\'']).unwrap_or(0))
                    }
                    // A string, an attribute, a filter or the name of the tag.
                    _ if pieces.len().is_multiple_of(2) => return None,
                    _ if before_name.trim_end_matches([' ', '-', '+']).ends_with(['.', '|', '%']) => return None,
                    _ => (Meaning::Variable, name),
                }
            }
            _ => return None,
        };
        let lacks_brace = is_placeholder
            && !after_name.split("${").next().is_some_and(|rest| match language {
                Body::Jinja => rest.contains('}'),
                _ => rest.starts_with('}'),
            });
        let offers = self.names(&self.mention(meaning, range.clone(), false, false)).into_iter();
        let completions = offers.map(|(name, kind, documentation)| {
            let mut completion = self.raw(range.clone(), &name, kind, documentation);
            completion.text.extend(lacks_brace.then_some('}'));
            completion
        });
        Some(completions.collect())
    }
}
