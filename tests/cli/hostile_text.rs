//! What the checked files hold must not leak from them, nor act through our output.

use quick_xml::events::Event;

use crate::support::Tree;
use crate::{CONFIG, FORMATS};

/// Everything that prints something from a file.
fn every_output(tree: &Tree, name: &str) -> Vec<(String, String)> {
    let checks = FORMATS.map(|format| format!("check --hints --output-format {format}"));
    let questions = [
        "explain",
        "explain system.shared",
        "explain system.shared --all-contexts",
        "validate",
        "inspect",
        "inspect a",
        "render --agent a --blame",
    ];
    let questions = questions
        .map(str::to_owned)
        .into_iter()
        .chain([format!("explain {name}"), "render .kiki/agents/a.md".to_owned()]);
    let answers = questions
        .flat_map(|question| ["pretty", "text", "json"].map(|format| format!("{question} --output-format {format}")));
    let fixes = ["check --diff --unsafe-fixes", "check --fix --unsafe-fixes"].map(str::to_owned);
    let output = |arguments: String| {
        let run = tree.run(&arguments);
        assert!(matches!(run.status, Some(0 | 1)), "{arguments}: {run:#?}");
        (arguments, run.stdout + &run.stderr)
    };
    checks.into_iter().chain(answers).chain(fixes).map(output).collect()
}

#[test]
fn no_credential_reaches_any_output() {
    let valid = r#"[prompt.variables]
deploy_token = "hunter2-variable"
[prompt.overrides]
Files = []
fields."system.shared" = "Call https://me:hunter2-url@example.com/?key=hunter2-query as Bearer hunter2-bearer."
[providers.a]
api_key = "hunter2-plain"
custom_headers = { X-Team = "hunter2-header" }
[models]
a = { model = "a", api_key = "hunter2-inline", prompt_override = {}, base_url = "https://me:hunter2@example.com" }
b = { model = "b", api_kye = "hunter2-misspelt", recipe = "https://me:hunter2-recipe@example.com/a b" }
"#;
    let broken = r#"[providers.b]
api_key = “hunter2-full-width”
token = "hunter2-unclosed
password = hunter2-bare
secret = "hunter2\qescape"
api_key: "hunter2-colon"
[providers.b.env]
TEAM = "hunter2-env" oops
"#;
    let profile = "---\ndescription: Deploys\napi_key: hunter2-frontmatter\nenv:\n  TEAM: hunter2-yaml\n---\nUse it.\n";
    let rendered = "---\ndescription: Deploys\n---\nLog in with ${deploy_token} or sk-hunter2abcdefghijk.\n";
    for config in [valid.replace("Files", "files"), valid.to_owned() + broken] {
        let tree = Tree::new(&[(CONFIG, &config), (".kiki/agents/a.md", rendered), (".kiki/agents/b.md", profile)]);
        let outputs = every_output(&tree, "deploy_token");
        for (arguments, output) in &outputs {
            assert!(!output.contains("hunter2"), "{arguments}:\n{output}");
        }
        assert!(outputs.iter().filter(|(_, output)| output.contains("*******")).count() >= 4);
        for (arguments, output) in outputs.iter().filter(|(_, output)| output.contains("*******")) {
            assert!(output.contains("Credentials are masked"), "{arguments}:\n{output}");
        }
        // Masks are for showing: the file keeps every credential through a fix.
        assert_eq!(tree.read(CONFIG).matches("hunter2").count(), config.matches("hunter2").count());
    }
}

#[test]
fn a_plain_word_in_a_secret_argument_is_not_rendered() {
    let spec =
        "agent:\n  extend: default\n  system_prompt_path: a.md\n  system_prompt_args:\n    DB_PASSWORD: hunter\n";
    let tree = Tree::new(&[("agent.yaml", spec), ("a.md", "Log in with ${DB_PASSWORD}.")]);
    assert_eq!(tree.run("render agent.yaml").exits(0).stdout, "Log in with ******.\n");
    for arguments in ["explain --agent-file agent.yaml", "explain DB_PASSWORD --agent-file agent.yaml"] {
        assert!(!tree.run(arguments).exits(0).prints("********").stdout.contains("hunter"));
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs file names that Windows forbids")]
fn no_text_steers_a_terminal_or_a_runner() {
    let escaped = r"\u001b]0;x\u0007\u009b31m\u202e\n::error::x\r::error::x ##[error]x ##vso[x] </failure>]]>&\uffff";
    let raw = "\u{1b}[31m\u{9b}31m\u{202e} ##[error]x";
    let config = format!(
        "[prompt.overrides.fields]\n\"system.shared\" = \"{escaped}\"\n\"a.{escaped}\" = \"x\"\n\"system.codign\" = \"x\"\n"
    );
    let overrides = format!(
        "schema_version = 1\nFields = {{}} # {raw}\n[fields]\n\"a.a\" = '''\n::error::x\n'''\n\"system.codign\" = \"\"\n"
    );
    let tree = Tree::new(&[
        (CONFIG, &config),
        (".kiki/agents/a.md", &format!("---\ndescription: Reviews\n---\n{raw}\n  ::error::x\n")),
        (&format!("::error::\n::error::{raw}<&\".toml"), &overrides),
    ]);
    for (arguments, output) in every_output(&tree, "system.shared") {
        let found = ["\u{1b}", "\u{7}", "\u{9b}", "\u{202e}", "\r", "##[", "##vso["]
            .into_iter()
            .find(|bad| output.contains(bad));
        assert_eq!(found, None, "{arguments}:\n{output}");
        let mut commands = output.lines().map(str::trim_start).filter(|line| line.starts_with("::"));
        assert!(
            commands.all(|line| arguments.ends_with("github") && line.contains(" title=promptls (")),
            "{arguments}:\n{output}"
        );
    }

    let report = tree.run("check --output-format junit").stdout;
    let mut reader = quick_xml::Reader::from_str(&report);
    let events = std::iter::from_fn(|| Some(reader.read_event().unwrap()).filter(|event| *event != Event::Eof));
    let failures = events.filter(
        |event| matches!(event, Event::End(tag) if tag.name() == quick_xml::events::BytesEnd::new("failure").name()),
    );
    assert_eq!(failures.count(), tree.reported("").len());
    assert!(!report.contains('\u{ffff}'));
}
