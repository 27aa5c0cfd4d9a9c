//! `config.toml`: its top level, `[prompt]` and `[models]`.

use super::cognition::COGNITION;
use super::model::{BEHAVIOUR_KEYS, OPEN_TABLES, TUNING_KEYS};
use super::overrides::BLOCK;
use super::recipe::{OPTION_CHOICES, REFERENCE};
use super::sections;
use crate::shape::{Foreign, Key, Meaning, Pattern, Shape, Table, Text, Unknown, foreign, key, unchecked};

pub const DROPS_PROMPT: &str = "Kiki drops the whole `[prompt]` section";
pub const DROPS_MODEL: &str = "Kiki drops this model";

pub const CONFIG: Table =
    Table::new(
        Unknown::Tolerated,
        &[
            &[
                key("prompt", Shape::Table(&PROMPT), "Prompt variables, and the overrides that every agent gets.")
                    .common()
                    .refusal(DROPS_PROMPT),
                key(
                    "models",
                    Shape::Map { key: Text::ANY.declaring(Meaning::Model), value: &Shape::Table(&MODEL) },
                    "The models, by alias.",
                )
                .common()
                .refusal(DROPS_MODEL),
            ],
            sections::CHECKED,
            sections::NAMING,
            sections::UNCHECKED,
        ],
    )
    .or_camel_case()
    .foreign(&[
        foreign("prompts", "That is the spelling in a Recipe. Here, write `[prompt.overrides.fields]`.")
            .moved_to(&["prompt", "overrides"]),
        foreign("prompt_overrides", "Write `[prompt.overrides]`, or put it under `[models.<alias>]`.")
            .moved_to(&["prompt", "overrides"]),
        foreign("overrides", "Write `[prompt.overrides]`.").moved_to(&["prompt", "overrides"]),
        foreign("fields", "Write `[prompt.overrides.fields]`.").moved_to(&["prompt", "overrides", "fields"]),
        foreign("variables", "Write `[prompt.variables]`.").moved_to(&["prompt", "variables"]),
        foreign("system_prompt", "Put the prompt in SYSTEM.md, or add to it with the field `system.shared`.")
            .moved_to(&["prompt", "overrides", "fields", "system.shared"]),
        foreign("cognition", UNDER_A_MODEL),
        foreign("recipe", UNDER_A_MODEL),
        foreign("recipe_options", UNDER_A_MODEL),
    ]);

const UNDER_A_MODEL: &str = "It belongs directly under `[models.<alias>]`.";
const IN_PARAMETERS: &str = "It belongs in the model's `parameters` table.";

const VARIABLE_NAME: Pattern = Pattern {
    expected: "a name of ASCII letters, digits and `_` that does not start with a digit",
    regex: "^[A-Za-z_][A-Za-z0-9_]*$",
    test: is_identifier,
};
pub const IDENTIFIER: Text = Text::ANY.matching(&VARIABLE_NAME);

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

const PROMPT: Table = Table::closed(&[&[
    key(
        "variables",
        Shape::Map { key: IDENTIFIER.declaring(Meaning::Variable), value: &Shape::STRING },
        "Values for `${name}` in overrides and profile bodies.",
    ),
    key("overrides", BLOCK, "The lowest layer of overrides: every model and profile can replace them."),
]])
.foreign(&[
    foreign("fields", "Write `[prompt.overrides.fields]`.").moved_to(&["prompt", "overrides", "fields"]),
    foreign("files", "It belongs in `[prompt.overrides]`.").moved_to(&["prompt", "overrides", "files"]),
]);

const PROVIDER: Shape = Text::ANY.meaning(Meaning::Provider).shape();

pub const MODEL: Table = Table::new(
    Unknown::Tolerated,
    &[
        &[
            key("provider", PROVIDER, "The entry of `[providers]` that serves the model.").common(),
            key("provider_id", PROVIDER, "The same as `provider`, which it beats."),
            key("model", Shape::STRING, "The model's name at its provider.").common(),
            key("prompt_overrides", BLOCK, "Overrides for this model. They beat the global ones.").common(),
            Key { shape: Text::NON_EMPTY.meaning(Meaning::Recipe).shape(), ..REFERENCE },
            OPTION_CHOICES,
            key(
                "cognition",
                Shape::Table(&COGNITION),
                "Text that goes around the prompt and between turns for this model.",
            ),
            key("aliases", Shape::list(&Text::ANY.declaring(Meaning::Model).shape()), "Other names for this model."),
            key("overrides", Shape::Table(&MODEL_OVERRIDES), "Tuning that beats the model's own and its Recipe's."),
            key("enabled", Shape::Bool, "`false` deletes the model."),
        ],
        TUNING_KEYS,
        BEHAVIOUR_KEYS,
        OPEN_TABLES,
        &[
            unchecked("name"),
            unchecked("api_key"),
            unchecked("base_url"),
            unchecked("beta_api"),
            unchecked("oauth"),
            unchecked("pricing_model"),
            unchecked("protocol"),
            unchecked("request_identity"),
        ],
    ],
)
.or_camel_case()
.foreign(&[
    foreign("prompt", "In a model, write `prompt_overrides`.").rename("prompt_overrides"),
    foreign("prompts", "In a model, write `prompt_overrides`.").rename("prompt_overrides"),
    foreign("fields", "It belongs in the model's `prompt_overrides` table.").moved_under("prompt_overrides"),
    foreign("variables", "Variables are defined only in `[prompt.variables]`.").moved_to(&["prompt", "variables"]),
    foreign("system_prompt", "Use `prompt_overrides` or `cognition.overlay`."),
    foreign("temperature", IN_PARAMETERS).moved_under("parameters"),
    foreign("top_p", IN_PARAMETERS).moved_under("parameters"),
    foreign("thinking_effort", IN_PARAMETERS).moved_under("parameters"),
]);

const IN_REQUEST_PARAMS: &str = "Put it under `request_params`.";
const NOT_TUNING: &[Foreign] = &[
    foreign("prompt_overrides", UNDER_A_MODEL).moved_up(),
    foreign("cognition", UNDER_A_MODEL).moved_up(),
    foreign("recipe", UNDER_A_MODEL).moved_up(),
    foreign("recipe_options", UNDER_A_MODEL).moved_up(),
    foreign("parameters", UNDER_A_MODEL).moved_up(),
    foreign("images", UNDER_A_MODEL).moved_up(),
    foreign("usage", UNDER_A_MODEL).moved_up(),
    foreign("behavior", UNDER_A_MODEL).moved_up(),
    foreign("temperature", IN_REQUEST_PARAMS).moved_under("request_params"),
    foreign("top_p", IN_REQUEST_PARAMS).moved_under("request_params"),
    foreign("thinking_effort", "Write `default_effort`.").rename("default_effort"),
    foreign("fields", "Prompt fields go in the model's `prompt_overrides`, not its `overrides`."),
    foreign("files", "Override files go in the model's `prompt_overrides`, not its `overrides`."),
];
const MODEL_OVERRIDES: Table = Table::new(Unknown::Tolerated, &[TUNING_KEYS]).or_camel_case().foreign(NOT_TUNING);
