//! What type an unquoted scalar has. js-yaml 4 follows YAML 1.2, more or less, and PyYAML follows 1.1.

use promptls_schemas::YamlDialect::{self, JsYaml, PyYaml};

use crate::Span;
use crate::syntax::Node;

/// The scalar's value, or `None` for a string. A date that no calendar has is [`Node::Broken`] for PyYAML.
pub fn resolve(text: &str, span: Span, dialect: YamlDialect) -> Option<Node> {
    let is_python = dialect == PyYaml;
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Node::Null(span),
        "true" | "True" | "TRUE" => Node::Bool(span, true),
        "false" | "False" | "FALSE" => Node::Bool(span, false),
        "yes" | "Yes" | "YES" | "on" | "On" | "ON" if is_python => Node::Bool(span, true),
        "no" | "No" | "NO" | "off" | "Off" | "OFF" if is_python => Node::Bool(span, false),
        ".nan" | ".NaN" | ".NAN" => Node::Float(span, f64::NAN),
        _ if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => return None,
        _ => number(text, span, dialect).or_else(|| timestamp(text, span, dialect))?,
    })
}

/// Whether `text` may be written without quotes and still be that string, for every host and in a flow list.
pub fn is_plain_string(text: &str) -> bool {
    let nowhere = Span::new(crate::FileId::default(), 0..0);
    text.starts_with(|first: char| first.is_alphanumeric() || "_./".contains(first))
        && text.chars().all(|character| character.is_alphanumeric() || "_-./:".contains(character))
        && !text.ends_with(':')
        && [JsYaml, PyYaml].into_iter().all(|dialect| resolve(text, nowhere, dialect).is_none())
}

/// As [`is_plain_string`], for a value in which users also leave spaces, `~` and a late `*` without quotes.
pub fn can_be_unquoted(text: &str) -> bool {
    let rest = text.strip_prefix("~/").unwrap_or(text);
    let is_word = |word: &str| word.chars().all(|part| part.is_alphanumeric() || "_-./:*@+()".contains(part));
    let nowhere = Span::new(crate::FileId::default(), 0..0);
    rest.starts_with(|first: char| first.is_alphanumeric() || "_./".contains(first))
        && rest.split(' ').all(|word| !word.is_empty() && !word.ends_with(':') && is_word(word))
        && [JsYaml, PyYaml].into_iter().all(|dialect| resolve(text, nowhere, dialect).is_none())
}

fn number(text: &str, span: Span, dialect: YamlDialect) -> Option<Node> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    if matches!(unsigned, ".inf" | ".Inf" | ".INF") {
        return Some(Node::Float(span, sign * f64::INFINITY));
    }
    if dialect == JsYaml && text.ends_with('_') {
        return None;
    }
    match integer(unsigned, dialect) {
        Some(value) => Some(Node::Integer(span, (sign * value) as i64)),
        None => Some(Node::Float(span, sign * float(unsigned, text.len() > unsigned.len(), dialect)?)),
    }
}

fn digits(text: &str, radix: u32) -> Option<f64> {
    let mut digits = text.chars().filter(|&character| character != '_');
    let value = digits.try_fold(0.0, |value, digit| Some(value * f64::from(radix) + f64::from(digit.to_digit(radix)?)));
    if text.is_empty() { None } else { value }
}

fn integer(text: &str, dialect: YamlDialect) -> Option<f64> {
    match (text.as_bytes(), dialect) {
        ([b'0', b'x', ..], _) => digits(&text[2..], 16),
        ([b'0', b'b', ..], _) => digits(&text[2..], 2),
        ([b'0', b'o', ..], JsYaml) => digits(&text[2..], 8),
        ([b'0', ..], PyYaml) => digits(text, 8),
        ([b'1'..=b'9', ..], PyYaml) => sexagesimal(text),
        ([b'0'..=b'9', ..], JsYaml) => digits(text, 10),
        _ => None,
    }
}

/// `12` or `12:30`.
fn sexagesimal(text: &str) -> Option<f64> {
    let mut parts = text.split(':');
    let first = digits(parts.next()?, 10)?;
    parts.try_fold(first, |value, part| {
        let sixtieths =
            digits(part, 10).filter(|&part_value| part.len() <= 2 && !part.contains('_') && part_value < 60.0)?;
        Some(value * 60.0 + sixtieths)
    })
}

fn float(text: &str, is_signed: bool, dialect: YamlDialect) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).map_or((text, None), |(left, right)| (left, Some(right)));
    let (whole, fraction) = mantissa.split_once('.').map_or((mantissa, None), |(left, right)| (left, Some(right)));
    let starts_with_digit = |part: &str| part.starts_with(|first: char| first.is_ascii_digit());
    let is_well_formed = match (whole, fraction) {
        ("", Some(fraction)) => {
            !is_signed && (starts_with_digit(fraction) || dialect == JsYaml && !fraction.is_empty())
        }
        _ => starts_with_digit(whole) && (dialect == JsYaml || fraction.is_some()),
    };
    let fraction = fraction.unwrap_or_default();
    let exponent_fits = exponent.is_none_or(|exponent| dialect == JsYaml || exponent.starts_with(['+', '-']));
    if !is_well_formed || !exponent_fits || !fraction.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_') {
        return None;
    }
    let whole = match whole {
        "" => 0.0,
        _ if dialect == PyYaml && exponent.is_none() => sexagesimal(whole)?,
        _ => digits(whole, 10)?,
    };
    format!("{whole}.{}0e{}", fraction.replace('_', ""), exponent.unwrap_or("0")).parse().ok()
}

fn timestamp(text: &str, span: Span, dialect: YamlDialect) -> Option<Node> {
    let fields = |part: &str, separator: char, lengths: [(usize, usize); 3]| -> Option<[u32; 3]> {
        let parts: [&str; 3] = part.split(separator).collect::<Vec<_>>().try_into().ok()?;
        let fits = |(part, (min, max)): (&&str, (usize, usize))| {
            (min..=max).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit())
        };
        parts.iter().zip(lengths).all(fits).then(|| parts.map(|part| part.parse().unwrap_or_default()))
    };
    let ([year, month, day], [hour, minute, second]) = match text.split_once(['T', 't', ' ', '\t']) {
        None => (fields(text, '-', [(4, 4), (2, 2), (2, 2)])?, [0; 3]),
        Some((date, time)) => {
            let time = time.trim_start();
            let (clock, rest) =
                time.split_at(time.find(|part: char| !part.is_ascii_digit() && part != ':').unwrap_or(time.len()));
            let zone =
                rest.strip_prefix('.').map_or(rest, |rest| rest.trim_start_matches(|part: char| part.is_ascii_digit()));
            let offset = zone.trim_start().strip_prefix(['+', '-']).filter(|offset| (1..=5).contains(&offset.len()));
            if !matches!(zone.trim_start(), "" | "Z")
                && !offset?.bytes().all(|byte| byte.is_ascii_digit() || byte == b':')
            {
                return None;
            }
            (fields(date, '-', [(4, 4), (1, 2), (1, 2)])?, fields(clock, ':', [(1, 2), (2, 2), (2, 2)])?)
        }
    };
    let normal = format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}");
    let exists = year > 0 && second < 60 && normal.parse::<toml_datetime::Datetime>().is_ok();
    Some(if exists || dialect == JsYaml { Node::Date(span) } else { Node::Broken(span) })
}
