//! What a Recipe shows once its files are read and it is merged with its ancestors.

use promptls_schemas::kiki::RECIPE;
use promptls_schemas::kiki::recipe::{CHAIN_LENGTH, MOST_HOOKS, PACKAGE_BYTES};

use super::variables::is_variable;
use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::kiki::excerpt::Excerpt;
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::form::literals::{Verbatim, in_verbatim_text};
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::keys::BRANCH_KEYS;
use crate::hosts::kiki::overrides::Branch;
use crate::hosts::kiki::recipe::Package;
use crate::hosts::kiki::registry::Registry;
use crate::locale::translate;
use crate::syntax::{self, Text};
use crate::wording::{all_of, code};
use crate::{Fault, Fix, Span, Workspace, rules, say, secrets};

pub fn check(workspace: &Workspace, excerpt: &Excerpt) -> Verdict {
    let home = excerpt.home;
    let registry = Registry::of(&workspace.settings);
    let mut faults = Vec::new();
    for package in excerpt.own_packages() {
        faults.extend(limits(workspace, package));
        faults.extend(placeholders(home, package));
        if package.declaration.is_complete {
            faults.extend(idle_removals(package, registry));
            faults.extend(branches(package, registry));
        }
    }
    faults.into()
}

fn limits(workspace: &Workspace, package: &Package) -> Vec<Fault> {
    let manifest = workspace.document(package.file);
    let mut faults = Vec::new();
    if package.own_files.bytes > PACKAGE_BYTES {
        faults.push(Fault::new(&rules::INVALID_VALUE, manifest.first_line(), RecipeFault::TooLarge));
    }
    for script in &package.own_files.binary_scripts {
        faults.push(Fault::new(&rules::INVALID_PATH, script.span, RecipeFault::BinaryScript(script.clone())));
    }
    let table = syntax::parse(&manifest, RECIPE.syntax).table();
    let Some(source) = table.table("extends").and_then(|extends| extends.text("source")) else { return faults };
    if package.chain.len() == CHAIN_LENGTH + 1 {
        faults.push(Fault::new(&rules::INHERITANCE_CYCLE, source.span, RecipeFault::LongChain(source.clone())));
    }
    if package.declaration.hooks > MOST_HOOKS && (1..=MOST_HOOKS).contains(&table.items("hooks").len()) {
        faults.push(Fault::new(&rules::INVALID_VALUE, source.span, RecipeFault::TooManyHooks));
    }
    faults
}

/// The text of a slot is no template.
fn placeholders(home: &Home, package: &Package) -> Vec<Fault> {
    let declaration = &package.declaration;
    let slots = declaration.contents().flat_map(|(_, content)| content.slots.values());
    let declared = slots.filter(|slot| slot.key.file == package.file).flat_map(|slot| slot.sources.iter().flatten());
    let inserted =
        declaration.patches().filter(|patch| patch.target.span.file == package.file).flat_map(|patch| &patch.content);
    let texts = declared.chain(inserted).filter_map(|source| source.text.as_ref());
    texts
        .filter_map(|text| {
            in_verbatim_text(text, Verbatim::RecipeText, Some(&home.config.variables), |name| is_variable(home, name))
        })
        .collect()
}

/// Each `false` that has no inherited value to remove.
fn idle_removals(package: &Package, registry: &Registry) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (name, content) in package.declaration.contents() {
        let inherited = package.parent().and_then(|parent| parent.declaration.branch(name));
        for (&field, entry) in &content.fields {
            let is_own_removal = entry.text.is_none() && entry.key.file == package.file;
            if is_own_removal && inherited.is_none_or(|inherited| !inherited.fields.contains_key(&field)) {
                let id = registry.fields()[field].id.to_string();
                faults.push(Fault::new(&rules::INEFFECTIVE_SETTING, entry.key, RecipeFault::RemovesNothing { id }));
            }
        }
    }
    faults
}

/// A branch table is used instead of the common content, which its author may not expect.
fn branches(package: &Package, registry: &Registry) -> Vec<Fault> {
    let declaration = &package.declaration;
    let mut faults = Vec::new();
    for (name, branch) in BRANCH_KEYS.into_iter().zip(&declaration.branches) {
        let Some(Branch::Own(key, content)) = branch else { continue };
        if key.file != package.file {
            continue;
        }
        if !content.is_written {
            faults.push(Fault::new(&rules::INEFFECTIVE_SETTING, *key, RecipeFault::EmptyBranch { name }));
            continue;
        }
        let common = declaration.common.fields.iter();
        let left_out = common
            .filter(|(field, _)| !content.fields.contains_key(field))
            .filter_map(|(&field, entry)| Some((&registry.fields()[field], entry.text.clone()?)));
        // A notice for another position would not apply there anyway.
        let left_out = left_out.filter(|(field, _)| field.position.is_none_or(|position| position.id() == name));
        let fields: Vec<(String, Text)> = left_out.map(|(field, text)| (field.id.to_string(), text)).collect();
        if !fields.is_empty() {
            faults.push(Fault::new(&rules::PARTIAL_BRANCH, *key, RecipeFault::LeavesOutFields { name, fields }));
        }
    }
    faults
}

#[derive(Debug)]
enum RecipeFault {
    TooLarge,
    BinaryScript(Text),
    LongChain(Text),
    TooManyHooks,
    RemovesNothing { id: String },
    EmptyBranch { name: &'static str },
    LeavesOutFields { name: &'static str, fields: Vec<(String, Text)> },
}

impl Cause for RecipeFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let outcome = translate(RECIPE.refusal);
        match self {
            RecipeFault::TooLarge => Wording::new(say!(
                "The files that this manifest names have more than 4 MiB in all, so {outcome}. Shorten them.",
                outcome
            )),
            RecipeFault::BinaryScript(path) => Wording::new(say!(
                "{path} cannot be read as UTF-8 text, so {outcome}. Hooks can carry only text files.",
                path = code(path),
                outcome
            )),
            RecipeFault::LongChain(source) => Wording::new(say!(
                "{source} makes a chain of more than {most} manifests, so {outcome}. Merge some of them.",
                source = code(source),
                most = CHAIN_LENGTH,
                outcome
            )),
            RecipeFault::TooManyHooks => Wording::new(say!(
                "With its parent's, this Recipe has more than {most} hooks, so {outcome}. Remove some.",
                most = MOST_HOOKS,
                outcome
            )),
            RecipeFault::RemovesNothing { id } => Wording::new(say!(
                "`false` removes only a parent Recipe's value in the same branch, and there is none for {id}. Other layers still apply; remove this line.",
                id = code(id)
            ))
            .fix(fixes::remove(workspace, span, id)),
            RecipeFault::EmptyBranch { name } => Wording::new(say!(
                "A branch table is used instead of the common content, so this empty one leaves {name} agents with nothing. Remove it, or write {line} if that is meant.",
                name = code(name),
                line = code(format!("{name} = \"off\""))
            ))
            .fix(fixes::remove(workspace, span, name))
            .fix(fixes::set_beside(workspace, span, name, "off")),
            RecipeFault::LeavesOutFields { name, fields } => Wording::new(say!(
                "A branch table is used instead of the common content, so {name} agents do not get {ids} from this Recipe. Repeat here what they should get.",
                name = code(name),
                ids = all_of(fields.iter().map(|(id, _)| id))
            ))
            .fix(repeat(workspace, span, fields)),
        }
    }
}

/// Copies fields into the branch whose key is at `branch`.
fn repeat(workspace: &Workspace, branch: Span, fields: &[(String, Text)]) -> Option<Fix> {
    if !fields.iter().all(|(_, text)| secrets::is_free_to_copy(workspace, text)) {
        return None;
    }
    let entries: Vec<_> = fields.iter().map(|(id, text)| (id.as_str(), (**text).into())).collect();
    fixes::edit_at(workspace, branch, say!("Repeat these fields here"), |editor, path| {
        editor.add_all(&[path, &["fields".into()]].concat(), &entries)
    })
}
