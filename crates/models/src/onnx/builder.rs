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

    /// A number combined with `input`, for operators whose order matters.
    pub fn number_with(&mut self, operator: &str, number: f64, input: &str) -> String {
        let number = self.number(number);
        self.apply(operator, &[&number, input])
    }

    /// onnxruntime takes any constant that rounds to 0 or 1 in single precision for just that: it drops
    /// `+ 1e-50` and `* 1.00000001`, and turns `1 / b * c` into `c / b`. Such a number is spread to the
    /// shape of `like`, so that it is no longer a constant.
    pub fn guarded_number(&mut self, number: f64, like: &str) -> String {
        let constant = self.number(number);
        if ![0.0, 1.0].contains(&(number as f32)) {
            return constant;
        }
        let shape = self.apply("Shape", &[like]);
        self.apply("Expand", &[&constant, &shape])
    }

    pub fn number(&mut self, number: f64) -> String {
        self.doubles(&[1], &[number])
    }

    /// `input` combined with a number for each column.
    pub fn with_row(&mut self, operator: &str, input: &str, row: &[f64]) -> String {
        let row = match *row {
            [number] if number != 0.0 && number != 1.0 => self.guarded_number(number, input),
            _ => self.doubles(&[row.len()], row),
        };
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
