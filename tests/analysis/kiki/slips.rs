//! Slips that Kiki lets pass, beside what looks like them and is meant.

use crate::support::Tree;
use crate::{NONE, agent};

fn config(text: &str) -> Vec<String> {
    Tree::new(&[(".kiki/config.toml", text)]).findings()
}

fn field(value: &str) -> Vec<String> {
    let variables = "[prompt.variables]\nteam = \"t\"\nHOME = \"h\"\n";
    config(&format!(
        "{variables}[prompt.overrides.fields]\n\"system.coding\" = \"${{team}}${{HOME}}\"\n\"system.shared\" = {value}"
    ))
}

#[test]
fn a_variable_in_another_syntax() {
    for written in ["{{team}}", "{{ team }}", "$team", "＄{team}", "$｛team｝"] {
        assert_eq!(field(&format!("'为{written}工作'")), [format!("warning literal-placeholder: {written}")]);
    }
    for meant in ["{{other}}", "$teams", "`$team`", "{team}", "$HOME", "\\$team", "$ team"] {
        assert_eq!(field(&format!("'{meant}'")), NONE, "{meant}");
    }
}

#[test]
fn a_windows_path_in_double_quotes() {
    for path in [r"C:\temp\new", r"D:\\work\reports", r"C:\new\notes"] {
        assert_eq!(field(&format!("\"Use {path} only.\"")), [format!("warning accidental-escape: {path}")]);
    }
    for meant in [r"'C:\temp\new'", r#""C:\\temp\\new""#, r#""Option C:\nstop""#, r#""Q:\tyes""#, r#""TODO:\tfix""#] {
        assert_eq!(field(meant), NONE, "{meant}");
    }
}

#[test]
fn a_provider_only_if_it_is_close_to_one() {
    let with = |provider: &str| format!("[providers.moonshot]\n[models.m]\nmodel = \"m\"\nprovider = \"{provider}\"");
    assert_eq!(config(&with("moonshoot")), ["warning unknown-provider: \"moonshoot\""]);
    assert_eq!(config(&with("openai")), NONE);
    let credentials = (".kiki/credentials/credentials.toml", "[providers.moonshot2]\napi_key = \"k\"");
    assert_eq!(Tree::new(&[(".kiki/config.toml", &with("moonshot2")), credentials]).findings(), NONE);
}

#[test]
fn an_effort_only_against_its_models_list() {
    let models = "[models.deep]\nmodel = \"d\"\nsupport_efforts = [\"low\", \"high\"]\n[models.any]\nmodel = \"a\"";
    let profile =
        |keys: &str| Tree::new(&[(".kiki/config.toml", models), (".kiki/agents/x.md", &agent(keys, "x"))]).findings();
    assert_eq!(profile("model_alias: deep\nthinking_effort: hihg"), ["warning unknown-effort: hihg"]);
    assert_eq!(profile("model_profiles: [{ alias: deep, thinking_effort: max }]"), ["warning unknown-effort: max"]);
    assert_eq!(profile("model_alias: deep\nthinking_effort: High"), NONE);
    assert_eq!(profile("model_alias: deep\nthinking_effort: off"), NONE);
    assert_eq!(profile("model_alias: any\nthinking_effort: hihg"), NONE);
}

#[test]
fn a_request_parameter_only_if_it_can_be_no_other() {
    let with = |key: &str| config(&format!("[models.m]\nmodel = \"m\"\nrequest_params = {{ {key} = 1 }}"));
    for slip in ["temprature", "top-p", "Temperature"] {
        assert_eq!(with(slip), [format!("warning misspelt-parameter: {slip}")]);
    }
    for meant in ["topP", "top_a", "speed", "repeat_penalty"] {
        assert_eq!(with(meant), NONE, "{meant}");
    }
}

#[test]
fn a_denied_model_under_any_pin() {
    let models = "[models.deep]\nmodel = \"d\"\n[subagent]\ndeny_models = [\"deep\", \"vendor-large\"]\n";
    assert_eq!(config(&format!("{models}default_model = \"d\"")), ["error denied-model: \"d\""]);
    let with = |path: &str, text: &str| Tree::new(&[(".kiki/config.toml", models), (path, text)]).findings();
    let lease = agent("allowed_subagents: [{ name: general, model_alias: deep }]", "x");
    assert_eq!(with(".kiki/agents/x.md", &lease), ["error denied-model: deep"]);
    let route = |profile: &str| {
        let keys = format!("id: {profile}.big\nprofile: {profile}\nprompt_mode: inherit\nmodel_alias: deep");
        with(&format!(".kiki/agents/.routes/{profile}/big.md"), &agent(&keys, ""))
    };
    assert_eq!(route("general"), ["error denied-model: deep"]);
    assert_eq!(route("agent"), NONE);
}

#[test]
fn an_unused_variable_is_a_hint() {
    let variables = (".kiki/config.toml", "[prompt.variables]\nteam = \"t\"\n");
    let rules = |files: &[(&str, &str)]| -> Vec<_> {
        Tree::new(files).check().1.findings.iter().map(|finding| finding.rule.name).collect()
    };
    assert_eq!(rules(&[variables]), ["unused-variable"]);
    assert_eq!(rules(&[variables, (".kiki/agents/x.md", &agent("", "${team}"))]), NONE);
    assert_eq!(rules(&[variables, (".kiki/agents/x.md", &agent("", "${taem}"))]), ["literal-placeholder"]);
}

#[test]
fn sections_that_are_read_only_for_their_names_draw_no_finding() {
    let text = "[providers.p]\ndefault_model = \"remote\"\n[session_title]\nmode = \"x\"\n[experimental]\nmemory = true\n\
                [[hooks]]\nevent = \"Stop\"\n[retry]\npolicies = 3\n[permission.reviewer]\nsource = \"x\"\n";
    assert_eq!(config(text), NONE);
}

#[test]
fn the_tools_of_a_lease_are_those_of_its_child() {
    let lead = agent("allowed_subagents: [{ name: far, tools: ['Web*'], model_alias: opus }]", "x");
    let far = agent("executor: claude-acp", "x");
    let files = [(".kiki/config.toml", ""), (".kiki/agents/lead.md", &lead), (".kiki/agents/far.md", &far)];
    assert_eq!(Tree::new(&files).findings(), NONE);
}

#[test]
fn a_slip_in_an_id_does_not_hide_the_faults_in_its_value() {
    let fields = "[prompt.overrides.fields]\n\"system.langauge\" = \"${a}\"\ntool.bash.guidance = \"${b}\"";
    let found = [
        "unknown-field: \"system.langauge\"",
        "unknown-variable: ${a}",
        "unquoted-field-id: tool.bash.guidance",
        "unknown-variable: ${b}",
    ];
    assert_eq!(config(fields), found.map(|fault| format!("error {fault}")));
}
