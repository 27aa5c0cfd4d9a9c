//! Specs, configs and other files that Kimi CLI never opens.

use rustc_hash::FxHashMap;

use super::remarks::folded_in_targets;
use crate::hosts::kimi_cli::model::KimiCli;
use crate::hosts::kimi_cli::usage::Unread;
use crate::targets::Targets;
use crate::wording::code;
use crate::{Cause, Document, Fault, Host, Move, Span, Wording, Workspace, paths, rules, say};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum NeverRead {
    Spec(Unread),
    ProjectConfig,
    Command,
    MarkdownAgent,
}

pub fn check(workspace: &Workspace, host: &KimiCli, targets: &Targets) -> Vec<Fault> {
    let mut by_cause: FxHashMap<NeverRead, Vec<Fault>> = FxHashMap::default();
    let mut report = |document: &Document, cause: NeverRead| {
        by_cause.entry(cause).or_default().push(Fault::new(&rules::NEVER_LOADED, document.first_line(), cause));
    };
    for spec in host.graph.specs() {
        if let Some(why) = host.usage.why_unread(spec) {
            report(&spec.file().document, NeverRead::Spec(why));
        }
    }
    for config in &host.configs.unread {
        report(config, NeverRead::ProjectConfig);
    }
    for stray in &host.strays {
        report(
            &workspace.document(stray.file),
            if stray.is_command { NeverRead::Command } else { NeverRead::MarkdownAgent },
        );
    }
    by_cause.into_values().flat_map(|faults| folded_in_targets(workspace, targets, faults)).collect()
}

impl Cause for NeverRead {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let settings = &workspace.settings;
        let wording = Wording::new(match self {
            NeverRead::Spec(Unread::AmongKimiCodeAgents) => {
                say!("Kimi Code never reads YAML specs. Convert this one with `promptls migrate`.")
            }
            NeverRead::Spec(Unread::OnlyKimiCode) if settings.for_editor => say!(
                "This is a Kimi CLI spec, and Kimi Code, the only host in use here, never reads one. \
                 Convert it with `promptls migrate`, or add `kimi-cli` to `hosts` in `promptls.toml`."
            ),
            NeverRead::Spec(Unread::OnlyKimiCode) => say!(
                "This is a Kimi CLI spec, and Kimi Code, the only host in use here, never reads one. \
                 Convert it with `promptls migrate`, or check it with `--host kimi-cli`."
            ),
            NeverRead::ProjectConfig => {
                let own = settings.home(Host::KimiCli).map(|home| settings.show(&home.join("config.toml")));
                say!(
                    "Kimi CLI never looks for a project's `config.toml`. Move these settings to {own}, \
                     or start it with `--config-file`.",
                    own = code(own.as_deref().unwrap_or("~/.kimi/config.toml"))
                )
            }
            NeverRead::Command => say!(
                "Kimi CLI has no `commands` folder, so it never reads this file. \
                 Move it to `.kimi/skills`, and call it with `/skill:NAME`."
            ),
            NeverRead::MarkdownAgent => say!(
                "Kimi CLI never reads a Markdown file as an agent. Write a YAML spec that names it as its \
                 `system_prompt_path`, or move it to `.kimi-code/agents` for Kimi Code."
            ),
        });
        if *self != NeverRead::Command {
            return wording;
        }
        let file = workspace.document(span.file).path.clone();
        let commands = file.ancestors().find(|folder| paths::name(folder) == "commands");
        wording.moves(commands.map(|folder| Move::into_folder(&file, &folder.with_file_name("skills"))))
    }
}
