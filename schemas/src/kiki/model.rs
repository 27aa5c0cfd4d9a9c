//! A model's tuning keys, which `config.toml` and Recipes share.

use crate::shape::{Key, MAX_SAFE_INTEGER, Meaning, Pattern, Shape, Table, Text, Unknown, key};

pub const TIER: Shape = Shape::Words(&["auto", "default", "flex", "priority"]);
const SCALAR: Shape = Shape::OneOf(&[Shape::STRING, Shape::NUMBER, Shape::Bool]);
pub const SCALARS: Shape = Shape::map(&SCALAR);
pub const EFFORT: Shape = Text::NON_BLANK.meaning(Meaning::Effort).shape();
pub const WHOLE: Shape = Shape::integer(0.0, MAX_SAFE_INTEGER);

const API_DEFAULT: Shape = Shape::Table(&Table::closed(&[&[key(
    "kind",
    Shape::Words(&["api_default"]),
    "Leaves the value to the provider's API.",
)
.required()]]));

pub const MAX_COMPLETION_TOKENS: Key =
    key("max_completion_tokens", Shape::COUNT, "The most tokens in one reply.").setting();
pub const CONTEXT_BUDGET: Key = key("context_budget", Shape::COUNT, "The most tokens of context to use.").setting();
pub const AUTO_COMPACT: Key =
    key("auto_compact", Shape::COUNT, "The context size, in tokens, at which compaction starts.").setting();
pub const MAX_CONTEXT_SIZE: Key =
    key("max_context_size", Shape::COUNT, "The model's context window, in tokens.").setting();
pub const SERVICE_TIER: Key = key("service_tier", TIER, "The provider's service tier.").setting();
pub const THINKING_EFFORT: Key = key("thinking_effort", EFFORT, "How hard the model thinks.").setting();
pub const REQUEST_PARAMS: Key = key(
    "request_params",
    Shape::Map { key: Text::ANY.meaning(Meaning::RequestParameter), value: &SCALAR },
    "Extra parameters for each request.",
);
pub const CONTEXT_STRATEGY: Key =
    key("context_strategy", Shape::Words(&["summarize", "auto", "fresh"]), "What happens when the context is full.")
        .setting();
const OPTIONAL_TIER: Key = Key { shape: Shape::OneOf(&[TIER, API_DEFAULT]), ..SERVICE_TIER };

pub const SAMPLING_KEYS: &[Key] = &[
    key(
        "temperature",
        Shape::OneOf(&[Shape::Number { min: 0.0, max: f64::MAX, whole: false }, API_DEFAULT]),
        "The sampling temperature.",
    )
    .setting(),
    key(
        "top_p",
        Shape::OneOf(&[Shape::Number { min: 0.0, max: 1.0, whole: false }, API_DEFAULT]),
        "The share of probability to sample from.",
    )
    .setting(),
];

const GENERATION_KEYS: &[Key] = &[MAX_COMPLETION_TOKENS, THINKING_EFFORT, OPTIONAL_TIER];

const USAGE: Shape = Shape::Table(
    &Table::closed(&[&[THINKING_EFFORT, OPTIONAL_TIER, MAX_COMPLETION_TOKENS, AUTO_COMPACT, CONTEXT_BUDGET]])
        .or_camel_case(),
);

const IMAGE_TYPE: Pattern = Pattern {
    expected: "an image type such as `image/png`",
    regex: "/",
    test: |text| {
        let known = ["png", "jpeg", "jpg", "gif", "webp", "bmp", "heic", "heif", "avif", "tiff", "x-icon"];
        text.to_lowercase().strip_prefix("image/").is_some_and(|format| known.contains(&format))
    },
};

const IMAGE_KEYS: &[Key] = &[
    key(
        "accepted_types",
        Shape::List { item: &Text::NON_BLANK.matching(&IMAGE_TYPE).shape(), min: 1, max: usize::MAX },
        "The image formats that the model takes.",
    ),
    key("convert_unsupported", Shape::Words(&["off", "auto", "png", "jpeg"]), "What to convert other formats to."),
];

const QUESTION_GUARD: Table = Table::closed(&[&[
    key("enabled", Shape::Bool, "Whether the guard is on."),
    key("max_per_user_round", Shape::integer(1.0, 1000.0), "The most questions between two user messages."),
    key("max_per_window", Shape::integer(1.0, 1000.0), "The most questions in one window."),
    key("window_ms", Shape::integer(1.0, 86_400_000.0), "The window's length in milliseconds."),
]])
.or_camel_case();

pub const TUNING_KEYS: &[Key] = &[
    MAX_CONTEXT_SIZE,
    key("max_input_size", Shape::COUNT, "The most tokens that the model takes as input.").setting(),
    key("max_output_size", Shape::COUNT, "The most tokens that the model can put out.").setting(),
    CONTEXT_BUDGET,
    AUTO_COMPACT,
    MAX_COMPLETION_TOKENS,
    key("display_name", Shape::STRING, "The name shown to the user."),
    key("reasoning_key", Shape::STRING, "The response field that carries reasoning."),
    key("default_effort", Text::ANY.meaning(Meaning::Effort).shape(), "The thinking effort when none is chosen.")
        .setting(),
    key("off_effort", Shape::STRING, "The effort that stands for thinking off."),
    key("capabilities", Shape::STRINGS, "What the model can do, such as `image_in`."),
    key("support_efforts", Shape::STRINGS, "The thinking efforts that the model takes."),
    key("adaptive_thinking", Shape::Bool, "Whether the model decides how much to think."),
    SERVICE_TIER,
    REQUEST_PARAMS,
    CONTEXT_STRATEGY,
];

/// What a model and a Recipe take, and a model's `overrides` does not.
pub const BEHAVIOUR_KEYS: &[Key] = &[
    key(
        "usage",
        Shape::Table(&Table::closed(&[&[
            key("main", USAGE, "Settings for the session's own agent."),
            key("independent", USAGE, "Settings for an agent that an outside caller started."),
        ]])),
        "Settings by position.",
    ),
    key(
        "behavior",
        Shape::Table(
            &Table::closed(&[&[key(
                "ask_user_question_guard",
                Shape::Table(&QUESTION_GUARD),
                "Limits how often the model asks the user.",
            )]])
            .or_camel_case(),
        ),
        "Guards on the model's behaviour.",
    ),
];

const PARAMETERS: Key = key(
    "parameters",
    Shape::Table(&Table::closed(&[SAMPLING_KEYS, GENERATION_KEYS]).or_camel_case()),
    "Generation settings. They beat the flat keys.",
);
const IMAGES: Key = key("images", Shape::Table(&Table::closed(&[IMAGE_KEYS]).or_camel_case()), "How images are sent.");

/// As a Recipe takes them.
pub const CLOSED_TABLES: &[Key] = &[PARAMETERS, IMAGES];

/// As a saved model takes them.
pub const OPEN_TABLES: &[Key] = &[
    Key {
        shape: Shape::Table(&Table::new(Unknown::Tolerated, &[SAMPLING_KEYS, GENERATION_KEYS]).or_camel_case()),
        ..PARAMETERS
    },
    Key { shape: Shape::Table(&Table::new(Unknown::Tolerated, &[IMAGE_KEYS]).or_camel_case()), ..IMAGES },
];
