//! `update --from`: take the data of a catalog that someone else keeps current.

use std::time::Duration;

use super::notes::NOTHING_NEWER;
use super::report::{LoadedData, WriteReport};
use super::verify::Verification;
use super::writer::CatalogWriter;
use crate::catalog::{Outcome, Publication, Store};
use crate::error::{At, Error, ErrorKind, Result};
use crate::ingest::Reporter;
use crate::ingest::fetch::{PublishedFile, Publisher, UpdateOptions, UpdateRequest};
use crate::model::note::flag;
use crate::model::{SourceKey, SourceKind};

impl CatalogWriter {
    /// Takes in a published catalog, from an HTTP or HTTPS address or from a file. Your own tables,
    /// zone names, history and newer rows stay. `timeout` is the wait for the next bytes.
    ///
    /// The report has nothing `loaded` if the file is unchanged, or holds nothing newer.
    pub fn update_from(&self, source: &str, timeout: Duration) -> Result<WriteReport> {
        let progress = self.reporter();
        let options = UpdateOptions {
            timeout,
            ..UpdateOptions::default()
        };
        let request = UpdateRequest::new(&options, self.is_forced)?;
        let publisher = Publisher::parse(source).at_setting("from")?;
        let known = match self.current_catalog()? {
            Some(store) if !self.is_forced => store.published_version(&publisher.origin())?,
            _ => None,
        };
        let fetch_and_take = || match publisher.fetch(known.as_deref(), &request, &progress)? {
            Some(file) => self.take(&publisher, &file, &progress),
            None => Ok(Vec::new()),
        };
        let loaded = fetch_and_take().map_err(|error| error.followed_by("nothing was updated"))?;
        Ok(WriteReport::new(loaded, Vec::new(), progress.notes()))
    }

    fn take(
        &self,
        publisher: &Publisher,
        file: &PublishedFile,
        progress: &Reporter,
    ) -> Result<Vec<LoadedData>> {
        let name = publisher.name();
        let published = open_sound(file, &name)?;
        let publication = Publication {
            origin: &publisher.origin(),
            version: file.version.as_deref(),
        };
        let mut draft = self.draft(progress)?;
        let taken = draft
            .take(&published, &publication, self.is_forced)
            .at(&name)?;
        let has_news = any(&taken, |it| {
            it.added + it.changed + it.removed + it.confirmed
        });
        if !has_news && self.has_catalog() && !self.is_forced {
            if is_behind(&taken) {
                let force = flag("force");
                let message = format!(
                    "{name} holds nothing newer than the catalog, so it is not taken; {force} takes its history"
                );
                progress.note(NOTHING_NEWER.note(message).about([name]));
                return Ok(Vec::new());
            }
            // Recording a version spares the next download.
            if file.version.is_none() && !any(&taken, |it| it.archived) {
                return Ok(Vec::new());
            }
        }
        self.publish(draft, &taken, progress)
    }
}

fn open_sound(file: &PublishedFile, name: &str) -> Result<Store> {
    let damaged = |fault: &str| {
        let message = format!("{fault}; fetch it again, or tell its publisher");
        Error::new(ErrorKind::Damaged, message).at(name)
    };
    // The usual message would advise the reader to delete a catalog of their own.
    let reworded = |error: Error| match error.kind() {
        ErrorKind::Damaged => damaged("it is cut off or damaged"),
        _ => error,
    };
    let store = Store::open_as(file.copy.path(), name).map_err(reworded)?;
    if let Some(problem) = Verification::of(&store).map_err(reworded)?.problems.first() {
        return Err(damaged(&format!("it is damaged or was edited ({problem})")));
    }
    if store.sources(&[])?.is_empty() {
        return Err(Error::new(ErrorKind::Invalid, "it holds no data").at(name));
    }
    Ok(store)
}

fn any(taken: &[(SourceKey, Outcome)], rows: impl Fn(&Outcome) -> usize) -> bool {
    taken.iter().any(|(_, outcome)| rows(outcome) > 0)
}

/// Whether the catalog has later rows. That it keeps its own zone names is no sign of that.
fn is_behind(taken: &[(SourceKey, Outcome)]) -> bool {
    let mut kinds = taken.iter();
    kinds.any(|(key, outcome)| key.kind != SourceKind::Zones && outcome.ignored > 0)
}
