//! Runs a host's program in a scratch home, within a time limit.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use miette::{IntoDiagnostic, Result, WrapErr, miette};
use promptls_lint::wording::code;
use promptls_lint::{Host, say, secrets};
use wait_timeout::ChildExt;

use super::Scratch;

/// No host's answer comes near this.
const LONGEST_ANSWER: usize = 4 << 20;

pub struct Program {
    /// Absolute, since it runs in another folder.
    pub path: PathBuf,
    /// What messages call it.
    name: &'static str,
    timeout: Duration,
}

impl Program {
    /// `name` is the program's usual name, and that of the flag that names another.
    pub fn find(host: Host, name: &'static str, written: &Path, timeout: Duration) -> Result<Program> {
        // On Windows, npm installs `kiki.cmd`, which the system's own search passes over.
        let path = which::which(written).ok().and_then(|path| std::path::absolute(path).ok()).ok_or_else(|| {
            miette!(say!(
                "Cannot find {program}. Install {host}, or name its program with `--{name}`.",
                program = code(written.to_string_lossy()),
                host = host.title(),
                name
            ))
        })?;
        Ok(Program { path, name, timeout })
    }

    pub fn version(&self, scratch: &Scratch) -> Result<String> {
        self.ask(scratch, &["--version"], |answer| {
            let version = answer.trim();
            let is_plain = version.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-+".contains(&byte));
            (is_plain && version.starts_with(char::is_numeric) && version.contains('.')).then(|| version.to_owned())
        })
    }

    /// What `parse` makes of the program's output.
    pub fn ask<T>(&self, scratch: &Scratch, arguments: &[&str], parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        let answer = self.run(scratch, arguments, &[])?;
        parse(&answer).ok_or_else(|| {
            miette!(say!(
                "{command} printed something that promptls does not understand: {output}",
                command = self.shown(arguments),
                output = excerpt(&answer)
            ))
        })
    }

    /// Its standard output. `variables` are set beside those of the scratch home.
    pub fn run(&self, scratch: &Scratch, arguments: &[&str], variables: &[(&str, &str)]) -> Result<String> {
        let command = self.shown(arguments);
        let deadline = Instant::now() + self.timeout;
        let left = || deadline.saturating_duration_since(Instant::now());
        let mut child = Command::new(&self.path)
            .args(arguments)
            .current_dir(&scratch.project)
            .env_clear()
            .envs(scratch.environment())
            .envs(variables.iter().copied())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .into_diagnostic()
            .wrap_err_with(|| say!("Cannot start {command}", command))?;
        let stdout = drain(child.stdout.take().expect("it is piped"));
        let stderr = drain(child.stderr.take().expect("it is piped"));

        let (Ok(answer), Ok(Some(status))) = (stdout.recv_timeout(left()), child.wait_timeout(left())) else {
            let _ = child.kill().and_then(|()| child.wait());
            let seconds = self.timeout.as_secs();
            return Err(miette!(say!(
                "{command} gave no answer in {seconds} s. Allow longer with `--timeout`.",
                command,
                seconds
            )));
        };
        if answer.len() >= LONGEST_ANSWER {
            return Err(miette!(say!("{command} printed more than {most} MiB.", command, most = LONGEST_ANSWER >> 20)));
        }
        if !status.success() {
            let complaint = stderr.recv_timeout(left()).unwrap_or_default();
            let output = excerpt(if complaint.trim().is_empty() { &answer } else { &complaint });
            return Err(miette!(say!("{command} failed ({status}): {output}", command, status, output)));
        }
        Ok(answer.replace("\r\n", "\n"))
    }

    pub fn shown(&self, arguments: &[&str]) -> String {
        code(format!("{} {}", self.name, arguments.join(" ")))
    }
}

fn excerpt(output: &str) -> String {
    code(secrets::mask(output.trim()))
}

/// Reads on a thread of its own, since a program may never close its output.
fn drain(pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        if pipe.take(LONGEST_ANSWER as u64).read_to_end(&mut bytes).is_ok() {
            let _ = sender.send(String::from_utf8_lossy(&bytes).into_owned());
        }
    });
    receiver
}
