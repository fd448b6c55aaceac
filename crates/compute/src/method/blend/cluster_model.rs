//! The part of a blend that predicts one cluster of outputs.

use serde::{Deserialize, Serialize};

use super::CandidateKernels;
use super::cluster::Cluster;
use super::fold_ensemble::{FoldEnsemble, FoldedData, Tuned};
use super::stack::stack;
use crate::data::rows::Matrix;
use crate::gp::{Candidate, Covariance, Gp, PredictiveVariance};
use crate::linalg::add_scaled;
use crate::trees::{Examples, Forest};

/// With more rows, the candidates are first compared on this many, and only the finalists go on.
pub const TRIAL_ROWS: usize = 512;
pub const FINALISTS: usize = 2;

#[derive(Serialize, Deserialize)]
pub struct ClusterModel {
    pub cluster: Cluster,
    centres: Matrix,
    /// Each Gaussian process, with its weight in the blend.
    gps: Vec<(f64, Gp)>,
    forest: Option<(f64, Forest)>,
    variance: Option<PredictiveVariance>,
}

/// What a fit reports beside its model.
pub struct Diagnostics {
    /// The candidates by falling weight, each with its leading covariance.
    pub weights: Vec<(f64, Candidate, Covariance)>,
    /// The forest's weight. What is then left of 1 is the prior's.
    pub of_trees: f64,
    /// For each member, the held-out errors on the last rows, in the units of its target.
    pub errors: Matrix,
    /// The relative predictive variance of each of those rows.
    pub relative_variances: Vec<f64>,
}

impl ClusterModel {
    pub fn fit(
        cluster: Cluster,
        kernels: &CandidateKernels,
        folded: &FoldedData,
        seed: u64,
    ) -> (Self, Diagnostics) {
        let learnable = cluster.representative().scale > 0.0 && folded.folds > 1;
        let mut tuned = if learnable { Tuned::all(kernels.candidates, folded) } else { Vec::new() };
        let is_large = folded.data.len() > TRIAL_ROWS;
        if is_large {
            let trial = fit_stack(&cluster, &tuned, false, &folded.thinned(TRIAL_ROWS), seed).ensembles;
            let finalists: Vec<Candidate> =
                trial.iter().take(FINALISTS).map(|(_, each)| each.candidate).collect();
            tuned.retain(|tuned| finalists.contains(&tuned.candidate));
            tuned = tuned.into_iter().map(|tuned| tuned.refined(folded)).collect();
        }
        let Stack { ensembles, forest, errors } =
            fit_stack(&cluster, &tuned, learnable && kernels.has_trees, folded, seed);
        let first = folded.data.len() - errors.width();
        let leader = ensembles.first().map(|(_, leader)| leader.gps[0].1.covariance.clone());
        let (variance, relative_variances) =
            leader.and_then(|leader| PredictiveVariance::new(leader, &folded.data, first)).unzip();

        let (mut gps, mut weights) = (Vec::new(), Vec::new());
        for (weight, mut ensemble) in ensembles.into_iter().filter(|&(weight, _)| weight > 0.0) {
            if !is_large {
                ensemble.refit(folded);
            }
            weights.push((weight, ensemble.candidate, ensemble.gps[0].1.covariance.clone()));
            gps.extend(ensemble.gps.into_iter().map(|(share, gp)| (weight * share, gp)));
        }
        let relative_variances = relative_variances.unwrap_or_else(|| vec![1.0; errors.width()]);
        let of_trees = forest.as_ref().map_or(0.0, |(weight, _)| *weight);
        (
            Self { cluster, centres: folded.data.centres(), gps, forest, variance },
            Diagnostics { weights, of_trees, errors, relative_variances },
        )
    }

    /// A row of targets for each member.
    pub fn predict(&self, columns: &Matrix) -> Matrix {
        let mut sums = Matrix::zeros(self.cluster.members.len(), columns.height());
        for (weight, gp) in &self.gps {
            gp.add_predictions(*weight, &self.centres, columns, &mut sums);
        }
        if let Some((weight, forest)) = &self.forest {
            forest.add_predictions(*weight, columns, &mut sums);
        }
        sums
    }

    pub fn parameter_count(&self) -> usize {
        let of_forest = self.forest.iter().map(|(_, forest)| forest.parameter_count());
        self.gps.iter().map(|(_, gp)| gp.parameter_count()).chain(of_forest).sum()
    }

    pub fn relative_variances(&self, columns: &Matrix) -> Vec<f64> {
        self.variance.as_ref().map_or_else(|| vec![1.0; columns.height()], |variance| variance.of(columns))
    }
}

/// The candidates of a blend, each with its weight.
struct Stack {
    /// The fold ensembles, by falling weight.
    ensembles: Vec<(f64, FoldEnsemble)>,
    forest: Option<(f64, Forest)>,
    /// The blend's held-out errors.
    errors: Matrix,
}

fn fit_stack(cluster: &Cluster, tuned: &[Tuned], with_trees: bool, folded: &FoldedData, seed: u64) -> Stack {
    let ensembles: Vec<FoldEnsemble> = tuned.iter().filter_map(|tuned| tuned.fit(folded)).collect();
    let (members, rows) = (cluster.members.len(), folded.data.len());
    let first = ensembles.first().map_or(0, |ensemble| rows - ensemble.errors.width());
    let of_prior =
        Matrix::from_fn(members, rows - first, |member, at| folded.targets.row(member)[first + at]);
    let examples = Examples { x: &folded.data.x, guide: &folded.data.target, targets: &folded.targets };
    let (forest, of_forest) =
        with_trees.then(|| Forest::grow(examples, &folded.data.members(), first, seed)).unzip();
    let errors: Vec<&Matrix> =
        ensembles.iter().map(|ensemble| &ensemble.errors).chain(&of_forest).chain([&of_prior]).collect();

    let mut groups = folded.data.group_ranges();
    groups.retain(|group| group.end > first);
    let emphasis = cluster
        .members
        .iter()
        .map(|member| if members == 1 { 1.0 } else { member.scale / cluster.representative().scale });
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
    let forest = forest.map(|forest| (weights[ensembles.len()], forest)).filter(|&(weight, _)| weight > 0.0);
    let mut ensembles: Vec<(f64, FoldEnsemble)> = weights.into_iter().zip(ensembles).collect();
    ensembles.sort_by(|a, b| b.0.total_cmp(&a.0));
    Stack { ensembles, forest, errors: blended }
}
