//! `promptls migrate`.

use std::fs;
use std::path::{Path, PathBuf};

use miette::{Result, miette};
use promptls_lint::migrate::{self, AgentFile, Loss};
use promptls_lint::wording::code;
use promptls_lint::{Workspace, say, secrets};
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
    let folder = settings.absolute(&arguments.out);
    if !arguments.dry_run {
        write_all(&migration.files, &folder)?;
    }

    let path_of = |file: &AgentFile| report::path(settings, &folder.join(&file.name));
    let shown = |Loss { span, message }: &Loss| {
        (Location::of(&workspace, *span), secrets::mask_text(message, [&*workspace.document(span.file)]))
    };
    let losses = migration.losses.iter().map(shown);
    if arguments.output.format() == Format::Json {
        let losses =
            losses.map(|(place, message)| json!({ "file": place.file, "line": place.start.line, "message": message }));
        let files: Vec<_> = migration.files.iter().map(path_of).collect();
        let mut answer = json!({ "files": files, "losses": losses.collect::<Value>(), "written": !arguments.dry_run });
        if arguments.dry_run {
            answer["texts"] = migration.files.iter().map(|file| file.masked_text.as_str()).collect();
        }
        terminal::print_json(&answer)?;
    } else {
        terminal::print(|out| {
            for (place, message) in losses {
                writeln!(out, "{}: {}", paint(BOLD, place), inert::line(&message))?;
            }
            for file in &migration.files {
                let path = path_of(file);
                if arguments.dry_run {
                    let heading = paint(BOLD, say!("Would write {path}:", path = inert::line(&path)));
                    write!(out, "\n{heading}\n{}", inert::text(&file.masked_text))?;
                } else {
                    writeln!(out, "{}", say!("Wrote {path}", path = inert::line(&path)))?;
                }
            }
            Ok(())
        })?;
    }
    if arguments.dry_run {
        note_on_preview(&migration.files, &folder);
    }
    Ok(Verdict::Clean)
}

fn note_on_preview(files: &[AgentFile], folder: &Path) {
    if files.iter().any(|file| file.masked_text != file.text) {
        terminal::note_masking();
    }
    if let Some(path) = in_the_way(files, folder) {
        terminal::note(say!("{path} exists, so nothing would be written.", path = code(path.to_string_lossy())));
    }
}

fn in_the_way(files: &[AgentFile], folder: &Path) -> Option<PathBuf> {
    files.iter().map(|file| folder.join(&file.name)).find(|path| path.symlink_metadata().is_ok())
}

/// Writes all the files into `folder`, or none. It never replaces one.
fn write_all(files: &[AgentFile], folder: &Path) -> Result<()> {
    let shown = |path: &Path| inert::line(&code(path.to_string_lossy())).into_owned();
    if let Some(path) = in_the_way(files, folder) {
        return Err(miette!(say!("{path} exists, so nothing was written.", path = shown(&path))));
    }
    for (index, file) in files.iter().enumerate() {
        let path = folder.join(&file.name);
        if let Err(error) = atomic::write(&path, &file.text, Expected::Nothing) {
            for earlier in &files[..index] {
                let _ = fs::remove_file(folder.join(&earlier.name));
            }
            let cause = error.kind();
            return Err(miette!(say!(
                "{path} cannot be written ({cause}), so nothing was.",
                path = shown(&path),
                cause
            )));
        }
    }
    Ok(())
}
