//! Names as TOML and YAML need them written.

use promptls_schemas::Syntax;

use crate::syntax::yaml::is_plain_string;

/// `name` as a whole key or value: in the `quote` that the user chose if that can hold it, else in what it needs.
pub fn spell(name: &str, syntax: Syntax, is_key: bool, quote: Option<char>) -> String {
    let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    match quote {
        Some('\'') if !name.contains(|character: char| character == '\'' || character.is_control()) => {
            format!("'{name}'")
        }
        None if syntax == Syntax::Toml && is_key && !name.is_empty() && name.bytes().all(is_bare) => name.to_owned(),
        None if syntax != Syntax::Toml && is_plain_string(name) => name.to_owned(),
        _ => serde_json::Value::from(name).to_string(),
    }
}
