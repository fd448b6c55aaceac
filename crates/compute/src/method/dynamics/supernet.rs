//! One-shot search: a supernet with every candidate edge is trained once, and each node keeps the edges
//! without which the held-out loss rises most.

use super::layers::check_size;
use super::model::Dynamics;
use super::search::has_parameters;
use super::validation::Fold;
use super::{Training, train};
use crate::Result;
use crate::net::architecture::{Architecture, Link, Op, State};

const SUPERNET: &str = "h1 = fc_relu(x) + fc_relu(prior); h2 = fc_relu(x) + fc_relu(prior) + fc_relu(h1); \
    y = skip(prior) + fc(x) + fc(h1) + fc(h2) + physics(h1) + physics(h2)";

/// `base` has the equations calibrated on the fold's kept rows.
pub(super) fn pruned(fold: &Fold, base: &Dynamics, training: Training) -> Result<Architecture> {
    let (ode, all) = (fold.kept.ode, SUPERNET.parse::<Architecture>()?);
    let supernet = Architecture::new(
        all.links().iter().copied().filter(|it| it.op != Op::Physics || has_parameters(ode)),
    );
    // Half the width keeps its many edges affordable.
    let training = Training { hidden: training.hidden.div_ceil(2), ..training };
    check_size(ode, &supernet, training.hidden)?;
    let trained = train::train(&fold.kept, base, &supernet, training, 0);
    let loss_without = |link: &Link| {
        let weights = trained.network.as_ref().expect("it was trained").weights_of(ode, link);
        let mut ablated = trained.clone();
        ablated.values[base.values.len()..][weights].fill(0.0);
        fold.loss(&ablated)
    };
    let (mut kept, edges): (Vec<Link>, Vec<Link>) = supernet.links().iter().partition(|it| it.op == Op::Skip);
    let mut edges: Vec<(f64, Link)> = edges.iter().map(|link| (loss_without(link), *link)).collect();
    edges.sort_by(|a, b| b.0.total_cmp(&a.0));
    // Only one edge into the output comes from an input, so a hidden node always reaches it.
    for node in [State::Hidden(1), State::Hidden(2), State::Output] {
        kept.extend(edges.iter().map(|it| it.1).filter(|it| it.node == node).take(2));
    }
    Ok(Architecture::new(kept).renumbered())
}
