//! Descriptions, tools and subagents.

use promptls_schemas::kimi_cli::{AGENT, SPEC, agents, tools};
use promptls_schemas::kimi_code::built_in_agent;
use promptls_schemas::{Syntax, YamlDialect};

use super::Conversion;
use crate::hosts::kimi_cli::merged::{ListedTool, MergedSpec};
use crate::hosts::kimi_cli::tool_paths::{is_custom, meant_tool};
use crate::syntax::{self, Entry, Text, js_trim, spelling};
use crate::wording::code;
use crate::{Span, say};

#[derive(Clone, Copy)]
pub enum Role<'a> {
    /// With the new names of its subagents.
    Main(&'a [&'a str]),
    /// With its entry in its parent's `subagents`.
    Subagent { entry: &'a Entry, parent: MergedSpec<'a> },
}

/// By Kimi Code's names.
#[derive(Default)]
struct ToolNames {
    loaded: Vec<&'static str>,
    excluded: Vec<&'static str>,
}

impl Conversion<'_> {
    pub(super) fn frontmatter(&mut self, agent: MergedSpec, name: &str, role: Role) -> String {
        let head = agent.file().spec().head;
        let is_filled = |text: &Text| !js_trim(text).is_empty();
        let when_to_use = agent.text("when_to_use").cloned().filter(is_filled);
        let described_in = match role {
            Role::Main(_) => syntax::parse(&agent.file().document, SPEC.syntax).table().table("agent").cloned(),
            Role::Subagent { entry, .. } => entry.value.as_table().cloned(),
        };
        let description = described_in.and_then(|keys| keys.text("description").cloned()).filter(is_filled);
        self.unread_keys(agent, role, description.as_ref().map(|text| text.span));
        let description = match description.as_ref().or(when_to_use.as_ref()) {
            Some(text) => js_trim(text).to_owned(),
            None => {
                let name_shown = code(name);
                self.lose(
                    head,
                    say!(
                        "Kimi Code needs a description, and {name} has none. Replace the stand-in.",
                        name = name_shown
                    ),
                );
                format!("The {name} agent.")
            }
        };

        let mut lines = format!("name: {}\ndescription: {}\n", scalar(name), scalar(&description));
        if let Some(text) = when_to_use {
            lines += &format!("whenToUse: {}\n", scalar(js_trim(&text)));
        }
        if built_in_agent(name).is_some() {
            lines += "override: true\n";
            let message = say!(
                "{name} is a built-in agent of Kimi Code, which the new file replaces for every agent.",
                name = code(name)
            );
            self.lose(if let Role::Subagent { entry, .. } = role { entry.key.span } else { head }, message);
        }
        if let Some(model) = agent.setting("model") {
            self.lose(model.entry.key.span, say!("`model` is left out: an agent file cannot choose its model."));
        }
        let ToolNames { loaded, excluded } = self.tools(agent, role);
        lines += &list("tools", &loaded);
        if !excluded.is_empty() {
            lines += &list("disallowedTools", &excluded);
        }
        match role {
            Role::Main(_) if !loaded.contains(&tools::AGENT) => {}
            Role::Main(_) if agent.has_default_subagents() => lines += &list("subagents", &agents::subagent_names()),
            Role::Main(names) => lines += &list("subagents", names),
            Role::Subagent { parent, .. } => self.nested_subagents(agent, parent),
        }
        lines
    }

    /// Those that it inherits from the main agent are migrated with that.
    fn nested_subagents(&mut self, agent: MergedSpec, parent: MergedSpec) {
        let Some(own) = agent.setting("subagents") else { return };
        let is_parents = parent.setting("subagents").is_some_and(|list| std::ptr::eq(list.file, own.file));
        if !is_parents && !own.file.subagents.is_empty() {
            self.lose(
                own.entry.key.span,
                say!("These subagents are left out: in Kimi CLI a subagent could not launch any."),
            );
        }
    }

    fn tools(&mut self, agent: MergedSpec, role: Role) -> ToolNames {
        let mut names = ToolNames::default();
        let is_main = matches!(role, Role::Main(_));
        for ListedTool { path, text, is_excluded } in agent.tools() {
            let meant = if is_custom(&path) { None } else { meant_tool(&path).filter(|meant| meant.is_certain) };
            match meant.and_then(|meant| meant.tool.successor) {
                // Only the main agent could use it, and in Kimi Code any agent that has it can.
                Some(tools::AGENT) if !is_main => {}
                Some(name) => {
                    let list = if is_excluded { &mut names.excluded } else { &mut names.loaded };
                    if !list.contains(&name) {
                        list.push(name);
                    }
                }
                None if is_excluded => {}
                None => self.lose_tool(agent, &path, text),
            }
        }
        names.excluded.retain(|name| !names.loaded.contains(name));
        // Kimi CLI gave these without a listing; its subagents had no MCP tools.
        names.loaded.push("Skill");
        if is_main {
            names.loaded.push("mcp__*");
        }
        names
    }

    fn lose_tool(&mut self, agent: MergedSpec, path: &str, written: Option<&Text>) {
        let from_default = || agent.chain().next_back()?.spec().setting("extend").map(Entry::span);
        let place = written.map(|text| text.span).or_else(from_default).unwrap_or(agent.file().spec().head);
        let tool = code(tools::class(path));
        let message = if is_custom(path) {
            say!("The tool {tool} is left out: Kimi Code has no counterpart. Serve it over MCP instead.", tool)
        } else {
            say!("The tool {tool} is left out: Kimi Code has no counterpart.", tool)
        };
        self.lose(place, message);
    }

    /// Keys that Kimi CLI did not read either, but that their author may want to keep somewhere.
    fn unread_keys(&mut self, agent: MergedSpec, role: Role, used: Option<Span>) {
        let mut unread = Vec::new();
        for file in agent.chain() {
            let root = syntax::parse(&file.document, SPEC.syntax).table();
            let settings = root.table("agent").into_iter().flat_map(|table| table.entries.iter());
            unread.extend(settings.filter(|entry| AGENT.key(&entry.key).is_none()).cloned());
            unread.extend(root.entries.iter().filter(|entry| !matches!(&*entry.key, "agent" | "version")).cloned());
        }
        if let Role::Subagent { entry, .. } = role
            && let Some(keys) = entry.value.as_table()
        {
            unread.extend(keys.entries.iter().filter(|entry| !matches!(&*entry.key, "path" | "description")).cloned());
        }
        for entry in unread.into_iter().filter(|entry| Some(entry.value.span()) != used) {
            self.lose(
                entry.key.span,
                say!("{key} is left out. Kimi CLI did not read it either.", key = code(&entry.key)),
            );
        }
    }
}

/// On one line, so that no `---` in the text can close the frontmatter.
fn scalar(text: &str) -> String {
    spelling::string(text, Syntax::Frontmatter(YamlDialect::JsYaml))
}

fn list(key: &str, items: &[&str]) -> String {
    let lines: String = items.iter().map(|item| format!("\n  - {}", scalar(item))).collect();
    format!("{key}:{}\n", if items.is_empty() { " []" } else { &lines })
}
