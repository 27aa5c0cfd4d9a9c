//! What is wrong with a flow's diagram.

use crate::wording::code;
use crate::{Cause, Fault, Span, Wording, Workspace, rules, say};

#[derive(Debug)]
pub enum Flaw {
    NoDiagram,
    /// `BEGIN` or `END`.
    NoNode(&'static str),
    SecondNode(&'static str),
    NoPath,
    /// With the node's id.
    EmptyLabel(String),
    SecondLabel(String),
    UnlabelledBranch(String),
    TwinBranches {
        id: String,
        label: String,
    },
    Chain {
        from: String,
        to: String,
    },
    GluedArrow(String),
    UnreadableEdge,
    OpenLabel,
    OpenBrace,
    OpenQuote,
    StrayBrace,
    BadId(String),
    EmptyEdgeLabel,
    TextAfterLabel,
}

impl Flaw {
    /// Otherwise the flow loads, though not as it is drawn.
    pub fn is_fatal(&self) -> bool {
        !matches!(self, Flaw::Chain { .. } | Flaw::GluedArrow(_) | Flaw::UnreadableEdge)
    }

    pub fn at(self, span: Span) -> Fault {
        let is_fatal = self.is_fatal();
        Fault::new(&rules::INVALID_FLOW, span, self).warning_if(!is_fatal)
    }
}

impl Cause for Flaw {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let outcome = say!("Kimi CLI loads this as a plain skill, with no `/flow:` command");
        Wording::new(match self {
            Flaw::NoDiagram => {
                say!("This file has no closed `mermaid` or `d2` code block, so {outcome}. Add the diagram.", outcome)
            }
            Flaw::NoNode(label) => {
                say!(
                    "No node is labelled `{label}`, so {outcome}. A flow has one `BEGIN` and one `END`.",
                    label,
                    outcome
                )
            }
            Flaw::SecondNode(label) => {
                say!(
                    "A second node is labelled `{label}`, so {outcome}. Lead all the paths to one node.",
                    label,
                    outcome
                )
            }
            Flaw::NoPath => say!("No path leads from `BEGIN` to `END`, so {outcome}. Add the missing edge.", outcome),
            Flaw::EmptyLabel(id) => {
                say!("The label of {id} is empty, so {outcome}. Say what the step does.", id = code(id), outcome)
            }
            Flaw::SecondLabel(id) => {
                say!("{id} already has another label, so {outcome}. Give each node one label.", id = code(id), outcome)
            }
            Flaw::UnlabelledBranch(id) => say!(
                "{id} branches, and this edge has no label, so {outcome}. \
                 Give each of its edges a label of its own, for the model to choose by.",
                id = code(id),
                outcome
            ),
            Flaw::TwinBranches { id, label } => say!(
                "{id} has two edges labelled {label}, so {outcome}. \
                 Give each of its edges a label of its own, for the model to choose by.",
                id = code(id),
                label = code(label),
                outcome
            ),
            Flaw::Chain { from, to } => say!(
                "Kimi CLI reads this line as one edge from {from} to {to}, and skips the steps between. \
                 Write one edge on each line.",
                from = code(from),
                to = code(to)
            ),
            Flaw::GluedArrow(id) => say!(
                "Kimi CLI takes {id} for the id of this edge's first node. Write a space before the arrow.",
                id = code(id)
            ),
            Flaw::UnreadableEdge => say!(
                "Kimi CLI cannot read this edge, and skips it. \
                 Write `A[label] --> B[label]`, with ASCII ids and no `>` in the second label."
            ),
            Flaw::OpenLabel => {
                say!("This `|md` label is never closed, so {outcome}. End it with a line of `|`.", outcome)
            }
            Flaw::OpenBrace => say!("This `{{` is never closed, so {outcome}. End the block with `}}`.", outcome),
            Flaw::OpenQuote => say!(
                "A quote on this line is never closed, so {outcome}. \
                 Close it, and put a label that holds an apostrophe in double quotes.",
                outcome
            ),
            Flaw::StrayBrace => say!("This `}}` closes nothing, so {outcome}. Remove it.", outcome),
            Flaw::BadId(text) => say!(
                "{text} is not a node id, so {outcome}. \
                 Use ASCII letters, digits and `_-./` in an id, and put other text in a label after `:`.",
                text = code(text),
                outcome
            ),
            Flaw::EmptyEdgeLabel => {
                say!("This edge's label is empty, so {outcome}. Write one after the `:`, or remove that.", outcome)
            }
            Flaw::TextAfterLabel => {
                say!("Text follows this quoted label, so {outcome}. Put the whole label in the quotes.", outcome)
            }
        })
    }
}
