//! Scaled networks: their ensembles, their bounded physics, and their training in stages.

use super::architecture::Architecture;
use super::build::HiddenLayers;
use super::departure::DepartureBound;
use super::scaled::Scaling;
use super::stages::{Stage, StagedTraining};
use super::{Network, Objective, Preprocessing};
use crate::kernel::{Activation, Block};
use crate::learner::{Job, Model};
use crate::seed::Stream;
use crate::testing::{job, simulated, task};

const GRAPHS: &str =
    "h1 = fc_relu(x) + fc_relu(x2); y = physics(h1) | h1 = fc_relu(both); y = fc(h1) + fc(x)";

fn trainings<'a>(job: Job<'a>) -> Vec<StagedTraining<'a>> {
    let graphs = Architecture::parse_all(GRAPHS).unwrap();
    let scaling = Scaling::new(job.task, job.train, Vec::new(), graphs[0].links(), 0.9);
    let (layers, rows) =
        (HiddenLayers { hidden: 9, activation: Activation::Silu }, Vec::from_iter(0..job.train.len()));
    let training = |(graph, preprocessing)| {
        let mut stream = Stream::new(0, "test", 0);
        let network = scaling.network(graph, layers, preprocessing, &mut stream);
        StagedTraining::new(
            network,
            job,
            &rows,
            Objective::Huber { threshold: 1.0, penalty_weight: 1.0 },
            16,
            stream,
        )
    };
    graphs.iter().zip([Preprocessing::Whiten, Preprocessing::Standardise]).map(training).collect()
}

fn stage(steps: u64) -> Stage {
    Stage { steps, learning_rate: 0.02, weight_decay: 3.0 }
}

#[test]
fn an_ensemble_predicts_the_weighted_mean_of_its_members() {
    let (task, rows) = (task("collision"), simulated("collision", 1000, 37));
    let job = job(&*task, &rows);
    let trained = |(weight, mut training): (f64, StagedTraining)| {
        assert!(training.train(stage(100), job.cancel, |_| {}));
        (weight, training.network().clone())
    };
    let members: Vec<_> = [0.25, 0.75].into_iter().zip(trainings(job)).map(trained).collect();
    let [first, second, both] = [&members[0].1, &members[1].1, &Network::ensemble(&members)]
        .map(|network| network.predict(&*task, &rows.inputs).unwrap());
    let expected = first.zip_with(&second, |first, second| 0.25 * first + 0.75 * second);
    assert!(task.error(&both, &expected) < 1e-10 && task.error(&first, &second) > 1e-3);
}

#[test]
fn stages_allocate_nothing() {
    let (task, rows) = (task("collision"), simulated("collision", 1000, 37));
    let job = job(&*task, &rows);
    for mut training in trainings(job) {
        let counts = allocation_counter::measure(|| assert!(training.train(stage(50), job.cancel, |_| {})));
        assert_eq!(counts.count_total, 0);
    }
}

#[test]
fn a_departure_is_bounded_and_a_row_outside_is_led_back() {
    let block = |values: [f32; 4]| {
        let mut block = Block::new(1, 4);
        block.column_mut(0)[..4].copy_from_slice(&values);
        block
    };
    let mut bound = DepartureBound::new(3.0, 1, 4);
    let (mut departures, mut delta) = (block([1.0, -7.0, f32::NAN, 2.0]), block([0.5, 0.5, f32::NAN, 1e9]));
    bound.remember(&block([1.0, -2.0, 4.0, 1.0]));
    bound.forward(&mut departures);
    bound.backward(&mut delta);
    assert_eq!(departures.column(0)[..4], [1.0, -3.0, 0.0, 2.0]);
    assert_eq!(delta.column(0)[..4], [0.5, -0.5, 1.0, 2.5]);
}
