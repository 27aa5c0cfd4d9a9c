//! Markdown for the clients that take it, and plain text for the others.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use tower_lsp::lsp_types::{MarkupContent, MarkupKind};

pub fn content(markdown: String, takes_markdown: bool) -> MarkupContent {
    if takes_markdown {
        MarkupContent { kind: MarkupKind::Markdown, value: markdown }
    } else {
        MarkupContent { kind: MarkupKind::PlainText, value: plain(&markdown) }
    }
}

pub fn plain(markdown: &str) -> String {
    let mut text = String::with_capacity(markdown.len());
    let mut next_number = None;
    for event in Parser::new(markdown) {
        match event {
            Event::Text(words) | Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => text += &words,
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Item | TagEnd::CodeBlock | TagEnd::List(_)) => {
                text.push('\n');
            }
            Event::End(TagEnd::Paragraph) => text += "\n\n",
            Event::Start(Tag::List(first_number)) => next_number = first_number,
            Event::Start(Tag::Item) => match &mut next_number {
                Some(number) => {
                    text += &format!("{number}. ");
                    *number += 1;
                }
                None => text += "- ",
            },
            _ => {}
        }
    }
    text.trim_end().to_owned()
}
