//! Paths that Kiki refuses for their form, before it looks for a file.

use std::path::Path;

use super::Outcome;
use crate::Move;
use crate::fault::{Cause, Wording};
use crate::locale::translate;
use crate::syntax::Text;
use crate::wording::code;
use crate::{Fault, Fix, Span, Workspace, paths, rules, say};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    InHome(HomeFlaw),
    OfSource(SourceFlaw),
    InPackage(PackageFlaw),
    PromptIsNotMarkdown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HomeFlaw {
    Absolute,
    Climbs,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SourceFlaw {
    NotRelative,
    Variable,
    NotMarkdown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PackageFlaw {
    Absolute,
    Character,
    EmptySegment,
    ReservedSegment,
    SegmentEnd,
    Device,
}

pub fn override_file_flaw(path: &str) -> Option<Flaw> {
    if path.split(['/', '\\']).any(|segment| segment == "..") && !paths::is_absolute_anywhere(path) {
        return Some(Flaw::InHome(HomeFlaw::Climbs));
    }
    cognition_flaw(path)
}

pub fn cognition_flaw(path: &str) -> Option<Flaw> {
    paths::is_absolute_anywhere(path).then_some(Flaw::InHome(HomeFlaw::Absolute))
}

/// The flaw of a lease's `source`.
pub fn source_flaw(path: &str) -> Option<Flaw> {
    let starts_name = |rest: &str| rest.starts_with(|next: char| next.is_ascii_alphabetic() || "_{".contains(next));
    let flaw = if path.starts_with(['~', '/', '\\']) || scheme(path).is_some() {
        SourceFlaw::NotRelative
    } else if path.split('$').skip(1).any(starts_name) || path.matches('%').count() >= 2 {
        SourceFlaw::Variable
    } else if !paths::has_extension(path, "md") {
        SourceFlaw::NotMarkdown
    } else {
        return None;
    };
    Some(Flaw::OfSource(flaw))
}

/// The flaw of the `file` of a Recipe's slot.
pub fn prompt_file_flaw(path: &str) -> Option<Flaw> {
    package_flaw(path).or((!paths::has_extension(path, "md")).then_some(Flaw::PromptIsNotMarkdown))
}

pub fn package_flaw(path: &str) -> Option<Flaw> {
    let flaw = if paths::is_absolute_anywhere(path) {
        PackageFlaw::Absolute
    } else if path.contains(|character: char| character < ' ' || "\\:<>|\"*?".contains(character)) {
        PackageFlaw::Character
    } else {
        path.split('/').find_map(segment_flaw)?
    };
    Some(Flaw::InPackage(flaw))
}

fn segment_flaw(segment: &str) -> Option<PackageFlaw> {
    let stem = segment.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    );
    match segment {
        "" | "." | ".." => Some(PackageFlaw::EmptySegment),
        "__proto__" | "constructor" | "prototype" => Some(PackageFlaw::ReservedSegment),
        _ if segment.ends_with(['.', ' ']) => Some(PackageFlaw::SegmentEnd),
        _ => is_device.then_some(PackageFlaw::Device),
    }
}

/// Whether `text` is a URL. A scheme of one letter is a Windows drive.
pub fn is_url(text: &str) -> bool {
    scheme(text).is_some_and(|scheme| scheme.len() > 1)
}

fn scheme(text: &str) -> Option<&str> {
    let (scheme, _) = text.split_once(':')?;
    let is_scheme = scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && scheme.chars().all(|character| character.is_ascii_alphanumeric() || "+.-".contains(character));
    is_scheme.then_some(scheme)
}

/// The fault of `path`, if `flaw_of` finds one. An empty path is a fault of shape.
pub fn check(path: &Text, flaw_of: fn(&str) -> Option<Flaw>, outcome: Outcome) -> Option<Fault> {
    if path.is_empty() {
        return None;
    }
    let cause = Malformed { path: path.clone(), flaw: flaw_of(path)?, flaw_of, outcome };
    Some(Fault::new(&rules::INVALID_PATH, path.span, cause))
}

#[derive(Debug)]
struct Malformed {
    path: Text,
    flaw: Flaw,
    flaw_of: fn(&str) -> Option<Flaw>,
    outcome: Outcome,
}

impl Cause for Malformed {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let wording = Wording::new(self.what_is_wrong());
        let document = workspace.document(span.file);
        match self.flaw {
            Flaw::InHome(_) => {
                let fix = self.relative_to_home(workspace, &document.path);
                wording.and(say!("Write the path from the Kiki home down to the file.")).fix(fix)
            }
            Flaw::OfSource(_) => wording.and(say!("Write the path of a private profile, from this file's folder.")),
            Flaw::PromptIsNotMarkdown => {
                let file = document.path.with_file_name(&*self.path);
                wording.and(say!("Rename the file.")).moves([Move::to_extension(&file, "md")])
            }
            Flaw::InPackage(_) => match self.tidied(workspace, &document.path) {
                Some(tidy) => {
                    let fix = self.path.replace_with(&tidy).safe_if(true);
                    wording.and(say!("Write {path}.", path = code(&tidy))).fix(fix)
                }
                None => wording.and(say!("Write a plain path from the manifest's folder down to the file.")),
            },
        }
    }
}

impl Malformed {
    fn what_is_wrong(&self) -> String {
        let (path, outcome) = (code(&self.path), translate(self.outcome));
        match self.flaw {
            Flaw::InHome(HomeFlaw::Absolute) | Flaw::InPackage(PackageFlaw::Absolute) => {
                say!("{path} is absolute, so {outcome}.", path, outcome)
            }
            Flaw::InHome(HomeFlaw::Climbs) => say!("{path} holds `..`, so {outcome}.", path, outcome),
            Flaw::OfSource(SourceFlaw::NotRelative) => {
                say!("{path} is not a relative path, so {outcome}.", path, outcome)
            }
            Flaw::OfSource(SourceFlaw::Variable) => say!("{path} holds a variable, so {outcome}.", path, outcome),
            Flaw::OfSource(SourceFlaw::NotMarkdown) | Flaw::PromptIsNotMarkdown => {
                say!("{path} does not end in `.md`, so {outcome}.", path, outcome)
            }
            Flaw::InPackage(PackageFlaw::Character) => {
                say!("{path} holds a backslash, a control character or one of `:<>|\"*?`, so {outcome}.", path, outcome)
            }
            Flaw::InPackage(PackageFlaw::EmptySegment) => {
                say!("{path} has an empty, `.` or `..` segment, so {outcome}.", path, outcome)
            }
            Flaw::InPackage(PackageFlaw::ReservedSegment) => {
                say!("{path} has a segment with a reserved name, so {outcome}.", path, outcome)
            }
            Flaw::InPackage(PackageFlaw::SegmentEnd) => {
                say!("{path} has a segment that ends in a dot or a space, so {outcome}.", path, outcome)
            }
            Flaw::InPackage(PackageFlaw::Device) => {
                say!("{path} has a segment named like a Windows device, so {outcome}.", path, outcome)
            }
        }
    }

    /// The same file of the package, written as Kiki wants it.
    fn tidied(&self, workspace: &Workspace, manifest: &Path) -> Option<String> {
        let segments: Vec<&str> =
            self.path.split(['/', '\\']).filter(|segment| !matches!(*segment, "" | ".")).collect();
        let tidy = segments.join("/");
        if (self.flaw_of)(&tidy).is_some() || paths::is_absolute_anywhere(&self.path) {
            return None;
        }
        workspace.find(&manifest.parent()?.join(&tidy))?;
        Some(tidy)
    }

    /// The fix for a path that does lead to a file in the user's home.
    fn relative_to_home(&self, workspace: &Workspace, written_in: &Path) -> Option<Fix> {
        let home = workspace.find_folder(&workspace.settings.home(crate::Host::Kiki)?)?;
        let file = workspace.find(&paths::join(written_in.parent()?, self.path.replace('\\', "/")))?;
        let relative = paths::with_slashes(file.real.strip_prefix(&home.real).ok()?);
        file.is_file().then(|| self.path.replace_with(&relative))
    }
}
