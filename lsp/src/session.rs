//! Everything that the server knows: the client's settings and open files, grouped into projects.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptls_lint::workspace::Stamp;
use promptls_lint::{Workspace, config};
use serde_json::Value;
use tower_lsp::jsonrpc::Id;
use tower_lsp::lsp_types::request::WorkspaceConfiguration;
use tower_lsp::lsp_types::*;

use crate::capabilities::Client;
use crate::open_file::OpenFile;
use crate::options::{self, Options};
use crate::outbox::Outbox;
use crate::project::{Origin, Project};
use crate::publish::Publisher;
use crate::uri;
use crate::watch::Changes;

pub struct Session {
    pub outbox: Outbox,
    pub client: Client,
    pub options: Options,
    /// By the path in their URI, which clients spell in several ways.
    pub open: BTreeMap<PathBuf, OpenFile>,
    pub projects: Vec<Project>,
    pub publisher: Publisher,
    roots: Vec<PathBuf>,
    settings_request: Option<Id>,
    /// Counts the changes to the list of projects.
    groupings: usize,
}

impl Session {
    pub fn new(outbox: Outbox) -> Session {
        let (client, options, open, projects, publisher, roots, settings_request, groupings) = Default::default();
        Session { outbox, client, options, open, projects, publisher, roots, settings_request, groupings }
    }

    pub fn initialize(&mut self, params: InitializeParams) {
        self.client = Client::read(params.capabilities, params.client_info);
        self.options = Options::read(&params.initialization_options.unwrap_or_default());
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        self.roots = folders.chain(params.root_uri).filter_map(|root| uri::to_path(&root)).collect();
    }

    pub fn request_settings(&mut self) {
        let items = vec![ConfigurationItem { scope_uri: None, section: Some(options::SECTION.to_owned()) }];
        let request = || self.outbox.request::<WorkspaceConfiguration>(Some(ConfigurationParams { items }));
        self.settings_request = self.client.gives_settings.then(request);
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
            if std::mem::replace(&mut self.options, options).home != self.options.home {
                self.projects.clear();
            }
            self.regroup();
        }
    }

    pub fn change_roots(&mut self, change: WorkspaceFoldersChangeEvent) {
        let paths = |folders: Vec<WorkspaceFolder>| folders.into_iter().filter_map(|folder| uri::to_path(&folder.uri));
        paths(change.removed).for_each(|removed| self.roots.retain(|root| *root != removed));
        self.roots.extend(paths(change.added));
        self.regroup();
    }

    pub fn open(&mut self, item: TextDocumentItem) {
        let Some(path) = uri::to_path(&item.uri) else { return };
        self.open.insert(path.clone(), OpenFile::new(&path, item));
        self.lay_buffer(&path);
        self.regroup();
    }

    pub fn edit(&mut self, params: DidChangeTextDocumentParams) {
        let Some(path) = uri::to_path(&params.text_document.uri) else { return };
        let Some(file) = self.open.get_mut(&path) else { return };
        file.edit(params.text_document.version, &params.content_changes);
        self.lay_buffer(&path);
    }

    pub fn close(&mut self, uri: &Url) {
        let Some((path, closed)) = uri::to_path(uri).and_then(|path| self.open.remove_entry(&path)) else { return };
        // The same file may still be open under another path, through a link.
        let twin = self.open.iter().find(|(_, file)| file.real == closed.real);
        self.lay_buffer(&twin.map_or(path, |(path, _)| path.clone()));
        self.regroup();
    }

    pub fn disk_changed(&mut self, changes: &Changes) {
        let saved = self.open.iter_mut().filter(|(_, file)| changes.may_concern(&file.real));
        let recoded: Vec<_> = saved.filter_map(|(path, file)| file.note_save().then(|| path.clone())).collect();
        recoded.iter().for_each(|path| self.lay_buffer(path));
        let differs = self.change_projects(|workspace| changes.apply(workspace));
        let names_settings = changes.paths.iter().any(|path| path.ends_with(config::FILE_NAME));
        if differs || names_settings || self.projects.iter().any(Project::has_stale_settings) {
            self.regroup();
        }
    }

    /// The project that an open file belongs to.
    pub fn project_of(&self, path: &Path) -> Option<&Project> {
        self.projects.iter().find(|project| project.files.iter().any(|file| file == path))
    }

    /// A project for files that are not open, or for a root if there are none.
    pub fn passing_project(&self, path: &Path, files: Vec<PathBuf>) -> Project {
        let mut project = self.new_project(self.origin_of(path));
        project.set_files(files);
        project
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    pub fn folders_read(&self) -> Vec<Arc<Path>> {
        self.projects.iter().flat_map(Project::folders_read).collect()
    }

    pub fn snapshots(&self) -> Vec<Workspace> {
        self.projects.iter().map(|project| project.workspace.snapshot()).collect()
    }

    /// While this stays the same, so does [`Session::folders_read`].
    pub fn stamp(&self) -> (usize, Vec<Stamp>) {
        (self.groupings, self.projects.iter().map(|project| project.workspace.stamp()).collect())
    }

    /// Every project sees every buffer, since one home serves them all.
    fn lay_buffer(&mut self, path: &Path) {
        let text = self.open.get(path).map(|file| file.text().into());
        if self.change_projects(|workspace| workspace.set_buffer(path, Option::clone(&text))) {
            self.publisher.note_edit(path);
        }
    }

    fn change_projects(&mut self, change: impl Fn(&mut Workspace) -> bool) -> bool {
        self.projects.iter_mut().fold(false, |differs, project| project.change(&change) | differs)
    }

    fn regroup(&mut self) {
        // A buffer lies over the file that its path led to, and a link may now lead elsewhere.
        let was_laid_elsewhere = |project: &Project| {
            let has_moved = |path: &PathBuf| Some(self.open.get(path)?.real != project.workspace.real_path(path));
            project.files.iter().filter_map(has_moved).any(|moved| moved)
        };
        if self.projects.iter().any(was_laid_elsewhere) {
            self.projects.clear();
        }
        self.projects.retain(|project| !project.has_stale_settings());
        let mut groups: Vec<(Origin, Vec<PathBuf>)> = Vec::new();
        for path in self.open.keys() {
            let origin = self.origin_of(path);
            match groups.iter_mut().find(|(known, _)| *known == origin) {
                Some((_, files)) => files.push(path.clone()),
                None => groups.push((origin, vec![path.clone()])),
            }
        }
        let mut known = std::mem::take(&mut self.projects);
        for (origin, files) in groups {
            let kept = known.iter().position(|project| project.origin == origin).map(|index| known.remove(index));
            let mut project = kept.unwrap_or_else(|| self.new_project(origin));
            for path in &files {
                self.open.entry(path.clone()).and_modify(|file| file.real = project.workspace.real_path(path));
            }
            project.set_files(files);
            self.projects.push(project);
        }
        self.groupings += 1;
        self.publisher.note_change();
    }

    fn new_project(&self, origin: Origin) -> Project {
        let mut project = Project::new(origin, &self.options);
        for (path, file) in &self.open {
            project.workspace.set_buffer(path, Some(file.text().into()));
        }
        project
    }

    fn origin_of(&self, path: &Path) -> Origin {
        let innermost =
            self.roots.iter().filter(|root| path.starts_with(root)).max_by_key(|root| root.as_os_str().len());
        let root = innermost.or(self.roots.first()).cloned().or_else(|| std::env::current_dir().ok());
        let promptls_toml = path.ancestors().map(|folder| folder.join(config::FILE_NAME)).find(|file| file.is_file());
        Origin { root: root.unwrap_or_else(|| path.parent().unwrap_or(path).to_owned()), promptls_toml }
    }
}
