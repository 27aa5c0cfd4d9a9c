//! A diff for the terminal.

use std::io::{self, Write};

use anstyle::Style;
use promptls_lint::diff::words::{self, Passage};
use promptls_lint::diff::{Change, Subject};
use promptls_lint::say;
use unicode_width::UnicodeWidthStr;

use super::{Page, wording};
use crate::inert;
use crate::table::{Cell, Table};
use crate::terminal::{ADDED, BAD, BOLD, DIM, PLACE, REMOVED, paint};

/// How many characters of an unchanged stretch are shown beside a change.
const CONTEXT: usize = 60;

pub fn write(out: &mut dyn Write, page: &Page) -> io::Result<()> {
    for change in &page.diff.changes {
        write_heading(out, page, change)?;
        if let Some((before, after)) = wording::texts(change) {
            write_texts(out, change.subject, before, after)?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", inert::line(&wording::summary(page)))
}

fn write_heading(out: &mut dyn Write, page: &Page, change: &Change) -> io::Result<()> {
    write!(
        out,
        "{} {}",
        paint(DIM, format_args!("{}:", change.host.title())),
        paint(BOLD, inert::line(&wording::title(change)))
    )?;
    match wording::tokens(change) {
        Some(tokens) => writeln!(out, "  {}", paint(DIM, say!("{tokens} tokens", tokens)))?,
        None => writeln!(out)?,
    }
    let mut table = Table::default();
    let mut label = say!("Who");
    for audience in wording::audiences(change) {
        table.row([Cell::styled(DIM, &label), Cell::plain(audience)]);
        label = " ".repeat(label.width());
    }
    let place =
        |source: &promptls_lint::diff::SourceLine| format!("{}:{}", page.settings.show(&source.path), source.line);
    if let Some(sources) = wording::sources(change, place) {
        table.row([Cell::styled(DIM, say!("Cause")), Cell::styled(PLACE, sources)]);
    }
    for reason in &change.reasons {
        table.row([Cell::styled(DIM, say!("Why")), Cell::styled(BAD, reason)]);
    }
    table.write(out, "  ")
}

fn write_texts(out: &mut dyn Write, subject: Subject, before: &str, after: &str) -> io::Result<()> {
    if matches!(subject, Subject::Setting | Subject::Tools | Subject::Skills) {
        write_lines(out, '-', REMOVED, before)?;
        return write_lines(out, '+', ADDED, after);
    }
    for (index, hunk) in words::by_line(before, after).iter().enumerate() {
        if index > 0 {
            writeln!(out, "  {}", paint(DIM, "⋮"))?;
        }
        for passage in hunk {
            match passage {
                Passage::Same(lines) => {
                    for line in lines.lines() {
                        writeln!(out, "  {}", paint(DIM, format!("│ {}", inert::source(&shortened(line))).trim_end()))?;
                    }
                }
                Passage::Changed { removed, added } => write_change(out, removed, added)?,
            }
        }
    }
    Ok(())
}

/// Lines that were reworded show their changed words in place. Lines that were rewritten show whole.
fn write_change(out: &mut dyn Write, removed: &str, added: &str) -> io::Result<()> {
    let passages = words::by_word(removed.trim_end(), added.trim_end());
    if !words::is_rewording(&passages) {
        write_lines(out, '-', REMOVED, removed)?;
        return write_lines(out, '+', ADDED, added);
    }
    let mut marked = String::new();
    let mut add = |style: Style, text: &str| {
        let lines = text.split('\n').map(|line| paint(style, inert::source(line.trim_end_matches('\r'))).to_string());
        marked += &lines.collect::<Vec<_>>().join("\n");
    };
    for passage in &passages {
        match passage {
            Passage::Same(text) => add(Style::new(), &shortened(text)),
            Passage::Changed { removed, added } => {
                if !removed.is_empty() {
                    add(REMOVED, &format!("[-{removed}-]"));
                }
                if !added.is_empty() {
                    add(ADDED, &format!("{{+{added}+}}"));
                }
            }
        }
    }
    // Two passages can spell a runner's marker together.
    let marked = marked.replace("##[", "#\\#[").replace("##vso[", "#\\#vso[");
    marked.lines().try_for_each(|line| writeln!(out, "  ~ {line}"))
}

fn write_lines(out: &mut dyn Write, sign: char, style: Style, text: &str) -> io::Result<()> {
    for line in text.lines() {
        writeln!(out, "  {}", paint(style, format!("{sign} {}", inert::source(line)).trim_end()))?;
    }
    Ok(())
}

/// The two ends of a long text.
fn shortened(text: &str) -> String {
    let starts: Vec<usize> = text.char_indices().map(|(start, _)| start).collect();
    if starts.len() <= 3 * CONTEXT {
        return text.to_owned();
    }
    format!("{} … {}", &text[..starts[CONTEXT]], &text[starts[starts.len() - CONTEXT]..])
}
