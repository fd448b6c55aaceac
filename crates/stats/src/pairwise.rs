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

/// A method without scores is nobody's rival.
pub fn standings(methods: &[Scored], wilcoxon: &mut Wilcoxon) -> Vec<Standing> {
    let mut comparisons = vec![Vec::new(); methods.len()];
    let scored: Vec<usize> = (0..methods.len()).filter(|&index| !methods[index].scores.is_empty()).collect();
    for (position, &first) in scored.iter().enumerate() {
        for &second in &scored[..position] {
            let (a, b) = (methods[first], methods[second]);
            let comparison = match a.shared.zip(b.shared) {
                Some((own, other)) => own.compare(a.scores, other, b.scores),
                None => wilcoxon.compare(a.scores, b.scores),
            };
            comparisons[first].push(comparison);
            comparisons[second].push(Comparison { worse: !comparison.worse, ..comparison });
        }
    }
    let lowest = methods.iter().filter_map(|method| method.estimate).fold(f64::MAX, f64::min);
    let judge = |(method, mut comparisons): (&Scored, Vec<Comparison>)| {
        let rivals = comparisons.len();
        let can_reject = |pairs: usize| libm::exp2(1.0 - pairs as f64) * rivals as f64 <= LEVEL;
        if !comparisons.iter().any(|it| can_reject(it.pairs)) {
            return Standing { best: rivals > 0 && method.estimate == Some(lowest), untested: rivals > 0 };
        }
        // Holm: reject from the smallest p upwards, until one fails.
        comparisons.sort_by(|a, b| a.p.total_cmp(&b.p));
        let mut rejected =
            (0..).zip(comparisons).take_while(|(step, it)| it.p * (rivals - step) as f64 <= LEVEL);
        let beaten = rejected.any(|(_, it)| it.worse);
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
