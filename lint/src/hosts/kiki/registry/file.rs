//! The file in which `promptls registry sync` stores what it read from the user's Kiki.
//!
//! Teams commit it, so every later release must read every version of the format.

use serde::{Deserialize, Serialize};

use super::{Field, Registry};
use crate::wording::code;
use crate::{Document, Settings, say};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct File {
    /// Of this format.
    version: u32,
    kiki_version: String,
    fields: Vec<Shown>,
}

/// What `kiki prompt-fields show` prints about a field. The rest comes from the bundled registry when it is read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    pub id: String,
    pub owner: String,
    pub consumers: Vec<String>,
    pub overridable: bool,
    pub allow_empty: bool,
    pub variables: Vec<String>,
    pub required: Vec<String>,
    /// Kiki prints none for a text that it keeps in a resource.
    pub default: Option<String>,
}

pub fn write(kiki_version: String, fields: Vec<Shown>) -> String {
    serde_json::to_string_pretty(&File { version: VERSION, kiki_version, fields }).expect("it holds plain data") + "\n"
}

/// The registry in `document`, or sentences that say why there is none.
pub fn read(document: &Document, settings: &Settings) -> Result<Registry, String> {
    let file = parse(document).as_ref().map_err(|cause| refusal(document, settings, cause))?;
    let bundled = Registry::default();
    let fields = file.fields.iter().cloned().map(|shown| {
        let known = bundled.get(&shown.id).cloned().unwrap_or_else(|| Field::unknown(&shown.id));
        let Shown { id: _, owner, consumers, overridable, allow_empty, variables, required, default } = shown;
        Field { owner, consumers, overridable, allow_empty, variables, required, default, ..known }
    });
    let is_plain = |character: &char| character.is_ascii_alphanumeric() || ".-+".contains(*character);
    let version: String = file.kiki_version.chars().filter(is_plain).take(40).collect();
    let origin = say!("the registry {path} (Kiki {version})", path = code(settings.show(&document.path)), version);
    Ok(Registry::new(origin, fields.collect()))
}

/// Why [`read`] would fail.
pub fn fault(document: &Document, settings: &Settings) -> Option<String> {
    parse(document).as_ref().err().map(|cause| refusal(document, settings, cause))
}

fn refusal(document: &Document, settings: &Settings, cause: &Unreadable) -> String {
    let file = code(settings.show(&document.path));
    match cause {
        Unreadable::Garbled { line } => say!(
            "{file} is not a registry that promptls can read: it goes wrong at line {line}. Write it again with `promptls registry sync`.",
            file,
            line
        ),
        Unreadable::Version(version) => say!(
            "{file} is not a registry that promptls can read: its format is version {version}, and this release knows version {known}. Write it again with `promptls registry sync`.",
            file,
            version,
            known = VERSION
        ),
    }
}

enum Unreadable {
    Garbled { line: usize },
    Version(u32),
}

fn parse(document: &Document) -> &Result<File, Unreadable> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    document.cached(|document| {
        let text = &document.text[document.bom_len()..];
        // The parser's own message may quote the file, which could be any file.
        let garbled = |error: serde_json::Error| Unreadable::Garbled { line: error.line() };
        match serde_json::from_str::<Header>(text).map_err(garbled)?.version {
            VERSION => serde_json::from_str::<File>(text).map_err(garbled),
            other => Err(Unreadable::Version(other)),
        }
    })
}
