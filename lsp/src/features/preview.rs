//! The whole prompt, in pieces that know their source.

use promptls_lint::Host;
use promptls_lint::agent::{Agent, Content, Layer, LayerKind, Piece, Prompt, tokens};
use promptls_lint::analysis::Rendered;
use promptls_lint::editor::context;
use promptls_lint::explain::RenderOptions;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::Url;

use super::commands::given;
use super::inspection::is_folder;
use super::{Subject, refusal};
use crate::locator::Locator;
use crate::markup;
use crate::session::Session;

const SYSTEM_SLOT: &str = "system";

#[derive(Deserialize)]
pub struct Arguments {
    uri: Url,
    slot: Option<String>,
    agent: Option<String>,
    host: Option<String>,
}

impl Session {
    pub(super) fn preview(&mut self, arguments: Arguments) -> Result<Value> {
        let slot = given(&arguments.slot);
        let agent = given(&arguments.agent);
        if agent.is_none() && !is_folder(&arguments.uri) {
            let Subject { view, locator } = self.panel_subject(&arguments.uri)?;
            let path = view.workspace.settings.show(&view.path);
            let rendered = view.preview(slot).map_err(refusal)?;
            let mut answer = answer(&rendered, path, slot, &locator);
            answer["refusals"] = view.refusals(&rendered).into();
            return Ok(answer);
        }
        let mut context = self.options.context.clone();
        context.agent = agent.map(str::to_owned).or(context.agent);
        let folder = self.prepare_folder(Some(&arguments.uri))?;
        let (workspace, analysis) = self.folder_analysis(&folder)?;
        let rendered = match given(&arguments.host).and_then(Host::from_id) {
            Some(host) => context::render_listed(workspace, analysis, host, context, slot),
            None => {
                let options = RenderOptions { context, slot: slot.map(str::to_owned), ..RenderOptions::default() };
                analysis.rendered(workspace, &options)
            }
        };
        Ok(answer(&rendered.map_err(refusal)?, String::new(), slot, &Locator { session: self, workspace }))
    }
}

/// `name` is the title unless there is an agent.
fn answer(preview: &Rendered, name: String, slot: Option<&str>, locator: &Locator) -> Value {
    let empty = Prompt::default();
    let prompt = preview.text.as_ref().unwrap_or(&empty);
    let agent = preview.agent.as_ref();
    let context = agent.map(|agent| agent.context.clone()).unwrap_or_default();
    let mut answer = json!({
        "text": preview.text.as_ref().map(Prompt::text),
        "tokens": prompt.tokens(),
        "partial": prompt.has_markers(),
        "title": agent.map_or(name, |agent| format!("{} · {}", agent.name, agent.host.title())),
        "host": agent.map(|agent| agent.host.id()),
        "agent": agent.map(|agent| &agent.name),
        "context": {
            "agent": context.agent,
            "model": context.model,
            "executor": context.executor,
            "position": context.position.map(|position| position.id()),
            "caller": context.caller,
            "persona": context.persona,
        },
        "layers": layers(prompt),
        "slot": slot.unwrap_or(SYSTEM_SLOT),
        "slots": agent.map(slots).unwrap_or_default(),
        "refusals": agent.map(|agent| agent.refusals.clone()).unwrap_or_default(),
        "notes": agent.map(notes).unwrap_or_default(),
    });
    // `json!` would copy this long list once more.
    answer["pieces"] = prompt.pieces().iter().map(|each| piece(each, locator)).collect();
    answer
}

fn piece(piece: &Piece, locator: &Locator) -> Value {
    let location = piece.span().map(|span| locator.location(span));
    let kind = match piece.content {
        Content::Written(_) => "written",
        _ if [LayerKind::FRAMING, LayerKind::RUN_TIME].contains(&piece.layer.kind) => piece.layer.kind.id,
        _ => LayerKind::BUILT_IN.id,
    };
    json!({
        "text": piece.text(),
        "kind": kind,
        "marker": matches!(piece.content, Content::Marker(_)),
        "layer": piece.layer.kind.id,
        "label": markup::plain(&piece.layer.label()),
        "part": piece.part.as_deref(),
        "tokens": tokens(piece.size()),
        "uri": location.as_ref().map(|location| &location.uri),
        "range": location.as_ref().map(|location| location.range),
    })
}

/// The largest first.
fn layers(prompt: &Prompt) -> Value {
    let mut sizes: Vec<(&Layer, usize)> = Vec::new();
    for piece in prompt.pieces() {
        match sizes.iter_mut().find(|(layer, _)| **layer == piece.layer) {
            Some((_, size)) => *size += piece.size(),
            None => sizes.push((&piece.layer, piece.size())),
        }
    }
    sizes.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
    let entry = |(layer, size): (&Layer, usize)| json!({"layer": layer.kind.id, "label": markup::plain(&layer.label()), "tokens": tokens(size)});
    sizes.into_iter().map(entry).collect()
}

fn slots(agent: &Agent) -> Vec<Value> {
    let slot = |name: &str, text: Option<&Prompt>| json!({"name": name, "tokens": text.map(Prompt::tokens)});
    let mut slots = vec![slot(SYSTEM_SLOT, Some(&agent.prompt))];
    slots.extend(agent.slots.iter().map(|own| slot(&own.name, own.text.as_ref())));
    slots.push(slot(Agent::TOOLS_SLOT, Some(&agent.tools_text())));
    slots
}

fn notes(agent: &Agent) -> Vec<String> {
    [&agent.unknowns[..], &agent.notes].concat()
}
