//! `$0`, `$1` and so on in a skill, where the author did not mean an argument.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::fault::{Cause, Wording};
use crate::syntax::code_ranges::CodeRanges;
use crate::syntax::{Table, Text};
use crate::wording::code;
use crate::{Fault, Fix, Host, Span, Workspace, limits, rules, say};

/// Languages in which `$1` is their own. In a shell it may as well be an argument of the skill.
const OWN_DOLLARS: &[&str] = &[
    "swift",
    "perl",
    "ruby",
    "php",
    "sql",
    "psql",
    "pgsql",
    "postgres",
    "postgresql",
    "plpgsql",
    "nginx",
    "apache",
    "javascript",
    "js",
    "jsx",
    "typescript",
    "ts",
    "tsx",
    "go",
    "rust",
    "java",
    "kotlin",
    "csharp",
];
const SHELLS: &[&str] = &["sh", "bash", "zsh", "shell"];

/// One `$n`.
struct Dollar {
    range: Range<usize>,
    position: usize,
    reading: Reading,
}

/// What the text around a `$n` shows it to be.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Reading {
    Amount,
    Awk,
    OtherLanguage,
    Shell,
    Plain,
}

/// The first unmeant `$n` of each line. Code that must move as a whole is reported once for each `$n`.
pub fn check(body: &Text, frontmatter: &Table, host: Host) -> Vec<Fault> {
    let dollars = dollars(body);
    let declares_arguments = ["arguments", "argumentHint", "argument-hint", "argument_hint"]
        .iter()
        .any(|key| frontmatter.get(key).is_some());
    let takes_arguments = declares_arguments || has_positions_from_zero(body, &dollars);
    let is_meant = |dollar: &Dollar| match dollar.reading {
        Reading::Plain => takes_arguments,
        Reading::Shell => declares_arguments,
        Reading::Amount | Reading::Awk | Reading::OtherLanguage => false,
    };

    let mut faults = Vec::new();
    let mut reported = BTreeSet::new();
    let mut reported_line_end = 0;
    for dollar in dollars.iter().filter(|dollar| !is_meant(dollar)) {
        let is_repeat = dollar.reading == Reading::OtherLanguage && !reported.insert(dollar.position);
        if is_repeat || dollar.range.start < reported_line_end {
            continue;
        }
        reported_line_end = crate::document::next_line(body, dollar.range.start);
        let written = body.part(dollar.range.clone());
        faults.push(Fault::new(&rules::ERASED_TEXT, written.span, Erased { host, written, reading: dollar.reading }));
    }
    faults
}

fn dollars(body: &str) -> Vec<Dollar> {
    let mut found = Vec::new();
    for at in memchr::memchr_iter(b'$', body.as_bytes()) {
        let digits = leading_digits(&body[at + 1..]);
        let rest = &body[at + 1 + digits.len()..];
        if digits.is_empty() || rest.starts_with(|next: char| next.is_ascii_alphanumeric() || next == '_') {
            continue;
        }
        let is_amount = digits.len() > 1 || matches!(rest.as_bytes(), [b'.' | b',', b'0'..=b'9', ..]);
        let reading = if is_amount { Reading::Amount } else { Reading::Plain };
        found.push(Dollar {
            range: at..at + 1 + digits.len(),
            position: digits.parse().unwrap_or(usize::MAX),
            reading,
        });
        if found.len() == limits::FINDINGS_SOUGHT {
            break;
        }
    }
    if !found.is_empty() {
        read_code(body, &mut found);
    }
    found
}

fn leading_digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}

/// Gives each `$n` in code the reading of its language.
fn read_code(body: &str, dollars: &mut [Dollar]) {
    let code = CodeRanges::of(body);
    let programs = awk_programs(body);
    for dollar in dollars {
        let at = dollar.range.start;
        let language = code.language_at(at).unwrap_or_default();
        let program = programs.get(programs.partition_point(|program| program.end <= at));
        if language.ends_with("awk") || program.is_some_and(|program| program.contains(&at)) {
            dollar.reading = Reading::Awk;
        } else if dollar.reading == Reading::Amount {
            continue;
        } else if OWN_DOLLARS.contains(&language) {
            dollar.reading = Reading::OtherLanguage;
        } else if SHELLS.contains(&language) {
            dollar.reading = Reading::Shell;
        }
    }
}

/// The quoted programs that follow an `awk` command, in order.
fn awk_programs(body: &str) -> Vec<Range<usize>> {
    let mut programs = Vec::new();
    let mut from = 0;
    while let Some(found) = body[from..].find("awk ") {
        from += found + "awk ".len();
        // Options such as `-F':'` are quoted too, and so the program is the first quote that holds a `$`.
        while let Some(open) = body[from..].find(['\'', '\n', '|', '`']) {
            from += open + 1;
            if !body[..from].ends_with('\'') {
                break;
            }
            let Some(length) = body[from..].find('\'') else { return programs };
            let quoted = from..from + length;
            from = quoted.end + 1;
            if body[quoted.clone()].contains('$') {
                programs.push(quoted);
                break;
            }
        }
    }
    programs
}

/// Whether the positions that the body uses run from 0 without a gap.
fn has_positions_from_zero(body: &str, dollars: &[Dollar]) -> bool {
    let indexed = body.split("$ARGUMENTS[").skip(1).filter_map(|rest| leading_digits(rest).parse().ok());
    let positions: BTreeSet<usize> = dollars.iter().map(|dollar| dollar.position).chain(indexed).collect();
    positions.iter().copied().eq(0..positions.len())
}

#[derive(Debug)]
struct Erased {
    host: Host,
    written: Text,
    reading: Reading,
}

impl Cause for Erased {
    fn word(&self, span: Span, _: &Workspace) -> Wording {
        let wording = Wording::new(say!(
            "{host} replaces {text} with the argument at that position, counted from 0, or with nothing, even in code.",
            host = self.host.title(),
            text = code(&self.written)
        ));
        let digits = &self.written[1..];
        let respelt = match self.reading {
            Reading::Awk => format!("$({digits})"),
            Reading::Shell => format!("${{{digits}}}"),
            Reading::Plain => return wording.and(say!("Reword it, or declare `arguments` if that is meant.")),
            Reading::Amount => {
                let amount = format!("USD {digits}");
                let fix = Fix::guess(say!("Change to {text}", text = code(&amount)), span, amount);
                return wording.and(say!("Write the amount without `$`.")).fix(fix);
            }
            Reading::OtherLanguage => return wording.and(say!("Move this code to a file beside the skill.")),
        };
        let advice = match self.reading {
            Reading::Shell => say!(
                "Write {text} for the shell's own, or declare `arguments` if that is meant.",
                text = code(&respelt)
            ),
            _ => say!("Write {text}, which awk reads the same.", text = code(&respelt)),
        };
        wording.and(advice).fix(Fix::guess(say!("Change to {text}", text = code(&respelt)), span, respelt))
    }
}
