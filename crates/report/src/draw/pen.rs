//! Colours, dashes and markers.

pub const INK: &str = "#1c1f23";
pub const SOFT: &str = "#5c636b";
pub const FAINT: &str = "#e6e8eb";

/// Okabe and Ito's colours, which are made for colour-blind readers, and then others far from them. No
/// sixteen colours are all distinct to everyone, so markers and dashes differ too.
const PALETTE: [(&str, &[&str]); 16] = [
    ("#0072b2", &["embedded", "physics_feature"]),
    ("#e69f00", &["naive", "raw_mlp"]),
    ("#009e73", &["residual"]),
    ("#d55e00", &["physics_nas"]),
    ("#56b4e9", &["fusion"]),
    ("#cc79a7", &["regularized"]),
    ("#332288", &["gp"]),
    ("#999933", &["linear"]),
    ("#882255", &["adaptive_nas"]),
    ("#7a4a12", &["calibrated"]),
    ("#a020f0", &["graph"]),
    ("#20e0d0", &["random_nas"]),
    ("#ee2255", &["random_search"]),
    ("#ffb3a0", &[]),
    ("#000000", &["auto"]),
    ("#8a8a8a", &["prior"]),
];
const DASHES: [&str; 4] = ["", "6 3", "2 2", "7 2 2 2"];
const MARKERS: [Marker; 5] = [Marker::Circle, Marker::Square, Marker::Diamond, Marker::Up, Marker::Down];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marker {
    None,
    Circle,
    Square,
    Diamond,
    Up,
    Down,
    /// This marker is reserved for values beyond an axis.
    Cross,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub colour: &'static str,
    pub width: f64,
    pub dash: &'static str,
    pub marker: Marker,
}

impl Pen {
    pub const fn plain(colour: &'static str, width: f64) -> Self {
        Self { colour, width, dash: "", marker: Marker::None }
    }

    pub fn dashed(self, style: usize) -> Self {
        Self { dash: DASHES[style % DASHES.len()], ..self }
    }

    pub fn marked(self, marker: Marker) -> Self {
        Self { marker, ..self }
    }
}

/// The pen for a series that is not a method.
pub fn nth_pen(index: usize) -> Pen {
    Pen::plain(PALETTE[index % PALETTE.len()].0, 1.6)
}

/// A pen for each label, given its method. A method has its own colour in every sweep. Its further
/// labels are dashed, and take colours that no method of the sweep owns while there are any.
pub fn method_pens(methods: &[&str]) -> Vec<Pen> {
    let own = |method: &str| PALETTE.iter().position(|(_, owners)| owners.contains(&method));
    let mut spare = (0..PALETTE.len()).filter(|&colour| methods.iter().all(|it| own(it) != Some(colour)));
    let mut uses = [0; PALETTE.len()];
    let pen = |(index, method): (usize, &&str)| {
        let free = own(method).filter(|&colour| uses[colour] == 0);
        let colour = free.or_else(|| spare.next()).or(own(method)).unwrap_or(index % PALETTE.len());
        let earlier = own(method).map_or(uses[colour], |own| uses[own]);
        uses[own(method).unwrap_or(colour)] += 1;
        nth_pen(colour).dashed(earlier).marked(MARKERS[index % MARKERS.len()])
    };
    methods.iter().enumerate().map(pen).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_keeps_its_colour_and_labels_differ() {
        let pens = method_pens(&["custom", "naive", "naive", "embedded", "physics_feature"]);
        assert_eq!(pens[1].colour, method_pens(&["naive"])[0].colour);
        assert_eq!(pens[3].colour, method_pens(&["embedded"])[0].colour);
        let colours: std::collections::HashSet<_> = pens.iter().map(|pen| pen.colour).collect();
        assert_eq!(colours.len(), pens.len());
    }
}
