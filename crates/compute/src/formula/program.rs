//! Evaluates a graph a whole column of rows at a time, in memory that the caller lends.
//!
//! It is always double precision: in SI units, a product such as h·h leaves the range of `f32`.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Formula, Graph, Node, Term};

/// The nodes that some results need, in stages. A stage reuses what earlier ones computed.
#[derive(Clone, Debug, Serialize)]
pub struct Program {
    nodes: Vec<Node>,
    stages: Vec<Stage>,
}

#[derive(Clone, Debug, Serialize)]
struct Stage {
    nodes: std::ops::Range<Term>,
    results: Vec<Term>,
}

impl Program {
    /// `stages` has the results of each stage.
    pub fn new(graph: &Graph, stages: &[&[Term]]) -> Self {
        let mut program = Self { nodes: Vec::new(), stages: Vec::new() };
        let mut placed: Vec<Option<Term>> = vec![None; graph.nodes.len()];
        for results in stages {
            let mut needed = vec![false; graph.nodes.len()];
            results.iter().for_each(|&result| needed[result] = true);
            for (term, node) in graph.nodes.iter().enumerate().rev() {
                if needed[term] {
                    node.arguments().for_each(|argument| needed[argument] = true);
                }
            }
            let start = program.nodes.len();
            for (term, node) in graph.nodes.iter().enumerate() {
                if needed[term] && placed[term].is_none() {
                    placed[term] = Some(program.nodes.len());
                    program
                        .nodes
                        .push(node.with_arguments(|argument| placed[argument].expect("it is earlier")));
                }
            }
            let results = results.iter().filter_map(|&result| placed[result]).collect();
            program.stages.push(Stage { nodes: start..program.nodes.len(), results });
        }
        program
    }

    /// From formulas that are known to be right, over the variables that `names` lists with spaces.
    pub fn of(texts: impl IntoIterator<Item = impl AsRef<str>>, names: &str) -> Self {
        let mut graph = Graph::default();
        let variable = |graph: &mut Graph, name: &str| {
            graph.variable(names.split(' ').position(|known| known == name).expect("every name is listed"))
        };
        let formulas = texts.into_iter().map(|text| Formula::parse(text.as_ref()).expect("it is a formula"));
        let results: Vec<Term> = formulas.map(|formula| formula.build(&mut graph, variable)).collect();
        Self::new(&graph, &[&results])
    }

    /// Adds the first stage to `graph`, with these terms for its variables, and gives its results.
    pub fn build(&self, graph: &mut Graph, variables: &[Term]) -> Vec<Term> {
        let mut terms: Vec<Term> = Vec::new();
        for &node in self.first_stage() {
            terms.push(match node {
                Node::Variable(variable) => variables[variable],
                _ => graph.add(node.with_arguments(|argument| terms[argument])),
            });
        }
        self.results(0).iter().map(|&result| terms[result]).collect()
    }

    /// The variables on which the `wanted` results of the first stage depend.
    pub fn variables_behind(&self, wanted: &[bool]) -> BTreeSet<usize> {
        let (mut is_needed, mut variables) = (vec![false; self.nodes.len()], BTreeSet::new());
        self.results(0).iter().zip(wanted).for_each(|(&result, &wanted)| is_needed[result] |= wanted);
        for (term, &node) in self.nodes.iter().enumerate().rev() {
            match node {
                Node::Variable(variable) if is_needed[term] => _ = variables.insert(variable),
                _ if is_needed[term] => node.arguments().for_each(|argument| is_needed[argument] = true),
                _ => {}
            }
        }
        variables
    }

    /// Evaluation needs a column of memory for each.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The nodes of the first stage, which come first.
    pub fn first_stage(&self) -> &[Node] {
        &self.nodes[self.stages[0].nodes.clone()]
    }

    pub fn results(&self, stage: usize) -> &[Term] {
        &self.stages[stage].results
    }

    /// Runs a stage on `rows` rows and gives its results. `load` fills a variable's column.
    pub fn run<'a>(
        &'a self,
        stage: usize,
        rows: usize,
        memory: &'a mut [f64],
        load: impl FnMut(usize, &mut [f64]),
    ) -> impl Iterator<Item = &'a [f64]> {
        let stage = &self.stages[stage];
        evaluate(&self.nodes, stage.nodes.clone(), rows, memory, load);
        let memory = &*memory;
        stage.results.iter().map(move |&term| &memory[term * rows..][..rows])
    }

    /// The first stage's results for a single row.
    pub fn run_row(&self, variable: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut memory = vec![0.0; self.nodes.len()];
        self.run(0, 1, &mut memory, |index, column| column[0] = variable(index))
            .map(|column| column[0])
            .collect()
    }
}

/// Computes the columns of these `terms` in `memory`, which has a column of `rows` values for each node.
pub(super) fn evaluate(
    nodes: &[Node],
    terms: std::ops::Range<Term>,
    rows: usize,
    memory: &mut [f64],
    mut load: impl FnMut(usize, &mut [f64]),
) {
    for term in terms {
        let (earlier, rest) = memory.split_at_mut(term * rows);
        let (column, result) = (|term: Term| &earlier[term * rows..][..rows], &mut rest[..rows]);
        match nodes[term] {
            Node::Constant(bits) => result.fill(f64::from_bits(bits)),
            Node::Variable(variable) => load(variable, result),
            Node::Unary(operation, a) => operation.apply(column(a), result),
            Node::Binary(operation, a, b) => operation.apply(column(a), column(b), result),
            Node::If(condition, then, otherwise) => {
                let choices = column(condition).iter().zip(column(then).iter().zip(column(otherwise)));
                for (result, (&condition, (&then, &otherwise))) in result.iter_mut().zip(choices) {
                    *result = if condition != 0.0 { then } else { otherwise };
                }
            }
        }
    }
}
