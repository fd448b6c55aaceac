//! The ONNX nodes of a network, which read rows as its learner saw them.

use std::collections::BTreeMap;

use physweep_compute::ComputeError;
use physweep_compute::kernel::{Activation, Weights};
use physweep_compute::net::{Input, InputColumns, InputTransform, Network, Operand, Operation};
use physweep_compute::task::Task;

use super::builder::Builder;
use super::proto::{DOUBLE, FLOAT};
use super::{INPUTS, PRIOR};

/// The last node is the prediction.
pub fn graph_of(network: &Network, task: &dyn Task) -> Result<Builder, ComputeError> {
    let mut export = Export { builder: Builder::default(), network, task, prior: PRIOR.into() };
    export.fit_prior()?;
    export.prediction()?;
    Ok(export.builder)
}

struct Export<'a> {
    builder: Builder,
    network: &'a Network,
    task: &'a dyn Task,
    /// The name of the prior that the network corrects.
    prior: String,
}

impl Export<'_> {
    /// The model is fed the prior at the given parameters, and computes the one at the fitted ones itself.
    fn fit_prior(&mut self) -> Result<(), ComputeError> {
        let Some(units) = self.network.units.as_ref().filter(|units| !units.parameters.is_empty()) else {
            return Ok(());
        };
        let formula = units.prior_formula(self.task).ok_or_else(|| {
            ComputeError::new("the network corrects a prior with fitted parameters, which is no formula that ONNX could hold")
        })?;
        let fitted = self.builder.program(&formula, INPUTS);
        let is_finite = self.is_within(&fitted, f64::MAX);
        self.prior = self.builder.apply("Where", &[&is_finite, &fitted, PRIOR]);
        Ok(())
    }

    fn is_within(&mut self, values: &str, limit: f64) -> String {
        let sizes = self.builder.apply("Abs", &[values]);
        self.builder.with("LessOrEqual", &sizes, limit)
    }

    fn prediction(&mut self) -> Result<String, ComputeError> {
        let Network { inputs, graph, units } = self.network;
        let transform = |at: usize| units.as_ref()?.transforms.get(at);
        let mut states: Vec<String> =
            inputs.iter().enumerate().map(|(at, input)| self.input(input, transform(at))).collect();
        for target in graph.inputs..graph.widths.len() {
            // Edges that begin at one column are summed, and the sums stand side by side.
            let mut sums: BTreeMap<usize, String> = BTreeMap::new();
            for edge in graph.edges.iter().filter(|edge| edge.target == target) {
                let mut sum = self.operation(&edge.operation, &states[edge.source])?;
                if let Some(earlier) = sums.get(&edge.offset) {
                    sum = self.builder.apply("Add", &[earlier, &sum]);
                }
                sums.insert(edge.offset, sum);
            }
            states.push(self.builder.side_by_side(&sums.values().map(String::as_str).collect::<Vec<_>>()));
        }
        let output = self.builder.cast(&states[graph.output()], DOUBLE);
        let Some(units) = units else { return Ok(output) };
        let scaled = self.builder.with_row("Mul", &output, &units.scale);
        let centred = self.builder.with_row("Add", &scaled, &units.centre);
        Ok(if units.from_prior { self.builder.apply("Add", &[&centred, &self.prior]) } else { centred })
    }

    fn input(&mut self, input: &Input, transform: Option<&InputTransform>) -> String {
        let (builder, visible) = (&mut self.builder, 0..self.task.schema().inputs);
        let mut columns = match input.source {
            InputColumns::X => builder.columns(INPUTS, visible),
            InputColumns::Prior => self.prior.clone(),
            InputColumns::Both => {
                let x = builder.columns(INPUTS, visible);
                builder.side_by_side(&[&x, &self.prior])
            }
            InputColumns::Column(column) => builder.columns(INPUTS, column..column + 1),
        };
        if let Some(InputTransform { logarithmic, .. }) =
            transform.filter(|it| it.logarithmic.contains(&true))
        {
            let positive = builder.with("Max", &columns, InputTransform::LEAST_POSITIVE);
            let logarithms = builder.apply("Log", &[&positive]);
            let flags = builder.doubles(
                &[logarithmic.len()],
                &logarithmic.iter().map(|&it| it.into()).collect::<Vec<f64>>(),
            );
            let is_kept = builder.with("Less", &flags, 0.5);
            columns = builder.apply("Where", &[&is_kept, &columns, &logarithms]);
        }
        if let Some(map) = &input.map {
            let (centred, matrix) = (builder.with_row("Sub", &columns, map.centre()), map.matrix());
            let matrix = builder.doubles(&[matrix.height(), matrix.width()], matrix.values());
            columns = builder.apply("MatMul", &[&centred, &matrix]);
        }
        if let Some(InputTransform { limits, .. }) = transform.filter(|it| !it.limits.is_empty()) {
            for (end, operator) in ["Max", "Min"].into_iter().enumerate() {
                columns = builder.with_row(
                    operator,
                    &columns,
                    &limits.iter().map(|it| it[end]).collect::<Vec<_>>(),
                );
            }
        }
        builder.cast(&columns, FLOAT)
    }

    fn operation(&mut self, operation: &Operation, source: &str) -> Result<String, ComputeError> {
        if let &Operation::Weighted(weight) = operation {
            let weight = self.builder.floats(&[1], [weight]);
            return Ok(self.builder.apply("Mul", &[source, &weight]));
        }
        let Some(weights) = operation.weights() else { return Ok(source.into()) };
        let layer = self.layer(weights, source);
        match operation {
            Operation::Skip | Operation::Weighted(_) | Operation::Linear(_) => Ok(layer),
            Operation::Activated(_, activation) => Ok(self.activation(*activation, &layer)),
            Operation::Physics(_) => self.physics(&layer),
        }
    }

    fn layer(&mut self, weights: &Weights, source: &str) -> String {
        let (inputs, outputs) = (weights.inputs(), weights.outputs());
        let transposed = (0..inputs * outputs).map(|at| weights.row(at % outputs)[at / outputs]);
        let matrix = self.builder.floats(&[inputs, outputs], transposed);
        let bias = self.builder.floats(&[outputs], (0..outputs).map(|output| weights.bias(output)));
        let product = self.builder.apply("MatMul", &[source, &matrix]);
        self.builder.apply("Add", &[&product, &bias])
    }

    fn activation(&mut self, activation: Activation, layer: &str) -> String {
        let (operator, second) = match activation {
            Activation::Relu => return self.builder.apply("Relu", &[layer]),
            Activation::LeakyRelu => ("PRelu", self.builder.floats(&[1], [Activation::LEAK])),
            Activation::Silu => ("Mul", self.builder.apply("Sigmoid", &[layer])),
        };
        self.builder.apply(operator, &[layer, &second])
    }

    fn physics(&mut self, layer: &str) -> Result<String, ComputeError> {
        let formulas = match &self.network.units {
            Some(units) => units.formulas(self.task),
            None => self.task.physics().and_then(|physics| physics.formulas()),
        };
        let formulas = formulas
            .ok_or_else(|| ComputeError::new("the task's physics operation has no formulas to export"))?;
        let (builder, units) = (&mut self.builder, &self.network.units);
        let mut operands = builder.cast(layer, DOUBLE);
        if let Some(units) = units {
            let each = |value: fn(&Operand) -> f64| units.operands.iter().map(value).collect::<Vec<_>>();
            let change = builder.with_row("Mul", &operands, &each(|operand| operand.spread));
            let start = builder.program(&formulas.operands_of_prior, INPUTS);
            let size = builder.apply("Abs", &[&start]);
            let least = builder.with_row("Mul", &size, &each(|operand| -operand.fall.unwrap_or(0.0)));
            let least =
                builder.with_row("Add", &least, &each(|operand| operand.fall.map_or(f64::MIN, |_| 0.0)));
            let change = builder.apply("Max", &[&change, &least]);
            operands = builder.apply("Add", &[&start, &change]);
        }
        let variables = builder.side_by_side(&[INPUTS, &operands]);
        let mut outputs = builder.program(&formulas.outputs, &variables);
        if let Some(units) = units {
            let departures = builder.apply("Sub", &[&outputs, &self.prior]);
            outputs = builder.with_row("Div", &departures, &units.scale);
        }
        if let Some(largest) = units.as_ref().and_then(|units| units.largest_departure) {
            let raised = builder.with("Max", &outputs, (-largest).into());
            let (held, zero) = (builder.with("Min", &raised, largest.into()), builder.number(0.0));
            let is_finite = self.is_within(&outputs, f32::MAX.into());
            outputs = self.builder.apply("Where", &[&is_finite, &held, &zero]);
        }
        Ok(self.builder.cast(&outputs, FLOAT))
    }
}
