//! Skills that lose their name to another in their scope.

use std::path::Path;

use super::skill::{Outcome, Skill};
use crate::hosts::family::layout::Root;
use crate::hosts::family::names::Clash;
use crate::hosts::family::repeats;
use crate::hosts::family::roster::Roster;
use crate::{Fault, rules};

pub fn check(judged: &[&Skill], skills: &Roster<Skill>, roots: &[Root]) -> Vec<Fault> {
    let mut clashes = Vec::new();
    for &loser in judged {
        let Outcome::LosesName(winner) = loser.outcome else { continue };
        let winner = &skills.all()[winner];
        // Installers put a copy into every tool's folder, and the one in a shared folder serves the other tools.
        if winner.root == loser.root || !roots[loser.root].is_shared() {
            clashes.push((loser, winner));
        }
    }
    let causes: Vec<_> = clashes.iter().map(|(loser, winner)| cause(loser, winner)).collect();
    let mut faults = Vec::new();
    for ((loser, winner), occurrence) in clashes.into_iter().zip(repeats::fold(&causes)) {
        let name = loser.name.text.clone();
        let clash = Clash { host: loser.kind.host, name, winner: winner.name.span, others: occurrence.others };
        faults.push(Fault::new(&rules::NAME_CLASH, loser.name.span, clash).with_severity(occurrence.severity));
    }
    faults
}

/// The two folders, where one repeats the skills of the other. Within one folder, each clash is a cause of its own.
fn cause<'a>(loser: &'a Skill, winner: &'a Skill) -> [&'a Path; 2] {
    let group = |skill: &'a Skill| skill.place.parent().parent().unwrap_or(skill.place.parent());
    if group(loser) == group(winner) { [&loser.place.path, &winner.place.path] } else { [group(loser), group(winner)] }
}
