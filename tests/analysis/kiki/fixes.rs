//! Every fix removes its fault and brings no other.

use promptls_lint::{Finding, Fix, Severity, Workspace};

use crate::agent;
use crate::support::case::{self, Case};
use crate::support::{Tree, write};

/// Writes the fix's edits to the disk.
fn apply(workspace: &Workspace, fix: &Fix) {
    let mut edits = fix.edits.clone();
    edits.sort_by_key(|edit| edit.span);
    for in_file in edits.chunk_by(|left, right| left.span.file == right.span.file) {
        let document = workspace.document(in_file[0].span.file);
        let mut text = document.text.to_string();
        for edit in in_file.iter().rev() {
            text.replace_range(edit.span.range(), &edit.text);
        }
        std::fs::write(&document.path, text).unwrap();
    }
    if let Some((path, text)) = &fix.creates {
        write(path, text);
    }
}

fn fixes(finding: &Finding) -> impl Iterator<Item = &Fix> {
    finding.fix.iter().chain(&finding.alternatives)
}

/// What goes wrong when each fix in the tree that `make` writes is applied alone, and how many fixes there are.
fn try_each_fix(make: impl Fn() -> Tree) -> (Vec<String>, usize) {
    let is_reported = |finding: &&Finding| finding.severity > Severity::Hint;
    let count = make().check().1.findings.iter().flat_map(fixes).count();
    let mut complaints = Vec::new();
    for index in 0..count {
        let tree = make();
        let (workspace, before) = tree.check();
        let mut all = before.findings.iter().flat_map(|finding| fixes(finding).map(move |fix| (finding, fix)));
        let (finding, fix) = all.nth(index).unwrap();
        apply(&workspace, fix);
        let after = tree.check().1;
        let with_message =
            |findings: &[Finding]| findings.iter().filter(|other| other.message == finding.message).count();
        if with_message(&after.findings) >= with_message(&before.findings) {
            complaints.push(format!("{}: the fault stays", fix.title));
        }
        for new in after.findings.iter().filter(is_reported) {
            if before.findings.iter().all(|old| old.rule != new.rule || old.message != new.message) {
                complaints.push(format!("{}: it brings {}", fix.title, new.message));
            }
        }
    }
    (complaints, count)
}

/// The cases with a second fault that shows only once the first is mended.
const WITH_A_HIDDEN_FAULT: &[&str] = &[
    "fm-empty-file",
    "key-claude-model",
    "recipe-field-unclosed-variable",
    "recipe-installation-space",
    "recipe-options-not-boolean",
    "recipe-options-yes",
    "system-md-plain-is-not-loaded",
    "yaml-windows-path-escape",
];

#[test]
fn in_the_conformance_cases() {
    let mut complaints = Vec::new();
    let mut tried = 0;
    for path in case::paths() {
        let (suite, case) = (path.parent().unwrap().file_name().unwrap(), Case::read(&path));
        let has_findings = path.with_extension("snap").exists();
        let has_hidden_fault = WITH_A_HIDDEN_FAULT.iter().any(|name| path.file_stem().unwrap() == *name);
        if suite.to_string_lossy().starts_with("kiki-") && has_findings && !has_hidden_fault && case.symlinks.is_empty()
        {
            let (found, count) = try_each_fix(|| case.tree());
            complaints.extend(found.into_iter().map(|complaint| format!("{}: {complaint}", path.display())));
            tried += count;
        }
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
    assert!(tried > 150, "only {tried} fixes were tried");
}

/// Checks that the first fix turns `faulty` into `mended`, and that every fix is sound.
#[track_caller]
fn assert_mends(others: &[(&str, &str)], path: &str, faulty: &str, mended: &str) {
    let make = || Tree::new(&[others, &[(path, faulty)]].concat());
    let tree = make();
    let (workspace, analysis) = tree.check();
    let fix = analysis.findings.iter().find_map(|finding| finding.fix.as_ref());
    apply(&workspace, fix.unwrap_or_else(|| panic!("no fix among {:?}", tree.findings())));
    assert_eq!(tree.read(path), mended);
    assert_eq!(try_each_fix(make).0, crate::NONE);
}

#[track_caller]
fn config(faulty: &str, mended: &str) {
    assert_mends(&[], ".kiki/config.toml", faulty, mended);
    assert_mends(&[], ".kiki/config.toml", &faulty.replace('\n', "\r\n"), &mended.replace('\n', "\r\n"));
}

#[track_caller]
fn profile(faulty: &str, mended: &str) {
    let home = [(".kiki/config.toml", "[models.m]\nmodel = \"m\"\n")];
    assert_mends(&home, ".kiki/agents/x.md", &agent(faulty, "Body."), &agent(mended, "Body."));
}

#[test]
fn a_variable_is_defined_where_the_others_are() {
    let fields = "[prompt.overrides.fields]\n\"system.shared\" = \"${a} ${team}\"\n";
    config(
        &format!("[prompt.variables]\na = \"中\" # why\n\n{fields}"),
        &format!("[prompt.variables]\na = \"中\" # why\nteam = \"TODO\"\n\n{fields}"),
    );
}

#[test]
fn a_variable_with_an_invalid_name_is_never_suggested() {
    let text =
        "[prompt.variables]\nteam-lead = \"x\"\n[prompt.overrides.fields]\n\"system.coding\" = \"${team_lead}\"\n";
    let (_, analysis) = Tree::new(&[(".kiki/config.toml", text)]).check();
    let edits = analysis.findings.iter().flat_map(fixes).flat_map(|fix| &fix.edits);
    assert_eq!(edits.filter(|edit| edit.text.contains("team-lead")).count(), 0);
    assert!(analysis.findings.iter().any(|finding| finding.rule.name == "unknown-variable"));
}

#[test]
fn a_dotted_alias_is_quoted_in_every_header() {
    config(
        "[models.gpt-4.1]\nmodel = \"g\"\n[models.gpt-4.1.parameters]\ntop_p = 1\n",
        "[models.\"gpt-4.1\"]\nmodel = \"g\"\n[models.\"gpt-4.1\".parameters]\ntop_p = 1\n",
    );
}

#[test]
fn an_override_file_is_listed() {
    let file = [(".kiki/prompts/团队.toml", "schema_version = 1\n[fields]\n\"system.shared\" = \"x\"\n")];
    let mended = "[prompt.overrides]\nfiles = [\"prompts/团队.toml\"]\n";
    assert_mends(&file, ".kiki/config.toml", "[prompt.overrides]\n", mended);
}

#[test]
fn slips_in_the_configuration() {
    config(
        "[prompt.overrides.fields]\n\"system.shared\" = \"See C:\\temp\\new now.\"\n",
        "[prompt.overrides.fields]\n\"system.shared\" = \"See C:\\\\temp\\\\new now.\"\n",
    );
    let with_field =
        |text: &str| format!("prompt.variables.team = \"t\"\nprompt.overrides.fields.\"system.shared\" = \"{text}\"\n");
    config(&with_field("为＄{team}工作"), &with_field("为${team}工作"));
    config("disabled_named_profiles = [\"agent\", \"general\"]\n", "disabled_named_profiles = [\"general\"]\n");
    config("[models.m]\nprovider = \"p\"\n", "[models.m]\nprovider = \"p\"\nmodel = \"m\"\n");
}

#[test]
fn a_profiles_keys() {
    profile(
        "prompt_overrides:\n  fields:\n    system:\n      shared: x",
        "prompt_overrides:\n  fields:\n    system.shared: x",
    );
    profile("executor: claude-acp\ncontext_budget: 9", "executor: claude-acp");
    profile("main: true\nmodel_alias: inherit", "main: true");
    profile("executor_options: { a: 1 }\nmain: true", "main: true");
    let endpoint = "endpoint:\n  base_url: https://llm.example.test";
    profile(&format!("model: k\n{endpoint}"), &format!("{endpoint}\n  model: k"));
    profile(
        &format!("{endpoint}\n  model: k\n  api_key: ''\n  api_key_env: K"),
        &format!("{endpoint}\n  model: k\n  api_key_env: K"),
    );
}

#[test]
fn a_system_file_never_gets_its_keys_for_a_prompt() {
    let home = [(".kiki/config.toml", "[prompt.variables]\n")];
    let half = "system_prompt_mode: append\n---\nBe kind.\n";
    assert_mends(&home, ".kiki/SYSTEM.md", half, &format!("---\n{half}"));
    assert_mends(&home, ".kiki/SYSTEM.md", "Be kind.\n", "---\n---\nBe kind.\n");
    for text in [half, "system_prompt_mode: append\nBe kind.\n", "Role: x\nmain: true\n---\nBe kind.\n"] {
        let (_, analysis) = Tree::new(&[home[0], (".kiki/SYSTEM.md", text)]).check();
        assert_eq!(analysis.findings.len(), 1);
        assert!(fixes(&analysis.findings[0]).all(|fix| !fix.safe), "{text}");
    }
}

#[test]
fn a_slot_that_an_option_edits_is_declared() {
    let header = "schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\n";
    for slot in ["system", "anchor", "steering_sources.room"] {
        let option = format!("[options.a]\nname = \"A\"\ndefault = true\nappend.common.{slot} = {{ text = \"x\" }}\n");
        let (complaints, count) = try_each_fix(|| Tree::new(&[("r/recipe.toml", &format!("{header}{option}"))]));
        assert_eq!((complaints.join("\n").as_str(), count), ("", 1), "{slot}");
    }
}

#[test]
fn a_branch_repeats_what_it_left_out() {
    let header = "schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\n";
    let shared = "\"system.shared\" = \"共同\"\n";
    let recipe = format!("{header}[prompts.fields]\n{shared}[prompts.main.fields]\n\"system.coding\" = \"b\"\n");
    assert_mends(&[], "r/recipe.toml", &recipe, &format!("{recipe}{shared}"));
}

#[test]
fn an_option_is_named_after_its_id() {
    let recipe = "schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\n[options.terse]\ndefault = true\n";
    assert_mends(&[], "r/recipe.toml", recipe, &format!("{recipe}name = \"terse\"\n"));
}
