//! Runs the binary on a tree, as a user does.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use serde_json::Value;
use wait_timeout::ChildExt;

use super::Tree;

const BINARY: &str = env!("CARGO_BIN_EXE_promptls");
/// Long enough that only a hang reaches it.
const PATIENCE: Duration = Duration::from_secs(120);

/// The binary, for a user whose home directory and working directory are `home`.
pub fn promptls(home: &Path) -> Command {
    isolated(BINARY, home)
}

/// A program that sees nothing of the real user's environment.
fn isolated(program: impl AsRef<Path>, home: &Path) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(home).env_clear().env("HOME", home).env("USERPROFILE", home);
    // Windows loads some of its own libraries through this variable.
    if let Some(folder) = env::var_os("SystemRoot") {
        command.env("SystemRoot", folder);
    }
    command
}

impl Tree {
    /// The binary with `arguments`, which are split and unquoted as a shell would, but not expanded.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = promptls(&self.home);
        command.current_dir(&self.root).args(shlex::split(arguments).expect("every quote is closed"));
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments), "")
    }

    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --output-format json")).json()
    }

    /// Each finding that `check` reports, as `file:line severity rule`.
    pub fn reported(&self, arguments: &str) -> Vec<String> {
        let report = self.json(&format!("check {arguments}"));
        let brief = |found: &Value| {
            let [file, severity, rule] = ["file", "severity", "rule"].map(|key| found[key].as_str().unwrap());
            format!("{file}:{} {severity} {rule}", found["start"]["line"])
        };
        report["diagnostics"].as_array().unwrap().iter().map(brief).collect()
    }

    /// A shell line, with `promptls` on the path. Mark a test that calls this or [`Tree::shell`] with
    /// `#[cfg_attr(not(unix), ignore = "needs a Unix shell")]`.
    pub fn shell_command(&self, line: &str) -> Command {
        let path = format!("{}:/usr/bin:/bin", Path::new(BINARY).parent().unwrap().display());
        let mut command = isolated("sh", &self.home);
        command.args(["-c", line]).current_dir(&self.root).env("PATH", path);
        command
    }

    pub fn shell(&self, line: &str) -> Run {
        Run::of(&mut self.shell_command(line), "")
    }

    /// As [`Tree::run`], but never as root, whom permissions do not stop. It needs Unix.
    pub fn run_unprivileged(&self, arguments: &str) -> Run {
        self.shell(&format!("cp '{BINARY}' .")).exits(0);
        let mut command = self.shell_command(&format!("./promptls {arguments}"));
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            use std::os::unix::process::CommandExt;

            const NOBODY: u32 = 65534;
            if self.root.metadata().unwrap().uid() == 0 {
                self.shell(&format!("chown -R {NOBODY}:{NOBODY} .")).exits(0);
                command.uid(NOBODY).gid(NOBODY);
            }
        }
        Run::of(&mut command, "")
    }
}

/// What a program did.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, input: &str) -> Run {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let stdout = read_in_background(child.stdout.take().unwrap());
        let stderr = read_in_background(child.stderr.take().unwrap());
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let Some(status) = child.wait_timeout(PATIENCE).unwrap() else {
            child.kill().and_then(|()| child.wait()).unwrap();
            panic!("{command:?} hangs");
        };
        Run { status: status.code(), stdout: stdout.join().unwrap(), stderr: stderr.join().unwrap() }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Run {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(self, part: &str) -> Run {
        assert!(self.stdout.contains(part), "no {part:?} in {self:#?}");
        self
    }

    /// Looks at standard error.
    #[track_caller]
    pub fn says(self, part: &str) -> Run {
        assert!(self.stderr.contains(part), "no {part:?} in {self:#?}");
        self
    }
}

fn read_in_background(stream: impl Read + Send + 'static) -> thread::JoinHandle<String> {
    thread::spawn(move || io::read_to_string(stream).unwrap())
}
