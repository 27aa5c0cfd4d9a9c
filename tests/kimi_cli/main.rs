//! The Kimi CLI host, beyond its conformance suite.

mod editor;
mod files;
mod fixes;
mod limits;
mod migrate;

use std::fs;
use std::path::PathBuf;

use promptls_lint::explain::{Answer, RenderOptions};
use promptls_lint::{Analysis, Settings, Severity, Workspace};

const SPEC: &str =
    "agent:\n  extend: default\n  system_prompt_path: system.md\n  system_prompt_args:\n    TEAM: core\n";

/// A repository, in a home whose name has a space and Chinese in it.
struct Project {
    _home: tempfile::TempDir,
    root: PathBuf,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let home = tempfile::Builder::new().prefix("我的 home").tempdir().unwrap();
        let project = Project { root: home.path().canonicalize().unwrap().join("shop"), _home: home };
        [(".git/HEAD", "")].iter().chain(files).for_each(|(name, text)| project.write(name, text));
        project
    }

    fn with_template(template: &str) -> Project {
        Project::new(&[("agent.yaml", SPEC), ("system.md", &format!("${{TEAM}}\n{template}"))])
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn workspace(&self) -> Workspace {
        let user_home = self.root.parent().map(Into::into);
        Workspace::new(Settings { working_dir: self.root.clone(), user_home, ..Settings::default() })
    }

    fn analyse(&self, path: &str) -> (Workspace, Analysis) {
        let workspace = self.workspace();
        let analysis = Analysis::run(&workspace, &[self.root.join(path).components().collect()]);
        (workspace, analysis)
    }

    /// Each error and warning, as its severity, its rule and the text that it underlines.
    fn check(&self, path: &str) -> Vec<String> {
        let (workspace, analysis) = self.analyse(path);
        assert!(!analysis.checked.is_empty(), "no host reads {path}");
        let loud = analysis.findings.iter().filter(|finding| finding.severity > Severity::Hint);
        loud.map(|found| {
            format!(
                "{} {} {}",
                found.severity.id(),
                found.rule.name,
                workspace.document(found.span.file).slice(found.span)
            )
        })
        .collect()
    }

    fn render(&self, spec: &str) -> Answer<String> {
        let (workspace, analysis) = self.analyse(spec);
        analysis.render(&workspace, &self.root.join(spec), &RenderOptions::default()).map(Option::unwrap)
    }
}
