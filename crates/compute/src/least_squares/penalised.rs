//! Draws parameters toward given values (ridge regression).

use super::{Bounds, Problem};

/// A problem's residuals, followed by the first parameters' changes from their `centres`, each times its pull.
pub struct Penalised<'a, P> {
    pub problem: P,
    pub centres: &'a [f64],
    pub pulls: Vec<f64>,
}

impl<P: Problem> Problem for Penalised<'_, P> {
    fn bounds(&self) -> &[Bounds] {
        self.problem.bounds()
    }

    fn linearise(&self, values: &[f64], take: &mut dyn FnMut(&mut [f64])) {
        self.problem.linearise(values, take);
        let height = self.pulls.len();
        let mut block = vec![0.0; (values.len() + 1) * height];
        for (at, &pull) in self.pulls.iter().enumerate() {
            block[at * height + at] = pull;
            block[values.len() * height + at] = pull * (values[at] - self.centres[at]);
        }
        take(&mut block);
    }
}
