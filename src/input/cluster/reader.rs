//! From the files of one run to a cluster.

use std::collections::{BTreeMap, HashMap};

use super::contents::Cluster;
use super::node_class::NodeClass;
use super::note::ClusterNote;
use super::pod_selector::{Labels, read_labels};
use super::pool::NodePool;
use super::scheduling::Scheduling;
use crate::error::{At, Error, Result, bail, invalid};
use crate::input::FleetReader;
use crate::input::bystanders::Bystanders;
use crate::input::document::Field;
use crate::input::file::summary;
use crate::input::kubernetes::{self, COMPUTE_TYPE, Population};
use crate::input::walk::{self, Document, Object};
use crate::io::text::Text;
use crate::limits::PLANNED_PODS;
use crate::model::words::some_of;
use crate::request::{PassedOver, Rules};

pub struct ClusterReader {
    population: Population<Scheduling>,
    pools: Vec<NodePool>,
    /// By name, and whether it is Auto Mode's.
    classes: HashMap<(String, bool), NodeClass>,
    namespaces: BTreeMap<String, Labels>,
    nodes: Option<FleetReader>,
    bystanders: Bystanders,
    /// The name of the file that is being read.
    file: String,
    notes: Vec<ClusterNote>,
}

impl Default for ClusterReader {
    fn default() -> Self {
        Self {
            population: Population::new(Rules::Kubernetes),
            pools: Vec::new(),
            classes: HashMap::new(),
            namespaces: BTreeMap::new(),
            nodes: None,
            bystanders: Bystanders::default(),
            file: String::new(),
            notes: Vec::new(),
        }
    }
}

impl walk::Reader for ClusterReader {
    fn object(&mut self, object: Object) -> Result<()> {
        if self.population.add(&object, Scheduling::read)? {
            return Ok(());
        }
        let (node, subject) = (&object.node, &object.subject);
        let name = subject.name.clone().unwrap_or_default();
        let is_auto_mode = object.kind() == "NodeClass" && object.is_in(&["eks.amazonaws.com"]);
        match object.kind() {
            "NodePool" if object.is_in(&["karpenter.sh"]) => {
                self.add_pool(NodePool::read(&object).at(subject)?)
            }
            kind if kind == "EC2NodeClass" || is_auto_mode => {
                let class = NodeClass::read(node, is_auto_mode).at(subject)?;
                self.classes.insert((name, is_auto_mode), class);
            }
            "Namespace" => {
                let labels = read_labels(&node.get("metadata")?.get("labels")?).at(subject)?;
                self.namespaces.insert(name, labels);
            }
            // Fargate's pods are not planned, so its nodes are no part of what a plan replaces.
            "Node" if node.value["metadata"]["labels"][COMPUTE_TYPE] == "fargate" => {}
            "Node" if object.is_in(&[]) => {
                let new = || FleetReader::new(Rules::Kubernetes, None);
                self.nodes.get_or_insert_with(new).object(object)?
            }
            _ => self.bystanders.add(object),
        }
        Ok(())
    }

    fn document(&mut self, Document { tree, place }: Document) -> Result<()> {
        let (number, outline) = (place.number, Field::of(&tree).outline());
        let document = PassedOver::Document { number, outline };
        self.notes.push(ClusterNote::PassedOver {
            file: Some(self.file.clone()),
            part: document,
        });
        Ok(())
    }

    fn cut_off(&mut self) -> Result<()> {
        bail!(
            "the list ends at a continue token, so objects are missing; `kubectl get -o json` \
             fetches all pages"
        )
    }
}

impl ClusterReader {
    pub fn read(&mut self, name: &str, text: Text) -> Result<()> {
        self.file = name.into();
        walk::walk_stream(text, self).at(name)
    }

    /// Of two pools with one name the last counts, as it would with `kubectl apply`.
    fn add_pool(&mut self, pool: NodePool) {
        match self.pools.iter_mut().find(|known| known.name == pool.name) {
            Some(known) => {
                let repeated = pool.name.clone().map(ClusterNote::RepeatedPool);
                self.notes.extend(repeated);
                *known = pool;
            }
            None => self.pools.push(pool),
        }
    }

    pub fn finish(self) -> Result<Cluster> {
        let census = self.population.finish();
        let mut known_kinds: Vec<_> = kubernetes::running_kinds().collect();
        known_kinds.push("NodePool");
        let passed_over = self.bystanders.passed_over(&known_kinds);
        let nodes = self.nodes.map(FleetReader::finish_even_if_empty);
        let mut cluster = Cluster {
            nodes: nodes.transpose()?,
            notes: self.notes,
            ..Cluster::default()
        };
        cluster
            .notes
            .extend(passed_over.map(|part| ClusterNote::PassedOver { file: None, part }));
        if census.sets.is_empty() && census.notes.is_empty() {
            return Err(nothing_to_plan(&cluster.notes));
        }
        let counted = census.notes.into_iter().map(ClusterNote::Population);
        cluster.notes.extend(counted);
        cluster.add_sets(census.sets, &census.limit_ranges);
        cluster.label_namespaces(&self.namespaces);
        for pool in self.pools {
            cluster.add_pool(pool, &self.classes);
        }
        let counts = cluster.workloads.iter().map(|pods| u64::from(pods.count));
        if counts.sum::<u64>() > PLANNED_PODS {
            bail!("the input has more pods than the limit of {PLANNED_PODS}; check its replicas");
        }
        Ok(cluster)
    }
}

fn nothing_to_plan(notes: &[ClusterNote]) -> Error {
    let parts = notes.iter().filter_map(|note| match note {
        ClusterNote::PassedOver { part, .. } => Some(summary(part)),
        _ => None,
    });
    let seen = match some_of(parts) {
        parts if parts.is_empty() => "the input has no workloads".into(),
        parts => format!("the input has no workloads, only {parts}"),
    };
    invalid!(
        "nothing to plan: {seen}; give manifests, or what `kubectl get pods -A -o json` prints"
    )
}
