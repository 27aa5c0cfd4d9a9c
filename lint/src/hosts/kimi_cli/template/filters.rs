//! The minijinja environment, with the filters and methods that it lacks or has differently from Jinja2.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, Object, ObjectRepr, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, State, UndefinedBehavior, Value};

use super::methods::{Outcome, capitalised, method, pad};
use super::print::WITHOUT_CONTEXT;
use crate::hosts::kimi_cli::{limits, python};

pub fn environment() -> &'static Environment<'static> {
    static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(|| {
        let mut environment = Environment::new();
        environment.set_syntax(SyntaxConfig::builder().keep_trailing_newline(true).build().expect("it is valid"));
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_debug(false);
        environment.set_fuel(Some(limits::FUEL_PER_OPERATION));
        environment.set_unknown_method_callback(method);
        environment.add_function("joiner", minijinja_contrib::globals::joiner);
        environment.add_filter("striptags", minijinja_contrib::filters::striptags);
        environment.add_filter("filesizeformat", minijinja_contrib::filters::filesizeformat);
        environment.add_filter("_bounded", |state: &State, value: Value, is_stored: Option<bool>| {
            weigh(state, &value, 0, is_stored.is_some()).map(|()| value)
        });
        environment.add_filter("_without_context", without_context);
        environment.add_filter("_modulo", modulo);
        environment.add_filter("_divide", divide);
        environment.add_filter("center", |state: &State, text: String, width: Option<usize>| {
            pad(state, &text, "center", width.unwrap_or(80), ' ')
        });
        environment.add_filter("int", |value: Value, default: Option<i64>| {
            number(&value).map_or(default.unwrap_or(0), |number| number as i64)
        });
        environment.add_filter("float", |value: Value, default: Option<f64>| number(&value).or(default).unwrap_or(0.0));
        environment.add_filter("escape", escape);
        environment.add_filter("e", escape);
        environment.add_filter("forceescape", |text: String| escape(text.into()));
        environment.add_filter("title", title);
        environment.add_filter("tojson", to_json);
        environment.add_filter("truncate", truncate);
        environment.add_filter("wordcount", |text: String| {
            text.split(|part: char| !part.is_alphanumeric() && part != '_').filter(|word| !word.is_empty()).count()
        });
        environment.add_test("sequence", |value: Value| value.len().is_some());
        environment
    });
    &ENVIRONMENT
}

/// `KIMI_WORK_DIR`, which is a path object and not a string.
#[derive(Debug)]
pub struct Folder(pub PathBuf);

impl Object for Folder {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match key.as_str()? {
            "name" => Some(self.0.file_name().unwrap_or_default().to_string_lossy().into_owned().into()),
            "parent" => Some(Value::from_object(Folder(self.0.parent().unwrap_or(&self.0).to_owned()))),
            _ => None,
        }
    }

    fn render(self: &Arc<Self>, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.0.display())
    }
}

fn invalid(detail: &'static str) -> Error {
    Error::new(ErrorKind::InvalidOperation, detail)
}

/// Pays for all that a value holds. Without that, lists that share their parts could double for free at each step, and
/// a namespace that is stored in one could hold itself.
fn weigh(state: &State, value: &Value, depth: usize, is_stored: bool) -> Outcome<()> {
    state.consume_fuel(1 + value.as_str().map_or(0, |text| text.len() as u64 / 64))?;
    let below = |item: Value| weigh(state, &item, depth + 1, is_stored);
    match value.kind() {
        _ if depth > limits::TEMPLATE_NESTING => Err(invalid("the value is too large")),
        ValueKind::Map if is_stored && value.as_object().is_some_and(|map| map.type_name().ends_with("Namespace")) => {
            Err(invalid("a namespace is stored in a namespace"))
        }
        ValueKind::Map => value.try_iter()?.try_for_each(|key| below(value.get_item(&key)?).and(below(key))),
        ValueKind::Seq | ValueKind::Iterable if value.len().is_some() => value.try_iter()?.try_for_each(below),
        _ => Ok(()),
    }
}

/// Marks the name of a file, or each in a list of them.
fn without_context(names: Value) -> Outcome {
    let mark = |name: Value| name.as_str().map_or(name.clone(), |name| format!("{WITHOUT_CONTEXT}{name}").into());
    Ok(if names.kind() == ValueKind::Seq { names.try_iter()?.map(mark).collect() } else { mark(names) })
}

fn number(value: &Value) -> Option<f64> {
    match value.as_str() {
        Some(text) => python::strip(text).replace('_', "").parse().ok(),
        None if value.kind() == ValueKind::Bool => Some(f64::from(value.is_true())),
        None => f64::try_from(value.clone()).ok(),
    }
}

fn modulo(state: &mut State, left: Value, right: Value) -> Outcome {
    if left.kind() == ValueKind::String {
        let values = if right.is_tuple() { right.try_iter()?.collect() } else { vec![right] };
        return state.apply_filter("format", &[vec![left], values].concat());
    }
    match (left.as_i64().filter(|_| left.is_integer()), right.as_i64().filter(|_| right.is_integer())) {
        (Some(left), Some(right)) if right != 0 => {
            let (left, right) = (i128::from(left), i128::from(right));
            Ok(Value::from(((left % right + right) % right) as i64))
        }
        _ => {
            let quotient = f64::try_from(divide(left.clone(), right.clone())?)?;
            Ok(Value::from(f64::try_from(left)? - f64::try_from(right)? * quotient.floor()))
        }
    }
}

fn divide(left: Value, right: Value) -> Outcome {
    if let (Some(folder), Some(name)) = (left.downcast_object_ref::<Folder>(), right.as_str()) {
        return Ok(Value::from_object(Folder(folder.0.join(name).components().collect())));
    }
    match (f64::try_from(left)?, f64::try_from(right)?) {
        (_, 0.0) => Err(invalid("division by zero")),
        (left, right) => Ok(Value::from(left / right)),
    }
}

fn escape(value: Value) -> Value {
    const ENTITIES: [(&str, &str); 5] = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("'", "&#39;"), ("\"", "&#34;")];
    let escaped = || ENTITIES.iter().fold(value.to_string(), |text, (mark, entity)| text.replace(mark, entity));
    if value.is_safe() { value } else { Value::from_safe_string(escaped()) }
}

fn title(text: String) -> String {
    let words = text.split_inclusive(|part| python::is_space(part) || "-({[<".contains(part));
    words.map(capitalised).collect()
}

fn truncate(
    text: String,
    length: Option<usize>,
    cuts_words: Option<bool>,
    end: Option<String>,
    keywords: Kwargs,
) -> Outcome<String> {
    let length = length.or(keywords.get("length")?).unwrap_or(255);
    let end = end.or(keywords.get("end")?).unwrap_or("...".to_owned());
    let room = length.checked_sub(end.chars().count()).ok_or(invalid("the length is less than that of the ending"))?;
    if text.chars().count() <= length.saturating_add(keywords.get::<Option<usize>>("leeway")?.unwrap_or(5)) {
        return Ok(text);
    }
    let kept: String = text.chars().take(room).collect();
    let cuts_words = cuts_words.or(keywords.get("killwords")?).unwrap_or(false);
    Ok(kept.rsplit_once(' ').filter(|_| !cuts_words).map_or(&*kept, |(words, _)| words).to_owned() + &end)
}

/// Python sorts the keys and escapes all but ASCII.
fn to_json(state: &mut State, value: Value, indent: Option<Value>, keywords: Kwargs) -> Outcome {
    fn sorted(state: &State, value: &Value, depth: usize) -> Outcome {
        state.consume_fuel(1)?;
        let below = |item: Value| sorted(state, &item, depth + 1);
        match value.kind() {
            _ if depth > limits::TEMPLATE_NESTING => Err(invalid("the value is too large")),
            ValueKind::Map => {
                let mut keys: Vec<Value> = value.try_iter()?.collect();
                keys.sort();
                let pairs = keys.into_iter().map(|key| Ok((key.clone(), below(value.get_item(&key)?)?)));
                pairs.collect::<Outcome<Vec<_>>>().map(Value::from_pairs)
            }
            ValueKind::Seq => value.try_iter()?.map(below).collect::<Outcome<Vec<_>>>().map(Value::from),
            _ => Ok(value.clone()),
        }
    }
    let width = indent.clone().or(keywords.peek("indent")?).and_then(|width| width.as_usize());
    if width.is_some_and(|width| width > 16) {
        return Err(invalid("the indentation is too large"));
    }
    weigh(state, &value, 0, false)?;
    let value = sorted(state, &value, 0)?;
    let json = minijinja::filters::tojson(&value, indent, keywords)?.to_string();
    let unit = |unit: u16| if unit < 0x80 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") };
    Ok(Value::from_safe_string(json.encode_utf16().map(unit).collect()))
}
