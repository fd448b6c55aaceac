//! Fits the candidates for one cluster of outputs, and blends them.

use super::CandidateKernels;
use super::cluster::Cluster;
use super::cluster_model::ClusterModel;
use super::ensemble::{Ensemble, samples};
use super::fold_ensemble::{FEW_CLUSTERS, FoldedData, Tuned};
use super::stack::{Criterion, blended};
use super::targets::Targets;
use crate::data::rows::Matrix;
use crate::gp::{Candidate, Covariance, PredictiveVariance};
use crate::learner::Job;
use crate::linalg::mean_square;
use crate::seed::Stream;
use crate::trees::{Examples, Forest};

/// With more rows, the candidates are first compared on this many, and only the finalists go on.
pub const TRIAL_ROWS: usize = 512;
pub const FINALISTS: usize = 2;
/// The weights of the forest and of the base model alone, until the held-out errors say otherwise.
const OF_TREES: f64 = 0.15;
const OF_BASE: f64 = 0.07;
/// Data are precise if a candidate leaves less than this share of the base model's squared error.
const PRECISE: f64 = 0.03;
/// The nats by which the best blend beats the default one by chance.
const CHANCE_GAIN: f64 = 5.0;
/// The defaults are meant for sampled candidates. Among those that are tuned on folds, the best blend
/// has a head start of this many nats instead.
const HEAD_START: f64 = 3.0;
/// A ratio of squared errors.
const FAR_BEHIND: f64 = 3.0;

/// What a fit reports beside its model.
pub struct Diagnostics {
    /// The candidates by falling weight, each with its typical covariance.
    pub weights: Vec<(f64, Candidate, Covariance)>,
    /// The forest's weight. What is then left of 1 is the prior's.
    pub of_trees: f64,
    /// For each member, the held-out errors on the last rows, in the units of its target.
    pub errors: Matrix,
    /// The relative predictive variance of each of those rows.
    pub relative_variances: Vec<f64>,
}

/// `clusters` counts those of the whole blend.
pub fn fit_cluster(
    job: Job,
    kernels: &CandidateKernels,
    cluster: Cluster,
    targets: Targets,
    clusters: usize,
) -> (ClusterModel, Diagnostics) {
    let Targets { data, targets, trend } = targets;
    let folded = FoldedData::new(data, targets, clusters);
    let fitter = Fitter { job, kernels, cluster: &cluster, clusters };
    let is_learnable = cluster.representative().scale > 0.0 && folded.folds > 1;
    let (reference, ensembles) = if is_learnable { fitter.ensembles(&folded) } else { Default::default() };
    let Stack { mut ensembles, forest, errors, of_base } =
        fitter.stack(ensembles, reference.as_ref(), is_learnable && kernels.has_trees, &folded);

    let first = folded.data.len() - errors.width();
    // Only a modulated covariance knows where the noise is large, so it is preferred unless it is far behind.
    let square = |it: &Ensemble| mean_square(it.errors.values());
    let candidates = ensembles.iter().map(|(_, it)| it);
    let modulated = candidates.clone().find(|it| {
        it.candidate == kernels.usual[0].0 && square(it) < FAR_BEHIND * mean_square(errors.values())
    });
    let leader = modulated.into_iter().chain(candidates).next().map(|leader| leader.typical.clone());
    let (variance, relative_variances) =
        leader.and_then(|leader| PredictiveVariance::new(leader, &folded.data, first)).unzip();
    let relative_variances = relative_variances.unwrap_or_else(|| vec![1.0; errors.width()]);
    ensembles.retain(|&(weight, _)| weight > 0.0);
    for (_, ensemble) in &mut ensembles {
        if folded.data.len() <= TRIAL_ROWS && !is_sampled(job, ensemble.candidate, &folded) {
            ensemble.refit(&folded, job.parallel);
        }
    }
    let weights = ensembles.iter().map(|(weight, it)| (*weight, it.candidate, it.typical.clone())).collect();
    let of_trees = forest.as_ref().map_or(0.0, |(weight, _)| *weight);
    // The forest has learnt the reference's errors, so its weight goes to the reference as well.
    let reference = reference.map(|it| (of_base + of_trees, it)).filter(|&(weight, _)| weight > 0.0);
    let gps = (ensembles.into_iter().chain(reference))
        .flat_map(|(weight, it)| it.gps.into_iter().map(move |(share, gp)| (weight * share, gp)))
        .collect();
    (
        ClusterModel { cluster, centres: folded.data.centres(), gps, forest, variance, trend },
        Diagnostics { weights, of_trees, errors, relative_variances },
    )
}

fn is_sampled(job: Job, candidate: Candidate, folded: &FoldedData) -> bool {
    !candidate.needs_search() && samples(job.task.schema().outputs.len(), folded.data.len())
}

struct Fitter<'a> {
    job: Job<'a>,
    kernels: &'a CandidateKernels,
    cluster: &'a Cluster,
    clusters: usize,
}

/// The candidates of a blend, each with its weight.
struct Stack {
    /// By falling weight.
    ensembles: Vec<(f64, Ensemble)>,
    forest: Option<(f64, Forest)>,
    of_base: f64,
    /// The blend's held-out errors.
    errors: Matrix,
}

impl Fitter<'_> {
    /// The reference, which only changes the prior's parameters, and then the other candidates.
    fn ensembles(&self, folded: &FoldedData) -> (Option<Ensemble>, Vec<Ensemble>) {
        let CandidateKernels { usual, precise, .. } = *self.kernels;
        let usual = usual.iter().map(|&(candidate, _)| candidate);
        let is_sampled = is_sampled(self.job, Candidate::Parameters, folded);
        if !is_sampled && self.clusters <= FEW_CLUSTERS || folded.data.len() > TRIAL_ROWS {
            return (None, self.tuned(&usual.chain(precise.iter().copied()).collect::<Vec<_>>(), folded));
        }
        let has_reference = is_sampled && !folded.data.columns.parameter_scales.is_empty();
        let first = usual.chain(has_reference.then_some(Candidate::Parameters));
        let mut ensembles = self.fitted(&first.collect::<Vec<_>>(), folded);
        let reference = ensembles.pop_if(|it| it.candidate == Candidate::Parameters);

        let of_base = mean_square(reference.as_ref().map_or(&folded.targets, |it| &it.errors).values());
        let is_precise = |it: &Ensemble| mean_square(it.errors.values()) < PRECISE * of_base;
        if !precise.is_empty()
            && (ensembles.is_empty() || ensembles.iter().any(is_precise) || folded.search_pays())
        {
            ensembles.extend(self.fitted(precise, folded));
        }
        (reference, ensembles)
    }

    /// The candidates that are sampled, and then those that are tuned.
    fn fitted(&self, candidates: &[Candidate], folded: &FoldedData) -> Vec<Ensemble> {
        let (sampled, others): (Vec<_>, Vec<_>) =
            candidates.iter().partition(|&&it| is_sampled(self.job, it, folded));
        let sampled = self.job.parallel.map((0..).zip(sampled), |(number, candidate)| {
            Ensemble::sampled(candidate, folded, &mut Stream::new(self.job.seed, "hyperparameters", number))
        });
        sampled.into_iter().flatten().chain(self.tuned(&others, folded)).collect()
    }

    fn tuned(&self, candidates: &[Candidate], folded: &FoldedData) -> Vec<Ensemble> {
        let parallel = self.job.parallel;
        let fit = |tuned: &[Tuned], folded: &FoldedData| {
            tuned.iter().filter_map(|it| it.fit(folded, parallel)).collect()
        };
        let mut tuned = Tuned::all(candidates, folded, parallel);
        if folded.data.len() > TRIAL_ROWS {
            let trial = folded.thinned(TRIAL_ROWS);
            let stack = self.stack(fit(&tuned, &trial), None, false, &trial);
            let finalists: Vec<_> =
                stack.ensembles.iter().take(FINALISTS).map(|(_, it)| it.candidate).collect();
            tuned.retain(|tuned| finalists.contains(&tuned.candidate));
            tuned.iter_mut().for_each(|tuned| tuned.refine(folded, parallel));
        }
        fit(&tuned, folded)
    }

    fn stack(
        &self,
        ensembles: Vec<Ensemble>,
        reference: Option<&Ensemble>,
        has_trees: bool,
        folded: &FoldedData,
    ) -> Stack {
        let (data, seed) = (&folded.data, self.job.seed);
        let first = ensembles.first().map_or(0, |ensemble| data.len() - ensemble.errors.width());
        let targets = reference.map_or(&folded.targets, |it| &it.errors);
        let grow = || {
            let guide: Vec<f64> = (0..data.len()).map(|row| targets.column(row).sum()).collect();
            let weights: Vec<f64> = (0..data.len()).map(|row| 1.0 / data.noise_factor(row)).collect();
            let examples = Examples {
                x: &data.x,
                guide: &guide,
                targets,
                weights: &weights,
                categories: &data.columns.categories,
            };
            Forest::grow(examples, &data.members(), first, seed, self.job.cancel)
        };
        let (forest, of_forest) = has_trees.then(grow).flatten().unzip();
        let of_base = targets.columns(first..data.len());
        let errors: Vec<&Matrix> =
            ensembles.iter().map(|it| &it.errors).chain(&of_forest).chain([&of_base]).collect();

        let usual = |it: &Ensemble| {
            self.kernels.usual.iter().find(|usual| usual.0 == it.candidate).map_or(0.0, |usual| usual.1)
        };
        let defaults = ensembles.iter().map(usual).chain(forest.iter().map(|_| OF_TREES)).chain([OF_BASE]);
        let largest = self.cluster.representative().scale;
        let emphasis =
            self.cluster.members.iter().map(|it| if largest > 0.0 { it.scale / largest } else { 1.0 });
        let handicap =
            if samples(self.job.task.schema().outputs.len(), data.len()) { CHANCE_GAIN } else { -HEAD_START };
        let is_absolute = self.job.task.target_metric().is_absolute();
        let weights = Criterion { data, emphasis: emphasis.collect(), is_absolute, handicap, seed }
            .weights(&errors, defaults.collect());

        let (errors, of_base) = (blended(&errors, &weights), weights[weights.len() - 1]);
        let forest =
            forest.map(|forest| (weights[ensembles.len()], forest)).filter(|&(weight, _)| weight > 0.0);
        let mut ensembles: Vec<(f64, Ensemble)> = weights.into_iter().zip(ensembles).collect();
        ensembles.sort_by(|a, b| b.0.total_cmp(&a.0));
        Stack { ensembles, forest, of_base, errors }
    }
}
