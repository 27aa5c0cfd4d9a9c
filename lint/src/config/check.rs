//! The mistakes in a `promptls.toml`.

use super::{Config, KIND};
use crate::fault::Verdict;
use crate::syntax::Text;
use crate::wording::{all_of, code};
use crate::{Cause, Document, Fault, Settings, Span, Wording, Workspace, paths, rules, say, shape};

/// Why a file is no registry. Only its host can tell.
pub type RegistryFault = fn(&Document, &Settings) -> Option<String>;

/// The keys that are applied once for a whole run.
const RUN_KEYS: &[&str] = &["hosts", "homes", "registry", "extra"];

#[derive(Debug)]
enum Mistake {
    BadPattern(Text),
    LostHome(Text),
    LostRegistry(Text),
    /// With its host's sentences about it.
    BadRegistry(String),
}

pub fn file(workspace: &Workspace, document: &Document, registry_fault: RegistryFault) -> Verdict {
    let (config, settings) = (Config::of(document), &workspace.settings);
    let find = |written: &Text| workspace.find(&settings.expand(&config.folder, written)?);
    let mut faults = shape::verdict(document, &KIND).faults.clone();
    for pattern in &config.bad_patterns {
        faults.push(Fault::new(&rules::INVALID_VALUE, pattern.span, Mistake::BadPattern(pattern.clone())));
    }
    for (_, written) in config.homes() {
        // A home outside the project is on a developer's machine, and may be absent in CI.
        let is_outside = written.starts_with('~') || written.starts_with("..") || paths::is_absolute_anywhere(written);
        if !is_outside && find(written).is_none() {
            faults.push(Fault::new(&rules::MISSING_FILE, written.span, Mistake::LostHome(written.clone())));
        }
    }
    if let Some(written) = config.root.text("registry") {
        match find(written).map(|place| registry_fault(&workspace.read(&place), settings)) {
            None => faults.push(Fault::new(&rules::MISSING_FILE, written.span, Mistake::LostRegistry(written.clone()))),
            Some(Some(why)) => faults.push(Fault::new(&rules::INVALID_VALUE, written.span, Mistake::BadRegistry(why))),
            Some(None) => {}
        }
    }

    let mut verdict = Verdict::from(faults);
    let run_keys: Vec<_> = RUN_KEYS.iter().filter(|key| config.root.get(key).is_some()).collect();
    if !run_keys.is_empty() && settings.promptls_toml.as_deref() != Some(&document.path) {
        let (file, keys) = (code(settings.show(&document.path)), all_of(run_keys));
        verdict
            .skip(document.id, say!("{file} sets {keys}, which only a check of its own folder applies.", file, keys));
    }
    verdict
}

impl Cause for Mistake {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        Wording::new(match self {
            Mistake::BadPattern(pattern) => say!(
                "{pattern} is not a pattern, so promptls cannot apply it. Write it as in `.gitignore`, with `/` between folders.",
                pattern = code(pattern)
            ),
            Mistake::LostHome(path) => {
                say!("{path} does not exist, so promptls cannot check this home. Correct the path.", path = code(path))
            }
            Mistake::LostRegistry(path) => say!(
                "{path} does not exist, so promptls uses its bundled registry. Write it with `promptls registry sync`.",
                path = code(path)
            ),
            Mistake::BadRegistry(why) => why.clone(),
        })
    }
}
