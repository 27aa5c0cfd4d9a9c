//! What differs between two versions of one agent in one context.

use arcstr::Substr;
use rustc_hash::FxHashMap;

use super::parts::{Difference, Outcome, Owners, Side, are_identical, name_at};
use super::{Comparison, Subject, Version};
use crate::agent::{Agent, Capability, Prompt, Source, Status, Value};
use crate::explain::Answer;
use crate::inspect::place;
use crate::syntax;

pub fn compare(comparison: &Comparison, before: &Answer<Agent>, after: &Answer<Agent>, only_model: bool) -> Outcome {
    let mut outcome = Outcome::default();
    match (started(before), started(after)) {
        (Some(before), Some(after)) if only_model => add_model(comparison, before, after, &mut outcome),
        (Some(before), Some(after)) => add_all(comparison, before, after, &mut outcome),
        (None, None) => {}
        _ => {
            let start = Difference::new(Subject::Start, "start", start_of(before), start_of(after));
            outcome.differences.push(Difference { tokens: 0, ..start });
        }
    }
    let definition = |agent: &Answer<Agent>| Some(agent.as_ref().ok()?.definition?.file);
    for difference in &mut outcome.differences {
        difference.before.definition = definition(before);
        difference.after.definition = definition(after);
    }
    outcome
}

fn started(agent: &Answer<Agent>) -> Option<&Agent> {
    agent.as_ref().ok().filter(|agent| agent.refusals.is_empty())
}

fn start_of(agent: &Answer<Agent>) -> Side {
    let reasons = match agent {
        Ok(agent) => agent.refusals.clone(),
        Err(why) => vec![why.clone()],
    };
    let state = if reasons.is_empty() { "starts" } else { "refused" };
    Side { text: Some(Prompt::framing(state)), reasons, ..Side::default() }
}

/// The model that the agent runs on where none is given. Its tokens are those of the whole prompt.
fn add_model(comparison: &Comparison, before: &Agent, after: &Agent, outcome: &mut Outcome) {
    let [old, new] = [before, after].map(|agent| agent.settings.iter().find(|setting| setting.name == Agent::MODEL));
    add_value(comparison, Subject::Setting, old, new, outcome);
    if let Some(model) = outcome.differences.first_mut() {
        model.tokens = after.prompt.tokens() as isize - before.prompt.tokens() as isize;
    }
}

fn add_all(comparison: &Comparison, before: &Agent, after: &Agent, outcome: &mut Outcome) {
    let roster = &comparison.roster;
    for (old, new) in paired(&before.settings, &after.settings, |setting| &setting.name) {
        add_value(comparison, Subject::Setting, old, new, outcome);
    }
    outcome.add_parts(roster, Subject::Prompt, &"prompt".into(), &before.prompt, &after.prompt);
    for (old, new) in paired(&before.slots, &after.slots, |slot| &slot.name) {
        add_value(comparison, Subject::Slot, old, new, outcome);
    }

    let tools = paired(&before.tools, &after.tools, |tool| &tool.name);
    add_offer(Subject::Tools, &tools, outcome);
    for pair in tools {
        if let (Some(old), Some(new)) = pair {
            outcome.add_parts(roster, Subject::Tool, &new.name, &old.description, &new.description);
        }
    }
    let skills = paired(&before.skills, &after.skills, |skill| &skill.name);
    add_offer(Subject::Skills, &skills, outcome);
    for pair in skills {
        if let (Some(old), Some(new)) = pair {
            add_skill(comparison, after, old, new, outcome);
        }
    }
}

/// A setting or a slot.
fn add_value(
    comparison: &Comparison,
    subject: Subject,
    before: Option<&Value>,
    after: Option<&Value>,
    outcome: &mut Outcome,
) {
    let Some(name) = before.or(after).map(|value| &value.name) else { return };
    let [old, new] = [before, after].map(|value| value.and_then(|value| value.text.as_ref()));
    let is_same_text = match (old, new) {
        (Some(old), Some(new)) => are_identical(old, new),
        (old, new) => old.is_none() && new.is_none(),
    };
    let winners = |value| effective(value).map(|source| source.layer.kind);
    let is_same_source = winners(before).eq(winners(after));
    if is_same_text && is_same_source {
        return;
    }
    let side =
        |value, text| Side { places: effective(value).filter_map(|source| source.span).collect(), ..Side::of(text) };
    let first = outcome.differences.len();
    outcome.add_text(&comparison.roster, subject, name, side(before, old), side(after, new));

    // A value's text need not say where it comes from, but its chain does.
    let owners = Owners::of(&comparison.roster, winners(before).chain(winners(after)));
    for difference in outcome.differences[first..].iter_mut().filter(|difference| difference.subject == subject) {
        difference.owners.agent |= owners.agent;
        difference.owners.model |= owners.model;
        outcome.owners.push(difference.owners);
        if subject == Subject::Setting {
            difference.tokens = 0;
        }
    }
    if !is_same_source {
        outcome.owners.push(owners);
    }
}

fn effective(value: Option<&Value>) -> impl Iterator<Item = &Source> {
    value.into_iter().flat_map(|value| &value.chain).filter(|source| source.status == Status::Effective)
}

/// The tools or skills that are withdrawn, against those that are newly offered.
fn add_offer(subject: Subject, pairs: &[Pair<Capability>], outcome: &mut Outcome) {
    let withdrawn: Vec<_> = pairs.iter().filter(|(_, new)| new.is_none()).filter_map(|(old, _)| *old).collect();
    let offered: Vec<_> = pairs.iter().filter(|(old, _)| old.is_none()).filter_map(|(_, new)| *new).collect();
    if withdrawn.is_empty() && offered.is_empty() {
        return;
    }
    let size = |list: &[&Capability]| list.iter().map(|one| one.description.tokens() as isize).sum::<isize>();
    let offer = Difference::new(subject, subject.id(), names(&withdrawn), names(&offered));
    outcome.differences.push(Difference { tokens: size(&offered) - size(&withdrawn), ..offer });
}

fn names(capabilities: &[&Capability]) -> Side {
    if capabilities.is_empty() {
        return Side::default();
    }
    let names = capabilities.iter().map(|capability| name_at(&capability.name, place(&capability.chain)));
    Side::of(Some(&Prompt::join(names, ", ")))
}

fn add_skill(comparison: &Comparison, agent: &Agent, before: &Capability, after: &Capability, outcome: &mut Outcome) {
    let file = place(&after.chain).map(|span| span.file);
    if !are_identical(&before.description, &after.description) {
        // Some hosts list the skills in the prompt, where this change is seen already.
        let mut sources = agent.prompt.pieces().iter().filter_map(|piece| piece.span());
        if !sources.any(|span| Some(span.file) == file) {
            let (old, new) = (Side::of(Some(&before.description)), Side::of(Some(&after.description)));
            outcome.add_text(&comparison.roster, Subject::SkillDescription, &after.name, old, new);
        }
    }
    if file.is_some_and(|file| comparison.edited_skills.contains(&file)) {
        let (old, new) = (body(comparison.before, before), body(comparison.after, after));
        let (old, new) = (Side::of(old.as_ref()), Side::of(new.as_ref()));
        outcome.add_text(&comparison.roster, Subject::SkillBody, &after.name, old, new);
    }
}

/// What the model is given once it uses a skill.
fn body(version: Version, skill: &Capability) -> Option<Prompt> {
    let file = place(&skill.chain)?.file;
    let kind = version.analysis.host_kinds(file).next()?;
    let document = version.workspace.document(file);
    let body = syntax::parse(&document, kind.syntax).body.with_line_feeds();
    Some(Prompt::written(body, skill.chain.last()?.layer.clone()))
}

/// Something before and after.
type Pair<'a, T> = (Option<&'a T>, Option<&'a T>);

fn paired<'a, T>(before: &'a [T], after: &'a [T], name: fn(&T) -> &Substr) -> Vec<Pair<'a, T>> {
    if before.iter().map(name).eq(after.iter().map(name)) {
        return before.iter().map(Some).zip(after.iter().map(Some)).collect();
    }
    let mut unpaired: FxHashMap<&Substr, &T> = before.iter().map(|old| (name(old), old)).collect();
    let mut pairs: Vec<Pair<T>> = after.iter().map(|new| (unpaired.remove(name(new)), Some(new))).collect();
    pairs.extend(before.iter().filter(|old| unpaired.contains_key(name(old))).map(|old| (Some(old), None)));
    pairs
}
