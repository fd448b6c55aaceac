//! The graphs that the searches try. Each node has one link or two from the space's candidates.
//!
//! `importance` has an entry for each candidate: how much the held-out loss rises without it.

use crate::net::architecture::{Architecture, Link, Op, State};
use crate::net::search::Space;
use crate::seed::Stream;

/// The hidden layers of the plain graph, and the fewest that the gated search may choose.
const DEPTH: u8 = 2;
/// The depths of the chains that are proposed, in this order.
const DEPTHS: [u8; 4] = [2, 3, 4, 1];

fn hidden_nodes(space: &Space) -> u8 {
    space.nodes.len() as u8 - 1
}

/// The graph of `residual`, or as much of it as the space has nodes for.
pub fn plain(space: &Space) -> Architecture {
    let (mut links, mut source) = (Vec::from_iter(space.given), State::X);
    for node in (1..=DEPTH.min(hidden_nodes(space))).map(State::Hidden) {
        links.push(Link::new(node, Op::FcRelu, std::mem::replace(&mut source, node)));
    }
    Architecture::new(links.into_iter().chain([Link::new(State::Output, Op::Fc, source)]))
}

/// One link or two for each node, with all candidates equally likely.
pub fn random(space: &Space, stream: &mut Stream) -> Architecture {
    let mut links = Vec::from_iter(space.given);
    for candidates in space.candidates.links().chunk_by(|a, b| a.node == b.node) {
        let mut candidates = candidates.to_vec();
        stream.shuffle(&mut candidates);
        links.extend(&candidates[..=stream.below(2)]);
    }
    Architecture::new(links)
}

/// The links into `node`, the most important first.
fn ranked(space: &Space, importance: &[f64], node: State) -> Vec<Link> {
    let mut links: Vec<_> =
        space.candidates.links().iter().zip(importance).filter(|it| it.0.node == node).collect();
    links.sort_by(|a, b| b.1.total_cmp(a.1));
    links.into_iter().map(|(&link, _)| link).collect()
}

/// The `given` links, and the most important others, until each node has this many sources.
fn completed(space: &Space, importance: &[f64], given: &[Link], edges: usize) -> Architecture {
    let mut links = given.to_vec();
    for node in (1..=hidden_nodes(space)).map(State::Hidden).chain([State::Output]) {
        for link in ranked(space, importance, node) {
            let mut own = links.iter().filter(|known| known.node == node);
            if own.clone().count() < edges && own.all(|known| known.source != link.source) {
                links.push(link);
            }
        }
    }
    Architecture::new(links.into_iter().chain(space.given))
}

/// Each node's two most important edges, except that the output's first comes from a hidden layer,
/// and so does that layer's. Shallow edges learn first, and would otherwise crowd out all depth.
pub fn without_collapse(space: &Space, importance: &[f64]) -> Architecture {
    let (mut chain, mut node) = (Vec::new(), State::Output);
    for left in (0..DEPTH.min(hidden_nodes(space))).rev() {
        let fits = |link: &Link| link.op != Op::Skip && link.source > State::Hidden(left);
        chain.extend(ranked(space, importance, node).into_iter().find(fits));
        node = chain[chain.len() - 1].source;
    }
    completed(space, importance, &chain, 2)
}

/// A chain of each depth under each kind of output, on the most important input. A linear output
/// also gets a linear path from the inputs and the prior, so that the chain need learn only the rest.
pub fn chains(space: &Space, importance: &[f64]) -> Vec<Architecture> {
    let (mut graphs, linear) = (Vec::new(), Link::new(State::Output, Op::Fc, State::Both));
    for depth in DEPTHS.into_iter().filter(|&depth| depth <= hidden_nodes(space)) {
        let layers = (2..=depth).map(|at| Link::new(State::Hidden(at), Op::FcRelu, State::Hidden(at - 1)));
        let outputs = ranked(space, importance, State::Output).into_iter();
        for output in outputs.filter(|link| link.source == State::Hidden(depth)) {
            let chain = layers.clone().chain([output]).chain((output.op == Op::Fc).then_some(linear));
            graphs.push(completed(space, importance, &chain.collect::<Vec<_>>(), 1));
        }
    }
    graphs
}

/// The graph with one link added, dropped or replaced. A node keeps one edge or two.
pub fn mutated(space: &Space, graph: &Architecture, stream: &mut Stream) -> Architecture {
    let mut links: Vec<Link> =
        graph.links().iter().copied().filter(|&link| Some(link) != space.given).collect();
    let node = links[stream.below(links.len())].node;
    let own: Vec<Link> = links.iter().copied().filter(|link| link.node == node).collect();
    let exists = |state: State| !state.is_hidden() || links.iter().any(|link| link.node == state);
    let options: Vec<Link> = (space.candidates.links().iter().copied())
        .filter(|link| link.node == node && exists(link.source) && !own.contains(link))
        .collect();
    let (added, dropped) = (options[stream.below(options.len())], own[stream.below(own.len())]);
    let is_replaced = stream.unit() < 0.5;
    if is_replaced || own.len() == 1 {
        links.push(added);
    }
    if is_replaced || own.len() > 1 {
        links.retain(|&link| link != dropped);
    }
    Architecture::new(links.into_iter().chain(space.given))
}
