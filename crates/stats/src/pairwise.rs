//! Which of the methods at one place of the grid are best, by pairwise comparisons.

use super::{Score, SharedRows, Wilcoxon};

pub const LEVEL: f64 = 0.05;

/// One method's results.
#[derive(Clone, Copy)]
pub struct Scored<'a> {
    pub estimate: Option<f64>,
    /// Sorted by seed.
    pub scores: &'a [Score],
    /// `None` where every seed has rows of its own.
    pub shared: Option<&'a SharedRows>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    /// The seeds that the test could use.
    pub pairs: usize,
    pub p: f64,
    /// The first side has the higher errors.
    pub worse: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Standing {
    /// No rival beats it; or, where untested, it has the lowest estimate.
    pub best: bool,
    /// It shares too few seeds with its rivals for any test to reject.
    pub untested: bool,
}

/// Both errors of each seed that both sides have. Both sides are sorted by seed.
pub fn paired(first: &[Score], second: &[Score]) -> Vec<(f64, f64)> {
    let partner = |seed| second.binary_search_by_key(&seed, |score| score.seed).ok();
    first.iter().filter_map(|it| Some((it.error, second[partner(it.seed)?].error))).collect()
}

/// Wilcoxon's test, or the corrected t-test where the seeds share their rows.
pub fn compare(first: Scored, second: Scored, wilcoxon: &mut Wilcoxon) -> Comparison {
    match first.shared.zip(second.shared) {
        Some((own, other)) => own.compare(first.scores, other, second.scores),
        None => wilcoxon.compare(first.scores, second.scores),
    }
}

/// The fewest seeds with which a method that wins in every one of them can beat one of so many rivals.
pub fn fewest_seeds(rivals: usize) -> usize {
    libm::log2(2.0 * rivals.max(1) as f64 / LEVEL).ceil() as usize
}

/// The p-values of one method's comparisons, adjusted by Holm's method. `None` if none of them has
/// enough seeds for a test to reject.
pub fn holm(comparisons: &[Comparison]) -> Option<Vec<f64>> {
    let rivals = comparisons.len();
    comparisons.iter().find(|it| it.pairs >= fewest_seeds(rivals))?;
    let mut order: Vec<usize> = (0..rivals).collect();
    order.sort_by(|&a, &b| comparisons[a].p.total_cmp(&comparisons[b].p));
    let (mut adjusted, mut highest) = (vec![1.0; rivals], 0.0_f64);
    for (step, index) in order.into_iter().enumerate() {
        highest = highest.max((comparisons[index].p * (rivals - step) as f64).min(1.0));
        adjusted[index] = highest;
    }
    Some(adjusted)
}

/// A method without scores is nobody's rival.
pub fn standings(methods: &[Scored], wilcoxon: &mut Wilcoxon) -> Vec<Standing> {
    let mut comparisons = vec![Vec::new(); methods.len()];
    let scored: Vec<usize> = (0..methods.len()).filter(|&index| !methods[index].scores.is_empty()).collect();
    for (position, &first) in scored.iter().enumerate() {
        for &second in &scored[..position] {
            let comparison = compare(methods[first], methods[second], wilcoxon);
            comparisons[first].push(comparison);
            comparisons[second].push(Comparison { worse: !comparison.worse, ..comparison });
        }
    }
    let lowest = methods.iter().filter_map(|method| method.estimate).fold(f64::MAX, f64::min);
    let judge = |(method, comparisons): (&Scored, Vec<Comparison>)| {
        let Some(adjusted) = holm(&comparisons) else {
            let has_rivals = !comparisons.is_empty();
            return Standing { best: has_rivals && method.estimate == Some(lowest), untested: has_rivals };
        };
        let beaten = comparisons.iter().zip(adjusted).any(|(it, p)| it.worse && p <= LEVEL);
        Standing { best: !beaten && method.estimate.is_some_and(f64::is_finite), untested: false }
    };
    methods.iter().zip(comparisons).map(judge).collect()
}

#[cfg(test)]
mod tests {
    use super::super::wilcoxon::tests::scores;
    use super::super::{median, sorted};
    use super::*;

    /// `*` for best, `?` for untested, `!` for both.
    fn marks(errors: &[Vec<f64>]) -> String {
        let all: Vec<_> = errors.iter().map(|it| (median(&sorted(it.clone())), scores(it.clone()))).collect();
        let methods: Vec<_> =
            all.iter().map(|it| Scored { estimate: it.0, scores: &it.1, shared: None }).collect();
        let mark = |it: Standing| ['-', '*', '?', '!'][usize::from(it.best) + 2 * usize::from(it.untested)];
        standings(&methods, &mut Wilcoxon::default()).into_iter().map(mark).collect()
    }

    #[test]
    fn six_seeds_decide_between_two_methods_but_not_three() {
        assert_eq!(marks(&[vec![1.0; 6], vec![2.0; 6]]), "*-");
        assert_eq!(marks(&[vec![1.0; 6], vec![2.0; 6], vec![3.0; 6]]), "!??");
        assert_eq!(marks(&[vec![1.0; 6], vec![2.0; 6], vec![]]), "*--");
    }

    #[test]
    fn the_fewest_seeds_rise_with_the_rivals() {
        assert_eq!([1, 2, 3, 4, 6, 7, 12, 13, 25].map(fewest_seeds), [6, 7, 7, 8, 8, 9, 9, 10, 10]);
    }

    #[test]
    fn holm_relaxes_the_level_after_each_rejection() {
        // The second method loses with p = 4/128, which stands only once the third has lost to it.
        let second = vec![0.9, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
        assert_eq!(marks(&[vec![1.0; 7], second.clone(), vec![9.0; 7]]), "*--");
        assert_eq!(marks(&[vec![1.0; 7], second.clone(), second]), "***");
    }

    #[test]
    fn neither_few_seeds_nor_divergence_make_a_winner() {
        assert_eq!(marks(&[vec![1.0; 9], vec![2.0; 9], vec![3.0; 2]]), "*-?");
        assert_eq!(marks(&[vec![f64::INFINITY; 9], vec![f64::INFINITY; 9]]), "--");
        let mostly_diverged = [vec![f64::INFINITY; 5], vec![0.5; 4]].concat();
        assert_eq!(marks(&[vec![1.0; 9], mostly_diverged]), "*-");
    }
}
