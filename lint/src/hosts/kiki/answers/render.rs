//! The text that a Recipe's slot or a profile's body produces.

use promptls_schemas::kiki::PROFILE;
use promptls_schemas::kiki::recipe::is_slot;
use promptls_schemas::kiki::vocabulary::VARIABLES;

use crate::explain::{Answer, RenderOptions, marked_placeholder};
use crate::hosts::family::body;
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::profile::Profile;
use crate::hosts::kiki::recipe::{Choices, Package, SlotFailure};
use crate::wording::code;
use crate::{Document, Workspace, syntax};

pub fn render(
    workspace: &Workspace,
    home: &Home,
    document: &Document,
    options: &RenderOptions,
) -> Answer<Option<String>> {
    match (home.packages.get(&document.id), home.profiles.in_file(document.id)) {
        (Some(package), _) => slot(workspace, package, options),
        (_, Some(profile)) => Ok(Some(prompt(workspace, home, profile, options))),
        _ => Err("Kiki makes a prompt only of a Recipe, a profile or a SYSTEM.md that it loads. For a field, use `promptls explain`.".to_owned()),
    }
}

fn slot(workspace: &Workspace, package: &Package, options: &RenderOptions) -> Answer<Option<String>> {
    let slot = options.slot.as_deref().unwrap_or("system");
    if !is_slot(slot) {
        return Err(format!(
            "{} is not a slot. The slots are `system`, `steering`, `anchor` and `steering_sources.<source>`.",
            code(slot)
        ));
    }
    let declaration = &package.declaration;
    let choices = Choices::new(declaration, options.options.iter().map(|(id, value)| (id.as_str(), *value)));
    match declaration.slot_prompt(
        options.context.position.unwrap_or_default(),
        slot,
        &choices,
        crate::agent::LayerKind::BUILT_IN.layer(),
    ) {
        Ok(None) if !declaration.is_complete => {
            Ok(Some(marked_placeholder("what the parent Recipe, or a faulty line, gives")))
        }
        Ok(text) => Ok(text.map(|text| text.text())),
        Err(SlotFailure::Sections(faults)) => {
            Err(faults.into_iter().map(|miss| miss.fault().finding(workspace).message).collect::<Vec<_>>().join(" "))
        }
        Err(SlotFailure::Unknown) => Err("A source of this slot cannot be read. `promptls check` says why.".to_owned()),
    }
}

fn prompt(workspace: &Workspace, home: &Home, profile: &Profile, options: &RenderOptions) -> String {
    let Some(span) = profile.span() else { return marked_placeholder("built-in prompt") };
    let document = workspace.document(span.file);
    let body = syntax::parse(&document, PROFILE.syntax).body.replace("\r\n", "\n");
    let template = match profile.frontmatter().and_then(|keys| keys.text("system_prompt_mode")).map(|mode| &**mode) {
        Some("prepend") => format!("{body}\n\n${{base_prompt}}"),
        Some("append") => format!("${{base_prompt}}\n\n{body}"),
        Some("inherit") => {
            let lower = home.profiles.base_of(profile);
            return lower.map_or_else(
                || marked_placeholder("inherited prompt"),
                |lower| prompt(workspace, home, lower, options),
            );
        }
        _ => body,
    };
    body::render(&template, &VARIABLES, options, |name| match name {
        "base_prompt" | "parent_prompt" => {
            let system = home.profiles.all().iter().find(|system| system.is_system() && system.is_offered());
            Some(prompt(workspace, home, system.filter(|_| !profile.is_system())?, options))
        }
        _ if VARIABLES.describe(name).is_some() => None,
        _ => Some(home.config.variable(name)?.value.as_text()?.to_string()),
    })
}
