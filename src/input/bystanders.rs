//! The Kubernetes objects that a command has no use for.

use std::collections::BTreeMap;

use super::walk::Object;
use crate::model::words::closest;
use crate::request::PassedOver;

/// By kind.
#[derive(Default)]
pub struct Bystanders(BTreeMap<String, OfKind>);

#[derive(Default)]
struct OfKind {
    count: usize,
    names: Vec<String>,
}

impl Bystanders {
    pub fn add(&mut self, object: Object) {
        let of_kind = self.0.entry(object.subject.kind).or_default();
        of_kind.count += 1;
        of_kind.names.extend(object.subject.name);
        object.node.take_repeats();
    }

    /// One for each kind, with the one among `known_kinds` that it may be a slip for.
    pub fn passed_over(self, known_kinds: &[&'static str]) -> impl Iterator<Item = PassedOver> {
        let part = |(kind, OfKind { count, names }): (String, _)| PassedOver::Objects {
            resembles: closest(&kind, known_kinds.iter().copied()),
            kind,
            count,
            names,
        };
        self.0.into_iter().map(part)
    }
}
