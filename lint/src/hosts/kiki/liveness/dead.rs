//! The fault of a value that takes effect in no context.

use arcstr::Substr;

use super::remedies;
use crate::agent::Layer;
use crate::fault::{Cause, Wording};
use crate::finding::Tag;
use crate::hosts::kiki::resolve::{Binding, Obstacle, Offer, Subject, Unsent};
use crate::wording::code;
use crate::{Fault, FileId, Position, Span, Workspace, rules, say};

/// What happens to a value in one context.
pub enum Loss<'a> {
    Beaten(Offer<'a>),
    /// A cap that is higher than the one that wins.
    NotLower(Offer<'a>),
    /// It is a notice for `position`, and `branch` is what that position gets instead.
    OutOfPosition {
        position: Position,
        branch: Option<Span>,
    },
    Obstructed(Obstacle<'a>),
    Unsent(Unsent),
}

#[derive(Debug)]
struct Dead {
    name: Substr,
    why: Why,
}

#[derive(Debug)]
enum Why {
    Beaten {
        layer: Layer,
        file_index: Option<usize>,
        key: Span,
    },
    NotLower {
        key: Span,
    },
    OutOfPosition {
        position: Position,
        branch: Option<Span>,
    },
    /// `appendable` is the profile's file, if the mode `append` would bring the built-in sections in.
    ReplacingBody {
        profile: Substr,
        cause: Option<Span>,
        appendable: Option<FileId>,
    },
    ReplacingOverlay {
        model: Substr,
        mode: Span,
    },
    NoStyleSlot {
        intent: Span,
    },
    Unsent(Unsent),
}

pub fn fault(plain: Binding, key: Span, subject: Subject, loss: &Loss) -> Option<Fault> {
    let why = match loss {
        Loss::Beaten(winner) => Why::Beaten {
            layer: winner.origin.layer(),
            file_index: winner.listed.map(|(index, _)| index),
            key: winner.key,
        },
        Loss::NotLower(winner) => Why::NotLower { key: winner.key },
        &Loss::OutOfPosition { position, branch } => Why::OutOfPosition { position, branch },
        Loss::Unsent(unsent) => Why::Unsent(unsent.clone()),
        Loss::Obstructed(obstacle) => match *obstacle {
            Obstacle::Deprecated(_) | Obstacle::OnlyIn(_) => return None,
            Obstacle::ReplacingBody(profile) => {
                let has_sections_below = profile.is_system() || plain.body_without_sections().is_none();
                let appendable = if has_sections_below { profile.span().map(|name| name.file) } else { None };
                Why::ReplacingBody { profile: profile.name.clone(), cause: profile.replacing(), appendable }
            }
            Obstacle::ReplacingOverlay(model, mode) => Why::ReplacingOverlay { model: model.key.value.clone(), mode },
            Obstacle::NoStyleSlot(intent) => Why::NoStyleSlot { intent },
        },
    };
    Some(Fault::new(&rules::DEAD_OVERRIDE, key, Dead { name: subject.name(plain.registry).into(), why }))
}

impl Cause for Dead {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let wording = Wording::new(say!("This value of {name} never takes effect.", name = code(&self.name)));
        let wording = match &self.why {
            Why::Beaten { layer, file_index, key } => {
                let layer = Offer::label_of(layer, *file_index);
                let sentence =
                    say!("Wherever it applies, a higher layer sets it too ({layer}). Remove one of the two.", layer);
                wording.and(sentence).label(*key, say!("this wins"))
            }
            Why::NotLower { key } => wording
                .and(say!("It can only lower the limit, and a lower one is set already. Remove one of the two."))
                .label(*key, say!("this wins")),
            Why::OutOfPosition { position, branch } => {
                let wording = wording
                    .and(Obstacle::OnlyIn(*position).reason())
                    .and(say!("Move it to the part that this position uses."));
                match branch {
                    Some(branch) => wording.label(*branch, say!("that position gets this instead")),
                    None => wording,
                }
            }
            Why::ReplacingBody { profile, cause, appendable } => {
                let mut wording = wording.and(Obstacle::replacing_body_reason(profile));
                if let Some(cause) = cause {
                    wording = wording.label(*cause, say!("shadowed by a body that replaces the prompt"));
                }
                wording.fix(appendable.and_then(|file| remedies::join_built_in_prompt(&workspace.document(file))))
            }
            Why::ReplacingOverlay { model, mode } => wording
                .and(Obstacle::replacing_overlay_reason(model))
                .label(*mode, say!("shadowed by an overlay that replaces the prompt")),
            Why::NoStyleSlot { intent } => wording
                .and(Obstacle::NoStyleSlot(*intent).reason())
                .label(*intent, say!("shadowed by an override with no slot for it")),
            Why::Unsent(unsent) => match unsent.cause() {
                Some((cause, words)) => wording.and(unsent.reason()).label(cause, words),
                None => wording.and(unsent.reason()),
            },
        };
        wording.fix(remedies::remove_value(&workspace.document(span.file), span)).tag(Tag::Unused)
    }
}
