//! Keys of a profile or a route that Kiki accepts and that cannot do what their author meant.

use promptls_schemas::kiki::vocabulary::NATIVE;

use crate::fault::{Cause, Wording};
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::keys::{executor, given, pinned_model, trimmed, with_leases_and_entries};
use crate::syntax::{Node, Table, Text};
use crate::wording::code;
use crate::{Fault, Span, Workspace, rules, say};

pub fn in_profile(profile: &Table, is_system: bool) -> Vec<Fault> {
    let mut faults = Vec::new();
    faults.extend(pin_against_lists(profile));
    faults.extend(with_leases_and_entries(profile).filter_map(service_tier_twice));
    if let Some(alias) = trimmed(profile, "model_alias")
        && alias.value == "inherit"
        && profile.bool("main").unwrap_or(is_system)
    {
        faults.push(idle(alias.span, Idle::MainInheritsModel));
    }
    if executor(profile) == NATIVE {
        faults.extend(effort_without_pin(profile));
        if let Some(prompt) = profile.entry("executor_prompt").filter(|prompt| prompt.value.as_table().is_some()) {
            faults.push(idle(prompt.key.span, Idle::NativeExecutorPrompt));
        }
    } else if let Some(recipe) = profile.entry("recipe")
        && recipe.value.as_text().is_some_and(|recipe| recipe.trim() != "off")
    {
        faults.push(idle(recipe.key.span, Idle::ExternalRecipe));
    }
    if is_system {
        if let Some(name) = trimmed(profile, "name").filter(|name| name.value != "agent") {
            faults.push(idle(name.span, Idle::SystemName));
        }
        if let Some(Node::Bool(span, false)) = profile.get("override") {
            faults.push(idle(*span, Idle::SystemOverride));
        }
    }
    faults
}

pub fn in_route(route: &Table) -> Vec<Fault> {
    service_tier_twice(route).into_iter().collect()
}

fn pin_against_lists(profile: &Table) -> Option<Fault> {
    let allowed = profile.comma_list("allowed_models");
    let restricts = !allowed.is_empty() && allowed.iter().all(|name| name.value != "*");
    if restricts && profile.get("model_alias").is_none() {
        let first = allowed[0].clone();
        return Some(idle(profile.entry("allowed_models")?.key.span, Idle::AllowedWithoutPin { first }));
    }
    let pin = pinned_model(profile)?;
    let is_in = |list: &[Text]| list.iter().any(|name| name.rsplit('/').next() == pin.rsplit('/').next());
    if is_in(&profile.comma_list("deny_models")) {
        return Some(idle(pin.span, Idle::PinDenied { pin }));
    }
    (restricts && !is_in(&allowed)).then(|| idle(pin.span, Idle::PinNotAllowed { pin: pin.clone() }))
}

fn service_tier_twice(table: &Table) -> Option<Fault> {
    table.get("service_tier")?;
    let nested = table.table("request_params")?.entry("service_tier")?;
    Some(idle(nested.key.span, Idle::NestedServiceTier))
}

fn effort_without_pin(profile: &Table) -> Option<Fault> {
    let effort = given(profile, "thinking_effort").filter(|effort| effort.value.as_text().is_some())?;
    // An endpoint is a model of the profile's own, and `allowed_models` with no pin has a fault already.
    let has_model = ["model_alias", "model", "endpoint", "allowed_models"].iter().any(|key| profile.get(key).is_some());
    (!has_model && !profile.damaged).then(|| idle(effort.key.span, Idle::EffortWithoutPin))
}

fn idle(span: Span, cause: Idle) -> Fault {
    Fault::new(&rules::INEFFECTIVE_SETTING, span, cause)
}

#[derive(Debug)]
enum Idle {
    AllowedWithoutPin { first: Text },
    PinDenied { pin: Text },
    PinNotAllowed { pin: Text },
    NestedServiceTier,
    MainInheritsModel,
    EffortWithoutPin,
    NativeExecutorPrompt,
    ExternalRecipe,
    SystemName,
    SystemOverride,
}

impl Cause for Idle {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let remove = |key: &str| fixes::remove(workspace, span, key);
        match self {
            Idle::AllowedWithoutPin { first } => Wording::new(say!(
                "`allowed_models` selects no model, and Kiki warns when there is no `model_alias`. Add one."
            ))
            .fix(fixes::set_beside(workspace, span, "model_alias", &**first)),
            Idle::PinDenied { pin } => Wording::new(say!(
                "{pin} is also in `deny_models`, so the agent may not use it. Change one of them.",
                pin = code(pin)
            )),
            Idle::PinNotAllowed { pin } => {
                let title = say!("Add {pin} to `allowed_models`", pin = code(pin));
                let fix = fixes::edit_at(workspace, span, title, |editor, _| {
                    editor.append(&["allowed_models"], &pin.to_string().into())
                });
                let pin = code(pin);
                Wording::new(say!("{pin} is not in `allowed_models`, so the agent may not use it. Add it there.", pin))
                    .fix(fix)
            }
            Idle::NestedServiceTier => Wording::new(say!(
                "Kiki drops this, because `service_tier` is also set beside `request_params`. Keep one."
            ))
            .fix(remove("service_tier")),
            Idle::MainInheritsModel => Wording::new(say!(
                "`inherit` takes the caller's model, and a main agent has no caller. Name a model, or remove the key."
            ))
            .fix(remove("model_alias")),
            Idle::EffortWithoutPin => Wording::new(say!(
                "A profile's `thinking_effort` holds only on the model in its `model_alias`, and there is none. Name a model, or move the effort to an entry of `model_profiles`."
            )),
            Idle::NativeExecutorPrompt => Wording::new(say!(
                "Only an external executor reads `executor_prompt`. Set `executor`, or put this text in the body."
            )),
            Idle::ExternalRecipe => Wording::new(say!(
                "An external executor ignores Recipes. Remove `recipe`, or run this profile natively."
            ))
            .fix(remove("recipe")),
            Idle::SystemName => Wording::new(say!(
                "SYSTEM.md always defines the profile `agent`, and Kiki ignores another name. Remove `name`."
            ))
            .fix(remove("name")),
            Idle::SystemOverride => Wording::new(say!(
                "SYSTEM.md always replaces the built-in `agent`, and Kiki ignores `override: false`. Remove it."
            ))
            .fix(remove("override")),
        }
    }
}
