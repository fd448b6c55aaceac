//! Margins in words.

use crate::number::{counted, rounded};
use crate::stats;
use crate::study::{Cell, Margin, Reference, Role, Study, Verdict};

const MOST_NAMED: usize = 3;

/// "38% lower", from one error over another. It rounds toward no change.
pub fn change(ratio: f64) -> String {
    let percent = |share: f64| match (100.0 * share + 1e-9).floor() {
        0.0 => "under 1%".into(),
        whole => format!("{whole}%"),
    };
    match ratio {
        1.0 => "the same".into(),
        ..0.01 => "over 99% lower".into(),
        ..1.0 => format!("{} lower", percent(1.0 - ratio)),
        ..2.0 => format!("{} higher", percent(ratio - 1.0)),
        f64::INFINITY => "infinitely higher".into(),
        _ => format!("{} times as high", rounded(ratio)),
    }
}

/// The range of the changes, such as "12% to 38% lower".
pub fn changes(ratios: impl IntoIterator<Item = f64>) -> String {
    let ratios = stats::sorted(ratios);
    let ends = [ratios.first(), ratios.last()].map(|ratio| ratio.map_or(String::new(), |&it| change(it)));
    let shortened = |suffix, [small, large]: [&String; 2]| {
        let small = small.strip_suffix(suffix).filter(|_| large.ends_with(suffix) && small != large)?;
        Some(format!("{small} to {large}"))
    };
    (shortened(" lower", [&ends[1], &ends[0]]))
        .or_else(|| shortened(" higher", [&ends[0], &ends[1]]))
        .unwrap_or_else(|| span(ends.into_iter()))
}

/// "from A to B", of the first and the last text; or the one text, if they are the same.
pub fn span(mut texts: impl DoubleEndedIterator<Item = String>) -> String {
    let first = texts.next().unwrap_or_default();
    texts
        .next_back()
        .filter(|last| *last != first)
        .map_or(first.clone(), |last| format!("from {first} to {last}"))
}

/// "a, b and c", or "a, b, c and 2 more".
pub fn listed(names: &[String]) -> String {
    match names {
        [] | [_] => names.concat(),
        _ if names.len() > MOST_NAMED + 1 => {
            format!("{} and {} more", names[..MOST_NAMED].join(", "), names.len() - MOST_NAMED)
        }
        [rest @ .., last] => format!("{} and {last}", rest.join(", ")),
    }
}

/// One method against one reference, in each setting that has both.
pub struct Margins<'a>(Vec<Margin<'a>>);

impl<'a> Margins<'a> {
    pub fn of(study: &'a Study, cells: &[&Cell], reference: Reference) -> Option<Self> {
        let margins: Vec<Margin> = cells.iter().filter_map(|cell| study.margin(cell, reference)).collect();
        (!margins.is_empty()).then_some(Self(margins))
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.0.iter().filter(|margin| margin.verdict == verdict).count()
    }

    /// The reference, in the first of the settings.
    pub fn other(&self) -> &'a Cell {
        self.0[0].other
    }

    /// The reference's name, and what it is.
    pub fn against(&self, study: &Study) -> String {
        let other = self.other();
        let what = match other.role {
            Role::Formula => ", the formula as given",
            Role::FittedFormula => ", the formula with fitted parameters",
            Role::Network => ", a plain network",
            Role::Ablation if !study.offers_physics(other) => " with physics = false",
            Role::Ablation | Role::Blend => "",
        };
        study.name(other) + what
    }

    /// Whether the method is the better one, in a word or a few.
    pub fn reply(&self) -> &'static str {
        match [Verdict::Better, Verdict::Worse, Verdict::Unclear].map(|verdict| self.count(verdict)) {
            [better, ..] if better == self.0.len() => "Yes.",
            [0, 0, 0] => "This sweep cannot tell.",
            [0, 0, _] => "Not clearly.",
            [0, _, _] => "No.",
            [_, 0, _] => "In some settings.",
            _ => "In some settings, and in others it does harm.",
        }
    }

    /// "38% lower. The gap is significant (p ≤ 0.012)."
    pub fn sentences(&self) -> String {
        let finite = self.0.iter().filter(|it| it.other.error().is_finite());
        let size = match finite.clone().count() {
            0 => "lower, since that method diverged".into(),
            count if count == self.0.len() => changes(finite.map(|it| it.ratio)),
            _ => changes(finite.map(|it| it.ratio)) + " where that method did not diverge",
        };
        format!("{size}. {}", self.certainty())
    }

    fn certainty(&self) -> String {
        let all = self.0.len();
        let verdicts = [
            (Verdict::Better, "significantly lower"),
            (Verdict::Worse, "significantly higher"),
            (Verdict::Unclear, "within chance"),
            (Verdict::Untested, "untested"),
        ];
        let found: Vec<_> = verdicts.into_iter().filter(|it| self.count(it.0) > 0).collect();
        let gap = if all == 1 { "The gap" } else { "Each gap" };
        match found[..] {
            [(Verdict::Better | Verdict::Worse, _)] => {
                let p = self.0.iter().map(|it| it.p).fold(0.001, f64::max);
                format!("{gap} is significant (p ≤ {:.3}).", (1000.0 * p).ceil() / 1000.0)
            }
            [(Verdict::Unclear, _)] => format!("{gap} could be chance."),
            [(Verdict::Untested, _)] => format!("{gap} is untested."),
            _ => {
                let parts: Vec<_> = found
                    .iter()
                    .map(|(verdict, words)| format!("{words} in {}", self.count(*verdict)))
                    .collect();
                format!("Of {}, it is {}.", counted(all, "setting"), listed(&parts))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_never_rounded_up() {
        let shown = [0.0, 0.011, 0.501, 0.7, 0.999, 1.0, 1.259, 3.0].map(change).join("; ");
        let expected = "over 99% lower; 98% lower; 49% lower; 30% lower; under 1% lower; the same; 25% higher; \
                        3.00 times as high";
        assert_eq!(shown, expected);
        let ranges = [[0.5, 0.9], [1.1, 1.5], [1.1, 0.5], [0.5, 0.5]].map(changes).join("; ");
        assert_eq!(ranges, "10% to 50% lower; 10% to 50% higher; from 50% lower to 10% higher; 50% lower");
    }
}
