//! What a method does with the physics, which decides what a comparison with it shows.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The formula as it was given.
    Formula,
    /// The formula with its parameters fitted.
    FittedFormula,
    /// A learner that has the physics.
    Blend,
    /// A learner whose setting `physics` is false.
    Ablation,
    /// A plain network, which never has the physics.
    Network,
}

impl Role {
    pub fn of(method: &str, physics: Option<bool>) -> Self {
        match (method, physics) {
            ("naive" | "raw_mlp", _) => Self::Network,
            ("prior", _) => Self::Formula,
            (_, Some(false)) => Self::Ablation,
            ("calibrated", _) => Self::FittedFormula,
            _ => Self::Blend,
        }
    }

    pub fn is_formula(self) -> bool {
        matches!(self, Self::Formula | Self::FittedFormula)
    }

    pub fn has_physics(self) -> bool {
        !matches!(self, Self::Ablation | Self::Network)
    }
}
