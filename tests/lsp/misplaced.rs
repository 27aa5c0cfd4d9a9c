//! A file that lies where no host looks has an action that moves it.

use serde_json::{Value, json};

use crate::editor::{Editor, list};

const AGENT: &str = "█---\ndescription: d\n---\nReview.\n";
const SKILL: &str = "█---\nname: tidy\ndescription: d\n---\nTidy up.\n";
const PERSONA: &str = "█---\nname: Clerk\n---\nYou sort the post.\n";

/// The quick fix at the cursor that moves something.
fn move_action(editor: &mut Editor) -> Option<Value> {
    let range = json!({"start": editor.position(), "end": editor.position()});
    let actions = list(&editor.ask("codeAction", json!({"range": range, "context": {"diagnostics": []}})));
    let moves =
        |action: &Value| list(&action["edit"]["documentChanges"]).iter().any(|change| change["kind"] == "rename");
    actions.into_iter().find(moves)
}

/// Takes the move, after which the first of `files` lies at `moved` and nothing has a fault.
#[track_caller]
fn assert_moves(files: &[(&str, &str)], moved: &str) {
    let mut editor = Editor::new(files);
    let (name, text) = files[0];
    assert_eq!(editor.faults(name).len(), 1, "{name}");
    let action = move_action(&mut editor).unwrap_or_else(|| panic!("no move for {name}"));
    assert_eq!(action["isPreferred"], true);
    editor.apply(&action["edit"]);
    assert_eq!(editor.tree.read(moved), text.replace('█', ""));
    assert_eq!(editor.tree.findings(), [""; 0], "{name}");
}

#[test]
fn an_agent_goes_where_agents_are_read() {
    assert_moves(&[(".kimi-code/agents/a.MD", AGENT)], ".kimi-code/agents/a.md");
    assert_moves(&[(".kimi-code/agent/team/a.md", AGENT)], ".kimi-code/agents/team/a.md");
    let other = (".kiki/agents/b.md", "---\ndescription: d\n---\nOther.\n");
    assert_moves(&[(".kiki/agent/a.md", AGENT), other], ".kiki/agents/a.md");
    assert_moves(&[(".kiki/agents/README.md", "█# Our agents\n"), other], ".kiki/agents/README.txt");
}

#[test]
fn a_skill_goes_where_skills_are_read() {
    for host in [".kimi-code", ".kimi"] {
        let moved = format!("{host}/skills/tidy/SKILL.md");
        assert_moves(&[(&format!("{host}/skills/SKILL.md"), SKILL)], &moved);
    }
    assert_moves(&[(".kimi-code/skills/tidy/instructions.md", SKILL)], ".kimi-code/skills/tidy/SKILL.md");
    assert_moves(&[(".kimi/skills/team/tidy/SKILL.md", SKILL)], ".kimi/skills/tidy/SKILL.md");
}

#[test]
fn a_persona_gets_a_folder_with_a_valid_name() {
    let config = (".kiki/config.toml", "[prompt.variables]\n");
    let moved = ".kiki/personas/post-clerk/persona.md";
    assert_moves(&[(".kiki/personas/Post_Clerk/persona.md", PERSONA), config], moved);
    assert_moves(&[(".kiki/personas/post-clerk.md", PERSONA), config], moved);
}

#[test]
fn the_path_follows_the_file_that_it_names() {
    let header = "schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\n";
    let recipe = format!("{header}[prompts]\nsystem = {{ file = \"text/█a.markdown\" }}\n");
    let mut editor = Editor::new(&[("r/recipe.toml", &recipe), ("r/text/a.markdown", "Be brief.\n")]);
    let action = move_action(&mut editor).unwrap();
    assert_eq!(action["title"], "Rename `a.markdown` to `a.md`");
    editor.apply(&action["edit"]);
    assert_eq!(editor.tree.read("r/recipe.toml"), recipe.replace("█a.markdown", "a.md"));
    assert_eq!(editor.tree.findings(), [""; 0]);
}

#[test]
fn nothing_is_moved_onto_another_file() {
    let taken = (".kimi-code/agents/a.md", "---\ndescription: d\n---\nMine.\n");
    let mut editor = Editor::new(&[(".kimi-code/agent/a.md", AGENT), taken]);
    assert_eq!(editor.faults(".kimi-code/agent/a.md").len(), 1);
    assert_eq!(move_action(&mut editor), None);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs symbolic links")]
fn no_move_breaks_a_link() {
    let link = ".kimi-code/agents/README.md";
    let mut editor = Editor::new(&[("texts/README.md", "# Our agents\n")]);
    editor.tree.symlink(link, "../../texts/README.md");
    editor.open(link);
    editor.cursor = (link.to_owned(), 0);
    assert_eq!(editor.faults(link).len(), 1);
    assert_eq!(move_action(&mut editor), None);
}

#[test]
fn an_editor_that_cannot_move_files_is_offered_no_move() {
    let mut editor = Editor::with(&[(".kimi-code/agent/a.md", AGENT)], |params, _| {
        params["capabilities"]["workspace"]["workspaceEdit"]["resourceOperations"] = json!(["create"]);
    });
    assert_eq!(move_action(&mut editor), None);
}

#[test]
fn an_editor_that_declares_only_its_file_operations_is_offered_the_move() {
    let mut editor = Editor::with(&[(".kimi-code/agent/a.md", AGENT)], |params, _| {
        params["capabilities"]["workspace"]["workspaceEdit"] = json!({"resourceOperations": ["rename"]});
    });
    assert_eq!(move_action(&mut editor).unwrap()["title"], "Rename `agent` to `agents`");
}
