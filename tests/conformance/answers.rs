//! Holds what `explain` and `render` print to a case's `explain`, `render`, `slots` and `prompts`.

use serde_json::Value;

use crate::support::case::{Case, Link, Query};
use crate::support::{Run, Tree};
use crate::{is_same_file, items, string};

pub fn faults(tree: &Tree, case: &Case) -> Vec<String> {
    let explained = case.explain.iter().map(|query| ("explain", query));
    let rendered = case.render.iter().chain(&case.slots).chain(&case.prompts).map(|query| ("render", query));
    let mut faults = Vec::new();
    for (command, query) in explained.chain(rendered) {
        let arguments = arguments(tree, query);
        let mut program = tree.command(&format!("{command} --output-format json"));
        let run = Run::of(program.args(&arguments).current_dir(tree.path(&case.cwd)), "");
        let mut judge = Judge { tree, cwd: &case.cwd, query, answer: &run.json(), faults: Vec::new() };
        if run.status != Some(query.exit) {
            judge.faults.push(format!("exits with {:?}, expected {}", run.status, query.exit));
        }
        judge.values();
        judge.chain();
        judge.passed_over();
        judge.parts();
        if command == "render" && (query.target.is_none() || !query.sources.is_empty()) {
            judge.pieces();
        }
        faults.extend(judge.faults.iter().map(|fault| format!("{command} {}: {fault}", arguments.join(" "))));
    }
    faults
}

fn arguments(tree: &Tree, query: &Query) -> Vec<String> {
    let mut arguments = Vec::from_iter(query.field.clone());
    let mut position = query.position.as_deref();
    if let Some(target) = &query.target {
        arguments.push(tree.path(target).display().to_string());
    } else if query.host.as_deref().is_none_or(|host| host == "kiki") {
        position = position.or(Some("main"));
    }
    let flags = [
        ("host", query.host.as_deref()),
        ("agent", query.agent.as_deref()),
        ("model", query.model.as_deref()),
        ("executor", query.executor.as_deref()),
        ("delegation-position", position),
        ("caller", query.caller.as_deref()),
        ("persona", query.persona.as_deref()),
        ("slot", query.slot.as_deref()),
    ];
    for (flag, value) in flags {
        if let Some(value) = value {
            arguments.push(format!("--{flag}={value}"));
        }
    }
    arguments.extend(query.vars.iter().map(|(name, value)| format!("--var={name}={}", tree.expand(value))));
    arguments.extend(query.options.iter().map(|(id, is_on)| format!("--option={id}={is_on}")));
    arguments
}

/// Compares one answer with its query.
struct Judge<'a> {
    tree: &'a Tree,
    cwd: &'a str,
    query: &'a Query,
    answer: &'a Value,
    faults: Vec<String>,
}

impl Judge<'_> {
    fn values(&mut self) {
        let query = self.query;
        for (key, expected) in [("status", &query.status), ("value", &query.value), ("text", &query.text)] {
            let Some(expected) = expected else { continue };
            let printed = match self.answer.get(key) {
                Some(Value::String(text)) => self.tree.portable(text).into(),
                Some(other) => other.clone(),
                None => panic!("there is no `{key}` in {}", self.answer),
            };
            if printed != *expected {
                self.faults.push(format!("{key} is {printed}, expected {expected}"));
            }
        }
    }

    fn chain(&mut self) {
        let Some(expected) = &self.query.chain else { return };
        let chain: Vec<_> = items(&self.answer["chain"]).iter().filter(|link| link["surface"] != "default").collect();
        let agrees = |(link, expected): (&&Value, &Link)| {
            link["status"] == expected.status && self.is_from(link, &expected.file, None)
        };
        if chain.len() != expected.len() || !chain.iter().zip(expected).all(agrees) {
            self.faults.push(format!("chain is {}, expected {expected:?}", self.answer["chain"]));
        }
    }

    fn passed_over(&mut self) {
        for expected in &self.query.passed_over {
            let explains = |link: &Value| {
                self.is_from(link, &expected.file, expected.line)
                    && link["reason"].as_str().is_some_and(|reason| !reason.is_empty())
            };
            if !items(&self.answer["passed_over"]).iter().any(explains) {
                self.faults.push(format!("gives no reason for {expected:?}"));
            }
        }
    }

    fn parts(&mut self) {
        let text = self.tree.portable(self.answer["text"].as_str().unwrap_or_default());
        let mut rest = text.as_str();
        for part in &self.query.in_order {
            match rest.split_once(part) {
                Some((_, after)) => rest = after,
                None => self.faults.push(format!("{part:?} is missing or out of order in {text:?}")),
            }
        }
        for part in self.query.absent.iter().filter(|part| text.contains(*part)) {
            self.faults.push(format!("holds {part:?}"));
        }
    }

    fn pieces(&mut self) {
        let pieces = items(&self.answer["pieces"]);
        let joined: String = pieces.iter().map(|piece| string(&piece["text"])).collect();
        if joined != self.answer["text"].as_str().unwrap_or_default() {
            self.faults.push("the pieces do not add up to the text".to_owned());
        }
        for source in &self.query.sources {
            let traces = |piece: &Value| {
                string(&piece["text"]).contains(&source.text) && self.is_from(piece, &source.file, source.line)
            };
            if !pieces.iter().any(traces) {
                self.faults.push(format!("no piece traces {source:?}"));
            }
        }
    }

    fn is_from(&self, printed: &Value, file: &str, line: Option<u64>) -> bool {
        is_same_file(self.tree, self.cwd, &printed["file"], file) && line.is_none_or(|line| printed["line"] == line)
    }
}
