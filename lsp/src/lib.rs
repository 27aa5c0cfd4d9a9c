//! The language server: protocol in, protocol out. The only crate that knows LSP types.

pub mod watch;
