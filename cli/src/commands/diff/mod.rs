//! `promptls diff`.

mod markdown;
mod text;
mod wording;

use std::sync::Arc;

use miette::Result;
use promptls_lint::diff::{Change, Diff, SourceLine, Version};
use promptls_lint::files::{Disk, Files};
use promptls_lint::{Analysis, Settings, Workspace, config};
use serde_json::{Value, json};

use super::keep;
use crate::args::{self, PageFormat};
use crate::git::{Named, Repository};
use crate::{Outcome, Verdict, report, terminal};

/// A diff, with what its wording needs.
struct Page<'a> {
    diff: &'a Diff,
    settings: &'a Settings,
    before: &'a str,
    /// None for the working tree.
    after: Option<&'a str>,
}

pub fn run(arguments: &args::Diff) -> Outcome {
    let settings = arguments.setup.own_settings()?;
    let repository = Repository::around(&settings.working_dir)?;
    let (old, new) = revisions(&repository, arguments)?;
    let old_files: Arc<dyn Files> = old.files.clone();
    let new_files: Arc<dyn Files> = if let Some(new) = &new { new.files.clone() } else { Arc::new(Disk) };
    let after = load(Workspace::over(new_files.clone(), Arc::new(settings_in(&settings, &new_files, &old_files))));
    let old_settings = settings_in(&settings, &old_files, &new_files);
    let before = load(match old_settings == *after.workspace.settings {
        true => after.workspace.anew_over(old_files),
        false => Workspace::over(old_files, Arc::new(old_settings)),
    });

    let is_published = arguments.output_format == PageFormat::Markdown;
    let diff = keep(Diff::between(before, after, is_published.then_some(&repository.root)));
    for revision in [&old].into_iter().chain(&new) {
        revision.ensure_whole()?;
    }
    let page = Page { diff, settings: &settings, before: &old.name, after: new.as_ref().map(|new| new.name.as_str()) };
    match arguments.output_format {
        PageFormat::Json => terminal::print_json(&json(&page))?,
        PageFormat::Markdown => {
            terminal::print(|out| out.write_all(markdown::page(&page, &repository.root).as_bytes()))?
        }
        PageFormat::Pretty | PageFormat::Text => terminal::print(|out| text::write(out, &page))?,
    }
    for sentence in &diff.unknowns {
        terminal::note(sentence);
    }
    if diff.is_masked {
        terminal::note_masking();
    }
    Ok(Verdict::faulty_if(arguments.exit_code && !diff.changes.is_empty()))
}

/// The earlier revision, and the later one unless that is the working tree.
fn revisions(repository: &Repository, arguments: &args::Diff) -> Result<(Named, Option<Named>)> {
    const HEAD: &str = "HEAD";
    fn or_head(name: &str) -> &str {
        if name.is_empty() { HEAD } else { name }
    }
    let first = arguments.before.as_deref().unwrap_or(HEAD);
    if let Some(second) = &arguments.after {
        return Ok((repository.revision(first)?, Some(repository.revision(second)?)));
    }
    if let Some((one, other)) = first.split_once("...") {
        let (one, other) = (or_head(one), or_head(other));
        return Ok((repository.merge_base(one, other)?, Some(repository.revision(other)?)));
    }
    match first.split_once("..") {
        Some((one, other)) => Ok((repository.revision(or_head(one))?, Some(repository.revision(or_head(other))?))),
        None => Ok((repository.revision(first)?, None)),
    }
}

/// A version without a `promptls.toml` borrows the other's, since adding one changes nothing for an agent.
fn settings_in(own_settings: &Settings, files: &Arc<dyn Files>, other_files: &Arc<dyn Files>) -> Settings {
    let mut settings = own_settings.clone();
    config::apply_over(files.clone(), &mut settings, &own_settings.working_dir);
    if settings.promptls_toml.is_none() {
        config::apply_over(other_files.clone(), &mut settings, &own_settings.working_dir);
    }
    settings
}

fn load(workspace: Workspace) -> Version<'static> {
    let workspace = keep(workspace);
    Version { workspace, analysis: keep(Analysis::load(workspace, &[])) }
}

fn json(page: &Page) -> Value {
    let source = |source: &SourceLine| json!({ "file": report::path(page.settings, &source.path), "line": source.line, "removed": source.is_removed });
    let change = |change: &Change| {
        json!({
            "host": change.host.id(),
            "kind": change.subject.id(),
            "name": change.name,
            "before": change.before,
            "after": change.after,
            "tokens": change.tokens,
            "reasons": change.reasons,
            "sources": change.sources.iter().map(source).collect::<Value>(),
            "audience": change.audience.iter().map(report::audience).collect::<Value>(),
        })
    };
    let edited_files = page.diff.edited_files.iter().map(|path| report::path(page.settings, path));
    json!({
        "changes": page.diff.changes.iter().map(change).collect::<Value>(),
        "edited_files": edited_files.collect::<Value>(),
        "unknowns": page.diff.unknowns,
    })
}
