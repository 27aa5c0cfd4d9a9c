//! `promptls registry sync`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use miette::{IntoDiagnostic, Result, WrapErr, miette};
use promptls_lint::hosts::kiki::registry::{Registry, file};
use promptls_lint::wording::{all_of, code};
use promptls_lint::{Host, Settings, Workspace, say, say_count};
use serde_json::{Value, json};

use crate::args::{Format, RegistrySync, Setup};
use crate::atomic::{self, Expected};
use crate::sync::{self, Program, Synced};
use crate::{Outcome, Verdict, inert, report, terminal};

/// A registry that is ready to be written, and what is said of it afterwards.
struct Update {
    text: String,
    lines: Vec<String>,
    json: Value,
    doubt: Option<String>,
}

pub fn run(arguments: &RegistrySync) -> Outcome {
    let settings = Setup::default().settings(None)?;
    let host = arguments.host.unwrap_or(Host::DEFAULT);
    let path = destination(&settings, host, arguments.out.as_deref())?;
    let (name, written) = if host == Host::Kiki { ("kiki", &arguments.kiki) } else { ("kimi", &arguments.kimi) };
    let program = Program::find(host, name, written, Duration::from_secs(arguments.timeout.into()))?;

    let update = match host {
        Host::Kiki => from_kiki(&program, &settings, &path),
        Host::KimiCli => sync::kimi_cli::read(&program).map(|synced| from_kimi(host, synced, &settings, &path)),
        Host::KimiCode => sync::kimi_code::read(&program).map(|synced| from_kimi(host, synced, &settings, &path)),
    };
    let update =
        update.wrap_err_with(|| say!("Cannot read {host}, so the registry is unchanged", host = host.title()))?;
    let real = Workspace::new(settings.clone()).real_path(&path);
    atomic::write(&real, &update.text, Expected::Anything)
        .into_diagnostic()
        .wrap_err_with(|| say!("Cannot write {path}, so it is unchanged", path = code(settings.show(&path))))?;

    if arguments.output.format() == Format::Json {
        terminal::print_json(&update.json)?;
    } else {
        terminal::print(|out| update.lines.iter().try_for_each(|line| writeln!(out, "{}", inert::line(line))))?;
    }
    if let Some(doubt) = update.doubt {
        terminal::note(doubt);
    }
    match settings.registry_file(host) {
        Some(used) if used == path => {}
        Some(used) if host != Host::DEFAULT => {
            terminal::note(say!("To use it, copy it to {path}.", path = code(settings.show(&used))));
        }
        _ => terminal::note(say!("To use it, name it as `registry` in `promptls.toml`.")),
    }
    Ok(Verdict::Clean)
}

fn from_kiki(program: &Program, settings: &Settings, path: &Path) -> Result<Update> {
    let (version, fields) = sync::kiki::read(program)?;
    let known = Registry::of(settings);
    let added: Vec<&str> = fields.iter().map(|field| field.id.as_str()).filter(|id| known.get(id).is_none()).collect();
    let known_ids = known.fields().iter().map(|field| field.id.as_str());
    let removed: Vec<&str> = known_ids.filter(|id| fields.iter().all(|field| field.id != *id)).collect();

    let mut lines = vec![say_count!(
        fields.len(),
        "Wrote {count} field of Kiki {version} to {path}.",
        "Wrote {count} fields of Kiki {version} to {path}.",
        version,
        path = code(settings.show(path))
    )];
    if !added.is_empty() {
        lines.push(say!("New: {fields}.", fields = all_of(&added)));
    }
    if !removed.is_empty() {
        lines.push(say!("Gone: {fields}.", fields = all_of(&removed)));
    }
    let json = json!({
        "file": report::path(settings, path),
        "host": Host::Kiki.id(),
        "kiki_version": version,
        "fields": fields.len(),
        "added": added,
        "removed": removed,
    });
    Ok(Update { text: file::write(version, fields), lines, json, doubt: None })
}

fn from_kimi(host: Host, synced: Synced, settings: &Settings, path: &Path) -> Update {
    let Synced { version, file, doubt } = synced;
    let shown = code(settings.show(path));
    let mut lines =
        vec![say!("Wrote the texts of {host} {version} to {path}.", host = host.title(), version, path = shown)];
    if doubt.is_none() {
        lines.push(say!("With them, promptls rebuilt a real request byte for byte."));
    }
    let json = json!({
        "file": report::path(settings, path),
        "host": host.id(),
        "version": version,
        "verified": doubt.is_none(),
    });
    Update { text: file, lines, json, doubt }
}

fn destination(settings: &Settings, host: Host, out: Option<&Path>) -> Result<PathBuf> {
    let Some(path) = out.map(|out| settings.absolute(out)).or(settings.registry_file(host)) else {
        return Err(miette!(say!("There is no home folder to keep the registry in. Name a file with `--out`.")));
    };
    // A slip in `--out` or in `promptls.toml` must not cost the user a file.
    let version_key = format!("\"{}_version\"", host.id().replace('-', "_"));
    let is_registry = |old: String| old.trim().is_empty() || old.contains(&version_key);
    let has_own_name = path.ends_with(format!("{}-registry.json", host.id()));
    if path.is_file() && !has_own_name && !fs::read_to_string(&path).is_ok_and(is_registry) {
        return Err(miette!(say!(
            "{path} exists and is not a registry. Remove it, or name another file.",
            path = code(settings.show(&path))
        )));
    }
    Ok(path)
}
