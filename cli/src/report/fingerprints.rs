//! What GitLab and code scanning follow a finding by, from one commit to the next.

use std::collections::HashMap;
use std::path::Path;

use promptls_lint::{Finding, Workspace, paths, secrets};
use sha2::{Digest, Sha256};

use super::Report;

impl Report<'_> {
    /// One for each reported finding. It rests on the rule, the file and the underlined text, so it is the same in any
    /// checkout, from any folder, in any language, and on any line.
    pub(super) fn fingerprints(&self) -> Vec<String> {
        let mut repeats: HashMap<String, usize> = HashMap::new();
        let mut fingerprints = Vec::new();
        // Findings that are not shown count too, so that `--since` changes no fingerprint.
        for finding in &self.analysis.findings {
            let identity = self.identity(finding);
            let repeat = repeats.entry(identity.clone()).or_default();
            let digest = Sha256::digest(format!("{identity}\0{repeat}"));
            fingerprints.push(digest[..16].iter().map(|byte| format!("{byte:02x}")).collect::<String>());
            *repeat += 1;
        }
        self.shown.iter().map(|&index| std::mem::take(&mut fingerprints[index])).collect()
    }

    fn identity(&self, finding: &Finding) -> String {
        let document = self.workspace.document(finding.span.file);
        // A short secret could be guessed from its hash.
        let may_quote = self.analysis.boundary.may_quote(&document);
        let underlined = if may_quote { secrets::masked(&document).get(finding.span.range()) } else { None };
        let first_line = underlined.and_then(|text| text.lines().next()).unwrap_or_default().trim();
        format!("{}\0{}\0{first_line}", finding.rule.name, portable_path(self.workspace, &document.path))
    }
}

/// From the top of the repository, else from the working folder or `~`.
fn portable_path(workspace: &Workspace, path: &Path) -> String {
    let repository = path.parent().and_then(|folder| workspace.repository(folder));
    match repository.and_then(|root| path.strip_prefix(root).ok()) {
        Some(below) => paths::with_slashes(below),
        None => workspace.settings.show(path),
    }
}
