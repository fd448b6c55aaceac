//! A network as an ONNX model: `inputs` and `prior` go in, and `prediction` comes out.
//!
//! As in `predict`, preprocessing is in double precision and the layers in single.

mod builder;
mod formula;
mod network;
mod preparation;
mod proto;

use physweep_compute::ComputeError;
use physweep_compute::net::Network;
use physweep_compute::pipeline::Preparation;
use physweep_compute::task::ColumnKind;
use physweep_compute::task::table::Derivation;
use prost::Message;

use self::proto::{OperatorSet, Property, ValueInfo};

const PRODUCER: &str = "physweep";
const INPUTS: &str = "inputs";
const PRIOR: &str = "prior";
const PREDICTION: &str = "prediction";
/// These versions are those of ONNX 1.12, which every maintained runtime reads.
const IR_VERSION: i64 = 8;
const OPERATOR_SET: i64 = 17;

pub fn encode(
    network: &Network,
    preparation: &Preparation,
    derivation: &Derivation,
) -> Result<Vec<u8>, ComputeError> {
    let task = &*preparation.learner_task;
    let mut builder = network::graph_of(network, task)?;
    preparation::wrap(&mut builder, derivation, preparation);
    let (mut graph, schema) = (builder.0, task.schema());
    graph.name = PRODUCER.into();
    graph.node.last_mut().expect("the prediction is a node").output = PREDICTION.into();
    graph.input =
        vec![ValueInfo::rows(INPUTS, derivation.sources.len()), ValueInfo::rows(PRIOR, schema.outputs.len())];
    graph.output = vec![ValueInfo::rows(PREDICTION, schema.outputs.len())];
    let listing =
        |key: &str, names: serde_json::Value| Property { key: key.into(), value: names.to_string() };
    let levels = schema.columns.iter().zip(task.column_kinds()).filter_map(|(column, kind)| match kind {
        ColumnKind::Category(levels) => Some((&column.name, levels.clone())),
        _ => None,
    });
    let model = proto::Model {
        ir_version: IR_VERSION,
        producer_name: PRODUCER.into(),
        producer_version: env!("CARGO_PKG_VERSION").into(),
        graph,
        opset_import: OperatorSet { version: OPERATOR_SET },
        metadata_props: vec![
            listing("inputs", derivation.sources.clone().into()),
            listing("outputs", schema.outputs.iter().map(|output| output.name.as_str()).collect()),
            listing("categories", levels.collect()),
        ],
    };
    Ok(model.encode_to_vec())
}

pub fn is_ours(bytes: &[u8]) -> bool {
    proto::Model::decode(bytes).is_ok_and(|model| model.producer_name == PRODUCER)
}
