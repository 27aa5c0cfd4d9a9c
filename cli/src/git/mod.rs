//! Reads git revisions. Nothing here writes to the repository or starts a program.

mod revision;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::ObjectId;
use miette::{IntoDiagnostic, Result, WrapErr, miette};
use promptls_lint::files::real_path;
use promptls_lint::say;
use promptls_lint::wording::code;

pub use self::revision::Revision;

pub struct Repository {
    /// The top of the working tree, with links resolved.
    pub root: PathBuf,
    git: gix::Repository,
}

/// A revision as the user named it.
pub struct Named {
    pub name: String,
    pub files: Arc<Revision>,
}

impl Repository {
    /// The repository that holds `folder`.
    pub fn around(folder: &Path) -> Result<Repository> {
        let shown = code(folder.to_string_lossy());
        if !folder.ancestors().any(|above| above.join(".git").exists()) {
            let why =
                say!("{folder} is not in a git repository, so there is no revision to compare with.", folder = shown);
            return Err(miette!("{why}"));
        }
        let cannot_open = || say!("Cannot open the git repository at {folder}.", folder = shown);
        let git = gix::discover(folder).into_diagnostic().wrap_err_with(cannot_open)?;
        let root = git.workdir().ok_or_else(|| miette!("{}", cannot_open()))?;
        let root = real_path(root).into_diagnostic().wrap_err_with(cannot_open)?;
        Ok(Repository { root, git })
    }

    pub fn revision(&self, name: &str) -> Result<Named> {
        self.at(self.find(name)?, name.to_owned())
    }

    /// The last commit that two revisions share, as in `git diff A...B`.
    pub fn merge_base(&self, one: &str, other: &str) -> Result<Named> {
        let base = self.git.merge_base(self.commit(one)?, self.commit(other)?).ok().flatten();
        let why = || say!("{one} and {other} have no commit in common.", one = code(one), other = code(other));
        let base = base.ok_or_else(|| self.lacks(why()))?;
        self.at(base.detach(), base.to_hex_with_len(7).to_string())
    }

    fn find(&self, name: &str) -> Result<ObjectId> {
        match self.git.rev_parse_single(name) {
            Ok(id) if self.git.has_object(id) => Ok(id.detach()),
            _ if name == "HEAD" => Err(miette!("{}", say!("The repository has no commit yet."))),
            _ => Err(self.lacks(say!("The repository has no revision {name}.", name = code(name)))),
        }
    }

    fn commit(&self, name: &str) -> Result<ObjectId> {
        let commit = self.git.find_object(self.find(name)?).and_then(gix::Object::peel_to_commit);
        Ok(commit.map_err(|_| miette!("{}", say!("{name} is not a commit.", name = code(name))))?.id)
    }

    fn at(&self, id: ObjectId, name: String) -> Result<Named> {
        let tree = self.git.find_object(id).and_then(gix::Object::peel_to_tree);
        let tree = tree.map_err(|_| self.lacks(say!("{name} is not a commit.", name = code(&name))))?;
        let files = Revision::new(self.git.clone(), self.root.clone(), tree.id, self.checkout_rules());
        Ok(Named { name, files: Arc::new(files) })
    }

    fn lacks(&self, what: String) -> miette::Report {
        if !self.git.is_shallow().unwrap_or(false) {
            return miette!("{what}");
        }
        let help = say!(
            "This is a shallow clone. Run `git fetch --unshallow`, or check out with `fetch-depth: 0` on GitHub and \
             `GIT_DEPTH: 0` on GitLab."
        );
        miette!(help = help, "{what}")
    }

    fn checkout_rules(&self) -> CheckoutRules {
        let config = self.git.config_snapshot();
        let attributes = fs::read_to_string(self.root.join(".gitattributes")).unwrap_or_default();
        let marks_text = attributes.split_whitespace().any(|word| word.starts_with("text") || word.starts_with("eol="));
        let has_autocrlf = config.string("core.autocrlf").is_some() && config.boolean("core.autocrlf") != Some(false);
        CheckoutRules {
            converts_line_ends: marks_text || has_autocrlf,
            makes_links: config.boolean("core.symlinks").unwrap_or(true),
            ignores_case: config.boolean("core.ignoreCase").unwrap_or(false),
        }
    }
}

/// How git puts this repository's files on this disk. A revision is read the same way, or all of it would differ.
struct CheckoutRules {
    converts_line_ends: bool,
    makes_links: bool,
    ignores_case: bool,
}

impl Named {
    /// An answer from a revision that could not be read whole would be wrong.
    pub fn ensure_whole(&self) -> Result<()> {
        let Some(path) = self.files.first_unread() else { return Ok(()) };
        let (file, name) = (code(path.to_string_lossy()), code(&self.name));
        let help = say!("A partial clone lacks old files until git fetches them, as `git diff` does.");
        Err(miette!(help = help, "{}", say!("Cannot read {file} in revision {name}.", file, name)))
    }
}
