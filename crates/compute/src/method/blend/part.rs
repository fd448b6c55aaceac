//! The part of a blend that predicts one family of outputs.

use serde::{Deserialize, Serialize};

use super::committee::{Committee, Lesson, Tuned};
use super::family::Family;
use super::stack::stack;
use crate::linalg::add_scaled;
use crate::process::{Covariance, Doubt, Process, Recipe};
use crate::rows::Matrix;

/// With more rows, the recipes are first compared on this many, and only the finalists go on.
pub const TRIAL_ROWS: usize = 512;
pub const FINALISTS: usize = 2;

#[derive(Serialize, Deserialize)]
pub struct Part {
    pub family: Family,
    centres: Matrix,
    /// Each with its weight in the blend.
    pub processes: Vec<(f64, Process)>,
    doubt: Option<Doubt>,
}

/// What was learnt in fitting a part.
pub struct Findings {
    /// The heaviest first, each with its leading covariance. What is left of 1 is the prior's.
    pub weights: Vec<(f64, Recipe, Covariance)>,
    /// For each member, the held-out errors on the last rows, in the units of its target.
    pub errors: Matrix,
    /// Of the same rows.
    pub doubts: Vec<f64>,
}

impl Part {
    pub fn fit(family: Family, recipes: &[Recipe], lesson: &Lesson, seed: u64) -> (Self, Findings) {
        let learnable = family.founder().scale > 0.0 && lesson.folds > 1;
        let mut tuned = if learnable { Tuned::all(recipes, lesson) } else { Vec::new() };
        let is_large = lesson.sample.len() > TRIAL_ROWS;
        if is_large {
            let (trial, _) = convene(&family, &tuned, &lesson.thinned(TRIAL_ROWS), seed);
            let finalists: Vec<Recipe> = trial.iter().take(FINALISTS).map(|(_, each)| each.recipe).collect();
            tuned.retain(|tuned| finalists.contains(&tuned.recipe));
            tuned = tuned.into_iter().map(|tuned| tuned.refined(lesson)).collect();
        }
        let (committees, errors) = convene(&family, &tuned, lesson, seed);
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
        (
            Self { family, centres: lesson.sample.centres(), processes, doubt },
            Findings { weights, errors, doubts },
        )
    }

    /// A row of targets for each member.
    pub fn predict(&self, columns: &Matrix) -> Matrix {
        let mut sums = Matrix::zeros(self.family.members.len(), columns.height());
        for (weight, process) in &self.processes {
            process.add_predictions(*weight, &self.centres, columns, &mut sums);
        }
        sums
    }

    pub fn doubts(&self, columns: &Matrix) -> Vec<f64> {
        self.doubt.as_ref().map_or_else(|| vec![1.0; columns.height()], |doubt| doubt.of(columns))
    }
}

/// The committees with their weights, the heaviest first, and the held-out errors of that blend.
fn convene(family: &Family, tuned: &[Tuned], lesson: &Lesson, seed: u64) -> (Vec<(f64, Committee)>, Matrix) {
    let committees: Vec<Committee> = tuned.iter().filter_map(|tuned| tuned.convene(lesson)).collect();
    let (members, rows) = (family.members.len(), lesson.sample.len());
    let first = committees.first().map_or(0, |committee| rows - committee.errors.width());
    let of_prior =
        Matrix::from_fn(members, rows - first, |member, at| lesson.targets.row(member)[first + at]);
    let errors: Vec<&Matrix> =
        committees.iter().map(|committee| &committee.errors).chain([&of_prior]).collect();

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
    let mut weighted: Vec<(f64, Committee)> = weights.into_iter().zip(committees).collect();
    weighted.sort_by(|a, b| b.0.total_cmp(&a.0));
    (weighted, blended)
}
