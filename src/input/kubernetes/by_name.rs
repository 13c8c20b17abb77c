//! The objects of one kind, for a kind that others refer to by name.

use std::collections::{BTreeMap, BTreeSet};

use crate::input::document::{Object, Source};
use crate::model::words::some_of;

/// Each object keeps where it came from. Of two with one name the last counts, as it would with
/// `kubectl apply`.
pub struct ByName<T> {
    objects: BTreeMap<String, (Source, T)>,
    /// The objects that are given in several versions, with their files.
    pub differing: Vec<String>,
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
        if let Some((source, _)) = self.objects.get(&name).filter(|(_, known)| *known != value) {
            let (subject, files) = (&object.subject, [&source.file, &object.source.file]);
            self.differing
                .push(format!("{subject} in {}", some_of(BTreeSet::from(files))));
        }
        self.objects.insert(name, (object.source.clone(), value));
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.objects.get(name).map(|(_, value)| value)
    }

    /// In the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&String, &T)> {
        self.objects.iter().map(|(name, (_, value))| (name, value))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.objects.values().map(|(_, value)| value)
    }
}
