//! One field's precedence chain in one binding.

use rustc_hash::FxHashSet;

use super::context;
use crate::explain::{Context, Explanation, Link, Status};
use crate::finding::Tag;
use crate::hosts::kiki::binding::{Binding, Obstacle, Source};
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::registry::FieldIndex;
use crate::wording::{code, listing};
use crate::{FileId, Finding, Workspace, paths, rules};

pub fn explain(binding: Binding, index: FieldIndex) -> Explanation {
    let field = &binding.registry.fields()[index];
    let obstacle = binding.obstacle(index);
    let status = obstacle.map_or(Status::Effective, Obstacle::status);
    let built_in = Link {
        surface: "default",
        label: "built-in default".to_owned(),
        status: Status::Shadowed,
        value: field.default.clone(),
        ..Link::default()
    };
    let mut chain: Vec<Link> = [built_in].into_iter().chain(binding.sources(index).map(link)).collect();
    let last = chain.last_mut().expect("the default is always there");
    last.status = if status == Status::Unsupported { Status::Shadowed } else { status };
    let value = last.value.clone().filter(|_| status == Status::Effective && last.span.is_some());

    let mut notes = vec![if field.allow_empty { "May be empty." } else { "May not be empty." }.to_owned()];
    let placeholders = |names: &mut dyn Iterator<Item = &str>| listing(names.map(|name| format!("${{{name}}}")), "and");
    if !field.required.is_empty() {
        notes.push(format!("Must keep {}.", placeholders(&mut field.required.iter().map(String::as_str))));
    }
    let optional = field.variables.iter().filter(|name| !field.required.contains(name)).map(String::as_str);
    match listing(optional.chain(binding.home.config.variable_names()), "and") {
        names if names.is_empty() => {}
        names => notes.push(format!("Variables: {names}.")),
    }
    let (name, summary, reason) = (field.id.to_string(), field.summary.clone(), obstacle.map(Obstacle::reason));
    Explanation {
        name,
        summary,
        status,
        reason,
        value,
        default: field.default.clone(),
        replacement: field.replacement.clone(),
        chain,
        notes,
        ..Explanation::default()
    }
}

fn link(source: Source) -> Link {
    Link {
        surface: source.surface.id(),
        label: source.label(),
        status: Status::Shadowed,
        reason: None,
        span: Some(source.value.key),
        value: Some(source.value.text.to_string()),
        listed: source.listed.map(|(index, path)| (index, path.to_string())),
    }
}

/// The values in `file` that take part in the editor's context and lose there.
pub fn shadowed(workspace: &Workspace, home: &Home, file: FileId, context: &Context) -> Vec<Finding> {
    let binding = match home.profiles.in_file(file) {
        Some(profile) => context::in_editor(workspace, home, Some(profile), context),
        None => context::loading(workspace, home, file, context),
    };
    let parts = binding.layers().filter_map(|(_, layer)| layer.part(binding.position));
    let mut seen = FxHashSet::default();
    let values = parts
        .flat_map(|part| part.sources())
        .map(|(_, value)| value)
        .filter(|value| value.key.file == file && seen.insert(value.key));
    let hints = values.filter_map(|value| {
        let winner = binding.winner(value.field)?;
        let (cause, words) = match binding.obstacle(value.field) {
            _ if winner.value.key != value.key => {
                let document = workspace.document(winner.value.key.file);
                let place = match document.id == file {
                    true => format!("line {}", document.line_index(winner.value.key.start()) + 1),
                    false
                        if paths::name(&document.path) == "recipe.toml"
                            || !paths::name(&document.path).contains('.') =>
                    {
                        "a Recipe".to_owned()
                    }
                    false => paths::name(&document.path).to_owned(),
                };
                (winner.value.key, format!("shadowed by {place}"))
            }
            obstacle => obstacle?.cause().map(|(span, words)| (span, words.to_owned()))?,
        };
        let model = binding.model_name.map(|name| format!(" on model {}", code(name))).unwrap_or_default();
        let message = format!(
            "This value is not used for agent {}{model} in position `{}`.",
            code(&binding.profile.name),
            binding.position.id()
        );
        Some(Finding::new(&rules::SHADOWED_VALUE, value.text.span, message).label(cause, words).tag(Tag::Unused))
    });
    hints.collect()
}
