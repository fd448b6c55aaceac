//! What the report needs beyond the scores: trials, curves, architectures, samples and fields.

use std::collections::{HashMap, HashSet};

use physweep_records::{Candidate, Column, Estimate, Explanation};

use super::{Cell, Study};
use crate::Result;
use crate::store::{Row, TableSet};

type ById<T> = HashMap<u128, Vec<T>>;

#[derive(Default)]
pub struct Details {
    trials: HashMap<u64, Vec<Trial>>,
    curves: ById<(u64, f64)>,
    edges: ById<Candidate>,
    /// The history of the first search of each cell.
    searches: ById<SearchProbability>,
    samples: ById<Prediction>,
    fields: ById<Field>,
    explanations: ById<Explanation>,
}

pub struct Trial {
    id: u128,
    search: Option<u128>,
    pub seed: u64,
    pub diverged: bool,
    /// Why it failed.
    pub failure: Option<String>,
    pub collapsed: Option<bool>,
    pub architecture: Option<String>,
    pub choice: Option<String>,
    pub coverage: Option<f64>,
    pub fitted: Vec<Estimate>,
    pub output_errors: Vec<(String, f64)>,
}

/// How likely a search was to pick a candidate at an epoch.
pub struct SearchProbability {
    pub epoch: u64,
    pub candidate: Candidate,
    pub probability: f64,
}

/// One test row. What was not finite is infinite.
#[derive(Default)]
pub struct Prediction {
    pub row: u32,
    pub inputs: Vec<f64>,
    pub truth: Vec<f64>,
    pub prior: Vec<f64>,
    pub predicted: Vec<f64>,
}

/// Decisions over a plane, a digit for each point, along `x` first.
pub struct Field {
    pub step: u64,
    pub x: FieldAxis,
    pub y: FieldAxis,
    pub truth: String,
    pub predicted: String,
}

pub struct FieldAxis {
    pub column: Column,
    pub from: f64,
    pub to: f64,
    pub points: usize,
}

impl Details {
    pub fn read(study: &Study) -> Result<Self> {
        let mut details = Self { explanations: study.tables.explanations()?, ..Self::default() };
        details.read_trials(&study.tables, &study.read_parameters(|_| true)?)?;
        details.read_training(&study.tables)?;
        details.read_predictions(&study.tables)?;
        study.tables.check("timings")?;
        Ok(details)
    }

    /// By seed, then retraining.
    pub fn trials(&self, cell: &Cell) -> &[Trial] {
        self.trials.get(&cell.place).map_or(&[], Vec::as_slice)
    }

    /// Each seed's trials.
    pub fn seeds(&self, cell: &Cell) -> impl Iterator<Item = &[Trial]> {
        self.trials(cell).chunk_by(|a, b| a.seed == b.seed)
    }

    /// One trial for each search that found an architecture.
    pub fn searched(&self, cell: &Cell) -> impl Iterator<Item = &Trial> {
        let found = |trial: &&Trial| trial.collapsed.is_some();
        self.seeds(cell).filter_map(move |trials| trials.iter().find(found))
    }

    /// Steps and test errors.
    pub fn curve(&self, trial: &Trial) -> &[(u64, f64)] {
        find(&self.curves, Some(trial.id))
    }

    /// The edges that reach the output.
    pub fn edges(&self, trial: &Trial) -> &[Candidate] {
        find(&self.edges, Some(trial.id))
    }

    pub fn first_search(&self, cell: &Cell) -> &[SearchProbability] {
        find(&self.searches, self.trials(cell).first().and_then(|trial| trial.search))
    }

    pub fn samples(&self, cell: &Cell) -> &[Prediction] {
        find(&self.samples, self.trials(cell).first().map(|trial| trial.id))
    }

    pub fn fields(&self, cell: &Cell) -> &[Field] {
        find(&self.fields, self.trials(cell).first().map(|trial| trial.id))
    }

    pub fn explanations(&self, cell: &Cell) -> &[Explanation] {
        find(&self.explanations, self.trials(cell).first().map(|trial| trial.id))
    }

    fn read_trials(&mut self, tables: &TableSet, parameters: &ById<Estimate>) -> Result<()> {
        let columns = "grid_index seed trial_id search_id status message collapsed architecture \
                       choice coverage fitted output_errors";
        tables.scan("trials", columns, |row| {
            let status = row.text("status")?;
            let text = |name| row.text(name).map(String::from);
            // Tables of version 0.1 have only the parameters' values.
            let fitted = parameters.get(&row.id("trial_id")?).cloned().unwrap_or_else(|| {
                let values = row.map("fitted").into_iter().flatten();
                values.map(|(name, value)| Estimate { name, value, ..Estimate::default() }).collect()
            });
            self.trials.entry(row.integer("grid_index")?).or_insert_with(|| Vec::with_capacity(1)).push(
                Trial {
                    id: row.id("trial_id")?,
                    search: row.id("search_id"),
                    seed: row.integer("seed")?,
                    diverged: status == "diverged",
                    failure: (status == "failed").then(|| text("message").unwrap_or_default()),
                    collapsed: row.flag("collapsed"),
                    architecture: text("architecture"),
                    choice: text("choice"),
                    coverage: row.real("coverage"),
                    fitted,
                    output_errors: row.map("output_errors").unwrap_or_default(),
                },
            );
            Some(())
        })
    }

    fn read_training(&mut self, tables: &TableSet) -> Result<()> {
        tables.scan("curves", "trial_id step test_error", |row| {
            let point = (row.integer("step")?, row.real_or_infinite("test_error"));
            self.curves.entry(row.id("trial_id")?).or_default().push(point);
            Some(())
        })?;
        tables.scan("edges", "trial_id node source operation live", |row| {
            if row.flag("live")? {
                self.edges.entry(row.id("trial_id")?).or_default().push(candidate(row)?);
            }
            Some(())
        })?;
        let first: HashSet<u128> = self.trials.values().filter_map(|trials| trials[0].search).collect();
        let columns = "search_id epoch node source operation edge_probability operation_probability";
        tables.scan("search", columns, |row| {
            let (id, epoch) = (row.id("search_id")?, row.integer("epoch")?);
            if first.contains(&id)
                && let Some((edge, operation)) =
                    row.real("edge_probability").zip(row.real("operation_probability"))
            {
                let chance =
                    SearchProbability { epoch, candidate: candidate(row)?, probability: edge * operation };
                self.searches.entry(id).or_default().push(chance);
            }
            Some(())
        })
    }

    fn read_predictions(&mut self, tables: &TableSet) -> Result<()> {
        tables.scan("samples", "trial_id test_row role truth prior predicted", |row| {
            let (samples, test_row) =
                (self.samples.entry(row.id("trial_id")?).or_default(), row.integer("test_row")?);
            let mut sample = samples.pop_if(|last| last.row == test_row).unwrap_or_default();
            sample.row = test_row;
            if row.text("role")? == "input" {
                sample.inputs.push(row.real_or_infinite("truth"));
            } else {
                sample.truth.push(row.real_or_infinite("truth"));
                sample.prior.push(row.real_or_infinite("prior"));
                sample.predicted.push(row.real_or_infinite("predicted"));
            }
            samples.push(sample);
            Some(())
        })?;
        let columns = "trial_id step true_classes predicted_classes x_name x_unit x_from x_to x_points \
                       y_name y_unit y_from y_to y_points";
        tables.scan("fields", columns, |row| {
            let (x, y) = (side(row, 'x')?, side(row, 'y')?);
            let classes =
                |name| row.text(name).filter(|it| it.len() == x.points * y.points).map(String::from);
            let (truth, predicted) = (classes("true_classes")?, classes("predicted_classes")?);
            let field = Field { step: row.integer("step")?, x, y, truth, predicted };
            self.fields.entry(row.id("trial_id")?).or_default().push(field);
            Some(())
        })
    }
}

fn find<T>(table: &ById<T>, id: Option<u128>) -> &[T] {
    id.and_then(|id| table.get(&id)).map_or(&[], Vec::as_slice)
}

fn candidate(row: Row) -> Option<Candidate> {
    let text = |name| row.text(name).map(String::from);
    Some(Candidate { node: text("node")?, source: text("source")?, operation: text("operation")? })
}

fn side(row: Row, axis: char) -> Option<FieldAxis> {
    let name = |part| format!("{axis}_{part}");
    Some(FieldAxis {
        column: Column::new(row.text(&name("name"))?, row.text(&name("unit"))?),
        from: row.real(&name("from"))?,
        to: row.real(&name("to"))?,
        points: row.integer(&name("points")).filter(|&points| points > 1)?,
    })
}
