//! `promptls registry sync`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use miette::{IntoDiagnostic, Result, WrapErr, ensure, miette};
use promptls_lint::Host;
use promptls_lint::hosts::kiki::registry::Registry;
use promptls_lint::hosts::kiki::registry::file;
use promptls_lint::wording::{code, count, listing};
use promptls_lint::{Settings, Workspace};
use serde_json::json;

use crate::args::{Format, RegistrySync, Setup};
use crate::atomic::{self, Expected};
use crate::sync::kiki::Kiki;
use crate::{Outcome, Verdict, inert, report, setup, terminal};

pub fn run(arguments: &RegistrySync) -> Outcome {
    let settings = Setup::default().settings(None)?;
    let path = destination(&settings, arguments.out.as_deref())?;
    let kiki = Kiki::find(&arguments.kiki, Duration::from_secs(arguments.timeout.into()))?;
    let read = kiki.version().and_then(|version| Ok((version, kiki.fields()?)));
    let (version, fields) = read.wrap_err("Cannot read the fields from Kiki, so the registry is unchanged")?;

    let (known, total) = (Registry::of(&settings).fields(), fields.len());
    let added = fields.iter().map(|field| field.id.clone()).filter(|id| Registry::of(&settings).get(id).is_none());
    let removed = known.iter().map(|field| field.id.as_str()).filter(|id| fields.iter().all(|field| field.id != *id));
    let (added, removed): (Vec<_>, Vec<_>) = (added.collect(), removed.collect());
    let shown = code(settings.show(&path));
    let real = Workspace::new(settings.clone()).real_path(&path);
    let written = atomic::write(&real, &file::write(version.clone(), fields), Expected::Anything);
    written.into_diagnostic().wrap_err_with(|| format!("Cannot write {shown}, so it is unchanged"))?;

    if arguments.output.format() == Format::Json {
        let file = report::path(&settings, &path);
        let answer =
            json!({ "file": file, "kiki_version": version, "fields": total, "added": added, "removed": removed });
        terminal::print_json(&answer)?;
    } else {
        terminal::print(|out| {
            writeln!(out, "Wrote {} of Kiki {version} to {}.", count(total, "field"), inert::line(&shown))?;
            let changes = [("New", listing(&added, "and")), ("Gone", listing(&removed, "and"))];
            changes
                .iter()
                .filter(|(_, ids)| !ids.is_empty())
                .try_for_each(|(label, ids)| writeln!(out, "{label}: {ids}."))
        })?;
    }
    if settings.registry_file(Host::Kiki).as_ref() != Some(&path) {
        terminal::note("To use it, name it as `registry` in `promptls.toml`.");
    }
    Ok(Verdict::Clean)
}

fn destination(settings: &Settings, out: Option<&Path>) -> Result<PathBuf> {
    let path = out.map(|out| setup::absolute(settings, out)).or(settings.registry_file(Host::Kiki));
    let path =
        path.ok_or_else(|| miette!("There is no home folder to keep the registry in. Name a file with `--out`."))?;
    // A slip in `--out` or in `promptls.toml` must not cost the user a file.
    let is_registry = |old: String| old.trim().is_empty() || old.contains("\"kiki_version\"");
    ensure!(
        !path.is_file() || path.ends_with("kiki-registry.json") || fs::read_to_string(&path).is_ok_and(is_registry),
        "{} exists and is not a registry. Remove it, or name another file.",
        code(settings.show(&path))
    );
    Ok(path)
}
