//! The ways to name a Recipe: from a model, from a profile, and from `extends`.

use std::path::Path;
use std::sync::Arc;

use promptls_schemas::kiki::RECIPE;
use promptls_schemas::kiki::recipe::{CHAIN_LENGTH, ID, REVISION};

use super::manifest::has_scheme;
use super::{Choices, Package, evaluate, relocate};
use crate::hosts::kiki::loader::Loader;
use crate::syntax::{Entry, Node, Table, Text};
use crate::wording::{Near, code, suggestion};
use crate::workspace::Place;
use crate::{Document, Finding, paths, rules};

pub const FAILS: &str = "agents that use it fail to start";

/// A package as one model or profile uses it.
pub struct Bound {
    pub package: Arc<Package>,
    pub options: Option<Table>,
}

impl Bound {
    /// `entry` is the profile's matching `model_profiles` entry, whose choices win.
    pub fn choices(&self, entry: Option<&Table>) -> Choices<'_> {
        let tables = [self.options.as_ref(), entry.and_then(|entry| entry.table("recipe_options"))];
        Choices::new(
            &self.package.declaration,
            tables.into_iter().flatten().flat_map(chosen).map(|(id, value)| (&**id, value)),
        )
    }
}

fn chosen(options: &Table) -> impl Iterator<Item = (&Text, bool)> {
    options.entries.iter().filter_map(|entry| Some((&entry.key, entry.value.as_bool()?)))
}

impl Loader<'_> {
    pub fn bind_to_model(&mut self, model: &Table) -> Option<Bound> {
        let reference = model.text("recipe");
        let owner = if reference.is_some_and(|reference| self.base_config == Some(reference.span.file)) {
            &self.base
        } else {
            &self.home
        };
        let start = reference.and(owner.as_ref()).map(|home| home.path.to_path_buf());
        let start = start.or_else(|| Some(self.workspace.document(reference?.span.file).path.parent()?.to_owned()));
        self.bind(
            reference.cloned(),
            model.entry_in_either_case("recipe_options"),
            model,
            start.as_deref().unwrap_or(Path::new("")),
        )
    }

    pub fn bind_to_profile(&mut self, profile: &Table, folder: &Path) -> Option<Bound> {
        let bound =
            self.bind(profile.text("recipe").map(Text::trimmed), profile.entry("recipe_options"), profile, folder)?;
        // How an entry's choices merge is unconfirmed, so nothing about them is an error.
        for entry in profile.items("model_profiles").iter().filter_map(Node::as_table) {
            let known = self.report.findings.len();
            entry
                .table("recipe_options")
                .into_iter()
                .for_each(|options| self.check_choices(&bound, options, Some(entry)));
            self.report.findings[known..].iter_mut().for_each(|finding| finding.severity = crate::Severity::Warning);
        }
        Some(bound)
    }

    fn bind(&mut self, reference: Option<Text>, options: Option<&Entry>, owner: &Table, start: &Path) -> Option<Bound> {
        let Some(reference) = reference.filter(|reference| !matches!(&**reference, "" | "off")) else {
            let lacks_recipe = !owner.damaged && owner.get("recipe").is_none();
            if let Some(options) = options.filter(|options| {
                lacks_recipe && options.value.as_table().is_some_and(|table| chosen(table).next().is_some())
            }) {
                let message = "`recipe_options` applies only to a `recipe` beside it, and there is none. Name the Recipe here, or move the choices to where it is named.";
                self.report.push(Finding::new(&rules::INEFFECTIVE_SETTING, options.key.span, message));
            }
            return None;
        };
        if let Some(switch) = self.recipes_off {
            self.unusable::<()>(
                &reference,
                &format!("Recipes are switched off by {switch}"),
                FAILS,
                "Switch them on, or write `off` here.",
            );
        }
        let is_path = reference.starts_with(['.', '~'])
            || reference.contains(['/', '\\'])
            || paths::has_extension(&reference, "toml");
        let package = match reference.strip_prefix("installation:") {
            Some(id) => self.installed(&reference, id, true)?,
            None if has_scheme(&reference) => {
                return self.unusable(
                    &reference,
                    "A URL is never downloaded here",
                    FAILS,
                    "Install the Recipe in Kiki, and write its installation id.",
                );
            }
            None if is_path => self.local(&reference, start)?,
            None => return self.bare_word(reference, options, start),
        };
        Some(self.bound(package, options))
    }

    fn bare_word(&mut self, reference: Text, options: Option<&Entry>, start: &Path) -> Option<Bound> {
        if super::store::is_uuid(&reference) {
            let package = self.installed(&reference, &reference, true)?;
            return Some(self.bound(package, options));
        }
        let meant = match reference.eq_ignore_ascii_case("off") {
            true => Some("off".to_owned()),
            false => ["./", "./recipes/", "../recipes/"]
                .into_iter()
                .map(|folder| format!("{folder}{}", &*reference))
                .find(|path| self.workspace.find(&paths::join(start, path).join("recipe.toml")).is_some()),
        };
        let near = meant.as_deref().map(|name| Near { name, certain: !name.contains("recipes/") });
        let advice = suggestion(near, "Write a path that starts with `./`, or the UUID of an installed Recipe.");
        let message =
            format!("{} is read as an installation id, and those are UUIDs, so {FAILS}.{advice}", code(&reference));
        self.report.push(Finding::new(&rules::UNUSABLE_RECIPE, reference.span, message).fix(reference.correct(near)));
        None
    }

    fn bound(&mut self, package: Arc<Package>, options: Option<&Entry>) -> Bound {
        let bound = Bound { package, options: options.and_then(|options| options.value.as_table()).cloned() };
        bound.options.iter().for_each(|options| self.check_choices(&bound, options, None));
        bound
    }

    fn check_choices(&mut self, bound: &Bound, options: &Table, entry: Option<&Table>) {
        let declaration = &bound.package.declaration;
        let mut changed = None;
        for (id, value) in chosen(options).filter(|(id, _)| declaration.is_complete && (ID.test)(id)).take(1000) {
            match declaration.option(id) {
                None => self
                    .report
                    .push(evaluate::unknown_option(declaration, id, "Kiki ignores this choice").warning_if(true)),
                Some(option) => changed = changed.or((option.default != value).then_some(id.span)),
            }
        }
        let Some(first_change) = changed else { return };
        let by_default = declaration.section_faults(&Choices::new(declaration, []));
        for fault in declaration
            .section_faults(&bound.choices(entry))
            .into_iter()
            .filter(|fault| by_default.iter().all(|known| known.span != fault.span))
        {
            let owner = declaration.options.iter().find(|option| {
                option
                    .patches
                    .iter()
                    .any(|patch| patch.section.as_ref().is_some_and(|section| section.span == fault.span))
            });
            let choice =
                owner.and_then(|owner| options.entry(&owner.id)).map_or(first_change, |choice| choice.key.span);
            self.report.push(relocate(fault, Some(choice), "The Recipe fails with this choice"));
        }
    }

    fn local(&mut self, reference: &Text, start: &Path) -> Option<Arc<Package>> {
        let manifest = self.manifest(reference, self.workspace.settings.expand(start, reference)?.as_path(), FAILS)?;
        let package = self.package(&manifest)?;
        if package.declaration.hooks > 0 {
            self.unusable::<()>(
                reference,
                "This Recipe has hooks, and one that is named by path may have none",
                FAILS,
                "Install it in Kiki, and write its installation id.",
            );
        }
        Some(package)
    }

    /// The package that `extends` names, if it can be had offline.
    pub(super) fn parent(
        &mut self,
        child: &Document,
        source: &Text,
        revision: Option<&Text>,
        depth: usize,
    ) -> Option<Arc<Package>> {
        if let Some(revision) = revision {
            return (REVISION.test)(revision).then(|| self.pinned(source, revision))?;
        }
        if let Some(id) = source.strip_prefix("installation:") {
            return self.installed(source, id, false);
        }
        if has_scheme(source) {
            self.report.skip(
                child.id,
                "Remote parent Recipes are not downloaded, so their options and slots were not checked.",
            );
            return None;
        }
        let known = self.report.findings.len();
        let manifest =
            self.manifest(source, &self.workspace.settings.expand(child.path.parent()?, source)?, RECIPE.refusal);
        // What Kiki makes of `~` and of a bare name here is unconfirmed.
        if source.starts_with('~') || !source.contains(['/', '\\', '.']) {
            self.report.findings[known..].iter_mut().for_each(|finding| finding.severity = crate::Severity::Warning);
        }
        let fault = match depth > 4 * CHAIN_LENGTH {
            true => format!("is part of a chain of more than {CHAIN_LENGTH} manifests"),
            false => match self.package_at_depth(&manifest?, depth + 1) {
                None => "leads back to this Recipe".to_owned(),
                parent => return parent,
            },
        };
        self.report.push(Finding::new(
            &rules::INHERITANCE_CYCLE,
            source.span,
            format!("{} {fault}, so {}. Remove an `extends`.", code(source), RECIPE.refusal),
        ));
        None
    }

    /// The manifest at `path`, which is a package's folder or the file itself.
    fn manifest(&mut self, written: &Text, path: &Path, outcome: &str) -> Option<Place> {
        let report = |loader: &mut Self, rule, fault: &str, advice: &str, fix| {
            loader.report.push(
                Finding::new(rule, written.span, format!("{} {fault}, so {outcome}.{advice}", code(written))).fix(fix),
            );
            None
        };
        // On Windows a backslash separates, and the file may have been written there.
        let found = self.workspace.find(path).or_else(|| {
            (!self.has_user_home)
                .then(|| self.workspace.find(&paths::join(Path::new(""), path.to_string_lossy().replace('\\', "/"))))?
        });
        let Some(found) = found else {
            if self.is_elsewhere(written, path) {
                return None;
            }
            let (near, fix) = self.near_file(written, path);
            let advice = format!("It is looked for at {}.", code(self.workspace.settings.show(path)));
            return report(
                self,
                &rules::MISSING_FILE,
                "does not exist",
                &suggestion(near.as_deref().map(|name| Near { name, certain: false }), &advice),
                fix,
            );
        };
        let manifest = match found.is_folder().then(|| self.workspace.find(&found.path.join("recipe.toml"))) {
            None => found,
            Some(None) => {
                return report(
                    self,
                    &rules::MISSING_FILE,
                    "holds no recipe.toml",
                    " Add one, or name the manifest itself.",
                    None,
                );
            }
            Some(Some(manifest)) if !manifest.real.starts_with(&found.real) => {
                return report(
                    self,
                    &rules::INVALID_PATH,
                    "has a recipe.toml that is a link out of the folder",
                    " Name the link itself, or its target.",
                    None,
                );
            }
            Some(Some(manifest)) => manifest,
        };
        self.report.refer(written.span.file, self.workspace.read(&manifest).id);
        Some(manifest)
    }

    /// Reports that `reference` cannot be used, and gives nothing.
    pub(super) fn unusable<T>(&mut self, reference: &Text, fault: &str, outcome: &str, advice: &str) -> Option<T> {
        self.report.push(Finding::new(
            &rules::UNUSABLE_RECIPE,
            reference.span,
            format!("{fault}, so {outcome}. {advice}"),
        ));
        None
    }
}
