//! Routes: variants of a profile, in `<root>/.routes/<profile>/<route>.md`.

use promptls_schemas::family::is_joined_words;
use promptls_schemas::kiki::ROUTE;
use rustc_hash::FxHashMap;

use super::Profiles;
use super::keys::{Keys, References};
use crate::hosts::family::agent_files;
use crate::hosts::family::layout::Root;
use crate::hosts::kiki::config::Config;
use crate::hosts::kiki::loader::{Loader, NO_HOME};
use crate::syntax::{self, Table, Text};
use crate::wording::{code, nearest, suggestion};
use crate::workspace::Place;
use crate::{Document, Finding, Settings, paths, rules};

pub fn check(profiles: &Profiles, loader: &mut Loader, config: &Config, roots: &[Root]) {
    let workspace = loader.workspace;
    let mut holders = FxHashMap::default();
    for root in roots.iter().filter(|root| root.standing.is_judged) {
        let Some(routes) = workspace.find_folder(&root.folder.path.join(".routes")) else { continue };
        for file in agent_files::scan(workspace, &routes, &|_| false) {
            let document = workspace.read(&file);
            loader.report.references.extend(root.named_by.map(|config| (config, document.id)));
            if file.parent().parent() != Some(&routes.path) {
                let message = "Kiki reads routes only at `.routes/<profile>/<route>.md`. Move this file there.";
                loader.report.claim(
                    document.id,
                    &ROUTE,
                    &[Finding::new(&rules::NEVER_LOADED, document.first_line(), message)],
                );
                continue;
            }
            let (findings, references) = check_file(&document, &workspace.settings);
            loader.report.claim(document.id, &ROUTE, findings);
            let table = syntax::parse(&document, ROUTE.syntax).table();
            let profile = paths::name(file.parent());
            if profiles.find(profile, root.standing.project).is_none_or(|base| base.executor() == "native") {
                references.check_models(config, loader.report);
            }
            references.agents.iter().for_each(|name| profiles.check_name(name, config, loader.report));
            let known = loader.report.findings.len();
            check_place(profiles, loader, config, &file, &table);
            if let Some(id) = table.text("id").filter(|_| known == loader.report.findings.len()) {
                let holder =
                    *holders.entry((id.value.clone(), root.standing.scope, root.standing.project)).or_insert(id.span);
                loader.report.findings.extend(agent_files::name_clash(workspace, &ROUTE, id, id.span, holder));
            }
        }
    }
}

fn check_file<'a>(document: &'a Document, settings: &Settings) -> &'a (Vec<Finding>, References) {
    document.memo(|| {
        let parsed = syntax::parse(document, ROUTE.syntax);
        let table = parsed.table();
        let mut keys = Keys::new(&ROUTE, settings, true, agent_files::check_with_frontmatter(document, &ROUTE));
        keys.role(&table);
        match table.text("prompt_mode") {
            Some(mode) if mode.value == "inherit" && !parsed.body.is_empty() => {
                keys.conflict(mode.span, "In `inherit` mode the body must be empty", "Remove it, or use `append`.")
            }
            Some(mode) if matches!(&**mode, "prepend" | "append" | "wrap") && parsed.body.is_empty() => {
                keys.findings.extend(agent_files::empty_body(document, &ROUTE))
            }
            Some(mode) => keys.delta_text(mode, &parsed.body),
            None => {}
        }
        (keys.findings, keys.references)
    })
}

/// The keys that must repeat the file's place, and the profile that it varies.
fn check_place(profiles: &Profiles, loader: &mut Loader, config: &Config, file: &Place, table: &Table) {
    let (folder, route) = (paths::name(file.parent()), file.name().trim_end_matches(".md"));
    let mut must_be = |key: &str, expected: &str| -> Option<Text> {
        let written = table.text(key).map(Text::trimmed).filter(|written| !written.is_empty())?;
        if written.value != expected {
            let message = format!(
                "`{key}` must be {} to match this file's place, so {}. Change one or the other.",
                code(expected),
                ROUTE.refusal
            );
            loader
                .report
                .push(Finding::new(&rules::INVALID_VALUE, written.span, message).fix(written.replace_with(expected)));
        }
        Some(written).filter(|written| written.value == expected)
    };
    let (id, profile) = (must_be("id", &format!("{folder}.{route}")), must_be("profile", folder));
    if let Some(id) = id.filter(|_| !is_joined_words(route, &['-', '.'])) {
        let message = format!(
            "The route's name {} must be lower-case words joined by `-` or `.`, so {}. Rename the file and the id.",
            code(route),
            ROUTE.refusal
        );
        loader.report.push(Finding::new(&rules::INVALID_VALUE, id.span, message));
    }
    match profile.filter(|profile| !profiles.may_exist(profile)) {
        Some(profile) if !config.is_complete => loader.report.skip(profile.span.file, NO_HOME),
        Some(profile) => {
            let advice = suggestion(nearest(&profile, profiles.names().take(1000)), "Add that profile.");
            loader.report.push(Finding::new(
                &rules::UNKNOWN_AGENT,
                profile.span,
                format!("No profile is named {}, so {}.{advice}", code(&profile), ROUTE.refusal),
            ));
        }
        None => {}
    }
}
