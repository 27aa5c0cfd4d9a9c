//! What was meant as a variable in a prompt and reaches the model as written.
//!
//! The fixes here change words that the model gets, so only the one that removes spaces from `${ name }` is safe.

use std::cell::LazyCell;

use promptls_schemas::FileKind;
use promptls_schemas::family::{KIMI_CLI_VARIABLES, Variables};

use crate::fault::{Cause, Wording};
use crate::suggest::{Near, did_you_mean, nearest};
use crate::syntax::code_ranges::CodeRanges;
use crate::syntax::{self, Text, placeholders};
use crate::wording::{code, placeholder};
use crate::{Document, Fault, Fix, Host, Settings, Span, Workspace, limits, rules, say};

/// The user's own variables, beside those that `promptls.toml` lists.
pub trait CustomVariables {
    fn may_define(&self, name: &str) -> bool;

    fn names(&self) -> Vec<&str>;
}

/// For a host whose users define no variables.
pub struct NoCustomVariables;

impl CustomVariables for NoCustomVariables {
    fn may_define(&self, _: &str) -> bool {
        false
    }

    fn names(&self) -> Vec<&str> {
        Vec::new()
    }
}

/// The faults in the body of a file.
pub fn check_body(
    document: &Document,
    kind: &'static FileKind,
    variables: &'static Variables,
    custom: &dyn CustomVariables,
) -> Vec<Fault> {
    if !document.text.contains('{') {
        return Vec::new();
    }
    let (suspects, tag) = document.cached_by((kind, variables), |document, (kind, variables)| {
        let body = &syntax::parse(document, kind.syntax).body;
        (suspects(body, variables), jinja_tag(body, variables.host))
    });
    let judge = Judge { variables, custom, settings: &document.settings };
    suspects.iter().filter_map(|suspect| judge.fault(suspect)).chain(tag.clone()).collect()
}

/// The faults in a prompt that is a value of the frontmatter.
pub fn check_text(text: &Text, variables: &Variables, custom: &dyn CustomVariables, settings: &Settings) -> Vec<Fault> {
    let judge = Judge { variables, custom, settings };
    suspects(text, variables).iter().filter_map(|suspect| judge.fault(suspect)).collect()
}

/// A placeholder that is no built-in variable as it stands. Whether that is a fault depends on the user's variables.
struct Suspect {
    whole: Text,
    name: Text,
    in_code: bool,
}

fn suspects(body: &Text, variables: &Variables) -> Vec<Suspect> {
    const LONGEST_NAME: usize = 80;
    let code = LazyCell::new(|| CodeRanges::of(body));
    let mut found = Vec::new();
    let mut add = |range: std::ops::Range<usize>, name: &str| {
        if placeholders::is_name(name) && found.len() < limits::FINDINGS_SOUGHT {
            let in_code = code.contains(range.start);
            found.push(Suspect { whole: body.part(range), name: body.part_at(name), in_code });
        }
    };
    for expression in placeholders::expressions(body) {
        if expression.name().is_none_or(|name| variables.describe(name).is_none()) {
            add(expression.range, expression.inner.trim_matches([' ', '{']));
        }
    }
    for at in memchr::memchr_iter(b'{', body.as_bytes()) {
        if !body[at..].starts_with("{{") || body[..at].ends_with(['$', '{']) {
            continue;
        }
        if let Some((inner, _)) = body[at + 2..body.floor_char_boundary(at + LONGEST_NAME)].split_once("}}") {
            add(at..at + inner.len() + 4, inner.trim());
        }
    }
    found
}

struct Judge<'a> {
    variables: &'a Variables,
    custom: &'a dyn CustomVariables,
    settings: &'a Settings,
}

impl Judge<'_> {
    fn fault(&self, suspect: &Suspect) -> Option<Fault> {
        let cause = Literal { host: self.variables.host, written: suspect.whole.clone(), slip: self.slip(suspect)? };
        Some(Fault::new(&rules::LITERAL_PLACEHOLDER, suspect.whole.span, cause))
    }

    fn slip(&self, suspect: &Suspect) -> Option<Slip> {
        let (whole, name) = (&suspect.whole, &*suspect.name);
        if let Some(&(_, ours)) = KIMI_CLI_VARIABLES.iter().find(|(theirs, _)| *theirs == name)
            && !self.is_custom(name)
        {
            return Some(Slip::OfKimiCli { counterpart: self.is_known(ours).then_some(ours) });
        }
        // In code, a short name such as `os` or `skill` is most likely the sample's own.
        if suspect.in_code && !name.contains('_') {
            return None;
        }
        let is_well_formed = whole.starts_with("${") && whole.ends_with('}') && whole.len() == name.len() + 3;
        match (self.is_known(name), is_well_formed) {
            (true, false) => {
                let is_only_spaced = !suspect.in_code && whole.replace(' ', "") == format!("${{{name}}}");
                return Some(Slip::Malformed { name: name.to_owned(), is_only_spaced });
            }
            (false, true) => {}
            _ => return None,
        }
        if self.variables.removed.contains(&name) {
            return Some(Slip::Removed);
        }
        // Upper case is how a shell spells its own variables.
        if name.starts_with(char::is_uppercase) && (suspect.in_code || name == "SHELL") {
            return None;
        }
        let built_in = self.variables.all().map(|(known, _)| known);
        let extra = self.settings.extra_variables.iter().map(String::as_str);
        let near = nearest(name, built_in.chain(self.custom.names()).chain(extra))?;
        Some(Slip::Misspelt { name: suspect.name.clone(), meant: near })
    }

    fn is_custom(&self, name: &str) -> bool {
        self.custom.may_define(name) || self.settings.extra_variables.iter().any(|extra| extra == name)
    }

    fn is_known(&self, name: &str) -> bool {
        self.variables.describe(name).is_some() || self.is_custom(name)
    }
}

/// The first Jinja2 tag in a body's prose, which shows that the body was written for Kimi CLI.
fn jinja_tag(body: &Text, host: Host) -> Option<Fault> {
    const KEYWORDS: &[&str] = &["if", "for", "include", "set", "raw", "macro", "import", "extends"];
    const LONGEST_TAG: usize = 200;
    let code = LazyCell::new(|| CodeRanges::of(body));
    for at in memchr::memchr_iter(b'{', body.as_bytes()).filter(|&at| body[at..].starts_with("{%")) {
        let Some((inner, _)) = body[at + 2..body.floor_char_boundary(at + LONGEST_TAG)].split_once("%}") else {
            continue;
        };
        let keyword = inner.trim_start_matches(['-', '+', ' ']).split(' ').next().unwrap_or_default();
        if KEYWORDS.contains(&keyword) && !code.contains(at) {
            let written = body.part(at..at + inner.len() + 4);
            return Some(Fault::new(
                &rules::LITERAL_PLACEHOLDER,
                written.span,
                Literal { host, written, slip: Slip::Tag },
            ));
        }
    }
    None
}

#[derive(Debug)]
struct Literal {
    host: Host,
    written: Text,
    slip: Slip,
}

#[derive(Debug)]
enum Slip {
    OfKimiCli { counterpart: Option<&'static str> },
    Malformed { name: String, is_only_spaced: bool },
    Removed,
    Misspelt { name: Text, meant: Near },
    Tag,
}

impl Cause for Literal {
    fn word(&self, span: Span, _: &Workspace) -> Wording {
        let (host, text) = (self.host.title(), code(&self.written));
        // The span of `${{ name }}` or of an unclosed placeholder is not all that would have to change.
        let is_complete = self.written.ends_with('}') && !self.written.starts_with("${{");
        let rewrite = |name: &str| {
            let title = say!("Write {variable}", variable = placeholder(name));
            is_complete.then(|| Fix::guess(title, span, format!("${{{name}}}")))
        };
        let remove = || is_complete.then(|| Fix::guess(say!("Remove {text}", text), span, ""));
        match &self.slip {
            Slip::OfKimiCli { counterpart } => {
                let wording = Wording::new(say!(
                    "{text} is a variable of Kimi CLI, not of {host}, so it reaches the model as written.",
                    text, host
                ));
                match counterpart {
                    Some(ours) => wording.and(say!("Write {variable}.", variable = placeholder(ours))).fix(rewrite(ours)),
                    None => wording.and(say!("It has no counterpart; remove it.")).fix(remove()),
                }
            }
            Slip::Malformed { name, is_only_spaced } => Wording::new(say!(
                "{text} is not a form that {host} substitutes, so it reaches the model as written. Write exactly {variable}.",
                text, host, variable = placeholder(name)
            ))
            .fix(rewrite(name).map(|fix| fix.safe_if(*is_only_spaced))),
            Slip::Removed => Wording::new(say!(
                "{text} is no longer a variable of {host}, so it reaches the model as written. Remove it.",
                text, host
            ))
            .fix(remove()),
            Slip::Misspelt { name, meant } => {
                Wording::new(say!("{text} is not a variable of {host}, so it reaches the model as written.", text, host))
                    .and(did_you_mean(Some(meant)))
                    .fix(name.replace_with(&meant.name))
            }
            Slip::Tag => Wording::new(say!(
                "{host} has no template language, so this Jinja2 tag reaches the model as text. Write out the result.",
                host
            )),
        }
    }
}
