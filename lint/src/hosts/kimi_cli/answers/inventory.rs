//! Every agent and every file, for `inspect` and `diff`.

use std::hash::{Hash, Hasher};

use promptls_schemas::kimi_cli::INSTRUCTIONS;
use rustc_hash::FxHasher;

use super::Answers;
use crate::agent::{AgentChoice, Context, ContextSpace, Member};
use crate::hosts::kimi_cli::check::{self, Scope};
use crate::hosts::kimi_cli::instructions::{InstructionFile, shares};
use crate::hosts::kimi_cli::merged::MergedSpec;
use crate::hosts::kimi_cli::skills::{Catalog, Fate};
use crate::hosts::kimi_cli::template::Template;
use crate::hosts::session::project_root;
use crate::hosts::{FileStatus, FileUse};
use crate::wording::code;
use crate::{Document, Fault, FileId, Workspace, say};

fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

fn of_file(document: &Document) -> u64 {
    *document.cached(|document| fingerprint((&document.path, document.text.as_str())))
}

fn loaded(file: FileId) -> FileUse {
    FileUse { file, status: FileStatus::Loaded, reason: None }
}

fn set_aside(file: FileId, status: FileStatus, reason: String) -> FileUse {
    FileUse { file, status, reason: Some(reason) }
}

/// The first error among `faults` is the reason.
fn dropped(workspace: &Workspace, file: FileId, faults: &[Fault]) -> FileUse {
    let first =
        faults.iter().filter(|fault| fault.is_error()).min_by_key(|fault| (fault.span.file != file, fault.span));
    let reason = match first {
        Some(fault) if fault.span.file == file => fault.finding(workspace).message,
        Some(fault) => check::located(workspace, fault),
        None => say!("It cannot be read in full."),
    };
    set_aside(file, FileStatus::Dropped, reason)
}

impl Answers {
    pub(super) fn context_space(&self, workspace: &Workspace) -> ContextSpace {
        let mut space = ContextSpace::default();
        for definition in self.names.agents(&self.host) {
            let name = self.names.name(definition).to_owned();
            let content = definition.spec().map_or(0, |spec| self.content(workspace, spec));
            let context = Context {
                agent: Some(name.clone()),
                agent_file: definition.spec().map(|spec| spec.file().place.path.to_path_buf()),
                ..Context::default()
            };
            // A template can treat what it is given in any way, so no two agents count as alike.
            let member = Member { shape: fingerprint(&name), name, content };
            space.agents.push(AgentChoice { member, context, ..AgentChoice::default() });
        }
        if !space.agents.is_empty() {
            let folder = &workspace.settings.working_dir;
            let catalog = Catalog::load(workspace, Some(&project_root(workspace, folder)));
            let mut files: Vec<FileId> = catalog.skills.iter().map(|skill| skill.file).collect();
            files.extend(shares(workspace, folder).iter().map(|share| share.kept.span.file));
            files.extend(self.host.configs.own.iter().map(|config| config.id));
            space.shared =
                fingerprint(files.iter().map(|&file| of_file(&workspace.document(file))).collect::<Vec<_>>());
        }
        space
    }

    fn content(&self, workspace: &Workspace, spec: MergedSpec) -> u64 {
        let with_subagents = [spec].into_iter().chain(spec.subagents().filter_map(|(_, subagent)| subagent));
        let mut parts: Vec<u64> =
            with_subagents.flat_map(MergedSpec::chain).map(|file| of_file(&file.document)).collect();
        parts.extend(
            self.host
                .templates
                .of(spec)
                .into_iter()
                .flat_map(|set| set.documents(workspace))
                .map(|file| of_file(&file)),
        );
        fingerprint((parts, spec.file().is_subagent))
    }

    pub(super) fn file_uses(&self, workspace: &Workspace) -> Vec<FileUse> {
        let host = &self.host;
        let mut uses: Vec<FileUse> = host.graph.specs().map(|spec| self.spec_use(workspace, spec)).collect();
        for set in &host.templates.all {
            let mut specs = set.specs.iter().map(|&index| host.graph.spec(index));
            let is_rendered = specs.any(|spec| !spec.file().is_only_base && host.usage.why_unread(spec).is_none());
            for document in set.documents(workspace) {
                uses.push(if !is_rendered {
                    set_aside(document.id, FileStatus::Unread, say!("No agent that is run renders it."))
                } else if document.fault.is_some() || Template::of(&document).is_broken {
                    dropped(workspace, document.id, &check::template_text_faults(&document))
                } else {
                    loaded(document.id)
                });
            }
        }
        uses.extend(host.skills.files().map(|file| self.skill_use(workspace, file)));
        let sent: Vec<FileId> = shares(workspace, &workspace.settings.working_dir)
            .iter()
            .filter(|share| !share.kept.is_empty())
            .map(|share| share.kept.span.file)
            .collect();
        for (&file, standing) in &host.instructions {
            uses.push(match standing {
                InstructionFile::InHome => {
                    set_aside(file, FileStatus::Unread, say!("Kimi CLI has no user-level `AGENTS.md`."))
                }
                InstructionFile::Read { .. } if workspace.document(file).fault.is_some() => dropped(
                    workspace,
                    file,
                    &check::in_body(workspace, host, &workspace.document(file), &INSTRUCTIONS).faults,
                ),
                InstructionFile::Read { .. } if sent.contains(&file) => loaded(file),
                InstructionFile::Read { .. } => {
                    set_aside(file, FileStatus::Unread, say!("A session in the current folder gets none of it."))
                }
            });
        }
        for config in host.configs.read() {
            let faults = check::config_faults(config);
            let is_refused = faults.iter().any(Fault::is_error);
            uses.push(if is_refused { dropped(workspace, config.id, &faults) } else { loaded(config.id) });
        }
        let elsewhere =
            host.configs.unread.iter().map(|config| config.id).chain(host.strays.iter().map(|stray| stray.file));
        uses.extend(elsewhere.map(|file| set_aside(file, FileStatus::Unread, say!("Kimi CLI never looks here."))));
        uses.sort_by_key(|used| (used.file, used.status != FileStatus::Loaded));
        uses.dedup_by_key(|used| used.file);
        uses
    }

    fn spec_use(&self, workspace: &Workspace, spec: MergedSpec) -> FileUse {
        let (file, id) = (spec.file(), spec.file().document.id);
        if self.host.usage.why_unread(spec).is_some() {
            return set_aside(id, FileStatus::Unread, say!("Only Kimi Code is in use here, and it reads no spec."));
        }
        // A base may be incomplete, so only its own text counts against it.
        if file.is_only_base && !file.spec().is_refused() {
            return loaded(id);
        }
        let scope = Scope::of(workspace, &self.host, vec![spec]);
        let faults = [scope.loading_faults(), scope.setting_faults().faults].concat();
        if faults.iter().any(Fault::is_error) { dropped(workspace, id, &faults) } else { loaded(id) }
    }

    fn skill_use(&self, workspace: &Workspace, file: FileId) -> FileUse {
        let show = |path| code(workspace.settings.show(path));
        let skills = &self.host.skills;
        let (catalog, skill) = match skills.listed(file) {
            Some(listed) if !skills.is_below_project(file) => listed,
            _ => return set_aside(file, FileStatus::Unread, say!("Kimi CLI never looks here.")),
        };
        match catalog.fate(skill) {
            Fate::Loaded => loaded(file),
            Fate::Dropped => dropped(workspace, file, &check::skill_text_faults(&workspace.document(file))),
            Fate::LosesName(winner) | Fate::ServesAnotherTool(winner) => {
                set_aside(file, FileStatus::Shadowed, say!("{file} has its name.", file = show(&winner.place.path)))
            }
            Fate::Hidden(folder) => {
                let reason = say!("Kimi CLI reads {folder} in place of this folder.", folder = show(folder));
                set_aside(file, FileStatus::Unread, reason)
            }
        }
    }
}
