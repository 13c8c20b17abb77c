//! `import`: saved files into the catalog, all of them or none.

use std::path::Path;

use super::notes;
use super::report::WriteReport;
use super::writer::CatalogWriter;
use crate::error::{At, Error, Result, invalid};
use crate::ingest::{self, ExtraPrices, Hints, Reporter};
use crate::io::text::{Text, display_name};
use crate::limits::IMPORTED_BYTES;
use crate::model::note::{Note, flag};
use crate::model::words::some_of;
use crate::model::{Moment, Os, Region, Slice};

/// What to assume where a file is silent, and what to load from it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The date of files that carry none, such as `2026-05-12`. By default it is now.
    pub date: Option<String>,
    /// The region of rows that name none.
    pub region: Option<String>,
    /// The systems to load. By default: Linux from an offer or Savings Plans file, all from the rest.
    pub os: Vec<Os>,
    /// The zone names in the files are not those of your account.
    pub other_account: bool,
    /// More prices to load.
    pub extra: ExtraPrices,
}

impl ImportOptions {
    fn hints(&self) -> Result<Hints> {
        let date = self.date.as_deref().map(Moment::parse).transpose();
        let region = self.region.as_deref().map(Region::typed).transpose();
        Ok(Hints {
            date: date.at_setting("date")?,
            region: region.at_setting("region")?,
            systems: self.os.clone(),
            extra: self.extra,
            other_account: self.other_account,
            ..Hints::new("", Moment::now())
        })
    }
}

impl CatalogWriter {
    /// Loads saved files of any kind that `ec2db import` takes; `-` is standard input. If one
    /// fails, the catalog stays as it was.
    pub fn import(
        &self,
        files: &[impl AsRef<Path>],
        options: &ImportOptions,
    ) -> Result<WriteReport> {
        let progress = self.reporter();
        let mut hints = options.hints()?;
        let paths = || files.iter().map(AsRef::as_ref);
        // A Savings Plans file implies commitments, for the files before it too.
        hints.extra.commitments |= paths().any(holds_savings_plans);
        let (mut slices, mut undated) = (Vec::new(), Vec::new());
        for path in paths() {
            let name = display_name(path);
            // The catalog gets shipped, so it records no folder names.
            let file_name = Path::new(&name).file_name().unwrap_or_default();
            hints.origin = file_name.to_string_lossy().into();
            let text = Text::open(path, IMPORTED_BYTES).at(&name)?;
            hints.extra.commitments |= ingest::holds_savings_plans(&text);
            let mut data = ingest::read(text, hints.clone()).at(&name)?;
            if data.is_empty() {
                return Err(self.holds_nothing(data.into_notes()).at(name));
            }
            slices.append(&mut data.slices);
            if data.is_dated_now {
                undated.push(name.clone());
            }
            for mut note in data.into_notes() {
                note.message = format!("{name}: {note}");
                progress.note(note.about([&name]));
            }
        }
        if !undated.is_empty() {
            let (files, now, date) = (some_of(&undated), hints.now, flag("date"));
            let message =
                format!("{files}: undated, so dated now ({now}); {date} gives the real date");
            progress.note(notes::DATED_NOW.note(message).about(undated));
        }
        note_missing_extras(options.extra, &slices, &progress);
        let loaded = self.write(slices, &progress, |_, error| Err(error))?;
        Ok(WriteReport::new(loaded, Vec::new(), progress.notes()))
    }

    fn holds_nothing(&self, notes: Vec<Note>) -> Error {
        let spelled = |note: Note| note.spelled(self.spelling).message;
        let mut causes = Vec::from_iter(notes.into_iter().map(spelled));
        if causes.is_empty() {
            causes.push("its list is empty".into());
        }
        invalid!(
            "it holds no instance types, zones, offerings or prices to load: {}",
            causes.join("; ")
        )
    }
}

/// A pipe can be read only once, so it is not looked at ahead of its turn. Nor is an error reported.
fn holds_savings_plans(path: &Path) -> bool {
    let open = || Text::open(path, IMPORTED_BYTES);
    path.is_file() && open().is_ok_and(|text| ingest::holds_savings_plans(&text))
}

fn note_missing_extras(asked: ExtraPrices, slices: &[Slice], progress: &Reporter) {
    let mut found = ExtraPrices::default();
    for slice in slices {
        found.include(&slice.key);
    }
    let say = |setting, prices| {
        let message = format!("{}: these files hold no {prices} to load", flag(setting));
        progress.note(notes::NOTHING_TO_LOAD.note(message));
    };
    if asked.commitments && !found.commitments {
        say("commitments", "Reserved terms or Savings Plans");
    }
    if asked.dedicated && !found.dedicated {
        say("tenancy", "prices of dedicated instances");
    }
    if asked.hosts && !found.hosts {
        say("hosts", "prices of Dedicated Hosts");
    }
}
