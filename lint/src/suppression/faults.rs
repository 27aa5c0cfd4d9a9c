//! Suppression comments that are not well formed, or that suppress nothing.

use crate::finding::Tag;
use crate::suggest::{did_you_mean, nearest};
use crate::syntax::Text;
use crate::wording::{code, full_width_advice};
use crate::{Cause, Fault, Fix, Span, Wording, Workspace, rules, say};

#[derive(Debug)]
pub enum CommentFault {
    /// An HTML comment in a Markdown body.
    InBody,
    Malformed(Text),
    UnknownRule(Text),
    Unused {
        rule: &'static str,
        covers_file: bool,
        removal: Span,
    },
}

impl CommentFault {
    pub fn at(self, span: Span) -> Fault {
        let is_unused = matches!(self, CommentFault::Unused { .. });
        Fault::new(if is_unused { &rules::UNUSED_SUPPRESSION } else { &rules::INVALID_SUPPRESSION }, span, self)
    }
}

impl Cause for CommentFault {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        match self {
            CommentFault::InBody => Wording::new(say!(
                "A comment in the body is sent to the model, so it suppresses nothing. Write \
                 `# promptls: ignore-file[rule]` in the frontmatter, or set the rule in `promptls.toml`."
            )),
            CommentFault::Malformed(order) => Wording::new(say!(
                "This comment suppresses nothing. Write `promptls: ignore[rule]` or `promptls: ignore-file[rule]`."
            ))
            .and(full_width_advice(order)),
            CommentFault::UnknownRule(name) => {
                let near = nearest(name, rules::ALL.iter().map(|rule| rule.name));
                Wording::new(say!("{name} is not a rule, so it suppresses nothing.", name = code(name)))
                    .and(did_you_mean(near.as_ref()).unwrap_or_else(|| say!("`promptls rule` lists the rules.")))
                    // It changes a comment, and hides a finding.
                    .fix(near.map(|near| name.replace_with(&near.name)))
            }
            CommentFault::Unused { rule, covers_file, removal } => {
                let rule = code(rule);
                let sentence = if *covers_file {
                    say!("There is no {rule} finding in this file to suppress. Remove the suppression.", rule)
                } else {
                    say!("There is no {rule} finding here to suppress. Remove the suppression.", rule)
                };
                // Another machine, with another home, may need it.
                Wording::new(sentence).tag(Tag::Unused).fix(Fix::guess(say!("Remove the suppression"), *removal, ""))
            }
        }
    }
}
