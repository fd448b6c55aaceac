//! Rates each candidate by how much the held-out loss rises without it.
//!
//! The logits favour whatever learns fastest. This is the perturbation-based selection of DARTS-PT.

use super::supernet::Supernet;
use crate::seed::Stream;

/// The graphs, drawn from the logits, over which a candidate's effect is averaged.
const GRAPHS: usize = 32;
const MOST_ROWS: usize = 64;

impl Supernet<'_> {
    /// The mean rise for each of the space's candidates. It is zero for one that was never drawn.
    pub fn ablate(&mut self, held_out: &[u32], stream: &mut Stream) -> Vec<f64> {
        let (space, rows) = (self.space, &held_out[..held_out.len().min(MOST_ROWS)]);
        let mut rises = vec![Vec::new(); space.candidates.links().len()];
        for _ in 0..GRAPHS {
            let graph = space.architecture(&self.logits.draw(space, stream)).live();
            let whole = self.squared_error(&graph, rows);
            for (&link, rises) in space.candidates.links().iter().zip(&mut rises) {
                if graph.links().contains(&link) {
                    rises.push(self.squared_error(&graph.without(link).live(), rows) - whole);
                }
            }
        }
        let mean =
            |rises: &Vec<f64>| Some(crate::linalg::mean(rises)).filter(|it| it.is_finite()).unwrap_or(0.0);
        rises.iter().map(mean).collect()
    }
}
