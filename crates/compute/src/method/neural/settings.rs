//! The settings of the neural methods.

use crate::kernel::Activation;
use crate::net::architecture::{Architecture, MAX_HIDDEN_NODES};
use crate::setting::{Kind, Setting, Settings};

const MOST_STEPS: i64 = 1_000_000_000;
const RATE: Kind = Kind::Real(1e-12, 1e6);

pub static PROTOCOL: Setting = Setting::new(
    "protocol",
    Kind::Choice(&["tuned", "paper"]),
    "How networks are prepared and trained: our recipe, or that of the PhysicsNAS paper",
);
pub static HIDDEN: Setting = Setting::new("hidden", Kind::Integer(1, 8192), "Units in each hidden layer");
pub static ACTIVATION: Setting = Setting::new(
    "activation",
    Kind::Choice(&["relu", "leaky_relu", "silu"]),
    "The hidden layers' non-linearity",
);
pub static PREPROCESSING: Setting = Setting::new(
    "preprocessing",
    Kind::Choice(&["auto", "whiten", "standardise"]),
    "What is done to a network's inputs, under `tuned`; `auto` lets validation choose",
);
pub static OPTIMIZER: Setting =
    Setting::new("optimizer", Kind::Choice(&["adam", "sgd"]), "How a classifier's weights are stepped");
pub static LEARNING_RATE: Setting = Setting::new("learning_rate", RATE, "The learning rate at the start");
pub static BATCH_SIZE: Setting = Setting::new("batch_size", Kind::Integer(1, 65_536), "Rows in a minibatch");
pub static EPOCHS: Setting =
    Setting::new("epochs", Kind::Integer(1, MOST_STEPS), "The most epochs of a training, under `paper`");
pub static MIN_LEARNING_RATE: Setting = Setting::new(
    "min_learning_rate",
    Kind::Real(0.0, 1e6),
    "Under `paper`, training ends once the rate is below this",
);
pub static STEPS: Setting = Setting::new(
    "steps",
    Kind::Integer(1, MOST_STEPS),
    "Minibatches in a training; under `tuned`, validation may end it sooner",
);
pub static WEIGHT_DECAY: Setting = Setting::new(
    "weight_decay",
    Kind::Real(0.0, 1e9),
    "Under `tuned`, the last stages' weight decay in AdamW is this over the number of training rows",
);
pub static OPERAND_FALL: Setting = Setting::new(
    "operand_fall",
    Kind::Real(1e-3, 1e12),
    "Under `tuned`, the share of its value by which a physics operation's positive operand may fall",
);
pub static PENALTY_WEIGHT: Setting =
    Setting::new("penalty_weight", Kind::Real(0.0, 1e12), "The weight of the physics penalty in the loss");
pub static ARCHITECTURE: Setting = Setting::new(
    "architecture",
    Kind::Text(|text| Ok(Architecture::write_all(&Architecture::parse_all(text)?))),
    "A graph, or under `tuned` several with `|` between them, written as in the `architecture` column",
);
pub static NODES: Setting = Setting::new(
    "nodes",
    Kind::Integer(1, MAX_HIDDEN_NODES as i64 + 1),
    "Nodes of a searched graph, the output included",
);
pub static SEARCH_EPOCHS: Setting =
    Setting::new("search_epochs", Kind::Integer(1, MOST_STEPS), "Epochs of the search, under `paper`");
pub static SEARCH_STEPS: Setting =
    Setting::new("search_steps", Kind::Integer(1, MOST_STEPS), "Steps of the search, under `tuned`");
pub static SEARCH_LEARNING_RATE: Setting =
    Setting::new("search_learning_rate", RATE, "The search's first learning rate for weights");
pub static ARCH_LEARNING_RATE: Setting =
    Setting::new("arch_learning_rate", RATE, "The search's first learning rate for logits");

/// The settings of every method that trains a network.
pub const OF_TRAINING: &[&Setting] = &[
    &PROTOCOL,
    &HIDDEN,
    &ACTIVATION,
    &PREPROCESSING,
    &LEARNING_RATE,
    &BATCH_SIZE,
    &EPOCHS,
    &MIN_LEARNING_RATE,
    &STEPS,
    &WEIGHT_DECAY,
    &OPERAND_FALL,
    &PENALTY_WEIGHT,
];

/// The further settings of the methods that search for an architecture.
pub const OF_SEARCH: &[&Setting] =
    &[&NODES, &SEARCH_EPOCHS, &SEARCH_STEPS, &SEARCH_LEARNING_RATE, &ARCH_LEARNING_RATE];

pub fn activation(settings: &mut Settings, default: &str) -> Activation {
    match settings.text(&ACTIVATION, default).as_str() {
        "relu" => Activation::Relu,
        "leaky_relu" => Activation::LeakyRelu,
        _ => Activation::Silu,
    }
}
