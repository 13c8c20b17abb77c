//! `plan`, for programs.

use super::catalog::Catalog;
pub use super::plan_options::PlanOptions;
use super::requirements::Requirements;
use crate::error::Result;
use crate::input::{Input, Inventory};
use crate::model::voice::Voice;
use crate::plan::plan;
pub use crate::plan::view::{
    NodeUse, NodesToday, Plan, PlanTotal, PlannedNodes, PlannedPods, SingleType, UnplacedPods,
};

impl Catalog {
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
        let cluster = Inventory::read(&Input::text(text), None)?.cluster()?;
        let proposal =
            self.ask(|store| plan(store, cluster, &settings, controls, &self.default_region))?;
        Ok(Plan::of(&proposal, Voice(self.spelling)))
    }
}
