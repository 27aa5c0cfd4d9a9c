//! What `promptls.toml` may hold.

use std::sync::LazyLock;

use promptls_schemas::shape::{Key, Shape, Table, key};
use promptls_schemas::{Body, FileKind, Syntax};

use crate::{Host, rules};

pub const ID: &str = "promptls";

/// No host reads this kind: its `host` only says whose model answers an editor's questions, of which it raises none.
pub static KIND: LazyLock<FileKind> = LazyLock::new(|| FileKind {
    id: ID,
    host: Host::DEFAULT,
    syntax: Syntax::Toml,
    body: Body::Verbatim,
    shape: root(),
    refusal: "promptls cannot apply it",
    strict_utf8: true,
});

const NAMES: Shape = Shape::list(&Shape::NON_BLANK);
const ONE_OR_MORE: Shape = Shape::OneOf(&[Shape::NON_BLANK, NAMES]);
const HOSTS: Shape = Shape::list(&Shape::Words(&Host::IDS));
const LEVEL: Shape = Shape::Words(&["off", "hint", "warning", "error"]);

static EXTRA: Table = Table::closed(&[&[
    key("fields", NAMES, "Kiki prompt field ids to accept."),
    key("tools", NAMES, "Tool names to accept."),
    key("variables", NAMES, "Variable names to accept."),
]]);

static BUDGET: Table = Table::closed(&[&[
    key("tokens", Shape::COUNT, "The most tokens that the system prompt of any agent may have."),
    key("agents", Shape::map(&Shape::COUNT), "The most tokens for each agent named, in place of `tokens`."),
]]);

fn root() -> Shape {
    let by_host = |shape, doc| table(Host::ALL.map(|host| key(host.id(), shape, doc)).to_vec());
    let levels = table(rules::ALL.iter().map(|rule| key(rule.name, LEVEL, rule.english_summary())).collect());
    let scoped = table(vec![
        key("paths", NAMES, "The files that these levels apply to, as `.gitignore` patterns.").required(),
        key("rules", levels, "A level for each rule named.").required(),
    ]);
    table(vec![
        key("version", Shape::integer(1.0, 1.0), "The version of this file's format. The default is 1."),
        key("hosts", HOSTS, "The hosts in use. The default is each host whose folder exists."),
        key("homes", by_host(ONE_OR_MORE, "This host's homes, from this file's folder."), "The hosts' homes."),
        key(
            "files",
            by_host(NAMES, "Files to check as this host's, as `.gitignore` patterns."),
            "Files that neither their place nor their content marks as a host's.",
        ),
        key("include", NAMES, "Report only on these files, as `.gitignore` patterns."),
        key("exclude", NAMES, "Do not report on these files, as `.gitignore` patterns."),
        key("rules", levels, "A level for each rule named."),
        key("overrides", Shape::list(Box::leak(Box::new(scoped))), "Levels for some paths. A later entry wins."),
        key("budget", Shape::Table(&BUDGET), "Limits on the size of prompts."),
        key("registry", Shape::NON_BLANK, "A file written by `promptls registry sync`, from this file's folder."),
        key("extra", Shape::Table(&EXTRA), "Names that your host knows and this release of promptls does not."),
    ])
}

/// The rules are not known to a constant, so these tables are built once, on first use.
fn table(keys: Vec<Key>) -> Shape {
    Shape::Table(Box::leak(Box::new(Table::closed(vec![&*keys.leak()].leak()))))
}
