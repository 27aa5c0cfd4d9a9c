//! Every agent and file of a workspace folder.

use std::env;
use std::path::{Path, PathBuf};

use promptls_lint::editor::context::without_foreign_picks;
use promptls_lint::explain::{Answer, Context};
use promptls_lint::hosts::FileStatus;
use promptls_lint::inspect::{AgentSummary, FileSummary, Inspection};
use promptls_lint::{Analysis, Workspace, say};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::Url;

use super::commands::failed;
use super::refusal;
use crate::locator::Locator;
use crate::session::Session;
use crate::uri;

#[derive(Deserialize)]
pub struct Arguments {
    uri: Option<Url>,
}

impl Session {
    pub(super) fn inspect(&mut self, arguments: Arguments) -> Result<Value> {
        let folder = self.prepare_folder(arguments.uri.as_ref())?;
        let (workspace, analysis) = self.folder_analysis(&folder)?;
        let inspection = inspection(workspace, analysis, &self.options.context).map_err(refusal)?;
        let locator = Locator { session: self, workspace };
        // `json!` would copy the long lists once more.
        Ok(Value::from_iter([
            ("agents", Value::from_iter(inspection.agents.iter().map(|summary| agent(summary, &locator)))),
            ("files", Value::from_iter(inspection.files.iter().map(|summary| file(summary, &locator)))),
            ("notes", Value::from_iter(inspection.unknowns.iter().cloned())),
        ]))
    }

    /// Analyses the homes and the project of a folder. A file stands for its folder, and the default is the first
    /// workspace folder. Returns the path for [`Session::folder_analysis`].
    pub(super) fn prepare_folder(&mut self, uri: Option<&Url>) -> Result<PathBuf> {
        let path = match uri {
            Some(uri) => uri::to_path(uri),
            None => self.roots.first().cloned().or_else(|| env::current_dir().ok()),
        };
        let folder = path.and_then(|path| path.ancestors().find(|above| above.is_dir()).map(Path::to_owned));
        let folder = folder.ok_or_else(|| refusal(say!("Only a folder on disk can be inspected.")))?;
        self.prepare_panel(&folder);
        Ok(folder)
    }

    pub(super) fn folder_analysis(&self, folder: &Path) -> Result<(&Workspace, &Analysis)> {
        let project = self.panel_project(folder).ok_or_else(failed)?;
        Ok((&project.workspace, project.analysis().ok_or_else(failed)?))
    }
}

pub(super) fn is_folder(uri: &Url) -> bool {
    uri::to_path(uri).is_some_and(|path| path.is_dir())
}

/// Every agent and file, with each host's agents in the picks that are meant for that host.
fn inspection(workspace: &Workspace, analysis: &Analysis, context: &Context) -> Answer<Inspection> {
    let context = Context { agent: None, ..context.clone() };
    let mut inspection = Inspection::of(workspace, analysis, &context)?;
    for host in analysis.hosts_in_use(workspace) {
        let own = without_foreign_picks(workspace, analysis, host, context.clone());
        if own != context {
            let agents = Inspection::of(workspace, analysis, &own)?.agents;
            inspection.agents.retain(|agent| agent.host != host);
            inspection.agents.extend(agents.into_iter().filter(|agent| agent.host == host));
        }
    }
    Ok(inspection)
}

fn agent(agent: &AgentSummary, locator: &Locator) -> Value {
    let location = agent.definition.map(|definition| locator.location(definition));
    json!({
        "host": agent.host.id(),
        "hostTitle": agent.host.title(),
        "name": agent.name,
        "uri": location.as_ref().map(|location| &location.uri),
        "range": location.as_ref().map(|location| location.range),
        "model": agent.model,
        "mode": agent.mode,
        "recipe": agent.recipe,
        "tools": Value::from_iter(agent.tools.iter().map(|tool| tool.as_str())),
        "tokens": agent.tokens,
        "partial": agent.has_markers,
        "refusals": agent.refusals,
    })
}

fn file(file: &FileSummary, locator: &Locator) -> Value {
    let workspace = locator.workspace;
    let status = match file.status {
        FileStatus::Loaded => say!("loaded"),
        FileStatus::Shadowed => say!("shadowed"),
        FileStatus::Dropped => say!("dropped"),
        FileStatus::Unread => say!("unread"),
    };
    json!({
        "host": file.host.id(),
        "hostTitle": file.host.title(),
        "uri": locator.document_uri(file.file),
        "path": workspace.settings.show(&workspace.document(file.file).path),
        "status": file.status.id(),
        "statusTitle": status,
        "reason": file.reason,
        "tokens": file.tokens,
    })
}
