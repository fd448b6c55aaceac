//! The journal under damage, and under a later version's records.

use std::fs;

use physweep_records::{Status, TrialResult};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::record::frame;
use super::{FigureData, Journal, Outcome, PackedField, Record};
use crate::hash;

fn record(number: u8) -> Record {
    let result =
        TrialResult { status: Status::Ok, test_error: Some(number.into()), ..TrialResult::default() };
    let figure_data = FigureData {
        predicted: vec![0.0, 0.1],
        frames: vec![PackedField::pack(3, &[0, 0, 2, 1, 1])],
        ..FigureData::default()
    };
    let outcome = Outcome::Trial(result.into(), figure_data);
    Record { id: hash(&[number]), seconds: 0.5, host: "node".into(), simd: "avx2".into(), outcome }
}

/// What is read from five records' bytes after `damage`.
fn survivors(damage: impl FnOnce(&mut Vec<u8>)) -> Vec<Record> {
    let mut bytes: Vec<_> = (0..5).flat_map(|number| [record(number).encode(), vec![0]].concat()).collect();
    damage(&mut bytes);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("one.log"), bytes).unwrap();
    let mut records = Vec::new();
    let keep = |record, _: &[u8]| {
        records.push(record);
        Ok(())
    };
    Journal::new(folder.path().into()).read(keep).unwrap();
    records
}

#[test]
fn a_field_comes_back_from_its_runs() {
    assert_eq!(PackedField::pack(3, &[0, 0, 2, 1, 1]).unpack().classes, [0, 0, 2, 1, 1]);
}

#[test]
fn fields_from_a_later_version_are_passed_over() {
    let mut later = serde_json::to_value(record(1)).unwrap();
    later["energy"] = 3.into();
    later["outcome"]["Trial"][0]["skill"] = "high".into();
    assert_eq!(Record::decode(&frame(rmp_serde::to_vec_named(&later).unwrap())), Some(record(1)));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), ..Config::default() })]

    #[test]
    fn a_changed_byte_costs_at_most_two_records(at: prop::sample::Index, change in 1..=255u8) {
        let read = survivors(|bytes| *at.get_mut(bytes) ^= change);
        prop_assert!((3..5).contains(&read.len()));
        prop_assert!(read.iter().all(|read| (0..5).any(|number| *read == record(number))));
    }

    #[test]
    fn a_cut_keeps_every_record_before_it(at: prop::sample::Index) {
        let mut whole = 0;
        let read = survivors(|bytes| {
            bytes.truncate(at.index(bytes.len()));
            whole = bytes.iter().filter(|&&byte| byte == 0).count() as u8;
        });
        prop_assert_eq!(read, (0..whole).map(record).collect::<Vec<_>>());
    }
}
