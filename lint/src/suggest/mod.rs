//! What was probably meant by a name or a path that does not exist.

mod files;
mod index;

pub use files::{NearFile, PathSlip, near_file};
pub use index::KnownNames;

use crate::wording::code;
use crate::{limits, say};

/// A known name that an unknown one is probably a slip for.
#[derive(Clone, Debug, PartialEq)]
pub struct Near {
    pub name: String,
    /// They differ only in case and separators, and no other name does, so there is no doubt about what was meant.
    pub is_certain: bool,
}

/// For a short, fixed list. Names that users define go into [`KnownNames`].
pub fn nearest<T: AsRef<str>>(written: &str, known: impl IntoIterator<Item = T>) -> Option<Near> {
    let wanted = Wanted::new(written)?;
    let mut candidates = Vec::new();
    for name in known.into_iter().take(limits::NAMES_COMPARED) {
        let name = name.as_ref();
        if name != written && wanted.may_be_near(name) {
            let distance = strsim::osa_distance(&wanted.letters, &letters(name).collect::<String>());
            candidates.push((distance, name.to_owned()));
        }
    }
    wanted.choose(candidates)
}

pub fn did_you_mean(near: Option<&Near>) -> Option<String> {
    Some(say!("Did you mean {name}?", name = code(&near?.name)))
}

/// An unknown name, prepared for comparison.
struct Wanted<'a> {
    written: &'a str,
    letters: String,
    /// The most edits that still count as a slip.
    most_edits: usize,
    letter_counts: [i32; 32],
}

impl Wanted<'_> {
    fn new(written: &str) -> Option<Wanted<'_>> {
        const LONGEST: usize = 200;
        if written.len() > LONGEST {
            return None;
        }
        let letters: String = letters(written).collect();
        let most_edits = match letters.chars().count() {
            0..=2 => 0,
            3..=7 => 1,
            8..=15 => 2,
            _ => 3,
        };
        let mut letter_counts = [0; 32];
        for letter in letters.chars() {
            letter_counts[letter as usize % 32] += 1;
        }
        Some(Wanted { written, letters, most_edits, letter_counts })
    }

    /// An edit changes at most two letter counts, which rules out most names far faster than their distance does.
    fn may_be_near(&self, name: &str) -> bool {
        let mut difference = self.letter_counts;
        for letter in letters(name) {
            difference[letter as usize % 32] -= 1;
        }
        difference.iter().map(|count| count.unsigned_abs() as usize).sum::<usize>() <= 2 * self.most_edits
    }

    /// The best of `candidates`, each of which has its distance. Of two as near, the first in order wins.
    fn choose(&self, mut candidates: Vec<(usize, String)>) -> Option<Near> {
        candidates.sort();
        candidates.dedup();
        let is_alone = candidates.iter().filter(|(distance, _)| *distance == 0).count() == 1;
        let (distance, name) = candidates.into_iter().next()?;
        if distance > self.most_edits {
            return None;
        }
        // `v1.10` and `v11.0` have the same letters, and are different things.
        let is_certain = is_alone && numbers(&name).eq(numbers(self.written));
        Some(Near { name, is_certain })
    }
}

/// A name without its case and separators.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|letter| !matches!(letter, '_' | '-' | '.' | ' ')).map(|letter| letter.to_ascii_lowercase())
}

fn numbers(name: &str) -> impl Iterator<Item = &str> {
    name.split(|character: char| !character.is_ascii_digit()).filter(|number| !number.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn near(name: &str, is_certain: bool) -> Option<Near> {
        Some(Near { name: name.to_owned(), is_certain })
    }

    #[test]
    fn only_case_and_separators_leave_no_doubt() {
        let known = ["model_alias", "tools"];
        assert_eq!(nearest("modelAlias", known), near("model_alias", true));
        assert_eq!(nearest("tolos", known), near("tools", false));
        assert_eq!(nearest("color", known), None);
    }

    #[test]
    fn two_names_with_the_same_letters_leave_a_doubt() {
        assert_eq!(nearest("teamlead", ["team_lead", "TeamLead"]), near("TeamLead", false));
        assert_eq!(nearest("gpt-41", ["gpt-4.1"]), near("gpt-4.1", false));
    }
}
