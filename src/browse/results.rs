//! Running the `select` that the table stands for, and keeping its answer.

use super::clause::Clause;
use super::query::{Query, REGION};
use crate::catalog::Store;
use crate::error::{Result, invalid};
use crate::library::{Catalog, Requirements};
use crate::request::{Command, Request};
use crate::select::view::Title;
use crate::select::{self, Match, MatchCount, Selection};

/// More than a screen holds. The rest is fetched when the cursor nears it.
pub const FIRST_ROWS: usize = 200;
/// Counting the matches of more regions takes longer than a keystroke may.
const COUNTED_REGIONS: usize = 2;

/// Where answers come from.
pub struct Selector<'a> {
    pub catalog: &'a Catalog,
    /// The command line's filters, prepared, so that its file of scores is not read again.
    pub flags: Requirements,
}

pub struct Results {
    /// With these filters, `select` lists the same rows.
    pub clauses: Vec<Clause>,
    pub request: Request,
    pub title: String,
    /// The age of old prices, under the title.
    pub caption: Option<Box<str>>,
    pub notes: Vec<String>,
    /// The table goes on after the rows that are here.
    pub has_more: bool,
    /// Of the whole table, where that is known.
    pub match_count: Option<MatchCount>,
    selection: Selection,
}

impl Selector<'_> {
    /// At least the first `rows` of the table.
    pub(super) fn ask(&self, query: &Query, rows: usize) -> Result<Results> {
        self.catalog.ask(|store| self.select(store, query, rows))
    }

    fn select(&self, store: &Store, query: &Query, rows: usize) -> Result<Results> {
        let default_region = &self.catalog.default_region;
        let mut clauses = query.clauses();
        let mut request = self.request(&clauses)?;
        let regions = select::scope::regions(store, &request.need, default_region)?;
        let listing = &mut request.listing;
        let (asked_limit, asks_for_unpriced) = (listing.limit, listing.includes_unpriced);
        let most_rows = asked_limit.filter(|limit| *limit > 0).unwrap_or(usize::MAX);
        listing.limit = Some(rows.min(most_rows));
        listing.includes_unpriced = true;
        listing.counts_up_to = Some(most_rows).filter(|_| regions.len() <= COUNTED_REGIONS);
        request.follow_question();

        let bound = select::bind(store, request.clone())?;
        let spelling = self.catalog.spelling;
        let selection = select::select(store, bound, default_region, spelling)?;
        let has_more = rows < most_rows && selection.matches.len() == rows;
        let match_count = if has_more {
            selection.context.match_count
        } else {
            let are_priced = selection.matches.iter().map(|it| it.cost.is_some());
            Some(MatchCount::of(are_priced))
        };

        // The command that is printed may be run where the default region is another.
        if clauses.iter().all(|clause| clause.name != REGION) {
            clauses.push(Clause::new(REGION, selection.regions.join(",")));
        }
        if asked_limit.is_none() {
            clauses.push(Clause::new("limit", "0"));
        }
        if !asks_for_unpriced && match_count.is_none_or(|count| count.unpriced > 0) {
            clauses.push(Clause::switch("include-unpriced"));
        }
        let details = selection.note_details.iter();
        let notes = details.clone().filter(|note| note.heading.is_none());
        let notes = notes.map(|note| note.message.clone());
        Ok(Results {
            clauses,
            title: Title::of(&selection).to_string(),
            request,
            caption: details.clone().find_map(|note| note.heading.clone()),
            notes: selection.why.clone().into_iter().chain(notes).collect(),
            has_more,
            match_count,
            selection,
        })
    }

    fn request(&self, clauses: &[Clause]) -> Result<Request> {
        let given = |it: &Clause| (it.name.into(), it.value.clone().unwrap_or("true".into()));
        let mut requirements = self.flags.clone();
        requirements.given = clauses.iter().map(given).collect();
        if requirements.scores_file() == Some("-") {
            let error = invalid!("standard input is the keyboard here; name a file");
            return Err(error.at_setting("scores"));
        }
        let settings = requirements.settings_for(Command::Browse)?;
        settings.apply(Request::default())
    }
}

impl Results {
    pub fn matches(&self) -> &[Match] {
        &self.selection.matches
    }

    pub fn regions(&self) -> &[String] {
        &self.selection.regions
    }
}
