//! Finds the English that users can be shown.

use proc_macro2::{TokenStream, TokenTree};
use promptls_lint::rules::{self, Block};
use syn::visit::{self, Visit};

use crate::{is_for_tests, sources};

pub struct Message {
    pub english: String,
    /// Where it is written, from the repository's root.
    pub file: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It is in `say!`, `say_count!` or `phrase!`, so its braces name parts.
    Template,
    /// It is shown as it is: a table's text or a paragraph of a rule's page.
    Plain,
    Help,
    /// It is any other string.
    Unmarked,
}

/// The macros whose text is for developers.
const INTERNAL_MACROS: &[&str] = &["assert", "debug", "error", "info", "panic", "unreachable", "warn"];

/// The macros that join pieces into a field's summary. The whole summary is the message.
const JOINING_MACROS: &[&str] = &["concat", "tool"];

const NEVER_TRANSLATED: &[&str] = &[
    // These go into a prompt or an agent's file.
    ", Background: yes).",
    "Indent with tabs.\n",
    "No description provided.",
    "No skills found.",
    "The {name} agent.",
    // These copy the output of `kiki prompt-fields`.
    "\n{} prompt fields.",
    "{} prompt fields.",
    "OK prompt field configuration is valid.",
    "This field is no longer used.",
];

pub fn all() -> Vec<Message> {
    let mut messages = strings();
    messages.retain(|message| message.kind != Kind::Unmarked);
    for field in promptls_schemas::kiki::registry::fields() {
        let file = "schemas/src/kiki/registry.rs".to_owned();
        messages.push(Message { english: field.summary.to_owned(), file, kind: Kind::Plain });
    }
    for rule in rules::ALL {
        for block in rule.blocks() {
            if let Block::Prose(english) = block {
                messages.push(Message { english, file: format!("lint/rules/{}.md", rule.name), kind: Kind::Plain });
            }
        }
    }
    messages
}

#[test]
fn no_sentence_escapes_translation() {
    let unmarked = strings().into_iter().filter(|found| found.kind == Kind::Unmarked && is_sentence(&found.english));
    let unmarked: Vec<_> = unmarked.map(|found| format!("{}: {}", found.file, found.english)).collect();
    assert!(unmarked.is_empty(), "put these in `say!` or `phrase!`: {unmarked:#?}");
}

fn strings() -> Vec<Message> {
    let mut found = Vec::new();
    for source in ["cli/src", "lsp/src", "lint/src", "schemas/src"].into_iter().flat_map(sources) {
        Collector { file: &source.path, found: &mut found, is_in_arguments: false }.visit_file(&source.syntax);
    }
    found
}

struct Collector<'a> {
    file: &'a str,
    found: &'a mut Vec<Message>,
    /// The item is one whose doc comments clap prints as help.
    is_in_arguments: bool,
}

impl Collector<'_> {
    fn add(&mut self, english: String, kind: Kind) {
        if kind == Kind::Unmarked && NEVER_TRANSLATED.contains(&english.as_str()) {
            return;
        }
        // The tables are constants, so their texts carry no mark. Whatever has words in it is one.
        let is_table_text = self.file.starts_with("schemas/") && (has_words(&english) || is_sentence(&english));
        let kind = if kind == Kind::Unmarked && is_table_text { Kind::Plain } else { kind };
        self.found.push(Message { english, file: self.file.to_owned(), kind });
    }

    fn add_macro(&mut self, name: &str, tokens: TokenStream) {
        if INTERNAL_MACROS.contains(&name) || JOINING_MACROS.contains(&name) {
            return;
        }
        let mut templates = match name {
            "say" | "phrase" => 1,
            "say_count" => 2,
            _ => 0,
        };
        let tokens = Vec::from_iter(tokens);
        for (index, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Literal(literal) => {
                    let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) else { continue };
                    self.add(text.value(), if templates > 0 { Kind::Template } else { Kind::Unmarked });
                    templates -= 1;
                }
                TokenTree::Group(group) => match &tokens[..index] {
                    [.., TokenTree::Ident(name), TokenTree::Punct(mark)] if mark.as_char() == '!' => {
                        self.add_macro(&name.to_string(), group.stream());
                    }
                    _ => self.add_macro("", group.stream()),
                },
                _ => {}
            }
        }
    }

    /// As clap does, this joins the lines of a doc comment and drops the last full stop.
    fn add_help(&mut self, attributes: &[syn::Attribute]) {
        let mut lines = Vec::new();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("doc")) {
            if let Ok(syn::MetaNameValue { value: syn::Expr::Lit(line), .. }) = attribute.meta.require_name_value()
                && let syn::Lit::Str(line) = &line.lit
            {
                lines.push(line.value().trim().to_owned());
            }
        }
        if self.is_in_arguments && !lines.is_empty() {
            self.add(lines.join(" ").trim_end_matches('.').to_owned(), Kind::Help);
        }
    }
}

fn is_sentence(text: &str) -> bool {
    text.trim_end().ends_with(['.', '?']) && !text.starts_with("---") && text.split(' ').count() > 2
}

fn has_words(text: &str) -> bool {
    let is_word = |word: &str| word.len() > 1 && word.trim_end_matches(['.', ',', ':']).chars().all(char::is_lowercase);
    let is_grammar = |word: &str| ["a", "the", "this"].contains(&word) || word.ends_with([',', '.', '`']);
    let is_list_of_names = text.split(' ').count() > 6 && !text.split(' ').any(is_grammar);
    text.contains(' ') && text.split(' ').any(is_word) && !is_list_of_names && !text.contains('\n')
}

fn derives_arguments(attributes: &[syn::Attribute]) -> bool {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let derived: String = lists.map(|list| list.meta.require_list().unwrap().tokens.to_string()).collect();
    ["Parser", "Args", "Subcommand", "ValueEnum"].iter().any(|name| derived.contains(name))
}

impl Visit<'_> for Collector<'_> {
    fn visit_lit_str(&mut self, text: &syn::LitStr) {
        self.add(text.value(), Kind::Unmarked);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let name = call.path.segments.last().unwrap().ident.to_string();
        self.add_macro(&name, call.tokens.clone());
    }

    fn visit_item(&mut self, item: &syn::Item) {
        self.is_in_arguments = match item {
            syn::Item::Mod(module) if is_for_tests(&module.attrs) => return,
            syn::Item::Struct(syn::ItemStruct { attrs, .. }) | syn::Item::Enum(syn::ItemEnum { attrs, .. }) => {
                derives_arguments(attrs)
            }
            _ => false,
        };
        visit::visit_item(self, item);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        if call.method == "expect" {
            self.visit_expr(&call.receiver);
        } else {
            visit::visit_expr_method_call(self, call);
        }
    }

    fn visit_field(&mut self, field: &syn::Field) {
        self.add_help(&field.attrs);
        visit::visit_field(self, field);
    }

    fn visit_variant(&mut self, variant: &syn::Variant) {
        self.add_help(&variant.attrs);
        visit::visit_variant(self, variant);
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        if let Ok(list) = attribute.meta.require_list() {
            let is_heading = list.tokens.to_string().contains("help_heading");
            self.add_macro(if is_heading { "phrase" } else { "" }, list.tokens.clone());
        }
    }
}
