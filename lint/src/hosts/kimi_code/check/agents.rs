//! The faults of an agent file outside its prose.

use arcstr::Substr;
use promptls_schemas::kimi_code::{AGENT, NAME, TOOLS, UNKEPT_PROMISES};

use crate::document::next_line;
use crate::fault::{Cause, Wording};
use crate::hosts::family::layout::Root;
use crate::hosts::family::promises::{self, Promiser};
use crate::hosts::family::scope::Scope;
use crate::hosts::family::tools::{self, Purpose};
use crate::hosts::family::{frontmatter, names};
use crate::hosts::kimi_code::HOST;
use crate::hosts::kimi_code::agents::{AgentFile, Agents, Outcome};
use crate::syntax::frontmatter::Fences;
use crate::wording::code;
use crate::workspace::parallel_map;
use crate::{Document, Fault, Fix, Severity, Span, Workspace, rules, say, shape, syntax};

pub fn check(workspace: &Workspace, agents: &Agents) -> Vec<Fault> {
    let files: Vec<&AgentFile> = agents.judged(workspace).filter(|file| !file.is_system()).collect();
    let mut faults: Vec<Fault> =
        parallel_map(&files, |file| check_file(workspace, file)).into_iter().flatten().collect();
    let mut promisers = Vec::new();
    let is_shared: Vec<bool> = agents.roots.iter().map(|root| is_of_shared_plugin(workspace, root)).collect();
    for file in &files {
        let root = file.root.unwrap_or(agents.roots.len());
        let serves_others = is_shared.get(root) == Some(&true);
        promisers.push(Promiser { kind: &AGENT, frontmatter: &file.frontmatter, root, serves_others });
    }
    faults.extend(promises::check(workspace, &promisers, UNKEPT_PROMISES));
    faults.extend(agents.strays.iter().map(|stray| stray.fault(workspace)));
    faults
}

/// Whether the root is that of a plugin which has another tool's manifest too.
fn is_of_shared_plugin(workspace: &Workspace, root: &Root) -> bool {
    const OTHER_MANIFESTS: [&str; 3] = [".claude-plugin", ".codex-plugin", ".cursor-plugin"];
    root.standing.scope == Scope::Plugin
        && OTHER_MANIFESTS.iter().any(|name| workspace.find(&root.folder.parent().join(name)).is_some())
}

fn check_file(workspace: &Workspace, file: &AgentFile) -> Vec<Fault> {
    let document = workspace.document(file.id());
    if file.outcome == Outcome::Notes {
        return vec![frontmatter::readme(&document, &AGENT)];
    }
    let mut faults = shape::frontmatter_verdict(&document, &AGENT).faults.clone();
    if frontmatter::is_absent(&document, &AGENT) {
        return faults;
    }
    faults.extend(file.name.fault(&document, &AGENT, &NAME));
    faults.extend(frontmatter::empty_body(&document, &AGENT));
    for (key, purpose) in [("tools", Purpose::Allow), ("disallowedTools", Purpose::Deny)] {
        faults.extend(tools::warnings(&file.frontmatter.comma_list(key), purpose, &TOOLS, &workspace.settings));
    }
    if let Outcome::LosesName { to, .. } = file.outcome {
        faults.extend(names::clash(HOST, &file.name.text, file.name.span, to));
    } else if file.lacks_override() {
        let cause = AgentFault::BuiltInName(file.name.text.clone());
        faults.push(Fault::new(&rules::NAME_CLASH, file.name.span, cause).with_severity(Severity::Error));
    }
    faults
}

pub fn frontmatter_in_system(document: &Document) -> Option<Fault> {
    let as_agent = syntax::parse(document, AGENT.syntax);
    let Fences::Closed { open, close } = as_agent.fences else { return None };
    as_agent.root.as_table()?;
    let block = document.span(open.start()..next_line(&document.text, close.start()));
    Some(Fault::new(&rules::INEFFECTIVE_SETTING, open, AgentFault::SystemFrontmatter { block }))
}

#[derive(Debug)]
enum AgentFault {
    BuiltInName(Substr),
    SystemFrontmatter { block: Span },
}

impl Cause for AgentFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        match self {
            AgentFault::BuiltInName(name) => Wording::new(say!(
                "{name} is a built-in agent, so Kimi Code drops this file. Add `override: true` to replace the built-in, or choose another name.",
                name = code(name)
            ))
            .fix(frontmatter::set_key(&workspace.document(span.file), &AGENT, "override", true)),
            AgentFault::SystemFrontmatter { block } => Wording::new(say!(
                "Kimi Code does not parse frontmatter in SYSTEM.md: it is sent to the model as text. Remove it, or write an agent file named `agent` with `override: true`."
            ))
            .fix(Fix::guess(say!("Remove the frontmatter"), *block, "")),
        }
    }
}
