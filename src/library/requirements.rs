//! A question, built step by step.

use std::fmt::Display;

use crate::error::Result;
use crate::ingest::read_scores;
use crate::model::decimal::Decimal;
use crate::model::{Arch, Capacity, Os};
use crate::request::{Command, Filter, Given, Request, Settings};

/// What an instance must offer. A value that is wrong is reported when the catalog is asked.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Requirements(Vec<(String, Given)>);

impl Requirements {
    /// Any type in `us-east-1`, on demand, with Linux; ten matches. The environment plays no part.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a region to search, in place of the default.
    pub fn region(self, code: &str) -> Self {
        self.with("region", Given::Text(code.into()))
    }

    /// Adds a zone, by id or name, that must offer the type.
    pub fn zone(self, zone: &str) -> Self {
        self.with("zones", Given::Text(zone.into()))
    }

    /// At least so many vCPUs, running all the time.
    pub fn vcpus(self, vcpus: f64) -> Self {
        match Decimal::try_from(vcpus) {
            Ok(number) => self.with("cpu", Given::Number(number)),
            // Not a number, or infinite: the refusal quotes it.
            Err(_) => self.filter("cpu", vcpus),
        }
    }

    /// At least so much memory.
    pub fn memory_mib(self, mib: u64) -> Self {
        let gib = Decimal::from(mib) / Decimal::from(1024);
        self.with("memory", Given::Number(gib.normalize()))
    }

    /// At least so many whole GPUs; 0 means none.
    pub fn gpus(self, gpus: u32) -> Self {
        self.with("gpus", Given::Number(gpus.into()))
    }

    /// Adds an architecture that will do.
    pub fn arch(self, arch: Arch) -> Self {
        self.with("arch", Given::Arch(arch))
    }

    /// Only this capacity type. `filter("capacity", "any")` ranks both.
    pub fn capacity(self, capacity: Capacity) -> Self {
        self.with("capacity", Given::Capacity(capacity))
    }

    /// The system that the prices are for.
    pub fn os(self, os: Os) -> Self {
        self.with("os", Given::Os(os))
    }

    /// At most so many matches; 0 is all.
    pub fn limit(self, matches: usize) -> Self {
        self.with("limit", Given::Number(matches.into()))
    }

    /// No notes, and none of the work that only notes need.
    pub fn quiet(self) -> Self {
        self.with("quiet", Given::Switch(true))
    }

    /// Any filter of `ec2db select`, by its long name: `filter("clock", "3.1..")`. A switch takes
    /// `true`.
    ///
    /// Given again, a list grows and a single value is replaced.
    pub fn filter(self, name: &str, value: impl Display) -> Self {
        self.with(name, Given::Text(value.to_string()))
    }

    /// Forgets a filter, so that its default holds again.
    pub fn unset(mut self, name: &str) -> Self {
        let name = name.replace('_', "-");
        self.0.retain(|(earlier, _)| *earlier != name);
        self
    }

    fn with(mut self, name: &str, given: Given) -> Self {
        if Filter::named(name).is_ok_and(|filter| !filter.takes_several()) {
            self = self.unset(name);
        }
        self.typed(name, given)
    }

    /// Adds a value as a flag does: a second one replaces nothing, and may be a mistake.
    pub(crate) fn typed(mut self, name: &str, given: Given) -> Self {
        self.0.push((name.replace('_', "-"), given));
        self
    }

    /// Checks the values and reads the file of scores, once for many selections.
    pub fn prepared(&self) -> Result<Self> {
        let settings = self.settings_for(Command::Select)?;
        settings.apply(Request::default())?;
        let values = settings.values();
        Ok(Self(
            values
                .map(|(name, given)| (name.into(), given.clone()))
                .collect(),
        ))
    }

    pub(super) fn settings(&self) -> Result<Settings> {
        self.settings_for(Command::SelectFiles)
    }

    /// Fails on a filter that the command does not act on.
    pub(crate) fn settings_for(&self, command: Command) -> Result<Settings> {
        let mut settings = Settings::new(command);
        for (name, given) in &self.0 {
            settings.add(name, given.clone())?;
        }
        settings.read_scores_with(read_scores)?;
        Ok(settings)
    }
}
