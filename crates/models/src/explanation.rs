//! What a model learnt, in words.

use std::fmt::Write;

use physweep_records::Explanation;

use crate::Trained;

/// A model file has means of at least this many neighbouring rows, in place of the rows themselves.
const ROWS_A_POINT: usize = 3;

/// Replaces the training rows in an explanation by means, so that sharing a model does not share them.
pub(crate) fn aggregate(explanation: &mut Explanation) {
    for input in &mut explanation.inputs {
        input.points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let runs = input.points.chunk_by(|a, b| input.levels.is_empty() || a[0] == b[0]);
        let mean = |rows: &[[f64; 2]]| {
            [0, 1].map(|at| rows.iter().map(|row| row[at]).sum::<f64>() / rows.len() as f64)
        };
        input.points = runs.flat_map(|run| run.chunks_exact(ROWS_A_POINT)).map(mean).collect();
    }
}

impl Trained {
    /// The fitted parameters, the size of the correction and the inputs that it depends on.
    pub fn explain(&self) -> String {
        let description = &self.description;
        let mut text = format!("`{}`, fitted to {} rows\n", description.method, description.train_rows);
        let mut line = |line: String| _ = writeln!(text, "{line}");
        description.warning.iter().for_each(|warning| line(format!("Warning: {warning}")));
        let parameters = self.parameters();
        if !parameters.is_empty() {
            line("\nFitted parameters".into());
            parameters.iter().for_each(|estimate| line(format!("  {estimate}")));
        }
        if let Some(definition) =
            description.equations.as_ref().filter(|_| !description.preparation.without_physics)
        {
            line("\nThe equations as they were given".into());
            definition
                .equations
                .iter()
                .for_each(|(state, formula)| line(format!("  d({state})/dt = {formula}")));
        }
        for (at, explanation) in self.explanations().iter().enumerate() {
            let mut formula = description
                .table
                .iter()
                .map(|table| table.priors[at].split_whitespace().collect::<Vec<_>>().join(" "));
            line(format!(
                "\n{} = {} + correction",
                explanation.output,
                formula.next_back().unwrap_or("prior".into())
            ));
            describe(explanation).into_iter().for_each(|sentence| line(format!("  {sentence}")));
        }
        if description.format == 1 {
            line("\nThis file has no record of its correction. Export the model again to get one.".into());
        }
        description.choice.iter().for_each(|choice| line(format!("\nThe method chose: {choice}")));
        text
    }
}

fn describe(explanation: &Explanation) -> Vec<String> {
    let Explanation { error, offset, variation, .. } = *explanation;
    let parameters = if explanation.is_fitted { "fitted" } else { "given" };
    let scale = if explanation.is_logarithmic { ", in natural logarithms" } else { "" };
    let mut sentences = vec![format!(
        "With its {parameters} parameters, the formula's error on the training rows is {} (root mean square{scale}).",
        three_digits(error)
    )];
    let is_constant = explanation.inputs.iter().all(|input| input.importance == 0.0);
    if is_constant && offset.abs() <= 1e-6 * error {
        sentences.push("The model adds no correction to it.".into());
    } else if is_constant {
        sentences.push(format!("The correction is a constant offset of {}.", three_digits(offset)));
    } else {
        let (offset, variation) = (three_digits(offset), three_digits(variation));
        sentences.push(format!(
            "The correction is an offset of {offset}, and a part that varies by {variation}, with:"
        ));
        sentences.extend(
            explanation
                .inputs
                .iter()
                .map(|input| format!("  {:3.0}%  {}", 100.0 * input.importance, input.name)),
        );
    }
    sentences
}

fn three_digits(number: f64) -> String {
    let rounded = format!("{number:.2e}");
    rounded
        .parse()
        .ok()
        .filter(|it: &f64| *it == 0.0 || (1e-4..1e6).contains(&it.abs()))
        .map_or(rounded, |it| it.to_string())
}
