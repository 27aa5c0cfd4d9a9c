//! The part of D2 that the host reads: top-level nodes and edges.

use super::{Flaw, Flow, Place, id_length, unquote};
use crate::document::{line_around, next_line};
use crate::hosts::kimi_cli::python::strip;

const PROPERTIES: &str = "shape style label link icon near width height direction grid-rows grid-columns grid-gap \
                          font-size font-family font-color stroke fill opacity padding border-radius shadow sketch \
                          animated multiple constraint tooltip";

/// Tracks whether a character lies in quotes.
#[derive(Default)]
struct Quotes {
    open: Option<char>,
    is_escaped: bool,
}

impl Quotes {
    /// Returns whether `character` stands outside quotes.
    fn pass(&mut self, character: char) -> bool {
        match (self.open, character) {
            _ if std::mem::take(&mut self.is_escaped) => {}
            (Some(_), '\\') => self.is_escaped = true,
            (Some(quote), _) => self.open = self.open.filter(|_| character != quote),
            (None, '"' | '\'') => self.open = Some(character),
            (None, _) => return true,
        }
        false
    }
}

fn split_unquoted<'a>(text: &'a str, mark: &str) -> (&'a str, Option<&'a str>) {
    let mut quotes = Quotes::default();
    match text.char_indices().find(|&(at, character)| quotes.pass(character) && text[at..].starts_with(mark)) {
        Some((at, _)) => (strip(&text[..at]), Some(strip(&text[at + mark.len()..]))),
        None => (strip(text), None),
    }
}

/// Gathers statements, which end with their line unless a quote is open.
#[derive(Default)]
struct Reader {
    statement: String,
    place: Place,
    quotes: Quotes,
    /// Where each open `{` stands.
    braces: Vec<Place>,
    /// The rest of the line follows a `{`.
    is_dropped: bool,
}

/// `source` starts at `offset` in its file.
pub(super) fn parse(source: &str, offset: usize, flow: &mut Flow) {
    let (mut reader, mut at) = (Reader::default(), 0);
    while at < source.len() {
        let range = line_around(source, at);
        let line = &source[range.clone()];
        let start = offset + range.end - line.trim_start().len();
        let place = start..start + line.trim().len();
        at = next_line(source, at);
        match split_unquoted(line, ":") {
            (key, Some(value)) if split_unquoted(value, "#").0 == "|md" => {
                let lines: Vec<_> = source[at..].split_inclusive('\n').take_while(|line| strip(line) != "|").collect();
                at += lines.iter().map(|line| line.len()).sum::<usize>();
                if at == source.len() {
                    return flow.report(&place, Flaw::OpenLabel);
                }
                at = next_line(source, at);
                let text =
                    lines.iter().map(|line| strip(line).replace('\\', "\\\\").replace('"', "\\\"")).collect::<Vec<_>>();
                reader.line(&format!("{key}: \"{}\"", text.join("\n")), &place, flow);
            }
            _ => reader.line(line, &place, flow),
        }
    }
    match (reader.braces.first(), reader.quotes.open) {
        (Some(brace), None) => flow.report(brace, Flaw::OpenBrace),
        (_, Some(_)) => {
            flow.report(&reader.place, Flaw::OpenQuote);
        }
        _ => reader.finish(flow),
    }
}

impl Reader {
    fn line(&mut self, line: &str, place: &Place, flow: &mut Flow) {
        if self.quotes.open.is_none() && strip(&self.statement).is_empty() {
            self.place = place.clone();
        }
        let (content, mut is_continued) = line.strip_suffix('\\').map_or((line, false), |content| (content, true));
        for character in content.chars() {
            match (self.quotes.pass(character), character) {
                (true, '#') => {
                    is_continued = false;
                    break;
                }
                (true, '{') => {
                    self.finish(flow);
                    self.is_dropped |= self.braces.is_empty();
                    self.braces.push(place.clone());
                }
                (true, '}') if self.braces.pop().is_none() => flow.report(place, Flaw::StrayBrace),
                (true, '}') => {}
                _ if self.braces.is_empty() && !self.is_dropped => self.statement.push(character),
                _ => {}
            }
        }
        match self.quotes.open {
            _ if is_continued => return,
            Some(_) if !self.statement.is_empty() => self.statement.push('\n'),
            _ => self.finish(flow),
        }
        self.is_dropped = false;
    }

    fn finish(&mut self, flow: &mut Flow) {
        let statement = std::mem::take(&mut self.statement);
        if !strip(&statement).is_empty()
            && let Err(flaw) = read(strip(&statement), &self.place, flow)
        {
            flow.report(&self.place, flaw);
        }
    }
}

fn read(statement: &str, place: &Place, flow: &mut Flow) -> Result<(), Flaw> {
    let pieces =
        std::iter::successors(Some(split_unquoted(statement, "->")), |(_, rest)| Some(split_unquoted((*rest)?, "->")));
    let pieces: Vec<_> = pieces.map(|(piece, _)| split_unquoted(piece, ":")).collect();
    match pieces[..] {
        [(key, Some(_))] if is_property(key) => {}
        [(key, Some(""))] => _ = id(key)?,
        [(key, text)] => _ = flow.step(id(key)?, text.map(label).transpose()?, place),
        _ => {
            let ids = pieces.iter().map(|(key, _)| id(key)).collect::<Result<Vec<_>, _>>()?;
            if !ids.iter().any(|id| is_property(id)) {
                let mut text = pieces[pieces.len() - 1].1.map(label).transpose()?;
                let steps: Vec<_> = ids.iter().map(|id| flow.step(id, None, place)).collect();
                // Only the last edge of a chain gets the label.
                steps.windows(2).rev().for_each(|pair| flow.connect(pair[0], pair[1], text.take(), place));
            }
        }
    }
    Ok(())
}

fn id(text: &str) -> Result<&str, Flaw> {
    if text.is_empty() || id_length(text, "./-") < text.len() {
        return Err(Flaw::BadId(text.to_owned()));
    }
    Ok(text)
}

fn label(text: &str) -> Result<String, Flaw> {
    match text.chars().next() {
        None => Err(Flaw::EmptyEdgeLabel),
        Some('"' | '\'') => match unquote(text) {
            Some((label, "")) => Ok(label),
            _ => Err(Flaw::TextAfterLabel),
        },
        Some(_) => Ok(text.to_owned()),
    }
}

fn is_property(id: &str) -> bool {
    let is_listed = |part: &str| PROPERTIES.split(' ').any(|property| property == part);
    let mut parts = id.split('.').filter(|part| !part.is_empty());
    id.contains('.')
        && (parts.clone().skip(1).any(|part| is_listed(part) || part.starts_with("style"))
            || parts.next_back().is_some_and(is_listed))
}
