//! The limits on a definition, and the rule that each of its names has one meaning.

use std::collections::HashMap;

use super::{Definition, DefinitionError, Place};
use crate::task::Parameter;

const MAX_COLUMNS: usize = 2000;
const MAX_PARAMETERS: usize = 256;
const MAX_DERIVED: usize = 256;
pub const MAX_LEVELS: usize = 500;

pub(crate) fn check(definition: &Definition) -> Result<(), DefinitionError> {
    check_sizes(definition)?;
    check_names(definition)?;
    let mut parameters = definition.parameters.iter().enumerate();
    parameters.try_for_each(|(at, it)| {
        check_parameter(definition, it).map_err(|cause| Place::Parameter(at).error(cause))
    })
}

fn check_sizes(definition: &Definition) -> Result<(), DefinitionError> {
    let Definition { inputs, outputs, priors, parameters, categories, derived, by, .. } = definition;
    if let Some((at, category)) = categories.iter().enumerate().find(|(_, it)| it.levels.len() > MAX_LEVELS) {
        return Err(Place::Category(at).error(format!(
            "`{}` has {} levels, and a category can have {MAX_LEVELS}. A measured number belongs among `inputs`, \
             and the name of a specimen or a run in `group`",
            category.name,
            category.levels.len()
        )));
    }
    let levels = |name: &String| definition.category(name).map_or(0, |category| category.levels.len());
    let message = if inputs.len() + categories.len() == 0 || outputs.is_empty() {
        "`inputs` and `outputs` must each name at least one column".into()
    } else if priors.len() != outputs.len() {
        "each output needs one prior".into()
    } else if inputs.len() + outputs.len() + categories.iter().map(|it| it.levels.len()).sum::<usize>()
        > MAX_COLUMNS
    {
        format!(
            "a table can have at most {MAX_COLUMNS} inputs and outputs, with one for each level of a category"
        )
    } else if parameters.len() > MAX_PARAMETERS {
        format!("a prior can have at most {MAX_PARAMETERS} parameters")
    } else if by.values().map(levels).sum::<usize>() > MAX_LEVELS {
        format!("the parameters that have `by` can have at most {MAX_LEVELS} values in all")
    } else if derived.len() > MAX_DERIVED {
        format!("a table can have at most {MAX_DERIVED} derived columns")
    } else {
        return Ok(());
    };
    Err(Place::Whole.error(message))
}

fn check_names(definition: &Definition) -> Result<(), DefinitionError> {
    let Definition { inputs, outputs, parameters, categories, may_be_empty, derived, .. } = definition;
    let is_number = |(_, name): &(usize, &String)| definition.category(name).is_none();
    let outputs = outputs.iter().enumerate().map(|(at, name)| (name, "an output", Place::Output(at)));
    let numbers =
        inputs.iter().enumerate().filter(is_number).map(|(at, name)| (name, "an input", Place::Input(at)));
    let categories =
        categories.iter().enumerate().map(|(at, it)| (&it.name, "a category", Place::Category(at)));
    let parameters =
        parameters.iter().enumerate().map(|(at, it)| (&it.name, "a parameter", Place::Parameter(at)));
    let mut roles = HashMap::new();
    for (name, role, place) in outputs.chain(numbers).chain(categories).chain(parameters) {
        match roles.insert(name, role) {
            _ if name.is_empty() => return Err(place.error(format!("{role} needs a name"))),
            Some(earlier) if earlier == role => return Err(place.error(format!("`{name}` is listed twice"))),
            Some(earlier) => return Err(place.error(format!("`{name}` cannot be both {earlier} and {role}"))),
            None => {}
        }
    }
    if let Some(at) = derived.iter().position(|it| definition.parameter(&it.name).is_some()) {
        return Err(Place::Derived(at)
            .error(format!("`{}` cannot be both a parameter and a column", derived[at].name)));
    }
    for (at, name) in may_be_empty.iter().enumerate() {
        if !(inputs.contains(name) || definition.category(name).is_some())
            || derived.iter().any(|it| it.name == *name)
        {
            let message =
                format!("only an input or a category of the file may be empty, and `{name}` is neither");
            return Err(Place::MayBeEmpty(at).error(message));
        }
    }
    Ok(())
}

fn check_parameter(definition: &Definition, parameter: &Parameter) -> Result<(), String> {
    let Parameter { name, value, min, max } = parameter;
    let (min, max) = (min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY));
    match definition.by.get(name) {
        _ if !value.is_finite() => Err(format!("`{name}` must be a finite number")),
        _ if !(min..=max).contains(value) => {
            Err(format!("`{name}` is {value}, which is outside its bounds of {min} to {max}"))
        }
        Some(_) if min == max => Err(format!("`{name}` is fixed, so it cannot have a value for each level")),
        Some(by) if definition.category(by).is_none() => {
            Err(format!("`{name}` is by `{by}`, which is not among `categories`"))
        }
        _ => Ok(()),
    }
}
