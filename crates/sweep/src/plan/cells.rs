//! Expands the grid into cells, and refuses what no trial could use.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use physweep_compute::pipeline::PHYSICS;
use physweep_compute::setting::{Setting, Values};
use physweep_records::{Cell, Id, Sampling, Value};

use super::CellConfig;
use super::point::Point;
use crate::data::DataSource;
use crate::diagnostic::{Span, SweepFileError};
use crate::identity::Identity;
use crate::python::method::{LEARNS, TARGET};
use crate::settings::{MAY_GO_UNREAD, PROTOCOL, TEST_SIZE, TRAIN_SIZE};
use crate::signature::Provenance;
use crate::sweep_file::{METHOD, MISMATCH, SweepFile};

/// The grid's cells with their configs. `loaded` has a source for each mismatch level, or none.
pub(super) fn expand(
    file: &SweepFile,
    loaded: &[Arc<DataSource>],
    provenance: &Provenance,
) -> Result<(Vec<Cell>, Vec<CellConfig>), SweepFileError> {
    let mut expansion =
        Expansion { file, loaded, provenance, simulated: HashMap::new(), read: HashSet::new() };
    let mut matched = vec![false; file.exclusions.len()];
    let mut cells = (Vec::new(), Vec::new());
    for index in 0..file.axes.iter().map(|axis| axis.levels.len()).product() {
        let point = Point::new(&file.axes, index)?;
        let mut excluded = false;
        for (exclusion, matched) in file.exclusions.iter().zip(&mut matched) {
            if point.matches(exclusion) {
                (excluded, *matched) = (true, true);
            }
        }
        if !excluded {
            cells.extend([expansion.cell(point, cells.0.len())?]);
        }
    }
    if let Some(idle) = matched.iter().position(|matched| !matched) {
        return Err(SweepFileError::at(
            &file.exclusions[idle].span,
            "this `exclude` matches nothing in the grid",
        ));
    }
    if cells.0.is_empty() {
        return Err(SweepFileError::at(
            &file.exclusions[0].span,
            "every point is excluded, so the grid is empty",
        ));
    }
    expansion.refuse_unread()?;
    Ok(cells)
}

struct Expansion<'a> {
    file: &'a SweepFile,
    loaded: &'a [Arc<DataSource>],
    provenance: &'a Provenance,
    simulated: HashMap<Id, Arc<DataSource>>,
    /// The keys whose value some trial uses.
    read: HashSet<Span>,
}

impl Expansion<'_> {
    fn cell(&mut self, point: Point, number: usize) -> Result<(Cell, CellConfig), SweepFileError> {
        let mismatch_axis = self.file.axis(MISMATCH);
        let (entry, mismatch) = (point.level(self.file.axis(METHOD)), point.level(mismatch_axis));
        let method = entry.method.as_ref().expect("a level of the method axis has a method");
        let given = point.values();
        let source = self.source(&point, &given)?;
        let config = CellConfig::new(source, method, &given, self.provenance, number).map_err(|error| {
            SweepFileError::at(&entry.span, format!("`{}` cannot run: {error}", entry.value))
        })?;
        check_size(&config, &point, &entry.span)?;

        let read = |it: &Setting| Some((it.name, config.signature.settings.get(it.name)?.clone()));
        let mut settings: Values = self.file.settings.iter().filter_map(read).collect();
        // The report must know that an estimator which learns the target has no physics.
        if settings.get(LEARNS.name).is_some_and(|learns| learns.to_string() == TARGET) {
            settings.insert(PHYSICS.name, Value::Flag(false));
        }
        for (&name, given) in &point.given {
            if settings.contains_key(name) || MAY_GO_UNREAD.contains(&name) {
                self.read.insert(given.key.clone());
            }
            if name == PROTOCOL || point.axes.iter().any(|axis| axis.name == name && axis.levels.len() > 1) {
                settings.entry(name).or_insert_with(|| given.value.clone());
            }
        }
        let position: Values = point
            .axes
            .iter()
            .enumerate()
            .map(|(at, axis)| (axis.name, point.level(at).value.clone()))
            .collect();
        let cell = Cell {
            id: Identity::of("cell").id(config.signature.id()).values(&position).finish(),
            method: method.name.into(),
            method_version: config.signature.method_version,
            label: entry.value.to_string(),
            mismatch: mismatch.value.to_string(),
            mismatch_level: point.coordinates[mismatch_axis] as u32,
            settings,
            parameters: parameters(&config.source),
            sampling: config.source.dataset().map_or(Sampling::Simulated, |dataset| dataset.sampling()),
            coordinates: point.coordinates,
        };
        Ok((cell, config))
    }

    fn source(&mut self, point: &Point, given: &Values) -> Result<Arc<DataSource>, SweepFileError> {
        let axis = self.file.axis(MISMATCH);
        if let Some(source) = self.loaded.get(point.coordinates[axis]) {
            return Ok(source.clone());
        }
        let kind = || self.file.task.as_ref().expect("a task without files has a simulator");
        let source = (self.file.python.as_ref().and_then(|it| it.source(point.coordinates[axis], given)))
            .unwrap_or_else(|| DataSource::simulated(kind(), given))
            .map_err(|error| SweepFileError::at(&point.level(axis).span, error))?;
        Ok(self.simulated.entry(source.ids[0]).or_insert_with(|| source.into()).clone())
    }

    fn refuse_unread(&self) -> Result<(), SweepFileError> {
        let levels = self.file.axes.iter().flat_map(|axis| &axis.levels);
        let Some(unread) =
            levels.flat_map(|level| &level.settings).find(|given| !self.read.contains(&given.key))
        else {
            return Ok(());
        };
        let of_task = self
            .file
            .task
            .as_ref()
            .is_some_and(|kind| kind.settings.iter().any(|own| own.name == unread.name));
        let cause = match of_task && !self.loaded.is_empty() {
            true => "it belongs to the simulator, which [data] replaces",
            false => {
                "this task and these methods do not read it, or it is overridden or excluded wherever they do"
            }
        };
        Err(SweepFileError::at(&unread.key, format!("no trial uses `{}`: {cause}", unread.name)))
    }
}

/// The values that the parameters of a user's own prior start from.
fn parameters(source: &DataSource) -> Vec<(String, f64)> {
    let simulated = source.table_of_function().into_iter().flat_map(|table| &table.definition().parameters);
    let simulated = simulated.map(|parameter| (parameter.name.clone(), parameter.value));
    source.dataset().map_or_else(|| simulated.collect(), |dataset| dataset.parameters())
}

/// Refuses more rows than the files have.
fn check_size(config: &CellConfig, point: &Point, method: &Span) -> Result<(), SweepFileError> {
    if let Some(dataset) = config.source.dataset() {
        let setting = if config.train_size > config.source.sizes.0 { &TRAIN_SIZE } else { &TEST_SIZE };
        let place = point.given.get(setting.name).map_or(method, |given| &given.key);
        dataset
            .check_sizes(config.train_size, config.test_size)
            .map_err(|error| SweepFileError::at(place, error))?;
    }
    Ok(())
}
