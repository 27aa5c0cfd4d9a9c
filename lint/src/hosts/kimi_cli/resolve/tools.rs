//! The tools that are sent to the model, and what it is told of each.

use promptls_schemas::kimi_cli::agents::{self, BuiltInAgent};
use promptls_schemas::kimi_cli::tools::{self, Tool};
use rustc_hash::FxHashSet;

use super::{Definition, Resolver, values};
use crate::Span;
use crate::agent::{Capability, LayerKind, Prompt, Source, Status};
use crate::hosts::kimi_cli::config::Media;
use crate::hosts::kimi_cli::merged::{ListedTool, MergedSpec, strings};
use crate::hosts::kimi_cli::registry::SUBAGENTS_HOLE;
use crate::hosts::kimi_cli::{layers, python};
use crate::syntax::{Entry, Text};

#[derive(Default)]
pub struct Toolset {
    pub sent: Vec<Capability>,
    /// The paths that the host imports, in order.
    pub loaded: Vec<String>,
    pub withheld: Vec<WithheldTool>,
}

/// A tool that is listed and not sent.
pub struct WithheldTool {
    pub name: String,
    /// Where it is listed, unless by the built-in agent.
    pub span: Option<Span>,
    pub why: Withheld,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Withheld {
    Excluded,
    NoSearchService,
    TextOnlyModel,
}

impl Resolver<'_> {
    pub fn tools(&self) -> Toolset {
        let config = self.host.configs.settings();
        let alias = self.model().text.map(|alias| alias.text());
        let media = config.zip(alias).map(|(config, alias)| config.media(&alias)).unwrap_or_default();
        let has_search = config.is_some_and(|config| config.has_search_service());
        let listed = match self.definition {
            Definition::Spec(spec) => spec.tools(),
            Definition::BuiltIn(agent) => {
                let listed = |tool: &Tool| ListedTool { path: tool.path().into(), text: None, is_excluded: false };
                agent.tools().into_iter().map(listed).collect()
            }
        };
        let list = self.definition.spec().and_then(MergedSpec::tool_list);

        let mut toolset = Toolset::default();
        let mut names = FxHashSet::default();
        for ListedTool { path, text, is_excluded } in listed {
            let built_in = tools::find(&path).map(Tool::class);
            let name = built_in.unwrap_or(tools::class(&path)).to_owned();
            let why = match built_in {
                _ if is_excluded => Some(Withheld::Excluded),
                Some(tools::SEARCH) if !has_search => Some(Withheld::NoSearchService),
                Some(tools::READ_MEDIA) if media == Media::default() => Some(Withheld::TextOnlyModel),
                _ => None,
            };
            if !is_excluded {
                toolset.loaded.push(path.to_string());
            }
            if let Some(why) = why {
                toolset.withheld.push(WithheldTool { name, span: text.map(|text| text.span), why });
            } else if names.insert(name.clone()) {
                let source = match list.zip(text) {
                    Some((list, text)) => Source {
                        layer: self.layer(list),
                        status: Status::Effective,
                        span: Some(text.span),
                        value: None,
                    },
                    None => values::built_in(None),
                };
                let description = match built_in {
                    Some(class) => self.description(class, media),
                    None => Prompt::marker("custom tool", LayerKind::RUN_TIME),
                };
                toolset.sent.push(Capability { name: name.into(), description, chain: vec![source] });
            }
        }
        toolset
    }

    /// With its parameters, which the model is told too.
    fn description(&self, class: &str, media: Media) -> Prompt {
        let mut all = self.registry.into_iter().flat_map(|registry| &registry.texts.tools);
        let synced = all.find(|texts| {
            let takes = |capability: &str| texts.capabilities.iter().any(|known| known == capability);
            let made_for = Media { images: takes("image_in"), video: takes("video_in") };
            texts.name == class && (texts.capabilities.is_empty() || made_for == media)
        });
        let Some(texts) = synced else {
            let marker = Prompt::marker(class, LayerKind::BUILT_IN);
            return if class == tools::AGENT { Prompt::join([marker, self.subagent_list()], "\n\n") } else { marker };
        };
        let description = match texts.description.split_once(SUBAGENTS_HOLE) {
            Some((before, after)) => {
                Prompt::join([Prompt::built_in(before), self.subagent_list(), Prompt::built_in(after)], "")
            }
            None => Prompt::built_in(&texts.description),
        };
        Prompt::join([description, Prompt::built_in(texts.parameters.to_string())], "\n\n")
    }

    /// The lines of the `Agent` tool's description that tell of the subagents.
    fn subagent_list(&self) -> Prompt {
        match self.definition.spec() {
            Some(spec) if !spec.has_default_subagents() => {
                let lines = spec
                    .subagents()
                    .filter_map(|(entry, subagent)| Some(self.listed_subagent(spec, entry, subagent?)?.line()));
                Prompt::join(lines, "\n")
            }
            _ => Prompt::join(agents::SUBAGENTS.iter().map(|agent| self.built_in_subagent(agent).line()), "\n"),
        }
    }

    fn listed_subagent(&self, parent: MergedSpec, entry: &Entry, subagent: MergedSpec) -> Option<SubagentLine> {
        let listing = self.layer(parent.setting("subagents")?);
        let own = |key: &'static str| {
            let setting = subagent.setting(key)?;
            let text = setting.entry.value.as_text().filter(|text| !text.is_empty())?;
            Some(Prompt::written(text.clone(), layers::SPEC.named(setting.file.place.name())))
        };
        let allowed = subagent.allowed_tools().map(|list| strings(list.entry).map(|path| tools::class(path)).collect());
        Some(SubagentLine {
            name: Prompt::written(entry.key.clone(), listing.clone()),
            description: Prompt::written(Text::clone(entry.value.as_table()?.text("description")?), listing),
            tools: tool_summary(allowed),
            model: own("model"),
            when_to_use: own("when_to_use"),
        })
    }

    fn built_in_subagent(&self, agent: &BuiltInAgent) -> SubagentLine {
        let marker = |what: &str| Prompt::marker(what, LayerKind::BUILT_IN);
        let texts = self.subagent_texts(agent.name);
        SubagentLine {
            name: Prompt::built_in(agent.name),
            description: texts.map_or_else(|| marker("description"), |texts| Prompt::built_in(&texts.description)),
            tools: tool_summary(Some(agent.tools().into_iter().map(Tool::class).collect())),
            model: None,
            when_to_use: Some(texts.map_or_else(|| marker("guidance"), |texts| Prompt::built_in(&texts.when_to_use))),
        }
    }
}

struct SubagentLine {
    name: Prompt,
    description: Prompt,
    tools: String,
    model: Option<Prompt>,
    when_to_use: Option<Prompt>,
}

impl SubagentLine {
    fn line(self) -> Prompt {
        let part = format!("subagent {}", self.name.text());
        let mut pieces = vec![
            Prompt::framing("- `"),
            self.name,
            Prompt::framing("`: "),
            self.description,
            Prompt::framing(format!(" (Tools: {}, Model: ", self.tools)),
            self.model.unwrap_or_else(|| Prompt::framing("inherit")),
            Prompt::framing(", Background: yes)."),
        ];
        if let Some(guidance) = self.when_to_use {
            pieces.extend([Prompt::framing(" When to use: "), on_one_line(&guidance)]);
        }
        Prompt::join(pieces, "").in_part(part)
    }
}

/// Only `allowed_tools` is told of, and exclusions are not taken out of it.
fn tool_summary(allowed: Option<Vec<&str>>) -> String {
    let Some(mut classes) = allowed else { return "*".to_owned() };
    let mut seen = FxHashSet::default();
    classes.retain(|class| seen.insert(*class));
    if classes.is_empty() { "(none)".to_owned() } else { classes.join(", ") }
}

/// Trimmed, with one space for each run of white space.
fn on_one_line(prompt: &Prompt) -> Prompt {
    let trimmed = prompt.slice(python::stripped_range(&prompt.text()));
    let text = trimmed.text();
    let mut gaps = Vec::new();
    let mut at = 0;
    while let Some(found) = text[at..].find(python::is_space) {
        let start = at + found;
        at = text.len() - text[start..].trim_start_matches(python::is_space).len();
        if &text[start..at] != " " {
            gaps.push((start..at, Prompt::framing(" ")));
        }
    }
    trimmed.splice(gaps)
}
