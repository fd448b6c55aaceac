//! Adds nodes and constants to an ONNX graph. Each call gives the name of its result.

use std::ops::Range;

use super::proto::{self, IntAttribute, Node, Tensor};

#[derive(Default)]
pub struct Builder(pub proto::Graph);

impl Builder {
    pub fn apply(&mut self, operator: &str, inputs: &[&str]) -> String {
        self.node(operator, inputs, None)
    }

    /// `input` combined with a number.
    pub fn with(&mut self, operator: &str, input: &str, number: f64) -> String {
        self.with_row(operator, input, &[number])
    }

    /// `input` combined with a number for each column.
    pub fn with_row(&mut self, operator: &str, input: &str, row: &[f64]) -> String {
        let row = self.doubles(&[row.len()], row);
        self.apply(operator, &[input, &row])
    }

    pub fn cast(&mut self, input: &str, to: i32) -> String {
        self.node("Cast", &[input], Some(IntAttribute::new("to", to.into())))
    }

    pub fn side_by_side(&mut self, parts: &[&str]) -> String {
        self.node("Concat", parts, Some(IntAttribute::new("axis", 1)))
    }

    pub fn columns(&mut self, input: &str, columns: Range<usize>) -> String {
        let [start, end, axis] = [columns.start, columns.end, 1]
            .map(|index| self.tensor(proto::INT64, &[1], (index as i64).to_le_bytes().into()));
        self.apply("Slice", &[input, &start, &end, &axis])
    }

    pub fn doubles(&mut self, shape: &[usize], values: &[f64]) -> String {
        self.tensor(proto::DOUBLE, shape, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub fn floats(&mut self, shape: &[usize], values: impl IntoIterator<Item = f32>) -> String {
        self.tensor(proto::FLOAT, shape, values.into_iter().flat_map(f32::to_le_bytes).collect())
    }

    pub fn node(&mut self, operator: &str, inputs: &[&str], attribute: Option<IntAttribute>) -> String {
        let output = format!("{}_{}", operator.to_lowercase(), self.0.node.len());
        let input = inputs.iter().map(|&input| input.into()).collect();
        self.0.node.push(Node { input, output: output.clone(), op_type: operator.into(), attribute });
        output
    }

    fn tensor(&mut self, data_type: i32, shape: &[usize], raw_data: Vec<u8>) -> String {
        let name = format!("constant_{}", self.0.initializer.len());
        let dims = shape.iter().map(|&length| length as i64).collect();
        self.0.initializer.push(Tensor { dims, data_type, name: name.clone(), raw_data });
        name
    }
}
