//! Filling the gaps in a planned resource's values. A plan leaves a value out both where it is
//! unknown and where AWS will pick its default, and only the first may not be guessed at.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

use super::address::{Address, Step};
use super::configuration::{Configuration, References};
use super::state::Listed;
use crate::input::aws::{KNOWN_AFTER_APPLY, Role};
use crate::input::document::digest;

/// AWS picks none of these, so one that the plan marks as unknown really is. An instance's own
/// `instance_type` is the exception, since its template may give it.
const NEVER_COMPUTED: &str = "instance_type weighted_capacity min_size max_size desired_size \
    spot_price pool_state max_group_prepared_capacity state autoscaling_group_name instance_id \
    launch_configuration override warm_pool ebs block_device_mappings";

/// Behind a local, any of these may be unknown. Any other is far more likely to be null.
const UNKNOWN_BEHIND_LOCAL: &str = "instance_type instance_types desired_capacity desired_size \
    capacity_type launch_configuration recurrence version";

/// The common modules pass null for these through `each.value`, so only a local of their own counts.
const UNKNOWN_AS_LOCAL: &str = "disk_size volume_size volume_type size type iops throughput";

pub struct Planned<'a> {
    configuration: &'a Configuration<'a>,
    /// The addresses of the resources that bear on machines, by each reference that may mean them.
    by_reference: HashMap<Address<'a>, Vec<&'a str>>,
    /// Those that have an id already.
    existing: HashSet<Address<'a>>,
    /// How many resources each block makes.
    sizes: HashMap<String, usize>,
    /// The launch templates and configurations that the plan creates, by each module around them.
    new_templates: HashMap<(Vec<Step<'a>>, Role), Vec<&'a str>>,
    /// Stands for an unknown value. It changes with the templates, which such a value may name.
    unknown: Value,
}

impl<'a> Planned<'a> {
    pub fn new(configuration: &'a Configuration<'a>, resources: &[&'a Listed<'a>]) -> Self {
        let mut planned = Self {
            configuration,
            by_reference: HashMap::new(),
            existing: HashSet::new(),
            sizes: HashMap::new(),
            new_templates: HashMap::new(),
            unknown: Value::Null,
        };
        let mut of_templates: u64 = 0;
        for resource in resources {
            let Some(role) = Role::of(resource.kind) else {
                continue;
            };
            let address = Address::parse(&resource.address);
            for reference in address.spellings() {
                planned
                    .by_reference
                    .entry(reference)
                    .or_default()
                    .push(&resource.address);
            }
            *planned.sizes.entry(address.unkeyed()).or_default() += 1;
            if resource.values["id"].is_string() {
                planned.existing.insert(address.clone());
            }
            if role.is_template() {
                of_templates = of_templates.wrapping_add(digest(resource.values));
            }
            if role.is_template() && resource.values.get("id").is_none() {
                let modules = address.modules();
                for length in (0..=modules.len()).step_by(2) {
                    let key = (modules[..length].to_vec(), role);
                    planned
                        .new_templates
                        .entry(key)
                        .or_default()
                        .push(&resource.address);
                }
            }
        }
        planned.unknown = json!({KNOWN_AFTER_APPLY: of_templates});
        planned
    }

    /// Puts a `Ref` in each gap that stands for another resource, and a mark in each that is
    /// otherwise unknown. `after_unknown` is that of the resource's change.
    pub fn fill(&self, resource: &'a Listed, values: &mut Value, after_unknown: &Value) {
        let address = Address::parse(&resource.address);
        let expressions = &self.configuration.block(&address)["expressions"];
        let mut after_unknown = after_unknown.clone();
        if let (Some(role), Some(marks)) = (Role::of(resource.kind), after_unknown.as_object_mut())
            && role.is_instance()
        {
            marks.remove("instance_type");
        }
        self.fill_block(&address, "", values, &after_unknown, expressions);
    }

    fn fill_block(
        &self,
        address: &Address<'a>,
        block_name: &str,
        block: &mut Value,
        marks: &Value,
        expressions: &'a Value,
    ) {
        let Some(values) = block.as_object_mut() else {
            return;
        };
        for (key, value) in values.iter_mut() {
            let (marks, expressions) = (&marks[key], &expressions[key]);
            let Some(items) = value.as_array_mut() else {
                self.fill_block(address, key, value, marks, &Value::Null);
                continue;
            };
            // The configuration leaves dynamic blocks out, and then its blocks are not these.
            let is_aligned = expressions
                .as_array()
                .is_some_and(|it| it.len() == items.len());
            for (at, item) in items.iter_mut().enumerate() {
                if marks[at] == true {
                    item.clone_from(&self.unknown);
                    continue;
                }
                let expressions = if is_aligned {
                    &expressions[at]
                } else {
                    &Value::Null
                };
                self.fill_block(address, key, item, &marks[at], expressions);
            }
        }

        self.fill_gaps(address, block_name, values, marks, expressions);
    }

    fn fill_gaps(
        &self,
        address: &Address<'a>,
        block_name: &str,
        values: &mut Map<String, Value>,
        marks: &Value,
        expressions: &'a Value,
    ) {
        let has = |key: &&str| values.get(*key).is_some_and(|it| !it.is_null());
        let is_in_mixed_policy = ["launch_template_specification", "override"]
            .iter()
            .any(has);
        match block_name {
            "launch_template_specification" => {
                let keys = ["launch_template_id", "launch_template_name"];
                self.fill_link(address, keys, values, expressions);
            }
            "launch_template" if !is_in_mixed_policy => {
                self.fill_link(address, ["id", "name"], values, expressions);
            }
            _ => {}
        }

        let keys = [marks, expressions]
            .into_iter()
            .filter_map(Value::as_object);
        for key in keys.flat_map(Map::keys) {
            if values.contains_key(key) {
                continue;
            }
            let references = self.configuration.references(address, &expressions[key]);
            let is_in = |list: &str| list.split(' ').any(|it| it == key);
            // AWS fills in nothing of a template's placement. In a dynamic block, a version that
            // is left out may be one that the plan makes.
            let is_never_computed = is_in(NEVER_COMPUTED)
                || block_name == "placement"
                || key == "version" && expressions.is_null();
            let is_unknown = !references.resources.is_empty()
                || references.has_local && is_in(UNKNOWN_BEHIND_LOCAL)
                || references.has_own_local && is_in(UNKNOWN_AS_LOCAL)
                || marks[key] == true && is_never_computed;
            if is_unknown {
                let template = (key == "launch_configuration").then_some(Role::Configuration);
                values.insert(key.into(), self.gap(address, &references, template));
            }
        }
    }

    /// A link without an id is to a template that is yet to be made, unless it goes by name.
    fn fill_link(
        &self,
        address: &Address<'a>,
        [id, name]: [&str; 2],
        link: &mut Map<String, Value>,
        expressions: &'a Value,
    ) {
        let has = |key| link.get(key).is_some_and(|it| !it.is_null());
        // A group that moves to another template by its id keeps the old one's name in the plan.
        let may_go_by_id = expressions.get(id).is_some()
            || expressions.is_null() && self.existing.contains(address);
        if has(id) || has(name) && !may_go_by_id {
            return;
        }
        let mut references = self.configuration.references(address, &expressions[id]);
        let by_name = self.configuration.references(address, &expressions[name]);
        references.resources.extend(by_name.resources);
        // If a hidden link has a name, that may be the template that is meant after all.
        let template = (!has(name) || !expressions.is_null()).then_some(Role::Template);
        link.insert(id.into(), self.gap(address, &references, template));
        link.insert(name.into(), Value::Null);
    }

    fn gap(
        &self,
        user: &Address<'a>,
        references: &References<'a>,
        template: Option<Role>,
    ) -> Value {
        match self.target(user, references, template) {
            Some(address) => json!({"Ref": address}),
            None => self.unknown.clone(),
        }
    }

    /// The one resource that an unknown value can stand for. `template` is set if it is one.
    fn target(
        &self,
        user: &Address<'a>,
        references: &References<'a>,
        template: Option<Role>,
    ) -> Option<&'a str> {
        let mut meant: Vec<&str> = Vec::new();
        for (reference, index) in &references.resources {
            let mut indexed = reference.clone();
            if let Some(last) = indexed.0.last_mut().filter(|_| index.is_some()) {
                last.key = *index;
            }
            // `count.index` may be part of a sum, which shows in blocks of different sizes.
            let is_number = index.is_some_and(|key| !key.starts_with('"'));
            let size = |it: &Address| self.sizes.get(&it.unkeyed());
            let is_paired = !is_number || size(user) == size(reference);
            let found = self.by_reference.get(&indexed).filter(|_| is_paired);
            let found = found.or(self.by_reference.get(reference));
            meant.extend(found.into_iter().flatten().take(2));
        }
        // A plan shows neither locals nor dynamic blocks, through which the common modules name
        // the template that they make. Any new one in the module, or below it, may be meant.
        if let Some(role) =
            template.filter(|_| references.has_local || references.resources.is_empty())
        {
            let in_module = self.new_templates.get(&(user.modules().to_vec(), role));
            meant.extend(in_module.into_iter().flatten().take(2));
        }
        let first = *meant.first()?;
        meant.iter().all(|it| *it == first).then_some(first)
    }
}
