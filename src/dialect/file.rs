//! One file: which dialect each of its documents is in, and what they say about each other.

use std::collections::BTreeMap;

use super::cursor::{Node, Piece, Tree, syntax};
use super::groups::{self, Findings, eksctl};
use super::node_pools;
use super::workloads::{self, LimitRanges, Sizing};
use crate::error::{At, Error, Result, bail, invalid};
use crate::input::Text;
use crate::limits::{DOCUMENT_NODES, FILE_OBJECTS};
use crate::model::words::{closest, some_of};
use crate::request::{DocumentNote, PassedOver, Request, Rules, Subject};

/// What a file asks for.
#[derive(Debug, Default)]
pub struct Documents {
    pub requests: Vec<Request>,
    /// What was passed over.
    pub notes: Vec<DocumentNote>,
}

/// Reads YAML or JSON.
pub fn read(text: &str, rules: Rules) -> Result<Documents> {
    let mut reader = Reader::new(rules);
    syntax::parse(text, &mut |piece| reader.piece(piece))?;
    reader.finish()
}

/// As [`read`], and keeps no more of a cluster's dump than its requests.
pub fn read_stream(text: Text, rules: Rules) -> Result<Documents> {
    let mut reader = Reader::new(rules);
    syntax::parse_stream(text, &mut |piece| reader.piece(piece))?;
    reader.finish()
}

/// One of AWS's documents. It waits for the end of the file, where its launch template may stand.
struct Waiting {
    tree: Tree,
    number: usize,
    has_siblings: bool,
    /// How many requests come before its own.
    position: usize,
}

/// The Kubernetes objects of one kind that ask for no instance.
#[derive(Default)]
struct Bystanders {
    count: usize,
    names: Vec<String>,
}

#[derive(Default)]
struct Reader {
    rules: Rules,
    found: Findings,
    documents: usize,
    objects: usize,
    /// By the position of its request, each pod, which a later `LimitRange` may still enlarge.
    pods: Vec<(usize, Sizing)>,
    limit_ranges: LimitRanges,
    waiting: Vec<Waiting>,
    waiting_size: usize,
    bystanders: BTreeMap<String, Bystanders>,
}

impl Reader {
    fn new(rules: Rules) -> Self {
        Self {
            rules,
            ..Self::default()
        }
    }

    fn piece(&mut self, piece: Piece) -> Result<()> {
        match piece {
            Piece::Item { tree, implied_kind } => self.object(&Node::of(&tree), &implied_kind),
            Piece::Record { .. } => Ok(()),
            Piece::Document { tree, has_siblings } => {
                self.documents += 1;
                let number = self.documents;
                let result = self.document(tree, has_siblings);
                result.map_err(|error| in_document(error, number, has_siblings))
            }
        }
    }

    fn document(&mut self, tree: Tree, has_siblings: bool) -> Result<()> {
        let node = Node::of(&tree);
        if node.has("kind") {
            return self.object(&node, "");
        }
        if eksctl::recognises(&node) {
            return eksctl::read(&node, &mut self.found);
        }
        if node.has("apiVersion") {
            node.reject_slips(&["kind"])?;
            bail!("it has an apiVersion but no kind; add one, such as `kind: Pod`");
        }
        if node.value.is_array() && node.items()?.iter().any(|item| item.has("kind")) {
            return self.objects(&node, "");
        }
        if node.is_empty() {
            return Ok(());
        }
        self.count_object()?;
        self.waiting_size += tree.size;
        if self.waiting_size > DOCUMENT_NODES {
            bail!("the file holds more values than the limit of {DOCUMENT_NODES}; split it");
        }
        self.waiting.push(Waiting {
            tree,
            number: self.documents,
            has_siblings,
            position: self.found.requests.len(),
        });
        Ok(())
    }

    fn count_object(&mut self) -> Result<()> {
        self.objects += 1;
        if self.objects > FILE_OBJECTS {
            bail!(
                "it holds more objects than the limit of {FILE_OBJECTS}; split it, such as by \
                 namespace"
            );
        }
        Ok(())
    }

    fn objects(&mut self, list: &Node, implied_kind: &str) -> Result<()> {
        for item in list.items()? {
            self.object(&item, implied_kind)?;
        }
        Ok(())
    }

    /// A Kubernetes object. The items of a `PodList` leave their kind implied.
    fn object(&mut self, node: &Node, implied_kind: &str) -> Result<()> {
        let stated_kind = node.get("kind")?.text()?;
        let kind = stated_kind.unwrap_or_else(|| implied_kind.into());
        if kind.is_empty() {
            return Err(node.error("it has no kind; add one, such as `kind: Pod`"));
        }
        if let Some(item_kind) = kind.strip_suffix("List").filter(|_| node.has("items")) {
            return self.objects(&node.get("items")?, item_kind);
        }
        self.count_object()?;
        let metadata = node.get("metadata")?;
        let name = metadata.get("name")?.text()?;
        let mut subject = Subject {
            kind,
            name: name.or(metadata.get("generateName")?.text()?),
            namespace: metadata.get("namespace")?.text()?,
            sized_by: None,
        };
        let api = node.get("apiVersion")?.text()?.unwrap_or_default();
        // Other projects have a Job or a NodePool of their own.
        let api_group = api.split_once('/').map(|(group, _)| group);
        let is_in = |groups: &[&str]| api_group.is_none_or(|group| groups.contains(&group));

        let template = workloads::template_path(&subject.kind);
        let mut request = match (subject.kind.as_str(), template) {
            (_, Some(path)) if is_in(&["apps", "batch", "extensions"]) => {
                let (request, sizing) = workloads::read(node, path, self.rules).at(&subject)?;
                self.pods.push((self.found.requests.len(), sizing));
                subject.sized_by = Some(self.rules);
                request
            }
            ("NodePool", _) if is_in(&["karpenter.sh"]) => node_pools::read(node).at(&subject)?,
            ("ClusterConfig", _) if is_in(&["eksctl.io"]) => {
                return eksctl::read(node, &mut self.found).at(&subject);
            }
            ("LimitRange", _) if self.rules == Rules::Kubernetes && is_in(&[]) => {
                let namespace = subject.namespace.as_deref();
                self.limit_ranges.add(namespace, node).at(&subject)?;
                self.found.notes.extend(node.take_repeats());
                return Ok(());
            }
            _ => {
                let bystanders = self.bystanders.entry(subject.kind).or_default();
                bystanders.count += 1;
                bystanders.names.extend(subject.name);
                node.take_repeats();
                return Ok(());
            }
        };
        request.notes.extend(node.take_repeats());
        request.subject = Some(subject);
        self.found.requests.push(request);
        Ok(())
    }

    fn finish(mut self) -> Result<Documents> {
        for (position, sizing) in std::mem::take(&mut self.pods) {
            sizing.apply(&mut self.found.requests[position], &self.limit_ranges);
        }
        self.read_waiting()?;
        let Findings {
            requests,
            mut notes,
        } = self.found;
        for (kind, Bystanders { count, names }) in self.bystanders {
            let known = workloads::kinds().chain(["NodePool", "ClusterConfig"]);
            let objects = PassedOver::Objects {
                resembles: closest(&kind, known),
                kind,
                count,
                names,
            };
            notes.push(objects.into());
        }
        if requests.is_empty() {
            return Err(nothing_to_select_for(&notes));
        }
        Ok(Documents { requests, notes })
    }

    fn read_waiting(&mut self) -> Result<()> {
        let mut survey = groups::Survey::default();
        for waiting in &self.waiting {
            let result = survey.add(&Node::of(&waiting.tree));
            result.map_err(|error| in_document(error, waiting.number, waiting.has_siblings))?;
        }
        let mut inserted = 0;
        for (index, waiting) in self.waiting.iter().enumerate() {
            let blame = |error| in_document(error, waiting.number, waiting.has_siblings);
            let Some(Findings { requests, notes }) = survey.read(index).map_err(blame)? else {
                let outline = Node::of(&waiting.tree).outline();
                let number = waiting.number;
                let document = PassedOver::Document { number, outline };
                self.found.notes.push(document.into());
                continue;
            };
            let position = waiting.position + inserted;
            inserted += requests.len();
            self.found.requests.splice(position..position, requests);
            self.found.notes.extend(notes);
        }
        Ok(())
    }
}

fn in_document(error: Error, number: usize, has_siblings: bool) -> Error {
    match has_siblings {
        true => error.at(format_args!("document {number}")),
        false => error,
    }
}

fn nothing_to_select_for(notes: &[DocumentNote]) -> Error {
    let parts = notes.iter().filter_map(|note| match note {
        DocumentNote::PassedOver(part) => Some(summary(part)),
        _ => None,
    });
    let seen = match some_of(parts) {
        parts if parts.is_empty() => "it is empty of workloads and groups".into(),
        parts => format!("it has only {parts}"),
    };
    invalid!(
        "nothing to select for: {seen}; give a pod or workload, a Karpenter NodePool, or a \
         group, fleet or template with its types or InstanceRequirements"
    )
}

fn summary(part: &PassedOver) -> String {
    match part {
        PassedOver::Document { outline, .. } => outline.clone(),
        PassedOver::Objects {
            kind, resembles, ..
        } => match resembles {
            Some(known) if known == kind => format!("a {kind} of another apiVersion"),
            Some(meant) => format!("the kind {kind} (did you mean '{meant}'?)"),
            None => format!("the kind {kind}"),
        },
        PassedOver::ClusterWithoutGroups => "an eksctl configuration without node groups".into(),
        PassedOver::Untyped { noun, name, .. } => {
            format!("{noun} {name}, whose types the file does not fix")
        }
    }
}
