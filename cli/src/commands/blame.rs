//! `promptls render --blame`: each line of a prompt beside its source, and then the size of each layer.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};

use anstyle::Style;
use promptls_lint::agent::{self, LayerKind, Piece, Prompt};
use promptls_lint::{Span, Workspace, say};

use crate::report;
use crate::table::{Cell, Table};
use crate::terminal::{BOLD, DIM, PLACE};

#[derive(Default)]
struct Line<'a> {
    text: String,
    origins: Vec<Origin<'a>>,
}

/// Where a stretch of one line comes from.
struct Origin<'a> {
    piece: &'a Piece,
    span: Option<Span>,
}

pub fn write(out: &mut dyn Write, workspace: &Workspace, prompt: &Prompt, tokens: usize) -> io::Result<()> {
    let mut table = Table::default();
    for line in lines(prompt) {
        let is_users = line.origins.iter().any(|origin| origin.span.is_some());
        let style = if is_users { Style::new() } else { DIM };
        let mut text = format!("│ {}", line.text).trim_end().to_owned();
        // A line that is put together from several places gets a row for each.
        for (layer, place) in sources(workspace, &line) {
            table.row([Cell::styled(style, layer), Cell::styled(PLACE, place), Cell::styled(style, &text)]);
            text = "↳".to_owned();
        }
    }
    table.write(out, "")?;
    writeln!(out)?;
    sizes(prompt, tokens).write(out, "")
}

fn lines(prompt: &Prompt) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut line = Line::default();
    for piece in prompt.pieces() {
        let mut start = 0;
        for stretch in piece.text().split_inclusive('\n') {
            let words = stretch.trim_end_matches(['\r', '\n']);
            if !words.is_empty() || line.origins.is_empty() {
                line.origins.push(Origin { piece, span: piece.span_of(start..start + stretch.len()) });
            }
            line.text += words;
            start += stretch.len();
            if stretch.ends_with('\n') {
                lines.push(std::mem::take(&mut line));
            }
        }
    }
    if !line.origins.is_empty() {
        lines.push(line);
    }
    lines
}

/// The layers and places of a line: each of the user's, or else the host's one. There is at least one.
fn sources(workspace: &Workspace, line: &Line) -> Vec<(String, String)> {
    const MOST: usize = 8;
    let mut sources = Vec::new();
    for origin in &line.origins {
        if let Some(span) = origin.span {
            let source = (origin.piece.layer.label(), report::file_and_line(workspace, span));
            if sources.len() < MOST && !sources.contains(&source) {
                sources.push(source);
            }
        }
    }
    if sources.is_empty() {
        let supplied = line.origins.iter().find(|origin| origin.piece.layer.kind != LayerKind::FRAMING);
        let layer = &supplied.unwrap_or(&line.origins[0]).piece.layer;
        sources.push((if line.text.is_empty() { String::new() } else { layer.label() }, String::new()));
    }
    sources
}

fn sizes(prompt: &Prompt, tokens: usize) -> Table {
    let mut bytes_by_layer: HashMap<String, usize> = HashMap::new();
    for piece in prompt.pieces() {
        *bytes_by_layer.entry(piece.layer.label()).or_default() += piece.size();
    }
    let mut layers: Vec<_> = bytes_by_layer.into_iter().filter(|(_, bytes)| *bytes > 0).collect();
    layers.sort_by_cached_key(|(layer, bytes)| (Reverse(*bytes), layer.clone()));

    let mut table = Table::with_titles([say!("Layer"), say!("Tokens")]);
    for (layer, bytes) in layers {
        table.row([Cell::plain(layer), Cell::plain(format!("≈{}", agent::tokens(bytes))).aligned_right()]);
    }
    let caveat = if prompt.has_markers() { say!("without the text that only the host has") } else { String::new() };
    let total = Cell::styled(BOLD, format!("≈{tokens}")).aligned_right();
    table.row([Cell::styled(BOLD, say!("Total")), total, Cell::styled(DIM, caveat)]);
    table
}
