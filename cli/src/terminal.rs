//! Standard output and standard error: colour and closed pipes.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use miette::{GraphicalReportHandler, GraphicalTheme, IntoDiagnostic, Result, WrapErr};
use promptls_lint::say;

use crate::args::{Format, Output};
use crate::inert;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const PLACE: Style = AnsiColor::Cyan.on_default();
pub const ADDED: Style = AnsiColor::Green.on_default();
pub const REMOVED: Style = AnsiColor::Red.on_default();

static IS_CLOSED: AtomicBool = AtomicBool::new(false);

pub fn choose_color(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => ColorChoice::Never.write_global(),
    }
}

pub fn has_color() -> bool {
    static HAS_COLOR: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    *HAS_COLOR.get_or_init(|| AutoStream::choice(&io::stdout()) != ColorChoice::Never)
}

/// `text` in `style`, if standard output takes colour.
pub fn paint(style: Style, text: impl Display) -> impl Display {
    let style = if has_color() { style } else { Style::new() };
    fmt::from_fn(move |out| {
        write!(out, "{style}")?;
        text.fmt(out)?;
        write!(out, "{style:#}")
    })
}

/// Writes a result. A reader that has seen enough, such as `head`, is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let stdout = io::stdout().lock();
    let stdout = if has_color() { AutoStream::auto(stdout) } else { AutoStream::always_ansi(stdout) };
    let mut out = io::BufWriter::with_capacity(1 << 16, stdout);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            IS_CLOSED.store(true, Ordering::Relaxed);
            Ok(())
        }
        written => written.into_diagnostic().wrap_err_with(|| say!("Cannot write to standard output.")),
    }
}

/// Whether the reader of standard output has gone.
pub fn is_closed() -> bool {
    IS_CLOSED.load(Ordering::Relaxed)
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(|out| write_json(out, value))
}

pub fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    writeln!(out, "{}", inert::json(&serde_json::to_string_pretty(value)?))
}

/// Tells the user something that is not a result. If that fails, there is nowhere left to say so.
pub fn note(text: impl Display) {
    let _ = io::stderr().write_all(inert::text(&format!("{text}\n")).as_bytes());
}

pub fn note_masking() {
    note(say!("Credentials are masked with `*`, so this is not the exact text."));
}

pub fn fatal(report: &miette::Report) {
    let mut stderr = AutoStream::auto(io::stderr());
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::unicode()).with_wrap_lines(false);
    let _ = write!(stderr, "{}", fmt::from_fn(|out| handler.render_report(out, report.as_ref())));
}

impl Output {
    pub fn format(&self) -> Format {
        self.output_format.unwrap_or(if io::stdout().is_terminal() { Format::Pretty } else { Format::Text })
    }
}
