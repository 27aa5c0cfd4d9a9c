//! `registry sync`, against a stand-in that prints the formats of `kiki prompt-fields`.

use crate::CONFIG;
use crate::support::{Run, Tree};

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
fn sync(tree: &Tree, first: &str, flags: &str) -> Run {
    tree.write("kiki.sh", format!("#!/bin/sh\n{first}\n{STAND_IN}"));
    tree.shell(&format!("mkdir -p bin && install kiki.sh bin/kiki && PATH=~/bin:$PATH promptls registry sync {flags}"))
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn later_runs_use_what_kiki_printed() {
    let config = "[prompt.overrides.fields]\n\"system.memory\" = \"${memory}\"\n\"system.coding\" = \"x\"\n";
    let tree = Tree::new(&[(CONFIG, config)]);
    tree.run("check").prints("`system.memory`").prints("the bundled registry");
    sync(&tree, "", "").exits(0).prints("Wrote 2 fields of Kiki 0.4.0").prints("New: `system.memory`.");
    assert_eq!(tree.reported(""), [".kiki/config.toml:3 error unknown-field"]);
    tree.run("check").prints("kiki-registry.json` (Kiki 0.4.0)");
    assert_eq!(tree.json("show system.memory")["default"], "# 记忆\nID: not a label\n${memory}");
    assert_eq!(tree.json("show tool.cron-list.description")["replacement"], "tool.cron.description");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn a_team_keeps_the_registry_where_its_settings_say() {
    let tree = Tree::new(&[("promptls.toml", "registry = \"ci/fields.json\"\n"), ("package.json", "{}")]);
    sync(&tree, "", "").exits(0).prints("`ci/fields.json`");
    tree.run("list").prints("\n2 prompt fields.");
    sync(&tree, "", "--out package.json").exits(2).says("is not a registry");
    assert_eq!(tree.read("package.json"), "{}");

    tree.write("ci/fields.json", "{ \"version\": 2 }");
    tree.run("check").exits(1).prints("its format is version 2");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn a_missing_slow_or_garbled_kiki_leaves_the_old_file_whole() {
    let tree = Tree::new(&[]);
    sync(&tree, "", "").exits(0);
    let old = tree.read(STORED);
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
        sync(&tree, first, flags).exits(2).says(cause);
        assert_eq!(tree.read(STORED), old);
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn a_garbled_registry_is_named_and_passed_over() {
    let tree = Tree::new(&[(STORED, "{"), (CONFIG, "prompt.overrides.fields.\"system.coding\" = \"x\"\n")]);
    tree.run("check").exits(0).says("The bundled registry was used.");
    sync(&tree, "", "").exits(0);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn kiki_runs_in_a_home_that_is_removed_afterwards() {
    let tree = Tree::new(&[]);
    let log = tree.path("homes.txt");
    let first = format!("mkdir -p \"$KIKI_HOME\"; touch \"$HOME/mark\"; echo \"$KIKI_HOME\" >'{}'", log.display());
    sync(&tree, &first, "").exits(0);
    assert!(!tree.path(".kiki").exists() && !tree.path("mark").exists());
    assert!(!std::path::Path::new(tree.read("homes.txt").trim()).exists());
}

/// An installation whose program only notes that it was started.
fn kimi_cli(version: &str, launcher: &str) -> Tree {
    let packages = "venv/lib/python3.13/site-packages";
    let tree = Tree::new(&[
        (&format!("{packages}/kimi_cli-{version}.dist-info/METADATA"), ""),
        (&format!("{packages}/kimi_cli/agents/default/system.md"), "Help."),
        (&format!("{packages}/kimi_cli/agents/default/agent.yaml"), "agent: {}"),
        (".config/promptls/kimi-cli-registry.json", "old"),
    ]);
    tree.write("kimi.sh", format!("#!/bin/sh\n# {launcher}\ntouch '{}'\n", tree.path("started").display()));
    tree.shell("mkdir venv/bin && install kimi.sh venv/bin/kimi && ln -s venv/bin/kimi kimi").exits(0);
    tree
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn kimi_cli_is_started_only_if_its_version_is_known_to_be_safe() {
    for (version, launcher, cause, is_started) in [
        ("1.52.0", "from kimi_cli import main", "`1.52.0`", false),
        ("1.100.0", "from kimi_cli import main", "`1.100.0`", false),
        ("2", "from kimi_cli import main", "`2`", false),
        ("1.51.0", "some other program", "uv", false),
        ("1.51.0", "from kimi_cli import main", "request", true),
    ] {
        let tree = kimi_cli(version, launcher);
        tree.run("registry sync --host kimi-cli --kimi ./kimi").exits(2).says(cause);
        assert_eq!(tree.path("started").exists(), is_started, "{version}");
        assert_eq!(tree.read(".config/promptls/kimi-cli-registry.json"), "old");
    }
}
