//! `promptls migrate`.

use std::fs;
use std::path::{Path, PathBuf};

use miette::miette;
use promptls_lint::migrate::{self, AgentFile, Loss};
use promptls_lint::say;
use promptls_lint::wording::code;
use promptls_lint::{Workspace, secrets};
use serde_json::{Value, json};

use crate::args::{Format, Migrate, Setup};
use crate::atomic::{self, Expected};
use crate::report::{self, Location};
use crate::terminal::{self, BOLD, paint};
use crate::{Failure, Outcome, Verdict, inert, setup};

pub fn run(arguments: &Migrate) -> Outcome {
    let workspace = Workspace::new(Setup::default().settings(Some(&arguments.spec))?);
    let settings = &workspace.settings;
    let converted = migrate::convert(&workspace, &setup::existing(settings, &arguments.spec)?);
    let migration = converted.map_err(|why| Failure::NoAnswer(secrets::mask(&why).into_owned()))?;
    let written = write_all(&migration.files, &setup::absolute(settings, &arguments.out))?;

    let files: Vec<_> = written.iter().map(|path| report::path(settings, path)).collect();
    let shown = |Loss { span, message }: &Loss| {
        (Location::of(&workspace, *span), secrets::mask_text(message, [&*workspace.document(span.file)]))
    };
    let losses = migration.losses.iter().map(shown);
    if arguments.output.format() == Format::Json {
        let losses =
            losses.map(|(place, message)| json!({ "file": place.file, "line": place.start.line, "message": message }));
        terminal::print_json(&json!({ "files": files, "losses": losses.collect::<Value>() }))?;
    } else {
        terminal::print(|out| {
            for (place, message) in losses {
                writeln!(out, "{}: {}", paint(BOLD, place), inert::line(&message))?;
            }
            files.iter().try_for_each(|file| writeln!(out, "Wrote {}", inert::line(file)))
        })?;
    }
    Ok(Verdict::Clean)
}

/// Writes all the files into `folder`, or none. It never replaces one.
fn write_all(files: &[AgentFile], folder: &Path) -> miette::Result<Vec<PathBuf>> {
    let mut written: Vec<PathBuf> = Vec::new();
    for file in files {
        let path = folder.join(&file.name);
        if let Err(error) = atomic::write(&path, &file.text, Expected::Nothing) {
            for earlier in written {
                let _ = fs::remove_file(earlier);
            }
            let shown = code(path.to_string_lossy());
            let why = if path.symlink_metadata().is_ok() {
                say!("{shown} exists, so nothing was written.", shown)
            } else {
                say!("{shown} cannot be written ({cause}), so nothing was.", shown, cause = error.kind())
            };
            return Err(miette!("{}", inert::line(&why)));
        }
        written.push(path);
    }
    Ok(written)
}
