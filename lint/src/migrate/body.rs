//! The prompt: the template is rendered ahead of time, with a mark in place of each run-time value.

use promptls_schemas::kimi_cli::template::{OS, ROLE_ADDITIONAL, VARIABLES, find_variable};

use promptls_schemas::kimi_code;

use super::Conversion;
use crate::explain::Answer;
use crate::hosts::kimi_cli::graph::Agent;
use crate::hosts::kimi_cli::prompt::Prompt;
use crate::hosts::kimi_cli::template::{self, RenderError};
use crate::syntax::{js_trim, placeholders};
use crate::wording::{code, placeholder};

/// Unicode keeps these for a program's own use. One character survives any filter.
const MARKS: [char; 8] =
    ['\u{fdd0}', '\u{fdd1}', '\u{fdd2}', '\u{fdd3}', '\u{fdd4}', '\u{fdd5}', '\u{fdd6}', '\u{fdd7}'];

const NO_TIME: &str = "(unknown)";

impl Conversion<'_> {
    pub(super) fn body(&mut self, agent: Agent) -> Answer<String> {
        let shown = code(self.workspace.settings.show(&agent.file().place.path));
        let text = match self.host.prompts.of(agent) {
            None if agent.has_default_prompt() => return Ok(self.after_base_prompt(agent)),
            None => return Err(format!("{shown} has no template.")),
            Some(prompt) => self.render(agent, prompt).map_err(|error| {
                let (RenderError::Limit(cause) | RenderError::Failed(cause)) = error;
                format!("promptls cannot render the template of {shown} ({}). Simplify it first.", code(cause))
            })?,
        };
        self.captured_placeholders(agent, &text);
        let successor = |character: char| match MARKS.iter().position(|&mark| mark == character) {
            Some(index) => VARIABLES[index].successor.map_or(NO_TIME.to_owned(), |name| format!("${{{name}}}")),
            None => character.to_string(),
        };
        let body: String = js_trim(&text).chars().map(successor).collect();
        if body.is_empty() {
            Err(format!("The prompt of {shown} is empty, and Kimi Code needs one."))
        } else {
            Ok(body)
        }
    }

    fn after_base_prompt(&mut self, agent: Agent) -> String {
        for (_, entry) in VARIABLES.iter().filter_map(|variable| agent.argument_layers(variable.name).next()) {
            let message =
                format!("{} is left out: the values in Kimi Code's own prompt cannot be set.", code(&entry.key));
            self.lose(entry.key.span, message);
        }
        let role = agent
            .argument_layers(ROLE_ADDITIONAL)
            .next()
            .and_then(|(_, entry)| Some((entry, js_trim(entry.value.as_text()?))));
        let Some((entry, role)) = role.filter(|(_, role)| !role.is_empty()) else { return "${base_prompt}".to_owned() };
        self.lose(entry.key.span, "This text stood near the top of Kimi CLI's prompt, and now follows Kimi Code's.");
        self.captured_placeholders(agent, role);
        format!("${{base_prompt}}\n\n{role}")
    }

    fn render(&mut self, agent: Agent, prompt: &Prompt) -> Result<String, RenderError> {
        for template in prompt.templates() {
            for name in template.names.iter().filter(|name| agent.argument(name).is_none()) {
                let Some(variable) = find_variable(name) else { continue };
                let message = match variable.successor {
                    None => format!(
                        "Kimi Code has no variable for the time, so `{NO_TIME}` stands in its place. Reword the passage."
                    ),
                    Some(_) if template.plain_uses.contains(&name.span) => continue,
                    Some(successor) => format!(
                        "Kimi Code has no conditions or filters. `{}` was taken for a text that is not empty and equals no \
                         other, and is printed whole as `${{{successor}}}`. Check the passage.{}",
                        variable.name,
                        match variable.name {
                            OS => " `${windows_notes}` holds Kimi Code's own notes on Windows.",
                            "KIMI_ADDITIONAL_DIRS_INFO" =>
                                " `${additional_dirs_section}` is empty when there are none.",
                            _ => "",
                        }
                    ),
                };
                self.lose(name.span, message);
            }
        }
        let marks: Vec<_> =
            VARIABLES.iter().zip(MARKS).map(|(variable, mark)| (variable.name, mark.to_string())).collect();
        template::render(self.workspace, &prompt.top, &marks, &agent.arguments())
    }

    /// Text that Kimi CLI sent as it is, and that Kimi Code, which has no escape, will take for a variable.
    fn captured_placeholders(&mut self, agent: Agent, text: &str) {
        let place = agent.setting("system_prompt_path").map_or(agent.file().spec().place, |(_, entry)| entry.span());

        let names = placeholders::expressions(text).filter_map(|expression| expression.name());
        for name in names.filter(|name| kimi_code::VARIABLES.describe(name).is_some()) {
            let message = format!(
                "The prompt holds {} as text, which Kimi Code will replace with a value. Reword it.",
                placeholder(name)
            );
            self.lose(place, message);
        }
    }
}
