//! Reads the arguments, with the help in the user's language.

use std::env;

use clap::builder::StyledStr;
use clap::{Arg, Command, CommandFactory, FromArgMatches};
use promptls_lint::locale::{self, Locale};
use promptls_lint::phrase;

use crate::args::Arguments;

/// Chooses the language too. On a mistake or `--help` it prints and exits.
pub fn parse_arguments() -> Arguments {
    locale::set(locale_flag().unwrap_or_else(Locale::of_system));
    let mut command = Arguments::command();
    if locale::current() != Locale::English {
        // Building adds `--help`, `--version` and the command `help`.
        command.build();
        translate(&mut command);
    }
    let matches = command.get_matches();
    Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

/// The language is needed before clap runs, since clap prints the help.
fn locale_flag() -> Option<Locale> {
    let mut words = env::args_os().skip(1).take_while(|word| word != "--");
    while let Some(word) = words.next() {
        let word = word.to_string_lossy();
        if word == "--locale" {
            return Some(Locale::from_tag(&words.next()?.to_string_lossy()));
        }
        if let Some(tag) = word.strip_prefix("--locale=") {
            return Some(Locale::from_tag(tag));
        }
    }
    None
}

fn translate(command: &mut Command) {
    let heading = command.get_styles().get_usage();
    let usage = locale::translate(phrase!("Usage:"));
    let template = format!("{{about-with-newline}}\n{heading}{usage}{heading:#} {{usage}}\n\n{{all-args}}");
    let about = translated(command.get_about());
    let mut changed = std::mem::take(command).help_template(template).mut_args(translate_argument);
    changed = changed.subcommand_help_heading(locale::translate(phrase!("Commands")));
    *command = if let Some(about) = about { changed.about(about) } else { changed };
    for subcommand in command.get_subcommands_mut() {
        translate(subcommand);
    }
}

fn translate_argument(argument: Arg) -> Arg {
    let usual = if argument.is_positional() { phrase!("Arguments") } else { phrase!("Options") };
    let heading = locale::translation(argument.get_help_heading().unwrap_or(usual));
    let argument = if let Some(heading) = heading { argument.help_heading(heading) } else { argument };
    match translated(argument.get_help()) {
        Some(help) => argument.help(help),
        None => argument,
    }
}

fn translated(english: Option<&StyledStr>) -> Option<&'static str> {
    locale::translation(&english?.to_string())
}

/// The texts that clap adds, listed here so that they are translated.
const _: [&str; 4] = [
    phrase!("Print help"),
    phrase!("Print version"),
    phrase!("Print this message or the help of the given subcommand(s)"),
    phrase!("Print help for the subcommand(s)"),
];
