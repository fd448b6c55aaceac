//! The reader's questions, in whose order the page stands.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    Choice,
    Physics,
    Rows,
    Trust,
    Details,
}

impl Question {
    pub const ALL: [Self; 5] = [Self::Choice, Self::Physics, Self::Rows, Self::Trust, Self::Details];

    /// The anchor of its section.
    pub fn id(self) -> &'static str {
        ["use", "physics", "rows", "trust", "details"][self as usize]
    }

    pub fn text(self) -> &'static str {
        match self {
            Self::Choice => "What should I use?",
            Self::Physics => "Does my physics help, and where does it fail?",
            Self::Rows => "How many rows do I need?",
            Self::Trust => "Can I trust this?",
            Self::Details => "The details",
        }
    }
}
