//! Which agents and models are alike, as far as one edit is concerned.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};

use super::roster::Roster;
use crate::agent::{ContextSpace, FieldPrint, Member, Outline, Outlines};

/// Members on which the edit has the same effect.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Class {
    pub shapes: [u64; 2],
    /// Whether they have changes of their own.
    pub is_changed: bool,
    /// Whether such a change can bear on any field of others, as a new mode does.
    pub is_reframed: bool,
}

/// By the indices of a roster. A member that only one version has is in no class.
pub struct Classes {
    pub agents: Vec<Option<Class>>,
    pub models: Vec<Option<Class>>,
    /// The models as an agent that is reframed sees them: by all the fields that its frame can bear on.
    pub models_if_reframed: Vec<Option<Class>>,
}

type Axis = fn(&Outlines) -> &FxHashMap<String, Outline>;

/// Which of a member's fields tell it from others.
#[derive(Clone, Copy)]
enum Sight {
    Touched,
    /// Those that are touched, and those that an agent's new frame can bear on.
    Reached,
    All,
}

/// The fields that an edit can have a bearing on.
struct Touched<'a> {
    outlines: [&'a Outlines; 2],
    fields: FxHashSet<&'a str>,
    /// The fields for which a member that is reframed has a value.
    of_reframed: FxHashSet<&'a str>,
}

impl Classes {
    pub fn of(roster: &Roster, spaces: [&ContextSpace; 2]) -> Classes {
        let touched = Touched::between(spaces);
        let class = |members: Option<[&Member; 2]>, axis: Axis, sight: Sight| {
            let full = Class::in_full(members?);
            let shapes = touched.as_ref().and_then(|touched| touched.shapes(&members?[0].name, axis, sight));
            Some(shapes.map_or(full, |shapes| Class { shapes, is_reframed: false, ..full }))
        };
        let models = |sight: Sight| -> Vec<_> {
            roster.models.iter().map(|model| class(model.both(), |all| &all.models, sight)).collect()
        };
        let (models, models_if_reframed) = (models(Sight::Touched), models(Sight::Reached));
        let is_any_model_reframed = models.iter().flatten().any(|class| class.is_reframed);
        let sight = if is_any_model_reframed { Sight::All } else { Sight::Touched };
        let members = roster.agents.iter().map(|agent| Some(agent.both()?.map(|choice| &choice.member)));
        let agents = members.map(|members| class(members, |all| &all.agents, sight)).collect();
        Classes { agents, models, models_if_reframed }
    }
}

impl Class {
    fn in_full([before, after]: [&Member; 2]) -> Class {
        let is_changed = before.content != after.content || before.shape != after.shape;
        Class { shapes: [before.shape, after.shape], is_changed, is_reframed: is_changed }
    }
}

impl<'a> Touched<'a> {
    /// None if every field is.
    fn between([before, after]: [&'a ContextSpace; 2]) -> Option<Touched<'a>> {
        let (before, after) = (before.outlines.as_ref()?, after.outlines.as_ref()?);
        if before.shared.frame != after.shared.frame {
            return None;
        }
        let mut touched =
            Touched { outlines: [before, after], fields: FxHashSet::default(), of_reframed: FxHashSet::default() };
        touched.add(&before.shared, &after.shared);
        for (old, new) in [(&before.agents, &after.agents), (&before.models, &after.models)] {
            for (name, old) in old {
                let Some(new) = new.get(name) else { continue };
                if old.frame == new.frame {
                    touched.add(old, new);
                } else {
                    touched.of_reframed.extend(old.fields.iter().chain(&new.fields).map(|field| field.id.as_str()));
                }
            }
        }
        Some(touched)
    }

    fn add(&mut self, before: &'a Outline, after: &'a Outline) {
        let all = || before.fields.iter().chain(&after.fields);
        self.fields.extend(all().filter(|field| field.is_entangled).map(|field| field.id.as_str()));
        let print = |field: &FieldPrint| (field.content, field.shape);
        if before.fields.iter().map(print).eq(after.fields.iter().map(print)) {
            return;
        }
        for id in all().map(|field| field.id.as_str()) {
            let values = |outline: &'a Outline| outline.fields.iter().filter(move |field| field.id == id).map(print);
            if !self.fields.contains(id) && !values(before).eq(values(after)) {
                self.fields.insert(id);
            }
        }
    }

    fn is_in_sight(&self, field: &FieldPrint, sight: Sight) -> bool {
        let id = field.id.as_str();
        match sight {
            Sight::Touched => self.fields.contains(id),
            Sight::Reached => self.fields.contains(id) || !field.is_tool_text || self.of_reframed.contains(id),
            Sight::All => true,
        }
    }

    /// A member's shapes with only the fields in sight, unless its frame changed.
    fn shapes(&self, name: &str, axis: Axis, sight: Sight) -> Option<[u64; 2]> {
        let (before, after) = (axis(self.outlines[0]).get(name)?, axis(self.outlines[1]).get(name)?);
        if before.frame != after.frame {
            return None;
        }
        Some([before, after].map(|outline| {
            let mut shape = DefaultHasher::new();
            outline.frame.hash(&mut shape);
            for field in outline.fields.iter().filter(|field| self.is_in_sight(field, sight)) {
                field.shape.hash(&mut shape);
            }
            shape.finish()
        }))
    }
}
