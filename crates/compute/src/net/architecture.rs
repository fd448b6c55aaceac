//! An architecture: which operations join which states, as data and as text.

use std::fmt;
use std::str::FromStr;

use physweep_records::{Candidate, Edge};

use crate::ComputeError;

/// The most hidden nodes that an architecture may have.
pub const MAX_HIDDEN_NODES: u8 = 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    X,
    /// The inputs again, so that a node can take both its edges from them.
    X2,
    Prior,
    Both,
    /// Numbered from 1.
    Hidden(u8),
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Op {
    FcRelu,
    Fc,
    Skip,
    Physics,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub node: State,
    pub source: State,
    pub op: Op,
    /// Links in different slots of a hidden node are concatenated, not summed. Only `fusion` has
    /// a second slot, and the text has no way to write one.
    pub slot: usize,
}

/// Links, in the order of their nodes and then their sources.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Architecture(Vec<Link>);

impl State {
    pub const INPUTS: [Self; 4] = [Self::X, Self::X2, Self::Prior, Self::Both];

    pub fn is_hidden(self) -> bool {
        matches!(self, Self::Hidden(_))
    }
}

impl Op {
    /// The operations that the search may put between two states.
    pub fn candidates(source: State, node: State) -> &'static [Self] {
        match (source, node) {
            (State::Prior, State::Output) => &[Self::Fc, Self::Skip],
            (_, State::Output) => &[Self::Fc, Self::Physics],
            (State::Hidden(_), _) => &[Self::FcRelu, Self::Skip],
            _ => &[Self::FcRelu],
        }
    }
}

impl Link {
    pub const fn new(node: State, op: Op, source: State) -> Self {
        Self { node, source, op, slot: 0 }
    }

    pub fn candidate(&self) -> Candidate {
        Candidate {
            node: self.node.to_string(),
            source: self.source.to_string(),
            operation: self.op.to_string(),
        }
    }
}

impl Architecture {
    pub fn new(links: impl IntoIterator<Item = Link>) -> Self {
        let mut links: Vec<Link> = links.into_iter().collect();
        links.sort();
        Self(links)
    }

    /// Two hidden layers on the inputs. Of the last operations, a skip takes the prior.
    pub fn two_layers(last: &[Op]) -> Self {
        let (first, second) = (State::Hidden(1), State::Hidden(2));
        let last = last
            .iter()
            .map(|&op| Link::new(State::Output, op, if op == Op::Skip { State::Prior } else { second }));
        Self::new(
            [Link::new(first, Op::FcRelu, State::X), Link::new(second, Op::FcRelu, first)]
                .into_iter()
                .chain(last),
        )
    }

    /// One hidden layer on the inputs and one on the prior, side by side into a third.
    pub fn two_streams() -> Self {
        let [of_x, of_prior, joined] = [1, 2, 3].map(State::Hidden);
        Self::new([
            Link::new(of_x, Op::FcRelu, State::X),
            Link::new(of_prior, Op::FcRelu, State::Prior),
            Link::new(joined, Op::FcRelu, of_x),
            Link { slot: 1, ..Link::new(joined, Op::FcRelu, of_prior) },
            Link::new(State::Output, Op::Fc, joined),
        ])
    }

    /// Reads the members of an ensemble, between which stands `|`.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, ComputeError> {
        text.split('|').map(str::parse).collect()
    }

    /// The text of an ensemble, without the nodes that reach no output.
    pub fn write_all(members: &[Self]) -> String {
        members.iter().map(|member| member.live().to_string()).collect::<Vec<_>>().join(" | ")
    }

    pub fn links(&self) -> &[Link] {
        &self.0
    }

    pub fn has(&self, op: Op) -> bool {
        self.0.iter().any(|link| link.op == op)
    }

    /// Without the nodes that do not reach the output.
    pub fn live(&self) -> Self {
        let mut live: Vec<Link> = Vec::new();
        for link in self.0.iter().rev() {
            if link.node == State::Output || live.iter().any(|later| later.source == link.node) {
                live.push(*link);
            }
        }
        Self::new(live)
    }

    /// The live graph with its hidden nodes numbered from 1, so that graphs that differ in nothing else are equal.
    pub fn renumbered(&self) -> Self {
        let live = self.live().0;
        let mut hidden: Vec<State> =
            live.iter().map(|link| link.node).filter(|node| node.is_hidden()).collect();
        hidden.dedup();
        let moved =
            |state| hidden.iter().position(|&it| it == state).map_or(state, |at| State::Hidden(at as u8 + 1));
        Self::new(live.iter().map(|link| Link {
            node: moved(link.node),
            source: moved(link.source),
            ..*link
        }))
    }

    pub fn without(&self, link: Link) -> Self {
        Self::new(self.0.iter().copied().filter(|&other| other != link))
    }

    pub fn is_collapsed(&self) -> bool {
        !self.0.iter().any(|link| link.node == State::Output && link.source.is_hidden())
    }

    pub fn edges(&self) -> Vec<Edge> {
        let live = self.live();
        self.0.iter().map(|link| Edge { candidate: link.candidate(), live: live.0.contains(link) }).collect()
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::X => f.write_str("x"),
            Self::X2 => f.write_str("x2"),
            Self::Prior => f.write_str("prior"),
            Self::Both => f.write_str("both"),
            Self::Hidden(number) => write!(f, "h{number}"),
            Self::Output => f.write_str("y"),
        }
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::FcRelu => "fc_relu",
            Self::Fc => "fc",
            Self::Skip => "skip",
            Self::Physics => "physics",
        })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes = self.0.chunk_by(|a, b| a.node == b.node).map(|links| {
            let terms: Vec<_> = links.iter().map(|link| format!("{}({})", link.op, link.source)).collect();
            format!("{} = {}", links[0].node, terms.join(" + "))
        });
        f.write_str(&nodes.collect::<Vec<_>>().join("; "))
    }
}

impl FromStr for Architecture {
    type Err = ComputeError;

    fn from_str(text: &str) -> Result<Self, ComputeError> {
        let mut links: Vec<Link> = Vec::new();
        for line in text.split([';', '\n']).map(str::trim).filter(|line| !line.is_empty()) {
            let node = parse_node(line, &links);
            links.extend(
                node.map_err(|cause| ComputeError(format!("in the architecture's `{line}`, {cause}")))?,
            );
        }
        if links.last().is_none_or(|link| link.node != State::Output) {
            return Err(ComputeError::new(
                "an architecture ends with its output, as in \"h1 = fc_relu(x); y = skip(prior) + fc(h1)\"",
            ));
        }
        Ok(Self::new(links))
    }
}

fn parse_node(line: &str, earlier: &[Link]) -> Result<Vec<Link>, String> {
    let (name, terms) = line.split_once('=').ok_or("there is no `=`")?;
    let nodes = (1..=MAX_HIDDEN_NODES).map(State::Hidden).chain([State::Output]);
    let node = named(name, nodes)
        .map_err(|_| format!("the node must be `y` or one of `h1` to `h{MAX_HIDDEN_NODES}`"))?;
    if let Some(before) = earlier.last().filter(|link| link.node >= node) {
        return Err(format!("`{node}` cannot follow `{}`: each node is defined once, in order", before.node));
    }
    let mut sources: Vec<State> =
        State::INPUTS.into_iter().chain(earlier.iter().map(|link| link.node)).collect();
    sources.dedup();
    let link = |term: &str| {
        let call = term.trim().strip_suffix(')').and_then(|call| call.split_once('('));
        let (op, source) = call.ok_or(format!("`{}` is not of the form `fc(x)`", term.trim()))?;
        let source = named(source, sources.iter().copied())?;
        let op = named(op, Op::candidates(source, node).iter().copied())
            .map_err(|cause| format!("{cause}, the operations from `{source}` to `{node}`"))?;
        Ok(Link::new(node, op, source))
    };
    terms.split('+').map(link).collect()
}

fn named<T: fmt::Display>(name: &str, mut choices: impl Iterator<Item = T> + Clone) -> Result<T, String> {
    let names: Vec<_> = choices.clone().map(|choice| choice.to_string()).collect();
    let found = choices.find(|choice| choice.to_string().eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| format!("`{}` is not one of `{}`", name.trim(), names.join("`, `")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_in_any_spacing_and_written_in_one() {
        let read: Architecture =
            "h1=fc_relu( x )\n h2 = fc_relu(both);Y = fc(h1)+skip(prior);".parse().unwrap();
        assert_eq!(read.to_string(), "h1 = fc_relu(x); h2 = fc_relu(both); y = skip(prior) + fc(h1)");
        assert_eq!(read.live().to_string(), "h1 = fc_relu(x); y = skip(prior) + fc(h1)");
        assert_eq!(read.edges().iter().map(|edge| edge.live).collect::<Vec<_>>(), [true, false, true, true]);
    }

    #[test]
    fn mistakes_are_named() {
        for (text, cause) in [
            ("y = fc(h1)", "`h1` is not one of `x`, `x2`, `prior`, `both`"),
            ("y = skip(x)", "`skip` is not one of `fc`, `physics`"),
            ("h2 = fc_relu(x); h1 = fc_relu(x)", "`h1` cannot follow `h2`"),
            ("h1 = fc_relu(x)", "ends with its output"),
            ("y = fc x", "not of the form"),
            ("out = fc(x)", "must be `y`"),
        ] {
            let error = text.parse::<Architecture>().unwrap_err();
            assert!(error.0.contains(cause), "{error}");
        }
    }
}
