//! What was checked, found and skipped.

use promptls_lint::wording::{any_of, code};
use promptls_lint::{FileId, Fix, Host, Severity, config, locale, say, say_count};

use super::{Report, joined};

pub struct Counts {
    pub errors: usize,
    pub warnings: usize,
    pub hints: usize,
}

impl Report<'_> {
    pub fn summary(&self, unsafe_fixes: bool) -> String {
        let mut lines = Vec::from_iter(self.checked());
        if !self.has_checked_anything() {
            lines.push(self.why_nothing());
        }
        if let Some(revision) = &self.baseline
            && self.old_findings() > 0
        {
            lines.push(say_count!(
                self.old_findings(),
                "{count} finding is not shown, since {revision} has it too.",
                "{count} findings are not shown, since {revision} has them too.",
                revision = code(revision)
            ));
        }
        lines.extend(self.analysis.skipped.iter().map(|sentence| say!("Skipped: {sentence}", sentence)));
        lines.extend(self.fixable(unsafe_fixes));
        lines.join("\n")
    }

    pub fn summary_after_fixes(&self, unsafe_fixes: bool) -> String {
        if !self.has_checked_anything() {
            return self.summary(unsafe_fixes);
        }
        let left = say!("That would leave {findings}.", findings = self.tally());
        locale::paragraph([left].into_iter().chain(self.fixable(unsafe_fixes)))
    }

    pub fn counts(&self) -> Counts {
        let of = |severity| self.findings().filter(|finding| finding.severity == severity).count();
        Counts { errors: of(Severity::Error), warnings: of(Severity::Warning), hints: of(Severity::Hint) }
    }

    /// A `promptls.toml` that is only found beside the paths is no host's file, and does not count.
    pub fn has_checked_anything(&self) -> bool {
        self.analysis.checked.iter().any(|(_, kind)| !config::is_own(kind))
    }

    /// How many `--since` hides.
    pub(super) fn old_findings(&self) -> usize {
        if self.baseline.is_some() { self.analysis.findings.len() - self.shown.len() } else { 0 }
    }

    pub(super) fn files(&self) -> Vec<FileId> {
        let mut files: Vec<_> = self.analysis.checked.iter().map(|(file, _)| *file).collect();
        files.dedup();
        files
    }

    /// A file that two hosts read counts for both.
    pub(super) fn files_by_host(&self) -> Vec<(Host, usize)> {
        let claims = self.analysis.checked.iter().filter(|(_, kind)| !config::is_own(kind));
        let mut claims: Vec<_> = claims.map(|(file, kind)| (*file, kind.host)).collect();
        claims.dedup();
        let counted = Host::ALL.map(|host| (host, claims.iter().filter(|(_, owner)| *owner == host).count()));
        counted.into_iter().filter(|(_, files)| *files > 0).collect()
    }

    fn checked(&self) -> Option<String> {
        let mut owners: Vec<_> =
            self.files_by_host().into_iter().map(|(host, files)| format!("{}: {files}", host.title())).collect();
        let own = self.analysis.checked.iter().filter(|(_, kind)| config::is_own(kind)).count();
        if own > 0 {
            owners.push(format!("promptls: {own}"));
        }
        let findings = self.tally();
        if owners.is_empty() {
            // A broken link is a finding, and no file.
            return if self.shown.is_empty() { None } else { Some(say!("Found {findings}.", findings)) };
        }
        Some(say_count!(
            self.files().len(),
            "Checked {count} file ({owners}): {findings}.",
            "Checked {count} files ({owners}): {findings}.",
            owners = joined(owners),
            findings
        ))
    }

    fn why_nothing(&self) -> String {
        let [others @ .., last] = Host::ALL.map(|host| host.title().to_owned());
        let hosts = say!("{others} or {last}", others = joined(others), last);
        if !self.analysis.skipped.is_empty() || !self.shown.is_empty() {
            return say!("Found no file of {hosts} to check.", hosts);
        }
        say!(
            "Found no file of {hosts} to check: none lies in a host's home or in a {folders} folder, or has a host's \
             keys. To check a file anyway, name it together with `--host`.",
            hosts,
            folders = any_of(Host::ALL.map(Host::folder))
        )
    }

    fn tally(&self) -> String {
        let Counts { errors, warnings, hints } = self.counts();
        let mut found = Vec::new();
        if errors > 0 {
            found.push(say_count!(errors, "{count} error", "{count} errors"));
        }
        if warnings > 0 {
            found.push(say_count!(warnings, "{count} warning", "{count} warnings"));
        }
        if hints > 0 {
            found.push(say_count!(hints, "{count} hint", "{count} hints"));
        }
        match (found.is_empty(), &self.baseline) {
            (true, Some(_)) => say!("no new findings"),
            (true, None) => say!("no findings"),
            (false, _) => joined(found),
        }
    }

    fn fixable(&self, unsafe_fixes: bool) -> Option<String> {
        let fixes = self.findings().filter_map(|finding| finding.fix.as_ref());
        let (safe, guesses): (Vec<_>, Vec<_>) = fixes.filter(|fix| self.may_apply(fix)).partition(|fix| fix.safe);
        match (safe.len(), guesses.len()) {
            (0, 0) => None,
            (safe, 0) => Some(say!("`--fix` can fix {safe}.", safe)),
            (safe, guesses) if safe == 0 || unsafe_fixes => {
                Some(say!("`--fix --unsafe-fixes` can fix {count}.", count = safe + guesses))
            }
            (safe, guesses) => {
                Some(say!("`--fix` can fix {safe}, and {guesses} more with `--unsafe-fixes`.", safe, guesses))
            }
        }
    }

    fn may_apply(&self, fix: &Fix) -> bool {
        let boundary = &self.analysis.boundary;
        let may_create = fix.creates.iter().all(|(path, _)| boundary.may_write(&self.workspace.real_path(path)));
        may_create && fix.edits.iter().all(|edit| boundary.may_write(&self.workspace.document(edit.span.file).path))
    }
}
