//! The editor's `promptls` settings. An empty string, a null or a value of the wrong type means unset.

use promptls_lint::Position;
use promptls_lint::explain::Context;
use serde_json::Value;

pub const SECTION: &str = "promptls";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The default host's home, as written.
    pub home: Option<String>,
    pub context: Context,
    switched_off: Vec<Feature>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    Diagnostics,
    Hover,
    Completion,
    Navigation,
    Links,
    Rename,
    CodeActions,
    CodeLens,
    InlayHints,
    SemanticTokens,
    Symbols,
}

const FEATURES: [(&str, Feature); 11] = [
    ("diagnostics", Feature::Diagnostics),
    ("hover", Feature::Hover),
    ("completion", Feature::Completion),
    ("navigation", Feature::Navigation),
    ("links", Feature::Links),
    ("rename", Feature::Rename),
    ("codeActions", Feature::CodeActions),
    ("codeLens", Feature::CodeLens),
    ("inlayHints", Feature::InlayHints),
    ("semanticTokens", Feature::SemanticTokens),
    ("symbols", Feature::Symbols),
];

impl Options {
    /// `settings` is the section, or an object that holds it.
    pub fn read(settings: &Value) -> Options {
        let section = settings.get(SECTION).unwrap_or(settings);
        let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let of_context = |name: &str| text(&section["context"][name]);
        let context = Context {
            caller: of_context("caller"),
            persona: of_context("persona"),
            agent: of_context("agent"),
            agent_file: None,
            model: of_context("model"),
            executor: of_context("executor"),
            position: of_context("position").and_then(|id| Position::from_id(&id)),
        };
        let switched_off = FEATURES.into_iter().filter(|(name, _)| section["features"][name] == false);
        Options { home: text(&section["home"]), context, switched_off: switched_off.map(|(_, off)| off).collect() }
    }

    pub fn offers(&self, feature: Feature) -> bool {
        !self.switched_off.contains(&feature)
    }
}
