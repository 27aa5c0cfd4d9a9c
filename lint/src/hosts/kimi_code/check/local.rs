//! The faults of a project's `local.toml`, most of which keep Kimi Code from starting.

use std::path::PathBuf;

use arcstr::Substr;
use promptls_schemas::kimi_code::LOCAL;
use promptls_schemas::kimi_code::config::{CONFIG_KEYS, LOCAL_KEYS};

use crate::fault::{Cause, Wording};
use crate::hosts::family::{extra_folders, frontmatter};
use crate::hosts::kimi_code::local::Local;
use crate::locale::translate;
use crate::suggest::near_file;
use crate::syntax::{self, Node, Text};
use crate::wording::code;
use crate::workspace::Place;
use crate::{Fault, Fix, Span, Workspace, rules, say, shape};

pub fn check(workspace: &Workspace, local: &Local) -> Vec<Fault> {
    let document = workspace.document(local.file);
    let table = syntax::parse(&document, LOCAL.syntax).table();
    let mut faults = shape::verdict(&document, &LOCAL).faults.clone();
    if document.bom_len() > 0 {
        faults.push(Fault::new(&rules::SYNTAX_ERROR, document.first_line(), LocalFault::ByteOrderMark));
    }
    for folder in local.added_folders.iter().filter(|folder| !folder.exists) {
        let (written, path) = (folder.written.clone(), folder.path.clone());
        let cause = LocalFault::MissingFolder { written, path, project: local.project.clone() };
        faults.push(Fault::new(&rules::MISSING_FILE, folder.written.span, cause));
    }
    for entry in table.entries.iter() {
        if LOCAL_KEYS.key(&entry.key).is_none() && CONFIG_KEYS.key(&entry.key).is_some() {
            faults.push(Fault::new(
                &rules::IGNORED_KEY,
                entry.key.span,
                LocalFault::ConfigKey(entry.key.value.clone()),
            ));
        }
    }
    let permission_rules = table.table("permission").map(|permission| permission.items("rules")).unwrap_or_default();
    for rule in permission_rules.iter().filter_map(Node::as_table) {
        if !rule.damaged && rule.get("pattern").is_none() && rule.get("tool").is_none() {
            faults.push(Fault::new(&rules::MISSING_KEY, rule.span, LocalFault::RuleWithoutPattern));
        }
    }
    faults
}

#[derive(Debug)]
enum LocalFault {
    ByteOrderMark,
    MissingFolder { written: Text, path: PathBuf, project: PathBuf },
    ConfigKey(Substr),
    RuleWithoutPattern,
}

impl Cause for LocalFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let outcome = translate(LOCAL.refusal);
        match self {
            LocalFault::ByteOrderMark => Wording::new(say!(
                "This file starts with a byte order mark, so {outcome}. Save it as UTF-8 without one.",
                outcome
            ))
            .fix(Fix::safe(say!("Remove the byte order mark"), Span::new(span.file, 0..span.start()), "")),
            LocalFault::MissingFolder { written, path, project } => {
                let wording =
                    Wording::new(say!("There is no folder {folder}, so {outcome}.", folder = code(written), outcome));
                if let Some(meant) = extra_folders::with_tilde(written) {
                    return wording.and(say!("Only `~` is expanded here.")).fix(written.replace_with(&meant));
                }
                match near_file(workspace, project, written, path, Place::is_folder) {
                    Some(near) => wording.and(near.advice()).fix(written.replace_with(&near.written)),
                    None => wording.and(say!("Create it, or remove the entry.")).fix(frontmatter::remove_at(
                        &workspace.document(span.file),
                        &LOCAL,
                        span,
                        written,
                    )),
                }
            }
            LocalFault::ConfigKey(key) => Wording::new(say!(
                "Kimi Code reads {key} only from the config.toml in its home, so it does nothing here. Move it there.",
                key = code(key)
            )),
            LocalFault::RuleWithoutPattern => Wording::new(say!(
                "This rule lacks `pattern`, so Kimi Code does not start once the project is trusted. Add one, such as `Read`."
            )),
        }
    }
}
