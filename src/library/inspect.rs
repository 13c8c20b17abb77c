//! `show`, `history`, `diff`, `info` and `sql`, for programs.

use std::cmp::Ordering;
use std::ptr;

use super::catalog::Catalog;
pub use super::instance_type::InstanceType;
pub use crate::catalog::cookbook::Recipe;
pub use crate::catalog::{
    Counts, Description, ListedPrice, Offering, PricePeriod, RowSink, SourceListing,
};
use crate::error::Result;
pub use crate::inspect::diff::{Diff, PriceChanges, PriceMove};
pub use crate::inspect::history::{History, HistoryOptions};
pub use crate::inspect::info::CatalogInfo;
pub use crate::inspect::profile::{ComparedCommitment, Profile, Profiles, ShowOptions};
use crate::inspect::sql;
pub use crate::inspect::sql::{Query, QueryRows};
pub use crate::model::Currency;
use crate::model::note::Note;

impl Catalog {
    /// A type's attributes. A name that the catalog lacks is an error that suggests another.
    pub fn instance_type(&self, name: &str) -> Result<InstanceType> {
        let name = name.trim().to_lowercase();
        self.ask(|store| {
            store.known_type(&name)?;
            let hardware = store.hardware(&name)?;
            Ok(InstanceType { name, hardware })
        })
    }

    /// The attributes, offerings and list prices of types, by name or by a pattern such as `m7*`.
    ///
    /// ```
    /// # use ec2db::{Catalog, ShowOptions};
    /// let options = ShowOptions { regions: vec!["us-east-1".into()], ..Default::default() };
    /// let shown = Catalog::baked_in()?.show(&["m5.large"], &options)?;
    /// assert_eq!(shown.types[0].prices[0].price, 0.096);
    /// # Ok::<(), ec2db::Error>(())
    /// ```
    pub fn show(&self, types: &[impl AsRef<str>], options: &ShowOptions) -> Result<Profiles> {
        self.ask(|store| Profiles::of(store, types, options, &self.default_region))
    }

    /// Every on-demand and spot price that a type has had.
    pub fn history(&self, instance_type: &str, options: &HistoryOptions) -> Result<History> {
        self.ask(|store| History::of(store, instance_type, options, &self.default_region))
    }

    /// What changed from this catalog to `new`, in these regions or, without any, everywhere.
    pub fn diff(&self, new: &Self, regions: &[String]) -> Result<Diff> {
        // Locking in the order of their addresses keeps two threads from waiting for each other.
        match ptr::from_ref(self).cmp(&ptr::from_ref(new)) {
            Ordering::Less => self.ask(|old| new.ask(|new| Diff::between(old, new, regions))),
            Ordering::Greater => new.ask(|new| self.ask(|old| Diff::between(old, new, regions))),
            Ordering::Equal => self.ask(|both| Diff::between(both, both, regions)),
        }
    }

    /// What the catalog holds, with the sources of these regions or, without any, of all.
    pub fn info(&self, regions: &[String]) -> Result<CatalogInfo> {
        self.ask(|store| CatalogInfo::of(store, regions))
    }

    /// Runs a query on the catalog's views.
    ///
    /// ```
    /// # use ec2db::{Catalog, Query};
    /// let query = Query::new("SELECT vcpus FROM instance_types WHERE instance_type = :name");
    /// let found = Catalog::baked_in()?.sql(&query.param("name", "m5.large"))?;
    /// assert_eq!(found.rows[0][0], 2);
    /// # Ok::<(), ec2db::Error>(())
    /// ```
    pub fn sql(&self, query: &Query) -> Result<QueryRows> {
        let mut found = QueryRows::default();
        found.note_details = self.sql_into(query, &mut found)?;
        Ok(found)
    }

    /// As [`Self::sql`], for a result that is too large to hold. Returns the notes.
    ///
    /// The catalog is locked until the query ends, so `sink` must not ask it anything.
    pub fn sql_into(&self, query: &Query, sink: &mut dyn RowSink) -> Result<Vec<Note>> {
        let notes = self.ask(|store| query.run(store, &self.default_region, sink))?;
        let spelled = notes.into_iter().map(|it| it.spelled(self.spelling));
        Ok(spelled.collect())
    }

    /// Describes one view and its columns, or all views.
    pub fn schema(&self, view: Option<&str>) -> Result<Vec<Description>> {
        self.ask(|store| sql::describe(store, view))
    }
}
