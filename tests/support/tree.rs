//! A temporary folder of files that plays the user's home directory.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

pub struct Tree {
    /// The user's home directory.
    pub home: PathBuf,
    /// The working directory, from which every relative path starts.
    pub root: PathBuf,
    _folder: TempDir,
}

impl Tree {
    /// A folder that is both the home and the working directory.
    pub fn new(files: &[(&str, &str)]) -> Tree {
        Tree::nested("", "", files)
    }

    /// A git repository, in a home whose name has a space and Chinese in it.
    pub fn project(files: &[(&str, &str)]) -> Tree {
        let tree = Tree::nested("我的 home", "shop", files);
        tree.write(".git/HEAD", "");
        tree
    }

    /// A home called `home_name`, with the working directory at `root_name` inside it.
    pub fn nested(home_name: &str, root_name: &str, files: &[(&str, &str)]) -> Tree {
        let folder = tempfile::tempdir().unwrap();
        let home = join(&dunce::canonicalize(folder.path()).unwrap(), home_name);
        let tree = Tree { root: join(&home, root_name), home, _folder: folder };
        fs::create_dir_all(&tree.root).unwrap();
        for (path, text) in files {
            tree.write(path, text);
        }
        tree
    }

    /// The absolute path, with the system's own separators.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        join(&self.root, path)
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        write(&self.path(path), bytes);
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Makes `link` point at `target`, which is stored as it is written. Mark a test that calls this with
    /// `#[cfg_attr(not(unix), ignore = "needs symbolic links")]`.
    pub fn symlink(&self, link: impl AsRef<Path>, target: impl AsRef<Path>) {
        let link = self.path(link);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink(target, link).unwrap();
        #[cfg(not(unix))]
        panic!("a link to {} needs Unix", target.as_ref().display());
    }

    /// `text` with `{ROOT}` for the tree's own path, so that it reads the same on every machine.
    pub fn portable(&self, text: &str) -> String {
        let text = text.replace(self.root.to_str().unwrap(), "{ROOT}").replace(&self.root_with_slashes(), "{ROOT}");
        if cfg!(unix) {
            return text;
        }
        let with_slashes = |word: &str| if word.contains("{ROOT}") { word.replace('\\', "/") } else { word.to_owned() };
        text.split_inclusive(char::is_whitespace).map(with_slashes).collect()
    }

    /// `text` with the tree's own path for `{ROOT}`.
    pub fn expand(&self, text: &str) -> String {
        text.replace("{ROOT}", &self.root_with_slashes())
    }

    /// A backslash would start an escape in the files that the path is written into.
    fn root_with_slashes(&self) -> String {
        self.root.to_str().unwrap().replace('\\', "/")
    }
}

/// Writes a file, and makes the folders above it.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn join(folder: &Path, path: impl AsRef<Path>) -> PathBuf {
    folder.join(path).components().collect()
}
