//! Opening a catalog and asking it.

use std::fmt;
use std::io::Cursor;
use std::path::Path;

use super::instance_type::InstanceType;
use super::plan_options::PlanOptions;
use super::requirements::Requirements;
use crate::analysis::cost::{self, BillOptions};
use crate::analysis::plan::plan;
use crate::catalog::Store;
use crate::dialect::cluster::ClusterReader;
use crate::dialect::{FleetReader, Interest};
use crate::error::{Result, Spelling};
use crate::input::Text;
use crate::limits::JSON_FILE_BYTES;
use crate::model::DEFAULT_REGION;
use crate::render::bill::Bill;
use crate::render::notes::Voice;
use crate::render::plan::Plan;
use crate::render::selection::Selection;
use crate::request::Request;
use crate::{dialect, engine};

/// Notes and errors call a filter by the name that [`Requirements::filter`] takes.
const VOICE: Voice = Voice(Spelling::BARE);

/// Instance types, prices and zone offerings, open for reading.
///
/// It can move to another thread but not be shared. Opening is cheap, so give each thread its own.
pub struct Catalog(Store);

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
    /// The catalog that is compiled into the crate.
    pub fn baked_in() -> Result<Self> {
        Store::baked_in().map(Self)
    }

    /// A SQLite file from `ec2db update`, `import` or `export sqlite`.
    ///
    /// Open it again to see a later update. If the file is written into meanwhile, as `cp` does,
    /// every question fails until then.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Store::open(path.as_ref()).map(Self)
    }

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
        let documents = dialect::read(text, alone.need.rules)?;
        let mut selections = Vec::new();
        for request in documents.requests {
            selections.push(self.answer(settings.apply(request)?)?);
        }
        let notes = documents
            .notes
            .iter()
            .filter(|_| !alone.listing.is_quiet)
            .map(|note| VOICE.document_note(note))
            .collect();
        Ok(DocumentSelections { selections, notes })
    }

    /// Adds up what the machines and workloads in some text cost, as `ec2db cost` does. The
    /// requirements give the prices, and the region of the machines that name none.
    ///
    /// ```
    /// # use ec2db::{Catalog, Requirements};
    /// let fleet = "instance_type,count\nm5.large,10\n";
    /// let bill = Catalog::baked_in()?.cost(fleet, &Requirements::new())?;
    /// assert_eq!((bill.total.hourly, bill.total.unpriced), (Some(0.96), 0));
    /// # Ok::<(), ec2db::Error>(())
    /// ```
    pub fn cost(&self, text: &str, requirements: &Requirements) -> Result<Bill> {
        let asked = cost::request(&requirements.settings()?)?;
        let text = Text::new(Cursor::new(text.to_owned()), JSON_FILE_BYTES)?;
        let mut reader = FleetReader::new(asked.need.rules, None);
        reader.read("the input", text, Interest::Certain)?;
        let options = BillOptions::default();
        let bill = cost::bill(&self.0, reader.finish()?, asked, DEFAULT_REGION, options)?;
        Ok(Bill::of(&bill, VOICE))
    }

    /// The cheapest nodes for the workloads in YAML or JSON text, as `ec2db plan` finds them. The
    /// requirements choose among nodes. A pod that nothing holds is no error: the plan lists it.
    ///
    /// ```
    /// # use ec2db::{Catalog, PlanOptions, Requirements};
    /// let web = "{kind: Deployment, metadata: {name: web}, spec: {replicas: 4, template: {spec: \
    ///            {containers: [{resources: {requests: {cpu: 900m, memory: 3Gi}}}]}}}}";
    /// let nodes = Requirements::new().filter("include", "m5.large");
    /// let plan = Catalog::baked_in()?.plan(web, &nodes, &PlanOptions::new())?;
    /// assert_eq!((plan.nodes[0].count, plan.total.hourly), (2, 0.192));
    /// # Ok::<(), ec2db::Error>(())
    /// ```
    pub fn plan(
        &self,
        text: &str,
        requirements: &Requirements,
        PlanOptions(controls): &PlanOptions,
    ) -> Result<Plan> {
        let settings = requirements.settings()?;
        let mut reader = ClusterReader::default();
        reader.read(
            "the input",
            Text::new(Cursor::new(text.to_owned()), JSON_FILE_BYTES)?,
        )?;
        let proposal = plan(
            &self.0,
            reader.finish()?,
            &settings,
            controls,
            DEFAULT_REGION,
        )?;
        Ok(Plan::of(&proposal, VOICE))
    }

    /// A type's attributes. A name that the catalog lacks is an error that suggests another.
    pub fn instance_type(&self, name: &str) -> Result<InstanceType> {
        let name = name.trim().to_lowercase();
        let hardware = self
            .0
            .known_type(&name)
            .and_then(|_| self.0.hardware(&name));
        self.0.check_unchanged()?;
        Ok(InstanceType::new(name, hardware?))
    }

    fn answer(&self, request: Request) -> Result<Selection> {
        let answer = engine::select(&self.0, request, DEFAULT_REGION)?;
        Ok(Selection::of(answer, VOICE))
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Catalog").field(&self.0.name()).finish()
    }
}
