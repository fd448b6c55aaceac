//! An ensemble of networks as one wider network.

use super::{Edge, Graph, Network, Operation, Units};

impl Network {
    /// The network whose output is the weighted sum of the members' outputs. There must be a member,
    /// and all must have the same units apart from their inputs' transforms.
    pub(crate) fn ensemble(members: &[(f64, Self)]) -> Self {
        let first = &members[0].1;
        let mut inputs = Vec::new();
        let mut place = |input| {
            inputs.iter().position(|known| *known == input).unwrap_or_else(|| {
                inputs.push(input);
                inputs.len() - 1
            })
        };
        let places: Vec<Vec<usize>> = members
            .iter()
            .map(|(_, member)| {
                let transforms = member.units.iter().flat_map(|units| &units.transforms);
                member.inputs.iter().zip(transforms).map(&mut place).collect()
            })
            .collect();

        let mut widths: Vec<usize> = inputs.iter().map(|(_, transform)| transform.limits.len()).collect();
        let (mut edges, mut outputs) = (Vec::new(), Vec::new());
        for ((weight, Self { graph, .. }), mut places) in members.iter().zip(places) {
            places.extend((widths.len()..).take(graph.widths.len() - graph.inputs));
            widths.extend(&graph.widths[graph.inputs..]);
            let moved = |edge: &Edge| Edge {
                source: places[edge.source],
                target: places[edge.target],
                ..edge.clone()
            };
            edges.extend(graph.edges.iter().map(moved));
            outputs.push((places[graph.output()], Operation::Weighted(*weight as f32)));
        }
        let target = widths.len();
        edges.extend(outputs.into_iter().map(|(source, operation)| Edge {
            source,
            target,
            offset: 0,
            operation,
        }));
        widths.push(first.graph.widths[first.graph.output()]);

        let (inputs, transforms): (Vec<_>, _) =
            inputs.into_iter().map(|(a, b)| (a.clone(), b.clone())).unzip();
        let units = first.units.clone().map(|units| Units { transforms, ..units });
        Self { graph: Graph { inputs: inputs.len(), widths, edges }, inputs, units }
    }
}
