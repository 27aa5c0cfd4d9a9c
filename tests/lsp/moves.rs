//! Moving a file in the editor.

use serde_json::json;

use crate::editor::{Editor, assert_holds};
use crate::samples::*;

/// Moves a file or folder as an editor does, and expects that every sample is still clean.
fn moved(from: &str, to: &str) -> Editor {
    let mut editor = Editor::in_folders(FILES, &["work", "recipes"]);
    let files = json!([{"oldUri": editor.uri(from), "newUri": editor.uri(to)}]);
    let edit = editor.client.request("workspace/willRenameFiles", json!({"files": files}));
    editor.apply(&edit);
    editor.move_on_disk(from, to);
    assert_eq!(editor.tree.reported(".kiki work recipes"), [""; 0]);
    editor
}

#[test]
fn the_paths_that_name_a_file_follow_it() {
    assert_holds(&moved(OVERRIDES, ".kiki/基本 a.toml").text(CONFIG), &["files = [\"基本 a.toml\"]"]);
    assert_holds(&moved("recipes/terse/system.md", "recipes/terse/text/a.md").text(RECIPE), &["\"text/a.md\""]);
    assert_holds(&moved("work/.kimi/rules.md", "work/.kimi/parts/a.md").text(TEMPLATE), &["include \"parts/a.md\""]);
}

#[test]
fn the_paths_into_a_folder_follow_it() {
    assert_holds(&moved(".kiki/prompt", ".kiki/texts").text(CONFIG), &["\"texts/base.toml\""]);
}

#[test]
fn the_paths_in_a_moved_file_still_lead_where_they_did() {
    let editor = moved(CHILD_SPEC, "work/.kimi/team/aide.yaml");
    assert_holds(&editor.text(SPEC), &["path: ./team/aide.yaml"]);
    assert_holds(&editor.text("work/.kimi/team/aide.yaml"), &["extend: ../agent.yaml"]);
}

#[test]
fn files_that_move_together_stay_as_they_are() {
    assert_eq!(moved("recipes/terse", "recipes/brief").text("recipes/brief/recipe.toml"), text(RECIPE));
}
