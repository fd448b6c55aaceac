//! The weights of a blend, from its candidates' held-out errors.

use crate::linalg::dot;
use crate::seed::Stream;

const RESAMPLES: usize = 32;
const PICKS: usize = 8;
/// A smaller weight is not worth its time in prediction.
const LEAST_WEIGHT: f64 = 0.06;
/// The nats by which the best blend of several candidates beats the prior on pure noise.
const CHANCE_GAIN: f64 = 2.0;

/// Weights that sum to 1. `errors` is indexed by candidate, then by group; the last is the prior.
///
/// Candidates are picked greedily, with repeats, on each of many reweightings of the groups.
/// Averaging over those keeps a few lucky rows from deciding the blend.
pub fn stack(errors: &[Vec<Vec<f64>>], seed: u64) -> Vec<f64> {
    let (count, groups) = (errors.len(), errors[0].len());
    let by_group =
        |pair: usize| errors[pair / count].iter().zip(&errors[pair % count]).map(|(a, b)| dot(a, b));
    let products: Vec<Vec<f64>> = (0..count * count).map(|pair| by_group(pair).collect()).collect();
    let gram = |shares: &[f64]| -> Vec<f64> { products.iter().map(|each| dot(each, shares)).collect() };

    let mut stream = Stream::new(seed, "stack", 0);
    let mut weights = vec![0.0; count];
    for _ in 0..RESAMPLES {
        let gram = gram(&(0..groups).map(|_| -libm::log(1.0 - stream.unit())).collect::<Vec<_>>());
        let mut picked = vec![0.0; count];
        for _ in 0..PICKS {
            let added = |at: usize| 2.0 * dot(&gram[at * count..], &picked) + gram[at * count + at];
            let best = (0..count).min_by(|&a, &b| added(a).total_cmp(&added(b))).unwrap_or(0);
            picked[best] += 1.0;
            weights[best] += 1.0 / (RESAMPLES * PICKS) as f64;
        }
    }
    weights.iter_mut().filter(|weight| **weight < LEAST_WEIGHT).for_each(|weight| *weight = 0.0);
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);

    let gram = gram(&vec![1.0; groups]);
    let of_blend: f64 =
        gram.chunks(count).zip(&weights).map(|(row, weight)| weight * dot(row, &weights)).sum();
    let trust = trust(of_blend / gram[count * count - 1], groups);
    weights.iter_mut().for_each(|weight| *weight *= trust);
    weights[count - 1] += 1.0 - trust;
    weights
}

/// The probability that a blend with this ratio of squared errors is truly better than the prior.
fn trust(ratio: f64, groups: usize) -> f64 {
    // A few large groups say more than a few rows would.
    let evidence = -0.5 * groups.max(8) as f64 * libm::log(ratio.max(1e-30));
    1.0 / (1.0 + libm::exp(CHANCE_GAIN - evidence))
}
