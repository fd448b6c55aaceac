//! Bagged ensemble selection, which a blend and an ensemble of networks both use.

use crate::linalg::dot;
use crate::seed::Stream;

/// Picks members greedily, with repeats, on each of several Bayesian bootstraps of the groups, and gives
/// all the picks. Their tally keeps a few lucky rows from deciding.
///
/// `products` has, for each pair of members, the dot product of their errors on each group.
pub fn bagged_picks(products: &[impl AsRef<[f64]>], resamples: usize, picks: usize, seed: u64) -> Vec<usize> {
    let (count, groups) = (products.len().isqrt(), products[0].as_ref().len());
    let (mut stream, mut all) = (Stream::new(seed, "stack", 0), Vec::new());
    for _ in 0..resamples {
        let shares: Vec<f64> = (0..groups).map(|_| -libm::log(1.0 - stream.unit())).collect();
        let gram: Vec<f64> = products.iter().map(|each| dot(each.as_ref(), &shares)).collect();
        let mut picked = vec![0.0; count];
        for _ in 0..picks {
            let added = |at: usize| 2.0 * dot(&gram[at * count..], &picked) + gram[at * count + at];
            let best = (0..count).min_by(|&a, &b| added(a).total_cmp(&added(b))).unwrap_or(0);
            picked[best] += 1.0;
            all.push(best);
        }
    }
    all
}
