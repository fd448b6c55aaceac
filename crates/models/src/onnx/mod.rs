//! A network as an ONNX model: `inputs` and `prior` go in, and `prediction` comes out.
//!
//! As in `predict`, preprocessing is in double precision and the layers in single.

mod builder;
mod formula;
mod preparation;
mod proto;

use std::collections::BTreeMap;

use physweep_compute::ComputeError;
use physweep_compute::kernel::{Activation, Weights};
use physweep_compute::net::{Input, InputColumns, Network, Operand, Operation};
use physweep_compute::pipeline::Preparation;
use physweep_compute::task::table::Derivation;
use physweep_compute::task::{ColumnKind, Physics, Task};
use prost::Message;

use self::builder::Builder;
use self::proto::{DOUBLE, FLOAT, OperatorSet, Property, ValueInfo};

const PRODUCER: &str = "physweep";
const INPUTS: &str = "inputs";
const PRIOR: &str = "prior";
const PREDICTION: &str = "prediction";
/// These versions are those of ONNX 1.12, which every maintained runtime reads.
const IR_VERSION: i64 = 8;
const OPERATOR_SET: i64 = 17;

pub fn encode(
    network: &Network,
    preparation: &Preparation,
    derivation: &Derivation,
) -> Result<Vec<u8>, ComputeError> {
    let task = &*preparation.learner_task;
    let mut export = Export { builder: Builder::default(), network, task };
    export.prediction()?;
    preparation::wrap(&mut export.builder, derivation, preparation);
    let (mut graph, schema) = (export.builder.0, task.schema());
    graph.name = PRODUCER.into();
    graph.node.last_mut().expect("the prediction is a node").output = PREDICTION.into();
    graph.input =
        vec![ValueInfo::rows(INPUTS, derivation.sources.len()), ValueInfo::rows(PRIOR, schema.outputs.len())];
    graph.output = vec![ValueInfo::rows(PREDICTION, schema.outputs.len())];
    let listing =
        |key: &str, names: serde_json::Value| Property { key: key.into(), value: names.to_string() };
    let levels = schema.columns.iter().zip(task.column_kinds()).filter_map(|(column, kind)| match kind {
        ColumnKind::Category(levels) => Some((&column.name, levels.clone())),
        _ => None,
    });
    let model = proto::Model {
        ir_version: IR_VERSION,
        producer_name: PRODUCER.into(),
        producer_version: env!("CARGO_PKG_VERSION").into(),
        graph,
        opset_import: OperatorSet { version: OPERATOR_SET },
        metadata_props: vec![
            listing("inputs", derivation.sources.clone().into()),
            listing("outputs", schema.outputs.iter().map(|output| output.name.as_str()).collect()),
            listing("categories", levels.collect()),
        ],
    };
    Ok(model.encode_to_vec())
}

pub fn is_ours(bytes: &[u8]) -> bool {
    proto::Model::decode(bytes).is_ok_and(|model| model.producer_name == PRODUCER)
}

struct Export<'a> {
    builder: Builder,
    network: &'a Network,
    task: &'a dyn Task,
}

impl Export<'_> {
    fn prediction(&mut self) -> Result<String, ComputeError> {
        let Network { inputs, graph, units } = self.network;
        let mut states: Vec<String> = inputs.iter().map(|input| self.input(input)).collect();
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
        Ok(if units.from_prior { self.builder.apply("Add", &[&centred, PRIOR]) } else { centred })
    }

    fn input(&mut self, input: &Input) -> String {
        let (builder, visible) = (&mut self.builder, 0..self.task.schema().inputs);
        let mut columns = match input.source {
            InputColumns::X => builder.columns(INPUTS, visible),
            InputColumns::Prior => PRIOR.into(),
            InputColumns::Both => {
                let x = builder.columns(INPUTS, visible);
                builder.side_by_side(&[&x, PRIOR])
            }
            InputColumns::Column(column) => builder.columns(INPUTS, column..column + 1),
        };
        if let Some(map) = &input.map {
            let (centred, matrix) = (builder.with_row("Sub", &columns, map.centre()), map.matrix());
            let matrix = builder.doubles(&[matrix.height(), matrix.width()], matrix.values());
            columns = builder.apply("MatMul", &[&centred, &matrix]);
        }
        builder.cast(&columns, FLOAT)
    }

    fn operation(&mut self, operation: &Operation, source: &str) -> Result<String, ComputeError> {
        let Some(weights) = operation.weights() else { return Ok(source.into()) };
        let layer = self.layer(weights, source);
        match operation {
            Operation::Skip | Operation::Linear(_) => Ok(layer),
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
        let formulas = self.task.physics().and_then(Physics::formulas);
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
            let departures = builder.apply("Sub", &[&outputs, PRIOR]);
            outputs = builder.with_row("Div", &departures, &units.scale);
        }
        Ok(builder.cast(&outputs, FLOAT))
    }
}
