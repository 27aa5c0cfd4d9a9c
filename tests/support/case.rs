//! A conformance case, as `tests/conformance/README.md` describes it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Tree, files_under, repository};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    pub why: String,
    pub basis: Option<Basis>,
    pub cwd: String,
    pub paths: Vec<String>,
    pub hosts: Vec<String>,
    pub errors: Vec<Expected>,
    pub warnings: Vec<Expected>,
    pub clean: bool,
    pub case_sensitive: bool,
    pub explain: Vec<Query>,
    pub render: Vec<Query>,
    pub slots: Vec<Query>,
    pub prompts: Vec<Query>,
    pub symlinks: BTreeMap<String, String>,
    files: BTreeMap<String, Content>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Ran,
    Port,
    Read,
    Design,
}

/// A finding that must be reported.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expected {
    pub rule: String,
    pub file: String,
    pub lines: Option<[u64; 2]>,
    pub or: Option<OtherPlace>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OtherPlace {
    pub file: String,
    pub lines: Option<[u64; 2]>,
}

/// One run of `explain` or `render`, and what it must answer.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Query {
    pub field: Option<String>,
    #[serde(alias = "recipe")]
    pub target: Option<String>,
    pub slot: Option<String>,
    pub vars: BTreeMap<String, String>,
    pub options: BTreeMap<String, bool>,

    pub host: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub executor: Option<String>,
    pub position: Option<String>,
    pub caller: Option<String>,
    pub persona: Option<String>,

    pub exit: i32,
    pub status: Option<Value>,
    #[serde(deserialize_with = "false_as_null")]
    pub value: Option<Value>,
    #[serde(deserialize_with = "false_as_null")]
    pub text: Option<Value>,
    pub chain: Option<Vec<Link>>,
    pub passed_over: Vec<PassedOver>,
    pub in_order: Vec<String>,
    pub absent: Vec<String>,
    pub sources: Vec<Source>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Link {
    pub file: String,
    pub status: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PassedOver {
    pub file: String,
    pub line: Option<u64>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub text: String,
    pub file: String,
    pub line: Option<u64>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<Content>),
    Repeated { repeat: String, times: usize },
}

/// The file of every case in every suite.
pub fn paths() -> Vec<PathBuf> {
    let mut paths = files_under(&repository().join("tests/conformance"));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    assert!(!paths.is_empty(), "there are no cases");
    paths
}

impl Case {
    pub fn read(path: &Path) -> Case {
        let text = fs::read_to_string(path).unwrap();
        let case: Case = toml::from_str(&text).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        assert!(!case.why.is_empty() && case.basis.is_some(), "{} needs `why` and `basis`", path.display());
        case
    }

    /// The case's files, without its links.
    pub fn tree(&self) -> Tree {
        let tree = Tree::new(&[]);
        fs::create_dir_all(tree.path(&self.cwd)).unwrap();
        for (path, content) in &self.files {
            tree.write(path, tree.expand(&content.text()));
        }
        tree
    }
}

impl Content {
    fn text(&self) -> String {
        match self {
            Content::Text(text) => text.clone(),
            Content::Parts(parts) => parts.iter().map(Content::text).collect(),
            Content::Repeated { repeat, times } => repeat.repeat(*times),
        }
    }
}

/// TOML has no null.
fn false_as_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Bool(false) => Ok(Some(Value::Null)),
        value => Ok(Some(value)),
    }
}
