//! Runs the user's Kiki and reads what `kiki prompt-fields` prints. No other code starts a program.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use miette::{IntoDiagnostic, Result, WrapErr, bail, ensure, miette};
use promptls_lint::hosts::kiki::registry::file::Shown;
use promptls_lint::secrets;
use promptls_lint::wording::code;
use promptls_lint::workspace::parallel_map;
use wait_timeout::ChildExt;

/// No answer of Kiki's comes near this.
const LONGEST_ANSWER: usize = 4 << 20;

pub struct Kiki {
    program: PathBuf,
    timeout: Duration,
}

impl Kiki {
    pub fn find(program: &Path, timeout: Duration) -> Result<Kiki> {
        // On Windows, npm installs `kiki.cmd`, which the system's own search passes over.
        let missing = |_| {
            miette!("Cannot find {}. Install Kiki, or name its program with `--kiki`.", code(program.to_string_lossy()))
        };
        Ok(Kiki { program: which::which(program).map_err(missing)?, timeout })
    }

    pub fn version(&self) -> Result<String> {
        self.ask(&["--version"], |answer| {
            let version = answer.trim();
            let is_plain = version.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-+".contains(&byte));
            (is_plain && version.starts_with(char::is_numeric) && version.contains('.')).then(|| version.to_owned())
        })
    }

    pub fn fields(&self) -> Result<Vec<Shown>> {
        let ids = self.ask(&["prompt-fields", "list"], parse_list)?;
        let has_failed = AtomicBool::new(false);
        let show = |id: &String| {
            let parse = |answer: &str| parse_show(answer).filter(|field| field.id == *id);
            let field =
                (!has_failed.load(Ordering::Relaxed)).then(|| self.ask(&["prompt-fields", "show", id], parse))?;
            has_failed.fetch_or(field.is_err(), Ordering::Relaxed);
            Some(field)
        };
        parallel_map(&ids, show).into_iter().flatten().collect()
    }

    fn ask<T>(&self, arguments: &[&str], parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        let shown = code(format!("kiki {}", arguments.join(" ")));
        let deadline = Instant::now() + self.timeout;
        let left = || deadline.saturating_duration_since(Instant::now());
        let mut command = Command::new(&self.program);
        command.args(arguments).env("NO_COLOR", "1").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().into_diagnostic().wrap_err_with(|| format!("Cannot start {shown}"))?;
        let (stdout, stderr) = (drain(child.stdout.take().expect("piped")), drain(child.stderr.take().expect("piped")));

        let answer = stdout.recv_timeout(left());
        let (Ok(answer), Ok(Some(status))) = (answer, child.wait_timeout(left())) else {
            let _ = child.kill().and_then(|()| child.wait());
            bail!("{shown} gave no answer in {} s. Allow longer with `--timeout`.", self.timeout.as_secs());
        };
        ensure!(answer.len() < LONGEST_ANSWER, "{shown} printed more than {} MiB.", LONGEST_ANSWER >> 20);
        let start = |bytes: &[u8]| code(secrets::mask(String::from_utf8_lossy(bytes).trim()));
        ensure!(
            status.success(),
            "{shown} failed ({status}): {}",
            start(&stderr.recv_timeout(left()).unwrap_or_default())
        );
        let parsed = str::from_utf8(&answer).ok().and_then(|answer| parse(&answer.replace("\r\n", "\n")));
        parsed.ok_or_else(|| miette!("{shown} printed something that promptls does not understand: {}", start(&answer)))
    }
}

/// Reads on a thread of its own, since a program may never close its output.
fn drain(pipe: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.take(LONGEST_ANSWER as u64).read_to_end(&mut bytes).map(|_| sender.send(bytes))
    });
    receiver
}

/// The ids. The count on the last line shows that none was cut off.
fn parse_list(answer: &str) -> Option<Vec<String>> {
    let (rows, total) = answer.strip_prefix("ID\tOWNER\tCONSUMERS\tOVERRIDE\n")?.split_once("\n\n")?;
    let id = |row: &str| {
        let [id, _, _, "yes" | "no"] = row.split('\t').collect::<Vec<_>>()[..] else { return None };
        let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-:/".contains(&byte));
        (is_plain && id.starts_with(char::is_alphanumeric)).then(|| id.to_owned())
    };
    let ids: Vec<String> = rows.lines().map(id).collect::<Option<_>>()?;
    (total.trim_end() == format!("{} prompt fields.", ids.len())).then_some(ids)
}

fn parse_show(answer: &str) -> Option<Shown> {
    let (head, default) = answer.split_once("\nDefault ")?;
    let value = |label: &str| head.lines().find_map(|line| Some(line.strip_prefix(label)?.strip_prefix(':')?.trim()));
    let names = |label| {
        let names = value(label)?.split(", ").filter(|name| !matches!(*name, "" | "(none)"));
        Some(names.map(str::to_owned).collect())
    };
    let yes_or_no = |label| [("yes", true), ("no", false)].into_iter().find(|(word, _)| value(label) == Some(word));
    let default = match default.strip_prefix("value:\n") {
        Some(text) => Some(text.strip_suffix('\n').unwrap_or(text).to_owned()),
        None if default.starts_with("resource:") => None,
        None => return None,
    };
    Some(Shown {
        id: value("ID")?.to_owned(),
        owner: value("Owner")?.to_owned(),
        consumers: names("Consumers")?,
        overridable: yes_or_no("Overridable")?.1,
        allow_empty: yes_or_no("Allow empty")?.1,
        variables: names("Allowed variables")?,
        required: names("Required placeholders")?,
        default,
    })
}
