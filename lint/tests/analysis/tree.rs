//! A folder of files that plays the user's home directory.

use std::fs;
use std::path::{Path, PathBuf};

use promptls_lint::explain::{Context, Explanation, Question};
use promptls_lint::{Analysis, Settings, Severity, Workspace};

pub struct Tree {
    pub root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Tree {
    pub fn new(files: &[(&str, &str)]) -> Tree {
        let folder = tempfile::tempdir().unwrap();
        let tree = Tree { root: dunce::canonicalize(folder.path()).unwrap(), _folder: folder };
        files.iter().for_each(|(path, text)| tree.write(path, text));
        tree
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn workspace(&self) -> Workspace {
        Workspace::new(Settings {
            working_dir: self.root.clone(),
            user_home: Some(self.root.clone()),
            ..Settings::default()
        })
    }

    pub fn check(&self) -> (Workspace, Analysis) {
        let workspace = self.workspace();
        let analysis = Analysis::run(&workspace, std::slice::from_ref(&self.root));
        (workspace, analysis)
    }

    /// Each error and warning as `severity rule: the text that it underlines`.
    pub fn findings(&self) -> Vec<String> {
        let (workspace, analysis) = self.check();
        let loud = analysis.findings.iter().filter(|finding| finding.severity != Severity::Hint);
        loud.map(|found| {
            format!(
                "{} {}: {}",
                found.severity.id(),
                found.rule.name,
                workspace.document(found.span.file).slice(found.span)
            )
        })
        .collect()
    }

    pub fn explain(&self, name: &str, context: Context, all_contexts: bool) -> Vec<Explanation> {
        let workspace = self.workspace();
        Analysis::run(&workspace, &[])
            .explain(&workspace, &Question { name: Some(name.to_owned()), context, all_contexts })
            .unwrap()
    }
}

/// The folders in `fixtures/`, each with the paths of its files from there.
pub fn fixtures() -> Vec<(PathBuf, Vec<PathBuf>)> {
    let all = dunce::canonicalize(Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures")).unwrap();
    let folders = fs::read_dir(all).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let with_files = |folder: PathBuf| {
        let entries =
            ignore::WalkBuilder::new(&folder).standard_filters(false).build().map(|entry| entry.unwrap().into_path());
        let files =
            entries.filter(|path| path.is_file()).map(|path| path.strip_prefix(&folder).unwrap().to_owned()).collect();
        (folder, files)
    };
    folders.map(with_files).collect()
}
