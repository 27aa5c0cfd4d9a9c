//! The effective agent, every context, and the text of one Recipe.

use promptls_schemas::kiki::recipe::is_slot;

use super::context;
use crate::agent::{Agent, ContextSpace, LayerKind, Prompt};
use crate::explain::{Answer, RenderOptions};
use crate::hosts::kiki::Kiki;
use crate::hosts::kiki::recipe::{Choices, Declaration, Package, SlotFailure};
use crate::hosts::kiki::resolve::{Binding, RECIPE_FILE, context_space, effective_agent, recipe_slot};
use crate::wording::code;
use crate::{FileId, Position, Workspace, locale, say};

impl Kiki {
    pub(super) fn agent(&self, workspace: &Workspace, options: &RenderOptions) -> Answer<Agent> {
        let binding = self.binding(workspace, &options.context)?;
        let declarations: Vec<&Declaration> =
            binding.recipes().filter_map(|layer| Some(&layer.recipe?.package.declaration)).collect();
        refuse_unknown_options(&declarations, options)?;
        let binding = Binding { chosen_options: &options.options, ..binding };
        let mut agent = effective_agent(binding, options);
        let dropped = binding.dropped_config();
        let errors_in = |file: &FileId| self.errors_in(workspace, *file);
        agent.refusals.extend(binding.files().iter().chain(&dropped).filter_map(errors_in));
        // Any other error in the configuration may concern only another model.
        let kept = binding.home.config.files.iter().filter(|file| !dropped.contains(file));
        let in_config: Vec<String> = kept.filter_map(errors_in).collect();
        if !in_config.is_empty() || !agent.refusals.is_empty() || !options.options.is_empty() {
            agent.refusals.extend(binding.text_refusals());
        }
        agent.notes.extend(in_config);
        Ok(agent)
    }

    /// Why the text of a Recipe is not what Kiki would send.
    pub(super) fn recipe_refusals(
        &self,
        workspace: &Workspace,
        package: &Package,
        options: &RenderOptions,
    ) -> Vec<String> {
        let errors = package.chain.iter().filter_map(|&manifest| self.errors_in(workspace, manifest));
        refuse_unknown_options(&[&package.declaration], options).err().into_iter().chain(errors).collect()
    }

    pub(super) fn space(&self, workspace: &Workspace) -> ContextSpace {
        if !self.is_in_use() {
            return ContextSpace::default();
        }
        let home = self.working_home();
        let plain = Binding::plain(workspace, home);
        let mut agents = plain.agents_here();
        let personas = home.personas.all.iter().filter(|persona| persona.loads());
        agents.extend(personas.filter_map(|persona| context::of_persona(plain, persona)));
        context_space(plain, &agents, &self.checked(workspace).errors.keys().copied().collect())
    }
}

pub fn recipe(workspace: &Workspace, package: &Package, options: &RenderOptions) -> Answer<Option<Prompt>> {
    let slot = options.slot.as_deref().unwrap_or("system");
    if !is_slot(slot) {
        return Err(say!(
            "{slot} is not a slot. The slots are `system`, `steering`, `parent_steering`, `anchor` and `steering_sources.<source>`.",
            slot = code(slot)
        ));
    }
    let declaration = &package.declaration;
    let choices = Choices::new(declaration, options.options.iter().map(|(id, value)| (id.as_str(), *value)));
    let usual = if slot == "parent_steering" { Position::Sub } else { Position::Main };
    match recipe_slot(declaration, options.context.position.unwrap_or(usual), slot, &choices, RECIPE_FILE.layer()) {
        Ok(None) if !declaration.is_complete => {
            Ok(Some(Prompt::marker("what the parent Recipe, or a faulty line, gives", LayerKind::RUN_TIME)))
        }
        Ok(text) => Ok(text),
        Err(SlotFailure::Sections(misses)) => {
            Err(locale::paragraph(misses.into_iter().map(|miss| miss.fault().finding(workspace).message)))
        }
        Err(SlotFailure::Unknown) => Err(say!("A source of this slot cannot be read.")),
    }
}

fn refuse_unknown_options(recipes: &[&Declaration], options: &RenderOptions) -> Answer<()> {
    for (id, _) in &options.options {
        if !recipes.iter().any(|recipe| !recipe.is_complete || recipe.option(id).is_some()) {
            let known = recipes.iter().flat_map(|recipe| &recipe.options).map(|option| &*option.id);
            return Err(context::with_suggestion(
                say!("No Recipe here declares the option {id}.", id = code(id)),
                id,
                known,
            ));
        }
    }
    Ok(())
}
