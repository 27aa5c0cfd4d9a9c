//! Why a winning value is not used, or is not sent.

use arcstr::Substr;

use crate::agent::Status;
use crate::hosts::kiki::config::models::Model;
use crate::hosts::kiki::profile::Profile;
use crate::wording::code;
use crate::{Position, Span, say};

/// What gives a winner another status than `effective`.
#[derive(Clone, Copy)]
pub enum Obstacle<'a> {
    /// With the id that took over.
    Deprecated(&'a str),
    OnlyIn(Position),
    ReplacingBody(&'a Profile),
    /// With its `overlay_mode`.
    ReplacingOverlay(&'a Model, Span),
    /// With the key of the winning `system.intent_tool_use`.
    NoStyleSlot(Span),
}

/// What keeps a value from the model, though Kiki calls it effective. A span is the line that does it.
#[derive(Clone, Debug)]
pub enum Unsent {
    NoticeOff(Span),
    NotIncluded,
    ExternalTool,
    ToolNotOffered(Substr, Option<Span>),
    /// With the name of the profile whose body leaves the built-in prompt out.
    NotEmbedded(Span),
}

impl Obstacle<'_> {
    pub fn status(self) -> Status {
        match self {
            Obstacle::Deprecated(_) => Status::Unsupported,
            Obstacle::OnlyIn(_) => Status::Inactive,
            Obstacle::ReplacingBody(_) | Obstacle::ReplacingOverlay(..) | Obstacle::NoStyleSlot(_) => Status::Shadowed,
        }
    }

    /// Why, and what would change it.
    pub fn reason(self) -> String {
        match self {
            Obstacle::Deprecated(replacement) => {
                say!("Kiki no longer uses this field. Write {replacement}.", replacement = code(replacement))
            }
            Obstacle::OnlyIn(position) => {
                say!("This applies only in position {position}.", position = code(position.id()))
            }
            Obstacle::ReplacingBody(profile) => Obstacle::replacing_body_reason(&profile.name),
            Obstacle::ReplacingOverlay(model, _) => Obstacle::replacing_overlay_reason(&model.key),
            Obstacle::NoStyleSlot(_) => say!(
                "It goes where `system.intent_tool_use` has `${{reply_style_guide}}`, and that field's override has none. Add it there."
            ),
        }
    }

    pub fn replacing_body_reason(profile: &str) -> String {
        say!(
            "The body of profile {name} replaces the whole system prompt, even if it holds `${{base_prompt}}`. Set its `system_prompt_mode` to `append` or `prepend`.",
            name = code(profile)
        )
    }

    pub fn replacing_overlay_reason(model: &str) -> String {
        say!(
            "The cognition overlay of model {name} replaces the whole system prompt. Change its `overlay_mode`.",
            name = code(model)
        )
    }

    /// The place that causes it, with a few words on it.
    pub fn cause(self) -> Option<(Span, String)> {
        match self {
            Obstacle::Deprecated(_) | Obstacle::OnlyIn(_) => None,
            Obstacle::ReplacingBody(profile) => {
                Some((profile.replacing()?, say!("shadowed by a body that replaces the prompt")))
            }
            Obstacle::ReplacingOverlay(_, mode) => {
                Some((mode, say!("shadowed by an overlay that replaces the prompt")))
            }
            Obstacle::NoStyleSlot(intent) => Some((intent, say!("shadowed by an override with no slot for it"))),
        }
    }
}

impl Unsent {
    /// Why, and what would change it.
    pub fn reason(&self) -> String {
        match self {
            Unsent::NoticeOff(_) => {
                say!("The notice is switched off, so it is not sent. Switch it on, or remove the text.")
            }
            Unsent::NotIncluded => {
                say!("An external executor is sent a field only if `executor_prompt.include` names it. Add it there.")
            }
            Unsent::ExternalTool => {
                say!("An external executor has its own tools, so Kiki sends it no text about tools.")
            }
            Unsent::ToolNotOffered(tool, _) => say!(
                "The tool {tool} is not offered where this applies, so its text is not sent. Offer the tool, or remove the text.",
                tool = code(tool)
            ),
            Unsent::NotEmbedded(_) => say!(
                "The prompt that this agent builds on leaves the built-in sections out, so the text is not sent. Put `${{base_prompt}}` in that prompt."
            ),
        }
    }

    /// The place that causes it, with a few words on it.
    pub fn cause(&self) -> Option<(Span, String)> {
        match self {
            Unsent::NoticeOff(switch) => Some((*switch, say!("the notice is switched off"))),
            Unsent::ToolNotOffered(_, list) => Some(((*list)?, say!("the tool is not offered"))),
            Unsent::NotEmbedded(base) => Some((*base, say!("the built-in sections are left out"))),
            Unsent::NotIncluded | Unsent::ExternalTool => None,
        }
    }
}
