//! One agent's settings, and a bar chart of its tokens.

use std::io::{self, Write};

use anstyle::Style;
use promptls_lint::inspect::{Card, Share};
use promptls_lint::wording::code;
use promptls_lint::{Span, Workspace, say};

use super::{size, size_legend};
use crate::args::PageFormat;
use crate::table::{Cell, Table};
use crate::terminal::{BAD, BOLD, DIM, GOOD, PLACE, paint};
use crate::{inert, report};

/// In characters.
const LONGEST_BAR: usize = 24;

pub fn write(out: &mut dyn Write, workspace: &Workspace, card: &Card, format: PageFormat) -> io::Result<()> {
    let agent = &card.agent;
    let title = say!("Agent {name} of {host}", name = code(&agent.name), host = agent.host.title());
    if format == PageFormat::Markdown {
        writeln!(out, "### {}\n", inert::line(&title))?;
    } else {
        writeln!(out, "{}\n", paint(BOLD, inert::line(&title)))?;
    }
    settings(workspace, card).write_as(out, format)?;
    writeln!(out)?;
    chart(workspace, card).write_as(out, format)?;
    if card.parts.iter().chain(&card.slots).any(|share| share.has_markers) {
        writeln!(out, "\n{}", size_legend())?;
    }
    Ok(())
}

fn settings(workspace: &Workspace, card: &Card) -> Table {
    let mut table = Table::with_titles([say!("Setting"), say!("Value"), say!("Source")]);
    let value = |text: &str| Cell::name(Style::new(), text);
    match card.agent.definition {
        Some(_) => table.row([Cell::plain(say!("defined in")), place(workspace, card.agent.definition)]),
        None => table.row([Cell::plain(say!("defined in")), Cell::styled(DIM, say!("built-in"))]),
    }
    if let Some(position) = card.position {
        table.row([Cell::plain(say!("position")), value(position.id())]);
    }
    for setting in &card.settings {
        table.row([value(&setting.name), value(&setting.value), place(workspace, setting.span)]);
    }
    for (label, names) in [(say!("tools"), &card.agent.tools), (say!("skills"), &card.skills)] {
        let mut label = label;
        for line in wrapped(names.iter().map(|name| name.as_str())) {
            table.row([Cell::plain(std::mem::take(&mut label)), value(&line)]);
        }
    }
    for refusal in &card.agent.refusals {
        table.row([Cell::styled(BAD, say!("refused")), Cell::plain(refusal)]);
    }
    table
}

/// A list, in lines that fit a column.
fn wrapped<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    const WIDTH: usize = 54;
    let mut lines: Vec<String> = Vec::new();
    for name in names {
        match lines.last_mut() {
            Some(line) if line.len() + name.len() < WIDTH => line.extend([", ", name]),
            _ => lines.push(name.to_owned()),
        }
    }
    lines
}

fn chart(workspace: &Workspace, card: &Card) -> Table {
    let largest = card.parts.iter().chain(&card.slots).map(|share| share.tokens).max().unwrap_or(0).max(1);
    let row = |share: &Share| {
        [
            Cell::name(Style::new(), &share.name),
            Cell::plain(size(share.tokens, share.has_markers)).aligned_right(),
            Cell::styled(GOOD, "█".repeat((share.tokens * LONGEST_BAR).div_ceil(largest))),
            place(workspace, share.span),
        ]
    };
    let mut table = Table::with_titles([say!("Part"), say!("Tokens"), String::new(), say!("Source")]);
    // Until a sync, the built-in sections would be a dozen rows of nothing.
    for part in card.parts.iter().filter(|part| part.tokens > 0) {
        table.row(row(part));
    }
    let total = Cell::styled(BOLD, size(card.agent.tokens, card.agent.has_markers)).aligned_right();
    table.row([Cell::styled(BOLD, say!("system prompt")), total]);
    for slot in &card.slots {
        table.row(row(slot));
    }
    table
}

fn place(workspace: &Workspace, span: Option<Span>) -> Cell {
    span.map_or_else(|| Cell::plain(""), |span| Cell::name(PLACE, report::file_and_line(workspace, span)))
}
