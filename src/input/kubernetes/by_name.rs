//! The objects of one kind, for a kind that others refer to by name.

use std::collections::{BTreeMap, BTreeSet};

use crate::input::document::{Object, Source, digest};
use crate::model::words::some_of;

/// Each object keeps where it came from. Of two with one name the larger counts, or else the one
/// with the higher digest, so that the order of the input plays no part.
pub struct ByName<T> {
    objects: BTreeMap<String, Version<T>>,
    /// The objects that are given in several versions, with their files.
    pub differing: Vec<String>,
}

struct Version<T> {
    source: Source,
    rank: (Option<u64>, u64),
    value: T,
}

impl<T> Default for ByName<T> {
    fn default() -> Self {
        Self {
            objects: BTreeMap::new(),
            differing: Vec::new(),
        }
    }
}

impl<T: PartialEq> ByName<T> {
    pub fn insert(&mut self, name: String, object: &Object, value: T) {
        self.insert_sized(name, object, None, value);
    }

    pub fn insert_sized(&mut self, name: String, object: &Object, size: Option<u64>, value: T) {
        let rank = (size, digest(object.node.value));
        let known = self.objects.get(&name);
        if let Some(known) = known.filter(|known| known.value != value) {
            let files = BTreeSet::from([&known.source.file, &object.source.file]);
            self.differing
                .push(format!("{} in {}", object.subject, some_of(files)));
        }
        if known.is_none_or(|known| known.rank < rank) {
            let source = object.source.clone();
            self.objects.insert(
                name,
                Version {
                    source,
                    rank,
                    value,
                },
            );
        }
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.objects.get(name).map(|it| &it.value)
    }

    /// In the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&String, &T)> {
        self.objects.iter().map(|(name, it)| (name, &it.value))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.objects.values().map(|it| &it.value)
    }
}
