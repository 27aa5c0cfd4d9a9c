//! `promptls render`.

use promptls_lint::explain::RenderOptions;

use crate::args::{Format, Render};
use crate::{Failure, Outcome, Verdict, inert, setup, terminal};

pub fn run(arguments: &Render) -> Outcome {
    let settings = arguments.setup.settings(Some(&arguments.file))?;
    let mut file = setup::existing(&settings, &arguments.file)?;
    if file.is_dir() {
        file = setup::existing(&settings, &arguments.file.join("recipe.toml"))?;
    }
    let (workspace, analysis) = super::analyse(settings, std::slice::from_ref(&file));
    let options = RenderOptions {
        context: arguments.context.in_file(None),
        variables: arguments.variables.clone(),
        slot: arguments.slot.clone(),
        options: arguments.options.clone(),
        is_steady: false,
    };
    let text = analysis.render(workspace, &file, &options).map_err(Failure::NoAnswer)?;
    match (arguments.output.format(), text) {
        (Format::Json, text) => terminal::print_json(&serde_json::json!({ "text": text }))?,
        (_, None) => terminal::note("This slot is absent in this context."),
        (_, Some(text)) => {
            let end = if text.ends_with('\n') { "" } else { "\n" };
            terminal::print(|out| write!(out, "{}{end}", inert::text(&text)))?;
        }
    }
    Ok(Verdict::Clean)
}
