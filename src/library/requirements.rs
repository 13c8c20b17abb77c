//! A question, built step by step.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use crate::error::{At, Result};
use crate::ingest::read_scores;
use crate::model::decimal::Decimal;
use crate::model::{Arch, Capacity, Os, Scores};
use crate::request::{Command, Filter, Request, Settings};

/// What an instance must offer. A value that is wrong is reported when the catalog is asked.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Requirements {
    /// The names of filters, each with a value as it would be typed.
    pub(crate) given: Vec<(Cow<'static, str>, String)>,
    /// The path of a file of scores, and what it holds. It may be a pipe, so it is read only once.
    read_scores: Option<(String, Arc<Scores>)>,
}

impl Requirements {
    /// Any type in `us-east-1`, on demand, with Linux; ten matches. The environment plays no part.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a region to search, in place of the default.
    pub fn region(self, code: &str) -> Self {
        self.filter("region", code)
    }

    /// Adds a zone, by id or name, that must offer the type.
    pub fn zone(self, zone: &str) -> Self {
        self.filter("zones", zone)
    }

    /// At least so many vCPUs, running all the time.
    pub fn vcpus(self, vcpus: f64) -> Self {
        match Decimal::try_from(vcpus) {
            Ok(number) => self.filter("cpu", number),
            // Not a number, or infinite: the refusal quotes it.
            Err(_) => self.filter("cpu", vcpus),
        }
    }

    /// At least so much memory.
    pub fn memory_mib(self, mib: u64) -> Self {
        let gib = Decimal::from(mib) / Decimal::from(1024);
        self.filter("memory", gib.normalize())
    }

    /// At least so many whole GPUs; 0 means none.
    pub fn gpus(self, gpus: u32) -> Self {
        self.filter("gpus", gpus)
    }

    /// Adds an architecture that will do.
    pub fn arch(self, arch: Arch) -> Self {
        self.filter("arch", arch.as_str())
    }

    /// Only this capacity type. `filter("capacity", "any")` ranks both.
    pub fn capacity(self, capacity: Capacity) -> Self {
        self.filter("capacity", capacity.as_str())
    }

    /// The system that the prices are for.
    pub fn os(self, os: Os) -> Self {
        self.filter("os", os.as_str())
    }

    /// At most so many matches; 0 is all.
    pub fn limit(self, matches: usize) -> Self {
        self.filter("limit", matches)
    }

    /// No notes, and none of the work that only notes need.
    pub fn quiet(self) -> Self {
        self.filter("quiet", true)
    }

    /// Any filter of `ec2db select`, by its long name: `filter("clock", "3.1..")`. A switch takes
    /// `true`.
    ///
    /// Given again, a list grows and a single value is replaced.
    pub fn filter(mut self, name: &str, value: impl Display) -> Self {
        let name = name.replace('_', "-");
        if Filter::named(&name).is_ok_and(|filter| !filter.takes_several()) {
            self.given.retain(|(earlier, _)| *earlier != name);
        }
        self.given.push((name.into(), value.to_string()));
        self
    }

    /// Checks the values and reads the file of scores, once for many selections.
    pub fn prepared(&self) -> Result<Self> {
        let settings = self.settings_for(Command::Select)?;
        settings.apply(Request::default())?;
        Ok(Self {
            given: self.given.clone(),
            read_scores: self.scores_file().map(String::from).zip(settings.scores),
        })
    }

    pub(crate) fn scores_file(&self) -> Option<&str> {
        let (_, path) = self.given.iter().find(|(name, _)| name == "scores")?;
        Some(path.trim())
    }

    /// Fails on a filter that the command does not act on.
    pub(crate) fn settings_for(&self, command: Command) -> Result<Settings> {
        let mut settings = Settings::new(command, &self.given)?;
        settings.scores = match (self.scores_file(), &self.read_scores) {
            (None, _) => None,
            (Some(path), Some((read, scores))) if path == read => Some(scores.clone()),
            (Some(path), _) => Some(read_scores(Path::new(path)).at_setting("scores")?.into()),
        };
        Ok(settings)
    }
}
