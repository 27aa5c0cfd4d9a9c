//! What Kimi CLI's files start from.

use crate::hosts::Skeleton;
use crate::phrase;

pub const SKELETONS: &[Skeleton] = &[Skeleton {
    title: phrase!("Kimi CLI agent spec"),
    patterns: &["*.yaml", "*.yml"],
    text: "version: 1\nagent:\n  extend: default\n  name: ${1:{name}}\n  system_prompt_args:\n    \
               ROLE_ADDITIONAL: ${2:Instructions for this agent.}\n",
}];
