//! Runs the suites in `tests/conformance/` against the binary, one test per case.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "json") {
            let cases: Vec<Value> = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
            let suite = path.file_stem().unwrap().to_string_lossy();
            trials.extend(
                cases
                    .into_iter()
                    .map(|case| Trial::test(format!("{suite}::{}", text(&case["name"])), move || run(&case))),
            );
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn run(case: &Value) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let tree = Tree::write(folder.path().canonicalize()?, case);
    let mut faults = tree.check(case);
    faults.extend(items(&case["explain"]).iter().flat_map(|wanted| tree.explain(wanted)));
    faults.extend(items(&case["render"]).iter().chain(items(&case["slots"])).flat_map(|wanted| tree.render(wanted)));
    if faults.is_empty() { Ok(()) } else { Err(format!("{}\n{}", text(&case["why"]), faults.join("\n")).into()) }
}

struct Tree {
    root: PathBuf,
    cwd: PathBuf,
}

impl Tree {
    fn write(root: PathBuf, case: &Value) -> Tree {
        let tree = Tree { cwd: root.join(case["cwd"].as_str().unwrap_or(".")), root };
        let place = |name: &str| {
            fs::create_dir_all(tree.root.join(name).parent().unwrap()).unwrap();
            tree.root.join(name)
        };
        fs::create_dir_all(&tree.cwd).unwrap();
        pairs(&case["files"]).for_each(|(name, content)| fs::write(place(name), tree.expand(content)).unwrap());
        pairs(&case["symlinks"])
            .for_each(|(name, target)| std::os::unix::fs::symlink(tree.expand(target), place(name)).unwrap());
        tree
    }

    fn expand(&self, value: &Value) -> String {
        text(value).replace("{ROOT}", self.root.to_str().unwrap())
    }

    fn json(&self, arguments: &[String], cwd: &Path) -> (Option<i32>, Value) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_promptls"));
        command.args(arguments).args(["--output-format", "json"]).current_dir(cwd).env_clear().env("HOME", &self.root);
        let output = command.output().unwrap();
        let json = serde_json::from_slice(&output.stdout);
        (
            output.status.code(),
            json.unwrap_or_else(|_| panic!("{arguments:?}: {}", String::from_utf8_lossy(&output.stderr))),
        )
    }

    fn is_same_file(&self, reported: &Value, expected: &Value, cwd: &Path) -> bool {
        let real = |path: PathBuf| path.canonicalize().unwrap_or(path);
        reported.as_str().is_some_and(|reported| real(cwd.join(reported)) == real(self.root.join(text(expected))))
    }

    fn is_at(&self, found: &Value, place: &Value) -> bool {
        let line = found["start"]["line"].as_u64();
        let in_lines =
            place["lines"].is_null() || (place["lines"][0].as_u64()..=place["lines"][1].as_u64()).contains(&line);
        in_lines && self.is_same_file(&found["file"], &place["file"], &self.root)
            || place.get("or").is_some_and(|other| self.is_at(found, other))
    }

    fn check(&self, case: &Value) -> Vec<String> {
        let mut arguments = vec!["check".to_owned()];
        arguments.extend(items(&case["paths"]).iter().map(|path| text(path).to_owned()));
        arguments.extend(items(&case["hosts"]).iter().map(|host| format!("--host={}", text(host))));
        let (status, report) = self.json(&arguments, &self.root);
        let loud: Vec<&Value> =
            items(&report["diagnostics"]).iter().filter(|found| found["severity"] != "hint").collect();
        let errors: Vec<&Value> = loud.iter().copied().filter(|found| found["severity"] == "error").collect();

        let mut faults = Vec::new();
        for (key, found) in [("errors", &errors), ("warnings", &loud)] {
            let missed = items(&case[key]).iter().filter(|place| !found.iter().any(|found| self.is_at(found, place)));
            faults.extend(missed.map(|place| format!("missed, among the {key}: {place}")));
        }
        let is_expected = |found: &Value| items(&case["errors"]).iter().any(|place| self.is_at(found, place));
        let judged = if case["clean"] == true { &loud } else { &errors };
        faults.extend(judged.iter().filter(|found| !is_expected(found)).map(|found| format!("unexpected: {found}")));
        let repeated = loud.iter().enumerate().filter(|(index, found)| loud[..*index].contains(found));
        faults.extend(repeated.map(|(_, found)| format!("reported twice: {found}")));
        if status != Some(i32::from(!errors.is_empty())) {
            faults.push(format!("exit status {status:?} with {} errors", errors.len()));
        }
        faults
    }

    fn explain(&self, wanted: &Value) -> Option<String> {
        let mut arguments = vec!["explain".to_owned(), text(&wanted["field"]).to_owned()];
        arguments.extend(flags(wanted));
        let (_, got) = self.json(&arguments, &self.cwd);
        let chain: Vec<&Value> = items(&got["chain"]).iter().filter(|link| link["surface"] != "default").collect();
        let is_same_link = |(got, wanted): (&&Value, &Value)| {
            got["status"] == wanted["status"] && self.is_same_file(&got["file"], &wanted["file"], &self.cwd)
        };
        let is_same_chain =
            |wanted: &Value| chain.len() == items(wanted).len() && chain.iter().zip(items(wanted)).all(is_same_link);
        let agrees = ["status", "value"].iter().all(|key| wanted.get(key).is_none_or(|wanted| got[key] == *wanted));
        (!agrees || !wanted.get("chain").is_none_or(is_same_chain))
            .then(|| format!("explain gave {got}, expected {wanted}"))
    }

    fn render(&self, wanted: &Value) -> Option<String> {
        let file = self.root.join(text(wanted.get("target").unwrap_or(&wanted["recipe"])));
        let mut arguments = vec!["render".to_owned(), file.to_str().unwrap().to_owned()];
        arguments.extend(flags(wanted));
        arguments.extend(pairs(&wanted["vars"]).map(|(name, value)| format!("--var={name}={}", self.expand(value))));
        arguments.extend(pairs(&wanted["options"]).map(|(id, value)| format!("--option={id}={value}")));
        let (_, got) = self.json(&arguments, &self.cwd);
        let expected = if wanted["text"].is_null() { Value::Null } else { self.expand(&wanted["text"]).into() };
        (got.get("text") != Some(&expected)).then(|| format!("render gave {got}, expected {wanted}"))
    }
}

fn flags(wanted: &Value) -> impl Iterator<Item = String> {
    let known = [
        ("agent", "agent"),
        ("model", "model"),
        ("executor", "executor"),
        ("position", "delegation-position"),
        ("slot", "slot"),
    ];
    known.into_iter().filter_map(|(key, flag)| Some(format!("--{flag}={}", wanted[key].as_str()?)))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn pairs(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
