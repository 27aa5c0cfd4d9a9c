//! The whole analysis, the editor's queries and every fix, on text whose first line says what file it is.
#![no_main]

use std::path::Path;

use promptls_lint::{Analysis, Settings, Workspace, fix};

const FILES: &[&str] = &[
    ".kiki/config.toml",
    ".kiki/r/recipe.toml",
    ".kiki/o.toml",
    ".kiki/agents/x.md",
    ".kiki/SYSTEM.md",
    ".kiki/skills/s/SKILL.md",
    ".kimi-code/agents/x.md",
    ".kimi/agent.yaml",
    ".kimi/system.md",
    ".kimi/skills/s/SKILL.md",
];

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((name, text)) = input.split_once('\n').filter(|(name, _)| FILES.contains(name)) else { return };
    // The home exists only as unsaved buffers.
    let home = Path::new("/promptls-fuzz");
    let mut workspace =
        Workspace::new(Settings { working_dir: home.into(), user_home: Some(home.into()), ..Settings::default() });
    let spec = "agent: { extend: default, system_prompt_path: system.md }";
    if name == ".kimi/system.md" {
        workspace.set_buffer(&home.join(".kimi/agent.yaml"), Some(spec.into()));
    }
    let paths = [home.join(name)];
    workspace.set_buffer(&paths[0], Some(text.into()));
    let analysis = Analysis::run(&workspace, &paths);
    invariants::findings(&workspace, &analysis);
    invariants::queries(&workspace, &analysis, &paths[0], text.find('§').unwrap_or(text.len() * 3 / 4));
    let settled = fix::fix_all(&mut workspace, &paths, |_, fix| fix.creates.is_none(), |_| true);
    invariants::findings(&workspace, &settled.analysis);
});
