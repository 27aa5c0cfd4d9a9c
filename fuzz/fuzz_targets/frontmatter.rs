//! Frontmatter, the YAML tree and its recovery, string offsets and placeholders, in both dialects.
#![no_main]

use promptls_schemas::{Syntax, YamlDialect};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for dialect in [YamlDialect::JsYaml, YamlDialect::PyYaml] {
        invariants::parse(text, Syntax::Frontmatter(dialect));
        invariants::parse(text, Syntax::Yaml(dialect));
    }
});
