//! A diff for a pull request: a table of the changes, and then each one folded.

use std::path::Path;

use promptls_lint::diff::words::{self, Passage};
use promptls_lint::diff::{Change, SourceLine};
use promptls_lint::wording::code;
use promptls_lint::{paths, say, say_count};

use super::{Page, wording};
use crate::inert;
use crate::markdown::{self, MOST_BYTES};

/// The most that one change's lines take of the page.
const MOST_TEXT_BYTES: usize = 8_000;

/// Paths start at `root`, the top of the repository.
pub fn page(page: &Page, root: &Path) -> String {
    let changes = &page.diff.changes;
    let mut text = format!("### {}\n\n{}\n", say!("What changes for the agents"), inert::line(&wording::summary(page)));
    if changes.is_empty() {
        return text;
    }
    let titles = ["#".to_owned(), say!("Host"), say!("Change"), say!("Words"), say!("Who"), say!("Tokens")];
    let (rows, unlisted) = markdown::fitting(changes.iter().enumerate().map(row), MOST_BYTES / 2);
    text += &format!("\n{}{rows}\n", markdown::header(&titles));

    let listed = changes[..changes.len() - unlisted].iter().enumerate();
    let sections = listed.map(|(index, change)| details(index, change, root));
    let (sections, unshown) = markdown::fitting(sections, MOST_BYTES - text.len());
    text += &sections;
    if unlisted + unshown > 0 {
        let note = say_count!(
            unlisted + unshown,
            "The details of {count} change do not fit here. `promptls diff` prints them.",
            "The details of {count} changes do not fit here. `promptls diff` prints them."
        );
        text += &format!("\n{note}\n");
    }
    // Prompts hold absolute paths, which say who ran this and where.
    for (folder, stand_in) in [(Some(root), "."), (page.settings.user_home.as_deref(), "~")] {
        if let Some(folder) = folder.filter(|folder| folder.components().count() > 2) {
            // On Windows, hosts write a path with either separator.
            text = text.replace(&*folder.to_string_lossy(), stand_in).replace(&paths::with_slashes(folder), stand_in);
        }
    }
    text
}

fn row((index, change): (usize, &Change)) -> String {
    let audiences = wording::audiences(change);
    let mut who = audiences.first().cloned().unwrap_or_default();
    if audiences.len() > 1 {
        who = say!("{others} and {last}", others = who, last = say!("{count} more", count = change.audience.len() - 1));
    }
    let (number, host) = ((index + 1).to_string(), change.host.title().to_owned());
    markdown::row([
        number,
        host,
        wording::title(change),
        first_words(change),
        who,
        wording::tokens(change).unwrap_or_else(|| "±0".to_owned()),
    ])
}

/// The first words that differ.
fn first_words(change: &Change) -> String {
    const MOST_CHARACTERS: usize = 40;
    let Some((before, after)) = wording::texts(change) else { return String::new() };
    let mut changed = words::by_word(before, after);
    changed.retain(|passage| matches!(passage, Passage::Changed { .. }));
    let Some(Passage::Changed { removed, added }) = changed.first() else { return String::new() };
    let brief = |text: &str| {
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        match words.char_indices().nth(MOST_CHARACTERS) {
            Some((end, _)) => code(format!("{}…", &words[..end])),
            None => code(words),
        }
    };
    let first = match (removed.trim(), added.trim()) {
        ("", "") => say!("white space"),
        ("", added) => format!("+ {}", brief(added)),
        (removed, "") => format!("− {}", brief(removed)),
        (removed, added) => format!("{} → {}", brief(removed), brief(added)),
    };
    if changed.len() > 1 { first + " …" } else { first }
}

fn details(index: usize, change: &Change, root: &Path) -> String {
    let mut body = format!("**{}**\n\n", inert::line(&wording::title(change)));
    let mut item = |label: String, text: &str| body += &format!("- {label} · {}\n", inert::line(text));
    for audience in wording::audiences(change) {
        item(say!("Who"), &audience);
    }
    let place = |source: &SourceLine| {
        let file = source.path.strip_prefix(root).map_or_else(|_| "…".to_owned(), paths::with_slashes);
        code(format!("{file}:{}", source.line))
    };
    if let Some(sources) = wording::sources(change, place) {
        item(say!("Cause"), &sources);
    }
    for reason in &change.reasons {
        item(say!("Why"), reason);
    }
    if let Some((before, after)) = wording::texts(change) {
        body += &format!("\n{}", markdown::fenced("diff", &lines(before, after)));
    }
    markdown::folded(&say!("Change {number}", number = index + 1), &body)
}

fn lines(before: &str, after: &str) -> String {
    let mut text = String::new();
    for hunk in words::by_line(before, after) {
        if !text.is_empty() {
            text += "@@\n";
        }
        for passage in hunk {
            let mut add = |sign: char, lines: &str| text.extend(lines.lines().map(|line| format!("{sign} {line}\n")));
            match passage {
                Passage::Same(lines) => add(' ', &lines),
                Passage::Changed { removed, added } => {
                    add('-', &removed);
                    add('+', &added);
                }
            }
        }
    }
    if text.len() > MOST_TEXT_BYTES {
        text.truncate(text.floor_char_boundary(MOST_TEXT_BYTES));
        text += &format!("\n@@ {}\n", say!("The rest does not fit here."));
    }
    text
}
