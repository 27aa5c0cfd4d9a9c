//! Half-typed and mangled text: nothing panics, and every span stays in its file.

use std::fs;
use std::path::{Path, PathBuf};

use promptls_lint::{Analysis, Workspace, fix};
use promptls_schemas::{Syntax, YamlDialect};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::invariants;
use crate::support::{files_under, fixtures, random_cases, workspace};

fn analyse(workspace: &mut Workspace, path: &Path, text: &str, offset: usize) {
    workspace.set_buffer(path, Some(text.into()));
    let analysis = Analysis::run(workspace, &[path.to_owned()]);
    invariants::findings(workspace, &analysis);
    invariants::queries(workspace, &analysis, path, offset);
}

#[test]
fn every_prefix_of_every_fixture_is_analysed() {
    let mut prefixes = 0;
    for folder in fixtures() {
        for path in files_under(&folder) {
            let (text, mut workspace) = (fs::read_to_string(&path).unwrap(), workspace(&folder, &folder));
            for (end, _) in text.char_indices() {
                analyse(&mut workspace, &path, &text[..end], end);
                prefixes += 1;
            }
        }
    }
    assert!(prefixes > 3000, "{prefixes}");
}

const PIECES: &[&str] = &[
    "\"", "'", "\"\"\"", "[", "]", "{", "}", "${", "${x}", "{%", "%}", "\\", "\\u4e2d", ": ", " = ", "- ", "#", "\n",
    "\r\n", "\r", "\t", "  ", "---", "|", "&a ", "*a", "<<: ", "中", "😀", "：", "“", "\u{feff}", ".", ",", "a", "1",
];

fn fixture_files() -> Vec<(PathBuf, PathBuf)> {
    let mut all = Vec::new();
    for folder in fixtures() {
        all.extend(files_under(&folder).into_iter().map(|path| (folder.clone(), path)));
    }
    all
}

proptest! {
    #![proptest_config(random_cases(1500))]

    #[test]
    fn any_text_parses(pieces in prop::collection::vec(select(PIECES), 0..16)) {
        let text = pieces.concat();
        invariants::parse(&text, Syntax::Json);
        invariants::parse(&format!("{{\"a\": {text}"), Syntax::Json);
        invariants::parse(&text, Syntax::Toml);
        invariants::parse(&format!("a = {text}"), Syntax::Toml);
        for dialect in [YamlDialect::JsYaml, YamlDialect::PyYaml] {
            invariants::parse(&text, Syntax::Yaml(dialect));
            invariants::parse(&format!("---\na: {text}\n---\n{text}"), Syntax::Frontmatter(dialect));
        }
    }

    #[test]
    fn a_mangled_fixture_is_analysed_and_fixed(
        (folder, path) in select(fixture_files()),
        edits in prop::collection::vec((any::<Index>(), 0..4usize, select(PIECES)), 1..4),
    ) {
        let (mut text, mut at) = (fs::read_to_string(&path).unwrap(), 0);
        for (place, removed, inserted) in edits {
            at = text.floor_char_boundary(place.index(text.len() + 1));
            text.replace_range(at..text.ceil_char_boundary(at + removed), inserted);
        }
        let mut workspace = workspace(&folder, &folder);
        analyse(&mut workspace, &path, &text, at);
        let settled = fix::fix_all(&mut workspace, &[path], |_, fix| fix.creates.is_none(), |_| true);
        invariants::findings(&workspace, &settled.analysis);
    }
}
