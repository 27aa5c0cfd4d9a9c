//! The language of messages. English is written where it is said, and is the key to its translation.

use std::fmt::Display;

/// A whole sentence or label in the user's language: `say!("{name} is not a field.", name = code(id))`.
///
/// Every part has a name, and a lone `name` stands for `name = name`. Nothing is captured from the scope.
#[macro_export]
macro_rules! say {
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($english:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        match ($(&$crate::say!(@value $name $($value)?),)*) {
            ($($name,)*) => match $crate::locale::translation($english) {
                Some(translated) => $crate::locale::fill(translated, &[$((stringify!($name), $name)),*]),
                None => ::std::fmt::format(format_args!(concat!($english) $(, $name = $name)*)),
            },
        }
    };
}

/// Marks constant English for translation. [`translate`] looks it up where it is shown.
#[macro_export]
macro_rules! phrase {
    ($english:literal) => {
        $english
    };
}

/// A [`phrase!`], or a text from the tables in `schemas`, in the user's language.
pub fn translate(english: &str) -> &str {
    translation(english).unwrap_or(english)
}

#[doc(hidden)]
pub fn translation(_english: &str) -> Option<&'static str> {
    None
}

/// `template` with each `{name}` replaced, and with one brace for each doubled one.
pub fn fill(template: &str, parts: &[(&str, &dyn Display)]) -> String {
    let mut filled = String::with_capacity(template.len());
    let mut rest = template;
    while let Some(at) = rest.find(['{', '}']) {
        filled += &rest[..at];
        rest = &rest[at..];
        let name = rest.strip_prefix('{').and_then(|inside| inside.split_once('}')).map(|(name, _)| name);
        if let Some((name, value)) = parts.iter().find(|(known, _)| Some(*known) == name) {
            filled += &value.to_string();
            rest = &rest[name.len() + 2..];
        } else {
            filled += &rest[..1];
            let is_doubled = rest[1..].starts_with(&rest[..1]);
            rest = &rest[1 + usize::from(is_doubled)..];
        }
    }
    filled + rest
}

/// Chinese puts no space after its full stop.
pub fn add_sentence(text: &mut String, sentence: &str) {
    if !text.is_empty() && !sentence.is_empty() && !text.ends_with(['。', '？', '！']) {
        text.push(' ');
    }
    text.push_str(sentence);
}

/// Whole sentences, one after another.
pub fn paragraph<T: AsRef<str>>(sentences: impl IntoIterator<Item = T>) -> String {
    let mut text = String::new();
    for sentence in sentences {
        add_sentence(&mut text, sentence.as_ref());
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_translation_is_filled_as_its_english_is() {
        let name = "{b}";
        assert_eq!(say!("`${{{name}}}` and {b}", name, b = 2), "`${{b}}` and 2");
        assert_eq!(fill("`${{{name}}}` and {b}", &[("name", &name), ("b", &2)]), "`${{b}}` and 2");
    }
}
