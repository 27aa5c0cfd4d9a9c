//! Routes: where they lie, the keys that repeat their place, and whether Kiki reads them at all.

use promptls_schemas::kiki::ROUTE;

use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::family::names;
use crate::hosts::kiki::config::Switch;
use crate::hosts::kiki::form;
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::keys::trimmed;
use crate::hosts::kiki::profile::{Route, RouteFate};
use crate::locale::translate;
use crate::syntax::Text;
use crate::wording::code;
use crate::{Fault, Fix, Host, Span, Workspace, rules, say};

/// The routes that Kiki reads and that are reported on.
pub fn judged(home: &Home) -> impl Iterator<Item = &Route> {
    let is_read = |route: &&Route| home.config.reads_routes() && route.fate != RouteFate::Misplaced;
    home.profiles.routes.iter().filter(|route| route.standing.is_judged).filter(is_read)
}

pub fn check(workspace: &Workspace, home: &Home) -> Verdict {
    let mut faults = Vec::new();
    for route in home.profiles.routes.iter().filter(|route| route.standing.is_judged) {
        let document = workspace.document(route.file);
        let never_loaded = |cause| Fault::new(&rules::NEVER_LOADED, document.first_line(), cause);
        if route.fate == RouteFate::Misplaced {
            faults.push(never_loaded(RouteFault::Misplaced));
        } else if let Some(switch) = home.config.routes_off_by {
            faults.push(never_loaded(RouteFault::SwitchedOff(switch)));
        } else {
            faults.extend(form::frontmatter::faults(&document, &ROUTE));
            faults.extend(check_place(route));
        }
    }
    faults.into()
}

fn check_place(route: &Route) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (key, expected) in [("id", &route.id), ("profile", &route.profile)] {
        if let Some(written) = trimmed(&route.table, key).filter(|written| written.value != *expected) {
            let (span, expected) = (written.span, expected.to_string());
            faults.push(Fault::new(&rules::INVALID_VALUE, span, RouteFault::NotItsPlace { key, written, expected }));
        }
    }
    let Some(id) = trimmed(&route.table, "id").filter(|id| id.value == route.id) else { return faults };
    if !route.has_valid_name() {
        faults.push(Fault::new(&rules::INVALID_VALUE, id.span, RouteFault::Name(route.name().to_owned())));
    }
    if let RouteFate::LosesId(winner) = route.fate {
        faults.extend(names::clash(Host::Kiki, &id, id.span, winner));
    }
    faults
}

#[derive(Debug)]
enum RouteFault {
    Misplaced,
    SwitchedOff(Switch),
    NotItsPlace { key: &'static str, written: Text, expected: String },
    Name(String),
}

impl Cause for RouteFault {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let outcome = translate(ROUTE.refusal);
        match self {
            RouteFault::Misplaced => {
                Wording::new(say!("Kiki reads routes only at `.routes/<profile>/<route>.md`. Move this file there."))
            }
            RouteFault::SwitchedOff(Switch::Key(switch)) => Wording::new(say!(
                "Routes are switched off in `[experimental]`, so Kiki never reads this file. Switch them on, or remove it."
            ))
            .label(*switch, say!("switched off here"))
            .fix(Fix::guess(say!("Switch routes on"), *switch, "true")),
            RouteFault::SwitchedOff(Switch::Variable(variable)) => Wording::new(say!(
                "Routes are switched off by {variable}, so Kiki never reads this file. Switch them on, or remove it.",
                variable = code(variable)
            )),
            RouteFault::NotItsPlace { key, written, expected } => Wording::new(say!(
                "{key} must be {expected} to match this file's place, so {outcome}. Change one or the other.",
                key = code(key),
                expected = code(expected),
                outcome
            ))
            .fix(written.replace_with(expected)),
            RouteFault::Name(name) => Wording::new(say!(
                "The route's name {name} must be lower-case words joined by `-` or `.`, so {outcome}. Rename the file and the id.",
                name = code(name),
                outcome
            )),
        }
    }
}
