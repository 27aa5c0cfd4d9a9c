//! What Kiki's files start from.

use crate::hosts::Skeleton;
use crate::phrase;

pub const SKELETONS: &[Skeleton] = &[
    Skeleton {
        title: phrase!("Kiki profile"),
        patterns: &["agents/**/*.md", "!**/.routes/**", "!README.md"],
        text: "---\nname: ${1:{name}}\ndescription: ${2:What this agent does}\nsystem_prompt_mode: ${3:append}\n---\n\
               ${4:Instructions for this agent.}\n",
    },
    Skeleton {
        title: phrase!("Kiki system prompt"),
        patterns: &["/SYSTEM.md"],
        text: "---\nsystem_prompt_mode: ${1:append}\n---\n${2:Instructions for the main agent.}\n",
    },
    Skeleton {
        title: phrase!("Kiki persona"),
        patterns: &["personas/*/persona.md"],
        text: "---\nname: ${1:{name}}\n---\n${2:Who this persona is.}\n",
    },
    Skeleton {
        title: phrase!("Kiki Recipe"),
        patterns: &["recipe.toml"],
        text: "schema_version = 1\nid = \"${1:{name}}\"\nname = \"${2:{name}}\"\nversion = \"${3:0.1.0}\"\n\n\
               [prompts]\nsystem = { text = \"${4:The system prompt.}\" \\}\n",
    },
    Skeleton {
        title: phrase!("Kiki override file"),
        patterns: &["*.toml", "!recipe.toml", "!config.toml", "!promptls.toml", "!/local.toml", "!/home.toml"],
        text: "schema_version = 1\n\n[fields]\n\"${1:system.language}\" = \"${2:Reply in the user's language.}\"\n",
    },
    Skeleton {
        title: phrase!("Kiki configuration"),
        patterns: &["/config.toml"],
        text: "[prompt.overrides.fields]\n\"${1:system.language}\" = \"${2:Reply in the user's language.}\"\n",
    },
];
