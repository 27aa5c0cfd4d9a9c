//! The language server: protocol in, protocol out. The only crate that knows LSP types.
//!
//! One thread reads a message, answers it and reads the next, so no answer can be stale. A second one, which sleeps
//! until the disk changes, takes its turn at the same [`Session`].

mod backend;
mod capabilities;
mod client;
mod features;
mod locator;
mod log;
mod markup;
mod open_file;
mod options;
mod origin;
mod outbox;
mod positions;
mod project;
mod session;
mod transport;
mod uri;
pub mod watch;

use std::io;
use std::process::ExitCode;
use std::sync::Arc;

use promptls_lint::files::Disk;
use promptls_lint::locale::{self, Locale};
use tower_lsp::LspService;

use self::backend::Backend;
use self::outbox::Outbox;
use self::session::Session;

/// Serves one client on standard input and output, until it says `exit` or goes away.
/// It speaks `locale`, else the client's language, else the system's.
pub fn serve_in(locale: Option<Locale>) -> ExitCode {
    locale::set(locale.unwrap_or_else(Locale::of_system));
    log::start();
    let outbox = Outbox::new(io::stdout());
    let mut session = Session::new(outbox.clone(), Arc::new(Disk));
    session.takes_clients_locale = locale.is_none();
    let (service, _) = LspService::new(|_| Backend::new(session));
    transport::run(io::stdin().lock(), &outbox, service)
}
