//! `config.toml`, in which any fault stops the host.

use crate::NONE;
use crate::support::Tree;

const CONFIG: &str = ".kimi/config.toml";
const MODEL: &str = "[providers.local]\ntype = 'kimi'\nbase_url = ''\napi_key = ''\n\
                     [models.small]\nmodel = 's'\nmax_context_size = 1000\n";

fn found(config: &str) -> Vec<String> {
    Tree::new(&[(CONFIG, config)]).findings_in(CONFIG)
}

#[test]
fn values_are_converted_as_the_host_converts_them() {
    for line in ["telemetry = 'OFF'", "telemetry = 1", "loop_control.max_retries_per_step = ' 3 '", "other = 1"] {
        assert_eq!(found(line), NONE, "{line}");
    }
    assert_eq!(found("loop_control = { max_steps_per_turn = true, reserved_context_size = 2e3 }"), NONE);
    assert_eq!(found("telemetry = 2"), ["error wrong-type: 2"]);
    assert_eq!(found("default_editor = 1"), ["error wrong-type: 1"]);
    assert_eq!(found("loop_control.max_retries_per_step = '0'"), ["error invalid-value: '0'"]);
    assert_eq!(found("defaultModel = 'a'"), ["warning ignored-key: defaultModel"]);
}

#[test]
fn a_model_and_its_provider_must_be_defined() {
    assert_eq!(found(&format!("default_model = 'small'\n{MODEL}provider = 'local'")), NONE);
    assert_eq!(
        found(&format!("default_model = 'big'\n{MODEL}provider = 'cloud'")),
        ["error unknown-model: 'big'", "error unknown-provider: 'cloud'"]
    );
}

#[test]
fn what_only_toml_1_1_has_is_an_error_with_a_fix() {
    for (written, mended) in [
        ("\u{feff}a = 1\n", "a = 1\n"),
        ("a = {\r\n  b = 1\r\n}\r\n", "a = { b = 1 }\r\n"),
        ("a = { b = 1, }\n", "a = { b = 1 }\n"),
        ("a = \"\\e \\\\e\"\n", "a = \"\\u001B \\\\e\"\n"),
        ("a = 2026-01-02T03:04+08:00\n", "a = 2026-01-02T03:04:00+08:00\n"),
    ] {
        let tree = Tree::new(&[(CONFIG, written)]);
        assert!(matches!(&tree.findings()[..], [only] if only.starts_with("error syntax-error")), "{written}");
        tree.run("check --fix --unsafe-fixes").exits(0);
        assert_eq!(tree.read(CONFIG), mended);
    }
    assert_eq!(found("a = { b = [\n1,\n], c = '\\e' }\nd = 03:04:05"), NONE);
}
