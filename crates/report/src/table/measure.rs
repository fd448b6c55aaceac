//! What tables can show of a cell: its error, and whatever else its trials recorded.

use crate::number::{self, counted};
use crate::question::Question;
use crate::stats::{Counts, Standing};
use crate::study::{Cell, Details, Study};

/// A method's choice grows with the number of outputs, and may have no end.
const LONGEST_TEXT: usize = 600;

type Getter<'a> = Box<dyn Fn(&'a Cell) -> Option<Entry<'a>> + Sync + 'a>;

pub struct Measure<'a> {
    /// The stem of its files.
    pub name: String,
    pub title: String,
    pub question: Question,
    /// The cells that it applies to.
    pub(super) cells: Vec<&'a Cell>,
    /// An axis that each entry sums up, and that the tables therefore lack.
    pub(super) spans: Option<usize>,
    pub(super) get: Getter<'a>,
}

#[derive(Clone, Default)]
pub struct Entry<'a> {
    pub text: String,
    /// Unrounded, where the entry is a number.
    pub value: Option<f64>,
    pub interval: Option<(f64, f64)>,
    pub standing: Standing,
    /// The cell whose test error the entry shows, if it shows one.
    pub cell: Option<&'a Cell>,
    /// The method with which the page hides it.
    pub method: Option<usize>,
}

impl Entry<'_> {
    pub(super) fn number(value: f64, text: String) -> Self {
        Self { text, value: Some(value), ..Self::default() }
    }

    pub(super) fn words(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// The text, unless it is too long for a printed table. Only CSV has all of such a text.
    pub fn shown(&self) -> String {
        match self.text.char_indices().nth(LONGEST_TEXT) {
            Some((end, _)) => format!("{}…", &self.text[..end]),
            None => self.text.clone(),
        }
    }

    pub fn shown_interval(&self) -> String {
        self.interval.map_or(String::new(), number::interval)
    }

    /// A short count of the seeds without a result, such as "2d 1m" for two diverged and one missing.
    pub fn status_counts(&self) -> String {
        let Counts { diverged, failed, pending, .. } = self.cell.map(|cell| cell.counts).unwrap_or_default();
        let marks = [(diverged, 'd'), (failed, 'f'), (pending, 'm')].into_iter().filter(|it| it.0 > 0);
        marks.map(|(count, letter)| format!("{count}{letter}")).collect::<Vec<_>>().join(" ")
    }
}

impl<'a> Measure<'a> {
    pub fn errors(study: &'a Study) -> Self {
        let seeds = counted(study.about.seeds, "seed");
        let entry = |cell: &'a Cell| {
            let Cell { estimate: value, interval, standing, .. } = *cell;
            Some(Entry { text: cell.shown(), value, interval, standing, cell: Some(cell), method: None })
        };
        Self {
            name: "errors".into(),
            title: format!("{}, {} of {seeds}", study.error_name(), study.estimator()),
            question: Question::Choice,
            cells: study.cells.iter().collect(),
            spans: None,
            get: Box::new(entry),
        }
    }

    /// The errors, then every other measure that applies to some cell.
    pub fn all(study: &'a Study, details: &'a Details) -> Vec<Self> {
        let mut measures = vec![Self::errors(study)];
        measures.extend(Self::against_baseline(study));
        measures.extend(Self::of_searches(study, details));
        measures.extend(Self::of_models(study, details));
        measures.extend(Self::of_parameters(study, details));
        measures.retain(|measure| !measure.cells.is_empty());
        measures
    }

    pub(super) fn entry(&self, cell: &'a Cell) -> Option<Entry<'a>> {
        (self.get)(cell)
    }

    pub(super) fn new(
        study: &'a Study,
        name: &str,
        title: &str,
        question: Question,
        get: impl Fn(&'a Cell) -> Option<Entry<'a>> + Sync + 'a,
    ) -> Self {
        let cells = study.cells.iter().filter(|cell| get(cell).is_some()).collect();
        Self { name: name.into(), title: title.into(), question, cells, spans: None, get: Box::new(get) }
    }
}
