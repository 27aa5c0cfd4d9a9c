//! The values of a manifest that no shape can describe: its version, its parent's URL and its hooks' matchers.

use promptls_schemas::kiki::RECIPE;
use promptls_schemas::kiki::recipe::FILE_BYTES;
use url::{Host, Url};

use crate::fault::{Cause, Wording};
use crate::hosts::kiki::form::paths::is_url;
use crate::hosts::kiki::keys::tables_in;
use crate::locale::translate;
use crate::syntax::{Table, Text, js_trim};
use crate::wording::code;
use crate::{Document, Fault, Severity, Span, Workspace, rules, say};

pub fn check(document: &Document, manifest: &Table) -> Vec<Fault> {
    let mut faults = Vec::new();
    if document.text.len() > FILE_BYTES {
        faults.push(invalid(document.first_line(), ValueFault::TooLarge));
    }
    faults.extend(manifest.text("version").and_then(check_version));
    faults.extend(manifest.table("extends").and_then(check_url));
    faults.extend(tables_in(manifest, "hooks").filter_map(|hook| check_matcher(hook.text("matcher")?)));
    faults
}

fn check_version(version: &Text) -> Option<Fault> {
    let bare = js_trim(version);
    semver::Version::parse(bare.strip_prefix('v').unwrap_or(bare)).err()?;
    Some(invalid(version.span, ValueFault::Version(version.clone())))
}

fn check_url(extends: &Table) -> Option<Fault> {
    let source = extends.text("source")?;
    if !is_url(source) || source.starts_with("installation:") || extends.entry("revision").is_some() {
        return None;
    }
    let Some(url) = Url::parse(source).ok().filter(|url| url.scheme() == "https") else {
        return Some(invalid(source.span, ValueFault::Url(UrlFlaw::NotHttps)));
    };
    let is_private = match url.host()? {
        Host::Domain(name) => name == "localhost" || name.ends_with(".localhost"),
        Host::Ipv4(address) => {
            address.is_loopback() || address.is_private() || address.is_link_local() || address.is_unspecified()
        }
        Host::Ipv6(address) => address.is_loopback() || address.is_unique_local() || address.is_unicast_link_local(),
    };
    let is_zip = !url.path().to_lowercase().ends_with(".toml") && url.domain() != Some("github.com");
    let flaw = if !url.username().is_empty() || url.password().is_some() {
        UrlFlaw::Credentials
    } else if url.fragment().is_some() {
        UrlFlaw::Fragment
    } else if is_private {
        UrlFlaw::Private
    } else if is_zip && extends.entry("sha256").is_none() {
        return Some(
            Fault::new(&rules::MISSING_KEY, source.span, ValueFault::NoDigest).with_severity(Severity::Warning),
        );
    } else {
        return None;
    };
    Some(invalid(source.span, ValueFault::Url(flaw)))
}

fn check_matcher(matcher: &Text) -> Option<Fault> {
    // The pattern parser recurses, and no real matcher comes near this.
    const LONGEST: usize = 500;
    if matcher.len() > LONGEST {
        return None;
    }
    let error = regress::Regex::new(matcher).err()?.text.to_lowercase();
    Some(invalid(matcher.span, ValueFault::Matcher { matcher: matcher.clone(), error }))
}

fn invalid(span: Span, cause: ValueFault) -> Fault {
    Fault::new(&rules::INVALID_VALUE, span, cause)
}

#[derive(Debug)]
enum ValueFault {
    TooLarge,
    Version(Text),
    Url(UrlFlaw),
    NoDigest,
    Matcher { matcher: Text, error: String },
}

#[derive(Debug)]
enum UrlFlaw {
    NotHttps,
    Credentials,
    Fragment,
    Private,
}

impl Cause for ValueFault {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let outcome = translate(RECIPE.refusal);
        match self {
            ValueFault::TooLarge => Wording::new(say!(
                "This manifest has more than {most} bytes, so {outcome}. Move long text to `.md` files.",
                most = FILE_BYTES,
                outcome
            )),
            ValueFault::Version(version) => {
                let padded = [".0", ".0.0"].map(|zeros| format!("{}{zeros}", js_trim(version)));
                let whole = padded.iter().find(|padded| semver::Version::parse(padded).is_ok());
                Wording::new(say!(
                    "{version} is not a SemVer version, so {outcome}. Write three numbers with no leading zeros, as in `1.0.0`.",
                    version = code(version),
                    outcome
                ))
                .fix(whole.map(|whole| version.replace_with(whole)))
            }
            ValueFault::Url(flaw) => Wording::new(match flaw {
                UrlFlaw::NotHttps => say!("This source is not an HTTPS URL, so {outcome}.", outcome),
                UrlFlaw::Credentials => say!("This source holds credentials, so {outcome}.", outcome),
                UrlFlaw::Fragment => say!("This source has a fragment, so {outcome}.", outcome),
                UrlFlaw::Private => say!("This source is not on a public host, so {outcome}.", outcome),
            })
            .and(say!("Write a plain `https://` URL of a public host, a path, or `installation:<id>`.")),
            ValueFault::NoDigest => Wording::new(say!(
                "This source is read as a ZIP, and some Kiki releases refuse one without `sha256`. Add its digest."
            )),
            ValueFault::Matcher { matcher, error } => Wording::new(say!(
                "`matcher` is not a JavaScript regular expression ({error}), so {outcome}. To match everything, write `.*`.",
                error,
                outcome
            ))
            .fix((matcher.value == "*").then(|| matcher.replace_with(".*").safe_if(true))),
        }
    }
}
