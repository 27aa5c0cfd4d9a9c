//! Finds Kimi CLI's Python package and its version, without running anything.

use std::fs;
use std::path::{Path, PathBuf};

use miette::{Result, miette};
use promptls_lint::files::real_path;
use promptls_lint::say;
use promptls_lint::wording::code;

/// From the next version on, the program downloads and runs an installer.
const NEWEST: (u32, u32) = (1, 51);

/// No script or launcher that `pip` writes is as large.
const LARGEST_LAUNCHER: u64 = 1 << 20;

pub struct Installation {
    /// The folder `kimi_cli`.
    pub package: PathBuf,
    pub version: String,
}

impl Installation {
    /// Refuses unless every copy that `program` could import is known to be old enough.
    pub fn of(program: &Path) -> Result<Installation> {
        let shown = code(program.to_string_lossy());
        let copies: Vec<Installation> = environments(program).iter().flat_map(|folder| copies_in(folder)).collect();
        if let Some(newer) = copies.iter().find(|copy| !copy.is_safe_to_start()) {
            return Err(miette!(say!(
                "{program} is Kimi CLI {version}, which can start an installer, so promptls does not run it. \
                 Install `kimi-cli==1.51.0`, and name its program with `--kimi`.",
                program = shown,
                version = code(&newer.version)
            )));
        }
        copies.into_iter().next().ok_or_else(|| {
            miette!(say!(
                "{program} is not a Kimi CLI that pip, pipx or uv installed, so promptls cannot tell its version and \
                 does not run it. Name the `kimi` of such an installation with `--kimi`.",
                program = shown
            ))
        })
    }

    fn is_safe_to_start(&self) -> bool {
        let mut numbers = self.version.split('.').map(str::parse::<u32>);
        matches!((numbers.next(), numbers.next()), (Some(Ok(major)), Some(Ok(minor))) if (major, minor) <= NEWEST)
    }
}

/// The Python environments that `program` may import from: the one that it lies in, and its interpreter's.
fn environments(program: &Path) -> Vec<PathBuf> {
    let Ok(real) = real_path(program) else { return Vec::new() };
    let is_small = real.metadata().is_ok_and(|file| file.len() <= LARGEST_LAUNCHER);
    let bytes = if is_small { fs::read(&real).unwrap_or_default() } else { Vec::new() };
    let launcher = String::from_utf8_lossy(&bytes);
    if !launcher.contains("from kimi_cli") {
        return Vec::new();
    }
    let mut environments = Vec::new();
    for executable in [Some(real), interpreter(&launcher)].into_iter().flatten() {
        environments.extend(executable.ancestors().nth(2).map(Path::to_owned));
    }
    environments
}

/// A launcher names it after `#!`, in a Windows program too. If its path has spaces, `exec` names it below that.
fn interpreter(launcher: &str) -> Option<PathBuf> {
    let (_, rest) = launcher.split_once("'''exec' ").or_else(|| launcher.rsplit_once("#!"))?;
    let line = rest.lines().next()?.trim();
    let mut words = line.split_whitespace();
    let path = match line.chars().next()? {
        quote @ ('"' | '\'') => line.split(quote).nth(1)?,
        _ => words.next()?,
    };
    if path.ends_with("/env") {
        which::which(words.find(|word| !word.starts_with('-'))?).ok()
    } else {
        Some(path.into())
    }
}

fn copies_in(environment: &Path) -> Vec<Installation> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    // `lib/python3.13` on Unix; `Lib`, or the environment itself, on Windows.
    let mut libraries: Vec<PathBuf> =
        ["lib", "lib64"].iter().flat_map(|name| entries(&environment.join(name))).collect();
    libraries.extend([environment.join("Lib"), environment.to_owned()]);
    let mut copies = Vec::new();
    for library in libraries {
        for packages in ["site-packages", "dist-packages"].map(|name| library.join(name)) {
            for entry in entries(&packages) {
                let name = entry.file_name().unwrap_or_default().to_string_lossy();
                if let Some(version) = name.strip_prefix("kimi_cli-").and_then(|rest| rest.strip_suffix(".dist-info")) {
                    copies.push(Installation { package: packages.join("kimi_cli"), version: version.to_owned() });
                }
            }
        }
    }
    copies
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interpreter_is_found_in_each_installers_launcher() {
        for (launcher, expected) in [
            ("#!/opt/kimi/bin/python -E\nimport sys", "/opt/kimi/bin/python"),
            ("#!/bin/sh\n'''exec' '/my tools/bin/python' \"$0\" \"$@\"\n", "/my tools/bin/python"),
            ("MZ\0#!\0\0#!\"C:\\my tools\\Scripts\\python.exe\"\r\nPK", "C:\\my tools\\Scripts\\python.exe"),
        ] {
            assert_eq!(interpreter(launcher), Some(expected.into()));
        }
    }
}
