//! The language server: protocol in, protocol out. The only crate that knows LSP types.
//!
//! One thread reads a message, answers it and reads the next, so no answer can be stale. A second one, which sleeps
//! until the disk changes, takes its turn at the same [`Session`].

mod backend;
mod capabilities;
mod features;
mod locator;
mod open_file;
mod options;
mod outbox;
mod positions;
mod project;
mod publish;
mod session;
mod transport;
mod uri;
pub mod watch;

use std::io;
use std::process::ExitCode;

use tower_lsp::LspService;

use self::backend::Backend;
use self::outbox::Outbox;
use self::session::Session;

/// Serves one client on standard input and output, until it says `exit` or goes away.
pub fn serve() -> ExitCode {
    let outbox = Outbox::new(io::stdout());
    let backend = Backend::new(Session::new(outbox.clone()));
    let (service, _) = LspService::new(|_| backend);
    transport::run(io::stdin().lock(), &outbox, service)
}
