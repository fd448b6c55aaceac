//! The answers to the reader's questions, in plain sentences. A gap is called real only where a test says so.

mod lead;
mod physics;
mod rows;
mod trust;
mod wording;

pub use lead::Lead;
pub use trust::gaps;
pub use wording::change;

use crate::question::Question;
use crate::study::{Details, Study};

/// The paragraphs that open a question's section. The first question's answer is the [`Lead`].
pub fn paragraphs(question: Question, study: &Study, details: &Details) -> Vec<String> {
    match question {
        Question::Physics => physics::paragraphs(study, details),
        Question::Rows => rows::paragraphs(study),
        Question::Trust => trust::paragraphs(study),
        Question::Choice | Question::Details => Vec::new(),
    }
}
