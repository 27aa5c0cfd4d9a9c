//! The faults of a home's list of installed plugins.

use promptls_schemas::kimi_code::plugin::{ALL_PROMPTS_BYTES, INSTALLED};

use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::kimi_code::home::Home;
use crate::wording::code;
use crate::{Fault, Span, Workspace, rules, say, shape};

pub fn check(workspace: &Workspace, home: &Home) -> Verdict {
    let Some(file) = home.installed.file else { return Verdict::default() };
    let mut verdict = Verdict::from(shape::verdict(&workspace.document(file), &INSTALLED).faults.clone());
    for record in home.installed.records.iter().filter(|record| record.plugin.is_none()) {
        if home.layout.is_primary {
            let cause = RecordFault::NoManifest(record.id.clone());
            verdict.faults.push(Fault::new(&rules::MISSING_FILE, record.root.span, cause));
        } else {
            verdict.skip(
                file,
                say!("A Kimi Code home of another machine names plugins that are not here, so they were not checked."),
            );
        }
    }
    for block in home.installed.blocks(workspace).iter().filter(|block| !block.fits) {
        let cause = RecordFault::NoRoom(block.record.id.clone());
        verdict.faults.push(Fault::new(&rules::INVALID_VALUE, block.record.root.span, cause));
    }
    verdict
}

/// Each holds the plugin's id.
#[derive(Debug)]
enum RecordFault {
    NoManifest(String),
    NoRoom(String),
}

impl Cause for RecordFault {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        Wording::new(match self {
            RecordFault::NoManifest(id) => say!(
                "There is no manifest in this folder, so Kimi Code loads nothing of the plugin {id}. Install it again, or remove it.",
                id = code(id)
            ),
            RecordFault::NoRoom(id) => say!(
                "The prompts of all plugins share {most} bytes, and those before {id} leave it too few, so Kimi Code drops its prompt. Disable a plugin.",
                most = ALL_PROMPTS_BYTES,
                id = code(id)
            ),
        })
    }
}
