//! Paths in a plugin's manifest that Kimi Code does not follow.

use std::path::Path;
use std::sync::Arc;

use promptls_schemas::kimi_code::plugin::{DROPS_PLUGIN, DROPS_VALUE};

use crate::fault::{Cause, Wording};
use crate::hosts::kimi_code::plugins::{BadPath, PathFault, PathKey, Plugin};
use crate::locale::translate;
use crate::suggest::near_file;
use crate::wording::code;
use crate::{Fault, Span, Workspace, paths, rules, say};

pub fn check(plugin: &Plugin) -> Vec<Fault> {
    let mut faults = Vec::new();
    for path in &plugin.bad_paths {
        let rule = if path.fault == PathFault::Missing { &rules::MISSING_FILE } else { &rules::INVALID_PATH };
        faults.push(Fault::new(
            rule,
            path.written.span,
            Unfollowed { path: path.clone(), root: plugin.root.path.clone() },
        ));
    }
    faults
}

#[derive(Debug)]
struct Unfollowed {
    path: BadPath,
    root: Arc<Path>,
}

impl Cause for Unfollowed {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        let BadPath { key, written, fault } = &self.path;
        let path = code(written);
        let outcome = translate(if self.path.costs_plugin() { DROPS_PLUGIN } else { DROPS_VALUE });
        match fault {
            PathFault::NoPrefix => {
                let meant = self.with_prefix(written);
                Wording::new(say!("{path} does not start with `./`, so {outcome}.", path, outcome))
                    .and(say!("Write {path}.", path = code(&meant)))
                    .fix(written.replace_with(&meant))
            }
            PathFault::Outside => Wording::new(say!(
                "{path} leads out of the plugin's folder, so {outcome}. Move the files inside, and start the path with `./`.",
                path,
                outcome
            )),
            PathFault::Missing => {
                let wording = Wording::new(say!("The plugin's folder has no {path}, so {outcome}.", path, outcome));
                let missing = paths::join(&self.root, &**written);
                let near = near_file(workspace, &self.root, written, &missing, |place| key.accepts(place));
                match near.filter(|near| paths::join(&self.root, &near.written).starts_with(&self.root)) {
                    Some(near) => {
                        wording.and(near.advice()).fix(written.replace_with(&self.with_prefix(&near.written)))
                    }
                    None => wording.and(say!("Create it, or correct the path.")),
                }
            }
            PathFault::WrongKind => match key {
                PathKey::Skills | PathKey::Agents => {
                    let folder = written.rsplit_once('/').map_or("./", |(folder, _)| folder);
                    Wording::new(say!(
                        "{path} is not a folder, so {outcome}. Name the folder that holds it.",
                        path,
                        outcome
                    ))
                    .fix(written.replace_with(&self.with_prefix(folder)))
                }
                PathKey::Commands => Wording::new(say!(
                    "{path} is neither a folder nor a `.md` file, so {outcome}. Name one of those.",
                    path,
                    outcome
                )),
                PathKey::Prompt => {
                    Wording::new(say!("{path} is not a file, so {outcome}. Name the file of the text.", path, outcome))
                }
            },
        }
    }
}

impl Unfollowed {
    /// A path inside the plugin, as the manifest must spell it.
    fn with_prefix(&self, written: &str) -> String {
        let path = paths::join(&self.root, written.replace('\\', "/"));
        format!("./{}", paths::with_slashes(path.strip_prefix(&self.root).unwrap_or(&path)))
    }
}
