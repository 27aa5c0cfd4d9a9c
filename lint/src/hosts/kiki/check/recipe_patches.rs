//! A Recipe's gates and patches that name an option, a slot or a heading that is not there.

use promptls_schemas::kiki::RECIPE;
use promptls_schemas::kiki::recipe::ID;
use rustc_hash::{FxHashMap, FxHashSet};

use super::unknown_options::UnknownOption;
use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::kiki::excerpt::Excerpt;
use crate::hosts::kiki::recipe::{Choices, Declaration, Outlines, Package, SectionMiss};
use crate::hosts::kiki::{fixes, keys};
use crate::locale::translate;
use crate::suggest::{Near, did_you_mean, nearest};
use crate::syntax::{self, Text};
use crate::wording::{all_of, code};
use crate::{Fault, FileId, Fix, Severity, Span, Workspace, rules, say};

pub fn check(workspace: &Workspace, excerpt: &Excerpt) -> Verdict {
    let mut packages: Vec<&Package> = excerpt.own_packages().collect();
    packages.sort_by_key(|package| package.chain.len());
    // The gravest fault at each place, in a package or its ancestors. An heir does not repeat it.
    let mut reported: FxHashMap<FileId, FxHashMap<Span, Severity>> = FxHashMap::default();
    let mut verdict = Verdict::default();
    for package in packages {
        let mut known = package.parent().and_then(|parent| reported.get(&parent.file)).cloned().unwrap_or_default();
        for problem in problems(&package.declaration) {
            let (span, severity) = (problem.span(), problem.severity());
            if known.get(&span).is_some_and(|earlier| *earlier >= severity) {
                continue;
            }
            known.insert(span, severity);
            let extends = if span.file == package.file { None } else { extends_source(workspace, package) };
            verdict.faults.push(match extends {
                Some(extends) => problem.moved_to(extends, Trigger::Inheritance),
                None => Fault::new(problem.rule(), span, problem).with_severity(severity),
            });
        }
        reported.insert(package.file, known);
    }
    verdict
}

fn extends_source(workspace: &Workspace, package: &Package) -> Option<Span> {
    let manifest = syntax::parse(&workspace.document(package.file), RECIPE.syntax).table();
    Some(manifest.table("extends")?.text("source")?.span)
}

fn problems(declaration: &Declaration) -> Vec<Problem> {
    const MOST_OPTIONS_TRIED: usize = 64;
    let mut problems = Vec::new();
    if !declaration.is_complete {
        return problems;
    }
    let slots = declaration.contents().flat_map(|(_, content)| content.slots.values());
    for gate in slots.flat_map(|slot| slot.sources.iter().flatten()).filter_map(|source| source.gate.as_ref()) {
        if declaration.option(&gate.option).is_none() && (ID.test)(&gate.option) {
            problems.push(Problem::Gate(UnknownOption::new(&gate.option, &[declaration], RECIPE.refusal)));
        }
    }
    problems.extend(declaration.patches().filter_map(|patch| missing_slot(declaration, &patch.target)));

    let outlines = Outlines::of(declaration);
    let defaults = Choices::new(declaration, []);
    let toggles = declaration.options.iter().enumerate().take(if outlines.is_empty() { 0 } else { MOST_OPTIONS_TRIED });
    let mut failing = FxHashSet::default();
    for toggle in [None].into_iter().chain(toggles.map(Some)) {
        let choices = toggle.map_or_else(|| defaults.clone(), |(index, _)| defaults.toggled(index));
        for miss in outlines.misses(&choices, |section| failing.contains(&section)) {
            failing.insert(miss.section.span);
            let once = toggle.map(|(_, option)| Toggle { id: option.id.clone(), is_on: !option.default });
            problems.push(Problem::Section { miss, once });
        }
    }
    problems
}

fn missing_slot(declaration: &Declaration, target: &Text) -> Option<Problem> {
    let (branch, slot) = target.split_once('.')?;
    let content = declaration.branch(branch);
    if declaration.sources(target).is_some() || content.unwrap_or(&declaration.common).has_stray_key {
        return None;
    }
    Some(match content {
        None => Problem::NoBranch(target.clone()),
        Some(content) if content.slots.contains_key(slot) => Problem::SlotIsOff(target.clone()),
        Some(_) => Problem::NoSlot(target.clone()),
    })
}

#[derive(Debug)]
pub enum Problem {
    Gate(UnknownOption),
    NoBranch(Text),
    SlotIsOff(Text),
    NoSlot(Text),
    /// With the default choices, or `once` one of them is changed.
    Section {
        miss: SectionMiss,
        once: Option<Toggle>,
    },
}

#[derive(Debug)]
pub struct Toggle {
    id: Text,
    is_on: bool,
}

/// What makes a patch fail that is sound in its own package.
#[derive(Debug)]
pub enum Trigger {
    Inheritance,
    Choice,
}

impl SectionMiss {
    pub fn fault(self) -> Fault {
        Fault::new(&rules::MISSING_PATCH_TARGET, self.section.span, Problem::Section { miss: self, once: None })
    }
}

impl Problem {
    fn span(&self) -> Span {
        match self {
            Problem::Gate(unknown) => unknown.id.span,
            Problem::NoBranch(target) | Problem::SlotIsOff(target) | Problem::NoSlot(target) => target.span,
            Problem::Section { miss, .. } => miss.section.span,
        }
    }

    fn rule(&self) -> &'static rules::Rule {
        if matches!(self, Problem::Gate(_)) { &rules::UNKNOWN_OPTION } else { &rules::MISSING_PATCH_TARGET }
    }

    fn severity(&self) -> Severity {
        if matches!(self, Problem::Section { once: Some(_), .. }) { Severity::Warning } else { Severity::Error }
    }

    /// The fault at the place that set the problem off.
    pub fn moved_to(self, span: Span, trigger: Trigger) -> Fault {
        let severity = self.severity();
        Fault::new(self.rule(), span, Triggered { problem: self, trigger }).with_severity(severity)
    }
}

#[derive(Debug)]
struct Triggered {
    problem: Problem,
    trigger: Trigger,
}

impl Cause for Triggered {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        let lead = match self.trigger {
            Trigger::Inheritance => say!("An inherited option fails here."),
            Trigger::Choice => say!("The Recipe fails with this choice."),
        };
        let own_place = self.problem.span();
        Wording::new(lead)
            .and(self.problem.word(own_place, workspace).message)
            .label(own_place, say!("the edit that fails"))
    }
}

impl Cause for Problem {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let outcome = translate(RECIPE.refusal);
        match self {
            Problem::Gate(unknown) => unknown.word(span, workspace),
            Problem::NoBranch(target) => Wording::new(say!(
                "{branch} is not a table in `[prompts]`, so {outcome} even while the option is off. Target `common`, or give that branch its own table.",
                branch = code(target.split('.').next().unwrap_or_default()),
                outcome
            )),
            Problem::SlotIsOff(target) => Wording::new(say!(
                "{target} is `\"off\"`, so {outcome} even while the option is off. Remove the edit, or give the slot text.",
                target = code(target),
                outcome
            )),
            Problem::NoSlot(target) => Wording::new(say!(
                "{target} is not declared, so {outcome} even while the option is off. Declare the slot; `{{ text = \"\" }}` will do.",
                target = code(target),
                outcome
            ))
            .fix(declare_slot(target, workspace)),
            Problem::Section { miss, once: None } => word_miss(miss, Wording::default()),
            Problem::Section { miss, once: Some(Toggle { id, is_on }) } => {
                let lead = match is_on {
                    true => say!("This fails once {id} is turned on.", id = code(id)),
                    false => say!("This fails once {id} is turned off.", id = code(id)),
                };
                word_miss(miss, Wording::new(lead))
            }
        }
    }
}

fn word_miss(miss: &SectionMiss, lead: Wording) -> Wording {
    let (target, title, outcome) = (code(&miss.target), code(&miss.section), translate(RECIPE.refusal));
    if miss.matches > 0 {
        let advice = match miss.has_crlf_fence {
            true => {
                say!("With CRLF line ends, Kiki takes `#` lines in code fences for headings; save the file with LF.")
            }
            false => say!("Make the title unique."),
        };
        let fault =
            say!("More than one heading in {target} has the title {title}, so {outcome}.", target, title, outcome);
        return lead.and(fault).and(advice);
    }
    let bare = miss.section.trim_matches(['#', ' ']);
    let near = match miss.titles.iter().any(|title| title == bare) {
        true => Some(Near { name: bare.to_owned(), is_certain: true }),
        false => nearest(bare, &miss.titles),
    };
    let advice = match did_you_mean(near.as_ref()) {
        Some(question) => question,
        None if miss.titles.is_empty() => say!("That slot has no headings."),
        None => say!("Its headings are {titles}.", titles = all_of(&miss.titles)),
    };
    let is_unique = |near: &&Near| miss.titles.iter().filter(|title| **title == near.name).count() == 1;
    lead.and(say!("No heading in {target} has the title {title}, so {outcome}.", target, title, outcome))
        .and(advice)
        .fix(near.as_ref().filter(is_unique).map(|near| miss.section.correct_to(near)))
}

fn declare_slot(target: &Text, workspace: &Workspace) -> Option<Fix> {
    let mut path: Vec<&str> = ["prompts"].into_iter().chain(target.split('.').filter(|key| *key != "common")).collect();
    let empty = serde_json::json!({ "text": "" });
    let value = match path.as_slice() {
        [.., "anchor"] => serde_json::json!({ "content": empty }),
        [.., "steering_sources", _] => serde_json::json!({ "mode": "custom", "custom": { "steering": empty } }),
        _ => empty,
    };
    let document = workspace.document(target.span.file);
    let manifest = syntax::parse(&document, RECIPE.syntax).table();
    // A source that has a mode already keeps it.
    let edits = if keys::at(&manifest, &path).is_some() {
        path.extend(["custom", "steering"]);
        fixes::editor(&document).set(&path, &value["custom"]["steering"])
    } else {
        fixes::editor(&document).set(&path, &value)
    };
    Some(syntax::edit::guess(say!("Declare {slot}", slot = code(target)), edits?))
}
