//! What the page leads with: which method wins where and by how much, and what is missing.

use crate::number::{counted, rounded};
use crate::stats::{self, Counts};
use crate::study::{Cell, Details, Ranking, Study, tally};

const MOST_VERDICTS: usize = 48;
const MOST_NAMED: usize = 3;

pub struct Answer {
    pub headline: String,
    pub support: Vec<String>,
    pub gaps: Vec<String>,
    pub baseline: String,
    pub verdicts: Vec<SettingOutcome>,
}

/// The outcome in one setting.
pub struct SettingOutcome {
    /// Its value on each axis that varies.
    pub setting: Vec<String>,
    pub method: usize,
    pub error: String,
    pub tied: String,
    pub margin: String,
    pub gain: String,
}

impl Answer {
    pub fn of(study: &Study, details: &Details) -> Self {
        let (labels, baseline) = (study.grid().values(study.methods), study.baseline(details));
        let rankings: Vec<Ranking> = study.settings().iter().map(|setting| Ranking::of(setting)).collect();
        let decided: Vec<(&Ranking, &Cell)> =
            rankings.iter().filter_map(|it| Some((it, it.winner()?))).collect();
        let wins = tally(decided.iter().map(|it| labels[study.method(it.1)].as_str()));
        let error = format!("{} {}", study.estimator(), study.about.schema.metric.name);
        let settings = counted(decided.len(), "setting");
        let mut support = Vec::new();
        let headline = match (&wins[..], &decided[..]) {
            ([], _) => "No method has a finite error yet".into(),
            (_, [(_, winner)]) if labels.len() == 1 => {
                format!("{} has a {error} of {}", labels[0], winner.shown())
            }
            _ if labels.len() == 1 => format!("{} in {settings}", labels[0]),
            (_, [(_, winner)]) => {
                format!("{} leads, with a {error} of {}", study.label(winner), winner.shown())
            }
            ([(label, _)], _) => format!("{label} leads in all {settings}, by {error}"),
            ([(label, count), rest @ ..], _) => {
                let others: Vec<_> =
                    rest.iter().take(MOST_NAMED).map(|(label, n)| format!("{label} in {n}")).collect();
                if rest[0].1 == *count {
                    format!("The lead is shared: {label} in {count} of {settings}, {}", others.join(", "))
                } else {
                    support.push(format!("Others lead too: {}.", others.join(", ")));
                    format!("{label} leads in {count} of {settings}, by {error}")
                }
            }
        };
        if let [(leader, count), rest @ ..] = &wins[..]
            && labels.len() > 1
            && rest.first().is_none_or(|second| second.1 < *count)
        {
            support.extend(of_leader(study, leader, &labels, baseline, &decided));
        }
        let shown = crate::figure::thinned(&decided, MOST_VERDICTS);
        if shown.len() < decided.len() {
            support
                .push(format!("Below are {} of the settings; tables/errors.csv has them all.", shown.len()));
        }
        let verdicts = shown
            .into_iter()
            .map(|(ranking, winner)| SettingOutcome::of(study, ranking, winner, baseline))
            .collect();
        Self { headline, support, gaps: gaps(study, details), baseline: labels[baseline].clone(), verdicts }
    }
}

/// How sure and how large the lead of the most frequent winner is.
fn of_leader(
    study: &Study,
    leader: &str,
    labels: &[String],
    baseline: usize,
    decided: &[(&Ranking, &Cell)],
) -> Vec<String> {
    let own = |cell: &&Cell| labels[study.method(cell)] == leader;
    let led = || decided.iter().filter(|it| own(&it.1));
    let untested = led().filter(|it| it.1.standing.untested || it.0.0.len() == 1).count();
    let tied = led().filter(|it| !it.1.standing.untested && it.0.tied().next().is_some()).count();
    let beaten =
        led().filter(|it| !it.1.standing.untested && !it.1.standing.best && it.0.0.len() > 1).count();
    let outcomes = [
        (led().count() - untested - tied - beaten, "is the only unbeaten method"),
        (tied, "ties with others"),
        (beaten, "has the lowest finite error but loses a comparison"),
        (untested, "has too few seeds or rivals for any test"),
    ];
    let outcomes = outcomes.iter().filter(|it| it.0 > 0).map(|(count, outcome)| match decided.len() {
        1 => outcome.to_string(),
        _ => format!("{outcome} in {count}"),
    });
    let place = if decided.len() > 1 { "Where it leads, " } else { "" };
    let mut sentences = vec![format!("{place}{leader} {}.", outcomes.collect::<Vec<_>>().join(", and "))];
    let gains = study.cells.iter().filter(own).filter_map(|cell| study.gain(cell, baseline));
    if let Some(gain) = stats::median(&stats::sorted(gains)).filter(|_| labels[baseline] != leader) {
        let typical = if decided.len() > 1 { " (the median over all settings)" } else { "" };
        sentences.push(format!("{} has {}× its error{typical}.", labels[baseline], rounded(gain)));
    }
    sentences
}

impl SettingOutcome {
    fn of(study: &Study, ranking: &Ranking, winner: &Cell, baseline: usize) -> Self {
        let times =
            |method| study.gain(winner, method).map_or("–".into(), |gain| format!("{}×", rounded(gain)));
        let tied: Vec<String> = ranking.tied().map(|cell| study.label(cell)).collect();
        Self {
            setting: study.conditions().iter().map(|&axis| study.grid().value(winner.place, axis)).collect(),
            method: study.method(winner),
            error: winner.shown(),
            tied: match tied.len() {
                _ if winner.standing.untested => "too few seeds to test".into(),
                0 => "–".into(),
                1..=6 => tied.join(", "),
                count => format!("{count} others"),
            },
            margin: ranking
                .rivals()
                .next()
                .map_or("–".into(), |it| format!("{} ({})", times(study.method(it)), study.label(it))),
            gain: times(baseline),
        }
    }
}

fn gaps(study: &Study, details: &Details) -> Vec<String> {
    let total: usize = study.cells.iter().map(|cell| cell.counts.total()).sum();
    let gap = |count: fn(&Counts) -> usize, what: &str| {
        let sum: usize = study.cells.iter().map(|cell| count(&cell.counts)).sum();
        let methods =
            study.group(study.cells.iter().filter(|cell| count(&cell.counts) > 0), &[study.methods]);
        let mut labels: Vec<_> = methods.iter().take(8).map(|cells| study.label(cells[0])).collect();
        labels.extend((methods.len() > labels.len()).then(|| "…".into()));
        (sum > 0).then(|| format!("{sum} of {total} runs ({}) {what}", labels.join(", ")))
    };
    let mut gaps = Vec::new();
    gaps.extend(gap(|it| it.pending, "are missing. Run the sweep again to finish them."));
    gaps.extend(gap(|it| it.diverged, "diverged. They rank worst."));
    gaps.extend(gap(|it| it.failed, "failed, and are left out. The next run tries them again."));
    let trials = study.cells.iter().flat_map(|cell| details.trials(cell));
    let failures = tally(trials.filter_map(|trial| trial.failure.as_deref()));
    gaps.extend(
        failures
            .iter()
            .take(5)
            .map(|(message, count)| format!("{} failed with: {message}", counted(*count, "trial"))),
    );
    gaps.extend(study.warnings.iter().cloned());
    gaps
}
