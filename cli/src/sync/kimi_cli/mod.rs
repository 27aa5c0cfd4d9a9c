//! Kimi CLI's texts: its prompt and skills from its files, and its tools from what it sends.

mod installation;

use std::thread;

use miette::{Result, miette};
use promptls_lint::agent::Agent;
use promptls_lint::explain::{Context, RenderOptions};
use promptls_lint::hosts::kimi_cli::registry::{SUBAGENTS_HOLE, Texts, ToolTexts};
use promptls_lint::{Host, Settings, Workspace, say};
use promptls_schemas::kimi_cli::tools;

use self::installation::Installation;
use super::{Program, Request, Scratch, Setup, Synced, Tool, agrees, capture};

const PRINT: [&str; 3] = ["--print", "-p", "ok"];

/// The description of `ReadMediaFile` differs for each of these.
const MEDIA: [&[&str]; 3] = [&["image_in", "video_in"], &["image_in"], &["video_in"]];

/// The one subagent of the probe, by which its place in the `Agent` tool's description is found.
const PROBE: &str = "promptls-probe";

const CHECKED_SUBAGENT: &str = "plan";

pub fn read(program: &Program) -> Result<Synced> {
    let Installation { package, version } = Installation::of(&program.path)?;
    let workspace = Workspace::new(Settings::default());
    let mut texts = Texts::read_package(&workspace, &package, version.clone()).map_err(|why| miette!(why))?;

    let sample = sample_project()?;
    let (probes, real) = thread::scope(|scope| {
        let probes = MEDIA.map(|capabilities| scope.spawn(move || probe_tools(program, capabilities)));
        let real = capture(program, &sample, &Setup { subagent: Some(CHECKED_SUBAGENT), ..setup(&PRINT, &[]) });
        (probes.map(|probe| probe.join().expect("a probe does not panic")), real)
    });
    for (capabilities, sent) in MEDIA.into_iter().zip(probes) {
        for tool in sent? {
            let is_new = texts.tools.iter().all(|known| known.name != tool.name);
            if tool.name == tools::READ_MEDIA {
                texts.tools.push(stored(tool, capabilities));
            } else if is_new {
                texts.tools.push(stored(tool, &[]));
            }
        }
    }

    let file = texts.to_json();
    if !rebuilds(&sample, &file, &real?)? {
        return Err(miette!(say!(
            "Kimi CLI {version} builds its requests in a format that promptls does not know.",
            version
        )));
    }
    Ok(Synced { version, file, doubt: None })
}

fn setup<'a>(arguments: &'a [&'a str], capabilities: &'a [&'a str]) -> Setup<'a> {
    Setup { host: Host::KimiCli, arguments, capabilities, has_search: true, more_config: "", subagent: None }
}

/// Every tool, as it is sent to a model with these capabilities.
fn probe_tools(program: &Program, capabilities: &[&str]) -> Result<Vec<Tool>> {
    let scratch = Scratch::new()?;
    let paths: Vec<String> = tools::offered().iter().map(tools::Tool::path).collect();
    let subagents = serde_json::json!({ PROBE: { "path": "probe.yaml", "description": PROBE } });
    let spec = serde_json::json!({ "agent": { "extend": "default", "tools": paths, "subagents": subagents } });
    scratch.write(&scratch.project.join("probe.yaml"), &spec.to_string())?;
    let arguments = [&PRINT[..], &["--agent-file", "probe.yaml"]].concat();
    Ok(capture(program, &scratch, &setup(&arguments, capabilities))?.swap_remove(0).tools)
}

fn stored(tool: Tool, capabilities: &[&str]) -> ToolTexts {
    let lines = tool.description.split('\n').map(|line| if line.contains(PROBE) { SUBAGENTS_HOLE } else { line });
    ToolTexts {
        description: lines.collect::<Vec<_>>().join("\n"),
        name: tool.name,
        capabilities: capabilities.iter().map(|capability| capability.to_string()).collect(),
        parameters: tool.parameters,
    }
}

/// A project that has something for each variable.
fn sample_project() -> Result<Scratch> {
    let scratch = Scratch::new()?;
    scratch.write(&scratch.project.join("AGENTS.md"), "Sample instructions.\n")?;
    scratch
        .write(&scratch.project.join(".kimi/skills/sample/SKILL.md"), "---\ndescription: A sample.\n---\nSteps.\n")?;
    Ok(scratch)
}

/// Whether promptls, given `registry`, builds what the default agent and one of its subagents really sent.
fn rebuilds(sample: &Scratch, registry: &str, requests: &[Request]) -> Result<bool> {
    for (name, request) in [None, Some(CHECKED_SUBAGENT)].into_iter().zip(requests) {
        let context = Context { agent: name.map(str::to_owned), ..Context::default() };
        let agent = sample.resolve(Host::KimiCli, registry, &RenderOptions { context, ..RenderOptions::default() })?;
        if !agrees(&agent.prompt, &request.system) || !has_tools(&agent, &request.tools) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn has_tools(agent: &Agent, sent: &[Tool]) -> bool {
    let built = agent.tools.iter().map(|tool| (tool.name.as_str(), tool.description.text()));
    built.eq(sent.iter().map(|tool| (tool.name.as_str(), format!("{}\n\n{}", tool.description, tool.parameters))))
}
