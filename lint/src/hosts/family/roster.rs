//! Who keeps a name: the first valid file within a scope, and the highest scope among them.

use arcstr::Substr;
use rustc_hash::FxHashMap;

use super::scope::{Scope, Standing};
use crate::explain::{Explanation, Link, Status};
use crate::locale::translate;
use crate::{FileId, Span, Workspace};

/// An agent, profile or skill that asks for a name.
pub trait Contender {
    /// The name, as the host compares names.
    fn key(&self) -> Substr;

    /// Where the name is written. What is built in has no place.
    fn span(&self) -> Option<Span>;

    fn standing(&self) -> Standing;

    /// Why the host gives it no name whatever its rivals are, as a `phrase!`.
    fn passed_over(&self) -> Option<&'static str>;

    /// The lowest wins.
    fn rank(&self) -> u8 {
        self.standing().scope as u8
    }
}

/// Contenders in the order in which the host reads them.
pub struct Roster<T> {
    all: Vec<T>,
    by_key: FxHashMap<Substr, Vec<usize>>,
    by_file: FxHashMap<FileId, usize>,
}

impl<T> Default for Roster<T> {
    fn default() -> Roster<T> {
        Roster { all: Vec::new(), by_key: FxHashMap::default(), by_file: FxHashMap::default() }
    }
}

impl<T: Contender> Roster<T> {
    /// Returns its index in [`Roster::all`].
    pub fn push(&mut self, contender: T) -> usize {
        let index = self.all.len();
        self.by_key.entry(contender.key()).or_default().push(index);
        if let Some(span) = contender.span() {
            self.by_file.entry(span.file).or_insert(index);
        }
        self.all.push(contender);
        index
    }

    pub fn all(&self) -> &[T] {
        &self.all
    }

    /// A contender's key and file must stay as they are.
    pub fn all_mut(&mut self) -> &mut [T] {
        &mut self.all
    }

    pub fn index_of_file(&self, file: FileId) -> Option<usize> {
        self.by_file.get(&file).copied()
    }

    pub fn in_file(&self, file: FileId) -> Option<&T> {
        Some(&self.all[self.index_of_file(file)?])
    }

    pub fn indexes_of(&self, key: &str) -> &[usize] {
        self.by_key.get(key).map_or(&[], Vec::as_slice)
    }

    /// All that ask for `key`, in any project.
    pub fn named(&self, key: &str) -> impl Iterator<Item = &T> + use<'_, T> {
        self.indexes_of(key).iter().map(|&index| &self.all[index])
    }

    fn seen_from(&self, key: &str, project: Option<usize>) -> impl Iterator<Item = &T> + use<'_, T> {
        self.named(key).filter(move |rival| rival.standing().is_seen_from(project))
    }

    /// Those that could have `key` in `project`, from the highest.
    pub fn rivals(&self, key: &str, project: Option<usize>) -> Vec<&T> {
        let mut rivals: Vec<&T> = self.seen_from(key, project).collect();
        rivals.sort_by_key(|rival| rival.rank());
        rivals
    }

    /// The one that has `key` in `project`.
    pub fn holder(&self, key: &str, project: Option<usize>) -> Option<&T> {
        self.seen_from(key, project).filter(|rival| rival.passed_over().is_none()).min_by_key(|rival| rival.rank())
    }

    /// The holder; failing that, one that would have `key` if the host did not pass over it.
    pub fn find(&self, key: &str, project: Option<usize>) -> Option<&T> {
        self.seen_from(key, project).min_by_key(|rival| (rival.passed_over().is_some(), rival.rank()))
    }

    /// The holder of each name in `project`, in the order in which the names were first asked for.
    pub fn holders(&self, project: Option<usize>) -> Vec<&T> {
        let mut names: Vec<(&Substr, &Vec<usize>)> = self.by_key.iter().collect();
        names.sort_unstable_by_key(|(_, indexes)| indexes[0]);
        names.into_iter().filter_map(|(key, _)| self.holder(key, project)).collect()
    }

    /// The file that has already taken `key` in the scope of `standing`. Ask this before pushing a later one.
    pub fn taken_in_scope(&self, key: &str, standing: Standing) -> Option<&T> {
        // Each explicit file is named on a command line of its own.
        if standing.scope == Scope::Explicit {
            return None;
        }
        self.named(key).find(|rival| {
            let theirs = rival.standing();
            theirs.scope == standing.scope && theirs.project == standing.project && rival.passed_over().is_none()
        })
    }

    /// The chain of those that could have `key` in `project`, under an answer with `name` and `summary`.
    pub fn explain(
        &self,
        workspace: &Workspace,
        key: &str,
        project: Option<usize>,
        summary: String,
    ) -> Option<Explanation> {
        let rivals = self.rivals(key, project);
        if rivals.is_empty() {
            return None;
        }
        let mut answer = Explanation { name: key.to_owned(), summary, status: Status::Inactive, ..Default::default() };
        for rival in rivals {
            let status = if rival.passed_over().is_some() {
                Status::Inactive
            } else if answer.status == Status::Effective {
                Status::Shadowed
            } else {
                answer.status = Status::Effective;
                answer.value = rival.span().map(|span| workspace.settings.show(&workspace.document(span.file).path));
                Status::Effective
            };
            let scope = rival.standing().scope;
            answer.chain.push(Link {
                surface: scope.id(),
                label: scope.title(),
                status,
                reason: rival.passed_over().map(|reason| translate(reason).to_owned()),
                span: rival.span(),
                ..Link::default()
            });
        }
        answer.chain.reverse();
        Some(answer)
    }
}
