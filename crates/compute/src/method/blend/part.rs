//! The part of a blend that predicts one family of outputs.

use serde::{Deserialize, Serialize};

use super::Repertoire;
use super::committee::{Committee, Lesson, Tuned};
use super::family::Family;
use super::stack::stack;
use crate::data::rows::Matrix;
use crate::gp::{Covariance, Doubt, Process, Recipe};
use crate::linalg::add_scaled;
use crate::trees::Forest;

/// With more rows, the recipes are first compared on this many, and only the finalists go on.
pub const TRIAL_ROWS: usize = 512;
pub const FINALISTS: usize = 2;

#[derive(Serialize, Deserialize)]
pub struct Part {
    pub family: Family,
    centres: Matrix,
    /// Each with its weight in the blend.
    processes: Vec<(f64, Process)>,
    forest: Option<(f64, Forest)>,
    doubt: Option<Doubt>,
}

/// What was learnt in fitting a part.
pub struct Findings {
    /// The heaviest first, each with its leading covariance.
    pub weights: Vec<(f64, Recipe, Covariance)>,
    /// The forest's weight. What is then left of 1 is the prior's.
    pub of_trees: f64,
    /// For each member, the held-out errors on the last rows, in the units of its target.
    pub errors: Matrix,
    /// Of the same rows.
    pub doubts: Vec<f64>,
}

impl Part {
    pub fn fit(family: Family, repertoire: &Repertoire, lesson: &Lesson, seed: u64) -> (Self, Findings) {
        let learnable = family.founder().scale > 0.0 && lesson.folds > 1;
        let mut tuned = if learnable { Tuned::all(repertoire.recipes, lesson) } else { Vec::new() };
        let is_large = lesson.sample.len() > TRIAL_ROWS;
        if is_large {
            let trial = convene(&family, &tuned, false, &lesson.thinned(TRIAL_ROWS), seed).committees;
            let finalists: Vec<Recipe> = trial.iter().take(FINALISTS).map(|(_, each)| each.recipe).collect();
            tuned.retain(|tuned| finalists.contains(&tuned.recipe));
            tuned = tuned.into_iter().map(|tuned| tuned.refined(lesson)).collect();
        }
        let Council { committees, forest, errors } =
            convene(&family, &tuned, learnable && repertoire.has_trees, lesson, seed);
        let first = lesson.sample.len() - errors.width();
        let leader = committees.first().map(|(_, leader)| leader.processes[0].1.covariance.clone());
        let (doubt, doubts) = leader.and_then(|leader| Doubt::new(leader, &lesson.sample, first)).unzip();

        let (mut processes, mut weights) = (Vec::new(), Vec::new());
        for (weight, mut committee) in committees.into_iter().filter(|&(weight, _)| weight > 0.0) {
            if !is_large {
                committee.polish(lesson);
            }
            weights.push((weight, committee.recipe, committee.processes[0].1.covariance.clone()));
            processes
                .extend(committee.processes.into_iter().map(|(share, process)| (weight * share, process)));
        }
        let doubts = doubts.unwrap_or_else(|| vec![1.0; errors.width()]);
        let of_trees = forest.as_ref().map_or(0.0, |(weight, _)| *weight);
        (
            Self { family, centres: lesson.sample.centres(), processes, forest, doubt },
            Findings { weights, of_trees, errors, doubts },
        )
    }

    /// A row of targets for each member.
    pub fn predict(&self, columns: &Matrix) -> Matrix {
        let mut sums = Matrix::zeros(self.family.members.len(), columns.height());
        for (weight, process) in &self.processes {
            process.add_predictions(*weight, &self.centres, columns, &mut sums);
        }
        if let Some((weight, forest)) = &self.forest {
            forest.add_predictions(*weight, columns, &mut sums);
        }
        sums
    }

    pub fn parameter_count(&self) -> usize {
        let of_forest = self.forest.iter().map(|(_, forest)| forest.parameter_count());
        self.processes.iter().map(|(_, process)| process.parameter_count()).chain(of_forest).sum()
    }

    pub fn doubts(&self, columns: &Matrix) -> Vec<f64> {
        self.doubt.as_ref().map_or_else(|| vec![1.0; columns.height()], |doubt| doubt.of(columns))
    }
}

/// The candidates of a blend, each with its weight.
struct Council {
    /// The heaviest first.
    committees: Vec<(f64, Committee)>,
    forest: Option<(f64, Forest)>,
    /// The blend's held-out errors.
    errors: Matrix,
}

fn convene(family: &Family, tuned: &[Tuned], with_trees: bool, lesson: &Lesson, seed: u64) -> Council {
    let committees: Vec<Committee> = tuned.iter().filter_map(|tuned| tuned.convene(lesson)).collect();
    let (members, rows) = (family.members.len(), lesson.sample.len());
    let first = committees.first().map_or(0, |committee| rows - committee.errors.width());
    let of_prior =
        Matrix::from_fn(members, rows - first, |member, at| lesson.targets.row(member)[first + at]);
    let (forest, of_forest) =
        with_trees.then(|| Forest::grow(&lesson.sample, &lesson.targets, first, seed)).unzip();
    let errors: Vec<&Matrix> =
        committees.iter().map(|committee| &committee.errors).chain(&of_forest).chain([&of_prior]).collect();

    let mut groups = lesson.sample.group_ranges();
    groups.retain(|group| group.end > first);
    let emphasis = family
        .members
        .iter()
        .map(|member| if members == 1 { 1.0 } else { member.scale / family.founder().scale });
    let by_group = |errors: &&Matrix| -> Vec<Vec<f64>> {
        let of_row =
            |row: usize| errors.column(row - first).zip(emphasis.clone()).map(|(error, by)| error * by);
        groups.iter().map(|group| (group.start.max(first)..group.end).flat_map(of_row).collect()).collect()
    };
    let weights = stack(&errors.iter().map(by_group).collect::<Vec<_>>(), seed);

    let mut blended = Matrix::zeros(members, rows - first);
    for (errors, &weight) in errors.iter().zip(&weights) {
        (0..members).for_each(|member| add_scaled(blended.row_mut(member), weight, errors.row(member)));
    }
    let forest = forest.map(|forest| (weights[committees.len()], forest)).filter(|&(weight, _)| weight > 0.0);
    let mut committees: Vec<(f64, Committee)> = weights.into_iter().zip(committees).collect();
    committees.sort_by(|a, b| b.0.total_cmp(&a.0));
    Council { committees, forest, errors: blended }
}
