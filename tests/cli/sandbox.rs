//! A folder that is both `~` and the working directory.

use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_promptls");
pub const CONFIG: &str = ".kiki/config.toml";
pub const FORMATS: [&str; 7] = ["full", "concise", "json", "sarif", "github", "gitlab", "junit"];
/// One error, `unknown-field`, at 2:1.
pub const MISSPELT: &str = "[prompt.overrides.fields]\n\"system.codign\" = \"Test first.\"\n";

pub struct Sandbox {
    pub root: PathBuf,
    _folder: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Every file under `folder`, in order, without build products.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.retain(|path| !["target", "node_modules", ".git"].iter().any(|name| path.ends_with(name)));
    entries.sort();
    entries.into_iter().flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let folder = tempfile::tempdir().unwrap();
        let sandbox = Sandbox { root: folder.path().canonicalize().unwrap(), _folder: folder };
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox
    }

    pub fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        fs::write(self.root.join(path), text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// A shell line, with `promptls` on the path.
    pub fn command(&self, line: &str) -> Command {
        let path = format!("{}:/usr/bin:/bin", Path::new(BINARY).parent().unwrap().display());
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(&self.root).env_clear().env("HOME", &self.root).env("PATH", path);
        command
    }

    pub fn shell(&self, line: &str) -> Run {
        Run::of(&mut self.command(line), "")
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.shell(&format!("promptls {arguments}"))
    }

    /// As [`Sandbox::run`], but never as root, whom permissions do not stop.
    pub fn run_unprivileged(&self, arguments: &str) -> Run {
        const NOBODY: u32 = 65534;
        self.shell(&format!("cp '{BINARY}' .")).exits(0);
        let mut command = self.command(&format!("./promptls {arguments}"));
        if self.root.metadata().unwrap().uid() == 0 {
            self.shell(&format!("chown -R {NOBODY}:{NOBODY} .")).exits(0);
            command.uid(NOBODY).gid(NOBODY);
        }
        Run::of(&mut command, "")
    }

    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --output-format json")).json()
    }

    /// Each finding of `check` as `file:line severity rule`.
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        let report = self.json(&format!("check {arguments}"));
        let brief = |found: &Value| {
            let [file, severity, rule] = ["file", "severity", "rule"].map(|key| found[key].as_str().unwrap());
            format!("{file}:{} {severity} {rule}", found["start"]["line"])
        };
        report["diagnostics"].as_array().unwrap().iter().map(brief).collect()
    }
}

impl Run {
    pub fn of(command: &mut Command, input: &str) -> Run {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code(), stdout, stderr }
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
