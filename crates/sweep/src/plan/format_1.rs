//! The versions and settings that the built-in methods had in results folders of format 1.
//!
//! Those folders do not name their trials, so the IDs are made again from this record. It must never change.

use physweep_compute::setting::Values;
use physweep_compute::task::Task;
use physweep_records::Value;

use crate::signature::SettingsRead;

const TRAINED: [&str; 6] = ["naive", "fusion", "residual", "regularized", "embedded", "graph"];
const SEARCHED: [&str; 4] = ["physics_nas", "adaptive_nas", "random_nas", "random_search"];

/// Changes `read` to what the method read then, and gives its version. `None` if it is as it is today.
pub(super) fn restore(method: &str, given: &Values, task: &dyn Task, read: &mut SettingsRead) -> Option<u32> {
    let is_paper = given.get("protocol").is_some_and(|protocol| protocol.to_string() == "paper");
    let (version, of_search, of_learner) = match method {
        "prior" | "calibrated" | "linear" => (1, Vec::new(), Vec::new()),
        "gp" | "auto" => (2, Vec::new(), Vec::new()),
        _ if is_paper => return None,
        _ if TRAINED.contains(&method) || SEARCHED.contains(&method) => {
            let (of_search, of_learner) = tuned_defaults(method, given, task);
            (1, of_search, of_learner)
        }
        _ => return None,
    };
    let values = |defaults: Defaults| {
        defaults
            .into_iter()
            .map(|(name, default)| (name, given.get(name).cloned().unwrap_or(default)))
            .collect()
    };
    (read.of_search, read.of_learner) = (values(of_search), values(of_learner));
    Some(version)
}

type Defaults = Vec<(&'static str, Value)>;

/// The default settings of the search, and those of the training.
fn tuned_defaults(method: &str, given: &Values, task: &dyn Task) -> (Defaults, Defaults) {
    use Value::{Integer, Real, Text};
    let searches = SEARCHED.contains(&method);
    let mut design = vec![
        ("protocol", Text("tuned".into())),
        ("preprocessing", Text("whiten".into())),
        ("activation", Text("silu".into())),
        ("hidden", Integer(64)),
        ("curve_points", Integer(24)),
    ];
    let has_physics_edge = given.get("architecture").is_some_and(|text| text.to_string().contains("physics"));
    if task.physics().is_some() && (searches || method == "embedded" || method == "graph" && has_physics_edge)
    {
        design.push(("operand_fall", Real(0.9)));
    }
    if task.penalty().is_some() && (searches || ["regularized", "graph"].contains(&method)) {
        design.push(("penalty_weight", Real(1.0)));
    }
    if method == "graph" {
        design.push(("architecture", Text("h1 = fc_relu(both); y = skip(prior) + fc(h1)".into())));
    }
    let (nodes, decay) = (("nodes", Integer(5)), ("weight_decay", Real(24.0)));
    let training =
        [("steps", Integer(8000)), ("learning_rate", Real(0.02)), ("batch_size", Integer(16)), decay.clone()];
    let gates = [
        ("search_steps", Integer(2000)),
        ("search_learning_rate", Real(0.01)),
        ("arch_learning_rate", Real(0.01)),
        decay,
    ];
    let of_search = match method {
        "random_nas" => [&design[..], &[nodes]].concat(),
        "physics_nas" => [&design[..], &[nodes], &gates].concat(),
        _ if searches => [&design[..], &[nodes], &gates, &training].concat(),
        _ => Vec::new(),
    };
    (of_search, [&design[..], &training].concat())
}
