//! `explain` and hover.

use promptls_schemas::Syntax;
use promptls_schemas::shape::Meaning;

use super::{audiences, cursor, explanation, passed_over, referents};
use crate::agent::{Prompt, Status};
use crate::explain::{Answer, Context, Explanation, Link, Question};
use crate::hosts::Focus;
use crate::hosts::kiki::Kiki;
use crate::hosts::kiki::resolve::{Binding, Census, NAMED, Rule, Subject, outcomes, written_at};
use crate::mention::Mention;
use crate::suggest::{did_you_mean, nearest};
use crate::wording::code;
use crate::{FileId, Workspace, locale, say, syntax};

impl Kiki {
    pub(super) fn answer(&self, workspace: &Workspace, question: &Question) -> Answer<Vec<Explanation>> {
        let binding = self.binding(workspace, &question.context)?;
        let subjects: Vec<Subject> = match &question.name {
            None => Subject::all(binding.registry)
                .filter(|subject| !matches!(subject.rule(), Some(Rule::Model | Rule::Tools | Rule::Size)))
                .collect(),
            Some(name) => match Subject::find(binding.registry, name) {
                Some(subject) => vec![subject],
                None => return Ok(vec![self.situate(binding, other_name(binding, name, question.all_contexts)?)]),
            },
        };
        let is_asked_for =
            |binding: Binding, subject| question.name.is_some() || binding.chain(subject).winner().is_some();
        if !question.all_contexts {
            let subjects = subjects.into_iter().filter(|&subject| is_asked_for(binding, subject));
            return Ok(subjects.map(|subject| self.in_context(binding, subject, &question.context)).collect());
        }
        let plain = Binding::plain(workspace, binding.home);
        let agents = plain.agents_here();
        let mut answers = Vec::new();
        for subject in subjects {
            for outcome in outcomes(&Census::of(plain, &agents, subject), subject) {
                if is_asked_for(outcome.sample, subject) {
                    let answer = self.situate(outcome.sample, explanation::of(outcome.sample, subject));
                    answers.push(Explanation {
                        audience: Some(audiences::in_words(&outcome.audiences)),
                        audiences: outcome.audiences,
                        ..answer
                    });
                }
            }
        }
        Ok(answers)
    }

    pub(super) fn answer_at(&self, plain: Binding, mention: &Mention, settings: &Context) -> Option<Explanation> {
        let (span, name) = (mention.name.span, mention.name.trim());
        match mention.meaning {
            Meaning::Agent => return explain_profile(plain, name, Some(span.file)),
            Meaning::Skill => return plain.home.skills.explain(plain.workspace, Some(span.file), name),
            _ => {}
        }
        let subject = cursor::subject_at(plain, mention)?;
        let binding = match cursor::binding_at(plain, mention, subject, settings) {
            Ok(binding) => binding,
            Err(refusal) => {
                let Explanation { name, summary, .. } = explanation::of(plain, subject);
                return Some(Explanation {
                    name,
                    summary,
                    status: Status::Unknown,
                    reason: Some(refusal),
                    ..Explanation::default()
                });
            }
        };
        let mut answer = self.in_context(binding, subject, settings);
        let note = if answer.chain.iter().any(|link| link.span == Some(span)) {
            audiences::agents_won(binding, subject, span)
        } else {
            Some(say!(
                "This line is not a source here: nothing in this context loads it, or another line replaces it first."
            ))
        };
        answer.notes.splice(0..0, note);
        Some(answer)
    }

    fn in_context(&self, binding: Binding, subject: Subject, asked: &Context) -> Explanation {
        let mut answer = explanation::of(binding, subject);
        answer.passed_over = passed_over::values(binding, subject);
        let is_model_chosen = asked.model.is_some() || binding.model_name != binding.on_chosen_model(None).model_name;
        if is_model_chosen && subject.rule() == Some(Rule::Model) {
            with_chosen_model(binding, &mut answer);
        }
        answer.notes.extend(binding.assumptions(is_model_chosen));
        self.situate(binding, answer)
    }

    /// Completes an answer with its context, and with the errors in the files that it rests on.
    fn situate(&self, binding: Binding, mut answer: Explanation) -> Explanation {
        let context = [
            ("agent", Some(binding.name())),
            ("model", binding.model_key()),
            ("executor", Some(binding.executor)),
            ("position", Some(binding.position.id())),
            ("caller", binding.caller.map(|caller| caller.profile.name.as_str())),
            ("persona", binding.persona.map(|persona| persona.id.as_str())),
        ];
        answer.context = context.into_iter().filter_map(|(key, value)| Some((key, value?.to_owned()))).collect();
        let files = [&binding.home.config.files[..], &binding.files()].concat();
        let checked = self.checked(binding.workspace, &Focus::on(files.iter().copied()));
        answer.blockers = files.into_iter().filter_map(|file| checked.errors_in(binding.workspace, file)).collect();
        answer
    }
}

/// A model that is asked for beats every pin.
fn with_chosen_model(binding: Binding, answer: &mut Explanation) {
    for link in &mut answer.chain {
        link.status = Status::Shadowed;
    }
    (answer.status, answer.reason) = (Status::Effective, None);
    answer.value = binding.model_name.map(str::to_owned);
    answer.text = binding.model_key().map(Prompt::run_time);
    answer.chain.push(Link {
        surface: "context",
        label: say!("the chosen context"),
        value: answer.value.clone(),
        ..Link::default()
    });
}

/// A variable's or a profile's name.
fn other_name(binding: Binding, name: &str, all_contexts: bool) -> Answer<Explanation> {
    match explain_variable(binding, name).or_else(|| explain_profile(binding, name, None)) {
        Some(_) if all_contexts => {
            Err(say!("{name} is the same in every context. Leave out `--all-contexts`.", name = code(name)))
        }
        Some(answer) => Ok(answer),
        None => {
            let fields = binding.registry.fields().iter().map(|field| field.id.as_str());
            let known = fields.chain(NAMED.iter().map(|named| named.name)).chain(binding.home.config.variable_names());
            let mut advice = did_you_mean(nearest(name, known).as_ref());
            if !binding.workspace.settings.for_editor {
                advice.get_or_insert_with(|| say!("`promptls list` prints the fields."));
            }
            let refusal = say!(
                "{name} is not a field in {registry}, nor a setting, slot or variable.",
                name = code(name),
                registry = &binding.registry.origin
            );
            Err(locale::paragraph([refusal].into_iter().chain(advice)))
        }
    }
}

/// Which file has a profile's name.
fn explain_profile(plain: Binding, name: &str, asked_from: Option<FileId>) -> Option<Explanation> {
    let project = asked_from.map_or_else(|| plain.project(), |file| referents::project_of(plain, file));
    plain.home.profiles.roster.explain(plain.workspace, name, project, say!("names a profile"))
}

/// A custom variable has a chain too, since each configuration file can define it.
fn explain_variable(binding: Binding, name: &str) -> Option<Explanation> {
    let mut answer = Explanation {
        name: name.to_owned(),
        summary: say!("fills a placeholder in overrides and profile bodies"),
        ..Explanation::default()
    };
    for &file in &binding.home.config.files {
        let document = binding.workspace.document(file);
        let config = syntax::parse(&document, Syntax::Toml).table();
        let variables = written_at(&config, &["prompt", "variables"]).and_then(|entry| entry.value.as_table());
        let Some(entry) = variables.and_then(|variables| variables.entry(name)) else { continue };
        answer.value = entry.value.as_text().map(|text| text.to_string());
        answer.text = answer.value.as_deref().map(Prompt::run_time);
        answer.chain.push(Link {
            surface: "global",
            label: code("[prompt.variables]"),
            status: Status::Shadowed,
            span: Some(entry.key.span),
            value: answer.value.clone(),
            ..Link::default()
        });
    }
    answer.chain.last_mut()?.status = Status::Effective;
    Some(answer)
}
