//! A user's problem whose rows are in no file: they come from a simulator, or from a table in memory.

use physweep_compute::data::copies::Repeats;
use physweep_compute::task::table::Definition;
use physweep_models::{DataOptions, Layout};
use physweep_tables::Missing;
use toml::Spanned;

use super::define::Problem;
use super::sections::DataSection;
use super::{Level, Sections};
use crate::Error;
use crate::diagnostic::SweepFileError;

pub(crate) struct UnfiledProblem {
    problem: Problem,
    data: DataSection,
}

/// Reads TOML that has only `[data]`, `[prior]`, `[parameters]` and `[columns]`, as a sweep file has them.
pub fn parse_problem(text: &str) -> Result<(Definition, DataOptions), Error> {
    let parse = || {
        let UnfiledProblem { problem, data } = UnfiledProblem::new(&toml::from_str(text)?)?;
        Ok((problem.at_levels(&[&Level::default()])?[0].definition(), data.options()))
    };
    parse().map_err(|error: SweepFileError| Error::Input(error.message))
}

impl UnfiledProblem {
    pub fn new(sections: &Sections) -> Result<Self, SweepFileError> {
        let missing = || SweepFileError::anywhere("[data] is missing; it needs `inputs` and `outputs`");
        let section = sections.data.as_ref().ok_or_else(missing)?;
        let data = section.get_ref().clone();
        let of_files = [&data.path, &data.train, &data.test, &data.test_where].map(|it| it.as_ref());
        let fraction = data.test_fraction.as_ref().map(Spanned::span);
        if let Some(span) = of_files.into_iter().flatten().map(Spanned::span).chain(fraction).next() {
            return Err(SweepFileError::at(&span, "the rows come from no file, so none is named or split"));
        }
        Ok(Self { problem: Problem::new(section, sections)?, data })
    }

    pub fn parameter_names(&self) -> Vec<&str> {
        self.problem.parameters.iter().map(|(name, ..)| name.get_ref().as_str()).collect()
    }

    /// How a simulator's table is read at each mismatch level. Every number is real, and every row is new.
    pub fn simulated_layouts(&self, levels: &[&Level]) -> Result<Vec<Layout>, SweepFileError> {
        if let Some(categories) = &self.data.categories {
            let message = "a simulator's columns are numbers; give each level a column of 0 and 1";
            return Err(SweepFileError::about(categories, message));
        }
        if let Some((_, file)) = levels.iter().flat_map(|level| &level.files).next() {
            return Err(SweepFileError::about(file, "the simulator makes the rows, so no file is read"));
        }
        if self.data.keep_predictions || self.data.drop_bad_rows || self.data.missing.is_some() {
            return Err(SweepFileError::anywhere(
                "`keep_predictions`, `drop_bad_rows` and `missing` are for rows from files",
            ));
        }
        let mut options = DataOptions { repeats: Repeats::Independent, ..self.data.options() };
        options.reading.missing = Missing::declared(&[]);
        let layout =
            |it: &Problem| Layout::of_table(it.definition(), &options).map_err(|error| it.locate(error));
        self.problem.at_levels(levels)?.iter().map(layout).collect()
    }
}
