//! Reading Kimi Code's built-in texts. It has no command that prints them, so it is run against a mock.

mod probe;
mod texts;

use miette::{Result, miette};
use promptls_lint::Host;
use promptls_lint::agent::Agent;
use promptls_lint::explain::RenderOptions;
use promptls_lint::hosts::kimi_code::registry::{FORMAT, Texts};
use promptls_lint::say;
use serde::Serialize;

use super::{Program, Request, Scratch, Setup, Synced, agrees, capture};

const HOST: Host = Host::KimiCode;

#[derive(Serialize)]
struct File<'a> {
    version: u32,
    kimi_code_version: &'a str,
    #[serde(flatten)]
    texts: &'a Texts,
}

pub fn read(program: &Program) -> Result<Synced> {
    let version = program.version(&Scratch::new()?)?;
    let texts = texts::extract(&probe::run(program)?);
    let file = File { version: FORMAT, kimi_code_version: &version, texts: &texts };
    let file = serde_json::to_string_pretty(&file).expect("the texts are plain strings") + "\n";
    let (built, sent) = try_out(program, &file)?;
    if !agrees(&built.prompt, &sent.system) {
        return Err(miette!(say!(
            "Kimi Code {version} builds its prompt in a format that promptls does not know.",
            version
        )));
    }
    let built_tools = built.tools.iter().map(|tool| tool.description.text());
    let sent_tools = sent.tools.iter().map(|tool| format!("{}\n\n{}", tool.description, tool.parameters));
    let mut doubt = None;
    if !built_tools.eq(sent_tools) {
        doubt = Some(say!(
            "Kimi Code {version} describes its tools in a format that promptls does not know. `render` is exact for the prompt, but not for the tools.",
            version
        ));
    }
    Ok(Synced { version, file, doubt })
}

/// What promptls builds with the registry `file`, and what the host sends, in a project with instructions, a skill and
/// an agent. A probe recovers texts and not formats, so only this shows that the formats are still those we know.
fn try_out(program: &Program, file: &str) -> Result<(Agent, Request)> {
    let scratch = Scratch::new()?;
    let own = scratch.project.join(HOST.folder());
    scratch.write(&scratch.project.join("AGENTS.md"), "Indent with tabs.\n")?;
    scratch.write(
        &own.join("skills").join("tidy").join("SKILL.md"),
        "---\nname: tidy\ndescription: Tidies imports.\n---\n",
    )?;
    scratch
        .write(&own.join("agents").join("scout.md"), "---\ndescription: Looks around.\ntools: Read\n---\nLook.\n")?;
    let request = capture(program, &scratch, &setup(&["-p", "check"]))?.remove(0);
    Ok((scratch.resolve(HOST, file, &RenderOptions::default())?, request))
}

/// A text-only model, and no search service.
fn setup<'a>(arguments: &'a [&'a str]) -> Setup<'a> {
    Setup { host: HOST, arguments, capabilities: &[], has_search: false, more_config: "", subagent: None }
}
