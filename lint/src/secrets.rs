//! Credentials in checked files. Whatever shows source text or a value takes it through here first.

use std::borrow::Cow;
use std::ops::Range;

/// Whether a key or variable of this name holds a credential.
pub fn is_secret_name(name: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "apikey",
        "accesskey",
        "privatekey",
        "secretkey",
        "token",
        "secret",
        "password",
        "passwd",
        "authorization",
        "cookie",
        "credential",
        "credentials",
    ];
    let bare: String =
        name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect();
    ENDINGS.iter().any(|ending| bare.ends_with(ending))
}

/// The credentials in `text`, in order. It reads lines, not syntax, so that a broken line is covered too.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let is_word = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '-');
    let mut found: Vec<Range<usize>> = Vec::new();
    for word in text.split(|character| !is_word(character)).filter(|word| word.len() >= 5) {
        let start = word.as_ptr() as usize - text.as_ptr() as usize;
        if found.last().is_some_and(|last| start < last.end) {
            continue;
        }
        if word.starts_with("sk-") && word.len() > 12 {
            found.push(start..start + word.len());
        } else if is_secret_name(word) {
            let rest = text[start + word.len()..].trim_start_matches(['"', '\'', ' ', '\t']);
            let Some(value) = rest.strip_prefix(['=', ':', '：', '＝']) else { continue };
            let value = value.lines().next().unwrap_or_default().trim().trim_matches(['"', '\'']);
            let start = value.as_ptr() as usize - text.as_ptr() as usize;
            found.extend((!value.is_empty()).then(|| start..start + value.len()));
        }
    }
    found
}

/// `text` with each byte of a credential replaced by `*`, so that spans still hold.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for range in find(text) {
        masked.to_mut().replace_range(range.clone(), &"*".repeat(range.len()));
    }
    masked
}

/// The value of the key or variable `name`, fit to be shown.
pub fn mask_value(name: &str, value: &str) -> String {
    if is_secret_name(name) && !value.is_empty() { "********".to_owned() } else { mask(value).into_owned() }
}
