//! `promptls migrate`.

use miette::miette;
use promptls_lint::migrate::{self, Loss};
use promptls_lint::{Workspace, secrets};
use serde_json::{Value, json};

use crate::args::{Format, Migrate, Setup};
use crate::report::{self, Location};
use crate::terminal::{self, BOLD, paint};
use crate::{Failure, Outcome, Verdict, inert, setup};

pub fn run(arguments: &Migrate) -> Outcome {
    let workspace = Workspace::new(Setup::default().settings(Some(&arguments.spec))?);
    let settings = &workspace.settings;
    let converted = migrate::convert(&workspace, &setup::existing(settings, &arguments.spec)?);
    let migration = converted.map_err(|why| Failure::NoAnswer(secrets::mask(&why).into_owned()))?;
    let written = migration.write(&setup::absolute(settings, &arguments.out));
    let written = written.map_err(|why| miette!("{}", inert::line(&why)))?;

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
