//! Waiting for work that runs beside the caller's.

use std::thread::ScopedJoinHandle;

/// The thread's result. Its panic becomes the caller's.
pub fn joined<T>(thread: ScopedJoinHandle<T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
