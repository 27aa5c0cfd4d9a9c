//! Agent files and SYSTEM.md, and which of them keeps each name.

use arcstr::Substr;
use promptls_schemas::kimi_code::{AGENT, BUILT_IN_AGENTS, NAME, SYSTEM, TOOLS, VARIABLES};
use rustc_hash::FxHashMap;

use crate::hosts::family::agent_files::{self, Name};
use crate::hosts::family::body;
use crate::hosts::family::layout::{Layout, Root, Scope, Standing, touches};
use crate::hosts::family::tools::{self, Purpose};
use crate::hosts::{Report, kimi_cli};
use crate::syntax::frontmatter::Fences;
use crate::syntax::{self, Table, Text, placeholders};
use crate::targets::Targets;
use crate::wording::{code, nearest, placeholder, suggestion};
use crate::workspace::{Place, parallel_map};
use crate::{Document, FileId, Finding, Fix, Settings, Workspace, paths, rules, shape};

#[derive(Default)]
pub struct Agents {
    pub all: Vec<Agent>,
    by_name: FxHashMap<Substr, Vec<usize>>,
}

pub struct Agent {
    pub name: Name,
    pub standing: Standing,
    pub frontmatter: Table,
    pub is_system: bool,
    /// Why the host skips the file, if it does.
    pub passed_over: Option<&'static str>,
}

impl Agents {
    pub fn read(
        workspace: &Workspace,
        targets: &Targets,
        layout: &Layout,
        roots: &[Root],
        report: &mut Report,
    ) -> Agents {
        let mut agents = Agents::default();
        if let Some(file) =
            layout.home.as_ref().filter(|_| layout.owns_files).and_then(|home| workspace.find(&home.join("SYSTEM.md")))
        {
            agents.add_system(workspace, &workspace.read(&file), Scope::User, report);
        }
        let found: Vec<Vec<Place>> =
            roots.iter().map(|root| agent_files::scan(workspace, &root.folder, &|_| false)).collect();
        let configs: Vec<_> = roots.iter().filter_map(|root| Some(workspace.document(root.named_by?))).collect();
        let reals = roots.iter().map(|root| &root.folder).chain(found.iter().flatten()).map(|place| &*place.real);
        if targets.requested(layout.host).next().is_none()
            && !touches(targets, reals.chain(configs.iter().map(|config| &*config.path)))
        {
            return agents;
        }
        for (root, files) in roots.iter().zip(&found) {
            let read = |file: &Place| {
                let document = workspace.read(file);
                check_agent(&document, &workspace.settings);
                document
            };
            let mut unjudged = Report::default();
            let report = if root.standing.is_judged { &mut *report } else { &mut unjudged };
            for (file, document) in files.iter().zip(parallel_map(files, read)) {
                report.references.extend(root.named_by.map(|config| (config, document.id)));
                agents.add_file(workspace, file, &document, root.standing, report);
            }
        }
        agent_files::report_strays(workspace, targets, roots, &AGENT, report);
        report_specs(workspace, targets, roots, report);
        agents
    }

    pub fn add_requested(&mut self, workspace: &Workspace, file: &Place, report: &mut Report) {
        match file.name() {
            "SYSTEM.md" => self.add_system(workspace, &workspace.read(file), Scope::Explicit, report),
            _ => self.add_file(workspace, file, &workspace.read(file), Standing::everywhere(Scope::Explicit), report),
        }
    }

    fn add_system(&mut self, workspace: &Workspace, document: &Document, scope: Scope, report: &mut Report) {
        report.claim(document.id, &SYSTEM, check_system(document, &workspace.settings));
        let passed_over = syntax::js_trim(&document.text).is_empty().then_some("It is blank.");
        let (name, frontmatter) = (Name::implied("agent", document.first_line()), Table::empty(document.first_line()));
        self.add(Agent { name, standing: Standing::everywhere(scope), frontmatter, is_system: true, passed_over });
    }

    fn add_file(
        &mut self,
        workspace: &Workspace,
        file: &Place,
        document: &Document,
        standing: Standing,
        report: &mut Report,
    ) {
        if let Some(warning) = agent_files::readme_warning(file, document, &AGENT) {
            return report.claim(document.id, &AGENT, &[warning]);
        }
        let known = report.findings.len();
        let frontmatter = syntax::parse(document, AGENT.syntax).table();
        let name = Name::of(file, document, &frontmatter);
        report.claim(document.id, &AGENT, check_agent(document, &workspace.settings));
        report.findings.extend(name.check(document, &AGENT, &NAME));
        let mut passed_over = report.findings[known..].iter().any(Finding::is_error).then_some("It has errors.");

        let holder = self.named(&name.text).find(|rival| {
            rival.passed_over.is_none()
                && (rival.standing.scope, rival.standing.project) == (standing.scope, standing.project)
        });
        if let Some(holder) = holder.filter(|_| passed_over.is_none() && standing.scope != Scope::Explicit) {
            report.findings.extend(agent_files::name_clash(workspace, &AGENT, &name.text, name.span, holder.name.span));
        } else if let Some(finding) =
            needs_override(document, &name, &frontmatter).filter(|_| standing.scope != Scope::Explicit)
        {
            report.push(finding);
            passed_over = Some("It lacks `override: true`.");
        }
        self.add(Agent { name, standing, frontmatter, is_system: false, passed_over });
    }

    fn add(&mut self, agent: Agent) {
        self.by_name.entry(agent.name.text.clone()).or_default().push(self.all.len());
        self.all.push(agent);
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Agent> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.all[index])
    }

    /// The files that could have `name` in `project`, from the highest.
    pub fn rivals(&self, name: &str, project: Option<usize>) -> Vec<&Agent> {
        let mut rivals: Vec<&Agent> = self.named(name).filter(|agent| agent.standing.is_seen_from(project)).collect();
        rivals.sort_by_key(|agent| agent.standing.scope);
        rivals
    }

    pub fn in_file(&self, file: FileId) -> Option<&Agent> {
        self.all.iter().find(|agent| agent.name.span.file == file)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        BUILT_IN_AGENTS.iter().copied().chain(self.all.iter().map(|agent| agent.name.text.as_str()))
    }

    pub fn check_subagents(&self, layout: &Layout, report: &mut Report) {
        for agent in self.all.iter().filter(|agent| agent.standing.is_judged) {
            let listed = agent.frontmatter.comma_list("subagents");
            let is_known = |name: &Text| {
                name.is_empty()
                    || BUILT_IN_AGENTS.contains(&&**name)
                    || self.by_name.contains_key(&name.value)
                    || name.value == "*" && listed.len() == 1
            };
            for name in listed.iter().filter(|name| !is_known(name)).take(100) {
                let near = nearest(name, self.names());
                if layout.home.is_none() && near.is_none() {
                    report.skip(
                        name.span.file,
                        "There is no Kimi Code home here, so subagents that it may define were not looked up.",
                    );
                    continue;
                }
                let message = format!(
                    "No agent is named {}, so delegating to it fails.{}",
                    code(name),
                    suggestion(near, "Add that agent, or remove the name.")
                );
                report.push(
                    Finding::new(&rules::UNKNOWN_AGENT, name.span, message).warning_if(true).fix(name.correct(near)),
                );
            }
        }
    }
}

fn check_agent<'a>(document: &'a Document, settings: &Settings) -> &'a [Finding] {
    struct Checked(Vec<Finding>);
    let check = || {
        let mut findings = agent_files::check_with_frontmatter(document, &AGENT);
        let parsed = syntax::parse(document, AGENT.syntax);
        if parsed.fences == Fences::Absent {
            return Checked(findings);
        }
        let table = parsed.table();
        let allowed = table.comma_list("tools");
        findings.extend(agent_files::empty_body(document, &AGENT));
        tools::check(&allowed, Purpose::Allow, &TOOLS, settings, &mut findings);
        tools::check(&table.comma_list("disallowedTools"), Purpose::Deny, &TOOLS, settings, &mut findings);
        let may_delegate = table.get("tools").is_none()
            || allowed.iter().any(|tool| matches!(&**tool, "*" | "Agent" | "AgentSwarm" | "Task"));
        if let Some(entry) =
            table.entry("subagents").filter(|entry| !may_delegate && !entry.value.comma_list().is_empty())
        {
            let message =
                "`tools` has neither `Agent` nor `AgentSwarm`, so this agent cannot start subagents. Add one of them.";
            findings.push(Finding::new(&rules::INEFFECTIVE_SETTING, entry.key.span, message));
        }
        findings.extend(check_body(&parsed.body, settings));
        Checked(findings)
    };
    &document.memo(check).0
}

fn check_system<'a>(document: &'a Document, settings: &Settings) -> &'a [Finding] {
    struct Checked(Vec<Finding>);
    let check = || {
        let mut findings = shape::check_syntax(document, &SYSTEM);
        let as_agent = syntax::parse(document, AGENT.syntax);
        if let (Fences::Closed { open, .. }, Some(_)) = (as_agent.fences, as_agent.root.as_table()) {
            let message = "Kimi Code does not parse frontmatter in SYSTEM.md: it is sent to the model as text. Remove it, or write an agent file named `agent` with `override: true`.";
            findings.push(Finding::new(&rules::INEFFECTIVE_SETTING, open, message));
        }
        let body = &syntax::parse(document, SYSTEM.syntax).body;
        findings.extend(check_body(body, settings).into_iter().chain(repeated_section(body)));
        Checked(findings)
    };
    &document.memo(check).0
}

fn check_body(text: &Text, settings: &Settings) -> Vec<Finding> {
    let extra = || settings.extra_variables.iter().map(String::as_str);
    let judge = |doubt: body::Doubt| doubt.judge(&VARIABLES, |name| extra().any(|known| known == name), extra());
    body::doubts(text, &VARIABLES).into_iter().filter_map(judge).chain(body::jinja_tag(text, &VARIABLES)).collect()
}

fn repeated_section(body: &Text) -> Option<Finding> {
    const IN_BUILT_IN_PROMPT: &[&str] = &["agents_md", "agents_section", "skills", "skills_section", "plugin_sections"];
    let found = placeholders::expressions(body)
        .find(|found| found.name().is_some_and(|name| IN_BUILT_IN_PROMPT.contains(&name)))?;
    let message = format!(
        "`${{base_prompt}}` already holds {}, so the model gets it twice. Remove it here.",
        placeholder(found.inner)
    );
    placeholders::uses(body, "base_prompt")
        .then(|| Finding::new(&rules::REPEATED_SECTION, body.span_of(found.range), message))
}

fn needs_override(document: &Document, name: &Name, frontmatter: &Table) -> Option<Finding> {
    let Fences::Closed { close, .. } = syntax::parse(document, AGENT.syntax).fences else { return None };
    let is_withheld = frontmatter.get("override").is_none_or(|value| value.as_bool() == Some(false));
    (BUILT_IN_AGENTS.contains(&name.text.as_str()) && is_withheld && !frontmatter.damaged).then(|| {
        let message = format!("{} is a built-in agent, so Kimi Code drops this file. Add `override: true` to replace the built-in, or choose another name.", code(&name.text));
        let line_start = crate::document::line_around(&document.text, close.start()).start;
        let fix = Fix::guess("Add `override: true`", document.span(line_start..line_start), "override: true\n");
        Finding { severity: crate::Severity::Error, ..Finding::new(&rules::NAME_CLASH, name.span, message) }.fix(frontmatter.entry("override").is_none().then_some(fix))
    })
}

/// Reports Kimi CLI specs among the agents, unless Kimi CLI is in use and may be pointed at them.
fn report_specs(workspace: &Workspace, targets: &Targets, roots: &[Root], report: &mut Report) {
    let is_yaml = |file: &Place| ["yaml", "yml"].iter().any(|extension| paths::has_extension(file.name(), extension));
    for (file, root, _) in agent_files::targets_under(targets, roots, is_yaml) {
        let document = workspace.read(file);
        if paths::name(root.folder.parent()) != ".agents" && kimi_cli::is_spec(&document) {
            let message = "Kimi Code never reads YAML specs. Convert this one with `promptls migrate`.";
            report.push(Finding::new(&rules::NEVER_LOADED, document.first_line(), message));
        }
    }
}
