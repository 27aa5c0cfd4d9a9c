//! The part of Mermaid that the host reads: one node or one edge on each line.

use super::{Flaw, Flow, id_length, unquote};
use crate::hosts::kimi_cli::python::{self, strip};

const STYLE_WORDS: [&str; 7] = ["classdef ", "class ", "style ", "linkstyle ", "click ", "subgraph ", "direction "];

struct Node<'a> {
    id: &'a str,
    label: Option<String>,
    length: usize,
}

/// `source` starts at `offset` in its file.
pub(super) fn parse(source: &str, offset: usize, flow: &mut Flow) {
    for line in python::lines(source) {
        let written = strip(line.split("%%").next().unwrap_or_default());
        let start = offset + (written.as_ptr() as usize - source.as_ptr() as usize);
        let (place, lower) = (start..start + written.len(), written.to_lowercase());
        let first_word = lower.split(|part: char| !part.is_alphanumeric() && part != '_').next();
        if matches!(first_word, Some("flowchart" | "graph"))
            || lower == "end"
            || STYLE_WORDS.iter().any(|word| lower.starts_with(word))
        {
            continue;
        }
        let line = without_classes(written);
        let from = node(&line);
        let (rest, label) = take_label(&line);
        let rest = from.as_ref().and_then(|from| arrows(&rest, from.length));
        let to = rest.as_ref().and_then(|rest| node(rest.rsplit('>').next()?.trim_start_matches(python::is_space)));
        let from_index = from.as_ref().map(|from| flow.step(from.id, from.label.clone(), &place));
        match (from.zip(from_index), to) {
            (Some((from, index)), Some(to)) => {
                if outside_labels(written).matches("->").count() > 1 {
                    flow.report(&place, Flaw::Chain { from: from.id.to_owned(), to: to.id.to_owned() });
                }
                if from.id.ends_with('-') {
                    flow.report(&place, Flaw::GluedArrow(from.id.to_owned()));
                }
                let target = flow.step(to.id, to.label, &place);
                flow.connect(index, target, label, &place);
            }
            _ if outside_labels(written).contains("->") => {
                flow.report(&place, Flaw::UnreadableEdge);
            }
            _ => {}
        }
    }
}

fn without_classes(line: &str) -> String {
    let is_class = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '-');
    let (mut kept, mut rest) = (String::new(), line);
    while let Some(at) = rest.find(":::") {
        let has_class = rest[at + 3..].starts_with(is_class);
        kept += &rest[..at + usize::from(!has_class)];
        rest = if has_class { rest[at + 3..].trim_start_matches(is_class) } else { &rest[at + 1..] };
    }
    kept + rest
}

fn outside_labels(line: &str) -> String {
    let (mut depth, mut is_piped) = (0_usize, false);
    let is_outside = |character: &char| {
        match character {
            '[' | '(' | '{' => depth += 1,
            ']' | ')' | '}' => depth = depth.saturating_sub(1),
            '|' => is_piped = !is_piped,
            _ => {}
        }
        depth == 0 && !is_piped
    };
    line.chars().filter(is_outside).collect()
}

fn node(text: &str) -> Option<Node<'_>> {
    let (id, rest) = text.split_at(Some(id_length(text, "-")).filter(|&length| length > 0)?);
    let closer = match rest.chars().next() {
        Some('[') => ']',
        Some('(') => ')',
        Some('{') => '}',
        _ => return Some(Node { id, label: None, length: id.len() }),
    };
    let (label, rest) = label(&rest[1..], closer)?;
    Some(Node { id, label: Some(label), length: text.len() - rest.len() })
}

/// A node's label, and what follows its closer.
fn label(text: &str, closer: char) -> Option<(String, &str)> {
    let (label, rest) = match text.chars().next()? {
        '[' if closer == ')' => label(&text[1..], ']')?,
        '"' => unquote(text)?,
        _ => {
            return text
                .split_once(closer)
                .map(|(label, rest)| (strip(label).to_owned(), rest))
                .filter(|found| !found.0.is_empty());
        }
    };
    Some((label, rest.trim_start_matches(python::is_space).strip_prefix(closer)?))
}

/// The line without its edge label, `|label|` or `-- label -->`, and that label.
fn take_label(line: &str) -> (String, Option<String>) {
    let filled = |label: &str| Some(strip(label).to_owned()).filter(|label| !label.is_empty());
    let (line, label) = match line.splitn(3, '|').collect::<Vec<_>>()[..] {
        [before, label, after] => (format!("{before}{after}"), filled(label)),
        _ => (line.to_owned(), None),
    };
    let mut start = 0;
    // The label holds no `>`, so it lies within one piece between two of them.
    for piece in line.split_inclusive('>').filter(|_| label.is_none()) {
        let inside = piece.strip_suffix("-->").unwrap_or_default();
        let opens = |&at: &usize| {
            inside.as_bytes()[at..].starts_with(b"--")
                && inside.as_bytes().get(at + 2).is_some_and(|&next| next != b'-')
        };
        if let Some(at) = (0..inside.len()).find(opens) {
            return (format!("{}-->{}", &line[..start + at], &line[start + piece.len()..]), filled(&inside[at + 2..]));
        }
        start += piece.len();
    }
    (line, label)
}

/// `line` with an arrow's head, if an edge follows its first node, which ends at `from`.
fn arrows(line: &str, from: usize) -> Option<String> {
    let (first, rest) = line.split_at(line.floor_char_boundary(from));
    match rest.contains('>') {
        true => Some(line.to_owned()),
        false => rest.contains("---").then(|| first.to_owned() + &rest.replacen("---", "-->", 1)),
    }
}
