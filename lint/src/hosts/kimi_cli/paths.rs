//! Paths as specs write them: from the folder of the file, with no `~` and no variables.

use std::path::{Path, PathBuf};

use promptls_schemas::kimi_cli::SPEC;

use crate::syntax::Text;
use crate::wording::{code, nearest};
use crate::workspace::Place;
use crate::{Finding, Fix, Workspace, paths, rules};

/// Unlike Node, Python leaves `..` for the system to follow, through links.
fn join(folder: &Path, written: &str) -> PathBuf {
    folder.join(written).components().collect()
}

pub fn find(workspace: &Workspace, folder: &Path, written: &str) -> Option<Place> {
    workspace.find(&join(folder, written)).filter(|place| !place.is_folder())
}

/// The finding for a path, written under `key`, that leads to no file.
pub fn missing(workspace: &Workspace, spec: &Place, key: &str, written: &Text) -> Option<Finding> {
    let folder = spec.parent();
    let (settings, path, refusal) = (&workspace.settings, join(folder, written), SPEC.refusal);
    let shown = code(settings.show(&paths::join(folder, &**written)));
    let is_folder = workspace.find_folder(&path).is_some();
    let is_default = key == "extend" && written.trim().eq_ignore_ascii_case("default");
    let (rule, fault) = match &**written {
        // The shape check reports it.
        "" => return None,
        _ if is_folder => (&rules::INVALID_PATH, format!("{shown} is a folder")),
        _ if is_default => (&rules::MISSING_FILE, "Only exactly `default` names the built-in agent".to_owned()),
        "default" | "okabe" => {
            let fault = format!("{} is read as a path here, and no such file exists", code(written));
            let message = format!("{fault}, so {refusal}. Only `extend: default` names a built-in agent.");
            return Some(Finding::new(&rules::MISSING_FILE, written.span, message));
        }
        text if text.starts_with('~') => (&rules::INVALID_PATH, "`~` is not expanded".to_owned()),
        text if text.contains('$') || text.starts_with('%') => {
            (&rules::INVALID_PATH, "Variables are not expanded in paths".to_owned())
        }
        text if paths::is_foreign_absolute(text) => {
            (&rules::INVALID_PATH, format!("{} is a path of another system", code(text)))
        }
        text if text.contains('\\') && !cfg!(windows) => {
            (&rules::INVALID_PATH, "`\\` parts folders only on Windows".to_owned())
        }
        _ => (&rules::MISSING_FILE, format!("{shown} does not exist")),
    };

    // The folders above are where a path from the project's root would start.
    let mut guesses: Vec<PathBuf> = folder.ancestors().skip(1).take(4).map(|above| join(above, written)).collect();
    guesses.extend(settings.expand(folder, &written.replace('\\', "/")));
    guesses.extend((key != "system_prompt_path").then(|| path.join("agent.yaml")));
    guesses.push(folder.join(paths::written_name(written)));
    let near = if is_default { Some("default".to_owned()) } else { near_file(workspace, folder, &path, &guesses) };
    let near = near.filter(|near| near != spec.name());
    let near =
        near.map(|near| if written.starts_with("./") && !near.starts_with("../") { format!("./{near}") } else { near });
    let advice = near
        .as_ref()
        .map_or("Paths start from the folder of this spec.".to_owned(), |near| format!("Did you mean {}?", code(near)));
    let content = if key == "system_prompt_path" { "" } else { "version: 1\nagent:\n  extend: default\n" };
    let fix = match near {
        Some(near) => Some(rewrite(written, &near)),
        None => (rule == &rules::MISSING_FILE)
            .then(|| Fix::create(format!("Create {shown}"), paths::join(folder, &**written), content)),
    };
    Some(Finding::new(rule, written.span, format!("{fault}, so {refusal}. {advice}")).fix(fix))
}

/// The fix that writes `value` in place of a YAML string, in quotes if it needs them.
pub fn rewrite(written: &Text, value: &str) -> Fix {
    match crate::syntax::yaml::is_plain_string(value) {
        true => written.replace_with(value),
        false => {
            Fix::guess(format!("Change to {}", code(value)), written.span, serde_json::Value::from(value).to_string())
        }
    }
}

/// What to write, from `folder`, for the file that was probably meant by `path`: one of `guesses`, or a similar name.
pub fn near_file(workspace: &Workspace, folder: &Path, path: &Path, guesses: &[PathBuf]) -> Option<String> {
    const MOST_COMPARED: usize = 2_000;
    let similar = || {
        let entries = workspace.entries(&workspace.find_folder(path.parent()?)?);
        let names = entries.iter().filter(|entry| entry.is_file()).take(MOST_COMPARED).map(Place::name);
        let wanted = paths::name(path);
        let completed = names.clone().find(|name| name.rsplit_once('.').is_some_and(|(stem, _)| stem == wanted));
        Some(path.with_file_name(completed.or_else(|| Some(nearest(wanted, names)?.name))?))
    };
    let is_file = |guess: &&PathBuf| workspace.find(guess).is_some_and(|place| place.is_file());
    let meant = paths::join(folder, guesses.iter().find(is_file).cloned().or_else(similar)?);
    let folder = paths::join(folder, "");
    let (levels, shared) = folder.ancestors().enumerate().find(|(_, above)| meant.starts_with(above))?;
    Some("../".repeat(levels) + &paths::with_slashes(meant.strip_prefix(shared).ok()?))
}
