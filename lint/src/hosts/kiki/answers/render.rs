//! The effective agent, every context, and the text of one Recipe.

use promptls_schemas::kiki::recipe::is_slot;

use super::context;
use crate::agent::{Agent, ContextSpace, LayerKind, Listed, Prompt};
use crate::explain::{Answer, RenderOptions};
use crate::hosts::Focus;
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
        let files = binding.files();
        let checked = self.checked(workspace, &Focus::on(files.iter().chain(&binding.home.config.files).copied()));
        let errors_in = |file: &FileId| checked.errors_in(workspace, *file);
        agent.refusals.extend(files.iter().chain(&dropped).filter_map(errors_in));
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
        let checked = self.checked(workspace, &Focus::on(package.chain.iter().copied()));
        let errors = package.chain.iter().filter_map(|&manifest| checked.errors_in(workspace, manifest));
        refuse_unknown_options(&[&package.declaration], options).err().into_iter().chain(errors).collect()
    }

    pub(super) fn space(&self, workspace: &Workspace) -> ContextSpace {
        if !self.is_in_use() {
            return ContextSpace::default();
        }
        let plain = Binding::plain(workspace, self.working_home());
        context_space(plain, &all_agents(plain), &self.checked(workspace, &Focus::Everything).faulty_files())
    }

    pub(super) fn listed(&self, workspace: &Workspace) -> Vec<Listed> {
        if !self.is_in_use() {
            return Vec::new();
        }
        // Whoever lists the agents goes on to resolve them, and one check serves them all.
        self.checked(workspace, &Focus::Everything);
        let agents = all_agents(Binding::plain(workspace, self.working_home()));
        agents.iter().filter(|agent| agent.is_listed()).map(Binding::listed).collect()
    }
}

/// Those that can be started here, and then each persona on its profile.
fn all_agents(plain: Binding) -> Vec<Binding> {
    let mut agents = plain.agents_here();
    let personas = plain.home.personas.all.iter().filter(|persona| persona.loads());
    agents.extend(personas.filter_map(|persona| context::of_persona(plain, persona)));
    agents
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
