//! The language of messages. English is written where it is said, and is the key to its translation.

use std::fmt::Display;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Locale {
    #[default]
    English,
    SimplifiedChinese,
}

impl Locale {
    pub const ALL: [Locale; 2] = [Locale::English, Locale::SimplifiedChinese];

    /// The spelling in `--locale`.
    pub const fn id(self) -> &'static str {
        match self {
            Locale::English => "en",
            Locale::SimplifiedChinese => "zh-CN",
        }
    }

    /// The nearest that we have to a tag such as `zh-Hans` or `zh_CN.UTF-8`.
    pub fn from_tag(tag: &str) -> Locale {
        let language = tag.split(['-', '_', '.', '@']).next().unwrap_or_default();
        if language.eq_ignore_ascii_case("zh") { Locale::SimplifiedChinese } else { Locale::English }
    }

    pub fn of_system() -> Locale {
        // The library also reads `LANGUAGE`, and before the others, so that `LC_ALL=C` would not keep a script English.
        let tag = if cfg!(unix) {
            let mut values = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(|name| std::env::var(name).ok());
            values.find(|value| !value.is_empty())
        } else {
            sys_locale::get_locale()
        };
        tag.as_deref().map(Locale::from_tag).unwrap_or_default()
    }
}

static IS_CHINESE: AtomicBool = AtomicBool::new(false);

/// Read on the first Chinese message, so an English run never touches it.
static CHINESE: LazyLock<FxHashMap<String, String>> = LazyLock::new(|| {
    let catalogues = [
        include_str!("../locales/zh-CN/core.po"),
        include_str!("../locales/zh-CN/help.po"),
        include_str!("../locales/zh-CN/kiki.po"),
        include_str!("../locales/zh-CN/kimi.po"),
        include_str!("../locales/zh-CN/rules.po"),
    ];
    let mut translations = FxHashMap::default();
    for text in catalogues {
        let catalogue = polib::po_file::parse_from_reader(text.as_bytes()).expect("a test reads each catalogue");
        for message in catalogue.messages().filter(|message| message.is_translated()) {
            translations.extend(message.msgstr().map(|chinese| (message.msgid().to_owned(), chinese.to_owned())));
        }
    }
    translations
});

/// Chooses the language for the whole process.
pub fn set(locale: Locale) {
    IS_CHINESE.store(locale == Locale::SimplifiedChinese, Ordering::Relaxed);
}

pub fn current() -> Locale {
    if IS_CHINESE.load(Ordering::Relaxed) { Locale::SimplifiedChinese } else { Locale::English }
}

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

/// None where the user's language is English.
pub fn translation(english: &str) -> Option<&'static str> {
    translation_in(current(), english)
}

pub fn translation_in(locale: Locale, english: &str) -> Option<&'static str> {
    match locale {
        Locale::English => None,
        Locale::SimplifiedChinese => CHINESE.get(english).map(String::as_str),
    }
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
            rest = &rest[name.len() + 2..];
            push_spaced(&mut filled, &value.to_string(), rest);
        } else {
            filled += &rest[..1];
            let is_doubled = rest[1..].starts_with(&rest[..1]);
            rest = &rest[1 + usize::from(is_doubled)..];
        }
    }
    filled + rest
}

/// Chinese puts a space between a Han character and a word or code span in Latin letters. A template cannot know
/// which of them a part starts or ends with.
fn push_spaced(text: &mut String, part: &str, following: &str) {
    let is_han = |character: char| ('\u{4e00}'..='\u{9fff}').contains(&character);
    let is_latin = |character: char| character.is_ascii_alphanumeric() || character == '`';
    let needs_space = |left: &str, right: &str| {
        (left.ends_with(is_han) && right.starts_with(is_latin))
            || (left.ends_with(is_latin) && right.starts_with(is_han))
    };
    if needs_space(text, part) {
        text.push(' ');
    }
    text.push_str(part);
    if needs_space(text, following) {
        text.push(' ');
    }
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
    fn a_latin_part_is_set_apart_from_chinese() {
        let filled = |part: &str| fill("必须是{part}的值", &[("part", &part)]);
        assert_eq!([filled("`x`"), filled("数字")], ["必须是 `x` 的值", "必须是数字的值"]);
    }

    #[test]
    fn a_system_tag_picks_the_nearest_language() {
        assert_eq!(["zh_CN.UTF-8", "zh-Hans", "zh"].map(Locale::from_tag), [Locale::SimplifiedChinese; 3]);
        assert_eq!(["C", "en-GB", "zhx", ""].map(Locale::from_tag), [Locale::English; 4]);
    }

    #[test]
    fn a_translation_is_filled_as_its_english_is() {
        let name = "{b}";
        assert_eq!(say!("`${{{name}}}` and {b}", name, b = 2), "`${{b}}` and 2");
        assert_eq!(fill("`${{{name}}}` and {b}", &[("name", &name), ("b", &2)]), "`${{b}}` and 2");
    }
}
