//! The commands behind the editors' panels and context pickers.

use promptls_lint::wording::code;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{ExecuteCommandParams, Position, Url};

use super::refusal;
use crate::locator::Locator;
use crate::session::Session;
use crate::uri;

pub const EXPLAIN: &str = "promptls.server.explain";
pub const PREVIEW: &str = "promptls.server.preview";
pub const CHOICES: &str = "promptls.server.choices";

#[derive(Deserialize)]
struct Arguments {
    uri: Url,
    position: Option<Position>,
    name: Option<String>,
    slot: Option<String>,
}

impl Session {
    pub fn execute(&self, params: ExecuteCommandParams) -> Result<Value> {
        let command = params.command.as_str();
        if ![EXPLAIN, PREVIEW, CHOICES].contains(&command) {
            return Err(Error::invalid_params(format!("{} is not a command of promptls.", code(command))));
        }
        let Arguments { uri, position, name, slot } =
            serde_json::from_value(params.arguments.into_iter().next().unwrap_or_default())
                .map_err(|error| Error::invalid_params(format!("{command} takes one object with a `uri`: {error}.")))?;
        let [name, slot] = [name, slot].map(|text| text.filter(|text| !text.is_empty()));

        // A panel may outlive the editor of its file.
        let (path, mut passing) = (uri::to_path(&uri), None);
        let view = path.as_ref().and_then(|path| {
            let project = self.project_of(path);
            let project = project.unwrap_or_else(|| passing.insert(self.passing_project(path, vec![path.clone()])));
            project.view(path, &self.options.context)
        });
        if command == CHOICES {
            let choices = view.and_then(|view| view.choices());
            let (ours, choices) = (choices.is_some(), choices.unwrap_or_default());
            let positions = promptls_lint::Position::ALL.map(|position| position.id());
            return Ok(
                json!({"ours": ours, "agents": choices.agents, "models": choices.models, "positions": positions}),
            );
        }
        let view = view.ok_or_else(|| refusal("Kiki, Kimi CLI and Kimi Code do not read this file.".to_owned()))?;
        if command == PREVIEW {
            return Ok(json!({"text": view.preview(slot).map_err(refusal)?}));
        }
        let locator = Locator { session: self, workspace: view.workspace };
        let offset = position.map(|position| locator.offset(&view.document, position));
        let explained =
            view.explain(offset, name.as_deref(), &|path| Some(locator.uri(path).into())).map_err(refusal)?;
        Ok(json!({"name": explained.name, "markdown": explained.markdown}))
    }
}
