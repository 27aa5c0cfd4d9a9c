//! The built-in texts of the user's Kimi CLI, as `promptls registry sync` stores them.
//!
//! Every later release must read every version of the format.

use std::path::Path;
use std::sync::Arc;

use promptls_schemas::kimi_cli::template::ROLE_ADDITIONAL;
use serde::{Deserialize, Serialize};

use super::graph::{find_file, subagent_path};
use super::skills::SkillFile;
use super::spec::Spec;
use crate::explain::Answer;
use crate::hosts::session;
use crate::syntax::Text;
use crate::wording::code;
use crate::{Document, Host, Settings, Workspace, say};

const VERSION: u32 = 1;

/// Stands in the `Agent` tool's description for the list of subagents.
pub const SUBAGENTS_HOLE: &str = "${BUILTIN_AGENT_TYPES_MD}";

#[derive(Serialize, Deserialize)]
pub struct Texts {
    /// Of this format.
    version: u32,
    pub kimi_cli_version: String,
    pub template: String,
    pub subagents: Vec<SubagentTexts>,
    pub skills: Vec<SkillTexts>,
    pub tools: Vec<ToolTexts>,
}

#[derive(Serialize, Deserialize)]
pub struct SubagentTexts {
    pub name: String,
    pub description: String,
    pub when_to_use: String,
    /// Its `ROLE_ADDITIONAL`.
    pub role: String,
}

#[derive(Serialize, Deserialize)]
pub struct SkillTexts {
    pub name: String,
    pub path: String,
    pub description: String,
}

#[derive(Serialize, Deserialize)]
pub struct ToolTexts {
    pub name: String,
    /// For a tool whose description depends on the model: the capabilities that this one is for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub capabilities: Vec<String>,
    pub description: String,
    pub parameters: serde_json::Value,
}

impl Texts {
    /// All but the tools, from the folder of the installed Python package.
    pub fn read_package(workspace: &Workspace, package: &Path, kimi_cli_version: String) -> Answer<Texts> {
        let read = |folder: &Path, name: &str| match find_file(workspace, folder, name) {
            Some(place) => Ok(workspace.read(&place)),
            None => Err(say!("{path} does not exist.", path = code(folder.join(name).to_string_lossy()))),
        };
        let owned = |text: Option<&Text>| text.map(|text| text.to_string()).unwrap_or_default();
        let folder = package.join("agents").join("default");
        let template = read(&folder, "system.md")?.text.to_string();

        let mut subagents = Vec::new();
        let default = read(&folder, "agent.yaml")?;
        for entry in Spec::of(&default).agent.table("subagents").iter().flat_map(|table| table.entries.iter()) {
            let document = read(&folder, &owned(subagent_path(entry)))?;
            let spec = Spec::of(&document);
            subagents.push(SubagentTexts {
                name: entry.key.to_string(),
                description: owned(entry.value.as_table().and_then(|keys| keys.text("description"))),
                when_to_use: owned(spec.agent.text("when_to_use")),
                role: owned(spec.arguments.get(ROLE_ADDITIONAL).and_then(|role| role.value.as_text())),
            });
        }

        let mut skills = Vec::new();
        let root = workspace.find_folder(&package.join("skills")).map(|root| workspace.entries(&root));
        for folder in root.iter().flat_map(|entries| entries.iter()) {
            let Ok(document) = read(&folder.path, "SKILL.md") else { continue };
            let file = SkillFile::of(&document);
            skills.push(SkillTexts {
                name: file.name.as_deref().unwrap_or(folder.name()).to_owned(),
                path: document.path.display().to_string(),
                description: super::skills::description(&document, folder.name()).text(),
            });
        }
        Ok(Texts { version: VERSION, kimi_cli_version, template, subagents, skills, tools: Vec::new() })
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("it holds plain data") + "\n"
    }
}

pub(super) struct Registry {
    pub texts: Texts,
    pub template: Arc<Document>,
}

impl Registry {
    /// None before the first sync, and a sentence for a file that cannot be used.
    pub fn of(settings: &Settings) -> &Answer<Option<Registry>> {
        settings.cached(|settings| {
            let texts = session::registry::read::<Texts>(settings, Host::KimiCli, VERSION)?;
            Ok(texts.map(|texts| Registry { template: Arc::new(Document::of(&texts.template)), texts }))
        })
    }
}
