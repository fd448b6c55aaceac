//! A parallel map that the caller lends to a fit, since this crate starts no threads of its own.

use std::sync::{Arc, Mutex};

/// Calls a task once with each index below a count, in any order, and returns when all have ended.
type ForEach = dyn Fn(usize, &(dyn Fn(usize) + Sync)) + Send + Sync;

/// The default one is serial. Results come in the order of their items, so threads change no bit.
#[derive(Clone, Default)]
pub struct ParallelMap(Option<Arc<ForEach>>);

impl ParallelMap {
    pub fn new(for_each: impl Fn(usize, &(dyn Fn(usize) + Sync)) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(for_each)))
    }

    pub fn map<T: Send, U: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> U + Sync,
    ) -> Vec<U> {
        let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
        let task = |at: usize| {
            let (item, result) = &mut *slots[at].lock().expect("each slot has one task");
            *result = item.take().map(&work);
        };
        match &self.0 {
            Some(for_each) if slots.len() > 1 => for_each(slots.len(), &task),
            _ => (0..slots.len()).for_each(task),
        }
        let result = |slot: Mutex<(_, Option<U>)>| slot.into_inner().ok()?.1;
        slots.into_iter().map(|slot| result(slot).expect("every task has ended")).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_their_items() {
        let backwards = ParallelMap::new(|count, task| (0..count).rev().for_each(task));
        assert_eq!(backwards.map(["a", "bb", "ccc"], str::len), [1, 2, 3]);
    }
}
