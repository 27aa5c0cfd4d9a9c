//! `system_prompt_args` that no template reads, or that hold a placeholder.

use promptls_schemas::kimi_cli::template::{ROLE_ADDITIONAL, VARIABLES, find_variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::templates::Judgements;
use super::{Misspelt, Scope, removal};
use crate::finding::Tag;
use crate::hosts::kimi_cli::merged::MergedSpec;
use crate::suggest::{Near, did_you_mean, nearest};
use crate::syntax::{Text, placeholders};
use crate::wording::{all_of, code, placeholder};
use crate::{Cause, Fault, FileId, Span, Wording, Workspace, limits, rules, say};

/// From this many on, the unused arguments of one file get one finding.
const MANY: usize = 3;

#[derive(Debug)]
enum ArgumentFault {
    /// `template` is None for the built-in one.
    Unused {
        key: Text,
        template: Option<FileId>,
        near: Option<Near>,
        others: Vec<Text>,
    },
    NotRendered(Text),
}

pub fn check(scope: &Scope, judgements: &Judgements, misspelt: &Misspelt) -> Vec<Fault> {
    let heirs = heirs_by_template(scope);
    // YAML aliases can give one text many names.
    let mut scanned = FxHashSet::<Span>::default();
    let mut faults = Vec::new();
    for &spec in &scope.specs {
        let mut heirs: Vec<MergedSpec> =
            heirs.get(&spec.index).into_iter().flat_map(|all| all.values().copied()).collect();
        heirs.sort_by_key(|heir| (heir.index != spec.index, heir.index));
        let mut unused = Vec::new();
        for entry in spec.file().spec().argument_entries().iter().take(limits::FINDINGS_SOUGHT) {
            let is_read = |heir: &MergedSpec| may_read(scope, judgements, *heir, &entry.key);
            if !heirs.is_empty() && !misspelt.contains(&*entry.key) && !heirs.iter().any(is_read) {
                unused.push(&entry.key);
            } else if let Some(value) = entry.value.as_text()
                && scanned.insert(value.content_span())
            {
                faults.extend(nested_placeholders(spec, value));
            }
        }
        if let Some(&heir) = heirs.first() {
            faults.extend(unused_faults(spec, scope.host.templates.of(heir).map(|set| set.files[0]), unused));
        }
    }
    faults
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TemplateId {
    BuiltIn,
    Set(usize),
    Missing,
}

/// For each spec, those that get its arguments: one for each template.
fn heirs_by_template<'a>(scope: &Scope<'a>) -> FxHashMap<usize, FxHashMap<TemplateId, MergedSpec<'a>>> {
    let mut heirs: FxHashMap<usize, FxHashMap<TemplateId, MergedSpec>> = FxHashMap::default();
    for &heir in &scope.specs {
        let template = match scope.host.templates.of(heir) {
            Some(set) => TemplateId::Set(set.index),
            None if heir.has_default_template() => TemplateId::BuiltIn,
            None if heir.file().is_only_base => continue,
            None => TemplateId::Missing,
        };
        for base in heir.with_bases() {
            heirs.entry(base.index).or_default().entry(template).or_insert(heir);
        }
    }
    heirs
}

fn may_read(scope: &Scope, judgements: &Judgements, spec: MergedSpec, name: &str) -> bool {
    match scope.host.templates.of(spec) {
        Some(set) => set.may_use(name) || judgements.of_agent(spec).is_some_and(|judgement| judgement.has_lost_file),
        None => {
            !spec.has_default_template() || !spec.is_whole() || name == ROLE_ADDITIONAL || find_variable(name).is_some()
        }
    }
}

/// A misspelt argument keeps a finding of its own.
fn unused_faults(spec: MergedSpec, template: Option<FileId>, keys: Vec<&Text>) -> Vec<Fault> {
    let fault = |key: &Text, near, others| {
        Fault::new(
            &rules::UNUSED_ARGUMENT,
            key.span,
            ArgumentFault::Unused { key: key.clone(), template, near, others },
        )
    };
    let built_in = VARIABLES.iter().map(|variable| variable.name).chain([ROLE_ADDITIONAL]);
    let free = built_in.filter(|name| template.is_none() && !spec.file().spec().arguments.contains_key(*name));
    let mut faults = Vec::new();
    let mut alike = Vec::new();
    for key in keys {
        match nearest(key, free.clone()) {
            Some(near) => faults.push(fault(key, Some(near), Vec::new())),
            None => alike.push(key.clone()),
        }
    }
    if alike.len() >= MANY {
        faults.push(fault(&alike[0], None, alike[1..].to_vec()));
    } else {
        faults.extend(alike.iter().map(|key| fault(key, None, Vec::new())));
    }
    faults
}

fn nested_placeholders(spec: MergedSpec, value: &Text) -> Vec<Fault> {
    let mut faults = Vec::new();
    for found in placeholders::expressions(value).filter(|found| found.is_closed).take(limits::FINDINGS_SOUGHT) {
        let name = found.inner.trim();
        if find_variable(name).is_some() || spec.argument(name).is_some() {
            let written = value.part(found.range);
            faults.push(Fault::new(&rules::LITERAL_PLACEHOLDER, written.span, ArgumentFault::NotRendered(written)));
        }
    }
    faults
}

impl Cause for ArgumentFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let (key, template, near, others) = match self {
            ArgumentFault::Unused { key, template, near, others } => (key, template, near, others),
            ArgumentFault::NotRendered(written) => {
                return Wording::new(say!(
                    "An argument's value is not rendered, so the model gets {text} as it is written. \
                     Use the variable in the template itself.",
                    text = code(written)
                ));
            }
        };
        let name = code(key);
        let mut wording = match template {
            Some(file) => Wording::new(say!(
                "{template} does not use {name}, so the model never sees this value. \
                 Add {tag} to the template, or remove the argument.",
                template = code(workspace.settings.show(&workspace.document(*file).path)),
                name,
                tag = placeholder(key)
            )),
            None => Wording::new(say!(
                "The built-in template does not use {name}, so the model never sees this value.",
                name
            ))
            .and(did_you_mean(near.as_ref()).unwrap_or_else(|| {
                say!("It reads only `ROLE_ADDITIONAL`; move the text there, or set `system_prompt_path`.")
            })),
        };
        wording = wording.fix(near.as_ref().map(|near| key.replace_with(&near.name))).fix(removal(workspace, span));
        if !others.is_empty() {
            wording = wording.and(say!("The same goes for {names}.", names = all_of(others)));
        }
        for other in others.iter().take(MANY * 5) {
            wording = wording.label(other.span, say!("also unused"));
        }
        wording.tag(Tag::Unused)
    }
}
