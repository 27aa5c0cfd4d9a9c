//! Personas: `<home>/personas/<id>/persona.md`, with an optional `examples.md` beside it.

use arcstr::Substr;
use promptls_schemas::kiki::PERSONA;
use promptls_schemas::kiki::persona::{EXAMPLES_BYTES, FILE_BYTES, ID};
use rustc_hash::FxHashMap;

use super::lookup::size_of_file;
use super::profile::body_facts;
use crate::syntax::{self, Table};
use crate::workspace::{Place, parallel_map};
use crate::{FileId, Workspace, paths, shape};

#[derive(Default)]
pub struct Personas {
    pub all: Vec<Persona>,
    by_id: FxHashMap<Substr, usize>,
    by_file: FxHashMap<FileId, usize>,
}

pub struct Persona {
    /// The name of its folder.
    pub id: Substr,
    pub file: FileId,
    /// Its frontmatter.
    pub table: Table,
    pub examples: Option<FileId>,
    pub fate: PersonaFate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PersonaFate {
    Loaded,
    Refused,
    /// One of its files passes this many bytes.
    TooLarge {
        file: FileId,
        most: usize,
    },
    /// Its folder's name is no id, so Kiki never looks inside.
    NotAnId,
    /// It is a file straight in `personas`.
    WithoutFolder,
    /// It lies in a project.
    OutsideHome,
}

impl Personas {
    /// Kiki reads the personas in `homes`, and not those in `others`.
    pub fn load(workspace: &Workspace, homes: &[Place], others: &[Place]) -> Personas {
        let mut personas = Personas::default();
        for owner in homes.iter().chain(others) {
            let Some(root) = workspace.find_folder(&owner.path.join("personas")) else { continue };
            let is_home = homes.contains(owner);
            let read = parallel_map(&workspace.entries(&root), |folder| Persona::read(workspace, folder, is_home));
            for persona in read.into_iter().flatten() {
                if is_home {
                    personas.by_id.entry(persona.id.clone()).or_insert(personas.all.len());
                }
                personas.by_file.entry(persona.file).or_insert(personas.all.len());
                personas.all.push(persona);
            }
        }
        personas
    }

    pub fn find(&self, id: &str) -> Option<&Persona> {
        Some(&self.all[*self.by_id.get(id)?])
    }

    pub fn in_file(&self, file: FileId) -> Option<&Persona> {
        Some(&self.all[*self.by_file.get(&file)?])
    }
}

impl Persona {
    fn read(workspace: &Workspace, folder: &Place, is_in_home: bool) -> Option<Persona> {
        if folder.name().starts_with('.') {
            return None;
        }
        if !folder.is_folder() {
            return Persona::without_folder(workspace, folder);
        }
        let document = workspace.read_path(&folder.path.join("persona.md"))?;
        let examples = workspace.read_path(&folder.path.join("examples.md"));
        let fate = if !is_in_home {
            PersonaFate::OutsideHome
        } else if !(ID.test)(folder.name()) {
            PersonaFate::NotAnId
        } else if size_of_file(&document) > FILE_BYTES {
            PersonaFate::TooLarge { file: document.id, most: FILE_BYTES }
        } else if let Some(examples) = examples.as_ref().filter(|examples| size_of_file(examples) > EXAMPLES_BYTES) {
            PersonaFate::TooLarge { file: examples.id, most: EXAMPLES_BYTES }
        } else if shape::frontmatter_verdict(&document, &PERSONA).refuses_file()
            || body_facts(&document, &PERSONA).is_refused
        {
            PersonaFate::Refused
        } else {
            PersonaFate::Loaded
        };
        Some(Persona {
            id: folder.name().into(),
            file: document.id,
            table: syntax::parse(&document, PERSONA.syntax).table(),
            examples: examples.map(|examples| examples.id),
            fate,
        })
    }

    /// A Markdown file that has no frontmatter, such as a README, was not meant as a persona.
    fn without_folder(workspace: &Workspace, file: &Place) -> Option<Persona> {
        let document = paths::has_extension(file.name(), "md").then(|| workspace.read(file))?;
        let table = syntax::parse(&document, PERSONA.syntax).table();
        let (id, fate) = (file.name().into(), PersonaFate::WithoutFolder);
        (!table.entries.is_empty()).then_some(Persona { id, file: document.id, table, examples: None, fate })
    }

    pub fn loads(&self) -> bool {
        self.fate == PersonaFate::Loaded
    }

    /// Whether Kiki opens its files.
    pub fn is_read(&self) -> bool {
        !matches!(self.fate, PersonaFate::NotAnId | PersonaFate::WithoutFolder | PersonaFate::OutsideHome)
    }
}
