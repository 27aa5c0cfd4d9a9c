//! `diff` resolves few contexts. These tests hold it to what resolving every one shows.

use std::collections::{BTreeMap, BTreeSet};

use promptls_lint::agent::{Audience, Context, Prompt};
use promptls_lint::diff::{Change, Diff, Subject, Version};
use promptls_lint::explain::RenderOptions;
use promptls_lint::{Analysis, Host, Position, Workspace};
use proptest::prelude::*;

use crate::support::{Tree, random_cases};

const MODELS: [&str; 4] = ["m0", "m1", "m2", "m3"];
const PROFILES: [&str; 5] = ["p0", "p1", "p2", "p3", "p4"];
const BUILT_IN: [&str; 3] = ["agent", "explore", "general"];
const FIELDS: [&str; 4] = ["system.language", "system.shared", "delegation.sub.notice", "tool.read.guidance"];
const CHOICE_COUNT: usize = 165;

/// The numbers that decide a home. Each has one place in it, so that changing one makes a small edit.
struct Choices<'a>(std::slice::Iter<'a, u8>);

impl Choices<'_> {
    /// One of `options`, or more often nothing, so that many agents and models are alike.
    fn maybe<'a>(&mut self, options: &[&'a str]) -> Option<&'a str> {
        match *self.0.next().expect("there are enough numbers") as usize {
            0 => None,
            number => Some(options[number % options.len()]),
        }
    }

    fn text(&mut self, owner: &str) -> Option<String> {
        let texts = ["Same.", "By OWNER.", "OWNER and ${team}.", "Same.", "By OWNER.", "${team}", "Undefined ${name}."];
        self.maybe(&texts).map(|text| text.replace("OWNER", owner))
    }

    /// An inline TOML table, which with `:` for `=` is a YAML mapping too.
    fn overrides(&mut self, owner: &str) -> Option<String> {
        let mut fields = Vec::new();
        for field in FIELDS {
            fields.extend(self.text(owner).map(|text| format!("\"{field}\" = \"{text}\"")));
        }
        let main = self.maybe(&[", main = \"off\""]).unwrap_or_default();
        if fields.is_empty() { None } else { Some(format!("{{ fields = {{ {} }}{main} }}", fields.join(", "))) }
    }

    fn model(&mut self, name: &str) -> String {
        let mut table = format!("[models.{name}]\nmodel = \"{name}-id\"\n");
        table.extend(self.overrides(name).map(|block| format!("prompt_overrides = {block}\n")));
        table.extend(self.maybe(&["0.1", "0.2"]).map(|value| format!("parameters.temperature = {value}\n")));
        table.extend(self.maybe(&["./r"]).map(|path| format!("recipe = \"{path}\"\n")));
        table.extend(self.text(name).map(|text| format!("cognition.steering = {{ text = \"{text}\" }}\n")));
        if let Some(mode) = self.maybe(&["append", "prepend", "replace"]) {
            table += &format!("cognition.overlay = {{ text = \"On {name}.\" }}\ncognition.overlay_mode = \"{mode}\"\n");
        }
        if self.maybe(&["gone", "", ""]) == Some("gone") { String::new() } else { table }
    }

    fn profile(&mut self, name: &str) -> String {
        let mode = self.maybe(&["replace", "prepend", "broken"]).unwrap_or("append");
        let description = self.maybe(&["Helps", "Plans"]).unwrap_or("Works");
        let mut keys = format!("description: {description}\nsystem_prompt_mode: {mode}\n");
        keys.extend(self.overrides(name).map(|block| format!("prompt_overrides: {block}\n")));
        keys.extend(self.maybe(&MODELS).map(|model| format!("model_alias: {model}\n")));
        keys.extend(self.maybe(&["[Read]", "[Read, Grep]"]).map(|tools| format!("tools: {tools}\n")));
        keys.extend(self.maybe(&["0.1", "0.3"]).map(|value| format!("request_params: {{ temperature: {value} }}\n")));
        keys.extend(self.maybe(&["recipe: ../r\n", "recipe: ../r\n", "executor: claude-acp\n"]));
        let (model, text) = (self.maybe(&MODELS), self.text(name).unwrap_or_else(|| "Entry.".into()));
        let fields = format!("prompt_overrides: {{ fields: {{ system.language: \"{text}\" }} }}");
        keys.extend(model.map(|model| format!("model_profiles: [{{ alias: {model}, {fields} }}]\n")));
        let (callee, text) = (self.maybe(&PROFILES[..2]), self.text(name).unwrap_or_else(|| "Lease.".into()));
        keys.extend(callee.map(|callee| {
            format!("allowed_subagents: [{{ name: {callee}, prompt_mode: append, prompt: \"{text}\" }}]\n")
        }));
        let body = self.text(name).unwrap_or_else(|| format!("Body of {name}."));
        format!("---\n{}---\n{body}\n", keys.replace(" = ", ": "))
    }

    fn home(&mut self) -> Vec<(String, String)> {
        let mut config = format!("default_model = \"{}\"\n", self.maybe(&MODELS).unwrap_or("m0"));
        config += &format!("prompt.variables.team = \"{}\"\n", self.maybe(&["B", "C", ""]).unwrap_or("A"));
        config.extend(self.overrides("all").map(|block| format!("prompt.overrides = {block}\n")));
        config.extend(MODELS.map(|name| self.model(name)));
        let mut recipe = "schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\n[prompts]\n".to_owned();
        recipe.extend(self.text("recipe").map(|text| format!("system = {{ text = \"{text}\" }}\n")));
        recipe.extend(self.text("recipe").map(|text| format!("fields.\"system.language\" = \"{text}\"\n")));
        let mut files = vec![("config.toml".to_owned(), config), ("r/recipe.toml".to_owned(), recipe)];
        files.extend(PROFILES.map(|name| (format!("agents/{name}.md"), self.profile(name))));
        files
    }
}

/// A Kiki home that exists only as an editor's buffers, so that two can lie at one path.
struct Home {
    workspace: Workspace,
    analysis: Analysis,
}

impl Home {
    fn new(tree: &Tree, files: &[(String, String)]) -> Home {
        let mut workspace = tree.workspace();
        for (path, text) in files {
            workspace.set_buffer(&tree.path(format!(".kiki/{path}")), Some(text.as_str().into()));
        }
        Home { analysis: Analysis::load(&workspace, &[]), workspace }
    }

    fn version(&self) -> Version<'_> {
        Version { workspace: &self.workspace, analysis: &self.analysis }
    }

    /// All that the model gets, by name. It is empty where the agent does not start.
    fn request(&self, context: &Context) -> BTreeMap<String, String> {
        let options = RenderOptions { context: context.clone(), is_steady: true, ..RenderOptions::default() };
        let agent = self.analysis.model(Host::Kiki).resolve(&self.workspace, &options);
        let Some(agent) = agent.ok().filter(|agent| agent.refusals.is_empty()) else { return BTreeMap::new() };
        let mut request =
            BTreeMap::from([("prompt".into(), agent.prompt.text()), ("offer".into(), agent.tools_text().text())]);
        for value in agent.slots.iter().chain(&agent.settings) {
            request.extend(value.text.as_ref().map(Prompt::text).map(|text| (value.name.to_string(), text)));
        }
        request
    }
}

fn contexts(callers: &[Option<&str>], positions: &[Position]) -> Vec<Context> {
    let mut contexts = Vec::new();
    for agent in PROFILES.into_iter().chain(BUILT_IN) {
        for model in MODELS {
            for (caller, position) in callers.iter().flat_map(|caller| positions.iter().map(move |at| (caller, at))) {
                let (agent, model, caller) = (Some(agent.into()), Some(model.into()), caller.map(str::to_owned));
                contexts.push(Context { agent, model, caller, position: Some(*position), ..Context::default() });
            }
        }
    }
    contexts
}

fn holds(audience: &Audience, context: &Context) -> bool {
    let has = |names: &[String], name: &Option<String>| name.as_ref().is_some_and(|name| names.contains(name));
    has(&audience.agents, &context.agent)
        && has(&audience.models, &context.model)
        && audience.positions.iter().any(|position| Some(*position) == context.position)
        && (audience.callers.is_empty() || has(&audience.callers, &context.caller))
}

fn assert_exact(before: &Home, after: &Home) {
    let diff = Diff::between(before.version(), after.version(), None);
    let models = [before, after].map(|home| home.analysis.model(Host::Kiki).contexts(&home.workspace).models);
    let is_configured = |context: &Context| {
        models.iter().all(|models| models.iter().any(|model| Some(&model.name) == context.model.as_ref()))
    };
    let reaching = |context: &Context| -> Vec<&Change> {
        diff.changes.iter().filter(|change| change.audience.iter().any(|audience| holds(audience, context))).collect()
    };
    for context in contexts(&[None], &Position::ALL) {
        let (old, new, changes) = (before.request(&context), after.request(&context), reaching(&context));
        // An agent or model that comes or goes is named even where it would not start. An external executor takes
        // any model's name, and `diff` speaks only of the configured ones.
        if (old.is_empty() && new.is_empty()) || !is_configured(&context) {
            assert!(
                changes.iter().all(|change| matches!(change.subject, Subject::Agent | Subject::Model)),
                "{context:?}"
            );
            continue;
        }
        assert_eq!(old != new, !changes.is_empty(), "{context:?}\n{changes:#?}\n{old:#?}\n{new:#?}");
        let is_text = |change: &&&Change| {
            matches!(
                change.subject,
                Subject::Prompt | Subject::Slot | Subject::Variable | Subject::Setting | Subject::Tool
            )
        };
        for change in changes.iter().filter(is_text) {
            for (text, request) in [(&change.before, &old), (&change.after, &new)] {
                let sent: String = request.values().cloned().collect();
                assert!(
                    text.iter().flat_map(|text| text.lines()).all(|line| sent.contains(line)),
                    "{context:?}\n{change:#?}"
                );
            }
        }
    }
    // A profile that Kiki skips calls no one, and one that comes or goes is a change of its own.
    let agents = [before, after].map(|home| home.analysis.model(Host::Kiki).contexts(&home.workspace).agents);
    let is_loaded = |name: &&str| agents.iter().all(|agents| agents.iter().any(|agent| agent.member.name == *name));
    let callers: Vec<_> = PROFILES.into_iter().filter(is_loaded).map(Some).collect();
    for context in contexts(&callers, &[Position::Sub]) {
        let (old, new) = (before.request(&context), after.request(&context));
        if old != new && is_configured(&context) && !old.is_empty() && !new.is_empty() {
            assert!(!reaching(&context).is_empty(), "{context:?}\n{old:#?}\n{new:#?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_time: 20_000, ..random_cases(64) })]

    #[test]
    fn the_audiences_are_the_contexts_that_differ(
        numbers in prop::collection::vec(prop_oneof![6 => Just(0u8), 1 => 1..13u8], CHOICE_COUNT),
        edits in prop::collection::vec((prop_oneof![0..7usize, 0..130usize], 0..13u8), 1..5),
    ) {
        let mut edited = numbers.clone();
        for (index, number) in edits {
            edited[index] = number;
        }
        let tree = Tree::new(&[]);
        let [old, new] = [&numbers, &edited].map(|numbers| Choices(numbers.iter()).home());
        let differing: BTreeSet<_> = old.iter().zip(&new).filter(|(old, new)| old != new).collect();
        println!("{old:#?}\n{differing:#?}");
        assert_exact(&Home::new(&tree, &old), &Home::new(&tree, &new));
        assert_exact(&Home::new(&tree, &new), &Home::new(&tree, &old));
    }
}

#[test]
fn a_profile_with_new_tools_still_replaces_a_models_tool_text() {
    let home = |keys: &str| {
        let mut config = String::from_iter(MODELS.map(|name| format!("[models.{name}]\nmodel = \"{name}-id\"\n")));
        config += "prompt_overrides.fields.\"tool.read.guidance\" = \"On the last.\"\n";
        let profile = format!("---\ndescription: Works\n{keys}---\nWork.\n");
        [("config.toml".to_owned(), config), ("agents/p0.md".to_owned(), profile)]
    };
    let own_text = "tools: [Read]\nprompt_overrides: { fields: { tool.read.guidance: Mine. } }\n";
    let tree = Tree::new(&[]);
    let [before, after] = [home(""), home(own_text)].map(|files| Home::new(&tree, &files));
    assert_exact(&before, &after);
    let diff = Diff::between(before.version(), after.version(), None);
    let was_the_models = |change: &&Change| change.before.iter().any(|text| text.contains("On the last."));
    let audiences = diff.changes.iter().filter(was_the_models).flat_map(|change| &change.audience);
    assert_eq!(Vec::from_iter(audiences.flat_map(|audience| &audience.models)), ["m3"]);
}

/// A home with a fifth as many models as profiles. Each model has its own choice of tools' texts.
fn crowd(profiles: usize, team: &str, keys: &str) -> Vec<(String, String)> {
    let mut config = format!("prompt.variables.team = \"{team}\"\n");
    for number in 0..profiles / 5 {
        let mut fields = format!("prompt_overrides.fields.\"system.language\" = \"On {number} for ${{team}}.\"");
        for (bit, tool) in ["bash", "edit", "glob", "grep", "read", "write"].iter().enumerate() {
            if number & (1 << bit) != 0 {
                fields += &format!("\nprompt_overrides.fields.\"tool.{tool}.guidance\" = \"Take care.\"");
            }
        }
        config += &format!("[models.m{number}]\nmodel = \"id-{number}\"\n{fields}\n");
    }
    let profile =
        |number| format!("---\ndescription: Works\nsystem_prompt_mode: append\n{keys}---\n{number} for ${{team}}.\n");
    let mut files = vec![("config.toml".to_owned(), config)];
    files.extend((0..profiles).map(|number| (format!("agents/p{number}.md"), profile(number))));
    files
}

/// How many agents are resolved to find one change that reaches every profile.
fn resolutions(profiles: usize, team: &str, keys: &str) -> usize {
    let tree = Tree::new(&[]);
    let [before, after] = [crowd(profiles, "A", ""), crowd(profiles, team, keys)].map(|files| Home::new(&tree, &files));
    let diff = Diff::between(before.version(), after.version(), None);
    assert_eq!(diff.changes.len(), 1, "{:#?}", diff.changes);
    assert!(diff.changes[0].audience[0].agents.len() >= profiles);
    diff.resolutions
}

#[test]
fn alike_contexts_are_resolved_once() {
    assert_eq!(resolutions(20, "B", ""), resolutions(200, "B", ""));
}

#[test]
fn an_edit_to_every_profile_is_not_resolved_on_every_model() {
    let keys = "disallowedTools: [Bash]\n";
    assert_eq!(resolutions(20, "A", keys) * 10, resolutions(200, "A", keys));
}

#[test]
fn an_edit_to_every_model_is_not_resolved_under_every_caller() {
    let resolutions = |profiles: usize| {
        let tree = Tree::new(&[]);
        let mut before = crowd(profiles, "A", "allowed_subagents: [{ name: NEXT, thinking_effort: low }]\n");
        for (number, (_, text)) in before.iter_mut().enumerate() {
            *text = text.replace("NEXT", &format!("p{}", number % profiles));
        }
        let mut after = before.clone();
        after[0].1 = after[0].1.replace("On ", "With ");
        let [before, after] = [before, after].map(|files| Home::new(&tree, &files));
        let diff = Diff::between(before.version(), after.version(), None);
        assert_eq!(diff.changes.len(), profiles / 5);
        diff.resolutions
    };
    assert!(resolutions(100) <= resolutions(10) * 10);
}
