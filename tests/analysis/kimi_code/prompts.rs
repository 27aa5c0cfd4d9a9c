//! The effective agent: its prompt, tools and skills.

use std::path::PathBuf;

use promptls_lint::agent::{Agent, Context};
use promptls_lint::explain::RenderOptions;
use promptls_lint::{Analysis, Host, Position, Settings, Workspace};

use super::{named, project, resolve, skill};
use crate::agent;

fn tools(agent: &Agent) -> Vec<&str> {
    agent.tools.iter().map(|tool| tool.name.as_str()).collect()
}

/// The names in the list that ends the description of the `Agent` tool.
fn subagents(agent: &Agent) -> Vec<String> {
    let description = agent.tools.iter().find(|tool| tool.name == "Agent").unwrap().description.text();
    description.lines().filter_map(|line| Some(line.strip_prefix("- ")?.split_once(':')?.0.to_owned())).collect()
}

#[test]
fn each_list_narrows_the_tools() {
    let keys = "tools: Write, Read, Bash, Grep, WebSearch, ReadMediaFile\ndisallowedTools: Write";
    let config = "[tools]\ndisabled = [\"Bash\"]\n[models.eyes]\ncapabilities = [\"image_in\"]\n";
    let tree = project(config, &[(".kimi-code/agents/a.md", &agent(keys, "Body."))]);
    assert_eq!(tools(&resolve(&tree, named("a")).unwrap()), ["Grep", "Read"]);
    let with_media = Context { model: Some("eyes".to_owned()), ..named("a") };
    assert_eq!(tools(&resolve(&tree, with_media).unwrap()), ["Grep", "Read", "ReadMediaFile"]);
    assert_eq!(tools(&resolve(&tree, named("plan")).unwrap()), ["FetchURL", "Glob", "Grep", "Read"]);
    assert_eq!(resolve(&tree, Context::default()).unwrap().tools.len(), 22);
}

#[test]
fn a_caller_is_told_of_the_agents_that_it_may_start() {
    let tree = project(
        "",
        &[
            (".kimi-code/agents/boss.md", &agent("", "Body.")),
            (".kimi-code/agents/leaf.md", &agent("tools: Read", "Body.")),
            (".kimi-code/agents/picky.md", &agent("subagents: leaf, coder", "Body.")),
        ],
    );
    let of = |context| subagents(&resolve(&tree, context).unwrap());
    assert_eq!(of(Context::default()), ["plan", "coder", "explore", "boss", "leaf", "picky"]);
    assert_eq!(of(named("boss")), ["plan", "coder", "explore", "leaf"]);
    assert_eq!(of(Context { position: Some(Position::Sub), ..named("boss") }), ["plan", "coder", "explore"]);
    assert_eq!(of(named("picky")), ["coder", "leaf"]);
}

#[test]
fn what_does_not_exist_is_refused() {
    let tree = project("", &[(".kimi-code/agents/scout.md", &agent("", "Body."))]);
    assert!(resolve(&tree, named("scuot")).unwrap_err().contains("Did you mean `scout`?"));
    assert!(resolve(&tree, Context { model: Some("m".to_owned()), ..named("scout") }).is_err());
    assert!(resolve(&tree, Context { caller: Some("nobody".to_owned()), ..named("scout") }).is_err());
}

#[test]
fn an_agent_that_cannot_start_says_why() {
    let tree = project("", &[(".kimi-code/agents/plan.md", &agent("", "Body."))]);
    let by_file = Context { agent_file: Some(tree.path(".kimi-code/agents/plan.md")), ..Context::default() };
    assert!(resolve(&tree, by_file).unwrap().refusals[0].contains("`override: true`"));
    assert_eq!(resolve(&tree, named("plan")).unwrap().refusals, crate::NONE);
    tree.write(".kimi-code/local.toml", "[workspace]\n");
    assert!(resolve(&tree, named("plan")).unwrap().refusals[0].contains("local.toml"));
}

#[test]
fn a_file_of_the_home_is_rendered_for_the_working_project() {
    let files = [("AGENTS.md", "Be brief."), (".kimi-code/skills/a/SKILL.md", &skill("a", "", ""))];
    let tree = project("", &files);
    let system: PathBuf = tree.home.join(".kimi-code").join("SYSTEM.md");
    std::fs::write(&system, "${agents_md} ${skills}").unwrap();
    let prompt = resolve(&tree, Context { agent_file: Some(system), ..Context::default() }).unwrap().prompt.text();
    assert!(prompt.contains("Be brief.") && prompt.contains("### Project\n- a: About a."), "{prompt}");
}

#[test]
fn a_long_description_is_cut_between_graphemes() {
    let text = format!("---\nname: a\ndescription: {}👨‍👩‍👧{}\n---\n", "x".repeat(243), "y".repeat(9));
    let tree = project("", &[(".kimi-code/skills/a/SKILL.md", &text)]);
    let skills = resolve(&tree, Context::default()).unwrap().skills;
    assert_eq!(skills[0].description.text(), "x".repeat(243) + "...");
}

#[test]
fn a_skill_that_is_switched_off_by_its_path_lets_the_next_scope_through() {
    let config = "[[skills.config]]\npath = \"{ROOT}/.kimi-code/skills/a/SKILL.md\"\nenabled = false\n";
    let own = skill("a", "", "");
    let tree = project(config, &[(".kimi-code/skills/a/SKILL.md", &own), ("../.kimi-code/skills/a.md", "The user's.")]);
    tree.write(".agents/skills/a.md", "A second one of the project's.");
    assert!(resolve(&tree, Context::default()).unwrap().prompt.text().contains("### User\n- a: The user's.\n"));
}

#[test]
#[cfg_attr(windows, ignore = "the locale is the system's")]
fn names_are_sorted_in_the_users_locale() {
    let tree = project("", &[]);
    for name in ["b", "A", "_x", "中", "啊"] {
        tree.write(format!(".kimi-code/skills/{name}.md"), "Text.");
    }
    for (locale, expected) in [("C.UTF-8", ["_x", "A", "b", "中", "啊"]), ("zh_CN.UTF-8", ["_x", "啊", "中", "A", "b"])]
    {
        let mut settings = Settings::clone(&tree.workspace().settings);
        settings.environment.insert("LANG".to_owned(), locale.to_owned());
        let workspace = Workspace::new(settings);
        let analysis = Analysis::run(&workspace, &[]);
        let agent = analysis.model(Host::KimiCode).resolve(&workspace, &RenderOptions::default()).unwrap();
        let names: Vec<&str> = agent.skills.iter().map(|skill| skill.name.as_str()).collect();
        assert_eq!(names[..5], expected);
    }
}

#[test]
fn a_subfolders_own_host_folder_does_not_make_it_a_project() {
    let files =
        [("api/.kimi-code/AGENTS.md", "Version every route."), (".kimi-code/agents/a.md", &agent("", "${agents_md}"))];
    let tree = project("", &files);
    let workspace = crate::support::workspace(&tree.home, &tree.path("api"));
    let options = RenderOptions { context: named("a"), ..RenderOptions::default() };
    let agent = Analysis::run(&workspace, &[]).model(Host::KimiCode).resolve(&workspace, &options).unwrap();
    assert!(agent.prompt.text().ends_with("Version every route."));
}

#[test]
fn extra_folders_count_in_the_order_of_the_config() {
    let files = [("crew/a.md", &*agent("", "Relative.")), ("../team/a.md", &agent("", "Absolute."))];
    let tree = project("extra_agent_dirs = [\"crew\", \"~/team\"]", &files);
    assert_eq!(resolve(&tree, named("a")).unwrap().prompt.text(), "Relative.");
}
