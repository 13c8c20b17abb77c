//! The limit of a search. It counts steps and not time, so that a result never depends on the clock.

use std::cell::Cell;

/// A step is about as much as testing whether one pod fits one node.
#[derive(Debug, Default)]
pub struct Work(Cell<u64>);

impl Work {
    pub fn spend(&self, steps: usize) {
        self.0.set(self.0.get() + steps as u64);
    }

    /// So many steps from now on.
    pub fn allow(&self, steps: u64) -> Allowance<'_> {
        Allowance {
            work: self,
            end: self.0.get() + steps,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Allowance<'a> {
    work: &'a Work,
    end: u64,
}

impl Allowance<'_> {
    pub fn left(self) -> u64 {
        self.end.saturating_sub(self.work.0.get())
    }

    pub fn is_spent(self) -> bool {
        self.left() == 0
    }
}
