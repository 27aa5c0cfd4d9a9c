//! Python's string methods, beyond those that minijinja has.

use minijinja::value::{Tuple, from_args};
use minijinja::{Error, State, Value};

pub type Outcome<T = Value> = Result<T, Error>;

/// Pays for text that is about to be built.
fn spend(state: &State, bytes: usize) -> Outcome<()> {
    state.consume_fuel(bytes as u64 / 64)
}

pub fn capitalised(word: &str) -> String {
    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
    first.to_uppercase() + &rest.to_lowercase()
}

pub fn pad(state: &State, text: &str, how: &str, width: usize, fill: char) -> Outcome<String> {
    spend(state, width.saturating_mul(fill.len_utf8()))?;
    let missing = width.saturating_sub(text.chars().count());
    let left = match how {
        "ljust" => 0,
        "center" => missing / 2 + (missing & width & 1),
        _ => missing,
    };
    let (sign, text) = text.split_at(usize::from(how == "zfill" && text.starts_with(['+', '-'])));
    let filling = |count: usize| fill.to_string().repeat(count);
    Ok(format!("{sign}{}{text}{}", filling(left), filling(missing - left)))
}

pub fn method(state: &mut State, receiver: &Value, name: &str, arguments: &[Value]) -> Outcome {
    let fallback = |state| minijinja_contrib::pycompat::unknown_method_callback(state, receiver, name, arguments);
    let Some(text) = receiver.as_str() else { return fallback(state) };
    spend(state, text.len())?;
    let first = || from_args::<(&str,)>(arguments).map(|(first,)| first);
    let triple = |parts: [&str; 3]| Value::from(Tuple::from(parts.map(Value::from).to_vec()));
    Ok(match name {
        "removeprefix" => text.strip_prefix(first()?).unwrap_or(text).into(),
        "removesuffix" => text.strip_suffix(first()?).unwrap_or(text).into(),
        "title" => {
            let words = text.split_inclusive(|part: char| !part.is_lowercase() && !part.is_uppercase());
            words.map(capitalised).collect::<String>().into()
        }
        "casefold" => text.to_lowercase().into(),
        "partition" => {
            let mark = first()?;
            triple(text.split_once(mark).map_or([text, "", ""], |(left, right)| [left, mark, right]))
        }
        "rpartition" => {
            let mark = first()?;
            triple(text.rsplit_once(mark).map_or(["", "", text], |(left, right)| [left, mark, right]))
        }
        "rsplit" => {
            let (mark, most): (&str, Option<usize>) = from_args(arguments)?;
            state.consume_fuel(text.matches(mark).count() as u64)?;
            let parts: Vec<_> = text.rsplitn(most.map_or(usize::MAX, |most| most.saturating_add(1)), mark).collect();
            parts.into_iter().rev().map(Value::from).collect::<Vec<_>>().into()
        }
        "zfill" | "ljust" | "rjust" | "center" => {
            let (width, fill): (usize, Option<char>) = from_args(arguments)?;
            pad(state, text, name, width, fill.unwrap_or(if name == "zfill" { '0' } else { ' ' }))?.into()
        }
        "format" => {
            // Each number in a field may be a width, and each field may repeat the longest argument.
            let fields = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
            let numbers = fields
                .flat_map(|field| field.split(|part: char| !part.is_ascii_digit()))
                .filter(|digits| !digits.is_empty());
            let widths = numbers.map(|digits| digits.parse().unwrap_or(usize::MAX));
            let longest = arguments.iter().map(|argument| argument.to_string().len()).max().unwrap_or(0);
            spend(state, widths.fold(text.matches('{').count() * longest, usize::saturating_add))?;
            return fallback(state);
        }
        _ => return fallback(state),
    })
}
