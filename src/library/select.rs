//! `select`, for programs.

use super::catalog::Catalog;
use super::requirements::Requirements;
use crate::error::Result;
use crate::input::{Input, Inventory};
use crate::model::note::{Note, messages};
use crate::request::{Command, Request};
use crate::select::{self, Bound, notes, scope};
pub use crate::select::{Match, Selection, TemplateNode};

/// How selections will be shown, which decides what is looked up for them.
#[derive(Clone, Copy, Debug, Default)]
pub struct SelectOptions {
    /// Each match also has the columns that were filtered or sorted on, and its cost under the
    /// other capacity type. Several requests get one match each, unless a limit is given.
    pub for_a_table: bool,
    /// Every match, and not ten, unless a limit is given.
    pub all_matches: bool,
}

impl SelectOptions {
    fn prepare(self, request: &mut Request, is_one_of_several: bool) {
        if self.all_matches {
            request.listing.limit.get_or_insert(0);
        }
        if self.for_a_table && is_one_of_several && request.listing.limit.is_none() {
            request.share_a_table();
        } else if self.for_a_table {
            request.follow_question();
        }
    }
}

/// The answers to a document.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DocumentSelections {
    /// One for each workload, group or pool, in the document's order.
    pub selections: Vec<Selection>,
    /// What was passed over.
    pub notes: Vec<String>,
    /// The same notes, each with its code, severity and subjects.
    pub note_details: Vec<Note>,
    /// False if a selection is not satisfied, or one of these notes fails a strict check.
    pub satisfied: bool,
}

/// The answers to an input, in its order. Each is worked out when the iterator gets to it.
#[non_exhaustive]
pub struct Selections<'a> {
    /// What there is to say about the input as a whole.
    pub note_details: Vec<Note>,
    /// False if the input as a whole fails a strict check. Each selection is judged apart.
    pub satisfied: bool,
    catalog: &'a Catalog,
    requests: std::vec::IntoIter<Bound>,
}

impl Iterator for Selections<'_> {
    type Item = Result<Selection>;

    fn next(&mut self) -> Option<Self::Item> {
        let (catalog, request) = (self.catalog, self.requests.next()?);
        let region = &catalog.default_region;
        Some(catalog.ask(|store| select::select(store, request, region, catalog.spelling)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.requests.size_hint()
    }
}

impl ExactSizeIterator for Selections<'_> {}

impl Catalog {
    /// Ranks what fits, cheapest first. That nothing fits is no error: the notes say why.
    pub fn select(&self, requirements: &Requirements) -> Result<Selection> {
        self.select_with(requirements, SelectOptions::default())
    }

    /// As [`Self::select`], with options.
    pub fn select_with(
        &self,
        requirements: &Requirements,
        options: SelectOptions,
    ) -> Result<Selection> {
        let settings = requirements.settings_for(Command::Select)?;
        let mut request = settings.apply(Request::default())?;
        options.prepare(&mut request, false);
        let region = &self.default_region;
        self.ask(|it| select::select(it, select::bind(it, request)?, region, self.spelling))
    }

    /// Selects for each workload, node pool or group of an input, as `ec2db select -f` does. The
    /// requirements narrow every one of them, and all are checked before any is answered.
    ///
    /// ```
    /// # use ec2db::{Catalog, Input, Requirements, SelectOptions};
    /// let pod = "{kind: Pod, spec: {containers: [{resources: {limits: {cpu: 2, memory: 8Gi}}}]}}";
    /// let catalog = Catalog::baked_in()?;
    /// let (input, any) = (Input::text(pod), Requirements::new());
    /// for selection in catalog.select_each(&input, &any, SelectOptions::default())? {
    ///     assert_eq!(selection?.matches[0].instance_type, "m5a.large");
    /// }
    /// # Ok::<(), ec2db::Error>(())
    /// ```
    pub fn select_each(
        &self,
        input: &Input,
        requirements: &Requirements,
        options: SelectOptions,
    ) -> Result<Selections<'_>> {
        let settings = requirements.settings_for(Command::SelectFiles)?;
        let alone = settings.apply(Request::default())?;
        let found = Inventory::read(input, &[])?.requests(alone.need.rules)?;

        let mut notes = found.notes;
        let fails_strictly = alone.listing.is_strict && notes.iter().any(Note::is_shortfall);
        if fails_strictly {
            notes.push(notes::strict_failed());
        }
        if alone.listing.is_quiet {
            notes.clear();
        }
        let notes = Vec::from_iter(notes.into_iter().map(|it| it.spelled(self.spelling)));

        let has_several = found.requests.len() > 1;
        let requests: Vec<Bound> = self.ask(|store| {
            let check = |request| {
                let mut request = settings.apply(request)?;
                options.prepare(&mut request, has_several);
                let bound = select::bind(store, request)?;
                let regions = scope::regions(store, &bound.request.need, &self.default_region);
                regions.map_err(|error| bound.request.blame(error))?;
                Ok(bound)
            };
            found.requests.into_iter().map(check).collect()
        })?;
        Ok(Selections {
            note_details: notes,
            satisfied: !fails_strictly,
            catalog: self,
            requests: requests.into_iter(),
        })
    }

    /// As [`Self::select_each`], for YAML or JSON text and with all the answers at once.
    pub fn select_document(
        &self,
        text: &str,
        requirements: &Requirements,
    ) -> Result<DocumentSelections> {
        let mut each =
            self.select_each(&Input::text(text), requirements, SelectOptions::default())?;
        let selections = each.by_ref().collect::<Result<Vec<_>>>()?;
        Ok(DocumentSelections {
            satisfied: each.satisfied && selections.iter().all(|it| it.satisfied),
            selections,
            notes: messages(&each.note_details),
            note_details: each.note_details,
        })
    }
}
