//! A plan's `configuration`. A new resource's id is unknown until it is made, so only this shows
//! what refers to it.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::address::{Address, Step};
use crate::model::Region;

pub struct Configuration<'a> {
    plan: &'a Value,
    /// Each resource's block, by its address without keys.
    blocks: HashMap<String, &'a Value>,
}

/// Where an expression leads, through the variables and outputs of modules.
#[derive(Default)]
pub struct References<'a> {
    /// Resources and data sources, from the root. Each may have an index that is not written, but
    /// is the `each.key` or `count.index` of what refers to it.
    pub resources: Vec<(Address<'a>, Option<&'a str>)>,
    /// A plan does not show what a local refers to.
    pub has_local: bool,
    /// The same, leaving out the locals in a `for_each`, which mostly say whether to create it.
    pub has_own_local: bool,
}

/// An expression that is still to be followed.
struct Lead<'a> {
    expression: &'a Value,
    modules: Vec<Step<'a>>,
    /// The resource, module call or output that it is in, and the key of that.
    owner: &'a Value,
    own_key: Option<&'a str>,
    /// What its value is indexed by.
    index: Option<&'a str>,
    /// It is a `for_each`, or was reached through one.
    is_for_each: bool,
}

impl<'a> Configuration<'a> {
    pub fn of(plan: &'a Value) -> Self {
        let mut blocks = HashMap::new();
        let mut modules = vec![(String::new(), &plan["configuration"]["root_module"])];
        while let Some((prefix, module)) = modules.pop() {
            for block in module["resources"].as_array().into_iter().flatten() {
                let address = block["address"].as_str().unwrap_or_default();
                blocks.insert(format!("{prefix}{address}"), block);
            }
            for (name, call) in module["module_calls"].as_object().into_iter().flatten() {
                modules.push((format!("{prefix}module.{name}."), &call["module"]));
            }
        }
        Self { plan, blocks }
    }

    /// Null where the plan has none for the resource.
    pub fn block(&self, resource: &Address) -> &'a Value {
        self.blocks
            .get(&resource.unkeyed())
            .unwrap_or(&&Value::Null)
    }

    /// The region of the resource's provider, where it is a literal or a variable of the root.
    pub fn region(&self, resource: &Address) -> Option<Region> {
        let key = self.block(resource)["provider_config_key"]
            .as_str()
            .unwrap_or("aws");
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
            let is_in_root = provider.get("module_address").is_none();
            self.plan["variables"][name]["value"]
                .as_str()
                .filter(|_| is_in_root)
        };
        Region::parse(region["constant_value"].as_str().or_else(of_variable)?).ok()
    }

    /// `expression` is one in the block of `resource`.
    pub fn references(&self, resource: &Address<'a>, expression: &'a Value) -> References<'a> {
        let mut found = References::default();
        let mut leads = vec![Lead {
            is_for_each: false,
            expression,
            modules: resource.modules().to_vec(),
            owner: self.block(resource),
            own_key: resource.key(),
            index: None,
        }];
        let mut visited = BTreeSet::new();
        while let Some(mut lead) = leads.pop() {
            if !visited.insert(std::ptr::from_ref(lead.expression)) {
                continue;
            }
            // A plan lists what an index refers to, but not the index. It is taken for the owner's
            // key only where the expression refers to nothing but that and what is indexed.
            let mut references = most_exact(&lead.expression["references"]);
            let listed = references.len();
            references.retain(|it| !matches!(*it, "each.key" | "count.index"));
            if references.len() != 1 {
                lead.index = None;
            } else if listed > 1 {
                lead.index = lead.own_key;
            }
            for reference in references {
                self.follow(Address::parse(reference).0, &lead, &mut leads, &mut found);
            }
        }
        found
    }

    fn module_at(&self, modules: &[Step]) -> &'a Value {
        let called =
            |module: &'a Value, call: &[Step]| &module["module_calls"][call[1].name]["module"];
        let root = &self.plan["configuration"]["root_module"];
        modules.chunks_exact(2).fold(root, called)
    }

    fn follow(
        &self,
        reference: Vec<Step<'a>>,
        from: &Lead<'a>,
        leads: &mut Vec<Lead<'a>>,
        found: &mut References<'a>,
    ) {
        let [first, mut second, ref rest @ ..] = reference[..] else {
            return;
        };
        let mut index = from.index;
        match first.name {
            "var" => {
                let [outer @ .., _, call] = from.modules.as_slice() else {
                    return;
                };
                let owner = &self.module_at(outer)["module_calls"][call.name];
                let expression = &owner["expressions"][second.name];
                let (modules, own_key) = (outer.to_vec(), call.key);
                leads.push(Lead {
                    expression,
                    modules,
                    owner,
                    own_key,
                    index,
                    ..*from
                });
            }
            "module" => {
                // `module.x[each.key].id` is listed without its key and its output.
                if rest.is_empty() {
                    second.key = second.key.or(index.take());
                }
                let modules = [&from.modules[..], &[first, second]].concat();
                let outputs = self.module_at(&modules)["outputs"].as_object();
                for (name, owner) in outputs.into_iter().flatten() {
                    if rest.first().is_none_or(|step| step.name == name) {
                        let (expression, modules) = (&owner["expression"], modules.clone());
                        leads.push(Lead {
                            expression,
                            modules,
                            owner,
                            own_key: None,
                            index,
                            ..*from
                        });
                    }
                }
            }
            "each" => leads.push(Lead {
                expression: &from.owner["for_each_expression"],
                modules: from.modules.clone(),
                index: from.own_key,
                is_for_each: true,
                ..*from
            }),
            "local" => {
                found.has_local = true;
                found.has_own_local |= !from.is_for_each;
            }
            "count" | "path" | "terraform" => {}
            _ => {
                let address = Address([&from.modules[..], &[first, second]].concat());
                found
                    .resources
                    .push((address, index.filter(|_| second.key.is_none())));
            }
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
