use crate::hosts::Report;
use crate::hosts::family::layout::*;
use crate::syntax::{Node, Table, Text};
use crate::targets::Targets;
use crate::wording::code;
use crate::workspace::Place;
use crate::{Finding, Host, Workspace, rules};
use std::path::Path;

impl Layout {
    pub fn all(
        workspace: &Workspace,
        host: Host,
        targets: &Targets,
        found: Vec<FoundHome>,
        report: &mut Report,
    ) -> Vec<Layout> {
        let layouts = Layout::discover(workspace, host, targets, found);
        for layout in layouts.iter().filter(|layout| layout.passed_over_for.is_some()) {
            layouts[0].report_project_config(workspace, layout.home.as_ref().unwrap(), report);
        }
        layouts
    }

    fn report_project_config(&self, workspace: &Workspace, folder: &Path, report: &mut Report) {
        let (Some(config), Some(home)) = (workspace.read_path(&folder.join("config.toml")), &self.home) else { return };
        let (host, home) = (self.host.title(), code(workspace.settings.show(home)));
        let message = format!(
            "{host} has no project-level config.toml: it reads only the one in {home}. Move these settings there, or point `{}` at this folder.",
            self.host.home_variable()
        );
        report.push(Finding::new(&rules::NEVER_LOADED, config.first_line(), message));
    }

    /// The folders that `key` of the configuration lists. Reports those that are missing for every project.
    pub fn extra_folders(&self, workspace: &Workspace, config: &Table, key: &str, report: &mut Report) -> Vec<Text> {
        let listed = config.get_in_either_case(key).and_then(Node::as_list).unwrap_or_default();
        let folders: Vec<Text> =
            listed.iter().filter_map(Node::as_text).filter(|written| !written.is_empty()).cloned().collect();
        // Another machine's home may name folders that only that machine has.
        for written in folders.iter().filter(|written| self.is_primary && !depends_on_project(written)) {
            if workspace
                .settings
                .expand(Path::new(""), written)
                .is_some_and(|path| workspace.find_folder(&path).is_none())
            {
                let message = format!(
                    "There is no folder {}, and {} passes over it in silence. Create it, or correct the path.",
                    code(written),
                    self.host.title()
                );
                report.push(Finding::new(&rules::MISSING_FILE, written.span, message).warning_if(true));
            }
        }
        folders
    }

    /// Reports the files in projects that lie where the host does not look. Returns the SYSTEM.md files among them.
    pub fn report_misplaced(&self, workspace: &Workspace, targets: &Targets, report: &mut Report) -> Vec<Place> {
        let host = self.host.title();
        let mut system_files = Vec::new();
        for site in &self.projects {
            let folder = site.folder.join(self.host.folder());
            if workspace.find_folder(&folder).is_none() {
                continue;
            }
            if let Some(file) = workspace.find(&folder.join("SYSTEM.md")).filter(Place::is_file) {
                let message = format!(
                    "{host} reads SYSTEM.md only from its home, never from a project. Move it there, or write an agent named `agent` in this project."
                );
                report.push(Finding::new(&rules::NEVER_LOADED, workspace.read(&file).first_line(), message));
                system_files.push(file);
            }
            let roots = [folder.join("agents"), folder.join("skills")];
            let is_inside =
                |file: &&Place| file.name().ends_with(".md") && roots.iter().any(|root| file.path.starts_with(root));
            // A folder that is checked by name is taken for a project of its own, such as a sample or a starter kit.
            let is_nested =
                site.folder != site.project && targets.given.iter().all(|given| *given.path != *site.folder);
            if let Some(first) = is_nested.then(|| targets.files.iter().find(is_inside)).flatten() {
                let folder = code(workspace.settings.show(&folder));
                let message = format!(
                    "{host} looks for `{}` only at the root of the repository, so it reads nothing in {folder}. Move it there, unless it is a template.",
                    self.host.folder()
                );
                report.push(Finding::new(&rules::NEVER_LOADED, workspace.read(first).first_line(), message));
            }
        }
        system_files
    }
}
