//! Installed packages, from `<home>/store/recipes`.

use std::sync::Arc;

use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::stored::{Stored, items};
use super::{Package, PackageFiles, Unresolved, WhyUnresolved};
use crate::Document;
use crate::hosts::kiki::lookup::Lookup;
use crate::hosts::kiki::registry::Registry;
use crate::syntax::Text;

const STORE: &str = "store/recipes";

pub struct Installed {
    pub package: Arc<Package>,
    pub trusts_hooks: bool,
}

pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}

/// The package installed under `id`, which `written` names.
pub fn installed(lookup: Lookup, written: &Text, id: &str) -> Result<Installed, Unresolved> {
    let unresolved = |why| Unresolved { written: written.clone(), why };
    if !is_uuid(id) {
        return Err(unresolved(WhyUnresolved::NotAnId { id: id.to_owned() }));
    }
    let indexes = lookup.in_home_and_base(&format!("{STORE}/installations"));
    if indexes.is_empty() {
        return Err(unresolved(WhyUnresolved::NoStore));
    }
    let Some(installation) = indexes.iter().find_map(|index| json(index).get(id)) else {
        return Err(unresolved(WhyUnresolved::NotInstalled));
    };
    let summary = &installation["summary"];
    let revision = revision(lookup, summary["revision"].as_str().unwrap_or_default()).map_err(unresolved)?;
    let trusts_hooks = items(&installation["trustedHooks"]).contains(&summary["hooks_fingerprint"]);
    Ok(Installed { package: revision.package, trusts_hooks })
}

/// The parent that an `extends` pins to the revision `name`.
pub fn pinned(lookup: Lookup, source: &Text, name: &Text) -> Result<Arc<Package>, Unresolved> {
    let mut homes = [&lookup.folders.home, &lookup.folders.base].into_iter().flatten();
    if homes.all(|home| lookup.workspace.find(&home.path.join(STORE)).is_none()) {
        return Err(Unresolved { written: source.clone(), why: WhyUnresolved::NoStore });
    }
    let revision = revision(lookup, name).map_err(|why| Unresolved { written: name.clone(), why })?;
    if revision.locators.iter().all(|locator| locator != &**source) {
        let [locator, _] = revision.locators;
        return Err(Unresolved { written: source.clone(), why: WhyUnresolved::OtherSource { locator } });
    }
    Ok(revision.package)
}

fn json(document: &Document) -> &Json {
    document.cached(|document| serde_json::from_str(&document.text).unwrap_or(Json::Null))
}

/// A revision file that is whole.
#[derive(Clone)]
struct Revision {
    digest: String,
    /// Where it came from, and what was asked for.
    locators: [String; 2],
    package: Arc<Package>,
}

fn revision(lookup: Lookup, name: &str) -> Result<Revision, WhyUnresolved> {
    let digest = name.strip_prefix("sha256:").unwrap_or_default();
    if !digest.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(WhyUnresolved::RevisionIsMissing);
    }
    let documents = lookup.in_home_and_base(&format!("{STORE}/revisions/{digest}"));
    let document = documents.first().ok_or(WhyUnresolved::RevisionIsMissing)?;
    match document.cached(read_revision) {
        Some(revision) if revision.digest == digest => Ok(revision.clone()),
        _ => Err(WhyUnresolved::RevisionIsCorrupt),
    }
}

fn read_revision(document: &Document) -> Option<Revision> {
    let json: Json = serde_json::from_str(&document.text).ok()?;
    let name = json["resolved"]["revision"].as_str()?;
    // The digest covers the file as written, less the member that holds it.
    let member = format!("\"resolved\":{{\"revision\":\"{name}\",");
    let hashed = document.text.trim_end().replacen(&member, "\"resolved\":{", 1);
    let digest: String = Sha256::digest(hashed).iter().map(|byte| format!("{byte:02x}")).collect();
    if name.strip_prefix("sha256:") != Some(&digest) {
        return None;
    }
    let stored = Stored { span: document.span(0..0), registry: Registry::of(&document.settings) };
    let declaration = stored.declaration(&json["declaration"]);
    let package = Package {
        file: document.id,
        is_installed: true,
        layer: declaration.layer(),
        declaration,
        chain: vec![document.id],
        parent: None,
        own_files: PackageFiles::default(),
    };
    let locators =
        ["source", "requestedSource"].map(|key| json[key]["locator"].as_str().unwrap_or_default().to_owned());
    Some(Revision { digest, locators, package: Arc::new(package) })
}
