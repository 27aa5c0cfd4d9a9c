//! What the names in a file refer to, and what could be written in their place.

use promptls_schemas::kimi_cli::tools;
use promptls_schemas::shape::Meaning;
use promptls_schemas::{Body, FileKind};

use super::Answers;
use crate::hosts::kimi_cli::config::Config;
use crate::hosts::kimi_cli::graph::find_file;
use crate::hosts::kimi_cli::merged::MergedSpec;
use crate::hosts::kimi_cli::skills::description;
use crate::hosts::kimi_cli::template::{self, Template};
use crate::hosts::{Candidate, HostModel, Referent};
use crate::locale::{self, translate};
use crate::mention::{self, Mention};
use crate::syntax::{Entry, Text};
use crate::wording::{all_of, code};
use crate::{Document, Span, Workspace, say};

pub fn collect(document: &Document, kind: &FileKind) -> Vec<Mention> {
    if kind.body != Body::Jinja {
        return mention::collect(document, kind);
    }
    let template = Template::of(document);
    let mention = |meaning, name: &Text| {
        let declares = meaning == Meaning::Variable && template.locals.get(&**name) == Some(&name.span);
        Mention { meaning, name: name.clone(), declares, path: Vec::new(), value: None }
    };
    let variables = template.names.iter().filter(|name| !name.is_empty()).map(|name| mention(Meaning::Variable, name));
    variables.chain(template.loads.iter().map(|name| mention(Meaning::Path, name))).collect()
}

fn described(definition: Option<Span>, description: String) -> Option<Referent> {
    Some(Referent { definition, description, value: None })
}

impl Answers {
    pub(super) fn referent_of(&self, workspace: &Workspace, mention: &Mention) -> Option<Referent> {
        let (file, name) = (mention.name.span.file, &*mention.name);
        match mention.meaning {
            Meaning::Variable => self.variable_referent(workspace, file, name),
            Meaning::Path if name == "default" && mention.keys().next_back() == Some("extend") => described(
                None,
                say!(
                    "Kimi CLI's built-in agent: its prompt, 17 tools, and the subagents `coder`, `explore` and `plan`."
                ),
            ),
            Meaning::Path => {
                let find = if mention.path.is_empty() { template::locate } else { find_file };
                let target = workspace.read(&find(workspace, &self.base_folder(workspace, mention)?, name)?);
                let card = self.host.graph.specs_in(target.id).next().map(|spec| card(workspace, spec));
                described(Some(target.span(0..0)), card.unwrap_or_else(|| code(workspace.settings.show(&target.path))))
            }
            Meaning::Tool => described(None, translate(tools::find(name)?.doc).to_owned()),
            Meaning::Model | Meaning::Provider => {
                let entry = self.siblings(workspace, mention).into_iter().find(|entry| entry.key.value == name)?;
                described(Some(entry.key.span), describe_entry(&entry))
            }
            Meaning::Agent => {
                let listed = self.host.graph.specs_in(file).flat_map(|spec| &spec.file().subagents);
                let spec =
                    listed.filter(|subagent| subagent.entry.key.value == name).find_map(|subagent| subagent.spec);
                let mut sentences = vec![say!("A subagent type, as the `Agent` tool names it.")];
                sentences.extend(spec.map(|index| card(workspace, self.host.graph.spec(index))));
                described(Some(mention.name.span), locale::paragraph(sentences))
            }
            Meaning::Skill => {
                described(Some(mention.name.span), code(description(&workspace.document(file), name).text()))
            }
            _ => None,
        }
    }

    pub(super) fn candidates_for(&self, workspace: &Workspace, mention: &Mention) -> Vec<Candidate> {
        let file = mention.name.span.file;
        let tool = |path: &str| match tools::find(path) {
            Some(tool) => Candidate::new(path, translate(tool.doc)),
            None => Candidate::new(path, say!("A custom tool.")),
        };
        match (mention.meaning, mention.keys().next_back()) {
            (Meaning::Variable, _) => self.variable_candidates(workspace, file),
            (Meaning::Path, Some("extend")) => vec![Candidate::new("default", say!("Kimi CLI's built-in agent."))],
            (Meaning::Tool, Some("exclude_tools"))
                if let Some(spec) = self.host.graph.specs_in(file).find(|spec| !spec.tools().is_empty()) =>
            {
                spec.tools().iter().map(|listed| tool(&listed.path)).collect()
            }
            (Meaning::Tool, _) => tools::offered().iter().map(|offered| tool(&offered.path())).collect(),
            (Meaning::Model | Meaning::Provider, _) => {
                let entries = self.siblings(workspace, mention);
                entries.iter().map(|entry| Candidate::new(&*entry.key, describe_entry(entry))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The entries that declare the models, providers or subagents among which `mention` names one.
    pub(super) fn siblings(&self, workspace: &Workspace, mention: &Mention) -> Vec<Entry> {
        let file = mention.name.span.file;
        if mention.meaning == Meaning::Agent {
            let listed = self.host.graph.specs_in(file).flat_map(|spec| &spec.file().subagents);
            return listed.map(|subagent| subagent.entry.clone()).collect();
        }
        let is_config = self.host.configs.all().any(|config| config.id == file);
        let Some(config) = (if is_config { Some(workspace.document(file)) } else { self.host.configs.own.clone() })
        else {
            return Vec::new();
        };
        let key = if mention.meaning == Meaning::Model { "models" } else { "providers" };
        Config::of(&config).keys.table(key).map(|table| table.entries.to_vec()).unwrap_or_default()
    }
}

fn describe_entry(entry: &Entry) -> String {
    let text = |key: &str| entry.value.as_table()?.text(key).map(code);
    match (text("model"), text("type")) {
        (Some(name), _) => say!("The model {name}.", name),
        (None, Some(kind)) => say!("A provider of type {kind}.", kind),
        (None, None) => say!("An entry of `config.toml`."),
    }
}

/// A spec in a few sentences.
fn card(workspace: &Workspace, spec: MergedSpec) -> String {
    let show = |path| code(workspace.settings.show(path));
    let mut sentences = vec![say!("Defined in {file}.", file = show(&spec.file().place.path))];
    match spec.template() {
        Some(template) => sentences.push(say!("Its template is {file}.", file = show(&template.path))),
        None if spec.has_default_template() => sentences.push(say!("It has the built-in template.")),
        None => {}
    }
    sentences.extend(spec.text("model").map(|alias| say!("As a subagent it runs on {model}.", model = code(alias))));
    let listed = spec.tools();
    let loaded: Vec<&str> =
        listed.iter().filter(|tool| !tool.is_excluded).map(|tool| tools::class(&tool.path)).collect();
    if !loaded.is_empty() {
        sentences.push(say!("The agent loads {tools}.", tools = all_of(loaded)));
    }
    locale::paragraph(sentences)
}
