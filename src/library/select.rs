//! `select`, for programs.

use super::catalog::Catalog;
use super::requirements::Requirements;
use crate::error::Result;
use crate::input::{Input, Inventory};
use crate::model::voice::Voice;
use crate::request::Request;
use crate::select;
pub use crate::select::view::Selection;
pub use crate::select::{Match, TemplateNode};

/// The answers to a document.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DocumentSelections {
    /// One for each workload, group or pool, in the document's order.
    pub selections: Vec<Selection>,
    /// What was passed over.
    pub notes: Vec<String>,
}

impl Catalog {
    /// Ranks what fits, cheapest first. That nothing fits is no error: the notes say why.
    pub fn select(&self, requirements: &Requirements) -> Result<Selection> {
        self.answer(requirements.settings()?.apply(Request::default())?)
    }

    /// Selects for each workload, node pool or group in YAML or JSON text, as `ec2db select -f`
    /// does. The requirements narrow every one of them.
    ///
    /// ```
    /// # use ec2db::{Catalog, Requirements};
    /// let pod = "{kind: Pod, spec: {containers: [{resources: {limits: {cpu: 2, memory: 8Gi}}}]}}";
    /// let answers = Catalog::baked_in()?.select_document(pod, &Requirements::new())?;
    /// assert_eq!(answers.selections[0].matches[0].instance_type, "m5a.large");
    /// # Ok::<(), ec2db::Error>(())
    /// ```
    pub fn select_document(
        &self,
        text: &str,
        requirements: &Requirements,
    ) -> Result<DocumentSelections> {
        let settings = requirements.settings()?;
        let alone = settings.apply(Request::default())?;
        let documents = Inventory::read(&Input::text(text), None)?.requests(alone.need.rules)?;
        let mut selections = Vec::new();
        for request in documents.requests {
            selections.push(self.answer(settings.apply(request)?)?);
        }
        let notes = documents
            .notes
            .iter()
            .filter(|_| !alone.listing.is_quiet)
            .map(|note| note.clone().spelled(self.spelling).message)
            .collect();
        Ok(DocumentSelections { selections, notes })
    }

    fn answer(&self, request: Request) -> Result<Selection> {
        let answer = self.ask(|store| select::select(store, request, &self.default_region))?;
        Ok(Selection::of(answer, Voice(self.spelling)))
    }
}
