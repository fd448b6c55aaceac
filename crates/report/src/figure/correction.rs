//! Where the formula fails: its error against each input that matters, and the learnt correction.

use physweep_records::{Column, Explanation, InputEffect, ReportOptions};

use super::{Context, Figure, Series, thinned};
use crate::draw::{Drawing, LegendEntry, Marker, Panel, Pen, SOFT, Scale, UNITS_PER_MM, clipped, legend};
use crate::number::{percent, rounded};
use crate::question::Question;

const MOST_SETTINGS: usize = 3;
const MOST_OUTPUTS: usize = 4;
const MOST_INPUTS: usize = 6;
const MOST_POINTS: usize = 300;
pub const TITLE: &str = "Where the formula fails";
const ERROR: Pen = Pen::plain("#8a8a8a", 0.0);
const CORRECTION: Pen = Pen::plain("#0072b2", 2.0);
const BAND: Pen = Pen::plain("#d6e8f3", 10.0);

/// The figure of the best method that learns a correction, at the largest training size.
pub fn of_best_method(context: &Context) -> Option<Figure> {
    let (study, details) = (context.study, context.details);
    let cells = study.explained(details);
    let cells = thinned(&cells, MOST_SETTINGS);
    let mut outputs = Vec::new();
    for cell in &cells {
        let heading = if cells.len() > 1 { context.heading(cell) + "\n" } else { String::new() };
        outputs.extend(details.explanations(cell).iter().take(MOST_OUTPUTS).map(|it| (heading.clone(), it)));
    }
    let whose = match cells[..] {
        [cell] => study.name(cell),
        _ => "the best method with physics".into(),
    };
    let caption = format!(
        "The formula's error on the first seed's training rows, at the largest size, against each input that \
         matters. The most important comes first. The line is the correction that {whose} learnt."
    );
    let name = |name: &str| study.column_name(&Column::new(name, ""));
    let figure = draw(&outputs, &caption, &name, (context.width, Series::TALLEST))?;
    Some(Figure { counts_every_method: true, ..figure })
}

/// One sheet, however high.
pub fn of_model(explanations: &[Explanation]) -> Drawing {
    let outputs: Vec<_> = explanations.iter().map(|it| (String::new(), it)).collect();
    let width = ReportOptions::TWO_COLUMNS * UNITS_PER_MM;
    let figure = draw(&outputs, "", &str::to_owned, (width, f64::INFINITY));
    figure.and_then(|mut it| it.sheets.pop()).unwrap_or_else(|| legend([], width))
}

/// Each output comes with the heading of its panels. `name` gives what to call a column.
fn draw(
    outputs: &[(String, &Explanation)],
    caption: &str,
    name: &dyn Fn(&str) -> String,
    sheet: (f64, f64),
) -> Option<Figure> {
    let inputs = || outputs.iter().flat_map(|it| &it.1.inputs);
    let keys = [
        inputs()
            .any(|it| !it.points.is_empty())
            .then(|| LegendEntry::new("training row", ERROR.marked(Marker::Circle))),
        inputs().next().map(|_| LegendEntry::new("learnt correction", CORRECTION)),
        inputs()
            .flat_map(|it| &it.curve)
            .find_map(|it| it.margin)
            .map(|_| LegendEntry::new("90% band", BAND)),
    ];
    let each = outputs.iter().map(|it| it.1.inputs.len().clamp(1, MOST_INPUTS)).max()?;
    Series {
        name: "correction",
        title: TITLE,
        caption,
        keys: &keys.into_iter().flatten().collect::<Vec<_>>(),
        question: Question::Physics,
        narrowest: 210.0,
        most: MOST_SETTINGS * MOST_OUTPUTS,
    }
    .draw_on(sheet, outputs, each, |(heading, output), width| panels(heading, output, name, width))
}

fn panels(
    heading: &str,
    explanation: &Explanation,
    name: &dyn Fn(&str) -> String,
    width: f64,
) -> Vec<Drawing> {
    let (output, inputs) = (name(&explanation.output), &explanation.inputs);
    if inputs.is_empty() {
        let mean = rounded(explanation.offset);
        let text = format!("{heading}The correction of {output} depends on no input. Its mean is {mean}.");
        return vec![Drawing::titled(&clipped(&text, width - 10.0, 10), width, 0.0).0];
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
    inputs.iter().map(|input| panel(heading, input, &name(&input.name), &y, width)).collect()
}

fn panel(heading: &str, input: &InputEffect, name: &str, y: &Scale, width: f64) -> Drawing {
    let levels = &input.levels;
    let points: Vec<_> = input.points.iter().filter(|point| point[0].is_finite()).collect();
    let curve: Vec<_> = input.curve.iter().filter(|it| it.at.is_finite()).collect();
    let x = match levels.is_empty() {
        true => Scale::of_inputs(
            name,
            &points.iter().map(|it| it[0]).chain(curve.iter().map(|it| it.at)).collect::<Vec<_>>(),
        ),
        false => Scale::of_names(name, levels.iter().cloned()),
    };
    let place =
        |at: f64| format!("{name} = {}", levels.get(at as usize).cloned().unwrap_or_else(|| rounded(at)));
    let title = format!("{heading}importance {}", percent(input.importance));
    let mut panel = Panel::chart(&title, &x, y, width);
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
