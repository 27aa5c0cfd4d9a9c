//! Files that cannot be read, or not as UTF-8.

use promptls_schemas::FileKind;

use super::{Refusal, Verdict};
use crate::document::ReadFault;
use crate::locale::translate;
use crate::{Cause, Document, Fault, Span, Wording, Workspace, limits, rules, say, syntax};

pub fn verdict(document: &Document, kind: &'static FileKind) -> Verdict {
    let Some(fault) = &document.fault else { return Verdict::default() };
    let (rule, range) = match *fault {
        ReadFault::NotUtf8(at) => (&rules::NOT_UTF8, at..at + char::REPLACEMENT_CHARACTER.len_utf8()),
        ReadFault::TooLarge(_) => (&rules::LIMIT_EXCEEDED, 0..0),
        ReadFault::NotAFile | ReadFault::Io(_) => (&rules::UNREADABLE_FILE, 0..0),
    };
    let is_refused = kind.strict_utf8 || !syntax::is_text(document);
    let cause = Unread { fault: fault.clone(), kind, is_refused };
    Verdict {
        faults: vec![Fault::new(rule, document.span(range), cause).warning_if(!is_refused)],
        refusal: is_refused.then_some(Refusal::Unreadable),
        ..Verdict::default()
    }
}

#[derive(Debug)]
struct Unread {
    fault: ReadFault,
    kind: &'static FileKind,
    is_refused: bool,
}

impl Cause for Unread {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let (host, outcome) = (self.kind.host.title(), translate(self.kind.refusal));
        Wording::new(match &self.fault {
            ReadFault::NotUtf8(_) if self.is_refused => {
                say!("This file is not UTF-8, so {outcome}. Save it as UTF-8.", outcome)
            }
            ReadFault::NotUtf8(_) => {
                say!("This file is not UTF-8, so {host} reads its text garbled. Save it as UTF-8.", host)
            }
            ReadFault::TooLarge(size) => say!(
                "This file is {size} MiB, and promptls reads at most {most} MiB. Split it.",
                size = size >> 20,
                most = limits::FILE_BYTES >> 20
            ),
            ReadFault::NotAFile => say!(
                "This is not a regular file, so {host} cannot load it. Put a file in place of the folder, pipe or device.",
                host
            ),
            ReadFault::Io(cause) => say!(
                "This file cannot be read ({cause}), so {outcome}. Check its permissions.",
                cause = translate(cause),
                outcome
            ),
        })
    }
}
