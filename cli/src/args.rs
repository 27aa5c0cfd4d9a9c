//! The commands and their flags.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, ValueHint};
use promptls_lint::locale::{self, Locale};
use promptls_lint::rules::{self, Rule};
use promptls_lint::suggest::{did_you_mean, nearest};
use promptls_lint::{Host, Position, say};

/// Language server and linter for the files that configure an AI agent's prompt
#[derive(Parser)]
#[command(name = "promptls", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// The language of messages [default: the editor's, else the system's]
    #[arg(long, global = true, value_parser = one_of(Locale::ALL.map(Locale::id), |tag| Some(Locale::from_tag(tag))))]
    pub locale: Option<Locale>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find what a host would refuse or ignore
    Check(Check),
    /// Show the effective value and precedence chain of a field, variable or setting
    Explain(Explain),
    /// Print the whole prompt of an agent, or the text of a Recipe
    Render(Render),
    /// Show every agent and file: what loads, what does not and why, and what it costs
    Inspect(Inspect),
    /// Show what changes for each agent between two git revisions
    Diff(Diff),
    /// List Kiki's prompt fields
    List(Output),
    /// Describe one of Kiki's prompt fields
    Show {
        /// The field's id, such as system.language
        id: String,
        #[command(flatten)]
        output: Output,
    },
    /// Check the Kiki home and the current project, as `kiki prompt-fields validate` does
    Validate(Validate),
    /// Convert a Kimi CLI agent to Kimi Code
    Migrate(Migrate),
    /// List the rules, or print one's page
    Rule {
        #[arg(value_parser = rule)]
        name: Option<&'static Rule>,
        #[command(flatten)]
        output: Output,
    },
    /// Print the JSON Schema of a kind of file, or list the kinds
    Schema {
        kind: Option<String>,
        #[command(flatten)]
        output: Output,
    },
    /// Manage what promptls knows of the installed hosts
    #[command(subcommand)]
    Registry(Registry),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Run the language server on standard input and output
    Server {
        /// Accepted for clients that pass it
        #[arg(long)]
        stdio: bool,
    },
}

#[derive(Subcommand)]
pub enum Registry {
    /// Read the built-in texts of an installed host
    Sync(RegistrySync),
}

#[derive(Args)]
pub struct Check {
    /// Files and folders [default: the current folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_name = "FORMAT", default_value = "full")]
    pub output_format: ReportFormat,
    /// Write the report to this file, and print the readable one
    #[arg(long, value_name = "FILE", conflicts_with_all = ["diff", "watch", "stdin_filename"])]
    pub output_file: Option<PathBuf>,
    /// Report only the findings that this git revision does not have
    #[arg(long, value_name = "REV", conflicts_with_all = ["fix", "diff", "watch"])]
    pub since: Option<String>,
    /// Apply the fixes that have one right answer
    #[arg(long)]
    pub fix: bool,
    /// With --fix or --diff, also apply the fixes that are guesses
    #[arg(long)]
    pub unsafe_fixes: bool,
    /// Print the fixes as a diff, and write nothing
    #[arg(long, conflicts_with = "output_format")]
    pub diff: bool,
    /// Exit with 1 on warnings too, and if nothing was checked
    #[arg(long)]
    pub deny_warnings: bool,
    /// Also report hints, such as values that are shadowed for the default agent
    #[arg(long)]
    pub hints: bool,
    /// Report only these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rule)]
    pub select: Vec<&'static Rule>,
    /// Do not report these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rule)]
    pub ignore: Vec<&'static Rule>,
    /// Check standard input as if it were this file
    #[arg(long, value_name = "FILE")]
    pub stdin_filename: Option<PathBuf>,
    /// Check again whenever a file changes
    #[arg(long, conflicts_with_all = ["fix", "stdin_filename"])]
    pub watch: bool,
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
pub struct Validate {
    /// Read this file in place of the home's config.toml
    #[arg(value_name = "CONFIG")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub context: Context,
    #[command(flatten)]
    pub setup: Setup,
}

#[derive(Args)]
pub struct Migrate {
    /// A Kimi CLI spec, or a folder of them
    #[arg(value_name = "PATH")]
    pub spec: PathBuf,
    /// The folder for the agent files. No file is ever replaced
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, default_value = ".kimi-code/agents")]
    pub out: PathBuf,
    /// Print the files, and write nothing
    #[arg(long, visible_alias = "diff")]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct RegistrySync {
    /// The host to read [default: kiki]
    #[arg(long, value_name = "HOST", value_parser = one_of(Host::ALL.map(Host::id), Host::from_id))]
    pub host: Option<Host>,
    /// Where to write [default: ~/.config/promptls/HOST-registry.json, or for Kiki `registry` in promptls.toml]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// The Kiki program to ask
    #[arg(long, value_name = "PROGRAM", default_value = "kiki")]
    pub kiki: PathBuf,
    /// The Kimi program to ask
    #[arg(long, value_name = "PROGRAM", default_value = "kimi")]
    pub kimi: PathBuf,
    /// How long to wait for each of its answers
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    pub timeout: u16,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Render {
    /// A Kimi CLI spec, an agent file, or a Recipe's manifest or folder [default: the agent of --agent]
    pub file: Option<PathBuf>,
    /// Show each line beside the layer, file and line that it came from
    #[arg(long)]
    pub blame: bool,
    /// A run-time variable (repeatable)
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = variable)]
    pub variables: Vec<(String, String)>,
    /// Another text than the system prompt, such as steering, anchor, parent_steering or tools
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

#[derive(Args)]
pub struct Inspect {
    /// Show this agent's settings, and where its tokens go
    #[arg(value_name = "AGENT", conflicts_with = "agent")]
    pub name: Option<String>,
    /// How to print the result
    #[arg(long, value_name = "FORMAT", default_value = "pretty")]
    pub output_format: PageFormat,
    #[command(flatten)]
    pub context: Context,
    #[command(flatten)]
    pub setup: Setup,
}

#[derive(Args)]
pub struct Diff {
    /// The earlier revision, or a range such as main...HEAD [default: HEAD]
    #[arg(value_name = "REV")]
    pub before: Option<String>,
    /// The later revision [default: the working tree]
    #[arg(value_name = "REV")]
    pub after: Option<String>,
    /// Exit with 1 if anything changes
    #[arg(long)]
    pub exit_code: bool,
    /// How to print the result
    #[arg(long, value_name = "FORMAT", default_value = "pretty")]
    pub output_format: PageFormat,
    #[command(flatten)]
    pub setup: Setup,
}

#[derive(Args, Clone, Default)]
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
    /// The agent, or PROFILE.ROUTE for a route [default: the host's default agent]
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// The model [default: the profile's, else default_model]
    #[arg(long, value_name = "ALIAS")]
    pub model: Option<String>,
    /// The executor [default: the profile's, else native]
    #[arg(long, value_name = "ID")]
    pub executor: Option<String>,
    /// Where the agent runs [default: main for a main profile, else sub]
    #[arg(long, value_name = "POSITION", value_parser = one_of(Position::ALL.map(Position::id), Position::from_id))]
    pub delegation_position: Option<Position>,
    /// The agent that delegates to this one
    #[arg(long, value_name = "NAME")]
    pub caller: Option<String>,
    /// The persona
    #[arg(long, value_name = "ID")]
    pub persona: Option<String>,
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
pub enum PageFormat {
    Pretty,
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Full,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
    Junit,
}

fn one_of<T: Clone + Send + Sync + 'static>(
    ids: impl Into<PossibleValuesParser>,
    parse: fn(&str) -> Option<T>,
) -> impl TypedValueParser<Value = T> {
    ids.into().map(move |id| parse(&id).expect("clap lets only the listed ids through"))
}

fn rule(name: &str) -> Result<&'static Rule, String> {
    rules::find(name.trim()).ok_or_else(|| {
        let near = nearest(name, rules::ALL.iter().map(|rule| rule.name));
        let advice = did_you_mean(near.as_ref()).unwrap_or_else(|| say!("`promptls rule` lists them."));
        locale::paragraph([say!("There is no such rule."), advice])
    })
}

fn variable(written: &str) -> Result<(String, String), String> {
    let (name, value) = written.split_once('=').ok_or_else(|| say!("It has no `=`."))?;
    Ok((name.to_owned(), value.to_owned()))
}

fn switch(written: &str) -> Result<(String, bool), String> {
    let (id, value) = variable(written)?;
    Ok((id, value.parse().map_err(|_| say!("The value must be `true` or `false`."))?))
}
