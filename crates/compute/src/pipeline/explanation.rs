//! What a model learnt to add to its formula, input by input.

use std::cell::OnceCell;

use physweep_records::{Correction, Estimate, Explanation, InputEffect};

use super::Predictor;
use crate::Result;
use crate::data::rows::{Inputs, Matrix, Rows};
use crate::linalg::{dot, highest, mean, mean_square};
use crate::seed::Stream;
use crate::task::{ColumnKind, Task};

const MOST_OUTPUTS: usize = 8;
/// Importance is measured on this many rows, and for this many inputs of a wide table.
const PERMUTED_ROWS: usize = 64;
const MOST_PERMUTED: usize = 48;
const MOST_SHOWN: usize = 6;
const LEAST_IMPORTANCE: f64 = 0.02;
const MOST_POINTS: usize = 256;
/// A curve has this many knots, each a mean over this many neighbouring rows.
const KNOTS: usize = 16;
const NEIGHBOURS: usize = 9;
/// The standard deviations that hold 90% of a normal distribution.
const NINETY_PERCENT: f64 = 1.645;

/// A number or a category, with all the columns that stand for it. The first holds its value.
struct Input {
    columns: Vec<usize>,
    levels: Vec<String>,
}

/// The formula that a model corrects: the task's prior, with the fitted parameters if there are any.
#[derive(Clone, Copy)]
pub struct CorrectedFormula<'a> {
    pub task: &'a dyn Task,
    pub fitted: &'a [Estimate],
}

impl Predictor {
    /// An explanation for each of the first outputs, still without its points.
    pub fn explain(&self, train: &Rows, fitted: &[Estimate]) -> Result<Vec<Explanation>> {
        let (formula, rows) = (CorrectedFormula { task: self.task(), fitted }, evenly(train, MOST_POINTS));
        let x = evenly(&rows, PERMUTED_ROWS).inputs.x;
        let (errors, unmoved) =
            (formula.errors(&rows.inputs, &rows.y), self.corrections(formula, x.clone())?.0);
        let inputs = likeliest(inputs_of(self.task()), &x, &unmoved);

        let mut donors: Vec<usize> = (0..x.height()).collect();
        Stream::new(0, "importance", 0).shuffle(&mut donors);
        let moves: Vec<_> = donors.into_iter().enumerate().collect();
        let permute = |input: &Input| Ok(self.corrections(formula, moved(&x, input, &moves))?.0);
        let permuted = inputs.iter().map(permute).collect::<Result<Vec<Matrix>>>()?;

        let corrections = self.corrections(formula, rows.inputs.x.clone())?.0;
        let curves = vec![OnceCell::new(); inputs.len()];
        let explain = |output: usize| {
            let change = |permuted: &Matrix| {
                let changes =
                    permuted.column(output).zip(unmoved.column(output)).map(|(a, b)| (a - b) * (a - b));
                changes.filter(|square| square.is_finite()).sum::<f64>()
            };
            let changes: Vec<f64> = permuted.iter().map(change).collect();
            let column = |of: &Matrix| of.column(output).collect::<Vec<_>>();
            let (offset, error) = (mean(&column(&corrections)), mean_square(&column(&errors)).sqrt());
            let variation = mean_square(&column(&corrections.map(|it| it - offset))).sqrt();
            // A constant correction depends on nothing, though rounding makes it seem to.
            let total = if variation > 1e-6 * error { changes.iter().sum::<f64>() } else { f64::INFINITY };
            let mut shown = highest(&changes, MOST_SHOWN);
            shown.retain(|&at| total.is_infinite() || changes[at] >= LEAST_IMPORTANCE * total);
            let effect = |at: usize| {
                let curves = curves[at].get_or_init(|| self.curves(formula, &rows.inputs.x, &inputs[at]));
                Ok(InputEffect {
                    name: self.task().schema().columns[inputs[at].columns[0]].name.clone(),
                    importance: changes[at] / total.max(f64::MIN_POSITIVE),
                    levels: inputs[at].levels.clone(),
                    points: Vec::new(),
                    curve: curves.as_ref().map_err(Clone::clone)?[output].clone(),
                })
            };
            Ok(Explanation {
                output: self.task().schema().outputs[output].name.clone(),
                is_fitted: formula.values().is_some(),
                is_logarithmic: self.task().logarithmic().is_some(),
                inputs: shown.into_iter().map(effect).collect::<Result<_>>()?,
                error,
                offset,
                variation,
            })
        };
        (0..train.y.width().min(MOST_OUTPUTS)).map(explain).collect()
    }

    /// The corrections for rows of `x`, and those rows with their predictions.
    fn corrections(&self, formula: CorrectedFormula, x: Matrix) -> Result<(Matrix, Inputs, Matrix)> {
        let inputs = self.task().inputs(x)?;
        let predicted = self.predict(&inputs)?;
        Ok((formula.errors(&inputs, &predicted), inputs, predicted))
    }

    /// One for each explained output.
    ///
    /// Each knot's value is given to the rows nearest to it in that input. Unlike a plot of partial
    /// dependence, this asks the model only about rows like those that it has seen.
    fn curves(&self, formula: CorrectedFormula, x: &Matrix, input: &Input) -> Result<Vec<Vec<Correction>>> {
        let value = |row: usize| x.row(row)[input.columns[0]];
        let mut order: Vec<usize> = (0..x.height()).filter(|&row| !value(row).is_nan()).collect();
        order.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
        let runs: Vec<&[usize]> = order.chunk_by(|&a, &b| value(a) == value(b)).collect();
        let knots = if input.levels.is_empty() { KNOTS.min(runs.len()) } else { runs.len() };
        let neighbours = |knot: usize| {
            let at = knot * (runs.len() - 1) / (knots - 1).max(1);
            let (run, start) = (runs[at], runs[..at].iter().map(|run| run.len()).sum::<usize>());
            let reach = if input.levels.is_empty() { NEIGHBOURS.saturating_sub(run.len()) / 2 } else { 0 };
            let near = &order[start.saturating_sub(reach)..order.len().min(start + run.len() + reach)];
            near.iter().step_by(near.len().div_ceil(2 * NEIGHBOURS)).map(|&row| (row, run[0])).collect()
        };
        let moves: Vec<Vec<(usize, usize)>> = (0..knots).map(neighbours).collect();
        let (corrections, inputs, predicted) = self.corrections(formula, moved(x, input, &moves.concat()))?;
        let upper = self.intervals(&inputs, &predicted, 0.9)?.map(|it| formula.errors(&inputs, &it.upper));

        let knot = |output: usize, moves: &[(usize, usize)], rows: Vec<usize>| {
            let own: Vec<f64> = rows.iter().map(|&row| corrections.row(row)[output]).collect();
            let middle = mean(&own);
            // The errors scatter about the mean through the other inputs too.
            let margin = upper.as_ref().map(|upper| {
                let square = |(&row, own): (&usize, &f64)| {
                    let parts = [upper.row(row)[output] - own, NINETY_PERCENT * (own - middle)];
                    dot(&parts, &parts)
                };
                mean(&rows.iter().zip(&own).map(square).collect::<Vec<_>>()).sqrt()
            });
            Correction { at: value(moves[0].1), mean: middle, margin: margin.filter(|it| it.is_finite()) }
        };
        let curve = |output: usize| {
            let mut rows = 0..;
            let curve =
                moves.iter().map(|moves| knot(output, moves, rows.by_ref().take(moves.len()).collect()));
            let curve: Vec<_> = curve.filter(|knot| knot.mean.is_finite()).collect();
            if knots < runs.len() { smoothed(&curve) } else { curve }
        };
        Ok((0..corrections.width().min(MOST_OUTPUTS)).map(curve).collect())
    }
}

impl CorrectedFormula<'_> {
    /// Adds its errors on the training rows. That needs no model, so stored explanations go without.
    pub fn add_points(self, train: &Rows, explanations: &mut [Explanation]) {
        let rows = evenly(train, MOST_POINTS);
        let errors = self.errors(&rows.inputs, &rows.y);
        for (output, explanation) in explanations.iter_mut().enumerate() {
            for effect in &mut explanation.inputs {
                let Some(column) = self.task.schema().columns.iter().position(|it| it.name == effect.name)
                else {
                    continue;
                };
                let points = rows.inputs.x.column(column).zip(errors.column(output)).map(<[f64; 2]>::from);
                effect.points = points.filter(|point| point.iter().all(|it| it.is_finite())).collect();
            }
        }
    }

    fn values(self) -> Option<Vec<f64>> {
        let is_whole = self.task.calibration()?.parameters().len() == self.fitted.len();
        is_whole.then(|| self.fitted.iter().map(|estimate| estimate.value).collect())
    }

    /// By how much `outputs` exceed it. On a logarithmic scale, a formula of zero counts as none.
    fn errors(self, inputs: &Inputs, outputs: &Matrix) -> Matrix {
        let fitted =
            self.task.calibration().zip(self.values()).map(|(it, values)| it.priors_with(&values, &inputs.x));
        let formula = fitted.unwrap_or_else(|| inputs.prior.clone());
        match self.task.logarithmic() {
            Some(_) => outputs
                .zip_with(&formula, |it, formula| libm::log(if formula == 0.0 { it } else { it / formula })),
            None => outputs.zip_with(&formula, |it, formula| it - formula),
        }
    }
}

/// Moves each knot halfway to the line between its neighbours, since a mean of a few rows is noisy.
fn smoothed(curve: &[Correction]) -> Vec<Correction> {
    let mut smooth = curve.to_vec();
    for (at, three) in curve.windows(3).enumerate() {
        let [before, knot, after] = [&three[0], &three[1], &three[2]];
        let share = (knot.at - before.at) / (after.at - before.at);
        let blend = |before: f64, own: f64, after: f64| (own + before + share * (after - before)) / 2.0;
        smooth[at + 1].mean = blend(before.mean, knot.mean, after.mean);
        if let [Some(before), Some(own), Some(after)] = [before.margin, knot.margin, after.margin] {
            smooth[at + 1].margin = Some(blend(before, own, after));
        }
    }
    smooth
}

fn evenly(rows: &Rows, most: usize) -> Rows {
    let count = most.min(rows.len());
    rows.select(&(0..count).map(|at| at * rows.len() / count).collect::<Vec<_>>())
}

fn inputs_of(task: &dyn Task) -> Vec<Input> {
    let (kinds, schema) = (task.column_kinds(), task.schema());
    let mut inputs: Vec<Input> =
        (0..schema.columns.len()).map(|at| Input { columns: vec![at], levels: Vec::new() }).collect();
    let mut is_input: Vec<bool> = (0..inputs.len()).map(|at| at < schema.inputs).collect();
    for (at, kind) in kinds.iter().enumerate() {
        match kind {
            ColumnKind::IsEmpty { column } | ColumnKind::IsLevel { column, .. } => {
                inputs[*column].columns.push(at);
                is_input[at] = false;
            }
            ColumnKind::Category(levels) => (inputs[at].levels, is_input[at]) = (levels.clone(), true),
            _ => {}
        }
    }
    inputs.into_iter().filter(|input| is_input[input.columns[0]]).collect()
}

/// All the inputs or, of a wide table, those most correlated with the first output's correction.
fn likeliest(inputs: Vec<Input>, x: &Matrix, corrections: &Matrix) -> Vec<Input> {
    let centred = |values: Vec<f64>| {
        let middle = mean(&values);
        values.into_iter().map(|value| value - middle).collect::<Vec<_>>()
    };
    let target = centred(corrections.column(0).collect());
    let correlation = |input: &Input| {
        let values = centred(x.column(input.columns[0]).collect());
        (dot(&values, &target).abs() / mean_square(&values).sqrt()).max(0.0)
    };
    let chosen = highest(&inputs.iter().map(correlation).collect::<Vec<_>>(), MOST_PERMUTED);
    inputs.into_iter().enumerate().filter(|(at, _)| chosen.contains(at)).map(|(_, input)| input).collect()
}

/// For each pair, the first row with the second's value of `input`.
fn moved(x: &Matrix, input: &Input, pairs: &[(usize, usize)]) -> Matrix {
    let mut moved = x.select(&pairs.iter().map(|pair| pair.0).collect::<Vec<_>>());
    for (row, &(_, donor)) in pairs.iter().enumerate() {
        input.columns.iter().for_each(|&column| moved.row_mut(row)[column] = x.row(donor)[column]);
    }
    moved
}
