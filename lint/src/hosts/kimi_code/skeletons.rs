//! What Kimi Code's files start from.

use crate::hosts::Skeleton;
use crate::phrase;

pub const SKELETONS: &[Skeleton] = &[
    Skeleton {
        title: phrase!("Kimi Code agent"),
        patterns: &["agents/**/*.md", "!README.md"],
        text: "---\nname: ${1:{name}}\ndescription: ${2:What this agent does}\n---\n\\${base_prompt\\}\n\n\
               ${3:Instructions for this agent.}\n",
    },
    Skeleton {
        title: phrase!("Kimi Code system prompt"),
        patterns: &["/SYSTEM.md"],
        text: "\\${base_prompt\\}\n\n${1:Instructions for the main agent.}\n",
    },
    Skeleton {
        title: phrase!("Kimi Code plugin"),
        patterns: &["kimi.plugin.json", "plugin.json"],
        text: "{\n  \"name\": \"${1:{name}}\",\n  \"description\": \"${2:What this plugin adds}\"\n\\}\n",
    },
];
