//! One edge's part in the forward and the backward pass.

use super::batch::Batch;
use super::departure::DepartureBound;
use super::double::{BACKWARD, FORWARD, store};
use super::{Edge, Network, Operation};
use crate::kernel::norm::Norm;
use crate::kernel::{Block, dense, slices};
use crate::task::Physics;

/// Whether an edge takes part in a pass. Only a search has gates that are not open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Open,
    /// Computed for the gate's gradient, but added to nothing.
    Probed,
    Closed,
}

pub struct EdgePass {
    pub gate: Gate,
    pub norm: Option<Norm>,
    /// Whether the edge is the only one into its state, so that its activation is written straight there.
    pub direct: bool,
    /// The layer's result, normalised in place.
    layer: Block,
    /// The activation's or the physics operation's result.
    after: Block,
    /// The loss's gradient with respect to the layer's result.
    pub delta: Block,
    physics_scratch: Block,
    /// The gradient that the physics operation is handed, in physical units.
    unscaled: Block,
    /// Working memory for a physics operation that runs as a formula.
    memory: Vec<f64>,
    bound: Option<DepartureBound>,
}

impl EdgePass {
    pub fn new(
        network: &Network,
        edge: &Edge,
        physics: Option<&dyn Physics>,
        capacity: usize,
        normed: bool,
    ) -> Self {
        let units = edge.operation.weights().map_or(0, |weights| weights.outputs());
        let (after, scratch, norm_scale) = match (&edge.operation, physics) {
            (Operation::Activated(..), _) => (units, 0, Some(1.0)),
            (Operation::Physics(_), Some(physics)) => (
                network.graph.widths[edge.target],
                physics.scratch(),
                Some(f32::from(!physics.starts_at_zero())),
            ),
            _ => (0, 0, None),
        };
        let largest = network.units.as_ref().and_then(|units| units.largest_departure);
        Self {
            bound: largest
                .filter(|_| matches!(edge.operation, Operation::Physics(_)))
                .map(|largest| DepartureBound::new(largest, units, capacity)),
            gate: Gate::Open,
            memory: Vec::new(),
            direct: false,
            norm: norm_scale.filter(|_| normed).map(|scale| Norm::new(units, capacity, scale)),
            layer: Block::new(units, capacity),
            after: Block::new(after, capacity),
            delta: Block::new(units, capacity),
            physics_scratch: Block::new(scratch, capacity),
            unscaled: Block::new(
                if matches!(edge.operation, Operation::Physics(_)) { after } else { 0 },
                capacity,
            ),
        }
    }

    pub fn result<'a>(&'a self, operation: &Operation, source: &'a Block) -> &'a Block {
        match operation {
            Operation::Skip | Operation::Weighted(_) => source,
            Operation::Linear(_) => &self.layer,
            Operation::Activated(..) | Operation::Physics(_) => &self.after,
        }
    }

    /// `place` is the edge's own part of its target, which an open edge adds its result to.
    pub fn forward(
        &mut self,
        operation: &Operation,
        source: &Block,
        place: &mut [f32],
        physics: Option<&dyn Physics>,
        batch: &Batch,
        scratch: &mut dense::Scratch,
    ) {
        if let Some(weights) = operation.weights() {
            for block in [&mut self.layer, &mut self.after, &mut self.delta, &mut self.physics_scratch] {
                block.set_rows(source.rows());
            }
            dense::forward(weights, source, &mut self.layer, scratch);
        }
        if let Some(norm) = &mut self.norm {
            norm.forward(&mut self.layer);
        }
        if let Some(bound) = &mut self.bound {
            bound.remember(&self.layer);
        }
        match operation {
            &Operation::Weighted(weight) => return slices::advance(place, 1.0, weight, source.values()),
            Operation::Activated(_, activation) if self.direct => {
                return activation.apply(self.layer.values_mut(), place);
            }
            Operation::Activated(_, activation) => {
                activation.apply(self.layer.values_mut(), self.after.values_mut())
            }
            Operation::Physics(_) if let (Some(program), Some(rows)) = (&batch.physics, &batch.exact) => {
                store(rows.run(program, FORWARD, &[&self.layer], &mut self.memory), &mut self.after);
            }
            Operation::Physics(_) => {
                if let Some(physical) = &batch.physical {
                    self.layer.scale_columns(physical.spread.iter().copied());
                    slices::add(self.layer.values_mut(), physical.operands_of_prior.block.values());
                    let floors = physical.operand_floors.block.values();
                    for (operand, &floor) in self.layer.values_mut().iter_mut().zip(floors) {
                        *operand = if *operand < floor { floor } else { *operand };
                    }
                }
                let physics =
                    physics.expect("a physics edge is only built for a task that has the operation");
                physics.forward(&self.layer, &batch.x.block, &mut self.physics_scratch, &mut self.after);
                if let Some(physical) = &batch.physical {
                    slices::advance(self.after.values_mut(), 1.0, -1.0, physical.prior.block.values());
                    self.after.scale_columns(physical.scale.iter().map(|scale| scale.recip()));
                }
            }
            Operation::Skip | Operation::Linear(_) => {}
        }
        if let Some(bound) = &mut self.bound {
            bound.forward(&mut self.after);
        }
        if self.gate == Gate::Open {
            slices::add(place, self.result(operation, source).values());
        }
    }

    /// Writes `delta`, from the gradient of the edge's target.
    pub fn backward(&mut self, edge: &Edge, of_target: &Block, physics: Option<&dyn Physics>, batch: &Batch) {
        let own_part = &of_target.values()[edge.offset * of_target.stride()..];
        match &edge.operation {
            Operation::Skip | Operation::Weighted(_) => return,
            Operation::Linear(_) => self.delta.values_mut().copy_from_slice(own_part),
            Operation::Activated(_, activation) => {
                activation.back(self.layer.values_mut(), own_part);
                std::mem::swap(&mut self.layer, &mut self.delta);
            }
            Operation::Physics(_) if let (Some(program), Some(rows)) = (&batch.physics, &batch.exact) => {
                store(
                    rows.run(program, BACKWARD, &[&self.layer, of_target], &mut self.memory),
                    &mut self.delta,
                );
            }
            Operation::Physics(_) => {
                let physics =
                    physics.expect("a physics edge is only built for a task that has the operation");
                let (operands, x, scratch) = (&self.layer, &batch.x.block, &mut self.physics_scratch);
                match &batch.physical {
                    None => physics.backward(operands, x, scratch, of_target, &mut self.delta),
                    Some(physical) => {
                        self.unscaled.set_rows(x.rows());
                        self.unscaled.values_mut().copy_from_slice(own_part);
                        self.unscaled.scale_columns(physical.scale.iter().map(|scale| scale.recip()));
                        physics.backward(operands, x, scratch, &self.unscaled, &mut self.delta);
                        self.delta.scale_columns(physical.spread.iter().copied());
                        let floors = operands.values().iter().zip(physical.operand_floors.block.values());
                        for (delta, (operand, floor)) in self.delta.values_mut().iter_mut().zip(floors) {
                            *delta = if operand == floor { 0.0 } else { *delta };
                        }
                    }
                }
            }
        }
        if let Some(bound) = &self.bound {
            bound.backward(&mut self.delta);
        }
        if let Some(norm) = &mut self.norm {
            norm.backward(&mut self.delta);
        }
    }
}
