//! The `mismatch` axis: labelled levels, and scans that move several settings together.

use physweep_records::Value;
use toml::Spanned;

use super::grid::{Level, Names, label};
use super::node::Node;
use super::range;
use crate::data::FILE_KEYS;
use crate::diagnostic::SweepFileError;

const PRIOR: &str = "prior";

pub(super) fn levels(axis: &Node, names: &Names) -> Result<Vec<Level>, SweepFileError> {
    let mut levels = Vec::new();
    for item in axis.items()? {
        if !item.is_table() {
            let example = "{ label = \"low\", wind = 1, drag = 0.2 }";
            return Err(item.error(format!("a mismatch level is a table of settings, such as {example}")));
        }
        levels.extend(levels_of(&item, names)?);
    }
    Ok(levels)
}

/// One level; or, if the table holds a range, one for each step.
fn levels_of(table: &Node, names: &Names) -> Result<Vec<Level>, SweepFileError> {
    let mut entries = table.entries()?;
    let priors = entries
        .extract_if(.., |entry| {
            names.has_formulas && [PRIOR, "equations"].contains(&entry.key) && entry.is_table()
        })
        .last();
    let is_scan = entries.iter().any(Node::is_table);
    let steps = match table.get("steps") {
        Some(steps) if is_scan => range::step_count(&steps)?,
        None if is_scan => return Err(table.error("a mismatch scan needs `steps`, beside its ranges")),
        _ => 1,
    };
    entries.retain(|entry| entry.key != "label" && !(is_scan && entry.key == "steps"));

    let blank = || (Level::new(Value::Text(String::new()), table.span()), Vec::new());
    let mut levels: Vec<_> = (0..steps).map(|_| blank()).collect();
    for (priors, (level, described)) in priors.iter().cycle().zip(&mut levels) {
        level.data.priors = Some(priors.deserialize()?);
        let formulas = priors.entries()?.into_iter().filter_map(|formula| formula.scalar().ok());
        described.extend(formulas.map(|it| it.to_string().split_whitespace().collect::<Vec<_>>().join(" ")));
    }
    for entry in &entries {
        let numbers = entry.is_table().then(|| range::numbers(entry, Some(steps))).transpose()?;
        for (step, (level, described)) in levels.iter_mut().enumerate() {
            let value = set(level, entry, numbers.as_ref().map(|numbers| numbers[step]), names)?;
            if entry.is_table() || !is_scan {
                described.push(format!("{}={value}", entry.key));
            }
        }
    }

    let label = label(table)?;
    let labelled = |(level, described): (Level, Vec<String>)| {
        let label = match label {
            Some(label) if is_scan => format!("{label} {}", described.join(", ")),
            Some(label) => label.into(),
            None if described.is_empty() => "default".into(),
            None => described.join(", "),
        };
        Level { value: Value::Text(label), ..level }
    };
    Ok(levels.into_iter().map(labelled).collect())
}

/// Sets a parameter, a file or a setting: to the `scanned` number, or else to what `entry` says.
fn set(
    level: &mut Level,
    entry: &Node,
    scanned: Option<f64>,
    names: &Names,
) -> Result<Value, SweepFileError> {
    let mut others = vec!["label"];
    if let Some(parameters) = &names.parameters {
        if parameters.contains(&entry.key) {
            let number = scanned.map_or_else(|| entry.number(), Ok)?;
            level.data.parameters.push((entry.key.into(), Spanned::new(entry.span(), number)));
            return Ok(Value::Real(number));
        }
        if names.has_formulas && entry.key == PRIOR {
            return Err(
                entry.error("a level's `prior` is a table of formulas, such as { drag = \"a * speed\" }")
            );
        }
        if FILE_KEYS.contains(&entry.key) {
            let path = entry.text()?;
            level.data.files.push((entry.key.into(), Spanned::new(entry.span(), path.into())));
            return Ok(Value::Text(path.into()));
        }
        others.extend(parameters.iter().chain(&FILE_KEYS).chain(names.has_formulas.then_some(&PRIOR)));
    }
    let setting = &names.setting(entry, &others)?;
    let value = match scanned {
        Some(number) => range::value_of(setting, number, entry)?,
        None => entry.value_of(setting)?,
    };
    level.set(setting, value.clone(), entry);
    Ok(value)
}
