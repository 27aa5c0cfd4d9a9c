//! Paths in a spec that lead to no file.

use super::remarks::{Remark, dormant};
use super::{Scope, outcome};
use crate::hosts::kimi_cli::graph::{SpecFile, path_from, subagent_path};
use crate::suggest::near_file;
use crate::syntax::Text;
use crate::wording::code;
use crate::workspace::Place;
use crate::{Cause, Fault, Fix, Span, Wording, Workspace, paths, rules, say};

#[derive(Debug)]
struct BadPath {
    spec: Place,
    written: Text,
    target: Target,
    mistake: Mistake,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Target {
    Base,
    Template,
    Subagent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mistake {
    Folder,
    /// `Default` or the like, under `extend`.
    MisspeltDefault,
    BuiltInName,
    Tilde,
    Variable,
    OtherSystem,
    Backslash,
    NotFound,
}

pub fn of_bases(scope: &Scope) -> Vec<Fault> {
    let lost = scope.specs.iter().map(|spec| spec.file()).filter(|file| file.base.is_none());
    lost.filter_map(|file| bad_path(scope.workspace, file, Target::Base, file.spec().base_path()?)).collect()
}

pub fn of_settings(scope: &Scope) -> Vec<Fault> {
    let mut winners = scope.winners("system_prompt_path", |_| true);
    winners.extend(scope.winners("subagents", |_| true));
    let mut faults = Vec::new();
    for file in scope.specs.iter().map(|spec| spec.file()) {
        let mut report = |key: &str, target: Target, written: Option<&Text>| {
            let Some(fault) = written.and_then(|written| bad_path(scope.workspace, file, target, written)) else {
                return;
            };
            let wins = file.spec().setting(key).is_some_and(|entry| winners.contains(&entry.key.span));
            faults.push(if wins { fault } else { dormant(fault, Remark::Replaced) });
        };
        if file.template.is_none() {
            report("system_prompt_path", Target::Template, file.spec().agent.text("system_prompt_path"));
        }
        for lost in file.subagents.iter().filter(|subagent| subagent.spec.is_none()) {
            report("subagents", Target::Subagent, subagent_path(&lost.entry));
        }
    }
    faults
}

fn bad_path(workspace: &Workspace, file: &SpecFile, target: Target, written: &Text) -> Option<Fault> {
    let mistake = match &**written {
        // The shape check reports it.
        "" => return None,
        text if workspace.find_folder(&path_from(file.place.parent(), text)).is_some() => Mistake::Folder,
        text if target == Target::Base && text.trim().eq_ignore_ascii_case("default") => Mistake::MisspeltDefault,
        "default" | "okabe" => Mistake::BuiltInName,
        text if text.starts_with('~') => Mistake::Tilde,
        text if text.contains('$') || text.starts_with('%') => Mistake::Variable,
        text if paths::is_foreign_absolute(text) => Mistake::OtherSystem,
        text if text.contains('\\') && !cfg!(windows) => Mistake::Backslash,
        _ => Mistake::NotFound,
    };
    let is_missing = matches!(mistake, Mistake::MisspeltDefault | Mistake::BuiltInName | Mistake::NotFound);
    let rule = if is_missing { &rules::MISSING_FILE } else { &rules::INVALID_PATH };
    Some(Fault::new(
        rule,
        written.span,
        BadPath { spec: file.place.clone(), written: written.clone(), target, mistake },
    ))
}

impl Cause for BadPath {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        let (outcome, written) = (outcome(), code(&self.written));
        let full = paths::join(self.spec.parent(), &*self.written);
        let path = code(workspace.settings.show(&full));
        let wording = Wording::new(match self.mistake {
            Mistake::BuiltInName => {
                return Wording::new(say!(
                    "{written} is read as a path here, and no such file exists, so {outcome}. \
                     Only `extend: default` names a built-in agent.",
                    written,
                    outcome
                ));
            }
            Mistake::Folder => say!("{path} is a folder, so {outcome}.", path, outcome),
            Mistake::MisspeltDefault => say!("Only exactly `default` names the built-in agent, so {outcome}.", outcome),
            Mistake::Tilde => say!("`~` is not expanded, so {outcome}.", outcome),
            Mistake::Variable => say!("Variables are not expanded in paths, so {outcome}.", outcome),
            Mistake::OtherSystem => say!("{written} is a path of another system, so {outcome}.", written, outcome),
            Mistake::Backslash => say!("`\\` parts folders only on Windows, so {outcome}.", outcome),
            Mistake::NotFound => say!("{path} does not exist, so {outcome}.", path, outcome),
        });
        if let Some(meant) = self.plain_guess(workspace) {
            return wording
                .and(say!("Did you mean {path}?", path = code(&meant)))
                .fix(self.written.replace_with(&meant));
        }
        let is_other_file = |place: &Place| place.is_file() && place.real != self.spec.real;
        if let Some(near) = near_file(workspace, self.spec.parent(), &self.written, &full, is_other_file) {
            return wording.and(near.advice()).fix(self.written.replace_with(&near.written));
        }
        let wording = wording.and(say!("Paths start from the folder of this spec."));
        if self.mistake != Mistake::NotFound {
            return wording;
        }
        let content = if self.target == Target::Template { "" } else { "version: 1\nagent:\n  extend: default\n" };
        wording.fix(Fix::create(say!("Create {path}", path), full, content))
    }
}

impl BadPath {
    /// What was meant, where the mistake itself shows it.
    fn plain_guess(&self, workspace: &Workspace) -> Option<String> {
        let folder = paths::join(self.spec.parent(), "");
        let meant = match self.mistake {
            Mistake::MisspeltDefault => return Some("default".to_owned()),
            Mistake::Folder if self.target != Target::Template => {
                paths::join(&folder, &*self.written).join("agent.yaml")
            }
            Mistake::Tilde => workspace.settings.expand(&folder, &self.written)?,
            Mistake::Backslash => paths::join(&folder, self.written.replace('\\', "/")),
            Mistake::Variable | Mistake::OtherSystem => folder.join(paths::written_name(&self.written)),
            _ => return None,
        };
        workspace.find(&meant).filter(|place| place.is_file() && place.real != self.spec.real)?;
        let (levels, shared) = folder.ancestors().enumerate().find(|(_, above)| meant.starts_with(above))?;
        let start = if levels == 0 && self.written.starts_with("./") { "./".to_owned() } else { "../".repeat(levels) };
        Some(start + &paths::with_slashes(meant.strip_prefix(shared).ok()?))
    }
}
