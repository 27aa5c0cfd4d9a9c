//! Syntax errors in words. `outcome` is what the host does about one.

use super::{JsonProblem, Limit, Problem, YamlProblem};
use crate::locale::translate;
use crate::wording::{code, full_width_advice};
use crate::{Wording, say};

pub fn of(problem: &Problem, outcome: &str) -> Wording {
    let end_with = |closer: &char| say!("End the value with {closer}.", closer = code(closer.to_string()));
    let unclosed_string = || Wording::new(say!("This string is never closed, so {outcome}.", outcome));
    match problem {
        Problem::Limit(limit, most) => Wording::new(of_limit(*limit, *most)).and(say!("Split or simplify it.")),
        Problem::Invalid { language, reason, expected } => {
            let expected = expected.iter().map(|what| translate(what).to_owned());
            let expected = expected.reduce(|others, last| say!("{others} or {last}", others, last));
            invalid(language, reason, outcome).and(expected.map(|expected| say!("Expected {expected}.", expected)))
        }
        Problem::OutOfRange => {
            Wording::new(say!("Invalid TOML (this number or date is out of range), so {outcome}.", outcome))
        }
        Problem::FullWidth { language, typed } => {
            Wording::new(say!("This line is not valid {language}, so {outcome}.", language, outcome))
                .and(full_width_advice(&typed.to_string()))
        }
        Problem::Redefined { key, first_line } => Wording::new(say!(
            "{key} is already defined on line {line}, so {outcome}. Keep one definition.",
            key = code(key),
            line = first_line,
            outcome
        )),
        Problem::InvalidEscape => Wording::new(say!("This string has an invalid escape, so {outcome}.", outcome))
            .and(say!("A backslash starts an escape inside double quotes; write `\\\\` or `/`.")),
        Problem::UnclosedString { quote } => unclosed_string()
            .and(say!("End it with {quote} on this line; longer text needs triple quotes.", quote = code(quote))),
        Problem::UnclosedLongString { quotes } => {
            unclosed_string().and(say!("End it with {quotes}.", quotes = code(quotes)))
        }
        Problem::UnclosedBracket { closer } => {
            Wording::new(say!("This bracket is never closed, so {outcome}.", outcome)).and(end_with(closer))
        }
        Problem::UnclosedValue { opener, closer, typed } => {
            let advice = typed.and_then(|typed| full_width_advice(&typed.to_string()));
            Wording::new(say!(
                "This {opener} is never closed, so {outcome}.",
                opener = code(opener.to_string()),
                outcome
            ))
            .and(advice.unwrap_or_else(|| end_with(closer)))
        }
        Problem::Yaml(problem) => of_yaml(problem, outcome),
        Problem::Json(problem) => Wording::new(of_json(problem, outcome)),
    }
}

pub fn repair_title(problem: &Problem) -> String {
    match problem {
        Problem::FullWidth { .. } => say!("Use ASCII punctuation"),
        Problem::InvalidEscape => say!("Keep the backslashes as they are written"),
        Problem::Yaml(YamlProblem::FullWidthColon | YamlProblem::NoSpaceAfterColon) => say!("Write `: `"),
        Problem::Yaml(YamlProblem::WrappedLine) => say!("Indent the line"),
        Problem::Yaml(YamlProblem::MissingDash) => say!("Make it an item of the list"),
        Problem::Yaml(YamlProblem::TabIndentation | YamlProblem::StrayTab) => say!("Write spaces"),
        Problem::Yaml(YamlProblem::UnclosedFrontmatter) => say!("Close the frontmatter below its keys"),
        Problem::Yaml(YamlProblem::GluedFence) => say!("Put `---` on a line of its own"),
        Problem::Yaml(YamlProblem::IndentedFirstKey) => say!("Start the keys at column 1"),
        Problem::Yaml(YamlProblem::ControlCharacter) => say!("Remove the character"),
        Problem::Yaml(YamlProblem::SecondDocument) => say!("Remove {text}", text = code("---")),
        Problem::Json(JsonProblem::ByteOrderMark) => say!("Remove the byte order mark"),
        Problem::Json(JsonProblem::Comment) => say!("Remove the comment"),
        Problem::Json(JsonProblem::TrailingComma) => say!("Remove the comma"),
        Problem::Json(JsonProblem::MissingComma) => say!("Add a comma"),
        Problem::UnclosedString { .. } | Problem::UnclosedValue { .. } | Problem::UnclosedBracket { .. } => {
            say!("Close it at the end of the line")
        }
        _ => say!("Quote the value"),
    }
}

fn invalid(language: &str, reason: &str, outcome: &str) -> Wording {
    Wording::new(say!("Invalid {language} ({reason}), so {outcome}.", language, reason = translate(reason), outcome))
}

fn of_limit(limit: Limit, most: usize) -> String {
    match limit {
        Limit::Nesting => {
            say!("This file has more than {most} levels of nesting, so promptls stopped reading it here.", most)
        }
        Limit::Values => say!("This file has more than {most} values, so promptls stopped reading it here.", most),
        Limit::ExpandedValues => {
            say!("This file has more than {most} values, aliases expanded, so promptls stopped reading it here.", most)
        }
        Limit::SyntaxErrors => {
            say!("This file has more than {most} syntax errors, so promptls stopped reading it here.", most)
        }
        Limit::Departures => say!(
            "This file has more than {most} departures from the YAML standard, so promptls stopped reading it here.",
            most
        ),
    }
}

fn of_yaml(problem: &YamlProblem, outcome: &str) -> Wording {
    let quote_it = || say!("If the value is text, put it in quotes.");
    let quote_the_value = || say!("If it is text, put the value in quotes.");
    let no_key = || say!("YAML does not see a key on this line, so {outcome}.", outcome);
    let (fault, advice) = match problem {
        YamlProblem::UnclosedFrontmatter => (
            say!("The frontmatter is never closed, so {outcome}.", outcome),
            say!("End it with a line of exactly `---`."),
        ),
        YamlProblem::GluedFence => (
            say!("This `---` is part of a value and does not close the frontmatter, so {outcome}.", outcome),
            say!("Put it on a line of its own."),
        ),
        YamlProblem::IndentedFirstKey => (
            say!("The frontmatter's first key is indented, so {outcome}.", outcome),
            say!("The block is trimmed before it is parsed, which misaligns the keys. Start them at column 1."),
        ),
        YamlProblem::TabIndentation => {
            (say!("This line is indented with a tab, so {outcome}.", outcome), say!("YAML indents with spaces."))
        }
        YamlProblem::StrayTab => (say!("A tab stands outside quotes, so {outcome}.", outcome), say!("Write a space.")),
        YamlProblem::ControlCharacter => {
            (say!("YAML allows no control character, so {outcome}.", outcome), say!("Remove it."))
        }
        YamlProblem::ReservedStart(first) => {
            (say!("An unquoted YAML value cannot start with `` {first} ``, so {outcome}.", first, outcome), quote_it())
        }
        YamlProblem::ColonInValue => {
            (say!("An unquoted YAML value cannot hold `: `, so {outcome}.", outcome), quote_it())
        }
        YamlProblem::BracketedValue { reason } => return invalid("YAML", reason, outcome).and(quote_it()),
        YamlProblem::FullWidthColon => (no_key(), say!("`：` is a full-width character; write `: `.")),
        YamlProblem::NoSpaceAfterColon => (no_key(), say!("Write a plain space after the colon.")),
        YamlProblem::WrappedLine => (no_key(), say!("If the line continues the value above, indent it.")),
        YamlProblem::MissingDash => (no_key(), say!("If it is an item of the list above, start it with `- `.")),
        YamlProblem::BelowValue { key } => (
            say!("This is indented below {key}, which has a value already, so {outcome}.", key = code(key), outcome),
            say!("Line the keys up; or, if this is more of that value, put all of it in quotes."),
        ),
        YamlProblem::SecondDocument => (
            say!("A second YAML document starts here, so {outcome}.", outcome),
            say!("Remove this `---` and what follows."),
        ),
        YamlProblem::InvalidAnchor => {
            (say!("`&` starts a YAML anchor, and this is no name for one, so {outcome}.", outcome), quote_the_value())
        }
        YamlProblem::RepeatedAnchor => {
            (say!("This anchor's name is already taken, so {outcome}.", outcome), say!("Rename one of them."))
        }
        YamlProblem::UnknownTag(tag) => {
            (say!("{tag} is read as an unknown YAML tag, so {outcome}.", tag = code(tag), outcome), quote_the_value())
        }
        YamlProblem::NoKey => (
            say!("This line has no key before its colon, so {outcome}.", outcome),
            say!("Add one, or join the line to the one above."),
        ),
        YamlProblem::NoSuchDate => (
            say!("This is read as a date, and no such date exists, so {outcome}.", outcome),
            say!("If it is text, put it in quotes."),
        ),
        YamlProblem::ReservedInBrackets => (
            say!("Inside brackets, an unquoted YAML value cannot hold `?` or start with `:`, so {outcome}.", outcome),
            say!("If the value is text, put all of it in quotes."),
        ),
        YamlProblem::ReservedValue(value) => (
            say!("{value} has a meaning of its own in YAML, so {outcome}.", value = code(value), outcome),
            say!("Put it in quotes."),
        ),
        YamlProblem::InvalidMerge => {
            (say!("`<<` merges only mappings, so {outcome}.", outcome), say!("Give it an alias of a mapping."))
        }
        YamlProblem::CollectionAsKey => {
            (say!("A list or mapping cannot be a key, so {outcome}.", outcome), quote_the_value())
        }
    };
    Wording::new(fault).and(advice)
}

fn of_json(problem: &JsonProblem, outcome: &str) -> String {
    match problem {
        JsonProblem::Empty => say!("An empty file is not JSON, so {outcome}. Start with `{{}}`.", outcome),
        JsonProblem::ByteOrderMark => {
            say!("This file starts with a byte order mark, so {outcome}. Save it as UTF-8 without one.", outcome)
        }
        JsonProblem::Comment => say!("JSON has no comments, so {outcome}. Remove this one.", outcome),
        JsonProblem::TrailingComma => {
            say!("JSON allows no comma after the last entry, so {outcome}. Remove it.", outcome)
        }
        JsonProblem::MissingComma => say!("No comma follows this entry, so {outcome}. Add one.", outcome),
        JsonProblem::MissingColon => say!("No `:` follows this key, so {outcome}. Add one, and a value.", outcome),
        JsonProblem::MissingValue => say!("No value follows this, so {outcome}. Add one.", outcome),
        JsonProblem::NotInDoubleQuotes => {
            say!("JSON takes keys and strings only in double quotes, so {outcome}. Put this in them.", outcome)
        }
        JsonProblem::ControlCharacter => say!(
            "A JSON string cannot hold a tab or a control character, so {outcome}. Write an escape such as `\\t`.",
            outcome
        ),
        JsonProblem::AfterTheEnd => {
            say!("This follows the end of the JSON value, so {outcome}. Check the brackets above it.", outcome)
        }
        JsonProblem::Unexpected(text) => {
            say!("{text} is not valid JSON here, so {outcome}.", text = code(text), outcome)
        }
    }
}
