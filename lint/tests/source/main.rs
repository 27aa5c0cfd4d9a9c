//! Tests that read the project's own source.

mod catalogues;
mod imports;
mod messages;

use std::fs;
use std::path::Path;

/// One file of the product, parsed.
struct Source {
    /// From the repository's root, with `/` between folders.
    path: String,
    syntax: syn::File,
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The Rust files under `folder`, in the order of their paths, without those that hold only tests.
fn sources(folder: &str) -> Vec<Source> {
    let mut sources = Vec::new();
    for entry in ignore::Walk::new(repository().join(folder)) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs") {
            let syntax = syn::parse_file(&fs::read_to_string(&path).unwrap()).unwrap();
            let path = promptls_lint::paths::with_slashes(path.strip_prefix(repository()).unwrap());
            sources.push(Source { path, syntax });
        }
    }
    assert!(!sources.is_empty(), "{folder} holds no source");
    sources.sort_by(|left, right| left.path.cmp(&right.path));
    sources
}

fn is_for_tests(attributes: &[syn::Attribute]) -> bool {
    let names_test = |attribute: &syn::Attribute| attribute.parse_args::<syn::Ident>().is_ok_and(|name| name == "test");
    attributes.iter().any(|attribute| attribute.path().is_ident("cfg") && names_test(attribute))
}
