//! Personas: where they lie, how large they are, and their keys.

use std::path::Path;

use promptls_schemas::kiki::PERSONA;
use promptls_schemas::kiki::persona::ID;

use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::persona::PersonaFate;
use crate::locale::translate;
use crate::wording::code;
use crate::{Fault, Host, Move, Span, Workspace, paths, rules, say, shape};

pub fn check(workspace: &Workspace, home: &Home) -> Verdict {
    let mut faults = Vec::new();
    for persona in &home.personas.all {
        let document = workspace.document(persona.file);
        let never_loaded = |cause| Fault::new(&rules::NEVER_LOADED, document.first_line(), cause);
        match persona.fate {
            PersonaFate::NotAnId => faults.push(never_loaded(PersonaFault::NotAnId(persona.id.to_string()))),
            PersonaFate::WithoutFolder => faults.push(never_loaded(PersonaFault::WithoutFolder)),
            PersonaFate::OutsideHome => faults.push(never_loaded(PersonaFault::OutsideHome)),
            PersonaFate::TooLarge { file, most } => {
                let start = workspace.document(file).span(0..0);
                faults.push(Fault::new(&rules::LIMIT_EXCEEDED, start, PersonaFault::TooLarge { most }));
            }
            PersonaFate::Loaded | PersonaFate::Refused => {
                faults.extend_from_slice(&shape::frontmatter_verdict(&document, &PERSONA).faults);
            }
        }
    }
    faults.into()
}

#[derive(Debug)]
enum PersonaFault {
    NotAnId(String),
    WithoutFolder,
    OutsideHome,
    TooLarge { most: usize },
}

impl Cause for PersonaFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        Wording::new(match self {
            PersonaFault::NotAnId(folder) => say!(
                "Kiki never looks into {folder}, because a persona's folder must be named in {expected}. Rename the folder.",
                folder = code(folder),
                expected = translate(ID.expected)
            ),
            PersonaFault::WithoutFolder => {
                say!("Kiki reads a persona only from `personas/ID/persona.md` in its home. Move this file there.")
            }
            PersonaFault::OutsideHome => {
                say!("Kiki reads personas only from its home, never from a project. Move this folder there.")
            }
            PersonaFault::TooLarge { most } => say!(
                "This file has more than {most} bytes, so {outcome}. Shorten it.",
                most,
                outcome = translate(PERSONA.refusal)
            ),
        })
        .moves(self.moved(workspace, &workspace.document(span.file).path))
    }
}

impl PersonaFault {
    fn moved(&self, workspace: &Workspace, file: &Path) -> Option<Move> {
        let folder = file.parent()?;
        match self {
            PersonaFault::NotAnId(name) => Some(Move::renaming(folder, &as_id(name)?)),
            PersonaFault::WithoutFolder => {
                let id = as_id(paths::stem(paths::name(file))).filter(|id| id != "persona")?;
                Some(Move { from: file.to_owned(), to: folder.join(id).join("persona.md") })
            }
            PersonaFault::OutsideHome => {
                Some(Move::into_folder(folder, &workspace.settings.home(Host::Kiki)?.join("personas")))
            }
            PersonaFault::TooLarge { .. } => None,
        }
    }
}

/// `Post_Clerk` as `post-clerk`. A name in another script has no such spelling.
fn as_id(name: &str) -> Option<String> {
    let words: Vec<&str> = name.split(['_', '-', ' ', '.']).filter(|word| !word.is_empty()).collect();
    Some(words.join("-").to_ascii_lowercase()).filter(|id| (ID.test)(id))
}
