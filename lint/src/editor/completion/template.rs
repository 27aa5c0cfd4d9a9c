//! Variables after `${`, and in Jinja also inside tags, where a quoted name is a template to include.

use promptls_schemas::Body;
use promptls_schemas::shape::{Meaning, Shape};

use super::{Completer, Completion};
use crate::document::line_around;
use crate::editor::cursor::{Role, shapes_at};

impl Completer<'_> {
    /// `None` unless the cursor is inside an expression or a tag.
    pub(super) fn in_template(&self) -> Option<Vec<Completion>> {
        let language = self.language()?;
        let line = line_around(self.text, self.offset);
        let before = &self.text[line.start..self.offset];
        let after = &self.text[self.offset..line.end.max(self.offset)];
        let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let before_name = before.trim_end_matches(is_in_name);
        let after_name = after.trim_start_matches(is_in_name);
        let name = line.start + before_name.len()..self.offset + after.len() - after_name.len();

        let is_placeholder = before_name.ends_with("${");
        let (meaning, range) = if is_placeholder {
            (Meaning::Variable, name)
        } else if language == Body::Jinja {
            match in_tag(before, before_name)? {
                InTag::Name => (Meaning::Variable, name),
                InTag::Path { typed } => {
                    (Meaning::Path, self.offset - typed..self.offset + after.find(['"', '\'']).unwrap_or(0))
                }
            }
        } else {
            return None;
        };
        let up_to_next = after_name.split("${").next().unwrap_or_default();
        let is_closed = if language == Body::Jinja { up_to_next.contains('}') } else { up_to_next.starts_with('}') };

        let mut completions = Vec::new();
        for choice in self.names(&self.mention(meaning, range.clone())) {
            let mut completion = self.raw(range.clone(), choice);
            if is_placeholder && !is_closed {
                completion.text.push('}');
            }
            completions.push(completion);
        }
        Some(completions)
    }

    /// How the text at the cursor is filled in, if it is.
    fn language(&self) -> Option<Body> {
        let is_template =
            |shape: &&Shape| matches!(shape, Shape::Text(text) if text.meaning == Some(Meaning::Template));
        match self.cursor.role {
            Role::Body if self.kind.body != Body::Verbatim => Some(self.kind.body),
            Role::Body | Role::Key | Role::Header => None,
            _ if shapes_at(&self.kind.shape, &self.cursor.path).iter().any(is_template) => Some(Body::Placeholders),
            _ => None,
        }
    }
}

enum InTag {
    Name,
    /// Of which so many bytes are typed.
    Path {
        typed: usize,
    },
}

/// What is being typed in a tag that is still open, which no parser would accept. `before` is the line up to the
/// cursor, and `before_name` is the same without the word that it ends in.
fn in_tag(before: &str, before_name: &str) -> Option<InTag> {
    let inside = |opener: &str| Some(before.rsplit_once(opener)?.1).filter(|inside| !inside.contains('}'));
    let between_quotes: Vec<&str> = inside("{%").or_else(|| inside("${"))?.split(['"', '\'']).collect();
    if let [tag, path] = between_quotes[..]
        && matches!(tag.trim_matches([' ', '-', '+']), "include" | "import" | "from" | "extends")
    {
        return Some(InTag::Path { typed: path.len() });
    }
    let is_in_string = between_quotes.len().is_multiple_of(2);
    let is_attribute_filter_or_tag = before_name.trim_end_matches([' ', '-', '+']).ends_with(['.', '|', '%']);
    if is_in_string || is_attribute_filter_or_tag { None } else { Some(InTag::Name) }
}
