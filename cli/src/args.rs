//! The commands and their flags.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, ValueHint};
use promptls_lint::{Host, Position};

/// Language server and linter for the files that configure an AI agent's prompt
#[derive(Parser)]
#[command(name = "promptls", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find what a host would refuse or ignore
    Check(Check),
    /// Show the effective value and precedence chain of a field, variable or setting
    Explain(Explain),
    /// Print the text that a spec, agent file or Recipe produces
    Render(Render),
    /// Run the language server on standard input and output
    Server {
        /// Accepted for clients that pass it
        #[arg(long)]
        stdio: bool,
    },
}

#[derive(Args)]
pub struct Check {
    /// Files and folders [default: the current folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_name = "FORMAT", default_value = "full")]
    pub output_format: ReportFormat,
    #[command(flatten)]
    pub setup: Setup,
}

#[derive(Args)]
pub struct Explain {
    /// A field, variable or setting [default: everything that is overridden]
    pub name: Option<String>,
    /// Show each distinct winner, and who gets it
    #[arg(long, requires = "name")]
    pub all_contexts: bool,
    /// The profile or Kimi CLI spec to explain in
    #[arg(long, value_name = "FILE")]
    pub agent_file: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub context: Context,
    #[command(flatten)]
    pub setup: Setup,
}

#[derive(Args)]
pub struct Render {
    /// A Kimi CLI spec, an agent file, or a Recipe's manifest or folder
    pub file: PathBuf,
    /// A run-time variable (repeatable)
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = variable)]
    pub variables: Vec<(String, String)>,
    /// A Recipe's slot [default: system]
    #[arg(long)]
    pub slot: Option<String>,
    /// A Recipe's option (repeatable)
    #[arg(long = "option", value_name = "ID=BOOL", value_parser = switch)]
    pub options: Vec<(String, bool)>,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub context: Context,
    #[command(flatten)]
    pub setup: Setup,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Hosts")]
pub struct Setup {
    /// Kiki's home, or that of the one host named by --host
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub home: Option<PathBuf>,
    /// Read this file in place of the Kiki home's config.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A host in use (repeatable)
    #[arg(long = "host", value_name = "HOST", value_parser = one_of(Host::ALL.map(Host::id), Host::from_id))]
    pub hosts: Vec<Host>,
}

#[derive(Args)]
#[command(next_help_heading = "Context")]
pub struct Context {
    /// The agent profile [default: agent]
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// The model [default: the profile's, else default_model]
    #[arg(long, value_name = "ALIAS")]
    pub model: Option<String>,
    /// The executor [default: the profile's, else native]
    #[arg(long, value_name = "ID")]
    pub executor: Option<String>,
    /// Where the agent runs [default: main]
    #[arg(long, value_name = "POSITION", value_parser = one_of(Position::ALL.map(Position::id), Position::from_id))]
    pub delegation_position: Option<Position>,
}

#[derive(Args)]
pub struct Output {
    /// How to print the result [default: pretty on a terminal, else text]
    #[arg(long, value_name = "FORMAT")]
    pub output_format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Pretty,
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Full,
    Concise,
    Json,
}

fn one_of<T: Clone + Send + Sync + 'static>(
    ids: impl Into<PossibleValuesParser>,
    parse: fn(&str) -> Option<T>,
) -> impl TypedValueParser<Value = T> {
    ids.into().map(move |id| parse(&id).expect("clap lets only the listed ids through"))
}

fn variable(written: &str) -> Result<(String, String), &'static str> {
    let (name, value) = written.split_once('=').ok_or("it has no `=`")?;
    Ok((name.to_owned(), value.to_owned()))
}

fn switch(written: &str) -> Result<(String, bool), &'static str> {
    let (id, value) = variable(written)?;
    Ok((id, value.parse().or(Err("the value must be `true` or `false`"))?))
}
