//! The whole prompt that a file leads to, and its size.

use promptls_schemas::{Body, Syntax};

use super::{View, context};
use crate::agent::Prompt;
use crate::analysis::Rendered;
use crate::explain::{Answer, Context, RenderOptions};
use crate::{Host, Span, say, say_count};

/// A line above an agent's name.
pub struct Lens {
    pub span: Span,
    pub title: String,
}

impl View<'_> {
    /// The file's own text if it has one, else the prompt of the agent that it defines or configures.
    pub fn preview(&self, slot: Option<&str>) -> Answer<Rendered> {
        let host = self.hosts().next().ok_or_else(|| say!("No host reads this file."))?;
        let render = |context| context::render(self.workspace, self.analysis, host, context, slot);
        let own = self.context_of_file();
        if self.may_define_an_agent() || self.has_text_of_its_own(host, &own) {
            return render(own);
        }
        render(self.context.clone())
    }

    /// Why the host would not send what [`View::preview`] gave, a sentence each.
    pub fn refusals(&self, preview: &Rendered) -> Vec<String> {
        let options = RenderOptions { context: self.context_of_file(), ..RenderOptions::default() };
        self.analysis.refusals(self.workspace, preview, &options)
    }

    /// The size of the agent that this file defines, if it defines one.
    pub fn lens(&self) -> Option<Lens> {
        if !self.may_define_an_agent() {
            return None;
        }
        let agent = self.preview(None).ok()?.agent?;
        let span = agent.definition.filter(|span| span.file == self.document.id)?;
        Some(Lens { span, title: size(&agent.prompt) })
    }

    /// Configuration, and text that is sent as it is written, serve whichever agent is chosen.
    pub(super) fn may_define_an_agent(&self) -> bool {
        self.kinds().any(|kind| match kind.syntax {
            Syntax::Toml | Syntax::Json => false,
            Syntax::Text => kind.body != Body::Verbatim,
            Syntax::Yaml(_) | Syntax::Frontmatter(_) => true,
        })
    }

    fn has_text_of_its_own(&self, host: Host, context: &Context) -> bool {
        let options = RenderOptions { context: context.clone(), ..RenderOptions::default() };
        let Some(file) = self.workspace.find(&self.path) else { return false };
        self.analysis.model(host).render_part(self.workspace, &file, &options).is_some()
    }
}

/// The estimate for a prompt, as a label.
pub(super) fn size(prompt: &Prompt) -> String {
    if prompt.has_markers() {
        say_count!(prompt.tokens(), "≈{count} token, plus built-in text", "≈{count} tokens, plus built-in text")
    } else {
        say_count!(prompt.tokens(), "≈{count} token", "≈{count} tokens")
    }
}
