//! Where the formula fails: its error against each input that matters, and the learnt correction.

use physweep_records::{Explanation, InputEffect};

use super::{Context, Figure, thinned};
use crate::draw::{Drawing, LegendEntry, Marker, Panel, Pen, SOFT, Scale, sheet, wrapped};
use crate::number::{numbered, percent, rounded};
use crate::study::{Cell, Role};

const MOST_SETTINGS: usize = 3;
const MOST_OUTPUTS: usize = 4;
const MOST_INPUTS: usize = 6;
const MOST_POINTS: usize = 300;
const TITLE: &str = "Where the formula fails";
const ERROR: Pen = Pen::plain("#8a8a8a", 0.0);
const CORRECTION: Pen = Pen::plain("#0072b2", 2.0);
const BAND: Pen = Pen::plain("#d6e8f3", 10.0);

/// The figure of the best method that learns a correction, at the largest training size.
pub fn of_best_method(context: &Context) -> Vec<Figure> {
    let (study, details) = (context.study, context.details);
    let explained = context.cells(|cell| cell.role.has_physics() && !details.explanations(cell).is_empty());
    let rank = |cell: &Cell| (cell.role != Role::Blend, cell.error());
    let best = study.at_largest_size(explained).into_iter().filter_map(|cells| {
        cells.into_iter().reduce(|best, cell| if rank(cell) < rank(best) { cell } else { best })
    });
    let best: Vec<&Cell> = best.collect();
    let shown = thinned(&best, MOST_SETTINGS);
    let figure = |(index, cell): (usize, &&&Cell)| {
        let mut figure = of_model(details.explanations(cell));
        figure.name = numbered(&figure.name, index, shown.len());
        figure.caption = format!(
            "{}, first seed. {}",
            context.heading(cell).trim_end().replace('\n', ", "),
            figure.caption
        );
        figure
    };
    shown.iter().enumerate().map(figure).collect()
}

pub fn of_model(explanations: &[Explanation]) -> Figure {
    let shown = &explanations[..explanations.len().min(MOST_OUTPUTS)];
    let panels: Vec<Drawing> = shown.iter().flat_map(panels).collect();
    let mut keys = vec![
        LegendEntry::new("training row", ERROR.marked(Marker::Circle)),
        LegendEntry::new("learnt correction", CORRECTION),
    ];
    let curves = shown.iter().flat_map(|it| &it.inputs).flat_map(|it| &it.curve);
    keys.extend(curves.filter_map(|it| it.margin).next().map(|_| LegendEntry::new("90% band", BAND)));
    Figure {
        name: "correction".into(),
        page: 0,
        title: TITLE.into(),
        caption: "The formula's error against each input that matters, the most important first.".into(),
        drawing: sheet(&keys, &panels, if panels.len() == 4 { 2 } else { 3 }),
    }
}

fn panels(explanation: &Explanation) -> Vec<Drawing> {
    let Explanation { output, inputs, .. } = explanation;
    if inputs.is_empty() {
        let text = format!(
            "The correction of {output} depends on no input. Its mean is {}.",
            rounded(explanation.offset)
        );
        return vec![Drawing::titled(&wrapped(&text, 260.0), 270.0, 0.0).0];
    }
    let inputs = &inputs[..inputs.len().min(MOST_INPUTS)];
    let formula = if explanation.is_fitted { "fitted formula" } else { "formula" };
    let label = match explanation.is_logarithmic {
        true => format!("ln({output} / {formula})"),
        false => format!("{output} − {formula}"),
    };
    let curves = || inputs.iter().flat_map(|it| &it.curve);
    let errors = inputs.iter().flat_map(|it| &it.points).map(|point| point[1]);
    let known: Vec<f64> = errors.chain(curves().map(|it| it.mean)).chain([0.0]).collect();
    let ends = curves().filter_map(|it| Some([it.mean - it.margin?, it.mean + it.margin?]));
    let y = Scale::around(&label, &known, &ends.flatten().collect::<Vec<_>>());
    inputs.iter().map(|input| panel(input, &y)).collect()
}

fn panel(input: &InputEffect, y: &Scale) -> Drawing {
    let InputEffect { name, levels, .. } = input;
    let points: Vec<_> = input.points.iter().filter(|point| point[0].is_finite()).collect();
    let curve: Vec<_> = input.curve.iter().filter(|it| it.at.is_finite()).collect();
    let x = match levels.is_empty() {
        true => Scale::linear(name, points.iter().map(|it| it[0]).chain(curve.iter().map(|it| it.at))),
        false => Scale::of_names(name, levels.iter().cloned()),
    };
    let place =
        |at: f64| format!("{name} = {}", levels.get(at as usize).cloned().unwrap_or_else(|| rounded(at)));
    let title = format!("{} of the correction's variance", percent(input.importance));
    let mut panel = Panel::new(&title, &x, y, (230.0, 170.0));
    panel.rule((f64::MIN, 0.0), (f64::MAX, 0.0), Pen::plain(SOFT, 0.8));

    // A level's correction is a level stroke, since nothing lies between two levels.
    let stretches: Vec<Vec<(f64, f64, Option<f64>)>> = match levels.is_empty() {
        true => vec![curve.iter().map(|it| (it.at, it.mean, it.margin)).collect()],
        false => {
            curve.iter().map(|it| [-0.4, 0.4].map(|side| (it.at + side, it.mean, it.margin)).into()).collect()
        }
    };
    for stretch in &stretches {
        let span =
            |&(at, mean, margin): &(f64, f64, Option<f64>)| Some((at, (mean - margin?, mean + margin?)));
        panel.band(&stretch.iter().filter_map(span).collect::<Vec<_>>(), CORRECTION.colour, 1);
    }
    for (index, &&&[at, error]) in thinned(&points, MOST_POINTS).iter().enumerate() {
        let spread = if levels.is_empty() { 0.0 } else { 0.6 * ((index as f64 * 0.618).fract() - 0.5) };
        panel.point((at + spread, error), ERROR, &format!("{}\nerror {}", place(at), rounded(error)));
    }
    for stretch in &stretches {
        panel.line(&stretch.iter().map(|it| (it.0, it.1)).collect::<Vec<_>>(), CORRECTION);
    }
    for it in curve {
        let margin = it.margin.map_or(String::new(), |margin| format!(" ± {}", rounded(margin)));
        panel.hover((it.at, it.mean), &format!("{}\ncorrection {}{margin}", place(it.at), rounded(it.mean)));
    }
    panel.finish()
}
