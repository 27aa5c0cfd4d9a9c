//! Text that knows where each of its bytes comes from.

use std::cell::LazyCell;
use std::ops::Range;

use arcstr::Substr;

use super::chain::{Layer, LayerKind};
use crate::syntax::{Text, js_trim, placeholders};
use crate::{Span, limits};

/// Pieces share their text with the files, so building one copies little. It stops growing at the limits.
#[derive(Clone, Debug, Default)]
pub struct Prompt {
    pieces: Vec<Piece>,
    length: usize,
    is_cut: bool,
}

/// A stretch of text with one source. It is never empty.
#[derive(Clone, Debug)]
pub struct Piece {
    pub content: Content,
    pub layer: Layer,
    /// What a user would call the section that holds it, such as `system.coding` or `body`. `diff` compares by it.
    pub part: Option<Substr>,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// From one of the user's files.
    Written(Text),
    /// From the host, or from the machine that it runs on.
    Supplied(Substr),
    /// Stands for text that only the host has.
    Marker(Substr),
}

/// The estimate for a text of this many UTF-8 bytes.
pub fn tokens(bytes: usize) -> usize {
    bytes.div_ceil(4)
}

impl Prompt {
    pub fn written(text: Text, layer: Layer) -> Prompt {
        Prompt::of(Content::Written(text), layer)
    }

    /// The host's own prose, as `registry sync` read it.
    pub fn built_in(text: impl Into<Substr>) -> Prompt {
        Prompt::of(Content::Supplied(text.into()), LayerKind::BUILT_IN.layer())
    }

    /// A separator, tag or heading.
    pub fn framing(text: impl Into<Substr>) -> Prompt {
        Prompt::of(Content::Supplied(text.into()), LayerKind::FRAMING.layer())
    }

    pub fn run_time(text: impl Into<Substr>) -> Prompt {
        Prompt::of(Content::Supplied(text.into()), LayerKind::RUN_TIME.layer())
    }

    /// `⟦what⟧`, for built-in or run-time text that we lack.
    pub fn marker(what: &str, kind: &'static LayerKind) -> Prompt {
        Prompt::of(Content::Marker(["⟦", what, "⟧"].concat().into()), kind.layer())
    }

    pub fn of(content: Content, layer: Layer) -> Prompt {
        let mut prompt = Prompt { pieces: Vec::with_capacity(1), ..Prompt::default() };
        prompt.push(Piece { content, layer, part: None });
        prompt
    }

    /// The prompts that are not empty, with `separator` between them.
    pub fn join(prompts: impl IntoIterator<Item = Prompt>, separator: &str) -> Prompt {
        let separator = LazyCell::new(|| Prompt::framing(separator));
        let mut joined = Prompt::default();
        for prompt in prompts {
            if !joined.is_empty() && !prompt.is_empty() {
                separator.pieces.iter().for_each(|piece| joined.push(piece.clone()));
            }
            joined.append(prompt);
        }
        joined
    }

    pub fn push(&mut self, piece: Piece) {
        let length = self.length + piece.text().len();
        self.is_cut |= length > limits::PROMPT_BYTES || self.pieces.len() == limits::PROMPT_PIECES;
        if !self.is_cut && length > self.length {
            self.pieces.push(piece);
            self.length = length;
        }
    }

    pub fn append(&mut self, other: Prompt) {
        let fits = self.length + other.length <= limits::PROMPT_BYTES
            && self.pieces.len() + other.pieces.len() <= limits::PROMPT_PIECES;
        if self.is_cut || !fits {
            other.pieces.into_iter().for_each(|piece| self.push(piece));
        } else if self.is_empty() {
            (self.pieces, self.length) = (other.pieces, other.length);
        } else {
            self.pieces.extend(other.pieces);
            self.length += other.length;
        }
        self.is_cut |= other.is_cut;
    }

    /// Names the part of each piece that has none yet.
    pub fn in_part(mut self, name: impl Into<Substr>) -> Prompt {
        let name = name.into();
        for piece in &mut self.pieces {
            piece.part.get_or_insert_with(|| name.clone());
        }
        self
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    pub fn text(&self) -> String {
        let mut text = String::with_capacity(self.length);
        text.extend(self.pieces.iter().map(Piece::text));
        text
    }

    /// In bytes.
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Whether it passed a limit, and so lacks its end.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub fn tokens(&self) -> usize {
        tokens(self.pieces.iter().map(Piece::size).sum())
    }

    /// Whether the real text is longer than what is known of it.
    pub fn has_markers(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece.content, Content::Marker(_)))
    }

    /// A range of [`Prompt::text`].
    pub fn slice(&self, range: Range<usize>) -> Prompt {
        self.splice([(0..range.start, Prompt::default()), (range.end..self.length, Prompt::default())])
    }

    /// Trimmed as JavaScript trims.
    pub fn trimmed(&self) -> Prompt {
        let text = self.text();
        let kept = js_trim(&text);
        let start = text.find(kept).unwrap_or(0);
        self.slice(start..start + kept.len())
    }

    /// Puts prompts in place of ranges of [`Prompt::text`], which are in order and apart. What is put in joins the
    /// part of what it replaces, unless it has a part of its own.
    pub fn splice(&self, replacements: impl IntoIterator<Item = (Range<usize>, Prompt)>) -> Prompt {
        let mut spliced = Prompt::default();
        let mut reader = Reader { pieces: &self.pieces, piece_start: 0 };
        let mut copied = 0;
        for (range, replacement) in replacements {
            reader.copy(copied..range.start, &mut spliced);
            match reader.pieces.first().and_then(|replaced| replaced.part.clone()) {
                Some(part) => spliced.append(replacement.in_part(part)),
                None => spliced.append(replacement),
            }
            copied = range.end;
            if spliced.is_cut {
                return spliced;
            }
        }
        reader.copy(copied..self.length, &mut spliced);
        spliced.is_cut |= self.is_cut;
        spliced
    }

    /// Without one it holds no placeholder, which is quicker to learn than its text is to join.
    pub fn has_dollar(&self) -> bool {
        self.pieces.iter().any(|piece| piece.text().contains('$'))
    }

    /// Replaces each `${name}` that has a value, in one pass.
    pub fn fill(&self, mut value: impl FnMut(&str) -> Option<Prompt>) -> Prompt {
        if !self.has_dollar() {
            return self.clone();
        }
        let text = self.text();
        self.splice(placeholders::expressions(&text).filter_map(|expression| {
            let value = value(expression.name()?)?;
            Some((expression.range, value))
        }))
    }
}

/// Reads pieces forwards by offsets in their joined text.
struct Reader<'a> {
    /// Those that are not yet passed.
    pieces: &'a [Piece],
    piece_start: usize,
}

impl Reader<'_> {
    fn copy(&mut self, range: Range<usize>, into: &mut Prompt) {
        while let [piece, later @ ..] = self.pieces {
            let piece_end = self.piece_start + piece.text().len();
            let (start, end) = (range.start.max(self.piece_start), range.end.min(piece_end));
            if start < end {
                into.push(piece.slice(start - self.piece_start..end - self.piece_start));
            }
            if piece_end > range.end {
                return;
            }
            self.pieces = later;
            self.piece_start = piece_end;
        }
    }
}

impl Piece {
    pub fn text(&self) -> &str {
        match &self.content {
            Content::Written(text) => text,
            Content::Supplied(text) | Content::Marker(text) => text,
        }
    }

    /// The bytes that count towards tokens. A marker has none.
    pub fn size(&self) -> usize {
        if matches!(self.content, Content::Marker(_)) { 0 } else { self.text().len() }
    }

    /// Where its text is written.
    pub fn span(&self) -> Option<Span> {
        self.span_of(0..self.text().len())
    }

    pub fn span_of(&self, range: Range<usize>) -> Option<Span> {
        match &self.content {
            Content::Written(text) => Some(text.span_of(range)),
            Content::Supplied(_) | Content::Marker(_) => None,
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Piece {
        let content = match &self.content {
            whole if range.len() == self.text().len() => whole.clone(),
            Content::Written(text) => Content::Written(text.part(range)),
            Content::Supplied(text) => Content::Supplied(text.substr(range)),
            Content::Marker(text) => Content::Marker(text.substr(range)),
        };
        Piece { content, layer: self.layer.clone(), part: self.part.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Document;
    use crate::syntax::Style;

    fn whole(document: &Document) -> Prompt {
        let text = Text::verbatim(document, 0..document.text.len(), Style::Block);
        Prompt::written(text.with_line_feeds(), LayerKind::BUILT_IN.layer()).in_part("body")
    }

    #[test]
    fn pieces_keep_their_source_through_trimming_and_filling() {
        let document = Document::of("\r\n 中\r\n${a} ${b}\r\nend\r\n");
        let filled = whole(&document).trimmed().fill(|name| (name == "a").then(|| Prompt::run_time("${b}")));
        assert_eq!(filled.text(), "中\n${b} ${b}\nend");
        let sources: Vec<_> = filled.pieces().iter().map(|piece| Some(document.slice(piece.span()?))).collect();
        assert_eq!(sources, [Some("中\r\n"), None, Some(" ${b}\r\nend")]);
        assert!(filled.pieces().iter().all(|piece| piece.part.as_deref() == Some("body")));
    }

    #[test]
    fn a_prompt_stops_growing_at_the_limit() {
        let value = Prompt::run_time("x".repeat(1 << 20));
        let filled = whole(&Document::of(&"${v}".repeat(100_000))).fill(|_| Some(value.clone()));
        assert!(filled.is_cut() && filled.len() <= limits::PROMPT_BYTES);
    }

    #[test]
    fn a_marker_counts_as_no_tokens() {
        let prompt = Prompt::join([Prompt::marker("identity", LayerKind::BUILT_IN), Prompt::run_time("中文")], "\n\n");
        assert_eq!((prompt.text().as_str(), prompt.tokens()), ("⟦identity⟧\n\n中文", 2));
    }
}
