//! Which resources stand before a plan, and which after it.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::address::Address;
use super::configuration::Configuration;
use super::planned_values::Planned;
use super::state::{self, Listed};
use crate::error::{Result, bail};
use crate::input::aws::disks::{IMAGE_MAPPINGS, IMAGE_ROOT};
use crate::input::aws::{Found, Resource, Role, holder, is_billable};
use crate::input::document::{Field, Source, Tree, digest};
use crate::input::machines::{NotCovered, Stage, Tool, Unpriced};

/// The arguments that bear on a price. A plan gives each twice, and the two must agree.
const PRICED_ARGUMENTS: &str = "instance_type instance_types capacity_type tenancy placement \
    desired_capacity min_size max_size scaling_config instance_market_options launch_template \
    mixed_instances_policy warm_pool recurrence state launch_configuration instance_requirements \
    ami image_id ami_type spot_price placement_tenancy root_block_device ebs_block_device disk_size \
    associate_public_ip_address size type iops throughput";

pub fn is_plan(document: &Field) -> bool {
    document.has("planned_values")
}

/// `None` for a document that is not Terraform's.
pub fn read(document: &Field, source: &Source) -> Result<Option<Found>> {
    let has = |key| document.has(key);
    let value = document.value;
    if has("@level") && has("@message") {
        bail!(
            "this is the log of `terraform plan -json`; run `terraform plan -out plan.bin`, \
             and give the output of `terraform show -json plan.bin`"
        );
    }
    if has("resource_changes") && !is_plan(document) {
        bail!("this plan has no planned_values; give the whole output of `terraform show -json`");
    }
    if value["errored"] == true {
        bail!("Terraform failed to finish this plan; mend its errors, and plan again");
    }
    let is_state_file = has("lineage") && has("version");
    if is_state_file && !value["resources"].is_array() {
        bail!("this Terraform state is in an old form; give the output of `terraform show -json`");
    }
    // An empty state has nothing but its version.
    let is_empty_state = has("format_version") && value.as_object().is_some_and(|it| it.len() == 1);
    let listed = if is_state_file {
        state::in_state_file(value)
    } else if is_plan(document) {
        let mut planned = state::in_module(&value["planned_values"]["root_module"]);
        // What a plan forgets is listed here too, without values.
        planned.retain(|resource| !resource.values.is_null());
        planned
    } else if is_empty_state || value["values"].get("root_module").is_some() {
        state::in_module(&value["values"]["root_module"])
    } else {
        return Ok(None);
    };

    let prior = state::in_module(&value["prior_state"]["values"]["root_module"]);
    let configuration = Configuration::of(value);
    let mut reader = Reader::new(source, &configuration, prior.iter().chain(&listed));
    if is_plan(document) {
        reader.plan(value, &prior, &listed);
    } else {
        for resource in managed(&listed) {
            reader.add(resource, resource.values.clone(), Stage::Current);
            reader.add_not_covered(resource, false);
        }
    }
    Ok(Some(reader.found))
}

fn managed<'a, 'b>(all: &'b [Listed<'a>]) -> impl Iterator<Item = &'b Listed<'a>> {
    all.iter().filter(|resource| !resource.is_data)
}

/// One entry of `resource_changes`.
#[derive(Clone, Copy)]
struct Change<'a>(&'a Value);

impl<'a> Change<'a> {
    fn does(self, action: &str) -> bool {
        let actions = self.0["change"]["actions"].as_array();
        actions.is_some_and(|actions| actions.iter().any(|it| it == action))
    }

    fn alters(self) -> bool {
        self.does("create") || self.does("update") || self.does("delete")
    }

    /// The resource as it is `before` or `after`, if it exists then.
    fn side(self, side: &str) -> Option<Listed<'a>> {
        let values = &self.0["change"][side];
        values.is_object().then_some(Listed {
            address: self.0["address"].as_str()?.into(),
            kind: self.0["type"].as_str()?,
            values,
            is_data: false,
            is_deposed: false,
        })
    }

    /// Whether this is the change that leads from the prior values to the planned ones.
    fn leads(self, from: Option<&Value>, to: &Value) -> bool {
        let change = &self.0["change"];
        let is_removal = !self.does("create") && (self.does("delete") || self.does("forget"));
        let is_first_creation = self.does("create") && !self.does("delete") && !self.does("forget");
        let fits_prior = from.is_none_or(|from| {
            !is_first_creation
                && is_priced_alike(from, &change["before"])
                && (!self.does("no-op") || is_priced_alike(from, to))
        });
        !is_removal && fits_prior && is_priced_alike(to, &change["after"])
    }
}

fn is_priced_alike(one: &Value, other: &Value) -> bool {
    PRICED_ARGUMENTS
        .split(' ')
        .all(|key| may_agree(&one[key], &other[key]))
}

/// Of a resource that is read, only what bears on its price counts, and not such as its tags.
fn priced_digest(kind: &str, values: &Value) -> u64 {
    if !matches!(
        Role::of(kind),
        Some(Role::Group | Role::NodeGroup | Role::Instance | Role::Volume | Role::Address)
    ) {
        return digest(values);
    }
    digest(
        &PRICED_ARGUMENTS
            .split(' ')
            .map(|key| values[key].clone())
            .collect(),
    )
}

/// Whether two values are the same wherever both are known.
fn may_agree(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Null, _) | (_, Value::Null) => true,
        (Value::Object(one), other) => one.iter().all(|(key, it)| may_agree(it, &other[key])),
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| may_agree(a, b))
        }
        _ => one == other,
    }
}

struct Reader<'a> {
    source: &'a Source,
    configuration: &'a Configuration<'a>,
    /// The values of each image that a data source has looked up, by its id.
    images: HashMap<&'a str, &'a Value>,
    found: Found,
}

impl<'a> Reader<'a> {
    fn new(
        source: &'a Source,
        configuration: &'a Configuration<'a>,
        all: impl Iterator<Item = &'a Listed<'a>>,
    ) -> Self {
        let mut reader = Self {
            source,
            configuration,
            images: HashMap::new(),
            found: Found {
                is_listing: true,
                ..Found::default()
            },
        };
        for Listed { kind, values, .. } in all {
            if let ("aws_ami", Some(id)) = (*kind, values["id"].as_str()) {
                reader.images.insert(id, values);
            }
        }
        reader
    }

    fn plan(&mut self, plan: &'a Value, prior: &'a [Listed<'a>], planned: &'a [Listed<'a>]) {
        let lists_changes = plan.get("resource_changes").is_some();
        let mut changes = HashMap::new();
        let mut moved = HashSet::new();
        let mut in_order = Vec::new();
        for change in plan["resource_changes"].as_array().into_iter().flatten() {
            if change["mode"] != "data" && change["deposed"].is_null() {
                changes.extend(change["address"].as_str().map(|it| (it, Change(change))));
                moved.extend(change["previous_address"].as_str());
                in_order.push(Change(change));
            }
        }
        let by_address = |all: &'a [Listed<'a>]| {
            let current = managed(all).filter(|it| !it.is_deposed);
            HashMap::<&str, &Value>::from_iter(current.map(|it| (it.address.as_str(), it.values)))
        };
        let (before, after) = (by_address(prior), by_address(planned));

        // The changes may show a resource that the values lack.
        let only_in_changes = |side, known: &HashMap<&str, &Value>| {
            let listed = in_order
                .iter()
                .filter(|it| it.0["previous_address"].is_null());
            let listed = listed.filter_map(|change| change.side(side));
            Vec::from_iter(listed.filter(|it| !known.contains_key(it.address.as_str())))
        };
        let more_prior = only_in_changes("before", &before);
        let mut more_planned = only_in_changes("after", &after);
        // Where the two give one resource different keys, it has no price, but counts once.
        let unkeyed = |address: &str| Address::parse(address).unkeyed();
        let unmatched = after.keys().filter(|it| !changes.contains_key(*it));
        let unmatched = HashSet::<String>::from_iter(unmatched.map(|it| unkeyed(it)));
        more_planned.retain(|it| !unmatched.contains(&unkeyed(&it.address)));

        for resource in managed(prior).chain(&more_prior) {
            self.add(resource, resource.values.clone(), Stage::Prior);
            let address = resource.address.as_str();
            let change = changes.get(address);
            let stays = match change {
                _ if resource.is_deposed || moved.contains(address) => false,
                // `forget` drops a resource from the state, and leaves it running.
                Some(change) => change.does("forget"),
                // A plan made with `-target` leaves out all but its targets.
                None => !after.contains_key(address) && (lists_changes || after.is_empty()),
            };
            if stays {
                self.add(resource, resource.values.clone(), Stage::Planned);
            }
            if !after.contains_key(address) && !moved.contains(address) {
                self.add_not_covered(resource, !stays);
            }
        }

        let all_planned = Vec::from_iter(managed(planned).chain(&more_planned));
        let gaps = Planned::new(self.configuration, &all_planned);
        for resource in all_planned {
            let address = resource.address.as_str();
            let (change, earlier) = (changes.get(address).copied(), before.get(address).copied());
            let is_as_before = earlier.is_some_and(|it| is_priced_alike(it, resource.values));
            let is_consistent = match change {
                Some(change) if !after.contains_key(address) => !change.alters(),
                Some(change) => change.leads(earlier, resource.values),
                None => !lists_changes || is_as_before,
            };
            let is_changed = change.map_or(earlier != Some(resource.values), Change::alters);
            self.add_not_covered(resource, is_changed || !is_consistent);

            let mut values = resource.values.clone();
            if Role::of(resource.kind).is_some() {
                let marks = change.map_or(&Value::Null, |it| &it.0["change"]["after_unknown"]);
                gaps.fill(resource, &mut values, marks);
                number_new_version(&mut values, earlier);
            }
            let Some(added) = self.add(resource, values, Stage::Planned) else {
                continue;
            };
            if !is_consistent {
                added.description.has_no_price(Unpriced::PlanDisagrees);
            } else if let Some(earlier) = earlier.filter(|_| !is_changed) {
                added.description.digest = priced_digest(resource.kind, earlier);
            }
        }
    }

    fn add(&mut self, listed: &Listed, mut values: Value, stage: Stage) -> Option<&mut Resource> {
        let own_digest = priced_digest(listed.kind, &values);
        let path = format!("{}.values", listed.address);
        let (role, body) = if let Some(role) = Role::of(listed.kind) {
            self.apply_surroundings(listed.kind, &mut values);
            (role, Tree::new(values, path))
        } else {
            let tree = Tree::new(values, path);
            let holder = holder(&Field::of(&tree))?;
            (Role::Holder, holder.detach(holder.value.clone()))
        };
        let address = Address::parse(&listed.address);
        let mut resource = Resource::new(role, Tool::Terraform, body, self.source);
        (resource.id, resource.kind) = (Some(listed.address.clone()), listed.kind.into());
        let description = &mut resource.description;
        (description.stage, description.digest) = (stage, own_digest);
        description.region = self.configuration.region(&address);
        // A plan may not know a name yet, but knows the address both before and after.
        description.subject.name = Some(if role.shares_lines() {
            address.unkeyed()
        } else {
            listed.address.clone()
        });
        self.found.resources.push(resource);
        self.found.resources.last_mut()
    }

    /// Adds to a resource's values what the provider sends for it, and what other resources show.
    fn apply_surroundings(&self, kind: &str, values: &mut Value) {
        if !values.is_object() {
            return;
        }
        // The provider sends 0 for a number that is not set, where AWS has other defaults.
        let zero_if_unset = |block: &mut Value, key: &str| {
            if block.as_object().is_some_and(|it| !it.is_empty()) && block[key].is_null() {
                block[key] = json!(0);
            }
        };
        if kind == "aws_autoscaling_schedule" {
            for key in ["desired_capacity", "min_size", "max_size"] {
                zero_if_unset(values, key);
            }
        }
        if let Some(block) =
            values.pointer_mut("/mixed_instances_policy/0/instances_distribution/0")
        {
            zero_if_unset(block, "on_demand_percentage_above_base_capacity");
        }

        let image = values["ami"].as_str().or(values["image_id"].as_str());
        if let Some(&image) = image.and_then(|id| self.images.get(id)) {
            values["usage_operation"] = image["usage_operation"].clone();
            values[IMAGE_MAPPINGS] = image["block_device_mappings"].clone();
            values[IMAGE_ROOT] = image["root_device_name"].clone();
        }
    }

    fn add_not_covered(&mut self, listed: &Listed, changed: bool) {
        if Role::of(listed.kind).is_none() && is_billable(listed.kind) {
            self.found.not_covered.push(NotCovered {
                name: listed.address.clone(),
                kind: listed.kind.into(),
                changed,
                digest: digest(listed.values),
            });
        }
    }
}

/// An update to a launch template makes its next version, whose number the plan leaves out.
fn number_new_version(template: &mut Value, earlier: Option<&Value>) {
    let latest = earlier.and_then(|it| it["latest_version"].as_u64());
    let is_update = template["id"].is_string() && template["latest_version"].is_null();
    if let Some(latest) = latest.filter(|_| is_update) {
        template["latest_version"] = json!(latest.saturating_add(1));
    }
}
