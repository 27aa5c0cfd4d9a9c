//! `--fix` and `--diff`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use crate::sandbox::{CONFIG, MISSPELT, Run, Sandbox, files_under};

/// The slip in `Files` has one right answer.
const FAULTY: &str = "\u{feff}# 注释\r\n[prompt.overrides]\r\nFiles = []   # none yet\r\n";

fn fixed(text: &str) -> String {
    text.replace("Files", "files")
}

#[test]
fn a_fix_keeps_everything_around_it() {
    let sandbox = Sandbox::with(&[("dotfiles/config.toml", FAULTY), (".kiki/.keep", "")]);
    let real = sandbox.root.join("dotfiles/config.toml");
    symlink(&real, sandbox.root.join(CONFIG)).unwrap();
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    sandbox.run("check .kiki --fix").exits(0).says("Fixed 1 finding in 1 file.");
    assert_eq!(sandbox.read("dotfiles/config.toml"), fixed(FAULTY));
    assert!(sandbox.root.join(CONFIG).is_symlink());
    assert_eq!(real.metadata().unwrap().mode() & 0o777, 0o640);
    assert_eq!(files_under(&sandbox.root.join("dotfiles")), [real]);
}

#[test]
fn guesses_wait_for_unsafe_fixes() {
    let sandbox = Sandbox::with(&[(CONFIG, MISSPELT)]);
    sandbox.run("check --fix").exits(1).says("--unsafe-fixes");
    sandbox.run("check --unsafe-fixes").exits(1);
    assert_eq!(sandbox.read(CONFIG), MISSPELT);
    sandbox.run("check --fix --unsafe-fixes").exits(0);
    assert_eq!(sandbox.read(CONFIG), MISSPELT.replace("codign", "coding"));
}

#[test]
fn a_fault_that_another_hid_is_fixed_too() {
    let sandbox = Sandbox::with(&[(CONFIG, "[prompt.Overrides]\nFiles = []\n")]);
    sandbox.run("check --fix").exits(0).says("Fixed 2 findings");
    assert_eq!(sandbox.read(CONFIG), "[prompt.overrides]\nfiles = []\n");
}

#[test]
fn two_slips_for_one_key_do_not_become_a_duplicate() {
    let sandbox = Sandbox::with(&[(CONFIG, "[prompt.overrides]\nFiles = []\nFILES = []\n")]);
    sandbox.run("check --fix").exits(1);
    assert_eq!(sandbox.read(CONFIG), "[prompt.overrides]\nfiles = []\nFILES = []\n");
}

#[test]
fn a_diff_writes_nothing_and_applies_as_a_patch() {
    let sandbox = Sandbox::with(&[("my kiki/.kiki/config.toml", FAULTY)]);
    let diff = sandbox.run("check --diff --home 'my kiki/.kiki'").exits(1).says("Would fix 1 finding").stdout;
    assert_eq!(sandbox.read("my kiki/.kiki/config.toml"), FAULTY);
    Run::of(&mut sandbox.command("git apply"), &diff).exits(0);
    assert_eq!(sandbox.read("my kiki/.kiki/config.toml"), fixed(FAULTY));
}

#[test]
fn standard_input_is_fixed_to_standard_output() {
    let sandbox = Sandbox::with(&[(CONFIG, MISSPELT)]);
    let run = Run::of(&mut sandbox.command("promptls check --fix --stdin-filename .kiki/config.toml"), FAULTY);
    assert_eq!(run.exits(0).stdout, fixed(FAULTY));
    assert_eq!(sandbox.read(CONFIG), MISSPELT);
}

#[test]
fn a_file_that_is_not_utf8_is_never_written() {
    let bytes = b"# \xd6\xd0\xce\xc4\n[prompt.overrides]\nFiles = []\n";
    let sandbox = Sandbox::with(&[]);
    sandbox.write(CONFIG, bytes);
    sandbox.run("check --fix --unsafe-fixes").exits(1);
    assert_eq!(fs::read(sandbox.root.join(CONFIG)).unwrap(), bytes);
}

#[test]
fn read_only_and_hard_linked_files_are_left_alone() {
    for (prepare, cause) in [("chmod 444 .kiki/config.toml", "read-only"), ("ln .kiki/config.toml twin", "hard links")]
    {
        let sandbox = Sandbox::with(&[(CONFIG, FAULTY)]);
        sandbox.shell(&format!("{prepare} && promptls check --fix")).exits(2).says(cause).prints("unknown-key");
        assert_eq!(sandbox.read(CONFIG), FAULTY);
    }
}

/// A limit on file size kills the process in the middle of a write or, with the signal ignored, fails the write.
#[test]
fn a_write_that_is_killed_or_runs_out_of_room_loses_nothing() {
    let long = FAULTY.to_owned() + &"# Padding.\r\n".repeat(10_000);
    let sandbox = Sandbox::with(&[(CONFIG, &long)]);
    sandbox.shell("trap '' XFSZ; ulimit -f 8; exec promptls check --fix").exits(2).says("was left as it is");
    assert_eq!(files_under(&sandbox.root), [sandbox.root.join(CONFIG)]);
    assert_eq!(sandbox.shell("ulimit -c 0; ulimit -f 8; exec promptls check --fix").status, None);
    assert_eq!(sandbox.read(CONFIG), long);
    sandbox.run("check --fix").exits(0);
    assert_eq!(sandbox.read(CONFIG), fixed(&long));
}

#[test]
fn a_read_only_folder_costs_only_its_own_files() {
    let sandbox = Sandbox::with(&[("a/config.toml", FAULTY), ("b/config.toml", FAULTY)]);
    sandbox.shell("chmod 555 a").exits(0);
    sandbox.run_unprivileged("check --fix").exits(2).says("Fixed 1 of 2 files").says("permission denied");
    assert_eq!([sandbox.read("a/config.toml"), sandbox.read("b/config.toml")], [FAULTY.to_owned(), fixed(FAULTY)]);
    sandbox.shell("chmod 755 a").exits(0);
}
