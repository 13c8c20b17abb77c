//! The progress of a write: a spinner for each subject on a terminal, and plain lines elsewhere.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::library::Progress;
use crate::output::{Console, clean};

/// The callback that shows each event.
pub fn display(console: Console) -> impl Fn(Progress) {
    let screen = MultiProgress::new();
    if console.is_quiet() {
        screen.set_draw_target(ProgressDrawTarget::hidden());
    }
    // By subject. A spinner is cleared when it is dropped.
    let spinners = Mutex::<HashMap<String, ProgressBar>>::default();
    move |event| {
        let mut spinners = spinners.lock().unwrap_or_else(PoisonError::into_inner);
        let log = |subject, message| console.status(&format!("{subject}: {message}"));
        match event {
            Progress::Step { subject, message } if screen.is_hidden() => log(subject, message),
            Progress::Count { .. } if screen.is_hidden() => {}
            Progress::Step { subject, message } | Progress::Count { subject, message } => {
                let spinner = spinners.entry(subject.into());
                let spinner = spinner.or_insert_with(|| new_spinner(&screen, subject));
                spinner.set_message(clean(message).into_owned());
            }
            Progress::Done { subject, message } => {
                if let Some(spinner) = spinners.remove(subject) {
                    spinner.finish_and_clear();
                    screen.remove(&spinner);
                }
                screen.suspend(|| log(subject, message));
            }
            Progress::Note(note) => screen.suspend(|| console.note(&note.message)),
            Progress::Failure(error) => screen.suspend(|| console.error(error)),
        }
    }
}

fn new_spinner(screen: &MultiProgress, subject: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {prefix}: {wide_msg}");
    let spinner = ProgressBar::new_spinner()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
        .with_prefix(subject.to_string())
        .with_finish(ProgressFinish::AndClear);
    let spinner = screen.add(spinner);
    spinner.enable_steady_tick(Duration::from_millis(120));
    spinner
}
