//! Turns each page in `rules/` into a constant, so that a rule is declared in one place: its page.

use std::fmt::Write;
use std::{env, fs, path::Path};

fn main() {
    println!("cargo::rerun-if-changed=rules");
    let mut pages: Vec<_> = fs::read_dir("rules").unwrap().map(|entry| entry.unwrap().path()).collect();
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.sort_by_key(|path| path.with_extension(""));

    let (mut code, mut all) = (String::new(), String::new());
    for path in pages {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let text = fs::read_to_string(&path).unwrap();
        let (severity, page) = text
            .strip_prefix("---\nseverity: ")
            .and_then(|rest| rest.split_once("\n---\n"))
            .unwrap_or_else(|| panic!("rules/{name}.md must start with frontmatter that gives its severity"));
        let constant = name.to_uppercase().replace('-', "_");
        let variant = severity[..1].to_uppercase() + &severity[1..];
        writeln!(
            code,
            "pub static {constant}: Rule = Rule {{ name: {name:?}, severity: Severity::{variant}, page: {page:?} }};"
        )
        .unwrap();
        write!(all, "&{constant}, ").unwrap();
    }
    writeln!(code, "pub static ALL: &[&Rule] = &[{all}];").unwrap();
    fs::write(Path::new(&env::var("OUT_DIR").unwrap()).join("rules.rs"), code).unwrap();
}
