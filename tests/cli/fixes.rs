//! `--fix` and `--diff`.

use std::fs;

use crate::support::{Run, Tree, files_under};
use crate::{CONFIG, MISSPELT};

/// The slip in `Files` has one right answer.
const FAULTY: &str = "\u{feff}# 注释\r\n[prompt.overrides]\r\nFiles = []   # none yet\r\n";

fn fixed(text: &str) -> String {
    text.replace("Files", "files")
}

#[test]
#[cfg_attr(not(unix), ignore = "needs symbolic links and Unix permissions")]
fn a_fix_keeps_everything_around_it() {
    let tree = Tree::new(&[("dotfiles/config.toml", FAULTY), (".kiki/.keep", "")]);
    let real = tree.root.join("dotfiles/config.toml");
    tree.symlink(CONFIG, &real);
    tree.shell("chmod 640 dotfiles/config.toml").exits(0);
    tree.run("check .kiki --fix").exits(0).says("Fixed 1 finding in 1 file.");
    assert_eq!(tree.read("dotfiles/config.toml"), fixed(FAULTY));
    assert!(tree.root.join(CONFIG).is_symlink());
    tree.shell("ls -l dotfiles/config.toml").prints("-rw-r-----");
    assert_eq!(files_under(&tree.root.join("dotfiles")), [real]);
}

#[test]
fn guesses_wait_for_unsafe_fixes() {
    let tree = Tree::new(&[(CONFIG, MISSPELT)]);
    tree.run("check --fix").exits(1).says("--unsafe-fixes");
    tree.run("check --unsafe-fixes").exits(1);
    assert_eq!(tree.read(CONFIG), MISSPELT);
    tree.run("check --fix --unsafe-fixes").exits(0);
    assert_eq!(tree.read(CONFIG), MISSPELT.replace("codign", "coding"));
}

#[test]
fn a_fault_that_another_hid_is_fixed_too() {
    let tree = Tree::new(&[(CONFIG, "[prompt.Overrides]\nFiles = []\n")]);
    tree.run("check --fix").exits(0).says("Fixed 2 findings");
    assert_eq!(tree.read(CONFIG), "[prompt.overrides]\nfiles = []\n");
}

#[test]
fn two_slips_for_one_key_do_not_become_a_duplicate() {
    let tree = Tree::new(&[(CONFIG, "[prompt.overrides]\nFiles = []\nFILES = []\n")]);
    tree.run("check --fix").exits(1);
    assert_eq!(tree.read(CONFIG), "[prompt.overrides]\nfiles = []\nFILES = []\n");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn a_diff_writes_nothing_and_applies_as_a_patch() {
    let tree = Tree::new(&[("my kiki/.kiki/config.toml", FAULTY)]);
    let diff = tree.run("check --diff --home 'my kiki/.kiki'").exits(1).says("Would fix 1 finding").stdout;
    assert_eq!(tree.read("my kiki/.kiki/config.toml"), FAULTY);
    Run::of(&mut tree.shell_command("git apply"), &diff).exits(0);
    assert_eq!(tree.read("my kiki/.kiki/config.toml"), fixed(FAULTY));
}

#[test]
fn standard_input_is_fixed_to_standard_output() {
    let tree = Tree::new(&[(CONFIG, MISSPELT)]);
    let run = Run::of(&mut tree.command("check --fix --stdin-filename .kiki/config.toml"), FAULTY);
    assert_eq!(run.exits(0).stdout, fixed(FAULTY));
    assert_eq!(tree.read(CONFIG), MISSPELT);
}

#[test]
fn a_file_that_is_not_utf8_is_never_written() {
    let bytes = b"# \xd6\xd0\xce\xc4\n[prompt.overrides]\nFiles = []\n";
    let tree = Tree::new(&[]);
    tree.write(CONFIG, bytes);
    tree.run("check --fix --unsafe-fixes").exits(1);
    assert_eq!(fs::read(tree.root.join(CONFIG)).unwrap(), bytes);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn read_only_and_hard_linked_files_are_left_alone() {
    for (prepare, cause) in [("chmod 444 .kiki/config.toml", "read-only"), ("ln .kiki/config.toml twin", "hard links")]
    {
        let tree = Tree::new(&[(CONFIG, FAULTY)]);
        tree.shell(&format!("{prepare} && promptls check --fix")).exits(2).says(cause).prints("unknown-key");
        assert_eq!(tree.read(CONFIG), FAULTY);
    }
}

/// A limit on file size kills the process in the middle of a write or, with the signal ignored, fails the write.
#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn a_write_that_is_killed_or_runs_out_of_room_loses_nothing() {
    let long = FAULTY.to_owned() + &"# Padding.\r\n".repeat(10_000);
    let tree = Tree::new(&[(CONFIG, &long)]);
    tree.shell("trap '' XFSZ; ulimit -f 8; exec promptls check --fix").exits(2).says("was left as it is");
    assert_eq!(files_under(&tree.root), [tree.root.join(CONFIG)]);
    assert_eq!(tree.shell("ulimit -c 0; ulimit -f 8; exec promptls check --fix").status, None);
    assert_eq!(tree.read(CONFIG), long);
    tree.run("check --fix").exits(0);
    assert_eq!(tree.read(CONFIG), fixed(&long));
}

#[test]
#[cfg_attr(not(unix), ignore = "needs Unix permissions")]
fn a_read_only_folder_costs_only_its_own_files() {
    let tree = Tree::new(&[("a/config.toml", FAULTY), ("b/config.toml", FAULTY)]);
    tree.shell("chmod 555 a").exits(0);
    tree.run_unprivileged("check --fix").exits(2).says("Fixed 1 of 2 files").says("permission denied");
    assert_eq!([tree.read("a/config.toml"), tree.read("b/config.toml")], [FAULTY.to_owned(), fixed(FAULTY)]);
    tree.shell("chmod 755 a").exits(0);
}

#[test]
fn each_changed_file_is_named() {
    let tree = Tree::new(&[("a/config.toml", FAULTY), ("中文/config.toml", FAULTY)]);
    tree.run("check --fix").exits(0).says("Changed `a/config.toml`.").says("Changed `中文/config.toml`.");
}

#[test]
fn nothing_outside_the_repository_is_changed_or_created() {
    let outside = "Version: 1\nagent:\n  extend: default\n";
    let spec = |base: &str| format!("version: 1\nagent:\n  extend: {base}\n");
    let tree = Tree::project(&[("a.yaml", &spec("../base.yaml")), ("b.yaml", &spec("../new/made.yaml"))]);
    tree.write("../base.yaml", outside);
    tree.run("check --fix --unsafe-fixes").exits(1);
    assert_eq!(tree.read("../base.yaml"), outside);
    assert!(!tree.home.join("new").exists());
}

#[test]
fn a_diff_that_would_not_apply_says_so() {
    for line in ["# Print ##[group]x.", "# \u{202e}", "# api_key = \"sk-abcdefghijklmnop1234\""] {
        let tree = Tree::new(&[(CONFIG, &format!("{FAULTY}{line}\r\n"))]);
        tree.run("check --diff").exits(1).says("not as a patch");
    }
    let plain = Tree::new(&[(CONFIG, FAULTY)]).run("check --diff").exits(1);
    assert!(!plain.stderr.contains("not as a patch"), "{plain:?}");
}

/// Unix replaces a file that is open. Windows does not, unless its holder allows it.
#[test]
fn a_file_that_another_program_holds_is_fixed_whole_or_left_whole() {
    let tree = Tree::new(&[(CONFIG, FAULTY)]);
    let mut options = fs::File::options();
    #[cfg(windows)]
    {
        const FILE_SHARE_READ: u32 = 1;
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, FILE_SHARE_READ);
    }
    let held = options.read(true).open(tree.path(CONFIG)).unwrap();
    if cfg!(windows) {
        tree.run("check --fix").exits(2).says("another program has it open");
        assert_eq!(tree.read(CONFIG), FAULTY);
        drop(held);
    }
    tree.run("check --fix").exits(0);
    assert_eq!(tree.read(CONFIG), fixed(FAULTY));
    assert_eq!(files_under(&tree.root), [tree.path(CONFIG)]);
}
