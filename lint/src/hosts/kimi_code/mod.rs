//! Kimi Code: agent files, SYSTEM.md, skills, and the configuration that locates them.

mod agents;
mod answers;

use promptls_schemas::kimi_code::{CONFIG, FLAT_SKILL, SKILL, SKILLS, SYSTEM, TOOLS};

use self::agents::Agents;
use super::family::layout::{FoundHome, Layout, nearby_configs};
use super::family::skills;
use super::family::tools::{self, Purpose};
use super::{HostModel, Report};
use crate::syntax::{self, Node, Table};
use crate::targets::Targets;
use crate::workspace::Place;
use crate::{Document, Finding, Host, Settings, Span, Workspace, paths, rules, shape};

/// Each home, the user's first.
struct KimiCode(Vec<Home>);

struct Home {
    layout: Layout,
    agents: Agents,
    skills: skills::Catalog,
}

pub(super) fn load(workspace: &Workspace, targets: &Targets, report: &mut Report) -> Box<dyn HostModel> {
    let is_ours = |config: &Place| paths::name(config.parent()) == Host::KimiCode.folder();
    let requested = targets.requested(Host::KimiCode).filter(|file| file.name() == "config.toml").cloned();
    let configs = nearby_configs(workspace, Host::KimiCode, targets).into_iter().filter(is_ours).chain(requested);
    let found =
        configs.map(|config| FoundHome { folder: config.parent().to_owned(), is_self_contained: false }).collect();
    let first_claim = report.claims.len();
    let layouts = Layout::all(workspace, Host::KimiCode, targets, found, report);
    let mut homes: Vec<Home> =
        layouts.into_iter().map(|layout| Home::read(workspace, targets, layout, report)).collect();

    for file in targets.requested(Host::KimiCode).filter(|file| paths::has_extension(file.name(), "md")) {
        let document = workspace.read(file);
        if report.claims[first_claim..].iter().any(|(claimed, _)| *claimed == document.id) {
            continue;
        }
        match file.name() {
            "SKILL.md" => report.claim(document.id, &SKILL, skills::check_file(&document, &SKILL, &SKILLS)),
            _ if paths::name(file.parent()) == "skills" => {
                report.claim(document.id, &FLAT_SKILL, skills::check_file(&document, &FLAT_SKILL, &SKILLS))
            }
            _ => homes[0].agents.add_requested(workspace, file, report),
        }
    }
    homes.iter().for_each(|home| home.agents.check_subagents(&home.layout, report));
    Box::new(KimiCode(homes))
}

impl Home {
    fn read(workspace: &Workspace, targets: &Targets, layout: Layout, report: &mut Report) -> Home {
        let config = layout
            .home
            .as_ref()
            .and_then(|home| workspace.find(&home.join("config.toml")))
            .map(|file| workspace.read(&file));
        let table = match &config {
            Some(document) => {
                report.claim(document.id, &CONFIG, check_config(document, &workspace.settings));
                syntax::parse(document, CONFIG.syntax).table()
            }
            None => Table::empty(Span::new(Default::default(), 0..0)),
        };
        let mut roots = |name: &str, key: &str| {
            layout.roots(workspace, name, &layout.extra_folders(workspace, &table, key, report))
        };
        let (agent_roots, skill_roots) = (roots("agents", "extra_agent_dirs"), roots("skills", "extra_skill_dirs"));
        for file in layout.report_misplaced(workspace, targets, report) {
            report.claim(workspace.read(&file).id, &SYSTEM, &[]);
        }
        let agents = Agents::read(workspace, targets, &layout, &agent_roots, report);
        Home { agents, skills: skills::Catalog::read(workspace, targets, &skill_roots, &SKILLS, report), layout }
    }
}

fn check_config<'a>(document: &'a Document, settings: &Settings) -> &'a [Finding] {
    struct Checked(Vec<Finding>);
    let check = || {
        let mut findings = shape::check_file(document, &CONFIG);
        let config = syntax::parse(document, CONFIG.syntax).table();
        for (key, purpose) in [("enabled", Purpose::Allow), ("disabled", Purpose::Deny)] {
            let entries =
                config.table("tools").and_then(|filter| filter.get(key)).filter(|list| list.as_list().is_some());
            tools::check(&entries.map(Node::comma_list).unwrap_or_default(), purpose, &TOOLS, settings, &mut findings);
        }
        let switches =
            config.table("skills").into_iter().flat_map(|skills| skills.items("config")).filter_map(Node::as_table);
        for switch in
            switches.filter(|switch| !switch.damaged && switch.get("name").is_some() == switch.get("path").is_some())
        {
            let message =
                "This entry needs exactly one of `name` and `path`, so Kimi Code drops the whole `skills` table.";
            findings.push(Finding::new(&rules::CONFLICTING_KEYS, switch.span, message));
        }
        Checked(findings)
    };
    &document.memo(check).0
}
