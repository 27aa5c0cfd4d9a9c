//! Running Kimi Code in throwaway projects in which every text of the user's is a known word.

use std::collections::BTreeMap;
use std::path::Path;
use std::thread;

use miette::{Result, miette};
use promptls_lint::say;
use promptls_schemas::kimi_code::{DEFAULT_SUBAGENTS, VARIABLES};
use serde_json::json;

use super::{HOST, setup};
use crate::sync::{Program, Request, Scratch, Setup, Tool, capture};

pub const PLUGIN_BLOCK: &str = "<!-- From: plugin probe -->\nPROBE-PLUGIN";

/// Stands before and after each variable's name in the probing agent's body.
const SEPARATOR: &str = "<<probe>>";

pub struct Probes {
    /// An agent with every tool, under a product name of ours.
    pub full: Probe,
    /// An agent without the `Skill` tool, on a model that takes media and with a search service.
    pub other: Probe,
    /// The prompts of the built-in subagents, by name.
    pub subagents: BTreeMap<&'static str, String>,
}

pub struct Probe {
    /// Without the variables that this version lacks.
    pub values: BTreeMap<String, String>,
    pub tools: Vec<Tool>,
}

pub fn run(program: &Program) -> Result<Probes> {
    const IDENTITY: &str = "identity = { name = \"PROBE-PRODUCT\" }\n";
    let as_named = |agent: &str| request(program, "", Setup { more_config: IDENTITY, ..setup(&arguments(agent)) });
    thread::scope(|scope| {
        let full = scope.spawn(|| as_named("probe"));
        let other = scope.spawn(|| {
            let arguments = arguments("probe");
            let setup = Setup { capabilities: &["image_in", "video_in"], has_search: true, ..setup(&arguments) };
            request(program, "disallowedTools: Skill\n", setup)
        });
        let runs = DEFAULT_SUBAGENTS.map(|name| (name, scope.spawn(move || as_named(name))));
        let finish = |run: thread::ScopedJoinHandle<Result<Request>>| run.join().expect("a probe does not panic");

        let (full, other) = (Probe::of(finish(full)?)?, Probe::of(finish(other)?)?);
        let mut subagents = BTreeMap::new();
        for (name, run) in runs {
            subagents.insert(name, finish(run)?.system);
        }
        Ok(Probes { full, other, subagents })
    })
}

fn arguments(agent: &str) -> [&str; 4] {
    ["-p", "probe", "--agent", agent]
}

/// The first request, with the same words for the throwaway paths in every run. `keys` go into the probing agent.
fn request(program: &Program, keys: &str, setup: Setup) -> Result<Request> {
    let scratch = Scratch::new()?;
    furnish(&scratch, keys)?;
    let mut request = capture(program, &scratch, &setup)?.remove(0);
    let mut paths = [(&scratch.project, "PROBE-PROJECT"), (&scratch.home, "PROBE-HOME")];
    // One may lie inside the other.
    paths.sort_by_key(|(path, _)| std::cmp::Reverse(path.as_os_str().len()));
    for (path, word) in paths {
        let path = path.display().to_string();
        request.system = request.system.replace(&path, word).replace(&path.replace('\\', "/"), word);
    }
    Ok(request)
}

/// Gives every section of the prompt something to hold, since an empty one is left out.
fn furnish(scratch: &Scratch, keys: &str) -> Result<()> {
    let in_project = |path: &str| scratch.project.join(HOST.folder()).join(Path::new(path));
    let mut agent = format!("---\ndescription: Probe\nsubagents: \"*\"\n{keys}---\n");
    for (name, _) in VARIABLES.all() {
        agent += &format!("{SEPARATOR}{name}{SEPARATOR}${{{name}}}");
    }
    scratch.write(&in_project("agents/probe.md"), &(agent + SEPARATOR))?;
    scratch.write(&scratch.project.join("AGENTS.md"), "PROBE-INSTRUCTIONS")?;
    scratch.write(&scratch.home.join("added").join("probe-file"), "")?;
    scratch.write(&in_project("local.toml"), "[workspace]\nadditional_dir = [\"~/added\"]\n")?;

    let plugins = scratch.home.join(HOST.folder()).join("plugins");
    let root = plugins.join("probe");
    let manifest = json!({ "name": "probe", "systemPrompt": "PROBE-PLUGIN" });
    scratch.write(&root.join("kimi.plugin.json"), &manifest.to_string())?;
    let record = json!({ "id": "probe", "root": root.display().to_string(), "source": "local-path", "enabled": true });
    scratch.write(&plugins.join("installed.json"), &json!({ "version": 1, "plugins": [record] }).to_string())
}

impl Probe {
    fn of(request: Request) -> Result<Probe> {
        let mut values = BTreeMap::new();
        let mut fields = request.system.split(SEPARATOR).skip(1);
        while let (Some(name), Some(value)) = (fields.next(), fields.next()) {
            if value != format!("${{{name}}}") {
                values.insert(name.to_owned(), value.to_owned());
            }
        }
        if !values.contains_key("base_prompt") {
            return Err(miette!(say!("This program did not fill in an agent file as Kimi Code does.")));
        }
        Ok(Probe { values, tools: request.tools })
    }

    pub fn value(&self, name: &str) -> &str {
        self.values.get(name).map_or("", String::as_str)
    }
}
