//! Applies a Recipe's options to its slots.

use promptls_schemas::kiki::RECIPE;
use promptls_schemas::kiki::recipe::ID;
use rustc_hash::FxHashMap;

use super::declaration::{Declaration, Patch, RecipeOption, Source};
use super::sections;
use crate::syntax::Text;
use crate::wording::{Near, code, listing, nearest, suggestion};
use crate::{Finding, Position, Span, rules};

/// The value of each option that a package declares.
#[derive(Clone)]
pub struct Choices<'a>(FxHashMap<&'a str, bool>);

impl<'a> Choices<'a> {
    /// The defaults, with `chosen` laid over them. An undeclared choice is ignored.
    pub fn new<'c>(declaration: &'a Declaration, chosen: impl IntoIterator<Item = (&'c str, bool)>) -> Choices<'a> {
        let mut values: FxHashMap<&str, bool> =
            declaration.options.iter().map(|option| (&*option.id, option.default)).collect();
        for (id, value) in chosen {
            values.get_mut(id).into_iter().for_each(|slot| *slot = value);
        }
        Choices(values)
    }

    fn is_on(&self, id: &str) -> bool {
        self.0.get(id) == Some(&true)
    }
}

/// Why a slot has no text.
pub enum Failure {
    /// A file or an ancestor that it needs could not be read.
    Unknown,
    Sections(Vec<Finding>),
}

impl Declaration {
    /// The text that `position` gets in `slot`.
    pub fn slot_text(&self, position: Position, slot: &str, choices: &Choices) -> Result<Option<String>, Failure> {
        let Some((branch, content)) = self.content(position) else { return Ok(None) };
        match content.slots.get(slot) {
            Some(declared) if declared.sources.is_some() => {
                self.evaluate(&format!("{branch}.{slot}"), choices).map(Some)
            }
            Some(_) if slot.starts_with("steering_sources.") => Ok(Some(String::new())),
            _ => Ok(None),
        }
    }

    /// The titles that a section patch on `target` could name.
    pub fn titles(&self, target: &str) -> Vec<String> {
        let inserted =
            self.options.iter().flat_map(|option| &option.patches).filter(|patch| patch.target.value == target);
        let sources = self.sources(target).into_iter().flatten().chain(inserted.flat_map(|patch| &patch.content));
        let texts = sources.filter_map(|source| source.text.as_ref());
        texts.flat_map(|text| sections::headings(text)).map(|heading| heading.title.to_owned()).collect()
    }

    /// Where the heading that a patch on `target` names is written.
    pub fn heading(&self, target: &str, title: &str) -> Option<Span> {
        let mut texts = self.sources(target)?.iter().filter_map(|source| source.text.as_ref());
        texts.find_map(|text| {
            sections::headings(text)
                .into_iter()
                .find(|heading| heading.title == title)
                .map(|heading| text.part_at(heading.title).span)
        })
    }

    /// The section patches that fail under `choices`.
    pub fn section_faults(&self, choices: &Choices) -> Vec<Finding> {
        let mut targets: Vec<&str> =
            self.enabled(choices).filter(|patch| patch.section.is_some()).map(|patch| &*patch.target).collect();
        targets.sort_unstable();
        targets.dedup();
        let faults = targets.into_iter().map(|target| match self.evaluate(target, choices) {
            Err(Failure::Sections(faults)) if self.is_complete => faults,
            _ => Vec::new(),
        });
        faults.flatten().collect()
    }

    fn sources(&self, target: &str) -> Option<&Vec<Source>> {
        let (branch, slot) = target.split_once('.')?;
        self.branch(branch)?.slots.get(slot)?.sources.as_ref()
    }

    fn enabled<'a>(&'a self, choices: &'a Choices) -> impl Iterator<Item = &'a Patch> + Clone {
        self.options.iter().filter(|option| choices.is_on(&option.id)).flat_map(|option| &option.patches)
    }

    fn evaluate(&self, target: &str, choices: &Choices) -> Result<String, Failure> {
        // Each patch scans the whole text, so the work is bounded far above what a package needs.
        const MOST_SCANNED_BYTES: usize = 16 << 20;
        let patches = self.enabled(choices).filter(|patch| patch.target.value == target);
        let inserted = |action: &'static str| {
            patches
                .clone()
                .filter(move |patch| patch.section.is_none() && patch.action == action)
                .flat_map(|patch| &patch.content)
        };
        let own = self
            .sources(target)
            .ok_or(Failure::Unknown)?
            .iter()
            .filter(|source| source.gate.as_ref().is_none_or(|(id, wanted)| choices.is_on(id) == *wanted));
        let mut text = join(inserted("prepend").chain(own).chain(inserted("append")))?;
        let (mut faults, mut scanned) = (Vec::new(), 0);
        for (patch, section) in patches.clone().filter_map(|patch| Some((patch, patch.section.as_ref()?))) {
            scanned += text.len();
            match sections::patch(&text, section, &patch.action, &join(patch.content.iter())?) {
                _ if scanned > MOST_SCANNED_BYTES => return Err(Failure::Unknown),
                Ok(patched) => text = patched,
                Err(matches) => faults.push(section_fault(&text, target, section, matches)),
            }
        }
        if faults.is_empty() { Ok(text) } else { Err(Failure::Sections(faults)) }
    }
}

fn join<'a>(sources: impl Iterator<Item = &'a Source>) -> Result<String, Failure> {
    const MOST_BYTES: usize = 32 << 20;
    let texts: Option<Vec<&str>> = sources.map(|source| source.text.as_deref()).collect();
    Ok(texts
        .filter(|texts| texts.iter().map(|text| text.len()).sum::<usize>() <= MOST_BYTES)
        .ok_or(Failure::Unknown)?
        .join("\n\n"))
}

fn section_fault(text: &str, target: &str, section: &Text, matches: usize) -> Finding {
    let headings = sections::headings(text);
    let titles = || headings.iter().map(|heading| heading.title);
    let bare = section.trim_matches(['#', ' ']);
    let near = titles()
        .find(|title| *title == bare)
        .map(|name| Near { name, certain: true })
        .or_else(|| nearest(bare, titles()))
        .filter(|_| matches == 0);
    let advice = match matches {
        0 if headings.is_empty() => "That slot has no headings.".to_owned(),
        0 => format!("Its headings are {}.", listing(titles(), "and")),
        _ if text.contains("```\r\n") => {
            "With CRLF line ends, Kiki takes `#` lines in code fences for headings; save the file with LF.".to_owned()
        }
        _ => "Make the title unique.".to_owned(),
    };
    let fault = if matches == 0 { "No heading".to_owned() } else { "More than one heading".to_owned() };
    let message = format!(
        "{fault} in {} has the title {}, so {}.{}",
        code(target),
        code(section),
        RECIPE.refusal,
        suggestion(near, &advice)
    );
    Finding::new(&rules::MISSING_PATCH_TARGET, section.span, message).fix(section.correct(near))
}

/// The faults of a merged package.
pub fn check(declaration: &Declaration) -> Vec<Finding> {
    const MOST_OPTIONS_TRIED: usize = 64;
    if !declaration.is_complete {
        return Vec::new();
    }
    let defaults = Choices::new(declaration, []);
    let slots = declaration.contents().flat_map(|(_, content)| content.slots.values());
    let gates =
        slots.flat_map(|slot| slot.sources.iter().flatten()).filter_map(|source| Some(&source.gate.as_ref()?.0));
    let undeclared = gates.filter(|id| !defaults.0.contains_key(&***id) && (ID.test)(id));
    let mut faults: Vec<Finding> = undeclared.map(|id| unknown_option(declaration, id, RECIPE.refusal)).collect();

    let patches = declaration.options.iter().flat_map(|option| &option.patches);
    faults.extend(
        patches
            .filter(|patch| declaration.sources(&patch.target).is_none())
            .filter_map(|patch| missing_slot(declaration, &patch.target)),
    );
    faults.extend(declaration.section_faults(&defaults));
    for RecipeOption { id, default, .. } in declaration.options.iter().take(MOST_OPTIONS_TRIED) {
        let mut toggled = defaults.clone();
        toggled.0.insert(id, !default);
        for mut fault in declaration.section_faults(&toggled) {
            if faults.iter().all(|known| known.span != fault.span) {
                fault.message = format!(
                    "This fails once {} is turned {}. {}",
                    code(id),
                    if *default { "off" } else { "on" },
                    fault.message
                );
                faults.push(fault.warning_if(true));
            }
        }
    }
    faults
}

pub fn unknown_option(declaration: &Declaration, id: &Text, outcome: &str) -> Finding {
    let ids = || declaration.options.iter().take(1000).map(|option| &*option.id);
    let near = nearest(id, ids());
    let advice = if declaration.options.is_empty() {
        "It has no options.".to_owned()
    } else {
        format!("Its options are {}.", listing(ids(), "and"))
    };
    let message = format!("The Recipe declares no option {}, so {outcome}.{}", code(id), suggestion(near, &advice));
    Finding::new(&rules::UNKNOWN_OPTION, id.span, message).fix(id.correct(near).map(|fix| fix.safe_if(false)))
}

fn missing_slot(declaration: &Declaration, target: &Text) -> Option<Finding> {
    let (branch, slot) = target.split_once('.').unwrap_or_default();
    let (fault, advice) = match declaration.branch(branch) {
        content if content.unwrap_or(&declaration.common).has_stray_key => return None,
        None => {
            (format!("`{branch}` is not a table in `[prompts]`"), "Target `common`, or give that branch its own table.")
        }
        Some(content) if content.slots.contains_key(slot) => {
            (format!("{} is `\"off\"`", code(target)), "Remove the edit, or give the slot text.")
        }
        Some(_) => (format!("{} is not declared", code(target)), "Declare the slot; `{ text = \"\" }` will do."),
    };
    let message = format!("{fault}, so {} even while the option is off. {advice}", RECIPE.refusal);
    Some(Finding::new(&rules::MISSING_PATCH_TARGET, target.span, message))
}
