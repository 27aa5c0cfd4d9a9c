//! The prompt: the template is rendered ahead of time, with a mark in place of each run-time value.

use std::collections::BTreeSet;

use promptls_schemas::kimi_cli::template::{ADDITIONAL_DIRS, OS, ROLE_ADDITIONAL, VARIABLES, Variable, find_variable};
use promptls_schemas::kimi_code;

use super::Conversion;
use crate::agent::Prompt;
use crate::explain::Answer;
use crate::hosts::kimi_cli::merged::MergedSpec;
use crate::hosts::kimi_cli::template::{self, Template, Top, Variables};
use crate::hosts::kimi_cli::template_sets::TemplateSet;
use crate::syntax::{js_trim, placeholders};
use crate::wording::{code, placeholder};
use crate::{locale, say};

/// Unicode keeps these for a program's own use. One character survives any filter.
const MARKS: [char; 8] =
    ['\u{fdd0}', '\u{fdd1}', '\u{fdd2}', '\u{fdd3}', '\u{fdd4}', '\u{fdd5}', '\u{fdd6}', '\u{fdd7}'];

const NO_TIME: &str = "(unknown)";

impl Conversion<'_> {
    pub(super) fn body(&mut self, agent: MergedSpec) -> Answer<String> {
        let spec = code(self.workspace.settings.show(&agent.file().place.path));
        if agent.has_default_template() {
            return Ok(self.after_base_prompt(agent));
        }
        let set = self.host.templates.of(agent).ok_or_else(|| say!("{spec} has no template.", spec))?;
        self.note_run_time_values(agent, set);

        let mut variables = Variables::default();
        for (variable, mark) in VARIABLES.iter().zip(MARKS) {
            variables.set_built_in(variable.name, Prompt::run_time(mark.to_string()));
        }
        variables.set_arguments(agent);
        let text = match template::render(self.workspace, Top::File(&set.top), &variables) {
            Ok(prompt) => prompt.text(),
            Err(error) => {
                return Err(locale::paragraph([
                    say!("Simplify the template of {spec} first.", spec),
                    error.sentence(),
                ]));
            }
        };
        self.note_captured_placeholders(agent, &text);

        let mut body = js_trim(&text).to_owned();
        for (variable, mark) in VARIABLES.iter().zip(MARKS) {
            body = body.replace(mark, &variable.successor.map_or(NO_TIME.to_owned(), |name| format!("${{{name}}}")));
        }
        if body.is_empty() {
            return Err(say!("The prompt of {spec} is empty, and Kimi Code needs one.", spec));
        }
        Ok(body)
    }

    fn after_base_prompt(&mut self, agent: MergedSpec) -> String {
        for given in VARIABLES.iter().filter_map(|variable| agent.argument_layers(variable.name).next()) {
            let key = &given.entry.key;
            self.lose(
                key.span,
                say!("{key} is left out: the values in Kimi Code's own prompt cannot be set.", key = code(key)),
            );
        }
        let mut body = "${base_prompt}".to_owned();
        if let Some(given) = agent.argument_layers(ROLE_ADDITIONAL).next()
            && let Some(role) = given.entry.value.as_text().map(|role| js_trim(role))
            && !role.is_empty()
        {
            let message = say!("This text stood near the top of Kimi CLI's prompt, and now follows Kimi Code's.");
            self.lose(given.entry.key.span, message);
            self.note_captured_placeholders(agent, role);
            body += &format!("\n\n{role}");
        }
        body
    }

    fn note_run_time_values(&mut self, agent: MergedSpec, set: &TemplateSet) {
        for document in set.documents(self.workspace) {
            let template = Template::of(&document);
            for name in template.names.iter().filter(|name| agent.argument(name).is_none()) {
                let Some(variable) = find_variable(name) else { continue };
                if variable.successor.is_none() || !template.plain_uses.contains(&name.span) {
                    self.lose(name.span, what_changes(variable));
                }
            }
        }
    }

    /// Text that Kimi CLI sent as it is, and that Kimi Code, which has no escape, will take for a variable.
    fn note_captured_placeholders(&mut self, agent: MergedSpec, text: &str) {
        let place = agent.setting("system_prompt_path").map_or(agent.file().spec().head, |path| path.entry.span());
        let names = placeholders::expressions(text).filter_map(|expression| expression.name());
        for name in names.filter(|name| kimi_code::VARIABLES.describe(name).is_some()).collect::<BTreeSet<_>>() {
            let message = say!(
                "The prompt holds {tag} as text, which Kimi Code will replace with a value. Reword it.",
                tag = placeholder(name)
            );
            self.lose(place, message);
        }
    }
}

fn what_changes(variable: &Variable) -> String {
    let Some(successor) = variable.successor else {
        return say!(
            "Kimi Code has no variable for the time, so {text} stands in its place. Reword the passage.",
            text = code(NO_TIME)
        );
    };
    let mut sentences = vec![say!(
        "Kimi Code has no conditions or filters. {name} was taken for a text that is not empty and equals no other, \
         and is printed whole as {tag}. Check the passage.",
        name = code(variable.name),
        tag = placeholder(successor)
    )];
    match variable.name {
        OS => sentences.push(say!("`${{windows_notes}}` holds Kimi Code's own notes on Windows.")),
        ADDITIONAL_DIRS => sentences.push(say!("`${{additional_dirs_section}}` is empty when there are none.")),
        _ => {}
    }
    locale::paragraph(sentences)
}
