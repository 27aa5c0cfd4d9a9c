//! A `recipe` or an `extends` that gives Kiki no package, or one that it may not use.

use std::path::Path;

use promptls_schemas::kiki::RECIPE;
use promptls_schemas::kiki::recipe::{CHAIN_LENGTH, ID};

use super::no_home_for_paths;
use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::kiki::config::Switch;
use crate::hosts::kiki::excerpt::Excerpt;
use crate::hosts::kiki::form::Outcome;
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::recipe::{BoundRecipe, Unresolved, WhyUnresolved};
use crate::locale::translate;
use crate::suggest::near_file;
use crate::syntax::Text;
use crate::wording::code;
use crate::workspace::Place;
use crate::{Fault, Fix, Span, Workspace, paths, phrase, rules, say};

const FAILS: Outcome = phrase!("agents that use it fail to start");

pub fn check(_: &Workspace, excerpt: &Excerpt) -> Verdict {
    let home = excerpt.home;
    let mut verdict = Verdict::default();
    for model in excerpt.models() {
        verdict.extend(of_user(home, model.recipe.as_deref(), model.unresolved_recipe.as_deref()));
    }
    for (profile, _) in &excerpt.profiles {
        verdict.extend(of_user(home, profile.recipe.as_ref(), profile.unresolved_recipe.as_deref()));
    }
    for package in &excerpt.packages {
        let Some(Err(parent)) = &package.parent else { continue };
        // What Kiki makes of `~` and of a bare name here is unconfirmed.
        let is_unconfirmed = (parent.written.starts_with('~') || !parent.written.contains(['/', '\\', '.', ':']))
            && !matches!(parent.why, WhyUnresolved::Cycle | WhyUnresolved::OtherSource { .. });
        verdict.extend(unresolved(parent, RECIPE.refusal, is_unconfirmed));
    }
    verdict
}

/// The faults of the `recipe` of one model or profile.
fn of_user(home: &Home, recipe: Option<&BoundRecipe>, failure: Option<&Unresolved>) -> Verdict {
    let Some(written) = recipe.map(|recipe| &recipe.written).or(failure.map(|failure| &failure.written)) else {
        return Verdict::default();
    };
    let mut verdict = Verdict::default();
    let mut unusable = |cause| verdict.faults.push(Fault::new(&rules::UNUSABLE_RECIPE, written.span, cause));
    if let Some(switch) = home.config.recipes_off_by {
        unusable(Unusable::SwitchedOff(switch));
    }
    if let Some(recipe) = recipe.filter(|recipe| recipe.package.declaration.hooks > 0 && !recipe.trusts_hooks) {
        unusable(if recipe.package.is_installed { Unusable::UntrustedHooks } else { Unusable::HooksByPath });
    }
    if let Some(failure) = failure {
        verdict.extend(unresolved(failure, FAILS, false));
    }
    verdict
}

fn unresolved(failure: &Unresolved, outcome: Outcome, is_unconfirmed: bool) -> Verdict {
    let span = failure.written.span;
    let skipped = |sentence| Verdict { faults: Vec::new(), skipped: vec![(span.file, sentence)] };
    let rule = match failure.why {
        WhyUnresolved::Remote => {
            return skipped(say!(
                "Remote parent Recipes are not downloaded, so their options and slots were not checked."
            ));
        }
        WhyUnresolved::Elsewhere => return skipped(no_home_for_paths()),
        WhyUnresolved::NoStore => {
            return skipped(say!("There is no Recipe store here, so installed Recipes were not checked."));
        }
        WhyUnresolved::Missing { .. } | WhyUnresolved::NoManifest { .. } => &rules::MISSING_FILE,
        WhyUnresolved::ManifestIsLinkedOut => &rules::INVALID_PATH,
        WhyUnresolved::Cycle | WhyUnresolved::ChainTooLong => &rules::INHERITANCE_CYCLE,
        _ => &rules::UNUSABLE_RECIPE,
    };
    vec![Fault::new(rule, span, NoPackage { failure: failure.clone(), outcome }).warning_if(is_unconfirmed)].into()
}

#[derive(Debug)]
enum Unusable {
    SwitchedOff(Switch),
    HooksByPath,
    UntrustedHooks,
}

impl Cause for Unusable {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let outcome = translate(FAILS);
        match self {
            Unusable::SwitchedOff(Switch::Key(switch)) => Wording::new(say!(
                "Recipes are switched off by `recipes = false` in `[experimental]`, so {outcome}. Switch them on, or write `off` here.",
                outcome
            ))
            .fix(Fix::guess(say!("Switch Recipes on"), *switch, "true")),
            Unusable::SwitchedOff(Switch::Variable(variable)) => Wording::new(say!(
                "Recipes are switched off by {variable}, so {outcome}. Switch them on, or write `off` here.",
                variable = code(variable),
                outcome
            )),
            Unusable::HooksByPath => Wording::new(say!(
                "This Recipe has hooks, and one that is named by path may have none, so {outcome}. Install it in Kiki, and write its installation id.",
                outcome
            )),
            Unusable::UntrustedHooks => Wording::new(say!(
                "This Recipe's hooks are not trusted, so {outcome}. Review and trust them in Kiki.",
                outcome
            )),
        }
    }
}

#[derive(Debug)]
struct NoPackage {
    failure: Unresolved,
    outcome: Outcome,
}

impl Cause for NoPackage {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        let written = &self.failure.written;
        let (source, outcome) = (code(written), translate(self.outcome));
        let reinstall = say!("Install the Recipe again in Kiki.");
        match &self.failure.why {
            WhyUnresolved::Url | WhyUnresolved::Remote => Wording::new(say!(
                "A URL is never downloaded here, so {outcome}. Install the Recipe in Kiki, and write its installation id.",
                outcome
            )),
            WhyUnresolved::BareWord { start } => {
                let fault =
                    say!("{source} is read as an installation id, and those are UUIDs, so {outcome}.", source, outcome);
                advise_on_bare_word(Wording::new(fault), written, start, workspace)
            }
            WhyUnresolved::NotAnId { id } => Wording::new(say!(
                "{id} is not an installation id, so {outcome}. Those are UUIDs, not a manifest's `id`; Kiki shows them in its list of Recipes.",
                id = code(id),
                outcome
            )),
            WhyUnresolved::NotInstalled | WhyUnresolved::NoStore => Wording::new(say!(
                "No Recipe is installed under this id, so {outcome}. Install it in Kiki, and write the id that it gets.",
                outcome
            )),
            WhyUnresolved::RevisionIsMissing => {
                Wording::new(say!("This Recipe's revision is not in the store, so {outcome}.", outcome)).and(reinstall)
            }
            WhyUnresolved::RevisionIsCorrupt => {
                Wording::new(say!("This Recipe's revision in the store is corrupt, so {outcome}.", outcome))
                    .and(reinstall)
            }
            WhyUnresolved::OtherSource { locator } => Wording::new(say!(
                "The pinned revision did not come from this source, so {outcome}. Write {source}.",
                outcome,
                source = code(locator)
            ))
            .fix(written.replace_with(locator)),
            WhyUnresolved::Missing { start, path } => {
                let wording = Wording::new(say!("{source} does not exist, so {outcome}.", source, outcome));
                let is_package = |place: &Place| match place.is_folder() {
                    true => workspace.find(&place.path.join("recipe.toml")).is_some(),
                    false => paths::has_extension(place.name(), "toml"),
                };
                match near_file(workspace, start, written, path, is_package) {
                    Some(near) => wording.and(near.advice()).fix(written.replace_with(&as_path(&near.written))),
                    None => {
                        wording.and(say!("It is looked for at {path}.", path = code(workspace.settings.show(path))))
                    }
                }
            }
            WhyUnresolved::Elsewhere => Wording::new(say!("{source} does not exist, so {outcome}.", source, outcome)),
            WhyUnresolved::NoManifest { path } => Wording::new(say!(
                "{source} holds no recipe.toml, so {outcome}. Add one, or name the manifest itself.",
                source,
                outcome
            ))
            .fix(create_manifest(path)),
            WhyUnresolved::ManifestIsLinkedOut => Wording::new(say!(
                "{source} has a recipe.toml that is a link out of the folder, so {outcome}. Name the link itself, or its target.",
                source,
                outcome
            )),
            WhyUnresolved::Cycle => Wording::new(say!(
                "{source} leads back to this Recipe, so {outcome}. Remove an `extends`.",
                source,
                outcome
            )),
            WhyUnresolved::ChainTooLong => Wording::new(say!(
                "{source} is part of a chain of more than {most} manifests, so {outcome}. Remove an `extends`.",
                source,
                most = CHAIN_LENGTH,
                outcome
            )),
        }
    }
}

/// `written` in a form that Kiki does not take for an installation id.
fn as_path(written: &str) -> String {
    if written.contains('/') || written.starts_with(['.', '~']) { written.to_owned() } else { format!("./{written}") }
}

fn advise_on_bare_word(wording: Wording, word: &Text, start: &Path, workspace: &Workspace) -> Wording {
    let is_off = word.eq_ignore_ascii_case("off");
    let mut paths = ["./", "./recipes/", "../recipes/"].into_iter().map(|folder| format!("{folder}{}", &**word));
    let meant = match is_off {
        true => Some("off".to_owned()),
        false => paths.find(|path| workspace.find(&paths::join(start, path).join("recipe.toml")).is_some()),
    };
    match meant {
        Some(meant) => wording
            .and(say!("Did you mean {name}?", name = code(&meant)))
            .fix(word.replace_with(&meant).safe_if(is_off)),
        None => wording.and(say!("Write a path that starts with `./`, or the UUID of an installed Recipe.")),
    }
}

fn create_manifest(path: &Path) -> Option<Fix> {
    let id = paths::name(path.parent()?);
    let text = format!("schema_version = 1\nid = \"{id}\"\nname = \"{id}\"\nversion = \"0.1.0\"\n");
    (ID.test)(id).then(|| Fix::create(say!("Create its recipe.toml"), path.to_owned(), text))
}
