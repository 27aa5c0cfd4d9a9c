//! Names and strings as each syntax needs them written.

use promptls_schemas::Syntax;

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

/// `value` in double quotes, with escapes that TOML, YAML and JSON all read alike.
pub fn double_quoted(value: &str) -> String {
    let mut quoted = String::with_capacity(value.len() + 2);
    for character in serde_json::Value::from(value).to_string().chars() {
        if needs_escape(character) {
            quoted += &format!("\\u{:04x}", character as u32);
        } else {
            quoted.push(character);
        }
    }
    quoted
}

/// Whether some parser refuses the character, or takes it for a line end, where it is written as it is.
pub(super) fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
