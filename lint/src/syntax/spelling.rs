//! Names and strings as each syntax needs them written.

use promptls_schemas::Syntax;

pub use super::escapes::double_quoted;
use super::yaml::is_plain_string;

/// `name` as one key, in quotes if it needs them.
pub fn key(name: &str, syntax: Syntax) -> String {
    let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    if syntax == Syntax::Toml && !name.is_empty() && name.bytes().all(is_bare) {
        return name.to_owned();
    }
    string(name, syntax)
}

/// `value` as a string on one line, in quotes if it needs them.
pub fn string(value: &str, syntax: Syntax) -> String {
    let is_yaml = matches!(syntax, Syntax::Yaml(_) | Syntax::Frontmatter(_));
    if is_yaml && is_plain_string(value) { value.to_owned() } else { double_quoted(value) }
}
