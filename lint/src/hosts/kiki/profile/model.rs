//! One profile, as Kiki has loaded it.

use std::sync::Arc;

use arcstr::Substr;
use promptls_schemas::FileKind;
use promptls_schemas::kiki::vocabulary::NATIVE;

use crate::hosts::family::names::Name;
use crate::hosts::family::roster::Contender;
use crate::hosts::family::scope::Standing;
use crate::hosts::kiki::keys;
use crate::hosts::kiki::lookup::DeadEnd;
use crate::hosts::kiki::overrides::Layer;
use crate::hosts::kiki::recipe::{BoundRecipe, Unresolved};
use crate::locale::translate;
use crate::syntax::{Table, Text};
use crate::workspace::Place;
use crate::{FileId, Span, phrase};

pub struct Profile {
    pub name: Substr,
    /// `None` for a built-in profile.
    pub definition: Option<Definition>,
    pub standing: Standing,
    pub fate: Fate,
    /// It lies in `agents/builtin/`, where Kiki installs its own profiles.
    pub is_shipped_copy: bool,
    /// What the profiles that it inherits from add, then what it adds itself.
    pub stack: Vec<Arc<ProfileLayer>>,
    pub recipe: Option<BoundRecipe>,
    /// Why its `recipe` gives no package, if it does not.
    pub unresolved_recipe: Option<Box<Unresolved>>,
    /// Its own, then those that it inherits.
    pub leases: Vec<Lease>,
}

/// The file that a profile is written in.
pub struct Definition {
    pub name: Name,
    pub place: Place,
    pub kind: &'static FileKind,
    /// The agents folder that it was found in, as an index into `Profiles::roots`.
    pub root: Option<usize>,
    /// What makes its body replace the whole prompt: the mode, or the frontmatter's start if there is none.
    pub replacing: Option<Span>,
    /// The mode that makes it inherit.
    pub inherits: Option<Span>,
}

/// What Kiki does with a profile, whatever higher scopes hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Offered,
    /// Kiki's parser refuses the file. Faults in its fields do not count: they show only when an agent starts.
    Refused,
    /// An earlier file in its scope has the name, which is written at this span.
    LosesName(Span),
    /// It inherits, and no lower scope has its name.
    HasNoBase,
    Disabled,
    /// Only a lease's `source` names it.
    LeaseOnly,
}

/// What one file adds to the chain.
pub struct ProfileLayer {
    pub file: FileId,
    /// Its frontmatter.
    pub table: Table,
    pub is_system: bool,
    pub layer: Option<Arc<Layer>>,
    pub entries: Vec<ModelEntry>,
}

/// An entry of `model_profiles`.
#[derive(Clone)]
pub struct ModelEntry {
    pub alias: Text,
    pub table: Table,
    pub layer: Option<Arc<Layer>>,
    pub model: Option<usize>,
    /// The alias of an earlier entry for the same model.
    pub earlier: Option<Span>,
    /// It is the first for its model, and that model may exist.
    pub applies: bool,
}

/// A mapping in `allowed_subagents`.
#[derive(Clone)]
pub struct Lease {
    pub name: Text,
    pub table: Table,
    pub source: Option<Text>,
    /// The profile that `source` names, as an index into `Profiles::all`.
    pub child: Option<usize>,
    /// Why `source` names no file, if it does not.
    pub dead_end: Option<Box<DeadEnd>>,
    pub entries: Vec<ModelEntry>,
    pub replaces_entries: bool,
}

impl Profile {
    /// What its own file adds. A built-in profile has none.
    pub fn own(&self) -> Option<&ProfileLayer> {
        self.stack.last().map(|own| &**own)
    }

    /// The leases that are written in its own file.
    pub fn own_leases(&self) -> impl Iterator<Item = &Lease> {
        let file = self.own().map(|own| own.file);
        self.leases.iter().filter(move |lease| Some(lease.name.span.file) == file)
    }

    /// The blocks of overrides that are written in its own file.
    pub fn own_layers(&self) -> impl Iterator<Item = &Layer> {
        let own = self.own().into_iter();
        let entries =
            own.clone().flat_map(|own| &own.entries).chain(self.own_leases().flat_map(|lease| &lease.entries));
        own.flat_map(|own| &own.layer).chain(entries.flat_map(|entry| &entry.layer)).map(|layer| &**layer)
    }

    pub fn frontmatter(&self) -> Option<&Table> {
        Some(&self.own()?.table)
    }

    /// Its name, or the start of its file.
    pub fn span(&self) -> Option<Span> {
        Some(self.definition.as_ref()?.name.span)
    }

    pub fn place(&self) -> Option<&Place> {
        Some(&self.definition.as_ref()?.place)
    }

    pub fn executor(&self) -> &str {
        self.frontmatter().map_or(NATIVE, keys::executor)
    }

    pub fn is_native(&self) -> bool {
        self.executor() == NATIVE
    }

    /// The value of its `recipe`. An external executor takes none.
    pub fn written_recipe(&self) -> Option<Text> {
        keys::trimmed(self.frontmatter()?, "recipe").filter(|_| self.is_native())
    }

    pub fn is_system(&self) -> bool {
        self.own().is_some_and(|own| own.is_system)
    }

    pub fn is_main(&self) -> bool {
        self.frontmatter().and_then(|keys| keys.bool("main")).unwrap_or(self.name == "agent")
    }

    pub fn is_offered(&self) -> bool {
        self.fate == Fate::Offered
    }

    /// Whether Kiki skips its file.
    pub fn is_refused(&self) -> bool {
        matches!(self.fate, Fate::Refused | Fate::HasNoBase)
    }

    /// Why Kiki does not offer it by name, in a sentence.
    pub fn why_passed_over(&self) -> Option<String> {
        self.passed_over().map(|reason| translate(reason).to_owned())
    }

    /// The place that makes its body replace the whole prompt.
    pub fn replacing(&self) -> Option<Span> {
        self.definition.as_ref()?.replacing
    }

    pub fn replaces_prompt(&self) -> bool {
        self.replacing().is_some()
    }
}

impl Contender for Profile {
    fn key(&self) -> Substr {
        self.name.clone()
    }

    fn span(&self) -> Option<Span> {
        Profile::span(self)
    }

    fn standing(&self) -> Standing {
        self.standing
    }

    fn passed_over(&self) -> Option<&'static str> {
        match self.fate {
            Fate::Offered => None,
            Fate::Refused => Some(phrase!("It has errors.")),
            Fate::LosesName(_) => Some(phrase!("An earlier file in its scope has the name.")),
            Fate::HasNoBase => Some(phrase!("It inherits, and no lower scope has its name.")),
            Fate::Disabled => Some(phrase!("It is listed in `disabled_named_profiles`.")),
            Fate::LeaseOnly => Some(phrase!("Only a lease can start it.")),
        }
    }
}
