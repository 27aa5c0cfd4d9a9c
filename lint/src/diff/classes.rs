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
    /// The models as an agent that is reframed sees them: by all their fields.
    pub models_in_full: Vec<Option<Class>>,
}

type Axis = fn(&Outlines) -> &FxHashMap<String, Outline>;

/// The fields that an edit can have a bearing on.
struct Touched<'a> {
    outlines: [&'a Outlines; 2],
    fields: FxHashSet<&'a str>,
}

impl Classes {
    pub fn of(roster: &Roster, spaces: [&ContextSpace; 2]) -> Classes {
        let touched = Touched::between(spaces);
        let class = |members: Option<[&Member; 2]>, axis: Axis, is_in_full: bool| {
            let full = Class::in_full(members?);
            let narrow = touched.as_ref().and_then(|touched| touched.shapes(&members?[0].name, axis));
            Some(match narrow {
                Some(shapes) => {
                    Class { shapes: if is_in_full { full.shapes } else { shapes }, is_reframed: false, ..full }
                }
                None => full,
            })
        };
        let models = |is_in_full: bool| -> Vec<_> {
            roster.models.iter().map(|model| class(model.both(), |all| &all.models, is_in_full)).collect()
        };
        let (models, models_in_full) = (models(false), models(true));
        let is_any_model_reframed = models.iter().flatten().any(|class| class.is_reframed);
        let members = roster.agents.iter().map(|agent| Some(agent.both()?.map(|choice| &choice.member)));
        let agents = members.map(|members| class(members, |all| &all.agents, is_any_model_reframed)).collect();
        Classes { agents, models, models_in_full }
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
        let mut touched = Touched { outlines: [before, after], fields: FxHashSet::default() };
        touched.add(&before.shared, &after.shared);
        for (old, new) in [(&before.agents, &after.agents), (&before.models, &after.models)] {
            for (name, old) in old {
                // A member that is reframed meets all others by every field anyway.
                if let Some(new) = new.get(name)
                    && old.frame == new.frame
                {
                    touched.add(old, new);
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

    /// A member's shapes with only these fields in them, unless its frame changed.
    fn shapes(&self, name: &str, axis: Axis) -> Option<[u64; 2]> {
        let (before, after) = (axis(self.outlines[0]).get(name)?, axis(self.outlines[1]).get(name)?);
        if before.frame != after.frame {
            return None;
        }
        Some([before, after].map(|outline| {
            let mut shape = DefaultHasher::new();
            outline.frame.hash(&mut shape);
            for field in outline.fields.iter().filter(|field| self.fields.contains(field.id.as_str())) {
                field.shape.hash(&mut shape);
            }
            shape.finish()
        }))
    }
}
