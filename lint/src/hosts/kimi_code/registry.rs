//! Kimi Code's own texts: as `registry sync` read them from an installation, or else as markers.

use std::collections::BTreeMap;

use promptls_schemas::kimi_code::{BUILT_IN_DEFINITIONS, LISTED_BUILT_IN_SKILLS, MAIN_AGENT};
use serde::{Deserialize, Serialize};

use super::HOST;
use crate::Settings;
use crate::agent::{LayerKind, Prompt};
use crate::hosts::session;

/// The version of the stored file.
pub const FORMAT: u32 = 1;

/// Where the plugins' blocks go in the template of `plugin_sections`.
pub const PLUGIN_BLOCKS: &str = "plugin_blocks";

/// The sections that have a second form, by the name under which that form is kept.
pub const SKILLS_SECTION_WITHOUT_TOOL: &str = "skills_section_without_tool";
pub const READ_ONLY_AGENTS_SECTION: &str = "read_only_agents_section";

/// A text that is absent here is shown as a marker.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Texts {
    pub agents: BTreeMap<String, AgentTexts>,
    /// The variables whose values are fixed text, or templates of other variables.
    pub variables: BTreeMap<String, String>,
    /// The line above the list of skills.
    pub skills_heading: String,
    /// The descriptions of the built-in skills, as they are listed.
    pub skills: BTreeMap<String, String>,
    /// The description of `Agent` ends where its list of subagents starts.
    pub tools: BTreeMap<String, ToolTexts>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentTexts {
    /// A template of `${variables}`.
    pub prompt: String,
    /// What its callers are told of it.
    pub description: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolTexts {
    pub description: String,
    /// A JSON schema, on one line.
    pub parameters: String,
}

/// The texts to answer with.
pub(super) struct Registry {
    pub texts: Texts,
    /// Otherwise the texts are an outline, in which `⟦…⟧` stands for each stretch of the host's prose.
    pub is_synced: bool,
    /// Why the stored texts cannot be used.
    pub fault: Option<String>,
}

impl Registry {
    pub fn of(settings: &Settings) -> &Registry {
        settings.cached(|settings| match session::registry::read(settings, HOST, FORMAT) {
            Ok(Some(texts)) => Registry { texts, is_synced: true, fault: None },
            Ok(None) => Registry { texts: outline(), is_synced: false, fault: None },
            Err(why) => Registry { texts: outline(), is_synced: false, fault: Some(why) },
        })
    }

    /// One of [`Registry::texts`] as a prompt.
    pub fn prompt(&self, text: &str) -> Prompt {
        if self.is_synced {
            return Prompt::built_in(text);
        }
        let mut prompt = Prompt::default();
        let mut rest = text;
        while let Some((before, marked)) = rest.split_once('⟦')
            && let Some((what, after)) = marked.split_once('⟧')
        {
            prompt.append(Prompt::framing(before));
            prompt.append(Prompt::marker(what, LayerKind::BUILT_IN));
            rest = after;
        }
        prompt.append(Prompt::framing(rest));
        prompt
    }
}

/// The built-in prompt with a marker for each section, so that all of the user's own text has its place.
fn outline() -> Texts {
    let mut texts = Texts { skills_heading: "⟦skills heading⟧".to_owned(), ..Texts::default() };
    for agent in &BUILT_IN_DEFINITIONS {
        let role = if agent.name == MAIN_AGENT { String::new() } else { format!("⟦role of {}⟧\n\n", agent.name) };
        let coding = if agent.is_read_only { "" } else { "${coding_section}" };
        let prompt = [
            "⟦identity⟧ ${product_name}\n\n",
            &role,
            "⟦communication⟧\n\n⟦tool use⟧\n\n",
            coding,
            "⟦risky actions⟧\n\n${delivering_work_section}⟦context management⟧\n\n",
            "⟦environment⟧\n${os}\n${shell}\n${cwd}\n\n```\n${cwd_listing}\n```\n${additional_dirs_section}\n",
            "${organization_section}${agents_section}${skills_section}${plugin_sections}\n",
        ];
        let description = format!("⟦description of {}⟧", agent.name);
        texts.agents.insert(agent.name.to_owned(), AgentTexts { prompt: prompt.concat(), description });
    }
    let instructions = "⟦project information⟧\n\n```````\n${agents_md}\n```````\n";
    let skills = "\n\n⟦skills⟧\n\n${skills}\n\n";
    let variables = [
        ("product_name", "Kimi Code CLI"),
        ("reply_rendering", "⟦reply_rendering⟧"),
        ("reply_style_guide", "⟦reply_style_guide⟧"),
        ("coding_section", "⟦coding⟧\n\n"),
        ("delivering_work_section", "⟦delivering work⟧\n\n"),
        ("windows_notes", if cfg!(windows) { "\n\n⟦windows_notes⟧\n\n" } else { "" }),
        ("additional_dirs_section", "\n\n⟦additional directories⟧\n\n${additional_dirs_info}\n\n"),
        ("agents_section", instructions),
        (READ_ONLY_AGENTS_SECTION, instructions),
        ("skills_section", skills),
        (SKILLS_SECTION_WITHOUT_TOOL, skills),
        ("plugin_sections", "\n\n⟦plugin instructions⟧\n\n${plugin_blocks}\n\n"),
    ];
    texts.variables = variables.into_iter().map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
    for name in LISTED_BUILT_IN_SKILLS {
        texts.skills.insert(name.to_owned(), format!("⟦description of {name}⟧"));
    }
    texts
}
