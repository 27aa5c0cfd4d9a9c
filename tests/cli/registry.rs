//! `registry sync`, against a stand-in that prints the formats of `kiki prompt-fields`.

use crate::sandbox::{CONFIG, Run, Sandbox};

const STORED: &str = ".config/promptls/kiki-registry.json";
const STAND_IN: &str = r#"
head() { printf 'ID: %s\nOwner: o\nConsumers: a, b\nOverridable: yes\nAllow empty: no\n' "$1"; }
case "$*" in
--version) echo 0.4.0 ;;
"prompt-fields list")
  printf 'ID\tOWNER\tCONSUMERS\tOVERRIDE\nsystem.memory\to\ta,b\tyes\ntool.cron-list.description\to\ta,b\tyes\n'
  printf '\n2 prompt fields.\n' ;;
*system.memory)
  head "$3"; printf 'Allowed variables: memory, os\nRequired placeholders: memory\n'
  printf 'Default value:\n# 记忆\nID: not a label\n${memory}\n' ;;
*) head "$3"; printf 'Allowed variables: (none)\nRequired placeholders: (none)\nDefault resource:\nsrc/a.md\n' ;;
esac
"#;

/// `first` runs before the stand-in answers.
fn sync(sandbox: &Sandbox, first: &str, flags: &str) -> Run {
    sandbox.write("kiki.sh", format!("#!/bin/sh\n{first}\n{STAND_IN}"));
    sandbox
        .shell(&format!("mkdir -p bin && install kiki.sh bin/kiki && PATH=~/bin:$PATH promptls registry sync {flags}"))
}

#[test]
fn later_runs_use_what_kiki_printed() {
    let config = "[prompt.overrides.fields]\n\"system.memory\" = \"${memory}\"\n\"system.coding\" = \"x\"\n";
    let sandbox = Sandbox::with(&[(CONFIG, config)]);
    sandbox.run("check").prints("`system.memory`").prints("the bundled registry");
    sync(&sandbox, "", "").exits(0).prints("Wrote 2 fields of Kiki 0.4.0").prints("New: `system.memory`.");
    assert_eq!(sandbox.findings(""), [".kiki/config.toml:3 error unknown-field"]);
    sandbox.run("check").prints("kiki-registry.json` (Kiki 0.4.0)");
    assert_eq!(sandbox.json("show system.memory")["default"], "# 记忆\nID: not a label\n${memory}");
    assert_eq!(sandbox.json("show tool.cron-list.description")["replacement"], "tool.cron.description");
}

#[test]
fn a_team_keeps_the_registry_where_its_settings_say() {
    let sandbox = Sandbox::with(&[("promptls.toml", "registry = \"ci/fields.json\"\n"), ("package.json", "{}")]);
    sync(&sandbox, "", "").exits(0).prints("`ci/fields.json`");
    sandbox.run("list").prints("\n2 prompt fields.");
    sync(&sandbox, "", "--out package.json").exits(2).says("is not a registry");
    assert_eq!(sandbox.read("package.json"), "{}");

    sandbox.write("ci/fields.json", "{ \"version\": 2 }");
    sandbox.run("check").exits(1).prints("its format is version 2");
}

#[test]
fn a_missing_slow_or_garbled_kiki_leaves_the_old_file_whole() {
    let sandbox = Sandbox::with(&[]);
    sync(&sandbox, "", "").exits(0);
    let old = sandbox.read(STORED);
    let cut_short =
        r#"[ "$2" = list ] && printf 'ID\tOWNER\tCONSUMERS\tOVERRIDE\na.b\to\ta\tyes\n\n2 prompt fields.\n' && exit"#;
    for (first, flags, cause) in [
        ("", "--kiki no-such-kiki", "Cannot find `no-such-kiki`"),
        ("exec sleep 60", "--timeout 1", "no answer in 1 s"),
        ("echo Welcome; exit", "", "does not understand: `Welcome`"),
        (cut_short, "", "`kiki prompt-fields list` printed something"),
        ("[ \"$2\" = show ] && echo \"ID: $3\" && exit", "", "`kiki prompt-fields show system.memory` printed"),
        ("[ \"$2\" = show ] && echo broken >&2 && exit 3", "", "`broken`"),
        ("exec yes", "", "more than 4 MiB"),
    ] {
        sync(&sandbox, first, flags).exits(2).says(cause);
        assert_eq!(sandbox.read(STORED), old);
    }
}

#[test]
fn a_garbled_registry_is_named_and_passed_over() {
    let sandbox = Sandbox::with(&[(STORED, "{"), (CONFIG, "prompt.overrides.fields.\"system.coding\" = \"x\"\n")]);
    sandbox.run("check").exits(0).says("The bundled registry was used.");
    sync(&sandbox, "", "").exits(0);
}
