//! Finding skills, and which of them keeps each name.

mod file;

use std::path::Path;
use std::sync::Arc;

pub use file::check_file;
use promptls_schemas::FileKind;
use promptls_schemas::family::Skills;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::explain::{Explanation, Link, Status};
use crate::hosts::family::agent_files::{DEPTH, Name, is_hidden, name_clash, targets_under};
use crate::hosts::family::layout::{Root, Scope, Standing, touches};
use crate::hosts::{Candidate, Referent, Report};
use crate::syntax::{self, Node};
use crate::targets::Targets;
use crate::wording::code;
use crate::workspace::{Place, parallel_map};
use crate::{Document, FileId, Finding, Host, Span, Workspace, paths, rules};

/// The skills that load, in the order in which they claim names.
#[derive(Default)]
pub struct Catalog(Vec<Skill>);

struct Skill {
    name: Name,
    standing: Standing,
}

/// A file that the host reads as a skill.
struct Found {
    file: Place,
    document: Arc<Document>,
    kind: &'static FileKind,
    /// `parent.` for a sub-skill.
    prefix: String,
}

impl Catalog {
    pub fn read(
        workspace: &Workspace,
        targets: &Targets,
        roots: &[Root],
        skills: &'static Skills,
        report: &mut Report,
    ) -> Catalog {
        // A skill may be linked into a root from anywhere, and be opened where it really lies.
        let listings: Vec<_> = roots.iter().map(|root| workspace.entries(&root.folder)).collect();
        let linked = listings.iter().flat_map(|entries| entries.iter()).filter(|entry| entry.is_link);
        let configs: Vec<_> = roots.iter().filter_map(|root| Some(workspace.document(root.named_by?))).collect();
        let reals = roots.iter().map(|root| &root.folder).chain(linked).map(|place| &*place.real);
        if !touches(targets, reals.chain(configs.iter().map(|config| &*config.path))) {
            return Catalog::default();
        }
        let (mut catalog, mut loaded) = (Catalog::default(), FxHashSet::default());
        let mut holders = FxHashMap::default();
        for root in roots {
            let mut found = in_folder(workspace, &root.folder, skills, "", &[]);
            let bundles = found.partition_point(|found| found.file.parent().parent() == Some(&root.folder.path));
            found.splice(bundles..bundles, flat_files(workspace, root, skills));
            let first_finding = report.findings.len();
            for Found { file, document, kind, prefix } in found {
                let findings = check_file(&document, kind, skills);
                let mut name = Name::of(&file, &document, &syntax::parse(&document, kind.syntax).table());
                if !prefix.is_empty() && !name.text.starts_with(&prefix) {
                    name = Name::implied(&format!("{prefix}{}", name.text), name.span);
                }
                let loads = !findings.iter().any(Finding::is_error);
                let key = (name.text.to_lowercase(), root.standing.scope, root.standing.project);
                let holder =
                    loads.then(|| *holders.entry(key).or_insert(name.span)).filter(|holder| *holder != name.span);
                loaded.insert(document.id);
                if root.standing.is_judged {
                    // What else is odd about a file that is never used does not matter.
                    let clash = holder.and_then(|holder| skill_clash(workspace, kind, &name, holder));
                    report.claim(document.id, kind, if holder.is_some() { clash.as_slice() } else { findings });
                    report.references.extend(root.named_by.map(|config| (config, document.id)));
                    report.findings.extend(unmeant_skill(&file, &document, kind));
                }
                catalog.0.extend(loads.then_some(Skill { name, standing: root.standing }));
            }
            report.fold_repeats(first_finding, &rules::IGNORED_KEY);
            report.fold_repeats(first_finding, &rules::NAME_CLASH);
        }
        report_strays(workspace, targets, roots, skills, &loaded, report);
        catalog
    }

    /// Which file has the name of the skill in `file`, or else the name `name`.
    pub fn explain(&self, workspace: &Workspace, file: Option<FileId>, name: &str) -> Option<Explanation> {
        let own = self.0.iter().find(|skill| Some(skill.name.span.file) == file);
        let name = own.map_or(name, |own| &own.name.text);
        let is_seen = |skill: &&Skill| {
            own.is_none_or(|own| own.standing.project.is_none() || skill.standing.is_seen_from(own.standing.project))
        };
        let mut rivals: Vec<&Skill> = self
            .0
            .iter()
            .filter(|skill| skill.name.text.to_lowercase() == name.to_lowercase())
            .filter(is_seen)
            .collect();
        rivals.sort_by_key(|skill| (skill.standing.scope == Scope::Extra, skill.standing.scope));
        let rivals: Vec<_> = rivals.iter().map(|skill| (skill.standing.scope, Some(skill.name.span), None)).collect();
        (!rivals.is_empty()).then(|| explain_rivals(workspace, name, "names a skill", rivals))
    }

    pub fn resolve(&self, workspace: &Workspace, file: FileId, name: &str) -> Option<Referent> {
        let span = self.explain(workspace, Some(file), name)?.chain.last()?.span?;
        let description =
            format!("The skill in {}.", code(workspace.settings.show(&workspace.document(span.file).path)));
        Some(Referent { definition: Some(span), description, value: None })
    }

    pub fn candidates(&self) -> Vec<Candidate> {
        self.0
            .iter()
            .map(|skill| {
                Candidate::new(skill.name.text.as_str(), format!("A skill in the {} scope.", skill.standing.scope.id()))
            })
            .collect()
    }
}

/// Which file keeps a name. `rivals` run from the highest, each with why the host passes it over, if it does.
pub fn explain_rivals(
    workspace: &Workspace,
    name: &str,
    summary: &str,
    rivals: Vec<(Scope, Option<Span>, Option<&str>)>,
) -> Explanation {
    let winner = rivals.iter().position(|(.., passed_over)| passed_over.is_none());
    let value = winner
        .and_then(|winner| rivals[winner].1)
        .map(|span| workspace.settings.show(&workspace.document(span.file).path));
    let chain = rivals.into_iter().enumerate().rev().map(|(index, (scope, span, passed_over))| Link {
        surface: scope.id(),
        label: if scope == Scope::BuiltIn { scope.id().to_owned() } else { format!("{} scope", scope.id()) },
        status: match passed_over {
            Some(_) => Status::Inactive,
            None if Some(index) == winner => Status::Effective,
            None => Status::Shadowed,
        },
        reason: passed_over.map(str::to_owned),
        span,
        ..Link::default()
    });
    let status = if winner.is_some() { Status::Effective } else { Status::Inactive };
    Explanation {
        name: name.to_owned(),
        summary: summary.to_owned(),
        status,
        value,
        chain: chain.collect(),
        ..Explanation::default()
    }
}

/// The `SKILL.md` files in the children of `folder`, then those further down. `above` are the real folders passed.
fn in_folder(
    workspace: &Workspace,
    folder: &Place,
    skills: &'static Skills,
    prefix: &str,
    above: &[&Path],
) -> Vec<Found> {
    const LINKED_LEVELS: usize = 2;
    let above = [above, &[&folder.real]].concat();
    let entries = workspace.entries(folder);
    // Links to links can multiply the work without bound, and real layouts link a skill or a group of them.
    let is_new = |child: &Place| !above.contains(&&*child.real) && (!child.is_link || above.len() <= LINKED_LEVELS + 1);
    let children: Vec<&Place> = entries.iter().filter(|entry| entry.is_folder() && is_new(entry)).collect();
    let visit = |child: &&Place| {
        let file = workspace.entries(child).iter().find(|file| !file.is_folder() && file.name() == "SKILL.md").cloned();
        let own = file.map(|file| Found {
            document: workspace.read(&file),
            file,
            kind: skills.in_folder,
            prefix: prefix.to_owned(),
        });
        let inner_prefix = match &own {
            Some(own) => own.sub_skill_prefix(skills),
            None => Some(prefix.to_owned()),
        };
        let inner_prefix = inner_prefix.filter(|_| above.len() <= DEPTH && !is_hidden(child.name()));
        (own, inner_prefix.map(|prefix| in_folder(workspace, child, skills, &prefix, &above)).unwrap_or_default())
    };
    let (own, deeper): (Vec<_>, Vec<_>) = parallel_map(&children, visit).into_iter().unzip();
    own.into_iter().flatten().chain(deeper.into_iter().flatten()).collect()
}

impl Found {
    /// `parent.`, if the skill opts in to having children. It also checks the file, while a thread is at hand.
    fn sub_skill_prefix(&self, skills: &Skills) -> Option<String> {
        check_file(&self.document, self.kind, skills);
        let table = syntax::parse(&self.document, self.kind.syntax).root.as_table()?;
        let holders = [Some(table), table.table("metadata")];
        let opts_in = holders.into_iter().flatten().any(|holder| {
            ["has-sub-skill", "hasSubSkill"].iter().any(|key| holder.get(key).and_then(Node::as_bool) == Some(true))
        });
        opts_in.then(|| format!("{}{}.", self.prefix, table.text("name").map_or("", |name| name.trim())))
    }
}

fn flat_files(workspace: &Workspace, root: &Root, skills: &'static Skills) -> Vec<Found> {
    let entries = workspace.entries(&root.folder);
    let loads = |file: &&Place| {
        !file.is_folder() && file.name().ends_with(".md") && why_not_flat(workspace, file, root, skills).is_none()
    };
    let found = |file: &Place| Found {
        file: file.clone(),
        document: workspace.read(file),
        kind: skills.flat,
        prefix: String::new(),
    };
    entries.iter().filter(loads).map(found).collect()
}

/// Why a `.md` file directly in a root is not a skill.
fn why_not_flat(workspace: &Workspace, file: &Place, root: &Root, skills: &Skills) -> Option<&'static str> {
    if file.name() == "SKILL.md" {
        Some("ignores a SKILL.md that lies directly in a skills folder. Move it into a folder of its own")
    } else if workspace.find(&file.path.with_extension("").join("SKILL.md")).is_some() {
        Some("prefers the skill in the folder of the same name. Rename or remove one")
    } else if file.is_link && skills.flat.host == Host::KimiCode && root.standing.scope != Scope::User {
        Some("follows a link to a flat skill only in the user's folders. Link a skill folder, or copy the file")
    } else {
        None
    }
}

/// Installers put each skill into every tool's folder. Such copies all get one message, so that they fold.
fn skill_clash(workspace: &Workspace, kind: &FileKind, name: &Name, holder: Span) -> Option<Finding> {
    let clash = name_clash(workspace, kind, &name.text, name.span, holder)?;
    let is_copy = workspace.document(holder.file).text == workspace.document(name.span.file).text;
    let message = format!(
        "{} reads an exact copy of this skill first, so edits to this one alone will have no effect. Make it a link, or remove it.",
        kind.host.title()
    );
    Some(if is_copy { Finding { message, ..clash } } else { clash })
}

fn unmeant_skill(file: &Place, document: &Document, kind: &FileKind) -> Option<Finding> {
    let stem = file.name().strip_suffix(".md")?;
    ["readme", "changelog", "license", "contributing"].iter().any(|name| stem.eq_ignore_ascii_case(name)).then(|| {
        let message = format!(
            "{} offers every `.md` file here as a skill, so this one becomes the skill {}. Move it out of the folder.",
            kind.host.title(),
            code(stem)
        );
        Finding::new(&rules::UNINTENDED_SKILL, document.first_line(), message)
    })
}

fn report_strays(
    workspace: &Workspace,
    targets: &Targets,
    roots: &[Root],
    skills: &'static Skills,
    loaded: &FxHashSet<FileId>,
    report: &mut Report,
) {
    let is_unloaded = |file: &Place, _: &Root| {
        paths::has_extension(file.name(), "md") && workspace.id_of(&file.real).is_none_or(|id| !loaded.contains(&id))
    };
    for (file, root, depth) in targets_under(targets, roots, is_unloaded) {
        let has_skill = |folder: &Path| {
            workspace
                .find(&folder.join("SKILL.md"))
                .and_then(|skill| workspace.id_of(&skill.real))
                .is_some_and(|id| loaded.contains(&id))
        };
        let reason = match file.name() {
            name if depth == 0 && name.ends_with(".md") => why_not_flat(workspace, file, root, skills),
            _ if depth == 0 => Some("reads only files that end in lower-case `.md`. Rename this one"),
            "SKILL.md" if depth > DEPTH => Some("looks at most 8 folders deep. Move this skill up"),
            "SKILL.md" if file.path.ancestors().skip(2).take(depth - 1).any(has_skill) => Some(
                "does not look inside another skill's folder. Move this skill out, or set `has-sub-skill: true` in the outer one",
            ),
            name if name != "SKILL.md"
                && name.eq_ignore_ascii_case("skill.md")
                && !file.path.ancestors().skip(1).take(depth).any(has_skill) =>
            {
                Some("looks for the exact name `SKILL.md` where file names have case. Rename this file")
            }
            _ => None,
        };
        if let Some(reason) = reason {
            let document = workspace.read(file);
            let message = format!("{} is not loaded: {} {reason}.", code(file.name()), skills.flat.host.title());
            report.claim(
                document.id,
                if depth == 0 { skills.flat } else { skills.in_folder },
                &[Finding::new(&rules::NEVER_LOADED, document.first_line(), message)],
            );
        }
    }
}

/// The description of a `${variable}` in a skill's body.
pub fn describe_variable(skills: &Skills, name: &str) -> Option<Referent> {
    let (_, description) = skills.variables.iter().find(|(known, _)| *known == name)?;
    Some(Referent { description: (*description).to_owned(), ..Referent::default() })
}

pub fn variable_candidates(skills: &Skills) -> Vec<Candidate> {
    skills.variables.iter().map(|&(name, description)| Candidate::new(name, description)).collect()
}
