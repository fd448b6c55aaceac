//! How far one method is ahead of another, and whether the tests bear that out.

use physweep_records::Value;

use super::{Cell, Role, Study};
use crate::stats::{self, LEVEL};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Better,
    Worse,
    /// The gap could be chance.
    Unclear,
    /// There are too few seeds, or groups of test rows, for a test.
    Untested,
}

#[derive(Clone, Copy)]
pub struct Margin<'a> {
    pub other: &'a Cell,
    /// The own error over the other's.
    pub ratio: f64,
    pub verdict: Verdict,
    /// With Holm's correction.
    pub p: f64,
}

/// What to compare a cell with: the cell that differs from it in having this coordinate on this axis.
#[derive(Clone, Copy, PartialEq)]
pub struct Reference {
    pub axis: usize,
    pub coordinate: usize,
}

impl Study {
    /// A cell's margins over the other methods of its setting, and over itself without physics where the
    /// grid varies that. They are one family of tests.
    pub fn margins(&self, own: &Cell) -> Vec<Margin<'_>> {
        let methods = (0..self.grid().len(self.methods)).map(|method| self.reference(method));
        let others =
            methods.chain(self.physics_off()).filter_map(|reference| self.counterpart(own, reference));
        let others: Vec<&Cell> =
            others.filter(|other| other.place != own.place && other.estimate.is_some()).collect();
        let mut wilcoxon = self.wilcoxon.lock().expect("no comparison panics");
        let comparisons: Vec<_> =
            others.iter().map(|other| stats::compare(own.scored(), other.scored(), &mut wilcoxon)).collect();
        let adjusted = stats::holm(&comparisons);
        let margin = |(index, (other, comparison)): (usize, (_, &stats::Comparison))| {
            let other: &Cell = other;
            let ratio = if own.error() == other.error() { 1.0 } else { own.error() / other.error() };
            let p = adjusted.as_ref().map_or(1.0, |adjusted| adjusted[index]);
            // The test, the estimates and the tables' bold marks must all agree on who lost.
            let is_bold = |cell: &Cell| cell.standing.best && self.method(own) != self.method(other);
            let verdict = match comparison.worse {
                _ if adjusted.is_none() || comparison.pairs < stats::fewest_seeds(1) => Verdict::Untested,
                false if p <= LEVEL && ratio < 1.0 && !is_bold(other) => Verdict::Better,
                true if p <= LEVEL && ratio > 1.0 && !is_bold(own) => Verdict::Worse,
                _ => Verdict::Unclear,
            };
            Margin { other, ratio, verdict, p }
        };
        others.into_iter().zip(&comparisons).enumerate().map(margin).collect()
    }

    pub fn margin(&self, own: &Cell, reference: Reference) -> Option<Margin<'_>> {
        let other = self.counterpart(own, reference)?;
        self.margins(own).into_iter().find(|margin| margin.other.place == other.place)
    }

    pub fn reference(&self, method: usize) -> Reference {
        Reference { axis: self.methods, coordinate: method }
    }

    /// The stronger of the formula as given and as fitted, where these cells are.
    pub fn physics_alone(&self, cells: &[&Cell]) -> Option<Reference> {
        self.strongest(cells, |cell| cell.role.is_formula())
    }

    /// What stands for no physics beside these cells of one method: the same learner without it, or else
    /// the strongest other such learner, or else the strongest plain network.
    pub fn no_physics(&self, cells: &[&Cell]) -> Option<Reference> {
        let (own, kind) = (*cells.first()?, |cell: &Cell| &self.kinds[self.method(cell)]);
        let itself =
            |&off: &Reference| self.counterpart(own, off).is_some_and(|it| it.role == Role::Ablation);
        (self.physics_off().filter(itself))
            .or_else(|| self.strongest(cells, |cell| cell.role == Role::Ablation && kind(cell) == kind(own)))
            .or_else(|| self.strongest(cells, |cell| cell.role == Role::Ablation))
            .or_else(|| self.strongest(cells, |cell| cell.role == Role::Network))
    }

    /// Of the methods that `keep` accepts, the one that most often has their lowest error where these cells are.
    pub fn strongest(&self, cells: &[&Cell], keep: impl Fn(&Cell) -> bool) -> Option<Reference> {
        let mut wins = vec![0; self.grid().len(self.methods)];
        for cell in cells {
            let setting = (0..wins.len()).filter_map(|method| self.counterpart(cell, self.reference(method)));
            let kept = setting.filter(|cell| cell.estimate.is_some() && keep(cell));
            if let Some(lowest) = kept.min_by(|a, b| a.error().total_cmp(&b.error())) {
                wins[self.method(lowest)] += 1;
            }
        }
        let most = *wins.iter().max().filter(|&&most| most > 0)?;
        Some(self.reference(wins.iter().position(|&count| count == most)?))
    }

    /// False where the grid has switched the physics off for every method of the cell's setting.
    pub fn offers_physics(&self, cell: &Cell) -> bool {
        self.physics_off().is_none_or(|off| self.grid().coordinate(cell.place, off.axis) != off.coordinate)
    }

    fn physics_off(&self) -> Option<Reference> {
        let axis = self.axis("physics").filter(|&axis| self.grid().len(axis) > 1)?;
        let coordinate = self.grid().0[axis].values.iter().position(|value| *value == Value::Flag(false))?;
        Some(Reference { axis, coordinate })
    }

    fn counterpart(&self, cell: &Cell, Reference { axis, coordinate }: Reference) -> Option<&Cell> {
        self.find(self.grid().moved(cell.place, axis, coordinate))
    }
}
