//! Strings in double quotes.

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
