//! Names, descriptions, tools and subagents.

use promptls_schemas::kimi_cli::{AGENT, DEFAULT_SUBAGENTS, SPEC, tools};

use promptls_schemas::kimi_code::BUILT_IN_AGENTS;

use super::Conversion;
use crate::Span;
use crate::hosts::kimi_cli::graph::{Agent, ListedTool};
use crate::hosts::kimi_cli::meant_tool;
use crate::paths;
use crate::syntax::{self, Entry, js_trim, yaml};
use crate::wording::code;

#[derive(Clone, Copy)]
pub enum Role<'a> {
    /// With the new names of its subagents.
    Main(&'a [&'a str]),
    /// With its entry in its parent's `subagents`.
    Subagent(&'a Entry),
}

impl Conversion<'_> {
    pub(super) fn subagent_name(&mut self, entry: &Entry, agent: Agent) -> String {
        let name = self.take_name([&entry.key, agent.label(), stem(agent)], "subagent");
        if name != *entry.key {
            let message =
                format!("The subagent {} is now called `{name}`. Change any prompt that names it.", code(&entry.key));
            self.lose(entry.key.span, message);
        }
        name
    }

    pub(super) fn main_name(&mut self, agent: Agent) -> String {
        let written = agent.text("name");
        // A file called `agent.yaml` is named by its folder.
        let by_place = if stem(agent) == "agent" { paths::name(agent.file().place.parent()) } else { stem(agent) };
        let name = self.take_name([written.map_or("", |name| name), by_place], "main");
        if let Some(written) = written.filter(|written| !written.is_empty() && ***written != *name) {
            self.lose(written.span, format!("The agent {} is now called `{name}`.", code(written)));
        }
        name
    }

    /// The first choice that has a kebab-case form, numbered if that is taken.
    fn take_name<const N: usize>(&mut self, choices: [&str; N], fallback: &str) -> String {
        let wanted = choices.into_iter().map(kebab_case).find(|name| !name.is_empty()).unwrap_or(fallback.to_owned());
        let mut names = std::iter::once(wanted.clone()).chain((2..).map(|number| format!("{wanted}-{number}")));
        names.find(|name| self.names.insert(name.clone())).expect("the numbers do not run out")
    }

    pub(super) fn frontmatter(&mut self, agent: Agent, name: &str, role: Role) -> String {
        let place = agent.file().spec().place;
        let is_filled = |text: &&syntax::Text| !js_trim(text).is_empty();
        let when_to_use = agent.text("when_to_use").filter(is_filled);
        let description = match role {
            Role::Main(_) => agent.file().spec().agent.text("description"),
            Role::Subagent(entry) => entry.value.as_table().and_then(|keys| keys.text("description")),
        };
        let description = description.filter(is_filled);
        self.unread_keys(agent, role, description.map(|text| text.span));
        let description = description.or(when_to_use).map(|text| js_trim(text).to_owned()).unwrap_or_else(|| {
            self.lose(place, format!("Kimi Code needs a description, and `{name}` has none. Replace the stand-in."));
            format!("The {name} agent.")
        });

        let mut lines = format!("name: {}\ndescription: {}\n", scalar(name), scalar(&description));
        lines.extend(when_to_use.map(|text| format!("whenToUse: {}\n", scalar(js_trim(text)))));
        if BUILT_IN_AGENTS.contains(&name) {
            lines += "override: true\n";
            let message =
                format!("`{name}` is a built-in agent of Kimi Code, which the new file replaces for every agent.");
            self.lose(if let Role::Subagent(entry) = role { entry.key.span } else { place }, message);
        }
        if let Some((_, model)) = agent.setting("model") {
            self.lose(model.key.span, "`model` is left out: an agent file cannot choose its model.");
        }
        let (loaded, excluded) = self.tools(agent, role);
        lines += &list("tools", &loaded);
        lines.extend((!excluded.is_empty()).then(|| list("disallowedTools", &excluded)));
        match (role, agent.setting("subagents")) {
            (Role::Main(_), _) if !loaded.contains(&"Agent") => {}
            (Role::Main(_), None) if agent.extends_default() => lines += &list("subagents", DEFAULT_SUBAGENTS),
            (Role::Main(names), _) => lines += &list("subagents", names),
            // Those that it inherits from the main agent are migrated with that.
            (Role::Subagent(_), Some((file, entry))) => {
                let is_mains =
                    self.host.graph.agent(0).setting("subagents").is_some_and(|(main, _)| std::ptr::eq(main, file));
                if !is_mains && !file.subagents.is_empty() {
                    self.lose(
                        entry.key.span,
                        "These subagents are left out: in Kimi CLI a subagent could not launch any.",
                    );
                }
            }
            (Role::Subagent(_), None) => {}
        }
        lines
    }

    /// Kimi Code's names for the tools that the agent loads, and for those that it excludes.
    fn tools(&mut self, agent: Agent, role: Role) -> (Vec<&'static str>, Vec<&'static str>) {
        let (mut loaded, mut excluded) = (Vec::new(), Vec::new());
        for ListedTool { path, text, is_excluded } in agent.tools() {
            let is_own = path.starts_with("kimi_cli.") || !path.contains(':');
            let tool = meant_tool(&path).filter(|(_, is_certain)| is_own && *is_certain);
            match tool.and_then(|(tool, _)| tool.successor) {
                // Only the main agent could use it, and in Kimi Code any agent that has it can.
                Some("Agent") if matches!(role, Role::Subagent(_)) => {}
                Some(name) if is_excluded => excluded.push(name),
                Some(name) if !loaded.contains(&name) => loaded.push(name),
                None if !is_excluded => {
                    let from_default =
                        || agent.chain().next_back().and_then(|last| last.spec().setting("extend")).map(Entry::span);
                    let place = text.map(|text| text.span).or_else(from_default).unwrap_or(agent.file().spec().place);
                    let advice = if is_own { "" } else { " Serve it over MCP instead." };
                    self.lose(
                        place,
                        format!(
                            "The tool {} is left out: Kimi Code has no counterpart.{advice}",
                            code(tools::class(&path))
                        ),
                    );
                }
                _ => {}
            }
        }
        excluded.retain(|name| !loaded.contains(name));
        excluded.dedup();
        // Kimi CLI gave these without a listing; its subagents had no MCP tools.
        loaded.push("Skill");
        loaded.extend(matches!(role, Role::Main(_)).then_some("mcp__*"));
        (loaded, excluded)
    }

    /// Keys that Kimi CLI did not read either, but that their author may want to keep somewhere.
    fn unread_keys(&mut self, agent: Agent, role: Role, used: Option<Span>) {
        let mut unread = Vec::new();
        for file in agent.chain() {
            let root = syntax::parse(&file.document, SPEC.syntax).table();
            let settings = root.table("agent").into_iter().flat_map(|table| table.entries.iter());
            unread.extend(settings.filter(|entry| AGENT.key(&entry.key).is_none()).cloned());
            unread.extend(root.entries.iter().filter(|entry| !matches!(&*entry.key, "agent" | "version")).cloned());
        }
        if let Role::Subagent(Entry { value: syntax::Node::Table(keys), .. }) = role {
            unread.extend(keys.entries.iter().filter(|entry| !matches!(&*entry.key, "path" | "description")).cloned());
        }
        for entry in unread.into_iter().filter(|entry| Some(entry.value.span()) != used) {
            self.lose(entry.key.span, format!("{} is left out. Kimi CLI did not read it either.", code(&entry.key)));
        }
    }
}

fn stem<'a>(agent: Agent<'a>) -> &'a str {
    paths::stem(agent.file().place.name())
}

fn kebab_case(name: &str) -> String {
    let mut spaced = String::new();
    for character in name.chars() {
        let starts_word = character.is_ascii_uppercase() && spaced.ends_with(|last: char| last.is_ascii_lowercase());
        spaced.extend(starts_word.then_some(' '));
        spaced.push(character);
    }
    let words = spaced.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

/// On one line, so that no `---` in the text can close the frontmatter.
fn scalar(text: &str) -> String {
    if yaml::is_plain_string(text) {
        return text.to_owned();
    }
    let escape = |character: char| match crate::wording::is_invisible(character)
        || matches!(character, '\u{fffe}' | '\u{ffff}')
    {
        true => format!("\\u{:04x}", character as u32),
        false => character.to_string(),
    };
    serde_json::Value::from(text).to_string().chars().map(escape).collect()
}

fn list(key: &str, items: &[&str]) -> String {
    let lines: String = items.iter().map(|item| format!("\n  - {}", scalar(item))).collect();
    format!("{key}:{}\n", if items.is_empty() { " []" } else { &lines })
}
