//! Units that have long had no gradient. A dead ReLU's weights cost nothing once at rest.

use super::adam::{Pace, STEPS_TO_REST};

#[derive(Clone, Copy)]
pub struct Rest {
    idle_steps: u32,
    /// The decay that its second moments missed meanwhile.
    missed_decay: f32,
}

impl Default for Rest {
    fn default() -> Self {
        Self { idle_steps: STEPS_TO_REST, missed_decay: 1.0 }
    }
}

impl Rest {
    /// Whether the unit moves in this step. One that wakes first makes up the decay it missed.
    #[inline(always)]
    pub(super) fn is_moving(&mut self, pushed: bool, pace: &Pace, squares: &mut [f32]) -> bool {
        self.idle_steps = if pushed || pace.keep != 1.0 { 0 } else { STEPS_TO_REST.min(self.idle_steps + 1) };
        if self.idle_steps == STEPS_TO_REST {
            self.missed_decay = (self.missed_decay * pace.second_decay).max(1e-10);
            return false;
        }
        if self.missed_decay != 1.0 {
            squares.iter_mut().for_each(|square| *square *= self.missed_decay);
            self.missed_decay = 1.0;
        }
        true
    }
}
