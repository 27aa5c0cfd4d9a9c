//! The editor's answers: fixes for dead values, "Override here", completion, and names that cannot be renamed.

use promptls_lint::explain::{Context, Status};
use promptls_lint::hosts::HostModel;
use promptls_lint::mention::Mention;
use promptls_lint::{Fix, Host, Workspace, fix, rules};

use crate::support::Tree;

const MODELS: &str = "default_model = \"fast\"\n[providers.local]\ntype = \"openai\"\n\
                      [models.fast]\nprovider = \"local\"\nmodel = \"k2\"\nmax_context_size = 9000\n";
const RECIPE: &str = "schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\n";

fn profile(keys: &str, body: &str) -> String {
    format!("---\ndescription: d\n{keys}---\n{body}\n")
}

fn apply(tree: &Tree, workspace: &Workspace, fix: &Fix) {
    for (file, edits) in fix::by_file(&[fix]) {
        let document = workspace.document(file);
        tree.write(&document.path, fix::apply(&document.text, &edits));
    }
}

/// Asks Kiki's model about the last mention of `name` in a file.
fn ask<T>(tree: &Tree, path: &str, name: &str, question: impl Fn(&Workspace, &dyn HostModel, &Mention) -> T) -> T {
    let (workspace, analysis) = tree.check();
    let (model, document) = (analysis.model(Host::Kiki), workspace.read_path(&tree.path(path)).unwrap());
    let mentions = model.mentions(&document, analysis.kinds(document.id).next().unwrap());
    let mention = mentions.iter().rfind(|mention| mention.name.value == name).expect("the name is mentioned");
    question(&workspace, model, mention)
}

#[test]
fn each_fix_of_a_dead_value_leaves_no_finding() {
    let field = "prompt_overrides:\n  fields:\n    system.language: German.\n";
    let in_branch =
        "prompt_overrides:\n  fields:\n    system.shared: x\n  main:\n    fields:\n      delegation.sub.notice: x\n";
    let cases = [
        (field, "Review.", "Set `system_prompt_mode: append`", "system_prompt_mode: append"),
        (field, "${base_prompt}\n\nReview.", "Set `system_prompt_mode: append`", "---\nReview.\n"),
        (field, "Review.\n\n${base_prompt}", "Set `system_prompt_mode: prepend`", "---\nReview.\n"),
        (field, "Review.", "Remove this value", "description: d\n---\n"),
        (in_branch, "Review.", "Remove this value", "off"),
    ];
    for (keys, body, title, kept) in cases {
        let tree = Tree::new(&[(".kiki/config.toml", MODELS), (".kiki/agents/x.md", &profile(keys, body))]);
        let (workspace, analysis) = tree.check();
        let dead = analysis.findings.iter().find(|finding| finding.rule == &rules::DEAD_OVERRIDE).unwrap();
        apply(&tree, &workspace, dead.fix.iter().chain(&dead.alternatives).find(|fix| fix.title == title).unwrap());
        assert_eq!(tree.findings(), [""; 0], "{title}");
        assert!(tree.read(".kiki/agents/x.md").contains(kept), "{}", tree.read(".kiki/agents/x.md"));
    }
}

#[test]
fn an_override_starts_from_todays_value_and_wins() {
    let global = format!("{MODELS}recipe = \"./r\"\n[prompt.overrides.fields]\n\"system.coding\" = \"先测试。\"\n");
    let recipe = format!("{RECIPE}model.parameters.temperature = 0.3\n");
    let cases = [
        (".kiki/config.toml", "system.coding", "for agent `x`", "profile"),
        (".kiki/config.toml", "system.coding", "for model `fast`", "model"),
        (".kiki/config.toml", "system.coding", "for agent `x` on model `fast`", "profile-model"),
        (".kiki/r/recipe.toml", "temperature", "for agent `x`", "profile"),
        (".kiki/r/recipe.toml", "temperature", "for agent `x` on model `fast`", "profile-model"),
        (".kiki/r/recipe.toml", "temperature", "for model `fast`", "model"),
    ];
    for (path, name, scope, surface) in cases {
        let agent = profile("system_prompt_mode: append\n", "Review.");
        let tree = Tree::new(&[
            (".kiki/config.toml", &global),
            (".kiki/r/recipe.toml", &recipe),
            (".kiki/agents/x.md", &agent),
        ]);
        let context = Context { agent: Some("x".into()), ..Context::default() };
        let before = tree.explain(name, context.clone(), false).remove(0);
        ask(&tree, path, name, |workspace, model, mention| {
            let actions = model.refactorings(workspace, mention, &context);
            apply(
                &tree,
                workspace,
                actions.iter().find(|action| action.title == format!("Override `{name}` {scope}")).unwrap(),
            );
        });
        let after = tree.explain(name, context, false).remove(0);
        let winner = after.chain.iter().find(|link| link.status == Status::Effective).unwrap();
        assert_eq!((winner.surface, after.value), (surface, before.value), "{name} {scope}");
        assert_eq!(tree.findings(), [""; 0], "{name} {scope}");
    }
}

#[test]
fn completion_knows_providers_recipes_slots_options_efforts_and_parameters() {
    let config = format!("{MODELS}support_efforts = [\"low\", \"deep\"]\nrecipe = \"./r\"\nrequest_params.top_k = 1\n");
    let recipe = format!(
        "{RECIPE}prompts.steering = {{ text = \"x\" }}\n[options.terse]\nname = \"Terse\"\ndefault = false\n\
         patch = [{{ slot = \"common\", action = \"append\", content = {{ text = \"x\" }} }}]\n"
    );
    let agent = profile("model_alias: fast\nthinking_effort: d\nrecipe_options: { t: true }\n", "Review.");
    let tree = Tree::new(&[
        (".kiki/config.toml", &config),
        (".kiki/r/recipe.toml", &recipe),
        (".kiki/agents/x.md", &agent),
        (".kiki/agents/y.md", &profile("recipe: off\n", "Review.")),
    ]);
    let names = |path, name| {
        let candidates = ask(&tree, path, name, |workspace, model, mention| model.candidates(workspace, mention));
        candidates.into_iter().map(|candidate| candidate.name).collect::<Vec<_>>()
    };
    assert_eq!(names(".kiki/config.toml", "local"), ["local"]);
    assert_eq!(names(".kiki/agents/y.md", "off"), ["../r", "off"]);
    assert_eq!(names(".kiki/r/recipe.toml", "common"), ["common.steering"]);
    assert_eq!(names(".kiki/agents/x.md", "t"), ["terse"]);
    assert_eq!(names(".kiki/agents/x.md", "d"), ["low", "deep"]);
    assert!(names(".kiki/config.toml", "top_k").contains(&"temperature".to_owned()));
}

#[test]
fn a_rename_that_could_not_be_whole_is_refused() {
    let config = format!("{MODELS}[[model_switch.rules]]\nfrom_models = [\"fa*\"]\n");
    let lead = profile("allowed_subagents: [routed, general, plain]\n", "Lead.");
    let route = "---\nid: routed.quick\nprofile: routed\ndescription: d\nprompt_mode: inherit\n---\n";
    let tree = Tree::new(&[
        (".kiki/config.toml", &config),
        (".kiki/credentials/credentials.toml", "[providers.local]\n"),
        (".kiki/agents/lead.md", &lead),
        (".kiki/agents/routed.md", &profile("", "Body.")),
        (".kiki/agents/plain.md", &profile("", "Body.")),
        (".kiki/agents/builtin/general.md", &profile("", "${base_prompt}")),
        (".kiki/agents/.routes/routed/quick.md", route),
    ]);
    let refusal = |path, old, new| {
        ask(&tree, path, old, |workspace, model, mention| model.refuse_name(workspace, mention, new))
            .unwrap_or_default()
    };
    assert_eq!(refusal(".kiki/agents/lead.md", "plain", "simple"), "");
    assert!(refusal(".kiki/agents/lead.md", "plain", "lead").contains("already a profile"));
    assert!(refusal(".kiki/agents/lead.md", "plain", "Not Valid").contains("must be"));
    assert!(refusal(".kiki/agents/lead.md", "routed", "other").contains("has routes"));
    assert!(refusal(".kiki/agents/lead.md", "general", "other").contains("of its own"));
    assert_eq!(refusal(".kiki/config.toml", "fast", "faster"), "");
    assert!(refusal(".kiki/config.toml", "fast", "quick").contains("`fa*`"));
    assert!(refusal(".kiki/config.toml", "local", "other").contains("credentials"));
}
