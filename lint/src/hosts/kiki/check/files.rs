//! Gathers what each of a home's files shows by itself, and the name of a command.

use promptls_schemas::kiki::config::{DROPS_MODEL, DROPS_PROMPT};
use promptls_schemas::kiki::profile::NAME;
use promptls_schemas::kiki::{COMMAND, CONFIG, FLAT_SKILL, PERSONA, PROMPT_TEXT, SKILL, SKILLS, SPACE, SYSTEM};

use super::old_prompt_keys;
use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::family::names::Name;
use crate::hosts::family::{extra_folders, frontmatter, skills};
use crate::hosts::kiki::excerpt::Excerpt;
use crate::hosts::kiki::form::{self, blocks};
use crate::hosts::kiki::home::{Home, OtherFile};
use crate::hosts::kiki::keys::table_at;
use crate::hosts::kiki::profile::{NonProfile, Profile};
use crate::hosts::kiki::registry::Registry;
use crate::locale::translate;
use crate::syntax::{self, Node};
use crate::wording::code;
use crate::workspace::parallel_map;
use crate::{Fault, FileId, Span, Workspace, rules, say, shape};

pub fn check(workspace: &Workspace, excerpt: &Excerpt) -> Verdict {
    let home = excerpt.home;
    let mut faults = if excerpt.has_config { configuration(workspace, home) } else { Vec::new() };
    if let Some(file) = home.space.file {
        faults.extend_from_slice(&shape::verdict(&workspace.document(file), &SPACE).faults);
    }
    let homeless = home.homeless.iter().map(|file| file.id).filter(|&file| excerpt.focus.has(file));
    let override_files: Vec<FileId> = excerpt.override_files().chain(homeless).collect();
    faults.extend(
        parallel_map(&override_files, |&file| blocks::override_file(&workspace.document(file)).to_vec()).concat(),
    );
    for package in excerpt.own_packages() {
        faults.extend_from_slice(form::manifest::faults(&workspace.document(package.file)));
    }
    for text in home.text_files().filter(|text| excerpt.focus.has(text.file)) {
        faults.extend_from_slice(&shape::syntax_verdict(&workspace.document(text.file), &PROMPT_TEXT).faults);
    }
    faults.extend(parallel_map(&excerpt.profiles, |(profile, _)| in_profile(workspace, profile)).concat());
    for file in home.profiles.non_profiles.iter().filter(|file| file.is_judged) {
        faults.extend(in_non_profile(workspace, home, file));
    }
    faults.extend(home.other_files.iter().flat_map(|other| in_other_file(workspace, other)));
    faults.extend(home.unread.iter().map(|unread| unread.fault(workspace)));
    if excerpt.focus.may_have(|file| home.skills.has_file(file)) {
        faults.extend(home.skills.check(workspace));
    }
    faults.into()
}

/// Kiki validates the merged configuration, not each file.
fn configuration(workspace: &Workspace, home: &Home) -> Vec<Fault> {
    let (config, registry) = (&home.config, Registry::of(&workspace.settings));
    let mut faults = Vec::new();
    for &file in &config.files {
        faults.extend_from_slice(&shape::syntax_verdict(&workspace.document(file), &CONFIG).faults);
    }
    let current = Node::Table(old_prompt_keys::without_them(&config.table));
    faults.extend(shape::judge(&current, &CONFIG.shape, config.table.span, &CONFIG).faults);

    if let Some(block) = config.table.table("prompt").and_then(|prompt| prompt.table("overrides")) {
        faults.extend(blocks::refusals(block, DROPS_PROMPT));
        faults.extend(blocks::field_faults(block, registry));
    }
    for model in &config.models.all {
        if let Some(block) = table_at(&model.table, &["prompt_overrides"]) {
            faults.extend(blocks::refusals(block, DROPS_MODEL));
            faults.extend(blocks::field_faults(block, registry));
        }
        if let Some(cognition) = model.table.table("cognition") {
            faults.extend(form::cognition::check(cognition));
        }
    }
    for key in ["extra_agent_dirs", "extra_skill_dirs"] {
        faults.extend(extra_folders::check(workspace, &home.layout, &extra_folders::listed(&config.table, key)));
    }
    faults
}

fn in_profile(workspace: &Workspace, profile: &Profile) -> Vec<Fault> {
    let Some(definition) = &profile.definition else { return Vec::new() };
    let document = workspace.document(definition.name.span.file);
    let misnamed = definition.name.fault(&document, definition.kind, &NAME);
    form::frontmatter::faults(&document, definition.kind).chain(misnamed).collect()
}

fn in_non_profile(workspace: &Workspace, home: &Home, file: &NonProfile) -> Vec<Fault> {
    let document = workspace.document(file.file);
    if file.is_readme {
        return vec![frontmatter::readme(&document, file.kind)];
    }
    if *file.kind == SYSTEM && frontmatter::is_absent(&document, file.kind) {
        let has_overrides = home.layers().next().is_some() || !home.packages.is_empty();
        return form::system_file::without_frontmatter(&document, has_overrides).into_iter().collect();
    }
    shape::frontmatter_verdict(&document, file.kind).faults.clone()
}

fn in_other_file(workspace: &Workspace, other: &OtherFile) -> Vec<Fault> {
    let (document, kind) = (workspace.document(other.file), other.kind);
    if *kind == PERSONA {
        return shape::frontmatter_verdict(&document, kind).faults.clone();
    }
    if ![&SKILL, &FLAT_SKILL, &COMMAND].contains(&kind) {
        return shape::verdict(&document, kind).faults.clone();
    }
    let mut faults = skills::check_frontmatter(&document, kind, &SKILLS);
    let name = Name::of(&other.place, &document, &syntax::parse(&document, kind.syntax).table());
    if *kind == COMMAND && name.text.contains(separates_words) {
        faults.push(Fault::new(&rules::INVALID_VALUE, name.span, CommandName(name)));
    }
    faults
}

fn separates_words(character: char) -> bool {
    character.is_whitespace() || "/\\:".contains(character)
}

#[derive(Debug)]
struct CommandName(Name);

impl Cause for CommandName {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let words: Vec<&str> = self.0.text.split(separates_words).filter(|word| !word.is_empty()).collect();
        let joined = words.join("-");
        let fix = match &self.0.written {
            _ if joined.is_empty() => None,
            Some(written) => Some(written.replace_with(&joined)),
            None => frontmatter::set_key(&workspace.document(span.file), &COMMAND, "name", joined),
        };
        Wording::new(say!(
            "The name {name} may hold no space, slash or colon, so {outcome}. Join its words with `-`.",
            name = code(&self.0.text),
            outcome = translate(COMMAND.refusal)
        ))
        .fix(fix)
    }
}
