//! The commands behind the editors' panels and context pickers. A panel may outlive the editor of its file.

use std::path::{Path, PathBuf};

use promptls_lint::editor::context::Choices;
use promptls_lint::say;
use promptls_lint::wording::code;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::request::ApplyWorkspaceEdit;
use tower_lsp::lsp_types::{ApplyWorkspaceEditParams, ExecuteCommandParams, Position, Url};

use super::inspection::is_folder;
use super::{Subject, refusal};
use crate::session::Session;
use crate::uri;

const EXPLAIN: &str = "promptls.server.explain";
const PREVIEW: &str = "promptls.server.preview";
const INSPECT: &str = "promptls.server.inspect";
const CHOICES: &str = "promptls.server.choices";
/// Stands in for a code action.
pub const APPLY: &str = "promptls.server.apply";
pub const ALL: &[&str] = &[EXPLAIN, PREVIEW, INSPECT, CHOICES, APPLY];

#[derive(Deserialize)]
struct ExplainArguments {
    uri: Url,
    position: Option<Position>,
    name: Option<String>,
}

#[derive(Deserialize)]
struct ChoicesArguments {
    uri: Url,
}

impl Session {
    pub fn execute(&mut self, params: ExecuteCommandParams) -> Result<Value> {
        let argument = params.arguments.into_iter().next().unwrap_or_else(|| json!({}));
        match params.command.as_str() {
            EXPLAIN => self.explain(read(argument)?),
            PREVIEW => self.preview(read(argument)?),
            INSPECT => self.inspect(read(argument)?),
            CHOICES => self.choices(read(argument)?),
            APPLY => {
                let edit = read(argument)?;
                self.outbox.request::<ApplyWorkspaceEdit>(Some(ApplyWorkspaceEditParams { label: None, edit }));
                Ok(Value::Null)
            }
            other => Err(Error::invalid_params(say!("{name} is not a command of promptls.", name = code(other)))),
        }
    }

    fn explain(&mut self, arguments: ExplainArguments) -> Result<Value> {
        let subject = self.panel_subject(&arguments.uri)?;
        let offset = arguments.position.map(|position| subject.offset(position));
        let link_to = |path: &Path| Some(subject.locator.uri(path).into());
        let explained = subject.view.explain(offset, given(&arguments.name), &link_to).map_err(refusal)?;
        Ok(json!({"name": explained.name, "markdown": explained.markdown}))
    }

    fn choices(&mut self, arguments: ChoicesArguments) -> Result<Value> {
        let choices = if is_folder(&arguments.uri) {
            let folder = self.prepare_folder(Some(&arguments.uri))?;
            let (workspace, analysis) = self.folder_analysis(&folder)?;
            Some(Choices::of_hosts_in_use(workspace, analysis)).filter(|choices| !choices.agents.is_empty())
        } else {
            self.panel_subject(&arguments.uri).ok().and_then(|subject| subject.view.choices())
        };
        let is_ours = choices.is_some();
        let choices = choices.unwrap_or_default();
        Ok(json!({
            "ours": is_ours,
            "agents": choices.agents,
            "models": choices.models,
            "positions": promptls_lint::Position::ALL.map(|position| position.id()),
            "callers": choices.agents,
            "personas": choices.personas,
        }))
    }

    /// The file at `uri`, open or not.
    pub(super) fn panel_subject(&mut self, uri: &Url) -> Result<Subject<'_>> {
        let not_ours = || refusal(say!("The hosts that promptls knows do not read this file."));
        let path: PathBuf = uri::to_path(uri).filter(|path| !path.is_dir()).ok_or_else(not_ours)?;
        self.prepare_panel(&path);
        let project = self.panel_project(&path).filter(|project| project.analysis().is_some()).ok_or_else(failed)?;
        Ok(self.subject_of(project.view(&path, &self.options.context).ok_or_else(not_ours)?))
    }
}

/// An empty string means unset.
pub(super) fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

pub(super) fn failed() -> Error {
    refusal(say!("promptls failed on this request. Its log has the cause."))
}

fn read<T: DeserializeOwned>(argument: Value) -> Result<T> {
    serde_json::from_value(argument)
        .map_err(|error| Error::invalid_params(say!("The command's argument is not valid: {error}.", error)))
}
