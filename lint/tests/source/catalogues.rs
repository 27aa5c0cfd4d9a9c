//! Holds the Chinese catalogues to the English in the source. With `UPDATE=1`, it adds new messages and drops old ones.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use polib::catalog::Catalog;
use polib::po_file;
use promptls_lint::locale::{self, Locale};

use crate::messages::{self, Kind, Message};
use crate::repository;

const CATALOGUES: [&str; 5] = ["core", "help", "kiki", "kimi", "rules"];

#[test]
fn the_catalogues_list_exactly_the_messages_of_the_source() {
    let mut translations = BTreeMap::new();
    for name in CATALOGUES {
        for entry in po_file::parse(&path(name)).unwrap().messages() {
            translations.insert(entry.msgid().to_owned(), entry.msgstr().unwrap().to_owned());
        }
    }
    let messages = distinct_messages();
    if std::env::var_os("UPDATE").is_some() {
        return CATALOGUES.into_iter().for_each(|name| write(name, &messages, &translations));
    }
    let said: BTreeSet<&String> = messages.iter().map(|message| &message.english).collect();
    let listed: BTreeSet<&String> = translations.keys().collect();
    let differing: Vec<_> = said.symmetric_difference(&listed).collect();
    assert!(differing.is_empty(), "run `UPDATE=1 cargo test --test source`, then translate: {differing:#?}");
}

#[test]
fn every_message_has_a_translation_with_the_same_parts() {
    let mut faults = Vec::new();
    for message in distinct_messages() {
        let english = &message.english;
        let Some(chinese) = locale::translation_in(Locale::SimplifiedChinese, english) else {
            faults.push(format!("no translation: {english}"));
            continue;
        };
        if message.kind == Kind::Template && parts(english) != parts(chinese) {
            faults.push(format!("other parts: {english} / {chinese}"));
        }
        if code_spans(english) != code_spans(chinese) {
            faults.push(format!("other code: {english} / {chinese}"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The names between single braces.
fn parts(template: &str) -> BTreeSet<String> {
    let plain = template.replace("{{", "");
    plain.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.to_owned())).collect()
}

fn code_spans(text: &str) -> BTreeSet<&str> {
    text.split('`').skip(1).step_by(2).collect()
}

fn distinct_messages() -> Vec<Message> {
    let mut seen = BTreeSet::new();
    let mut messages = messages::all();
    messages.retain(|message| seen.insert(message.english.clone()));
    assert!(messages.len() > 1000, "the search found only {} messages", messages.len());
    messages
}

fn catalogue_of(message: &Message) -> &'static str {
    let is_in = |folders: &[&str]| folders.iter().any(|folder| message.file.contains(folder));
    if message.kind == Kind::Help {
        "help"
    } else if is_in(&["lint/rules/"]) {
        "rules"
    } else if is_in(&["/kiki"]) {
        "kiki"
    } else if is_in(&["/kimi", "/family", "/session", "/migrate"]) {
        "kimi"
    } else {
        "core"
    }
}

fn path(catalogue: &str) -> PathBuf {
    repository().join(format!("lint/locales/zh-CN/{catalogue}.po"))
}

fn write(name: &str, messages: &[Message], translations: &BTreeMap<String, String>) {
    let mut catalogue = Catalog::new(po_file::parse(&path(name)).unwrap().metadata);
    for message in messages.iter().filter(|message| catalogue_of(message) == name) {
        let mut entry = polib::message::Message::build_singular();
        entry.with_source(message.file.clone()).with_msgid(message.english.clone());
        entry.with_msgstr(translations.get(&message.english).cloned().unwrap_or_default());
        catalogue.append_or_update(entry.done());
    }
    po_file::write_to_file(&catalogue, &path(name)).unwrap();
}
