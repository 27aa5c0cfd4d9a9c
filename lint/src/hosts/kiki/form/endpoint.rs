//! A profile's own model endpoint, flat or under `endpoint`.

use promptls_schemas::kiki::executor::ENDPOINT_KEYS;
use url::{Host, Url};

use super::{KeyFaults, Outcome};
use crate::fault::{Cause, Wording};
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::keys::trimmed;
use crate::locale::translate;
use crate::syntax::{Node, Table, Text};
use crate::wording::all_of;
use crate::{Fault, Severity, Span, Workspace, rules, say};

pub(super) fn check(profile: &Table, outcome: Outcome, faults: &mut KeyFaults) {
    let conflict = |span, what| Fault::new(&rules::CONFLICTING_KEYS, span, EndpointFault { what, outcome });
    let flat = profile.entries.iter().find(|entry| ENDPOINT_KEYS.iter().any(|key| entry.key.value == key.name));
    let (endpoint, first_key) = match (profile.entry("endpoint"), flat) {
        (None, None) => return,
        (Some(_), Some(flat)) => return faults.refusals.push(conflict(flat.key.span, What::FlatAndNested)),
        (None, Some(flat)) => (profile, &flat.key),
        (Some(nested), None) => match &nested.value {
            Node::Table(table) => (table, &nested.key),
            _ => return,
        },
    };
    let missing: Vec<&str> = ["base_url", "model"].into_iter().filter(|key| endpoint.entry(key).is_none()).collect();
    if !missing.is_empty() && !endpoint.damaged {
        let what = if missing == ["base_url"] && first_key.value == "model" {
            What::ModelAlone { key: first_key.clone(), has_alias: profile.entry("model_alias").is_some() }
        } else {
            What::Lacks(missing)
        };
        faults.refusals.push(conflict(first_key.span, what));
    }
    if let (Some(_), Some(variable)) = (endpoint.entry("api_key"), endpoint.entry("api_key_env")) {
        faults.refusals.push(conflict(variable.key.span, What::TwoKeys));
    }
    if let Some(url) = trimmed(endpoint, "base_url")
        && let Some(flaw) = url_flaw(&url)
    {
        let fault = Fault::new(&rules::INVALID_VALUE, url.span, EndpointFault { what: What::Url(flaw), outcome });
        // Which hosts Kiki reaches over plain HTTP is unconfirmed.
        if matches!(flaw, UrlFlaw::PublicHttp) {
            faults.others.push(fault.with_severity(Severity::Warning));
        } else {
            faults.refusals.push(fault);
        }
    }
}

fn url_flaw(written: &str) -> Option<UrlFlaw> {
    let Ok(url) = Url::parse(written) else { return Some(UrlFlaw::NotAUrl) };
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
        _ if !url.username().is_empty() || url.password().is_some() => Some(UrlFlaw::Credentials),
        _ if url.query().is_some() || url.fragment().is_some() => Some(UrlFlaw::Query),
        _ if is_metadata => Some(UrlFlaw::Metadata),
        "https" => None,
        "http" if url.domain().is_none_or(is_local) => None,
        "http" => Some(UrlFlaw::PublicHttp),
        _ => Some(UrlFlaw::NotHttp),
    }
}

#[derive(Debug)]
struct EndpointFault {
    what: What,
    outcome: Outcome,
}

#[derive(Debug)]
enum What {
    FlatAndNested,
    ModelAlone { key: Text, has_alias: bool },
    Lacks(Vec<&'static str>),
    TwoKeys,
    Url(UrlFlaw),
}

#[derive(Clone, Copy, Debug)]
enum UrlFlaw {
    NotAUrl,
    Credentials,
    Query,
    Metadata,
    PublicHttp,
    NotHttp,
}

impl Cause for EndpointFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let outcome = translate(self.outcome);
        match &self.what {
            What::FlatAndNested => Wording::new(say!(
                "An endpoint is given both flat and under `endpoint`, so {outcome}. Move this key under `endpoint`.",
                outcome
            ))
            .fix(fixes::move_under(workspace, span, "endpoint")),
            What::ModelAlone { key, has_alias } => Wording::new(say!(
                "`model` names the model of a custom endpoint and needs `base_url`, so {outcome}. To pick a model from config.toml, write `model_alias`.",
                outcome
            ))
            .fix(if *has_alias { fixes::remove(workspace, span, key) } else { Some(key.replace_with("model_alias")) }),
            What::Lacks(keys) => Wording::new(say!(
                "This endpoint lacks {keys}, so {outcome}. Every endpoint needs `base_url` and `model`.",
                keys = all_of(keys),
                outcome
            )),
            What::TwoKeys => {
                let fix = fixes::edit_at(workspace, span, say!("Remove `api_key`"), |editor, path| {
                    editor.remove(&fixes::sibling(path, &["api_key"])?)
                });
                Wording::new(say!("`api_key` and `api_key_env` exclude each other, so {outcome}. Keep `api_key_env`.", outcome))
                    .fix(fix)
            }
            What::Url(flaw) => Wording::new(match flaw {
                UrlFlaw::NotAUrl => say!("`base_url` is not a URL, so {outcome}.", outcome),
                UrlFlaw::Credentials => say!("`base_url` holds credentials, so {outcome}.", outcome),
                UrlFlaw::Query => say!("`base_url` has a query or a fragment, so {outcome}.", outcome),
                UrlFlaw::Metadata => say!("`base_url` points to a link-local or metadata address, so {outcome}.", outcome),
                UrlFlaw::PublicHttp => say!("`base_url` is plain HTTP to a public host, so {outcome}.", outcome),
                UrlFlaw::NotHttp => say!("`base_url` is not an HTTP URL, so {outcome}.", outcome),
            })
            .and(say!("Write a plain `https://` URL.")),
        }
    }
}
