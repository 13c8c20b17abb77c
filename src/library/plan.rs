//! `plan`, for programs.

use super::catalog::Catalog;
use super::requirements::Requirements;
use crate::error::Result;
use crate::input::{Input, Inventory};
use crate::plan::plan;
pub use crate::plan::{
    Loss, NodeConfig, NodeUse, NodesToday, PackingMode, Plan, PlanOptions, PlanTotal, PlannedNodes,
    PlannedPods, SingleType, Taint, UnplacedPods,
};
use crate::request::Command;

impl Catalog {
    /// The cheapest nodes for the workloads in YAML or JSON text, as `ec2db plan` finds them. The
    /// requirements choose among nodes. A pod that nothing holds is no error: the plan lists it.
    ///
    /// ```
    /// # use ec2db::{Catalog, PlanOptions, Requirements};
    /// let web = "{kind: Deployment, metadata: {name: web}, spec: {replicas: 4, template: {spec: \
    ///            {containers: [{resources: {requests: {cpu: 900m, memory: 3Gi}}}]}}}}";
    /// let nodes = Requirements::new().filter("include", "m5.large");
    /// let options = PlanOptions::new().without_eks_daemons().compute_only();
    /// let plan = Catalog::baked_in()?.plan(web, &nodes, &options)?;
    /// assert_eq!(plan.total.hourly, 0.192);
    /// # Ok::<(), ec2db::Error>(())
    /// ```
    pub fn plan(
        &self,
        text: &str,
        requirements: &Requirements,
        options: &PlanOptions,
    ) -> Result<Plan> {
        self.plan_cluster(&Input::text(text), requirements, options)
    }

    /// As [`Self::plan`], for any input, such as files and folders.
    ///
    /// ```
    /// # use ec2db::{Catalog, Input, PlanOptions, Requirements};
    /// let shop = Input::files(["docs/examples/shop.yaml"]);
    /// let options = PlanOptions::new().single_type();
    /// let plan = Catalog::baked_in()?.plan_cluster(&shop, &Requirements::new(), &options)?;
    /// assert!(plan.eksctl.text.contains("managedNodeGroups:"));
    /// # Ok::<(), ec2db::Error>(())
    /// ```
    pub fn plan_cluster(
        &self,
        input: &Input,
        requirements: &Requirements,
        options: &PlanOptions,
    ) -> Result<Plan> {
        let settings = requirements.settings_for(Command::Plan)?;
        let read = || Inventory::read(input, &[])?.cluster();
        let region = &self.default_region;
        self.ask(|store| plan(store, read, &settings, options, region, self.spelling, None))
            .map(|planned| planned.plan)
    }
}
