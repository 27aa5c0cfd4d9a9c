//! A profile's own model endpoint, flat or under `endpoint`.

use promptls_schemas::kiki::executor::ENDPOINT_KEYS;
use url::{Host, Url};

use super::keys::Keys;
use crate::syntax::{Node, Table, Text};
use crate::wording::listing;
use crate::{Finding, rules};

pub fn check(profile: &Table, keys: &mut Keys) {
    let flat = profile.entries.iter().find(|entry| ENDPOINT_KEYS.iter().any(|key| entry.key.value == key.name));
    let (table, first) = match (profile.entry("endpoint"), flat) {
        (None, None) => return,
        (Some(_), Some(flat)) => {
            return keys.conflict(
                flat.key.span,
                "An endpoint is given both flat and under `endpoint`",
                "Move this key under `endpoint`.",
            );
        }
        (None, Some(flat)) => (profile, &flat.key),
        (Some(nested), None) => match &nested.value {
            Node::Table(table) => (table, &nested.key),
            _ => return,
        },
    };
    let missing: Vec<&str> =
        ["base_url", "model"].into_iter().filter(|key| table.entry(key).is_none() && !table.damaged).collect();
    if missing == ["base_url"] && first.value == "model" {
        keys.conflict(
            first.span,
            "`model` names the model of a custom endpoint and needs `base_url`",
            "To pick a model from config.toml, write `model_alias`.",
        );
        let fix = profile.entry("model_alias").is_none().then(|| first.replace_with("model_alias"));
        keys.findings.last_mut().expect("it was just added").fix = fix;
    } else if !missing.is_empty() {
        keys.conflict(
            first.span,
            &format!("This endpoint lacks {}", listing(missing, "and")),
            "Every endpoint needs `base_url` and `model`.",
        );
    }
    if let Some(variable) = table.entry("api_key_env").filter(|_| table.entry("api_key").is_some()) {
        keys.conflict(variable.key.span, "`api_key` and `api_key_env` exclude each other", "Keep `api_key_env`.");
    }
    keys.findings.extend(
        table.text("base_url").filter(|url| !url.trim().is_empty()).and_then(|url| check_url(url, keys.kind.refusal)),
    );
}

fn check_url(written: &Text, refusal: &str) -> Option<Finding> {
    let report = |fault: &str| {
        Some(Finding::new(
            &rules::INVALID_VALUE,
            written.span,
            format!("`base_url` {fault}, so {refusal}. Write a plain `https://` URL."),
        ))
    };
    let Ok(url) = Url::parse(written.trim()) else { return report("is not a URL") };
    let is_metadata = match url.host() {
        Some(Host::Ipv4(address)) => address.is_link_local(),
        Some(Host::Ipv6(address)) => address.is_unicast_link_local(),
        Some(Host::Domain(name)) => name == "metadata.google.internal",
        None => false,
    };
    let is_local = |name: &str| {
        !name.contains('.')
            || [".localhost", ".test", ".local", ".internal", ".lan"].iter().any(|end| name.ends_with(end))
    };
    match url.scheme() {
        _ if !url.username().is_empty() || url.password().is_some() => report("holds credentials"),
        _ if url.query().is_some() || url.fragment().is_some() => report("has a query or a fragment"),
        _ if is_metadata => report("points to a link-local or metadata address"),
        "https" => None,
        // Which hosts Kiki reaches over plain HTTP is unconfirmed.
        "http" if url.domain().is_none_or(is_local) => None,
        "http" => report("is plain HTTP to a public host").map(|finding| finding.warning_if(true)),
        _ => report("is not an HTTP URL"),
    }
}
