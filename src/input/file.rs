//! One file of `select`: which dialect each of its documents is in, and what they say about each
//! other.

use std::collections::BTreeSet;

use super::bystanders::Bystanders;
use super::document::Field;
use super::groups::{self, Findings, eksctl};
use super::kubernetes::{self, LimitRanges, Sizing};
use super::node_pools;
use super::walk::{Document, Object, Reader, walk, walk_stream};
use crate::error::{At, Error, Result, bail, invalid};
use crate::io::text::Text;
use crate::limits::DOCUMENT_NODES;
use crate::model::words::some_of;
use crate::request::{DocumentNote, PassedOver, Request, Rules};

/// What a file asks for.
#[derive(Debug, Default)]
pub struct Documents {
    pub requests: Vec<Request>,
    /// What was passed over.
    pub notes: Vec<DocumentNote>,
}

/// Reads YAML or JSON.
pub fn read(text: &str, rules: Rules) -> Result<Documents> {
    let mut reader = RequestReader::new(rules);
    walk(text, &mut reader)?;
    let documents = reader.finish()?;
    match documents.requests.is_empty() {
        true => Err(nothing_to_select_for(&documents.notes)),
        false => Ok(documents),
    }
}

/// As [`read`], and keeps no more of a cluster's dump than its requests. There may be none, since
/// the file may be one of several.
pub fn read_stream(text: Text, rules: Rules) -> Result<Documents> {
    let mut reader = RequestReader::new(rules);
    walk_stream(text, &mut reader)?;
    reader.finish()
}

/// One of AWS's documents. It waits for the end of the file, where its launch template may stand.
struct Waiting {
    document: Document,
    /// How many requests come before its own.
    position: usize,
}

#[derive(Default)]
struct RequestReader {
    rules: Rules,
    found: Findings,
    /// By the position of its request, each pod, which a later `LimitRange` may still enlarge.
    pods: Vec<(usize, Sizing)>,
    limit_ranges: LimitRanges,
    waiting: Vec<Waiting>,
    waiting_size: usize,
    bystanders: Bystanders,
}

impl Reader for RequestReader {
    fn object(&mut self, mut object: Object) -> Result<()> {
        let (node, subject) = (&object.node, &object.subject);
        let mut request = match (object.kind(), kubernetes::template_path(&object)) {
            (_, Some(path)) => {
                let (request, sizing) = kubernetes::read(node, path, self.rules).at(subject)?;
                self.pods.push((self.found.requests.len(), sizing));
                object.subject.sized_by = Some(self.rules);
                request
            }
            ("NodePool", _) if object.is_in(&["karpenter.sh"]) => {
                node_pools::read(node).at(subject)?
            }
            ("ClusterConfig", _) if object.is_in(&["eksctl.io"]) => {
                return eksctl::read(node, &mut self.found).at(subject);
            }
            ("LimitRange", _) if self.rules == Rules::Kubernetes && object.is_in(&[]) => {
                let namespace = subject.namespace.as_deref();
                self.limit_ranges.add(namespace, node).at(subject)?;
                self.found.notes.extend(node.take_repeats());
                return Ok(());
            }
            _ => {
                self.bystanders.add(object);
                return Ok(());
            }
        };
        request.notes.extend(node.take_repeats());
        request.subject = Some(object.subject);
        self.found.requests.push(request);
        Ok(())
    }

    fn document(&mut self, document: Document) -> Result<()> {
        let node = Field::of(&document.tree);
        if eksctl::recognises(&node) {
            return eksctl::read(&node, &mut self.found);
        }
        self.waiting_size += document.tree.size;
        if self.waiting_size > DOCUMENT_NODES {
            bail!("the file holds more values than the limit of {DOCUMENT_NODES}; split it");
        }
        let position = self.found.requests.len();
        self.waiting.push(Waiting { document, position });
        Ok(())
    }

    fn cut_off(&mut self) -> Result<()> {
        self.found.notes.push(DocumentNote::CutOff);
        Ok(())
    }
}

impl RequestReader {
    fn new(rules: Rules) -> Self {
        Self {
            rules,
            ..Self::default()
        }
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
        let known_kinds = Vec::from_iter(kubernetes::kinds().chain(["NodePool", "ClusterConfig"]));
        notes.extend(self.bystanders.passed_over(&known_kinds).map(Into::into));
        Ok(Documents { requests, notes })
    }

    fn read_waiting(&mut self) -> Result<()> {
        let mut survey = groups::Survey::default();
        for Waiting { document, .. } in &self.waiting {
            let result = survey.add(&Field::of(&document.tree));
            result.map_err(|error| document.place.blame(error))?;
        }
        let mut inserted = 0;
        for (index, Waiting { document, position }) in self.waiting.iter().enumerate() {
            let blame = |error| document.place.blame(error);
            let Some(Findings { requests, notes }) = survey.read(index).map_err(blame)? else {
                let outline = Field::of(&document.tree).outline();
                let number = document.place.number;
                let part = PassedOver::Document { number, outline };
                self.found.notes.push(part.into());
                continue;
            };
            let position = position + inserted;
            inserted += requests.len();
            self.found.requests.splice(position..position, requests);
            self.found.notes.extend(notes);
        }
        Ok(())
    }
}

pub fn nothing_to_select_for(notes: &[DocumentNote]) -> Error {
    let parts = notes.iter().filter_map(|note| match note {
        DocumentNote::PassedOver(part) => Some(summary(part)),
        _ => None,
    });
    let seen = match some_of(BTreeSet::from_iter(parts)) {
        parts if parts.is_empty() => "it is empty of workloads and groups".into(),
        parts => format!("it has only {parts}"),
    };
    invalid!(
        "nothing to select for: {seen}; give a pod or workload, a Karpenter NodePool, or a \
         group, fleet or template with its types or InstanceRequirements"
    )
}

pub fn summary(part: &PassedOver) -> String {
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
