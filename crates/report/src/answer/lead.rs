//! The first answer: which method to use, by how much it beats the physics alone and no physics, and how
//! sure that is. It is about the largest training size, since users train on all the rows that they have.

use super::wording::{Margins, changes, listed, span};
use crate::number::{counted, exact, rounded};
use crate::stats;
use crate::study::{Cell, Margin, Ranking, Role, Study, Verdict, tally};

pub struct Lead {
    pub headline: String,
    pub support: Vec<String>,
}

/// The method that leads most often at the largest size.
pub struct Leader<'a> {
    /// Its cells there, and in how many of those it leads.
    pub cells: Vec<&'a Cell>,
    wins: usize,
    /// The settings there in which some method has a finite error.
    settings: usize,
}

impl<'a> Leader<'a> {
    pub fn of(study: &'a Study) -> Option<Self> {
        let scored = study.cells.iter().filter(|cell| cell.estimate.is_some() && study.offers_physics(cell));
        let finite = study
            .group(scored, &study.conditions())
            .into_iter()
            .filter(|it| Ranking::of(it).winner().is_some());
        let settings = study.at_largest_size(finite.flatten());
        let mut wins = vec![0; study.kinds.len()];
        settings
            .iter()
            .filter_map(|it| Ranking::of(it).winner())
            .for_each(|winner| wins[study.method(winner)] += 1);
        let most = *wins.iter().max().filter(|&&most| most > 0)?;
        let method = wins.iter().position(|&count| count == most)?;
        let cells = settings.iter().flatten().copied().filter(|cell| study.method(cell) == method).collect();
        Some(Self { cells, wins: most, settings: settings.len() })
    }
}

impl Lead {
    pub fn of(study: &Study) -> Self {
        let Some(leader) = Leader::of(study) else {
            return Self { headline: "No method has a finite error yet.".into(), support: Vec::new() };
        };
        let margins: Vec<Margin> = leader.cells.iter().flat_map(|cell| study.margins(cell)).collect();
        let support = [
            Some(own_error(study, &leader.cells)),
            against_physics(study, &leader.cells),
            against_no_physics(study, &leader.cells),
            with_fewer_rows(study, &leader.cells),
            Some(certainty(study, &margins)),
        ];
        Self {
            headline: headline(study, &leader, &margins),
            support: support.into_iter().flatten().collect(),
        }
    }
}

fn headline(study: &Study, leader: &Leader, margins: &[Margin]) -> String {
    let (name, Leader { wins, settings, .. }) = (study.name(leader.cells[0]), leader);
    let rivals: Vec<&Margin> = margins.iter().filter(|it| study.offers_physics(it.other)).collect();
    let scope = match study.axis("train_size").filter(|&axis| study.grid().len(axis) > 1) {
        Some(_) => " at the largest size",
        None => "",
    };
    let unbeaten: Vec<String> =
        rivals.iter().filter(|it| it.verdict != Verdict::Better).map(|it| study.name(it.other)).collect();
    let unbeaten: Vec<String> =
        tally(unbeaten.iter().map(String::as_str)).iter().map(|it| it.0.into()).collect();
    // The formula is a choice too, even where the sweep has no method for it.
    let trails_formula = study.physics_alone(&leader.cells).is_none()
        && leader.cells.iter().all(|cell| cell.prior_error.is_some_and(|prior| prior < cell.error()));
    let is_whole = rivals.len() == settings * (study.kinds.len() - 1);
    match rivals.iter().filter(|it| it.verdict != Verdict::Untested).count() {
        _ if study.kinds.len() == 1 => format!("{name} is the only method in this sweep."),
        _ if rivals.is_empty() => format!("Only {name} has results{scope}."),
        _ if wins == settings && trails_formula => {
            format!("{name} leads{scope}, but the physics alone has a lower error.")
        }
        _ if wins < settings => {
            format!("No method leads everywhere: {name} does in {wins} of {settings} settings{scope}.")
        }
        0 => format!("{name} has the lowest error{scope}, but that could be chance."),
        _ if !unbeaten.is_empty() => {
            format!("Use {name}: it leads{scope}, though it is not clearly ahead of {}.", listed(&unbeaten))
        }
        _ if is_whole => format!("Use {name}: it beats every other method{scope}."),
        _ => format!("Use {name}: it beats every other method that has results{scope}."),
    }
}

fn own_error(study: &Study, cells: &[&Cell]) -> String {
    let sizes = stats::sorted(cells.iter().filter_map(|cell| study.size(cell)));
    let rows = if sizes.is_empty() {
        String::new()
    } else {
        format!(" with {} training rows", span(sizes.into_iter().map(exact)))
    };
    let errors = span(stats::sorted(cells.iter().map(|cell| cell.error())).into_iter().map(rounded));
    let spread = match (cells, cells[0].interval) {
        ([_], Some((low, high))) => format!(" (95% interval: {} to {})", rounded(low), rounded(high)),
        ([_], None) => String::new(),
        _ => format!(" over {} settings", cells.len()),
    };
    format!("Its {} {}{rows} is {errors}{spread}.", study.estimator(), study.error_name())
}

fn against_physics(study: &Study, cells: &[&Cell]) -> Option<String> {
    let margins = |reference| Margins::of(study, cells, reference);
    match cells[0].role {
        Role::Formula => Some("It is the physics alone, with nothing fitted or learnt.".into()),
        Role::FittedFormula => {
            let given = study.strongest(cells, |cell| cell.role == Role::Formula).and_then(margins);
            let given =
                given.map(|it| format!(" Against {}, its error is {}", it.against(study), it.sentences()));
            Some(format!("It is the physics alone, with fitted parameters.{}", given.unwrap_or_default()))
        }
        _ => {
            if let Some(it) = study.physics_alone(cells).and_then(margins) {
                return Some(format!(
                    "Against the physics alone ({}), its error is {}",
                    it.against(study),
                    it.sentences()
                ));
            }
            let ratio = |cell: &&Cell| Some(cell.error() / cell.prior_error.filter(|it| it.is_normal())?);
            let size = changes(cells.iter().map(ratio).collect::<Option<Vec<_>>>()?);
            Some(format!(
                "Against the physics alone, its error is {size}. To test that gap, add the method prior."
            ))
        }
    }
}

fn against_no_physics(study: &Study, cells: &[&Cell]) -> Option<String> {
    if !cells[0].role.has_physics() {
        return Some("It uses no physics.".into());
    }
    let margins = Margins::of(study, cells, study.no_physics(cells)?)?;
    // The usual label of such a method would only repeat the sentence's own words.
    let which = Some(margins.against(study)).filter(|name| !name.eq_ignore_ascii_case("“no physics”"));
    let which = which.map_or(String::new(), |name| format!(" ({name})"));
    Some(format!("Against no physics{which}, its error is {}", margins.sentences()))
}

/// Who else leads at the smaller sizes.
fn with_fewer_rows(study: &Study, cells: &[&Cell]) -> Option<String> {
    let is_smaller = |cell: &&Cell| study.offers_physics(cell) && study.size(cell) < study.size(cells[0]);
    let settings = study.group(study.cells.iter().filter(is_smaller), &study.conditions());
    let winners = settings.iter().filter_map(|setting| Ranking::of(setting).winner());
    let others: Vec<String> =
        winners.filter(|it| study.method(it) != study.method(cells[0])).map(|it| study.name(it)).collect();
    let counts: Vec<String> = tally(others.iter().map(String::as_str))
        .iter()
        .map(|(name, count)| format!("{name} leads in {count}"))
        .collect();
    match settings.len() {
        _ if others.is_empty() => None,
        1 => Some(format!("With fewer rows, {} leads.", others[0])),
        all => Some(format!("Of the {all} settings with fewer rows, {}.", listed(&counts))),
    }
}

fn certainty(study: &Study, margins: &[Margin]) -> String {
    let seeds = counted(study.about.seeds, "seed");
    let unfinished: usize = study.cells.iter().map(|cell| cell.counts.failed + cell.counts.pending).sum();
    let lacking = if unfinished > 0 { ", of which some failed or are missing" } else { "" };
    match Some(stats::fewest_seeds(study.kinds.len() - 1)).filter(|&needed| needed > study.about.seeds) {
        _ if margins.is_empty() => format!("This rests on {seeds}{lacking}."),
        _ if margins.iter().any(|it| it.verdict != Verdict::Untested) => {
            format!(
                "This rests on {seeds}{lacking}, and on paired tests at 5% that allow for the number of methods."
            )
        }
        Some(needed) => {
            format!("This rests on {seeds}{lacking}. A test among these methods needs at least {needed}.")
        }
        None => {
            format!("This rests on {seeds}{lacking}, with too few results or groups of test rows for a test.")
        }
    }
}
