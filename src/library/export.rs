//! `export`, for programs.

use std::path::Path;

use super::catalog::Catalog;
use super::requirements::Requirements;
pub use crate::catalog::SqliteOptions;
use crate::catalog::{Draft, places};
use crate::error::{At, Result};
use crate::kip::notes::USER_OBJECTS_COPIED;
use crate::kip::{self, Destination};
pub use crate::kip::{KipExport, KipFormat};
use crate::model::note::Note;
use crate::model::words::some_of;
use crate::request::{Command, Request};

impl Catalog {
    /// The instance data that KIP reads. The requirements may hold the filters of
    /// `ec2db export kip`. Without any, it has the x86 types of every region.
    ///
    /// ```
    /// # use ec2db::{Catalog, KipFormat, Requirements};
    /// let wanted = Requirements::new().region("us-east-1");
    /// let export = Catalog::baked_in()?.export_kip(&wanted, &KipFormat::Json)?;
    /// assert!(export.text.contains(r#"{"instanceType":"m5.large","price":0.096,"#));
    /// # Ok::<(), ec2db::Error>(())
    /// ```
    pub fn export_kip(&self, requirements: &Requirements, format: &KipFormat) -> Result<KipExport> {
        let settings = requirements.settings_for(Command::ExportKip)?;
        let request = settings.apply(Request::default())?;
        self.ask(|store| kip::export(store, request, format, self.spelling))
    }

    /// Replaces the file at `path` with a copy of the catalog in the current format, atomically.
    /// The path `-` is standard output. Returns the notes.
    pub fn export_sqlite(
        &self,
        path: impl AsRef<Path>,
        options: &SqliteOptions,
    ) -> Result<Vec<Note>> {
        let mut options = options.clone();
        let (name, user_objects) = self.ask(|store| {
            options.regions = places::codes(store, &options.regions)?;
            Ok((store.name().to_string(), store.user_objects()?))
        })?;
        let mut notes = Vec::new();
        Destination::new(path.as_ref(), &name)?.write_database(|path| {
            let mut draft = self.ask(|store| Draft::copy_of(store, path))?;
            draft.trim(&options)?;
            if !options.no_user_tables && !user_objects.is_empty() {
                notes = draft.migration_notes.clone();
                let message = format!(
                    "the copy also holds what you added to the catalog: {}; {} leaves that out",
                    some_of(&user_objects),
                    self.spelling.of("no-user-tables")
                );
                notes.push(USER_OBJECTS_COPIED.note(message).about(&user_objects));
            }
            draft.publish(false).at(path.display())
        })?;
        Ok(notes)
    }
}
