//! What a Terraform plan says about a resource outside its values. A new resource's id is unknown
//! until it is made, so only the plan's `configuration` shows which template a group uses.

use std::collections::BTreeSet;

use serde_json::Value;

use super::address::{Address, Step};
use crate::input::document::Field;
use crate::model::Region;

/// The resource's block in the configuration.
pub struct Block<'a> {
    plan: &'a Value,
    block: &'a Value,
    modules: Vec<Step<'a>>,
}

/// Where some expressions lead, through the variables and outputs of modules.
#[derive(Default)]
pub struct References<'a> {
    /// Resources and data sources, from the root.
    pub resources: Vec<Address<'a>>,
    /// A plan does not show what a local refers to.
    pub has_local: bool,
}

fn module_at<'a>(plan: &'a Value, modules: &[Step]) -> &'a Value {
    let called = |module: &'a Value, call: &[Step]| &module["module_calls"][call[1].name]["module"];
    let root = &plan["configuration"]["root_module"];
    modules.chunks_exact(2).fold(root, called)
}

impl<'a> Block<'a> {
    pub fn of(document: &Field<'a>, resource: &Field<'a>) -> Option<Self> {
        let address = Address::parse(resource.value["address"].as_str()?);
        let blocks = module_at(document.value, address.modules())["resources"].as_array()?;
        let local = address.local();
        Some(Self {
            plan: document.value,
            block: blocks.iter().find(|block| block["address"] == *local)?,
            modules: address.modules().to_vec(),
        })
    }

    /// Whether the configuration sets the argument, even to a value that is not yet known.
    pub fn sets(&self, argument: &str) -> bool {
        self.block["expressions"].get(argument).is_some()
    }

    /// For an argument that the planned values lack: whether it waits for another resource. A
    /// module's variable that is null leaves the same gap.
    pub fn awaits(&self, argument: &str) -> bool {
        let references = self.references(&[argument]);
        references.has_local || !references.resources.is_empty()
    }

    /// The provider's region, where it is a literal or a variable of the root module.
    pub fn region(&self) -> Option<&'a str> {
        let key = self.block["provider_config_key"].as_str().unwrap_or("aws");
        let providers = &self.plan["configuration"]["provider_config"];
        // Older plans give a module's inherited provider a key of its own, such as `eks:aws`.
        let keys = [key, key.rsplit(':').next()?];
        let mut candidates = keys.into_iter().map(|key| &providers[key]);
        let provider = candidates.find(|provider| provider.get("expressions").is_some())?;
        let region = &provider["expressions"]["region"];
        let of_variable = || {
            let [only] = region["references"].as_array()?.as_slice() else {
                return None;
            };
            let name = only.as_str()?.strip_prefix("var.")?;
            let value = self.plan["variables"][name]["value"].as_str()?;
            let is_in_root = provider.get("module_address").is_none();
            // The expression may do more than name the variable.
            (is_in_root && Region::parse(value).is_ok()).then_some(value)
        };
        region["constant_value"].as_str().or_else(of_variable)
    }

    pub fn launch_references(&self) -> References<'a> {
        self.references(&[
            "launch_template",
            "launch_configuration",
            "launch_template_config",
            "mixed_instances_policy",
        ])
    }

    fn references(&self, arguments: &[&str]) -> References<'a> {
        let mut trace = Trace {
            plan: self.plan,
            pending: Vec::new(),
            found: References::default(),
        };
        for argument in arguments {
            let place = Place {
                modules: self.modules.clone(),
                owner: self.block,
            };
            trace
                .pending
                .push((&self.block["expressions"][argument], place));
        }
        trace.run()
    }
}

/// Where an expression stands.
#[derive(Clone)]
struct Place<'a> {
    modules: Vec<Step<'a>>,
    /// The resource, module call or output that it is in.
    owner: &'a Value,
}

struct Trace<'a> {
    plan: &'a Value,
    pending: Vec<(&'a Value, Place<'a>)>,
    found: References<'a>,
}

impl<'a> Trace<'a> {
    fn run(mut self) -> References<'a> {
        let mut visited = BTreeSet::new();
        while let Some((expression, place)) = self.pending.pop() {
            if !visited.insert(std::ptr::from_ref(expression)) {
                continue;
            }
            for reference in most_exact(&expression["references"]) {
                self.follow(&Address::parse(reference).0, &place);
            }
            let items = expression.as_array().into_iter().flatten();
            let fields = expression
                .as_object()
                .into_iter()
                .flat_map(|it| it.values());
            let blocks = items
                .chain(fields)
                .filter(|it| it.is_object() || it.is_array());
            self.pending
                .extend(blocks.map(|block| (block, place.clone())));
        }
        self.found
    }

    fn follow(&mut self, reference: &[Step<'a>], place: &Place<'a>) {
        let [first, second, rest @ ..] = reference else {
            return;
        };
        let within = |steps: &[Step<'a>]| [&place.modules, steps].concat();
        match first.name {
            "var" => {
                let [outer @ .., _, call] = place.modules.as_slice() else {
                    return;
                };
                let owner = &module_at(self.plan, outer)["module_calls"][call.name];
                let modules = outer.to_vec();
                let argument = &owner["expressions"][second.name];
                self.pending.push((argument, Place { modules, owner }));
            }
            "module" => {
                let modules = within(&reference[..2]);
                let outputs = module_at(self.plan, &modules)["outputs"].as_object();
                // `module.x[each.key].id` is listed without its output.
                let is_meant = |name: &str| rest.first().is_none_or(|step| step.name == name);
                for (_, owner) in outputs
                    .into_iter()
                    .flatten()
                    .filter(|(name, _)| is_meant(name))
                {
                    let modules = modules.clone();
                    self.pending
                        .push((&owner["expression"], Place { modules, owner }));
                }
            }
            "each" if second.name == "value" => {
                let collection = &place.owner["for_each_expression"];
                self.pending.push((collection, place.clone()));
            }
            "local" => self.found.has_local = true,
            "each" | "count" | "path" | "terraform" => {}
            _ => self.found.resources.push(Address(within(&reference[..2]))),
        }
    }
}

/// Terraform lists `a.b[0].id` as that, as `a.b[0]` and as `a.b`.
fn most_exact(references: &Value) -> Vec<&str> {
    let listed = references.as_array().into_iter().flatten();
    let mut exact: Vec<&str> = listed.filter_map(Value::as_str).collect();
    exact.dedup_by(|next, kept| {
        let rest = kept.strip_prefix(*next);
        rest.is_some_and(|rest| rest.starts_with(['.', '[']))
    });
    exact
}
