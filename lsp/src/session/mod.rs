//! Everything that the server knows: the client's settings and open files, grouped into projects.

mod disk;
mod picks;
mod projects;
mod publish;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptls_lint::files::Files;
use promptls_lint::locale::{self, Locale};
use serde_json::Value;
use tower_lsp::jsonrpc::Id;
use tower_lsp::lsp_types::request::WorkspaceConfiguration;
use tower_lsp::lsp_types::*;

pub use self::picks::Renamed;
use self::publish::Publisher;
use crate::client::Client;
use crate::open_file::{OpenFile, OpenFiles};
use crate::options::{self, Options};
use crate::outbox::Outbox;
use crate::project::Project;
use crate::uri;

pub struct Session {
    pub outbox: Outbox,
    pub client: Client,
    pub options: Options,
    /// False where the command line has chosen the language.
    pub takes_clients_locale: bool,
    /// The workspace folders.
    pub roots: Vec<PathBuf>,
    pub open: OpenFiles,
    /// Each open file is a target of exactly one.
    pub projects: Vec<Project>,
    /// The latest rename, which the picked context follows once it is applied.
    pub renamed: Option<Renamed>,
    /// Projects for what a panel asked about and no open file covers, the latest last. They are analysed on demand.
    panels: Vec<Project>,
    /// A project is gone, so some watches may no longer be needed.
    has_dropped_projects: bool,
    files: Arc<dyn Files>,
    publisher: Publisher,
    settings_request: Option<Id>,
}

impl Session {
    pub fn new(outbox: Outbox, files: Arc<dyn Files>) -> Session {
        Session {
            outbox,
            client: Client::default(),
            options: Options::default(),
            takes_clients_locale: true,
            roots: Vec::new(),
            open: OpenFiles::default(),
            projects: Vec::new(),
            renamed: None,
            panels: Vec::new(),
            has_dropped_projects: false,
            files,
            publisher: Publisher::default(),
            settings_request: None,
        }
    }

    pub fn initialize(&mut self, params: &Value) {
        if let Some(tag) = params["locale"].as_str().filter(|tag| self.takes_clients_locale && !tag.is_empty()) {
            locale::set(Locale::from_tag(tag));
        }
        self.client = Client::read(params);
        self.options = Options::read(&params["initializationOptions"]);
        let path_of = |uri: &Value| uri::to_path(&Url::parse(uri.as_str()?).ok()?);
        let folders = params["workspaceFolders"].as_array().into_iter().flatten();
        self.roots = folders.filter_map(|folder| path_of(&folder["uri"])).collect();
        if self.roots.is_empty() {
            let root_path = || params["rootPath"].as_str().map(PathBuf::from).filter(|path| path.is_absolute());
            self.roots.extend(path_of(&params["rootUri"]).or_else(root_path));
        }
        tracing::info!("the client is {}, with the folders {:?}", params["clientInfo"], self.roots);
    }

    /// With no projects, a change on disk has nothing to publish.
    pub fn shut_down(&mut self) {
        *self = Session::new(self.outbox.clone(), self.files.clone());
    }

    pub fn request_settings(&mut self) {
        if self.client.gives_settings {
            let items = vec![ConfigurationItem { scope_uri: None, section: Some(options::SECTION.to_owned()) }];
            self.settings_request =
                Some(self.outbox.request::<WorkspaceConfiguration>(Some(ConfigurationParams { items })));
        }
    }

    pub fn receive_reply(&mut self, id: Id, result: Value) {
        let is_awaited = self.settings_request.take_if(|awaited| *awaited == id).is_some();
        // A client that was set up by initialization options alone has nothing to give.
        if is_awaited && result[0].as_object().is_some_and(|section| !section.is_empty()) {
            self.configure(Options::read(&result[0]));
        }
    }

    pub fn configure(&mut self, options: Options) {
        self.settings_request = None;
        if options != self.options {
            tracing::info!("the settings are {options:?}");
            self.options = options;
            self.regroup();
        }
    }

    pub fn change_roots(&mut self, change: WorkspaceFoldersChangeEvent) {
        let paths = |folders: Vec<WorkspaceFolder>| folders.into_iter().filter_map(|folder| uri::to_path(&folder.uri));
        let removed: Vec<PathBuf> = paths(change.removed).collect();
        self.roots.retain(|root| !removed.contains(root));
        self.roots.extend(paths(change.added));
        self.regroup();
    }

    pub fn open(&mut self, item: TextDocumentItem) {
        // A client may open any URI, and a folder would be walked.
        let Some(path) = uri::to_path(&item.uri).filter(|path| !path.is_dir()) else { return };
        if self.open.get(&path).is_some() {
            self.close(&item.uri);
        }
        let real = self.fresh_workspace().real_path(&path);
        self.open.insert(OpenFile::new(path.clone(), real.clone(), item));
        self.lay_buffer(&real, Some(&path));
        self.join_project(path);
    }

    pub fn edit(&mut self, params: DidChangeTextDocumentParams) {
        let Some(path) = uri::to_path(&params.text_document.uri) else { return };
        let Some(file) = self.open.get_mut(&path) else { return };
        let (real, was_gone) = (file.real.clone(), file.is_gone());
        file.edit(params.text_document.version, &params.content_changes);
        self.lay_buffer(&real, Some(&path));
        if was_gone {
            self.regroup();
        }
    }

    pub fn close(&mut self, uri: &Url) {
        let Some(closed) = uri::to_path(uri).and_then(|path| self.open.remove(&path)) else { return };
        self.leave_project(&closed.path);
        let other_tab = self.open.at(&closed.real).next().map(|tab| tab.path.clone());
        self.lay_buffer(&closed.real, other_tab.as_deref());
        self.publisher.note_change();
    }

    /// Lays the text of the tab at `path` over a real path. Every project sees it, since one home may serve them all.
    fn lay_buffer(&mut self, real: &Path, path: Option<&Path>) {
        let tab = path.and_then(|path| self.open.get(path));
        let mut differs = false;
        for project in self.projects.iter_mut().chain(&mut self.panels) {
            differs |= project.lay_buffer(real, tab);
        }
        self.publisher.note_edit(real, differs);
    }
}
