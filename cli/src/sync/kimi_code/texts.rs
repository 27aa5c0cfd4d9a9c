//! Turning what the probes captured back into templates.

use promptls_lint::hosts::kimi_code::registry::{
    AgentTexts, PLUGIN_BLOCKS, READ_ONLY_AGENTS_SECTION, SKILLS_SECTION_WITHOUT_TOOL, Texts, ToolTexts,
};
use promptls_schemas::kimi_code::{BUILT_IN_DEFINITIONS, TOOLS};

use super::probe::{PLUGIN_BLOCK, Probe, Probes};

const FIXED_TEXTS: [&str; 6] = [
    "product_name",
    "reply_rendering",
    "reply_style_guide",
    "coding_section",
    "delivering_work_section",
    "windows_notes",
];

/// Each section, with the variable that it wraps.
const SECTIONS: [(&str, &str); 3] = [
    ("additional_dirs_section", "additional_dirs_info"),
    ("agents_section", "agents_md"),
    ("skills_section", "skills"),
];

/// What a built-in prompt is made of, the outermost first.
const PARTS: [&str; 13] = [
    "additional_dirs_section",
    "agents_section",
    "skills_section",
    "plugin_sections",
    "coding_section",
    "delivering_work_section",
    "reply_rendering",
    "windows_notes",
    "agents_md",
    "cwd_listing",
    "cwd",
    "shell",
    "product_name",
];

pub fn extract(probes: &Probes) -> Texts {
    let mut texts = Texts::default();
    add_variables(&mut texts, probes);
    add_skills(&mut texts, probes.full.value("skills"));
    for tool in probes.other.tools.iter().chain(&probes.full.tools) {
        let tool_texts = ToolTexts { description: tool.description.clone(), parameters: tool.parameters.to_string() };
        texts.tools.insert(tool.name.clone(), tool_texts);
    }
    let subagent_list = take_subagent_list(&mut texts);
    for agent in &BUILT_IN_DEFINITIONS {
        let captured = probes.subagents.get(agent.name).map_or(probes.full.value("base_prompt"), String::as_str);
        let mut prompt = template(captured, probes);
        if agent.is_read_only
            && let Some(section) = read_only_section(&prompt)
        {
            prompt = prompt.replace(&section, &variable("agents_section"));
            texts.variables.insert(READ_ONLY_AGENTS_SECTION.to_owned(), section);
        }
        let description = description_in(&subagent_list, agent.name).unwrap_or_default().to_owned();
        texts.agents.insert(agent.name.to_owned(), AgentTexts { prompt, description });
    }
    texts
}

fn add_variables(texts: &mut Texts, Probes { full, other, .. }: &Probes) {
    let mut add = |name: &str, text: String| drop(texts.variables.insert(name.to_owned(), text));
    for name in FIXED_TEXTS.into_iter().filter(|name| other.values.contains_key(*name)) {
        add(name, other.value(name).to_owned());
    }
    let around =
        |probe: &Probe, section: &str, content: &str| named(probe.value(section), probe.value(content), content);
    for (section, content) in SECTIONS {
        add(section, around(full, section, content));
    }
    add(SKILLS_SECTION_WITHOUT_TOOL, around(other, "skills_section", "skills"));
    add("plugin_sections", named(full.value("plugin_sections"), PLUGIN_BLOCK, PLUGIN_BLOCKS));
}

/// `listing` has a heading, one group, and an entry for each built-in skill.
fn add_skills(texts: &mut Texts, listing: &str) {
    texts.skills_heading = listing.lines().next().unwrap_or_default().to_owned();
    for entry in listing.split("\n- ").skip(1) {
        if let Some((name, description)) = entry.split_once(": ") {
            texts.skills.insert(name.to_owned(), description.to_owned());
        }
    }
}

/// Cuts the list of subagents from the end of the `Agent` tool's description.
fn take_subagent_list(texts: &mut Texts) -> String {
    let Some(ToolTexts { description, .. }) = texts.tools.get_mut(TOOLS.delegation) else { return String::new() };
    let start =
        BUILT_IN_DEFINITIONS.iter().filter_map(|agent| description.rfind(&format!("\n- {}: ", agent.name))).min();
    description.split_off(start.unwrap_or(description.len()))
}

fn description_in<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    let (_, entry) = list.split_once(&format!("\n- {name}: "))?;
    Some(entry.split_once("\n  Tools: ")?.0)
}

/// A captured prompt with each variable's name in place of its value.
fn template(captured: &str, Probes { full, other, .. }: &Probes) -> String {
    let mut text = named(captured, other.value("skills_section"), "skills_section");
    for name in PARTS {
        text = named(&text, full.value(name), name);
    }
    // The prose may name a system too. The one that is meant stands just before the shell.
    let system = full.value("os");
    if let Some(at) = text.find(&variable("shell")).and_then(|shell| text[..shell].rfind(system)) {
        text.replace_range(at..at + system.len(), &variable("os"));
    }
    text
}

/// The form of the AGENTS.md section that stands between its neighbours in a read-only agent's template.
fn read_only_section(template: &str) -> Option<String> {
    let (_, rest) = template.split_once("${additional_dirs_section}\n")?;
    let (section, _) = rest.split_once("${skills_section}")?;
    section.contains("${agents_md}").then(|| section.to_owned())
}

fn named(text: &str, value: &str, name: &str) -> String {
    if value.is_empty() { text.to_owned() } else { text.replace(value, &variable(name)) }
}

fn variable(name: &str) -> String {
    format!("${{{name}}}")
}
