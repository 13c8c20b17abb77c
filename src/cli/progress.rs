//! The progress of a write: a spinner for each subject on a terminal, and plain lines elsewhere.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::library::Progress;
use crate::output::{Console, clean};

pub struct ProgressDisplay {
    console: Console,
    /// By subject. A spinner is cleared when it is dropped.
    spinners: Mutex<HashMap<String, ProgressBar>>,
    screen: MultiProgress,
}

impl ProgressDisplay {
    pub fn new(console: Console) -> Self {
        Self {
            console,
            spinners: Mutex::default(),
            screen: MultiProgress::new(),
        }
    }

    pub fn show(&self, event: Progress) {
        let mut spinners = self.spinners.lock().unwrap_or_else(PoisonError::into_inner);
        let log = |subject, message| self.console.status(&format!("{subject}: {message}"));
        match event {
            Progress::Step { subject, message } if self.screen.is_hidden() => log(subject, message),
            Progress::Count { .. } if self.screen.is_hidden() => {}
            Progress::Step { subject, message } | Progress::Count { subject, message } => {
                let spinner = spinners.entry(subject.into());
                let spinner = spinner.or_insert_with(|| self.spinner(subject));
                spinner.set_message(clean(message).into_owned());
            }
            Progress::Done { subject, message } => {
                if let Some(spinner) = spinners.remove(subject) {
                    spinner.finish_and_clear();
                    self.screen.remove(&spinner);
                }
                self.screen.suspend(|| log(subject, message));
            }
            Progress::Note(note) => self.screen.suspend(|| self.console.note(&note.message)),
            Progress::Failure(error) => self.screen.suspend(|| self.console.error(error)),
        }
    }

    fn spinner(&self, subject: &str) -> ProgressBar {
        let style = ProgressStyle::with_template("{spinner} {prefix}: {wide_msg}");
        let spinner = ProgressBar::new_spinner()
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
            .with_prefix(subject.to_string())
            .with_finish(ProgressFinish::AndClear);
        let spinner = self.screen.add(spinner);
        spinner.enable_steady_tick(Duration::from_millis(120));
        spinner
    }
}
