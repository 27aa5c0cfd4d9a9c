//! The file that a path was probably meant to name.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::nearest;
use crate::wording::code;
use crate::workspace::Place;
use crate::{Workspace, limits, paths, say};

#[derive(Clone, Debug, PartialEq)]
pub struct NearFile {
    /// What to write in place of the path.
    pub written: String,
    pub slip: PathSlip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathSlip {
    Backslashes,
    Case,
    /// The names look the same, and one has its accents composed (NFC) where the other has them apart (NFD).
    Normalization,
    Extension,
    Spelling,
    OtherFolder,
}

impl NearFile {
    /// Whole sentences that give the path, and the cause where the eye could miss it.
    pub fn advice(&self) -> String {
        let path = code(&self.written);
        match self.slip {
            PathSlip::Backslashes => say!("Only Windows takes `\\` for a separator. Did you mean {path}?", path),
            PathSlip::Case => say!("Letter case matters on this system. Did you mean {path}?", path),
            PathSlip::Normalization => say!(
                "{path} looks the same, but its name is in another Unicode normalization form (NFC or NFD), as \
                 happens to accents in files from macOS. Rename the file, or write its name as it is stored.",
                path
            ),
            PathSlip::Extension | PathSlip::Spelling | PathSlip::OtherFolder => say!("Did you mean {path}?", path),
        }
    }
}

/// `written`, which starts from the folder `base`, leads to `path`, and nothing is there.
///
/// `accepts` says whether the host would take what is found.
pub fn near_file(
    workspace: &Workspace,
    base: &Path,
    written: &str,
    path: &Path,
    accepts: impl Fn(&Place) -> bool,
) -> Option<NearFile> {
    let search = Search { workspace, base, written, accepts: &accepts };
    search.with_slashes().or_else(|| search.respelt(path)).or_else(|| search.in_nearby_folder())
}

struct Search<'a> {
    workspace: &'a Workspace,
    base: &'a Path,
    written: &'a str,
    accepts: &'a dyn Fn(&Place) -> bool,
}

impl Search<'_> {
    fn is_wanted(&self, path: &Path) -> bool {
        self.workspace.find(path).is_some_and(|place| (self.accepts)(&place))
    }

    fn with_slashes(&self) -> Option<NearFile> {
        let written = self.written.replace('\\', "/");
        if written == self.written || !self.is_wanted(&paths::join(self.base, &written)) {
            return None;
        }
        Some(NearFile { written, slip: PathSlip::Backslashes })
    }

    /// Replaces each name in the path that does not exist by a near one that does.
    fn respelt(&self, path: &Path) -> Option<NearFile> {
        let mut place = path.ancestors().skip(1).find_map(|above| self.workspace.find_folder(above))?;
        let names: Vec<&str> = path.strip_prefix(&place.path).ok()?.iter().filter_map(|name| name.to_str()).collect();
        let mut first_slip = None;
        let mut mended = Vec::new();
        for name in &names {
            place = match self.workspace.find(&place.path.join(name)) {
                Some(exact) => exact,
                None => {
                    let (near, slip) = self.near_entry(&place, name)?;
                    first_slip.get_or_insert(slip);
                    near
                }
            };
            mended.push(place.name().to_owned());
        }
        if !(self.accepts)(&place) {
            return None;
        }
        // What stands before these names, such as `./` or `~/`, stays as it was written.
        let (mut written, mut end) = (self.written.to_owned(), self.written.len());
        for (name, meant) in names.iter().zip(&mended).rev() {
            end = self.written[..end].rfind(name)?;
            written.replace_range(end..end + name.len(), meant);
        }
        Some(NearFile { written, slip: first_slip? })
    }

    fn near_entry(&self, folder: &Place, name: &str) -> Option<(Place, PathSlip)> {
        let entries = self.workspace.entries(folder);
        // The entries are in order, and a slip seldom moves a name far. That keeps a huge folder cheap.
        let middle = entries.partition_point(|entry| entry.name() < name);
        let start = middle.saturating_sub(limits::NAMES_COMPARED / 2);
        let entries = &entries[start..entries.len().min(start + limits::NAMES_COMPARED)];
        for entry in entries {
            if entry.name().eq_ignore_ascii_case(name) {
                return Some((entry.clone(), PathSlip::Case));
            }
            if !name.is_ascii() && entry.name().nfc().eq(name.nfc()) {
                return Some((entry.clone(), PathSlip::Normalization));
            }
        }
        if let Some(entry) = entries.iter().find(|entry| paths::stem(entry.name()) == name) {
            return Some((entry.clone(), PathSlip::Extension));
        }
        if let Some(near) = nearest(name, entries.iter().map(Place::name)) {
            return Some((entries.iter().find(|entry| entry.name() == near.name)?.clone(), PathSlip::Spelling));
        }
        let has_same_stem = |entry: &&Place| {
            let stem = paths::stem(name);
            !stem.is_empty() && paths::stem(entry.name()) == stem && entry.is_file() && (self.accepts)(entry)
        };
        let synonyms = [["yml", "yaml"], ["txt", "md"], ["markdown", "md"]];
        let entry = entries.iter().filter(has_same_stem).find(|entry| {
            let is_among = |name: &str, pair: &[&str; 2]| pair.iter().any(|ending| paths::has_extension(name, ending));
            synonyms.iter().any(|pair| is_among(name, pair) && is_among(entry.name(), pair))
        })?;
        Some((entry.clone(), PathSlip::Extension))
    }

    /// The same path from a folder above, or the same name in `base` or a folder just below it.
    fn in_nearby_folder(&self) -> Option<NearFile> {
        const LEVELS_UP: usize = 4;
        const FOLDERS_BELOW: usize = 50;
        if paths::is_absolute_anywhere(self.written) || self.written.starts_with('~') {
            return None;
        }
        let base = paths::join(self.base, "");
        let name = paths::written_name(self.written.trim_end_matches(['/', '\\']));
        let repository = self.workspace.repository(&base);
        let mut guesses = Vec::new();
        for above in base.ancestors().skip(1).take(LEVELS_UP) {
            guesses.push(paths::join(above, self.written));
        }
        guesses.push(paths::join(&base, name));
        let entries = self.workspace.entries(&self.workspace.find_folder(&base)?);
        let folders = entries.iter().take(limits::NAMES_COMPARED).filter(|entry| entry.is_folder());
        for folder in folders.take(FOLDERS_BELOW) {
            guesses.push(paths::join(&folder.path, self.written));
            guesses.push(paths::join(&folder.path, name));
        }
        // What lies outside a repository is not there for everyone who checks it out.
        guesses.retain(|guess| repository.as_ref().is_none_or(|repository| guess.starts_with(repository)));
        let meant = guesses.iter().find(|guess| self.is_wanted(guess))?;

        let (levels, shared) = base.ancestors().enumerate().find(|(_, above)| meant.starts_with(above))?;
        let start = if levels == 0 && self.written.starts_with("./") { "./".to_owned() } else { "../".repeat(levels) };
        let below = paths::with_slashes(meant.strip_prefix(shared).ok()?);
        if below.is_empty() {
            return None;
        }
        Some(NearFile { written: start + &below, slip: PathSlip::OtherFolder })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::Settings;

    /// What is suggested for `written` in the folder `home`, when `file` is the only one.
    fn suggested(file: &str, written: &str) -> Option<(String, PathSlip)> {
        let root = tempfile::tempdir().unwrap();
        let (base, file) = (root.path().join("home"), root.path().join(file));
        for folder in [&base, &root.path().join(".git"), file.parent().unwrap()] {
            fs::create_dir_all(folder).unwrap();
        }
        fs::write(file, "").unwrap();
        let workspace = Workspace::new(Settings::default());
        let near = near_file(&workspace, &base, written, &paths::join(&base, written), Place::is_file)?;
        Some((near.written, near.slip))
    }

    #[test]
    fn a_misspelt_name_or_folder_is_mended_in_place() {
        let mended = Some(("./prompts/base.md".to_owned(), PathSlip::Spelling));
        assert_eq!(suggested("home/prompts/base.md", "./promts/bsae.md"), mended);
        assert_eq!(suggested("home/base.md", "base"), Some(("base.md".to_owned(), PathSlip::Extension)));
        assert_eq!(suggested("home/base.md", "other.md"), None);
    }

    #[test]
    fn the_same_name_is_found_in_a_nearby_folder() {
        assert_eq!(suggested("home/prompts/a.md", "./a.md").unwrap().0, "./prompts/a.md");
        assert_eq!(suggested("docs/a.md", "docs/a.md").unwrap().0, "../docs/a.md");
    }

    /// Other systems open these paths as they are written.
    #[cfg(target_os = "linux")]
    #[test]
    fn a_difference_that_the_eye_misses_is_named() {
        assert_eq!(suggested("home/cafe\u{301}.md", "caf\u{e9}.md").unwrap().1, PathSlip::Normalization);
        assert_eq!(suggested("home/Base.md", "base.md").unwrap().1, PathSlip::Case);
        assert_eq!(suggested("home/a/b.md", "a\\b.md"), Some(("a/b.md".to_owned(), PathSlip::Backslashes)));
    }
}
