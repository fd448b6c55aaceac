//! Partial pooling: parameters that are drawn toward a common value, as the random effects of a
//! mixed model are. How strongly is found by restricted maximum likelihood (REML).

use super::{Bounds, Point, Problem};
use crate::linalg::Triangle;

/// The powers of ten, in quarters, by which a pull may differ from what a level's own rows weigh.
const QUARTERS: std::ops::RangeInclusive<i32> = -24..=8;
/// Keeps the determinant of a problem with redundant parameters clear of rounding error.
const RIDGE: f64 = 1e-7;

/// A problem with one more residual for each pooled parameter: its pull times its distance from the
/// common value.
pub struct Pooled<'a> {
    problem: &'a dyn Problem,
    /// The position of the common value for each of the last parameters.
    commons: &'a [usize],
    pulls: Vec<f64>,
}

impl<'a> Pooled<'a> {
    /// With the pulls that are likeliest for the problem as it is linearised at `values`.
    pub fn new(problem: &'a dyn Problem, commons: &'a [usize], values: &[f64]) -> Self {
        let mut pooled = Self { problem, commons, pulls: vec![1.0; commons.len()] };
        if commons.is_empty() {
            return pooled;
        }
        let (point, first) = (Point::new(problem, values.to_vec()), values.len() - commons.len());
        let mut sets: Vec<(std::ops::Range<usize>, f64)> = Vec::new();
        for set in commons.chunk_by(|a, b| a == b) {
            let start = sets.last().map_or(0, |(before, _)| before.end);
            let weight = crate::linalg::mean_square(&point.norms[first + start..][..set.len()]).sqrt();
            pooled.pulls[start..][..set.len()].fill(weight.max(1e-150));
            sets.push((start..start + set.len(), weight.max(1e-150)));
        }
        let ridged = with_ridge(&point);
        for (set, weight) in sets.iter().cycle().take(2 * sets.len() - 1) {
            let pulls = QUARTERS.map(|quarters| weight * libm::exp10(f64::from(quarters) / 4.0));
            let rated = pulls.map(|pull| {
                pooled.pulls[set.clone()].fill(pull);
                // A weak prior keeps a few levels from being taken for exactly equal.
                (pooled.deviance(&point, &ridged) + libm::log(pull), pull)
            });
            let best = rated.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(*weight, |(_, pull)| pull);
            pooled.pulls[set.clone()].fill(best);
        }
        pooled
    }

    /// Twice the negative restricted log likelihood, with the noise at its best value.
    fn deviance(&self, point: &Point, ridged: &Triangle) -> f64 {
        let (mut factor, count) = (ridged.clone(), point.values.len());
        factor.absorb(&mut self.rows(&point.values));
        let log_diagonal = |at: usize| 2.0 * libm::log(factor.row(at)[at].max(1e-150));
        let freedom = (point.count + self.commons.len()).saturating_sub(count).max(1) as f64;
        let of_pulls: f64 = self.pulls.iter().map(|&pull| 2.0 * libm::log(pull)).sum();
        freedom * log_diagonal(count) + (0..count).map(log_diagonal).sum::<f64>() - of_pulls
    }

    /// The further residuals, as a block of [`Problem::linearise`].
    fn rows(&self, values: &[f64]) -> Vec<f64> {
        let (height, first) = (self.commons.len(), values.len() - self.commons.len());
        let mut block = vec![0.0; (values.len() + 1) * height];
        for (row, (&common, &pull)) in self.commons.iter().zip(&self.pulls).enumerate() {
            block[(first + row) * height + row] = pull;
            block[common * height + row] = -pull;
            block[values.len() * height + row] = pull * (values[first + row] - values[common]);
        }
        block
    }
}

fn with_ridge(point: &Point) -> Triangle {
    let (mut factor, count) = (point.factor.clone(), point.values.len());
    let mut block = vec![0.0; (count + 1) * count];
    (0..count).for_each(|at| block[at * count + at] = RIDGE * point.norms[at]);
    factor.absorb(&mut block);
    factor
}

impl Problem for Pooled<'_> {
    fn bounds(&self) -> &[Bounds] {
        self.problem.bounds()
    }

    fn linearise(&self, values: &[f64], take: &mut dyn FnMut(&mut [f64])) {
        self.problem.linearise(values, take);
        if !self.commons.is_empty() {
            take(&mut self.rows(values));
        }
    }

    fn linear(&self) -> &[usize] {
        self.problem.linear()
    }
}

/// A problem in which every pooled parameter has its common value, so that only those are left.
pub struct Tied<'a> {
    problem: &'a dyn Problem,
    commons: &'a [usize],
    linear: Vec<usize>,
}

impl<'a> Tied<'a> {
    pub fn new(problem: &'a dyn Problem, commons: &'a [usize]) -> Self {
        let first = problem.bounds().len() - commons.len();
        let is_linear = |at: &usize| problem.linear().contains(at);
        let has_linear_levels =
            |common: &usize| (first..).zip(commons).all(|(at, of)| of != common || is_linear(&at));
        Self { problem, commons, linear: (0..first).filter(is_linear).filter(has_linear_levels).collect() }
    }

    /// The values of the whole problem.
    pub fn untie(&self, values: &[f64]) -> Vec<f64> {
        values.iter().copied().chain(self.commons.iter().map(|&common| values[common])).collect()
    }
}

impl Problem for Tied<'_> {
    fn bounds(&self) -> &[Bounds] {
        &self.problem.bounds()[..self.problem.bounds().len() - self.commons.len()]
    }

    fn linearise(&self, values: &[f64], take: &mut dyn FnMut(&mut [f64])) {
        if self.commons.is_empty() {
            return self.problem.linearise(values, take);
        }
        self.problem.linearise(&self.untie(values), &mut |block| {
            let height = block.len() / (values.len() + self.commons.len() + 1);
            let (own, rest) = block.split_at_mut(values.len() * height);
            for (&common, column) in self.commons.iter().zip(rest.chunks(height)) {
                crate::linalg::add_scaled(&mut own[common * height..][..height], 1.0, column);
            }
            rest.copy_within(self.commons.len() * height.., 0);
            take(&mut block[..(values.len() + 1) * height]);
        });
    }

    fn linear(&self) -> &[usize] {
        &self.linear
    }

    fn guess(&self, stream: &mut crate::seed::Stream) -> Option<f64> {
        self.problem.guess(stream)
    }

    fn misfit(&self, values: &[f64]) -> super::Misfit {
        self.problem.misfit(&self.untie(values))
    }
}
