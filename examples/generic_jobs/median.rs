//! A wrapper that hides two generic stages, and the buffer between them, behind one method.

use piecework::prelude::*;

/// Finds the median of some measure of each item.
pub struct Median<F> {
    measure: F,
    /// Kept from call to call, so that it is allocated once.
    measures: Tracked<Vec<f32>>,
    median: Tracked<f32>,
}

impl<F: Copy + Send + Sync + 'static> Median<F> {
    pub fn new(measure: F) -> Self {
        Self { measure, measures: Tracked::new(Vec::new()), median: Tracked::new(f32::NAN) }
    }

    /// Returns at once. The second stage follows the first because it uses what that writes.
    pub fn schedule<T>(&mut self, items: &Tracked<Vec<T>>) -> JobHandle
    where
        T: Send + Sync + 'static,
        F: Fn(&T) -> f32,
    {
        measure_each(items, self.measure, &mut self.measures).schedule();
        pick_middle(&mut self.measures, &mut self.median).schedule()
    }

    /// Waits for the last call of `schedule`. NaN if there were no items.
    pub fn get(&self) -> f32 {
        *self.median.get()
    }
}

#[job]
fn measure_each<T, F: Fn(&T) -> f32>(#[each] item: &T, measure: F, #[gather] out: &mut Vec<f32>) {
    out.push(measure(item));
}

#[job]
fn pick_middle(measures: &mut [f32], median: &mut f32) {
    piecework::sort::radix_sort(measures).run();
    *median = measures.get(measures.len() / 2).copied().unwrap_or(f32::NAN);
}
