//! What `promptls.toml` may hold.

use std::sync::LazyLock;

use promptls_schemas::shape::{Key, Shape, Table, key};
use promptls_schemas::{Body, FileKind, Syntax};

use crate::{Host, phrase, rules};

pub const ID: &str = "promptls";

/// No host reads this kind: its `host` only says whose model answers an editor's questions, of which it raises none.
pub static KIND: LazyLock<FileKind> = LazyLock::new(|| FileKind {
    id: ID,
    host: Host::DEFAULT,
    syntax: Syntax::Toml,
    body: Body::Verbatim,
    shape: root(),
    refusal: phrase!("promptls cannot apply it"),
    strict_utf8: true,
});

const NAMES: Shape = Shape::list(&Shape::NON_BLANK);
const ONE_OR_MORE: Shape = Shape::OneOf(&[Shape::NON_BLANK, NAMES]);
const HOSTS: Shape = Shape::list(&Shape::Words(&Host::IDS));
const LEVEL: Shape = Shape::Words(&["off", "hint", "warning", "error"]);

static EXTRA: Table = Table::closed(&[&[
    key("fields", NAMES, phrase!("Kiki prompt field ids to accept.")),
    key("tools", NAMES, phrase!("Tool names to accept.")),
    key("variables", NAMES, phrase!("Variable names to accept.")),
]]);

static BUDGET: Table = Table::closed(&[&[
    key("tokens", Shape::COUNT, phrase!("The most tokens that the system prompt of any agent may have.")),
    key("agents", Shape::map(&Shape::COUNT), phrase!("The most tokens for each agent named, in place of `tokens`.")),
]]);

fn root() -> Shape {
    let by_host = |shape, doc| table(Host::ALL.map(|host| key(host.id(), shape, doc)).to_vec());
    let levels = table(rules::ALL.iter().map(|rule| key(rule.name, LEVEL, rule.english_summary())).collect());
    let scoped = table(vec![
        key("paths", NAMES, phrase!("The files that these levels apply to, as `.gitignore` patterns.")).required(),
        key("rules", levels, phrase!("A level for each rule named.")).required(),
    ]);
    table(vec![
        key("version", Shape::integer(1.0, 1.0), phrase!("The version of this file's format. The default is 1.")),
        key("hosts", HOSTS, phrase!("The hosts in use. The default is each host whose folder exists.")),
        key(
            "homes",
            by_host(ONE_OR_MORE, phrase!("This host's homes, from this file's folder.")),
            phrase!("The hosts' homes."),
        ),
        key(
            "files",
            by_host(NAMES, phrase!("Files to check as this host's, as `.gitignore` patterns.")),
            phrase!("Files that neither their place nor their content marks as a host's."),
        ),
        key("include", NAMES, phrase!("Report only on these files, as `.gitignore` patterns.")),
        key("exclude", NAMES, phrase!("Do not report on these files, as `.gitignore` patterns.")),
        key("rules", levels, phrase!("A level for each rule named.")),
        key(
            "overrides",
            Shape::list(Box::leak(Box::new(scoped))),
            phrase!("Levels for some paths. A later entry wins."),
        ),
        key("budget", Shape::Table(&BUDGET), phrase!("Limits on the size of prompts.")),
        key(
            "registry",
            Shape::NON_BLANK,
            phrase!("A file written by `promptls registry sync`, from this file's folder."),
        ),
        key(
            "extra",
            Shape::Table(&EXTRA),
            phrase!("Names that your host knows and this release of promptls does not."),
        ),
    ])
}

/// The rules are not known to a constant, so these tables are built once, on first use.
fn table(keys: Vec<Key>) -> Shape {
    Shape::Table(Box::leak(Box::new(Table::closed(vec![&*keys.leak()].leak()))))
}
