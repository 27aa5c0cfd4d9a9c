//! The command line: arguments in, text out.

mod args;
mod atomic;
mod commands;
mod git;
mod heap;
mod help;
mod inert;
mod markdown;
mod report;
mod setup;
mod sync;
mod table;
mod terminal;

use std::process::ExitCode;

use args::{Command, Registry};

fn main() -> ExitCode {
    let arguments = help::parse_arguments();
    terminal::choose_color(arguments.color);
    // A server lives long, and should give back what it frees.
    if !matches!(arguments.command, Command::Server { .. }) {
        heap::grow_in_large_steps();
    }
    let outcome = match arguments.command {
        Command::Check(arguments) => commands::check::run(&arguments),
        Command::Explain(arguments) => commands::explain::run(&arguments),
        Command::List(output) => commands::fields::list(&output),
        Command::Show { id, output } => commands::fields::show(&id, &output),
        Command::Validate(arguments) => commands::validate::run(&arguments),
        Command::Migrate(arguments) => commands::migrate::run(&arguments),
        Command::Rule { name, output } => commands::reference::rule(name, &output),
        Command::Schema { kind, output } => commands::reference::schema(kind.as_deref(), &output),
        Command::Registry(Registry::Sync(arguments)) => commands::sync::run(&arguments),
        Command::Completions { shell } => commands::reference::completions(shell),
        Command::Render(arguments) => commands::render::run(&arguments),
        Command::Inspect(arguments) => commands::inspect::run(&arguments),
        Command::Diff(arguments) => commands::diff::run(&arguments),
        Command::Server { .. } => return promptls_lsp::serve_in(arguments.locale),
    };
    let (status, report) = match outcome {
        Ok(Verdict::Clean) => return ExitCode::SUCCESS,
        Ok(Verdict::Faulty) => return ExitCode::FAILURE,
        Err(Failure::NoAnswer(why)) => (1, miette::miette!("{}", inert::line(&why))),
        Err(Failure::CouldNotRun(report)) => (2, report),
    };
    terminal::fatal(&report);
    ExitCode::from(status)
}

type Outcome = Result<Verdict, Failure>;

/// What a command that ran to its end made of the files.
enum Verdict {
    Clean,
    Faulty,
}

enum Failure {
    /// The question names a field, agent or model that does not exist. Kiki exits with 1 for those.
    NoAnswer(String),
    CouldNotRun(miette::Report),
}

impl Verdict {
    fn faulty_if(condition: bool) -> Verdict {
        if condition { Verdict::Faulty } else { Verdict::Clean }
    }
}

impl From<miette::Report> for Failure {
    fn from(report: miette::Report) -> Failure {
        Failure::CouldNotRun(report)
    }
}
