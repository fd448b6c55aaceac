//! What follows from the scores: winners, gains over the baseline, and data efficiency.

use std::fmt;

use super::{Cell, Details, Role, Study, Trial};
use crate::number::rounded;

/// The methods at one place of the grid, from the lowest error up. Those without results are left out.
pub struct Ranking<'a>(pub Vec<&'a Cell>);

impl<'a> Ranking<'a> {
    pub fn of(setting: &[&'a Cell]) -> Self {
        let mut cells: Vec<&Cell> = setting.iter().copied().filter(|cell| cell.estimate.is_some()).collect();
        cells.sort_by(|a, b| a.error().total_cmp(&b.error()));
        Self(cells)
    }

    /// The unbeaten method with the lowest error; failing that, any with the lowest.
    pub fn winner(&self) -> Option<&'a Cell> {
        let finite = || self.0.iter().copied().filter(|cell| cell.error().is_finite());
        finite().find(|cell| cell.standing.best).or_else(|| finite().next())
    }

    pub fn rivals(&self) -> impl Iterator<Item = &'a Cell> {
        let winner = self.winner().map(|cell| cell.place);
        self.0.iter().copied().filter(move |cell| winner.is_some_and(|winner| winner != cell.place))
    }

    /// The rivals that are unbeaten too.
    pub fn tied(&self) -> impl Iterator<Item = &'a Cell> {
        self.rivals().filter(|cell| cell.standing.best)
    }
}

/// The training rows that a method needs to match the baseline at the baseline's largest size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowsNeeded {
    /// It does so at its smallest size already.
    AtMost(f64),
    /// Interpolated between two sizes, on logarithmic axes.
    About(f64),
    MoreThan(f64),
}

impl RowsNeeded {
    /// From sizes and errors by rising size. A dip that does not last is no match.
    fn of(errors: &[(f64, f64)], target: f64) -> Option<Self> {
        let Some(last_miss) = errors.iter().rposition(|&(_, error)| error > target) else {
            return Some(Self::AtMost(errors.first()?.0));
        };
        let (few, high) = errors[last_miss];
        let Some(&(many, low)) = errors.get(last_miss + 1) else { return Some(Self::MoreThan(few)) };
        let along = libm::log(high / target) / libm::log(high / low);
        Some(Self::About(if along > 0.0 { few * libm::pow(many / few, along) } else { many }))
    }

    pub fn rows(self) -> f64 {
        let (Self::AtMost(rows) | Self::About(rows) | Self::MoreThan(rows)) = self;
        rows
    }
}

impl fmt::Display for RowsNeeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = match self {
            Self::AtMost(_) => "≤ ",
            Self::About(_) => "",
            Self::MoreThan(_) => "> ",
        };
        write!(f, "{sign}{:.0}", self.rows())
    }
}

/// The training rows that each method needs, at one value of every other axis.
pub struct Efficiency<'a> {
    /// The baseline at its largest size.
    pub target: &'a Cell,
    pub needs: Vec<(&'a Cell, RowsNeeded)>,
}

impl Study {
    /// The method that others are measured against: the chosen one, else one without physics, else the first.
    pub fn baseline(&self) -> usize {
        let labels = self.about.axes.values(self.methods);
        let chosen = labels.iter().position(|label| Some(label) == self.about.report.baseline.as_ref());
        let first = |role| {
            self.cells
                .iter()
                .filter(|cell| cell.role == role && self.offers_physics(cell))
                .map(|cell| self.method(cell))
                .min()
        };
        chosen
            .or_else(|| [Role::Ablation, Role::Network, Role::Formula].into_iter().find_map(first))
            .unwrap_or(0)
    }

    /// At the largest size that has any, the best method with physics whose correction is known. One that
    /// learns more than parameters comes first.
    pub fn explained(&self, details: &Details) -> Vec<&Cell> {
        let known = |cell: &&Cell| cell.role.has_physics() && !details.explanations(cell).is_empty();
        let rank = |cell: &Cell| (cell.role != Role::Blend, cell.error());
        let settings = self.at_largest_size(self.cells.iter().filter(known)).into_iter();
        settings
            .filter_map(|cells| cells.into_iter().reduce(|a, b| if rank(b) < rank(a) { b } else { a }))
            .collect()
    }

    /// How many times less error `cell` has than `method` at the same place.
    pub fn gain(&self, cell: &Cell, method: usize) -> Option<f64> {
        let other = self.find(self.grid().moved(cell.place, self.methods, method))?.estimate?;
        let own = cell.estimate?;
        (own.is_finite() || other.is_finite()).then(|| if own == other { 1.0 } else { other / own })
    }

    pub fn efficiency(&self, baseline: usize) -> Vec<Efficiency<'_>> {
        let grid = self.grid();
        let Some(sizes) = self.axis("train_size").filter(|&axis| grid.len(axis) > 1) else {
            return Vec::new();
        };
        let size = |cell: &Cell| self.size(cell).unwrap_or_default();
        let scored = self.cells.iter().filter(|cell| cell.estimate.is_some());
        let groups = self.group(scored, &grid.others(&[self.methods, sizes]));
        let efficiencies = groups.into_iter().filter_map(|mut cells| {
            cells.sort_by(|a, b| size(a).total_cmp(&size(b)));
            let target = *cells.iter().rfind(|cell| self.method(cell) == baseline)?;
            let need = |line: &[&Cell]| {
                RowsNeeded::of(
                    &line.iter().map(|it| (size(it), it.error())).collect::<Vec<_>>(),
                    target.error(),
                )
            };
            let lines = self.group(cells, &[self.methods]);
            let needs = lines.iter().filter_map(|line| Some((line[0], need(line)?))).collect();
            target.error().is_finite().then_some(Efficiency { target, needs })
        });
        efficiencies.collect()
    }

    /// All that is known of a cell, for hovering.
    pub fn tip(&self, cell: &Cell) -> String {
        let counts = cell.counts;
        let mut lines = vec![self.label(cell), self.condition(cell)];
        lines.push(format!(
            "{} {}: {} {}",
            self.estimator(),
            self.metric(),
            cell.shown(),
            cell.shown_interval()
        ));
        let counts = [
            (counts.ok, "ok"),
            (counts.diverged, "diverged"),
            (counts.failed, "failed"),
            (counts.pending, "missing"),
        ];
        let counts: Vec<_> =
            counts.iter().filter(|it| it.0 > 0).map(|(n, word)| format!("{n} {word}")).collect();
        lines.push(format!("seeds: {}", counts.join(", ")));
        lines.extend(cell.prior_error.map(|error| format!("the prior alone: {}", rounded(error))));
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }
}

/// Something that a searched architecture may have.
#[derive(Clone, Copy)]
pub enum Feature {
    Input(&'static str),
    /// The prior, alone or joined to x.
    PhysicalInput,
    Operation(&'static str),
    HiddenNode,
    Collapse,
}

impl Details {
    /// How many of a cell's searches have `feature`, and how many it has.
    pub fn frequency(&self, cell: &Cell, feature: Feature) -> Option<(usize, usize)> {
        let has = |trial: &&Trial| {
            let mut edges = self.edges(trial).iter();
            match feature {
                Feature::Input(name) => edges.any(|edge| edge.source == name),
                Feature::PhysicalInput => edges.any(|edge| matches!(&*edge.source, "prior" | "both")),
                Feature::Operation(name) => edges.any(|edge| edge.operation == name),
                Feature::HiddenNode => trial.collapsed == Some(false),
                Feature::Collapse => trial.collapsed == Some(true),
            }
        };
        let searches = self.searched(cell).count();
        (searches > 0).then(|| (self.searched(cell).filter(has).count(), searches))
    }
}

/// Each distinct item with its count: the most frequent first, and among equals the earliest.
pub fn tally<'a>(items: impl IntoIterator<Item = &'a str>) -> Vec<(&'a str, usize)> {
    let mut counts = std::collections::HashMap::new();
    for (position, item) in items.into_iter().enumerate() {
        counts.entry(item).or_insert((0, position)).0 += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, (count, first))| (std::cmp::Reverse(count), first));
    counts.into_iter().map(|(item, (count, _))| (item, count)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_need_is_where_the_error_stays_under_the_target() {
        let errors = [(16.0, 1.5), (32.0, 4.0), (128.0, 1.0)];
        let need = |target| RowsNeeded::of(&errors, target).unwrap().to_string();
        assert_eq!([5.0, 2.0, 1.0, 0.5].map(need), ["≤ 16", "64", "128", "> 128"]);
        assert_eq!(RowsNeeded::of(&[(16.0, f64::INFINITY), (32.0, 1.0)], 2.0), Some(RowsNeeded::About(32.0)));
    }
}
