//! The system prompt: a body over SYSTEM.md over the built-in prompt, each filled in once.

use std::cell::{Cell, RefCell};
use std::path::Path;

use promptls_schemas::kimi_code::{AGENT, BuiltInAgent, MAIN_AGENT, SYSTEM, VARIABLES, built_in_agent};
use rustc_hash::FxHashMap;

use super::order::NameOrder;
use super::{Session, layers, skills};
use crate::agent::{LayerKind, Prompt};
use crate::explain::RenderOptions;
use crate::hosts::family::variables;
use crate::hosts::kimi_code::agents::{AgentFile, Definition};
use crate::hosts::kimi_code::instructions;
use crate::hosts::kimi_code::plugins::Block;
use crate::hosts::kimi_code::registry::{PLUGIN_BLOCKS, READ_ONLY_AGENTS_SECTION, SKILLS_SECTION_WITHOUT_TOOL};
use crate::hosts::session::tree::{self, TreeStyle};
use crate::hosts::session::{self, machine};
use crate::{paths, syntax};

const BASE: &str = "base_prompt";

pub struct Composer<'a> {
    session: &'a Session<'a>,
    options: &'a RenderOptions,
    has_skill_tool: bool,
    /// The variables that were asked for so far. A body may use one many times.
    values: RefCell<FxHashMap<String, Option<Prompt>>>,
    has_used_built_in: Cell<bool>,
}

impl<'a> Composer<'a> {
    pub fn new(session: &'a Session<'a>, options: &'a RenderOptions, has_skill_tool: bool) -> Composer<'a> {
        Composer { session, options, has_skill_tool, values: RefCell::default(), has_used_built_in: Cell::new(false) }
    }

    pub fn has_listed_skills(&self) -> bool {
        self.values.borrow().contains_key("skills")
    }

    /// Whether the main agent's built-in prompt is part of what was composed.
    pub fn has_used_built_in(&self) -> bool {
        self.has_used_built_in.get()
    }

    pub fn prompt_of(&self, definition: &Definition) -> Prompt {
        match definition {
            Definition::BuiltIn(agent) => self.built_in(agent),
            Definition::File(file) => self.written(file),
        }
    }

    fn written(&self, file: &AgentFile) -> Prompt {
        let document = self.session.workspace.document(file.id());
        let template = if file.is_system() {
            let whole = syntax::parse(&document, SYSTEM.syntax).body.clone();
            Prompt::written(whole, layers::SYSTEM_FILE.layer()).in_part("SYSTEM.md")
        } else {
            variables::body(&document, &AGENT, layers::AGENT_FILE.named(file.name.text.clone())).in_part("body")
        };
        let base = std::cell::LazyCell::new(|| self.base_of(file));
        self.fill(&template, |name| if name == BASE { base.clone() } else { self.value(name) })
    }

    fn base_of(&self, file: &AgentFile) -> Option<Prompt> {
        match self.session.home.agents.system(self.session.workspace) {
            Some(system) if !file.is_system() => Some(self.written(system)),
            _ => built_in_agent(MAIN_AGENT).map(|agent| self.built_in(agent)),
        }
    }

    fn built_in(&self, agent: &BuiltInAgent) -> Prompt {
        self.has_used_built_in.set(agent.name == MAIN_AGENT);
        let Some(texts) = self.session.registry.texts.agents.get(agent.name) else {
            return Prompt::marker("built-in prompt", LayerKind::BUILT_IN);
        };
        let template = self.session.registry.prompt(&texts.prompt).in_part("built-in prompt");
        self.fill(&template, |name| match name {
            "agents_section" if agent.is_read_only => self.section(READ_ONLY_AGENTS_SECTION, "agents_md"),
            _ => self.value(name),
        })
    }

    fn fill(&self, template: &Prompt, known: impl FnMut(&str) -> Option<Prompt>) -> Prompt {
        variables::fill(template, &VARIABLES, self.options, known)
    }

    fn value(&self, name: &str) -> Option<Prompt> {
        if let Some(given) = self.options.variable(name) {
            return Some(Prompt::run_time(given));
        }
        VARIABLES.describe(name)?;
        if let Some(known) = self.values.borrow().get(name) {
            return known.clone();
        }
        let value = self.work_out(name);
        self.values.borrow_mut().insert(name.to_owned(), value.clone());
        value
    }

    fn work_out(&self, name: &str) -> Option<Prompt> {
        let session = self.session;
        match name {
            "cwd" => Some(Prompt::run_time(session.working_dir.display().to_string())),
            "os" => Some(Prompt::run_time(machine::system())),
            "shell" => Some(machine::shell(session.workspace)),
            "cwd_listing" => Some(self.tree(&session.working_dir, is_closed_in_working_dir).in_part(name)),
            "additional_dirs_info" => Some(self.added_folders().in_part(name)),
            "agents_md" => Some(self.instructions()),
            "skills" => Some(skills::listing(session).text.clone()),
            "product_name" => match session.home.config.product_name() {
                Some(written) => Some(Prompt::written(written, layers::CONFIG.layer())),
                None => self.fixed(name),
            },
            "additional_dirs_section" => self.section(name, "additional_dirs_info"),
            "agents_section" => Some(self.fixed(name)?.fill(|inner| self.inner_value(inner, "agents_md"))),
            "skills_section" if self.has_skill_tool => self.section(name, "skills"),
            "skills_section" => self.section(SKILLS_SECTION_WITHOUT_TOOL, "skills"),
            "plugin_sections" => self.plugin_sections(),
            // Only a server supplies it.
            "organization_section" => Some(Prompt::default()),
            _ => self.fixed(name),
        }
    }

    fn fixed(&self, name: &str) -> Option<Prompt> {
        let registry = self.session.registry;
        Some(registry.prompt(registry.texts.variables.get(name)?))
    }

    /// The section `name` around the variable `content`, or nothing if that is empty.
    fn section(&self, name: &str, content: &str) -> Option<Prompt> {
        if self.value(content)?.is_empty() {
            return Some(Prompt::default());
        }
        Some(self.fixed(name)?.fill(|inner| self.inner_value(inner, content)))
    }

    fn inner_value(&self, name: &str, content: &str) -> Option<Prompt> {
        if name == content { self.value(name) } else { None }
    }

    fn instructions(&self) -> Prompt {
        let Session { workspace, home, working_dir, .. } = self.session;
        let files = instructions::read(workspace, &home.layout, Some(working_dir));
        let layer = session::instructions::LAYER.layer();
        let texts = files.iter().map(|file| (file.path.as_path(), Prompt::written(file.text.clone(), layer.clone())));
        session::instructions::join(workspace, texts)
    }

    fn plugin_sections(&self) -> Option<Prompt> {
        let mut blocks = Vec::new();
        for block in self.session.home.installed.blocks(self.session.workspace).into_iter().filter(|block| block.fits) {
            let layer = layers::PLUGIN.named(block.record.id.as_str());
            let texts = block.texts.into_iter().map(|text| Prompt::written(text, layer.clone()));
            let whole = Prompt::join([Prompt::framing(block.heading), Prompt::join(texts, Block::SEPARATOR)], "");
            blocks.push(whole.in_part(format!("plugin {}", block.record.id)));
        }
        if blocks.is_empty() {
            return Some(Prompt::default());
        }
        let blocks = Prompt::join(blocks, "\n\n");
        Some(self.fixed("plugin_sections")?.fill(|name| (name == PLUGIN_BLOCKS).then(|| blocks.clone())))
    }

    fn added_folders(&self) -> Prompt {
        let listings = self.session.added_folders().into_iter().map(|folder| {
            let heading = Prompt::run_time(format!("### {}", paths::with_slashes(&folder)));
            Prompt::join([heading, self.tree(&folder, is_closed_in_added_folder)], "\n")
        });
        Prompt::join(listings, "\n\n")
    }

    fn tree(&self, folder: &Path, is_closed: fn(&str) -> bool) -> Prompt {
        if self.options.is_steady {
            return Prompt::marker("directory listing", LayerKind::RUN_TIME);
        }
        let workspace = self.session.workspace;
        let order = NameOrder::of(&workspace.settings);
        let style = TreeStyle {
            order: &|left, right| order.compare(left, right),
            is_hidden: |name| name == ".DS_Store",
            is_closed,
            opens_links: false,
        };
        Prompt::run_time(tree::draw(workspace, folder, &style))
    }
}

fn is_closed_in_working_dir(name: &str) -> bool {
    name.starts_with('.') || name == "node_modules"
}

fn is_closed_in_added_folder(name: &str) -> bool {
    [".git", ".hg", ".svn", ".bzr", ".jj", ".sl", "node_modules"].contains(&name)
}
