//! Arrow's casts. Its own take a minute to optimise, so they are compiled plainly, and serve only
//! for the types that are rare in a long table.

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, Float64Array, StringArray, downcast_integer_array};
use arrow_cast::{cast, single_decimal_to_float_lossy};
use arrow_schema::{ArrowError, DataType};

const MOST_BYTES: usize = i32::MAX as usize;

pub(super) fn to_doubles(array: &ArrayRef) -> Result<Float64Array, ArrowError> {
    Ok(downcast_integer_array!(
        array => array.unary(|whole| whole as f64),
        DataType::Boolean => array.as_boolean().iter().map(|cell| cell.map(f64::from)).collect(),
        DataType::Float32 => array.as_primitive::<Float32Type>().unary(f64::from),
        &DataType::Decimal128(_, scale) => array.as_primitive::<Decimal128Type>().unary(|digits| {
            single_decimal_to_float_lossy::<Decimal128Type, _>(&|digits| digits as f64, digits, scale.into())
        }),
        _ => cast(array, &DataType::Float64)?.as_primitive::<Float64Type>().clone(),
    ))
}

pub(super) fn to_texts(array: &ArrayRef) -> Result<StringArray, ArrowError> {
    let word = |truth| if truth { "true" } else { "false" };
    Ok(downcast_integer_array!(
        array => array.iter().map(|cell| cell.map(|whole| whole.to_string())).collect(),
        DataType::Boolean => array.as_boolean().iter().map(|cell| cell.map(word)).collect(),
        // More text than this does not fit, and Arrow's cast refuses it.
        DataType::LargeUtf8 if array.as_string::<i64>().values().len() <= MOST_BYTES => array.as_string::<i64>().iter().collect(),
        DataType::Utf8View if array.as_string_view().total_bytes_len() <= MOST_BYTES => array.as_string_view().iter().collect(),
        // Printing a named time zone would need a database of them.
        DataType::Timestamp(unit, Some(_)) => to_texts(&cast(array, &DataType::Timestamp(*unit, None))?)?,
        _ => cast(array, &DataType::Utf8)?.as_string().clone(),
    ))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::{Int64Array, UInt64Array};

    use super::*;

    #[test]
    fn the_quick_casts_agree_with_arrows() {
        use DataType::*;
        let wholes: ArrayRef = Arc::new(Int64Array::from(vec![Some(-7), None, Some(0), Some(i64::MAX - 1)]));
        let reals: ArrayRef = Arc::new(Float64Array::from(vec![Some(-0.1), None, Some(123_456.789)]));
        let mut arrays = vec![Arc::new(UInt64Array::from(vec![u64::MAX])) as ArrayRef];
        arrays.extend(
            [Int8, Int32, Int64, UInt16, Boolean, LargeUtf8, Utf8View]
                .map(|kind| cast(&wholes, &kind).unwrap()),
        );
        arrays.extend(
            [Float32, Decimal128(30, 3), Decimal128(38, 25)].map(|kind| cast(&reals, &kind).unwrap()),
        );
        for array in arrays {
            assert_eq!(&to_doubles(&array).unwrap(), cast(&array, &Float64).unwrap().as_primitive());
            assert_eq!(&to_texts(&array).unwrap(), cast(&array, &Utf8).unwrap().as_string());
        }
    }
}
