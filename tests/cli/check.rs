//! The flags, summary and exit status of `check`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use crate::support::{Run, Tree};
use crate::{CONFIG, MISSPELT};

const DEPRECATED: &str = "[prompt.overrides.fields]\n\"tool.cron-list.guidance\" = \"List them.\"\n";

#[test]
fn the_status_tells_errors_from_warnings_and_from_failures() {
    Tree::new(&[(CONFIG, MISSPELT)]).run("check").exits(1).says("Checked 1 file (Kiki: 1): 1 error.");
    let tree = Tree::new(&[(CONFIG, DEPRECATED)]);
    tree.run("check").exits(0).says("1 warning");
    tree.run("check --deny-warnings").exits(1);
    tree.run("check nowhere").exits(2).says("`nowhere`");
    tree.run("check --select unknown-feild").exits(2).says("Did you mean `unknown-field`?");
}

#[test]
fn a_folder_with_nothing_of_ours_says_why() {
    let tree = Tree::new(&[("config.toml", "title = ["), ("README.md", "# Mine")]);
    assert_eq!(tree.run("check").exits(0).says("Found no file").says("--host").stdout, "");
    tree.run("check --deny-warnings").exits(1).says("Found no file");
}

#[test]
fn rules_can_be_selected_and_ignored() {
    let tree = Tree::new(&[(CONFIG, &format!("{DEPRECATED}\"system.codign\" = \"x\"\n"))]);
    assert_eq!(tree.reported("--select unknown-field,wrong-type"), [".kiki/config.toml:3 error unknown-field"]);
    assert_eq!(tree.reported("--ignore unknown-field"), [".kiki/config.toml:2 warning deprecated-field"]);
    tree.run("check --ignore unknown-field").exits(0);
}

#[test]
fn hints_are_printed_on_request() {
    let config = "default_model = \"a\"\n[prompt.overrides.fields]\n\"system.coding\" = \"x\"\n\
                  [models.a]\nmodel = \"a\"\nprompt_overrides.fields.\"system.coding\" = \"y\"\n[models.b]\nmodel = \"b\"\n";
    let tree = Tree::new(&[(CONFIG, config)]);
    assert_eq!(tree.reported(""), [""; 0]);
    assert_eq!(tree.reported("--hints"), [".kiki/config.toml:3 hint shadowed-value"]);
}

#[test]
fn standard_input_stands_in_for_a_file_that_need_not_exist() {
    let tree = Tree::new(&[]);
    let mut command = tree.command("check --stdin-filename .kiki/config.toml --output-format concise -");
    Run::of(&mut command, MISSPELT).exits(1).prints(".kiki/config.toml:2:");
    tree.run("check -").exits(2).says("--stdin-filename");
}

#[test]
fn colour_follows_the_flag_and_the_environment() {
    let tree = Tree::new(&[(CONFIG, MISSPELT)]);
    let has_colour = |arguments: &str, variables: &[&str]| {
        let mut command = tree.command(arguments);
        command.envs(variables.iter().map(|name| (name, "1")));
        Run::of(&mut command, "").exits(1).stdout.contains('\x1b')
    };
    assert!(!has_colour("check", &[]));
    assert!(has_colour("check --color always", &["NO_COLOR"]));
    assert!(has_colour("check --output-format concise", &["CLICOLOR_FORCE"]));
    assert!(!has_colour("check", &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(!has_colour("check --color always --output-format json", &[]));
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn a_closed_pipe_changes_neither_the_status_nor_the_summary() {
    let fields: String = (0..2000).map(|number| format!("\"system.x{number}\" = \"x\"\n")).collect();
    let tree = Tree::new(&[(CONFIG, &format!("[prompt.overrides.fields]\n{fields}"))]);
    let run = tree.shell("{ promptls check; echo \"status $?\" >&2; } | head -n 1");
    assert_eq!(run.stderr, "Checked 1 file (Kiki: 1): 2000 errors.\nstatus 1\n");
}

#[test]
fn project_files_draw_no_error_where_there_is_no_home() {
    let profile = "---\ndescription: Reviews diffs\nmodel_alias: fast\nprompt_overrides:\n  files: [prompts/team.toml]\n  \
                   fields:\n    system.shared: Ask ${team}.\n---\nReview the diff.\n";
    let tree = Tree::new(&[("project/.git/HEAD", ""), ("project/.kiki/agents/reviewer.md", profile)]);
    tree.run("check project --deny-warnings").exits(0).says("Kiki: 1").says("Skipped: ");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs Unix permissions")]
fn an_unreadable_folder_is_a_finding_only_where_a_host_looks() {
    let tree = Tree::new(&[(CONFIG, MISSPELT), (".kiki/agents/team/a.md", ""), ("other/a.md", "")]);
    tree.shell("chmod 0 .kiki/agents/team other").exits(0);
    let run = tree.run_unprivileged("check");
    tree.shell("chmod 755 .kiki/agents/team other").exits(0);
    let run = run.exits(1).prints("warning[unreadable-file]").prints(".kiki/agents/team:1:1");
    run.says("1 error, 1 warning").says("Skipped: `other` cannot be read");
}

#[test]
fn watching_follows_files_and_settings() {
    let tree = Tree::new(&[(CONFIG, MISSPELT)]);
    let mut child = tree.command("check --watch").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let (stderr, (sender, lines)) = (BufReader::new(child.stderr.take().unwrap()), mpsc::channel());
    std::thread::spawn(move || stderr.lines().try_for_each(|line| sender.send(line.unwrap())));
    let says = |part: &str| {
        std::iter::from_fn(|| lines.recv_timeout(Duration::from_secs(30)).ok()).any(|line| line.contains(part))
    };

    let mut seen = vec![says("1 error")];
    tree.write(CONFIG, DEPRECATED.to_owned() + "\"system.codign\" = \"x\"\n");
    seen.push(says("1 error, 1 warning"));
    tree.write("promptls.toml", "extra.fields = [\"system.codign\"]\n");
    seen.push(says("): 1 warning"));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(seen, [true; 3]);
}

#[test]
fn completions_name_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        Tree::new(&[]).run(&format!("completions {shell}")).exits(0).prints("deny-warnings");
    }
}

#[test]
fn a_report_goes_to_its_file_and_the_readable_one_to_the_terminal() {
    let tree = Tree::new(&[(CONFIG, MISSPELT)]);
    let run = tree.run("check --output-format gitlab --output-file out/质量.json");
    run.exits(1).prints("error[unknown-field]").says("1 error");
    assert_eq!(tree.read("out/质量.json"), tree.run("check --output-format gitlab").stdout);
    tree.run("check --color always --output-file full.txt").exits(1).prints("\x1b[");
    assert_eq!(tree.read("full.txt"), tree.run("check").stdout);
    tree.run("check --output-file out").exits(2).says("Cannot write `out`");
}

#[test]
fn a_file_outside_the_repository_is_judged_and_not_quoted() {
    let tree = Tree::project(&[("a.yaml", "version: 1\nagent:\n  extend: ../private.yaml\n")]);
    tree.write("../private.yaml", "db:\n  note: login: confidential\n");
    let formats = crate::FORMATS.map(|format| format!("check --output-format {format}"));
    for arguments in formats.iter().map(String::as_str).chain(["check --diff --unsafe-fixes", "inspect"]) {
        let run = tree.run(arguments);
        assert!(!(run.stdout + &run.stderr).contains("confidential"), "{arguments}");
    }
    tree.run("check").exits(1).prints("private.yaml:2:");
}
