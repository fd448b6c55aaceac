//! The fast routines against their definitions.

use super::*;
use crate::seed::Stream;

fn random(height: usize, width: usize, seed: u64) -> Panel {
    let mut stream = Stream::new(seed, "test", 0);
    Panel::from_fn(height, width, |_, _| stream.normal(0.0, 1.0))
}

fn plain_product(left: &Panel, right: &Panel) -> Panel {
    Panel::from_fn(left.width(), right.width(), |a, b| {
        (0..left.height()).fold(0.0, |sum, row| sum + left.row(row)[a] * right.row(row)[b])
    })
}

fn assert_close(left: &Panel, right: &Panel) {
    for row in 0..left.height() {
        for (left, right) in left.row(row).iter().zip(right.row(row)) {
            assert!((left - right).abs() < 1e-9, "{left} against {right} in row {row}");
        }
    }
}

#[test]
fn products_have_the_bits_of_a_plain_loop() {
    for size in 1..30 {
        let (left, right) = (random(13, size, 1), random(13, 31 - size, 2));
        let (fast, plain) = (left.transposed_times(&right), plain_product(&left, &right));
        (0..size).for_each(|row| assert_eq!(fast.row(row), plain.row(row)));
        let mut gram = Panel::zeros(size, size);
        gram.add_gram(&left);
        gram.mirror();
        (0..size).for_each(|row| assert_eq!(gram.row(row), plain_product(&left, &left).row(row)));
    }
}

#[test]
fn the_factor_solves_inverts_and_whitens_at_every_size() {
    for size in 1..40 {
        let rows = random(2 * size + 3, size, size as u64);
        let matrix = plain_product(&rows, &rows);
        let factor = Cholesky::new(matrix.clone()).unwrap();
        let identity = Panel::from_fn(size, size, |a, b| f64::from(a == b));
        assert_close(&plain_product(&factor.inverse(), &matrix), &identity);

        let columns = random(size, 11, 0);
        let whitened = factor.whiten(columns.clone());
        let solved = plain_product(&factor.inverse(), &columns);
        assert_close(&plain_product(&whitened, &whitened), &plain_product(&columns, &solved));

        let solution = factor.solve(rows.row(0));
        (0..size).for_each(|row| assert!((dot(matrix.row(row), &solution) - rows.row(0)[row]).abs() < 1e-9));
    }
}

#[test]
fn the_determinant_is_right_and_an_indefinite_matrix_is_refused() {
    let matrix = |corner| Panel::from_fn(2, 2, |a, b| [[4.0, 2.0], [2.0, corner]][a][b]);
    assert!((Cholesky::new(matrix(3.0)).unwrap().log_determinant() - libm::log(8.0)).abs() < 1e-14);
    assert!(Cholesky::new(matrix(1.0)).is_none());
    assert!(Cholesky::with_jitter(&matrix(1.0)).is_some());
    assert!(Cholesky::with_jitter(&matrix(0.5)).is_none());
    assert!(Cholesky::with_jitter(&matrix(f64::NAN)).is_none());
}

#[test]
fn minimising_finds_the_floor_of_a_narrow_valley_though_its_first_step_fails() {
    let (point, value) = minimise(vec![0.0, -1.0], 40, |at| {
        let (along, across) = (at[0] + at[1] - 1.0, at[0] - at[1]);
        let gradient = vec![10.0 * along + 400.0 * across, 10.0 * along - 400.0 * across];
        (at[1] < 1.5).then_some((5.0 * along * along + 200.0 * across * across, gradient))
    });
    assert!(value < 0.01 && point.iter().all(|at| (at - 0.5).abs() < 0.03), "{point:?}");
}
