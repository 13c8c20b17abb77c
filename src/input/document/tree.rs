//! Building a tree of bounded size from either syntax.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::{self, Write};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::map::Entry;
use serde_json::{Map, Value};

use super::records::{self, InstanceField};
use crate::error::{Error, Result, invalid};
use crate::limits::DOCUMENT_NODES;

pub struct Tree {
    pub value: Value,
    /// Where it stands in its document; empty for a whole one.
    pub path: String,
    pub repeats: Repeats,
}

impl Tree {
    pub fn new(value: Value, path: String) -> Self {
        let repeats = Repeats::default();
        Self {
            value,
            path,
            repeats,
        }
    }
}

/// Equal for equal values, whatever the order of their keys.
pub fn digest(value: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The paths of the keys that a mapping gives twice, with different values. The last one counts,
/// as it does for kubectl.
#[derive(Default)]
pub struct Repeats {
    all: BTreeSet<String>,
    read: RefCell<BTreeSet<String>>,
}

impl Repeats {
    pub fn mark_read(&self, path: &str) {
        if self.all.contains(path) {
            self.read.borrow_mut().insert(path.into());
        }
    }

    /// Those at or below a path.
    pub fn below(&self, path: &str) -> Self {
        let from_path = self.all.range(path.to_string()..);
        let all = from_path
            .take_while(|it| it.starts_with(path))
            .cloned()
            .collect();
        Self {
            all,
            read: RefCell::default(),
        }
    }

    /// Those that were read since the last call.
    pub fn take_read(&self) -> BTreeSet<String> {
        self.read.take()
    }
}

/// What a file hands over at a time.
pub enum Piece {
    Document {
        tree: Tree,
        /// Known to be one of several.
        has_siblings: bool,
    },
    /// An object of a Kubernetes list. The list's own document follows, without it.
    Item { tree: Tree, implied_kind: String },
    /// An EC2 instance of a list. Its document follows, without it.
    Record { tree: Tree },
    /// The same for a volume or an address.
    Extra { tree: Tree },
}

pub type Sink<'a> = &'a mut dyn FnMut(Piece) -> Result<()>;

/// The path of a field. A key is cut short, so that a message stays readable.
pub fn push_key(path: &mut String, key: &str) {
    if !path.is_empty() {
        path.push('.');
    }
    path.push_str(&key[..key.floor_char_boundary(80)]);
}

/// Kubernetes and Terraform keep records of their own under these keys, which make up to half of a
/// document. They are dropped wherever they stand, so a field reads the same
/// in a list as it does alone.
pub const BOOKKEEPING: [&str; 5] = [
    "managedFields",
    "sensitive_values",
    "before_sensitive",
    "after_sensitive",
    "resource_drift",
];

#[derive(Default)]
pub struct Builder<'a> {
    /// Takes the items of a Kubernetes list as they come, so that the list is never held.
    /// Only JSON has one: the YAML parser takes no state.
    sink: Option<Sink<'a>>,
    /// The sink's error, which serde has no room for.
    pub failure: Option<Error>,
    records_found: usize,
    path: String,
    size: usize,
    repeats: BTreeSet<String>,
    document_kind: Option<String>,
}

impl<'a> Builder<'a> {
    pub fn streaming_to(sink: Sink<'a>) -> Self {
        Self {
            sink: Some(sink),
            ..Self::default()
        }
    }

    pub fn finish(self, value: Value) -> Result<Tree> {
        tree(value, self.path, self.size, self.repeats)
    }

    /// Whether this key of a document, an item of its list or its resources starts another object.
    /// The later value would otherwise replace the earlier object, which would vanish.
    fn starts_another_object(&self, key: &str, fields: &Map<String, Value>) -> bool {
        let is_list_of_objects = |earlier: &Value| earlier.get(0).is_some_and(Value::is_object);
        match key {
            "apiVersion" | "kind" => fields.contains_key(key),
            "name" if self.path.contains("odeGroups[") => fields.contains_key(key),
            _ if !self.path.is_empty() => self.path == "Resources" && fields.contains_key(key),
            "Resources" => fields.contains_key(key),
            _ => fields.get(key).is_some_and(is_list_of_objects),
        }
    }

    /// An answer shows a name such as `74e8123` as it is written, and not as a number.
    fn is_yaml_name(&self) -> bool {
        let is_name = |end: &&str| self.path.ends_with(end);
        self.sink.is_none() && ["metadata.name", "metadata.namespace"].iter().any(is_name)
    }

    /// The kind that the items of this list imply, if it may be a list of Kubernetes objects.
    fn streamed_kind(&self) -> Option<String> {
        self.sink.as_ref()?;
        match (self.path.as_str(), &self.document_kind) {
            ("", _) | ("items", None) => Some(String::new()),
            ("items", Some(kind)) => kind.strip_suffix("List").map(String::from),
            _ => None,
        }
    }

    fn is_record(&self, item: &Value) -> bool {
        self.sink.is_some() && records::is_record(&self.path, item)
    }

    /// Gives the sink the item that was just read, and forgets its size.
    fn hand_over<E: de::Error>(
        &mut self,
        item: Value,
        size_before: usize,
        piece: impl FnOnce(Tree) -> Piece,
    ) -> Result<(), E> {
        let size = std::mem::replace(&mut self.size, size_before) - size_before;
        let in_item = |path: &String| path.starts_with(&self.path);
        let repeats = self.repeats.extract_if(.., in_item).collect();
        let tree = tree(item, self.path.clone(), size, repeats);
        let outcome = tree.and_then(|tree| match &mut self.sink {
            Some(sink) => sink(piece(tree)),
            None => Ok(()),
        });
        outcome.map_err(|error| {
            self.failure = Some(error);
            E::custom("an item was refused")
        })
    }
}

pub fn too_many_values() -> Error {
    invalid!(
        "it holds more values than the limit of {DOCUMENT_NODES}; split it, or give a \
         list of Kubernetes objects or of instances as JSON (`kubectl get -o json`), which is \
         read an item at a time"
    )
}

fn tree(value: Value, path: String, size: usize, all: BTreeSet<String>) -> Result<Tree> {
    if size > DOCUMENT_NODES {
        return Err(too_many_values());
    }
    let read = RefCell::default();
    Ok(Tree {
        value,
        path,
        repeats: Repeats { all, read },
    })
}

impl<'de> DeserializeSeed<'de> for &mut Builder<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.size += 1;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i128<E>(self, value: i128) -> Result<Value, E> {
        Ok(value.to_string().into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok(value.to_string().into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_bytes<E>(self, value: &[u8]) -> Result<Value, E> {
        Ok(String::from_utf8_lossy(value).into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let streamed_kind = self.streamed_kind();
        let mut is_streaming = streamed_kind.as_ref().is_some_and(|kind| !kind.is_empty());
        let own_path = self.path.len();
        let mut items = Vec::new();
        for index in 0_usize.. {
            self.path.truncate(own_path);
            write!(self.path, "[{index}]").map_err(de::Error::custom)?;
            let size_before = self.size;
            let records_before = self.records_found;
            let Some(item) = list.next_element_seed(&mut *self)? else {
                break;
            };
            is_streaming |= items.is_empty() && item.get("kind").is_some();
            if let Some(kind) = streamed_kind.as_ref().filter(|_| is_streaming) {
                let implied_kind = kind.clone();
                self.hand_over(item, size_before, |tree| Piece::Item { tree, implied_kind })?;
            } else if self.sink.is_some() && records::is_extra_record(&self.path, &item) {
                self.hand_over(item, size_before, |tree| Piece::Extra { tree })?;
            } else if self.is_record(&item) {
                self.records_found += 1;
                self.hand_over(item, size_before, |tree| Piece::Record { tree })?;
            } else if self.records_found > records_before && item.get("Reservations").is_none() {
                // What stood around records goes with them. A page stays, for its `NextToken`.
                self.size = size_before;
            } else if self.size <= DOCUMENT_NODES {
                items.push(item);
            }
        }
        self.path.truncate(own_path);
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut mapping: A) -> Result<Value, A::Error> {
        let own_path = self.path.len();
        let is_item = self.path.ends_with(']') && !self.path.contains('.');
        let is_outermost = self.path.is_empty() || is_item || self.path == "Resources";
        let is_instance = records::is_listed_instance(&self.path);
        let is_interface = records::is_listed_interface(&self.path);
        let mut fields = Map::new();
        // YAML's `null` is a key like any other.
        while let Some(key) = mapping.next_key::<Option<String>>()? {
            let key = key.unwrap_or_default();
            let is_unread = is_instance && key.parse::<InstanceField>().is_err()
                || is_interface && !records::holds_addresses(&key);
            if is_unread || self.size > DOCUMENT_NODES || BOOKKEEPING.contains(&key.as_str()) {
                mapping.next_value::<IgnoredAny>()?;
                continue;
            }
            if is_outermost && self.starts_another_object(&key, &fields) {
                // The YAML parser adds the line to this kind of error, and not to a custom one.
                let found = format!("a second {key}, so two objects run together");
                let expected = "`---` between documents, or `-` before each item of a list";
                return Err(de::Error::invalid_value(
                    de::Unexpected::Other(&found),
                    &expected,
                ));
            }
            self.size += 1;
            push_key(&mut self.path, &key);
            let value = if self.is_yaml_name() {
                mapping.next_value::<Option<String>>()?.into()
            } else {
                mapping.next_value_seed(&mut *self)?
            };
            if self.path == "kind" {
                self.document_kind = value.as_str().map(String::from);
            }
            match fields.entry(key) {
                Entry::Vacant(entry) => drop(entry.insert(value)),
                Entry::Occupied(mut entry) => {
                    if entry.insert(value) != *entry.get() {
                        self.repeats.insert(self.path.clone());
                    }
                }
            }
            self.path.truncate(own_path);
        }
        Ok(fields.into())
    }
}
