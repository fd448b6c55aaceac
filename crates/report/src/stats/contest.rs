//! Which of the methods at one place of the grid are best.

use super::wilcoxon::Comparison;
use super::{Score, Wilcoxon};

const LEVEL: f64 = 0.05;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Standing {
    /// No rival beats it; or, where untested, it has the lowest estimate.
    pub best: bool,
    /// It shares too few seeds with its rivals for any test to reject.
    pub untested: bool,
}

/// Each entrant is its estimate and its scores. One without scores is nobody's rival.
pub fn standings(entrants: &[(Option<f64>, &[Score])], test: &mut Wilcoxon) -> Vec<Standing> {
    let mut bouts = vec![Vec::new(); entrants.len()];
    let scored: Vec<usize> = (0..entrants.len()).filter(|&index| !entrants[index].1.is_empty()).collect();
    for (position, &first) in scored.iter().enumerate() {
        for &second in &scored[..position] {
            let bout = test.compare(entrants[first].1, entrants[second].1);
            bouts[first].push(bout);
            bouts[second].push(Comparison { worse: !bout.worse, ..bout });
        }
    }
    let lowest = entrants.iter().filter_map(|entrant| entrant.0).fold(f64::MAX, f64::min);
    let judge = |&(estimate, scores): &(Option<f64>, &[Score]), mut bouts: Vec<Comparison>| {
        let rivals = bouts.len();
        let can_reject = |pairs: usize| libm::exp2(1.0 - pairs as f64) * rivals as f64 <= LEVEL;
        if !bouts.iter().any(|bout| can_reject(bout.pairs)) {
            return Standing { best: rivals > 0 && estimate == Some(lowest), untested: rivals > 0 };
        }
        // Holm: reject from the smallest p upwards, until one fails.
        bouts.sort_by(|a, b| a.p.total_cmp(&b.p));
        let mut rejected =
            (0..).zip(bouts).take_while(|(step, bout)| bout.p * (rivals - step) as f64 <= LEVEL);
        let beaten = rejected.any(|(_, bout)| bout.worse);
        Standing { best: !beaten && scores.iter().any(|score| score.error.is_finite()), untested: false }
    };
    entrants.iter().zip(bouts).map(|(entrant, bouts)| judge(entrant, bouts)).collect()
}

#[cfg(test)]
mod tests {
    use super::super::wilcoxon::tests::scores;
    use super::super::{median, sorted};
    use super::*;

    /// `*` for best, `?` for untested, `!` for both.
    fn marks(errors: &[Vec<f64>]) -> String {
        let all: Vec<_> = errors.iter().map(|it| (median(&sorted(it.clone())), scores(it.clone()))).collect();
        let entrants: Vec<_> = all.iter().map(|(estimate, scores)| (*estimate, &scores[..])).collect();
        let mark = |it: Standing| ['-', '*', '?', '!'][usize::from(it.best) + 2 * usize::from(it.untested)];
        standings(&entrants, &mut Wilcoxon::default()).into_iter().map(mark).collect()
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
    }
}
