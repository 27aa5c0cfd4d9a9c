//! New values as text.

use promptls_schemas::Syntax;
use serde_json::Value;

use crate::syntax::escapes::needs_escape;
use crate::syntax::spelling;
use crate::syntax::yaml::can_be_unquoted;

/// `value` on one line.
pub fn inline(value: &Value, syntax: Syntax) -> String {
    match value {
        Value::String(text) => spelling::string(text, syntax),
        Value::Array(items) => {
            let items: Vec<String> = items.iter().map(|item| inline(item, syntax)).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(entries) if !entries.is_empty() => {
            let members: Vec<String> = entries.iter().map(|(key, value)| member(key, value, syntax)).collect();
            format!("{{ {} }}", members.join(", "))
        }
        other => other.to_string(),
    }
}

/// One entry of a table in braces.
pub fn member(key: &str, value: &Value, syntax: Syntax) -> String {
    let separator = if syntax == Syntax::Toml { " =" } else { ":" };
    format!("{}{separator} {}", spelling::key(key, syntax), inline(value, syntax))
}

/// A TOML value, with text of several lines in triple quotes.
pub fn toml(value: &Value) -> String {
    match value {
        Value::String(text) if suits_a_block(text) => {
            let mut escaped = text.replace('\\', "\\\\");
            if escaped.contains("\"\"") || escaped.ends_with('"') {
                escaped = escaped.replace('"', "\\\"");
            }
            format!("\"\"\"\n{escaped}\"\"\"")
        }
        _ => inline(value, Syntax::Toml),
    }
}

/// What follows the colon of a YAML key that is indented by `indentation`, up to and with the last line end.
pub fn yaml(value: &Value, indentation: &str, syntax: Syntax) -> String {
    let deeper = format!("{indentation}  ");
    match value {
        Value::Object(entries) if !entries.is_empty() => {
            let lines = entries.iter().map(|(key, value)| yaml_entry(key, value, &deeper, syntax));
            format!("\n{}", lines.collect::<String>())
        }
        Value::Array(items) if !items.is_empty() => {
            format!("\n{}", items.iter().map(|item| yaml_item(item, &deeper, syntax)).collect::<String>())
        }
        Value::String(text) if suits_a_yaml_block(text) => {
            let mut block = if text.ends_with('\n') { " |\n" } else { " |-\n" }.to_owned();
            for line in text.lines() {
                block.extend([if line.is_empty() { "" } else { &deeper }, line, "\n"]);
            }
            block
        }
        Value::String(text) if can_be_unquoted(text) => format!(" {text}\n"),
        _ => format!(" {}\n", inline(value, syntax)),
    }
}

pub fn yaml_entry(key: &str, value: &Value, indentation: &str, syntax: Syntax) -> String {
    format!("{indentation}{}:{}", spelling::key(key, syntax), yaml(value, indentation, syntax))
}

pub fn yaml_item(item: &Value, indentation: &str, syntax: Syntax) -> String {
    format!("{indentation}- {}", yaml(item, indentation, syntax).trim_start())
}

/// `value` inside one table for each of `keys`.
pub fn nested(keys: &[&str], mut value: Value) -> Value {
    for key in keys.iter().rev() {
        value = Value::Object([((*key).to_owned(), value)].into_iter().collect());
    }
    value
}

fn suits_a_block(text: &str) -> bool {
    text.contains('\n') && !text.contains(|character| needs_escape(character) && character != '\n')
}

/// A block cannot keep blank lines at its ends, and a `---` in it would close the frontmatter.
fn suits_a_yaml_block(text: &str) -> bool {
    let lines = text.strip_suffix('\n').unwrap_or(text);
    suits_a_block(lines) && lines.trim() == lines && lines.lines().all(|line| line.trim() != "---")
}
