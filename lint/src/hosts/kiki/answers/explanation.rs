//! One subject's chain in one binding, in words.

use crate::agent::{Prompt, Status};
use crate::explain::{Explanation, Link};
use crate::hosts::kiki::registry::Field;
use crate::hosts::kiki::resolve::{Binding, Chain, Fare, Filler, Offer, Rule, Subject, Written, show};
use crate::locale::translate;
use crate::wording::{all_of, code};
use crate::{limits, say};

pub fn of(binding: Binding, subject: Subject) -> Explanation {
    let chain = binding.chain(subject);
    let status = chain.status();
    let gap_reason = || chain.gap.map(|gap| gap.reason(binding.workspace));
    let default_wins = chain.winner().is_none();
    let default = Link {
        surface: "default",
        label: say!("built-in default"),
        status: if default_wins && status != Status::Unsupported { status } else { Status::Shadowed },
        ..Link::default()
    };
    let links = chain.offers.iter().map(|offer| link(binding, &chain, offer, subject));
    let winning = binding.winning_text(&chain);
    let mut answer = Explanation {
        name: subject.name(binding.registry).to_owned(),
        status,
        reason: chain.obstacle.map(|obstacle| obstacle.reason()).or_else(gap_reason),
        value: winning.as_ref().map(Prompt::text),
        text: winning,
        chain: [default].into_iter().chain(links).collect(),
        ..Explanation::default()
    };
    match subject {
        Subject::Field(field) => describe_field(binding, &binding.registry.fields()[field], &chain, &mut answer),
        Subject::Named(named) => {
            answer.summary = translate(named.summary).to_owned();
            describe_named(binding, named.rule, &chain, &mut answer);
        }
    }
    if answer.text.as_ref().is_some_and(Prompt::is_cut) {
        answer.text = None;
        let most = limits::PROMPT_BYTES >> 20;
        answer.notes.push(say!("This text would be over {most} MiB, which is more than promptls builds.", most));
    }
    answer
}

fn link(binding: Binding, chain: &Chain, offer: &Offer, subject: Subject) -> Link {
    let layer = Offer::label_of(&offer.origin.layer(), offer.listed.map(|(index, _)| index));
    let label = match offer.path {
        Some(path) if path.table.is_some() || path.key != subject.name(binding.registry) => {
            let key = code(path.table.map_or_else(|| path.key.to_owned(), |table| format!("{table}.{}", path.key)));
            say!("{layer}, {key}", layer, key)
        }
        _ => layer,
    };
    let reason = match offer.fare {
        Fare::Off => Some(say!("`\"off\"` lets the lower layer through.")),
        Fare::NotLower => Some(say!("It can only lower the value.")),
        Fare::ForOtherModel => Some(say!("A profile's effort holds only on the model in its `model_alias`.")),
        Fare::Wins | Fare::Beaten => None,
    };
    let value = match offer.written {
        Written::Field(value) => Some(value.text.to_string()),
        Written::Plain(node) => Some(show(node)),
        Written::Cognition(_) | Written::RecipeSlot(..) => {
            binding.slot_text(offer).ok().flatten().map(|text| text.text())
        }
    };
    Link {
        surface: offer.origin.layer().kind.id,
        label,
        status: chain.status_of(offer),
        reason,
        span: Some(offer.key),
        value,
        listed: offer.listed.map(|(index, path)| (index, path.to_string())),
    }
}

fn describe_field(binding: Binding, field: &Field, chain: &Chain, answer: &mut Explanation) {
    answer.summary = translate(&field.summary).to_owned();
    answer.default = field.default.clone();
    answer.chain[0].value = field.default.clone();
    answer.replacement = field.replacement.clone();
    if let (None, Some(unsent)) = (chain.obstacle, &chain.unsent) {
        answer.text = None;
        answer.reason = Some(unsent.reason());
    } else if answer.text.is_some() && !binding.sends_unfilled(&field.id) {
        answer.text = Filler::new(binding, &[]).filled_override(&field.id);
    }

    let notes = &mut answer.notes;
    if binding.profile.is_shipped_copy && field.is_section() && answer.text.is_some() {
        notes.push(say!(
            "Kiki's source suggests that the body of a built-in copy shadows this, against its docs; `kiki prompt-fields explain {id}` settles it.",
            id = &field.id
        ));
    }
    notes.push(if field.allow_empty { say!("May be empty.") } else { say!("May not be empty.") });
    if !field.required.is_empty() {
        notes
            .push(say!("Must keep {names}.", names = all_of(field.required.iter().map(|name| format!("${{{name}}}")))));
    }
    let optional = field.variables.iter().filter(|name| !field.required.contains(name)).map(String::as_str);
    let names = all_of(optional.chain(binding.home.config.variable_names()));
    if !names.is_empty() {
        notes.push(say!("Variables: {names}.", names));
    }
}

fn describe_named(binding: Binding, rule: Rule, chain: &Chain, answer: &mut Explanation) {
    match rule {
        Rule::Model => {
            answer.text = binding.on_chosen_model(None).model_key().map(Prompt::run_time);
            if let Some(default) = binding.home.config.default_model()
                && chain.winner().is_none()
                && binding.is_native()
            {
                answer.chain[0].status = Status::Shadowed;
                answer.chain.push(Link {
                    surface: "global",
                    label: say!("global, `default_model`"),
                    status: answer.status,
                    reason: Some(say!(
                        "It is only assumed: in this position, whoever starts the agent names the model."
                    )),
                    span: Some(default.span),
                    value: Some(default.to_string()),
                    listed: None,
                });
            }
            answer.value = answer.value.take().or_else(|| answer.text.as_ref().map(Prompt::text));
        }
        Rule::Tools if !binding.is_native() => answer.notes.push(say!("An external executor has its own tools.")),
        Rule::Tools => {
            let names = binding.tools().join(", ");
            answer.text = Some(Prompt::run_time(names.as_str()));
            answer.value = Some(names);
            answer.notes.push(say!("Switches of the workspace or the session can take more tools away."));
        }
        Rule::SourceSlot(_) if chain.winner().is_none() => {
            answer.notes.push(say!(
                "No layer sets a mode, so this source gets no steering, except that `task` and `thread` get the usual one for some messages."
            ));
        }
        Rule::SourceSlot(_) if answer.text.is_none() => {
            answer.reason.get_or_insert_with(|| say!("The winning mode selects no text, so nothing is sent."));
        }
        _ => {}
    }
    let is_slot = matches!(rule, Rule::Slot | Rule::SourceSlot(_));
    if is_slot && chain.effective().is_some_and(|winner| binding.slot_text(winner).is_err()) {
        answer.status = Status::Unknown;
        answer.reason.get_or_insert_with(|| {
            say!("The winning text cannot be built, since a source or a patch of it has a fault.")
        });
    }
}
