//! `promptls validate`.

use promptls_lint::{Finding, Host, Severity};
use serde_json::{Value, json};

use crate::args::{Format, ReportFormat, Setup, Validate};
use crate::report::{Location, Report};
use crate::terminal::{self, GOOD, paint};
use crate::{Outcome, Verdict, inert};

pub fn run(arguments: &Validate) -> Outcome {
    let config = arguments.file.clone().or(arguments.setup.config.clone());
    let settings = Setup { config, ..arguments.setup.clone() }.settings(None)?;
    let (workspace, analysis) = super::analyse(settings, &[]);
    let is_kikis = |finding: &&Finding| finding.hosts.contains(&Host::Kiki) && finding.severity > Severity::Hint;
    let findings: Vec<Finding> = analysis.findings.iter().filter(is_kikis).cloned().collect();
    let is_valid = !findings.iter().any(Finding::is_error);
    let overview = match analysis.model(Host::Kiki).overview(workspace, &arguments.context.in_file(None)) {
        Ok(overview) => overview,
        Err(why) if is_valid => return super::inspection_failed(&arguments.output, why),
        // The errors say more, and may be why there is no answer.
        Err(_) => Vec::new(),
    };
    let report = Report::new(workspace, analysis).only(&findings);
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
            for finding in findings.iter().filter(|finding| finding.is_error()) {
                super::inspection_failed(&arguments.output, sentence(finding))?;
            }
        }
        format => terminal::print(|out| {
            if format == Format::Pretty {
                report.write(out, ReportFormat::Full)?;
            }
            if is_valid {
                writeln!(out, "{} prompt field configuration is valid.", paint(GOOD, "OK"))?;
            }
            overview.iter().try_for_each(|(label, value)| writeln!(out, "{label}: {}", inert::line(value)))?;
            let mut unshown = findings.iter().filter(|_| format == Format::Text);
            unshown.try_for_each(|finding| writeln!(out, "Warning: {}", sentence(finding)))
        })?,
    }
    Ok(Verdict::faulty_if(!is_valid))
}
