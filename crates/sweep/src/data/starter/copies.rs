//! Tells whether a column is the output again, so that it would give the answer away as an input.

/// Fewer rows can lie on a line by chance.
const LEAST_ROWS: usize = 5;

/// Whether `column` is the output in any units, those with an offset or a logarithm too.
pub(super) fn is_copy(column: &[Option<f64>], output: &[Option<f64>]) -> bool {
    let (xs, ys): (Vec<f64>, Vec<f64>) = output.iter().zip(column).filter_map(|(x, y)| x.zip(*y)).unzip();
    if xs.len() < LEAST_ROWS {
        return false;
    }
    let logarithms: Vec<f64> = xs.iter().map(|&x| libm::log(x)).collect();
    is_line(&xs, &ys, rounding(&xs)) || is_line(&logarithms, &ys, 0.0)
}

/// Whether the points lie on a line exactly, or miss it by just what rounding explains. A real
/// input can come close to a line, but its noise has no reason to be of that size.
fn is_line(xs: &[f64], ys: &[f64], x_rounding: f64) -> bool {
    let count = xs.len() as f64;
    let [x_mean, y_mean] = [xs, ys].map(|values| values.iter().sum::<f64>() / count);
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        xs.iter().zip(ys).map(|(x, y)| of(x - x_mean, y - y_mean)).sum::<f64>() / count
    };
    let slope = mean(&|x, y| x * y) / mean(&|x, _| x * x);
    let (miss, spread) = (mean(&|x, y| (y - slope * x) * (y - slope * x)).sqrt(), mean(&|_, y| y * y).sqrt());
    let (of_x, of_y) = (slope.abs() * x_rounding, rounding(ys));
    let is_explained =
        [of_x, of_y, libm::hypot(of_x, of_y)].iter().any(|size| (0.5..1.5).contains(&(miss / size)));
    miss < 1e-4 * spread || is_explained && miss < 0.05 * spread
}

/// The standard deviation of the error of rounding to the last digit that the median value shows.
fn rounding(values: &[f64]) -> f64 {
    let last_digit = |value: &f64| {
        let text = format!("{:e}", value.abs());
        let (digits, exponent) = text.split_once('e')?;
        Some(exponent.parse::<i32>().ok()? - digits.len().saturating_sub(2) as i32)
    };
    let mut places: Vec<i32> = values.iter().filter_map(last_digit).collect();
    places.sort_unstable();
    libm::exp10(places[places.len() / 2].into()) / 12f64.sqrt()
}
