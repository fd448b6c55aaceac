//! Intervals and t-tests for seeds that share their rows, and so are not independent.
//!
//! More seeds average the luck of a split away, but not the luck of the table. Where seeds re-split one
//! table, that part is Nadeau and Bengio's correction. Where the test file is fixed, it is a jackknife
//! over the test rows. All variances are those of logarithms, since errors are positive and skewed.

use std::f64::consts::FRAC_PI_2;

use physweep_records::{Estimator, Sampling};

use super::blocks::{self, Influence};
use super::pairwise::{Comparison, LEVEL, paired};
use super::{Bootstrap, Score, estimate, mean, median, sorted, student};

/// A logarithm of a ratio is cut off here, so that errors of zero and infinity take part.
const LARGEST_LOG: f64 = 3.0;
/// A paired difference is cut off at this many times the median size, so that one wild seed hides no gap.
const WINSOR_LIMIT: f64 = 4.0;
/// A row of a re-split table moves the error as a test row, and as a training row too. For a learner that
/// follows single rows the second role weighs as much as the first, and Nadeau and Bengio count only one.
const ROLES: f64 = 2.0;
/// Results without blocks may hide groups, so they get the degrees of freedom of twenty blocks.
const DEGREES_WITHOUT_BLOCKS: usize = 7;

/// What the seeds of a cell have in common.
#[derive(Clone, Debug, PartialEq)]
pub struct SharedRows {
    pub fixed_test: bool,
    /// The variance that no number of seeds removes, as a multiple of the variance between seeds.
    pub overlap: f64,
    /// Empty for results that recorded no blocks.
    pub influences: Vec<Influence>,
    /// The test rows' variance where nothing measures it: twice that of independent normal errors.
    pub assumed: f64,
}

impl SharedRows {
    /// `None` for simulated rows. The sizes are those of one seed's training and test rows.
    pub fn new(
        sampling: Sampling,
        (train, test): (f64, f64),
        metric: &str,
        influences: Vec<Influence>,
    ) -> Option<Self> {
        let odds = |drawn: f64, rows: usize| drawn / (rows as f64 - drawn).max(1.0);
        let overlap = match sampling {
            Sampling::Simulated => return None,
            // Nadeau and Bengio's test / train overstates the overlap of small training sets.
            Sampling::Resplit { rows } => ROLES * odds(test, rows).max(odds(train, rows).min(test / train)),
            // Seeds that all train on the whole file show nothing of that file's luck.
            Sampling::Fixed { train_rows, .. } if train >= train_rows as f64 => 0.0,
            Sampling::Fixed { train_rows, .. } => odds(train, train_rows).min(1.0),
        };
        let fixed_test = matches!(sampling, Sampling::Fixed { .. });
        Some(Self {
            fixed_test,
            overlap,
            influences,
            assumed: if metric == "mse" { 4.0 } else { 1.0 } / test,
        })
    }

    /// The 95% interval of the estimate. One seed has none, and neither has one group of test rows.
    pub fn interval(
        &self,
        estimator: Estimator,
        sorted: &[f64],
        bootstrap: &mut Bootstrap,
    ) -> Option<(f64, f64)> {
        let finite = &sorted[..sorted.partition_point(|error| error.is_finite())];
        let Some(centre) = estimate(estimator, finite).filter(|&it| it > 0.0 && finite.len() > 1) else {
            return bootstrap.interval(estimator, sorted);
        };
        let deviation = |&error: &f64| match estimator {
            Estimator::Median => log_ratio(error, centre),
            Estimator::Mean => error / centre - 1.0,
        };
        let deviations: Vec<f64> = finite.iter().map(deviation).collect();
        let inefficiency = if estimator == Estimator::Median { FRAC_PI_2 } else { 1.0 };
        let distinct = finite.chunk_by(|a, b| a == b).count();
        let (variance, degrees) = self.variance(&deviations, distinct, inefficiency)?;
        let factor = libm::exp(student::critical(LEVEL, degrees) * variance.sqrt());
        if finite.len() == sorted.len() {
            return Some((centre / factor, centre * factor));
        }
        // Diverged seeds have a rank but no size, so the bootstrap says how far up they move the estimate.
        let high = bootstrap.interval(estimator, sorted)?.1;
        Some((centre / factor, high.max(estimate(estimator, sorted)? * factor)))
    }

    /// The two-sided t-test of the logarithm of the ratio of two errors, paired by seed.
    pub fn compare(&self, own: &[Score], other: &Self, others: &[Score]) -> Comparison {
        let both = Self {
            fixed_test: self.fixed_test && other.fixed_test,
            overlap: self.overlap.max(other.overlap),
            influences: blocks::on_ratio(&self.influences, &other.influences),
            assumed: self.assumed + other.assumed,
        };
        let mut pairs = paired(own, others);
        let logs: Vec<f64> = pairs.iter().map(|&(a, b)| log_ratio(a, b)).collect();
        let sizes = sorted(logs.iter().map(|log| log.abs()).filter(|&size| size > 0.0));
        let limit = WINSOR_LIMIT * median(&sizes).unwrap_or(0.0);
        let logs: Vec<f64> = logs.iter().map(|log| log.clamp(-limit, limit)).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        pairs.dedup();
        let (Some(gap), Some((variance, degrees))) = (mean(&logs), both.variance(&logs, pairs.len(), 1.0))
        else {
            return Comparison { pairs: 0, p: 1.0, worse: false };
        };
        let p = if gap == 0.0 { 1.0 } else { student::two_sided(gap / variance.sqrt(), degrees) };
        Comparison { pairs: logs.len(), p, worse: gap > 0.0 }
    }

    /// The variance of an estimate from the seeds' `values`, and its degrees of freedom. Only `distinct`
    /// seeds count, and the estimator has `inefficiency` times the variance of a mean.
    fn variance(&self, values: &[f64], distinct: usize, inefficiency: f64) -> Option<(f64, usize)> {
        let centre = mean(values)?;
        let squares: f64 = values.iter().map(|value| (value - centre) * (value - centre)).sum();
        let between = if distinct > 1 { squares / (values.len() - 1) as f64 } else { 0.0 };
        let of_seeds = between * (inefficiency / distinct as f64 + self.overlap);
        let seeds_show_rows = !self.fixed_test && distinct > 1;
        let (of_rows, row_degrees) = match self.influences.len() {
            0 => (if seeds_show_rows { 0.0 } else { self.assumed }, DEGREES_WITHOUT_BLOCKS),
            1 => return None,
            // Squared errors have long tails, so their variance has few degrees of freedom for its blocks.
            count => (blocks::variance(&self.influences), (2 + count / 4).min(count - 1)),
        };
        if seeds_show_rows {
            // Both measure the table's luck. The blocks also see a group that every split keeps on one side.
            return Some((of_seeds.max(of_rows), row_degrees.min(distinct - 1)));
        }
        // Welch and Satterthwaite's degrees of freedom for a sum of variances.
        let total = of_seeds + of_rows;
        let noise =
            of_seeds * of_seeds / (distinct - 1).max(1) as f64 + of_rows * of_rows / row_degrees as f64;
        Some((total, ((total * total / noise).round() as usize).max(1)))
    }
}

fn log_ratio(a: f64, b: f64) -> f64 {
    if a == b { 0.0 } else { libm::log(a / b).clamp(-LARGEST_LOG, LARGEST_LOG) }
}
