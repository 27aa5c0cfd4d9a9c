//! What was checked, found and skipped.

use promptls_lint::wording::count;
use promptls_lint::{FileId, Host, Severity, config};

use super::Report;

impl Report<'_> {
    pub fn summary(&self, unsafe_fixes: bool) -> String {
        let hosts = self.files_by_host().into_iter().map(|(host, files)| format!("{}: {files}", host.title()));
        let own = self.analysis.checked.iter().filter(|(_, kind)| config::is_own(kind)).count();
        let owners: Vec<_> = hosts.chain((own > 0).then(|| format!("promptls: {own}"))).collect();
        let mut lines = Vec::new();
        if !owners.is_empty() {
            lines.push(format!(
                "Checked {} ({}): {}.",
                count(self.files().len(), "file"),
                owners.join(", "),
                self.tally()
            ));
        }
        if owners.len() == usize::from(own > 0) {
            let reason = match self.analysis.skipped.is_empty() {
                true => {
                    ": none lies in a host's home or in a `.kiki`, `.kimi` or `.kimi-code` folder, or has a host's \
                     keys. To check a file anyway, name it together with `--host`."
                }
                false => ".",
            };
            lines.push(format!("Found no file of Kiki, Kimi CLI or Kimi Code to check{reason}"));
        }
        lines.extend(self.analysis.skipped.iter().map(|sentence| format!("Skipped: {sentence}")));
        lines.extend(self.fixable(unsafe_fixes));
        lines.join("\n")
    }

    pub fn summary_after_fixes(&self, unsafe_fixes: bool) -> String {
        let left = format!("That would leave {}.", self.tally());
        [left].into_iter().chain(self.fixable(unsafe_fixes)).collect::<Vec<_>>().join(" ")
    }

    /// Errors, warnings and hints.
    pub(super) fn counts(&self) -> (usize, usize, usize) {
        let of = |severity| self.findings.iter().filter(|finding| finding.severity == severity).count();
        (of(Severity::Error), of(Severity::Warning), of(Severity::Hint))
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

    fn tally(&self) -> String {
        let (errors, warnings, hints) = self.counts();
        let found = [(errors, "error"), (warnings, "warning"), (hints, "hint")];
        let found: Vec<_> =
            found.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun)).collect();
        if found.is_empty() { "no findings".to_owned() } else { found.join(", ") }
    }

    fn fixable(&self, unsafe_fixes: bool) -> Option<String> {
        let fixes = || self.findings.iter().filter_map(|finding| finding.fix.as_ref());
        match (fixes().filter(|fix| fix.safe).count(), fixes().filter(|fix| !fix.safe).count()) {
            (0, 0) => None,
            (safe, 0) => Some(format!("`--fix` can fix {safe}.")),
            (safe, guesses) if safe == 0 || unsafe_fixes => {
                Some(format!("`--fix --unsafe-fixes` can fix {}.", safe + guesses))
            }
            (safe, guesses) => Some(format!("`--fix` can fix {safe}, and {guesses} more with `--unsafe-fixes`.")),
        }
    }
}
