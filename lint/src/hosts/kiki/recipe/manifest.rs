//! What the text of one manifest shows by itself.

use promptls_schemas::kiki::RECIPE;
use url::{Host, Url};

use crate::hosts::kiki::overrides::fields;
use crate::hosts::kiki::overrides::template::{self, Custom, Fate};
use crate::hosts::kiki::registry::Registry;
use crate::syntax::{self, Node, Table, Text, js_trim};
use crate::wording::{code, nearest};
use crate::{Document, Finding, Settings, Span, rules, shape};

pub struct Checked {
    pub findings: Vec<Finding>,
    /// No fault can have kept its parent, its options or its prompts out of sight.
    pub is_whole: bool,
}

pub fn check<'a>(document: &'a Document, settings: &Settings) -> &'a Checked {
    document.memo(|| {
        let mut findings = shape::check_file(document, &RECIPE);
        let root = syntax::parse(document, RECIPE.syntax).table();
        findings.extend(root.text("version").and_then(check_version));
        findings.extend(root.table("extends").and_then(|extends| check_url(extends.text("source")?, extends)));
        let prompts = root.table("prompts");
        let contents: Vec<&Table> = prompts
            .into_iter()
            .flat_map(|prompts| [Some(prompts), prompts.table("main"), prompts.table("independent")])
            .flatten()
            .collect();
        for content in &contents {
            for value in fields::read(content, Registry::of(settings), RECIPE.refusal, &mut findings) {
                template::check(&value, settings, Custom::Hidden, Fate::Wins, &mut findings);
            }
        }
        let options = root
            .table("options")
            .into_iter()
            .flat_map(|options| options.entries.iter())
            .filter_map(|option| option.value.as_table());
        findings.extend(
            options.flat_map(|option| option.items("patch")).filter_map(|patch| check_patch(patch.as_table()?)),
        );
        findings.extend(root.items("hooks").iter().filter_map(|hook| check_matcher(hook.as_table()?.text("matcher")?)));

        let parts = ["extends", "options", "prompts"];
        let is_part = |key: &str| parts.contains(&key) || nearest(key, parts).is_some();
        let is_stray = |finding: &Finding| finding.rule == &rules::UNKNOWN_KEY && is_part(document.slice(finding.span));
        let is_readable = |part: &&str| root.get(part).is_none_or(|value| value.as_table().is_some());
        Checked { is_whole: !root.damaged && parts.iter().all(is_readable) && !findings.iter().any(is_stray), findings }
    })
}

pub fn conflict(span: Span, fault: &str, advice: &str) -> Finding {
    Finding::new(&rules::CONFLICTING_KEYS, span, format!("{fault}, so {}. {advice}", RECIPE.refusal))
}

fn invalid(text: &Text, fault: &str, advice: &str) -> Finding {
    Finding::new(&rules::INVALID_VALUE, text.span, format!("{fault}, so {}. {advice}", RECIPE.refusal))
}

fn check_version(version: &Text) -> Option<Finding> {
    let bare = js_trim(version);
    semver::Version::parse(bare.strip_prefix('v').unwrap_or(bare)).err()?;
    let fix = semver::Version::parse(&format!("{bare}.0")).ok().map(|whole| version.replace_with(&whole.to_string()));
    Some(
        invalid(
            version,
            &format!("{} is not a SemVer version", code(version)),
            "Write three numbers with no leading zeros, as in `1.0.0`.",
        )
        .fix(fix),
    )
}

/// Whether `text` starts with a URL scheme. One letter is a Windows drive.
pub fn has_scheme(text: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.len() > 1
            && scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme.chars().all(|part| part.is_ascii_alphanumeric() || "+.-".contains(part))
    };
    text.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme))
}

fn check_url(source: &Text, extends: &Table) -> Option<Finding> {
    if !has_scheme(source) || source.starts_with("installation:") || extends.entry("revision").is_some() {
        return None;
    }
    let report = |fault: &str| {
        Some(invalid(
            source,
            &format!("This source {fault}"),
            "Write a plain `https://` URL of a public host, a path, or `installation:<id>`.",
        ))
    };
    let Some(url) = Url::parse(source).ok().filter(|url| url.scheme() == "https") else {
        return report("is not an HTTPS URL");
    };
    let is_private = match url.host()? {
        Host::Domain(name) => name == "localhost" || name.ends_with(".localhost"),
        Host::Ipv4(address) => {
            address.is_loopback() || address.is_private() || address.is_link_local() || address.is_unspecified()
        }
        Host::Ipv6(address) => address.is_loopback() || address.is_unique_local() || address.is_unicast_link_local(),
    };
    match () {
        _ if !url.username().is_empty() || url.password().is_some() => report("holds credentials"),
        _ if url.fragment().is_some() => report("has a fragment"),
        _ if is_private => report("is not on a public host"),
        _ if !url.path().to_lowercase().ends_with(".toml")
            && url.domain() != Some("github.com")
            && extends.entry("sha256").is_none() =>
        {
            let message =
                "This source is read as a ZIP, and some Kiki releases refuse one without `sha256`. Add its digest.";
            Some(Finding::new(&rules::MISSING_KEY, source.span, message).warning_if(true))
        }
        _ => None,
    }
}

fn check_patch(patch: &Table) -> Option<Finding> {
    let action = patch.text("action").filter(|_| !patch.damaged)?;
    match (&**action, patch.entry("section"), patch.entry("content")) {
        ("before" | "after" | "replace" | "remove", None, _) => Some(conflict(
            action.span,
            &format!("{} needs a `section`", code(action)),
            "Name a heading, or use `prepend` or `append`.",
        )),
        ("remove", _, Some(content)) => {
            Some(conflict(content.key.span, "`remove` takes no `content`", "Delete it, or use `replace`."))
        }
        ("prepend" | "append" | "before" | "after" | "replace", _, None) => Some(conflict(
            action.span,
            &format!("{} needs `content`", code(action)),
            "Add `content = { text = \"...\" }`.",
        )),
        _ => None,
    }
}

fn check_matcher(matcher: &Text) -> Option<Finding> {
    // The pattern parser recurses, and no real matcher comes near this.
    const LONGEST: usize = 500;
    let error = (matcher.len() <= LONGEST).then(|| regress::Regex::new(matcher).err())??;
    let fix = (matcher.value == "*").then(|| matcher.replace_with(".*").safe_if(true));
    Some(
        invalid(
            matcher,
            &format!("`matcher` is not a JavaScript regular expression ({})", error.text.to_lowercase()),
            "To match everything, write `.*`.",
        )
        .fix(fix),
    )
}

/// The faults between the keys of one source.
pub fn check_source(node: &Node) -> Option<Finding> {
    let source = node.as_table().filter(|source| !source.damaged)?;
    let has_stranger = source.entries.iter().any(|entry| !matches!(&*entry.key, "text" | "file" | "when" | "unless"));
    match (source.entry("text"), source.entry("file"), source.entry("when").and(source.entry("unless"))) {
        (Some(_), Some(file), _) => Some(conflict(
            file.key.span,
            "A source has `text` or `file`, not both",
            "For both, write a list of two sources.",
        )),
        (None, None, _) if !has_stranger => {
            Some(conflict(source.span, "This source has neither `text` nor `file`", "Add one of them."))
        }
        (.., Some(unless)) => Some(conflict(unless.key.span, "`when` and `unless` exclude each other", "Keep one.")),
        _ => None,
    }
}
