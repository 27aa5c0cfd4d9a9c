//! The faults of a plugin's manifest, its commands and its prompt.

use promptls_schemas::kimi_code::SKILLS;
use promptls_schemas::kimi_code::plugin::{COMMAND, MANIFEST, PROMPT, PROMPT_BYTES};

use super::{hooks, manifest_paths};
use crate::fault::{Cause, Wording};
use crate::hosts::family::frontmatter;
use crate::hosts::family::layout::Root;
use crate::hosts::family::scope::{Scope, Standing};
use crate::hosts::family::skills::SkillCatalog;
use crate::hosts::kimi_code::plugins::{PathKey, Plugin};
use crate::suggest::{Near, did_you_mean, nearest};
use crate::syntax::Text;
use crate::wording::code;
use crate::{Document, Fault, Span, Workspace, rules, say, shape};

pub fn check(workspace: &Workspace, plugin: &Plugin) -> Vec<Fault> {
    let document = workspace.document(plugin.manifest);
    let mut faults = shape::verdict(&document, &MANIFEST).faults.clone();
    faults.extend(manifest_paths::check(plugin));
    faults.extend(hooks::check(plugin.keys.items("hooks")));
    faults.extend(oversized_prompts(workspace, plugin));
    faults.extend(hidden_manifest(workspace, plugin, &document));
    // Skills that are not found are the cause of a `sessionStart` that finds none.
    faults.extend(unnamed_skills(workspace, plugin, &document).or_else(|| session_start(workspace, plugin)));
    let texts =
        plugin.commands.iter().map(|&file| (file, &COMMAND)).chain(plugin.prompt_file.map(|file| (file, &PROMPT)));
    for (file, kind) in texts {
        faults.extend(shape::syntax_verdict(&workspace.document(file), kind).faults.iter().cloned());
    }
    faults
}

fn oversized_prompts(workspace: &Workspace, plugin: &Plugin) -> Vec<Fault> {
    let mut sizes = Vec::new();
    if let Some(inline) = plugin.inline_prompt() {
        sizes.push(("systemPrompt", inline.len()));
    }
    if let Some(file) = plugin.prompt_file {
        sizes.push((PathKey::Prompt.name(), workspace.document(file).text.len()));
    }
    let mut faults = Vec::new();
    for (key, size) in sizes {
        if size > PROMPT_BYTES
            && let Some(entry) = plugin.keys.entry(key)
        {
            faults.push(Fault::new(&rules::INVALID_VALUE, entry.key.span, PluginFault::Oversized { size }));
        }
    }
    faults
}

fn hidden_manifest(workspace: &Workspace, plugin: &Plugin, first: &Document) -> Option<Fault> {
    let hidden = workspace.document(plugin.hidden_manifest?);
    let value = |document: &Document| serde_json::from_str::<serde_json::Value>(&document.text).ok();
    let is_same = hidden.text == first.text || value(&hidden).is_some_and(|hidden| Some(hidden) == value(first));
    if is_same {
        return None;
    }
    Some(Fault::new(&rules::NEVER_LOADED, hidden.first_line(), PluginFault::Hidden { by: first.first_line() }))
}

fn unnamed_skills(workspace: &Workspace, plugin: &Plugin, manifest: &Document) -> Option<Fault> {
    let is_meant = |key: &str| key == "skills" || nearest(key, ["skills"]).is_some();
    if plugin.keys.damaged || plugin.keys.entries.iter().any(|entry| is_meant(&entry.key)) {
        return None;
    }
    let folder = workspace.find_folder(&plugin.root.path.join("skills"))?;
    let root = Root { folder, standing: Standing::everywhere(Scope::Plugin), named_by: None };
    let unnamed = SkillCatalog::unchecked(vec![root], &SKILLS);
    if !unnamed.skills(workspace).all().iter().any(|skill| skill.kind == SKILLS.in_folder) {
        return None;
    }
    Some(Fault::new(&rules::NEVER_LOADED, manifest.first_line(), PluginFault::UnnamedSkills))
}

fn session_start(workspace: &Workspace, plugin: &Plugin) -> Option<Fault> {
    let name = plugin.keys.table("sessionStart")?.text("skill")?.trimmed();
    let skills = plugin.skills.skills(workspace);
    let may_be_lost = plugin.is_refused || plugin.bad_paths.iter().any(|path| path.key == PathKey::Skills);
    if name.is_empty() || may_be_lost || skills.find(&name.to_lowercase(), None).is_some() {
        return None;
    }
    let near = match name.split_once(':') {
        Some((_, bare)) if skills.find(&bare.to_lowercase(), None).is_some() => {
            Some(Near { name: bare.to_owned(), is_certain: false })
        }
        _ => nearest(&name, skills.all().iter().map(|skill| skill.name.text.as_str())),
    };
    Some(Fault::new(&rules::INEFFECTIVE_SETTING, name.span, PluginFault::UnknownSkill { name, near }))
}

#[derive(Debug)]
enum PluginFault {
    Oversized { size: usize },
    Hidden { by: Span },
    UnnamedSkills,
    UnknownSkill { name: Text, near: Option<Near> },
}

impl Cause for PluginFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        match self {
            PluginFault::Oversized { size } => Wording::new(say!(
                "This text has {size} bytes and the limit is {most}, so Kimi Code drops all of it. Shorten it, or move part of it into a skill.",
                size, most = PROMPT_BYTES
            )),
            PluginFault::Hidden { by } => Wording::new(say!(
                "Kimi Code reads only `kimi.plugin.json` where there is one, and this manifest differs from it. Merge the two, and remove one."
            ))
            .label(*by, say!("this one wins")),
            PluginFault::UnnamedSkills => Wording::new(say!(
                "This manifest has no `skills` key, and Kimi Code does not find `skills/` by itself, so it loads none of the skills there. Add `\"skills\": \"./skills/\"`."
            ))
            .fix(frontmatter::set_key(&workspace.document(span.file), &MANIFEST, "skills", "./skills/")),
            PluginFault::UnknownSkill { name, near } => {
                let wording = Wording::new(say!(
                    "This plugin has no skill named {name}, so nothing is sent as a session starts.",
                    name = code(name)
                ));
                match near {
                    Some(near) => wording.and(did_you_mean(Some(near))).fix(name.replace_with(&near.name)),
                    None => wording.and(say!("Give the `name` of one of its skills.")),
                }
            }
        }
    }
}
