//! Limits on a search. They count steps and not time, so that a result never depends on the clock.

use std::cell::Cell;

/// The steps taken so far. A step is about as much work as testing whether one pod fits one node.
#[derive(Debug, Default)]
pub struct Steps(Cell<u64>);

impl Steps {
    pub fn spend(&self, steps: usize) {
        self.0.set(self.0.get() + steps as u64);
    }

    pub fn taken(&self) -> u64 {
        self.0.get()
    }

    /// So many steps from now on.
    pub fn budget(&self, steps: u64) -> Budget<'_> {
        Budget {
            taken: self,
            end: self.0.get() + steps,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Budget<'a> {
    taken: &'a Steps,
    end: u64,
}

impl Budget<'_> {
    pub fn left(self) -> u64 {
        self.end.saturating_sub(self.taken.0.get())
    }

    pub fn is_spent(self) -> bool {
        self.left() == 0
    }
}
