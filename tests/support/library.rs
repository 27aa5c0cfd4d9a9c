//! Runs the analysis on a tree, in this process.

use std::path::Path;

use promptls_lint::explain::{Answer, Context, Explanation, Question, RenderOptions};
use promptls_lint::{Analysis, Settings, Severity, Workspace};

use super::Tree;

pub fn workspace(home: &Path, working_dir: &Path) -> Workspace {
    Workspace::new(Settings { working_dir: working_dir.into(), user_home: Some(home.into()), ..Settings::default() })
}

impl Tree {
    pub fn workspace(&self) -> Workspace {
        workspace(&self.home, &self.root)
    }

    /// The analysis of one file or folder.
    pub fn analyse(&self, path: &str) -> (Workspace, Analysis) {
        let workspace = self.workspace();
        let analysis = Analysis::run(&workspace, &[self.path(path)]);
        (workspace, analysis)
    }

    /// The analysis of the whole tree.
    pub fn check(&self) -> (Workspace, Analysis) {
        self.analyse("")
    }

    /// Each error and warning as `severity rule: the text that it underlines`.
    pub fn findings(&self) -> Vec<String> {
        let (workspace, analysis) = self.check();
        describe(&workspace, &analysis)
    }

    /// As [`Tree::findings`], for a file or folder that some host must read.
    #[track_caller]
    pub fn findings_in(&self, path: &str) -> Vec<String> {
        let (workspace, analysis) = self.analyse(path);
        assert!(!analysis.checked.is_empty(), "no host reads {path:?}");
        describe(&workspace, &analysis)
    }

    pub fn explain(&self, name: &str, context: Context, all_contexts: bool) -> Vec<Explanation> {
        let workspace = self.workspace();
        let question = Question { name: Some(name.to_owned()), context, all_contexts };
        Analysis::run(&workspace, &[]).explain(&workspace, &question).unwrap()
    }

    pub fn render(&self, path: &str) -> Answer<String> {
        let (workspace, analysis) = self.analyse(path);
        let context = Context { agent_file: Some(self.path(path)), ..Context::default() };
        let rendered = analysis.rendered(&workspace, &RenderOptions { context, ..RenderOptions::default() })?;
        Ok(rendered.text.unwrap().text())
    }
}

fn describe(workspace: &Workspace, analysis: &Analysis) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in analysis.findings.iter().filter(|finding| finding.severity != Severity::Hint) {
        let document = workspace.document(finding.span.file);
        lines.push(format!("{} {}: {}", finding.severity.id(), finding.rule.name, document.slice(finding.span)));
    }
    lines
}
