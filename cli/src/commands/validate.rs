//! `promptls validate`.

use promptls_lint::{Analysis, Finding, Host, Severity, Workspace, locale, say};
use serde_json::{Value, json};

use crate::args::{Format, ReportFormat, Setup, Validate};
use crate::report::{Location, Report};
use crate::terminal::{self, GOOD, paint};
use crate::{Outcome, Verdict, inert};

pub fn run(arguments: &Validate) -> Outcome {
    let config = arguments.file.clone().or(arguments.setup.config.clone());
    let settings = Setup { config, ..arguments.setup.clone() }.settings(None)?;
    let workspace = &*super::keep(Workspace::new(settings));
    let analysis = &*super::keep(Analysis::run(workspace, &[]));
    let mut report = Report::new(workspace, analysis);
    report.retain(|finding| finding.hosts.contains(&Host::DEFAULT) && finding.severity > Severity::Hint);
    let is_valid = !report.findings().any(Finding::is_error);
    let overview = match analysis.model(Host::DEFAULT).overview(workspace, &arguments.context.in_file(None)) {
        Ok(overview) => overview,
        Err(why) if is_valid => return super::inspection_failed(&arguments.output, why),
        // The errors say more, and may be why there is no answer.
        Err(_) => Vec::new(),
    };
    let sentence = |finding: &Finding| {
        format!("{}: {} [{}]", Location::of(workspace, finding.span), inert::line(&finding.message), finding.rule.name)
    };

    match arguments.output.format() {
        Format::Json => {
            let mut answer = json!(report.json());
            answer["valid"] = is_valid.into();
            answer["overview"] = overview.into_iter().collect::<Value>();
            terminal::print_json(&answer)?;
        }
        Format::Text if !is_valid => {
            for finding in report.findings().filter(|finding| finding.is_error()) {
                super::inspection_failed(&arguments.output, sentence(finding))?;
            }
        }
        // These are the lines of `kiki prompt-fields validate`, so they are not translated.
        Format::Text => terminal::print(|out| {
            writeln!(out, "OK prompt field configuration is valid.")?;
            for (label, value) in &overview {
                writeln!(out, "{label}: {}", inert::line(value))?;
            }
            report.findings().try_for_each(|finding| writeln!(out, "Warning: {}", sentence(finding)))
        })?,
        Format::Pretty => terminal::print(|out| {
            report.write(out, ReportFormat::Full)?;
            if is_valid {
                writeln!(out, "{}", paint(GOOD, say!("OK prompt field configuration is valid.")))?;
            }
            overview
                .iter()
                .try_for_each(|(label, value)| writeln!(out, "{}: {}", locale::translate(label), inert::line(value)))
        })?,
    }
    if report.has_masked() {
        terminal::note_masking();
    }
    Ok(Verdict::faulty_if(!is_valid))
}
