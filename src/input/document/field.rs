//! A place in a document: a value, with the path that a message names it by.

use std::fmt::Display;

use serde_json::Value;

use super::tree::{BOOKKEEPING, Repeats, Tree, push_key};
use crate::error::{Error, Result, invalid};
use crate::input::notes::{NotApplied, REPEATED_KEY};
use crate::limits::LIST_LENGTH;
use crate::model::note::Note;
use crate::model::words::{closest, fold_alike, quoted, some_of, unknown};

/// Null stands for a field that is absent, and reads as an empty list or mapping.
#[derive(Clone)]
pub struct Field<'a> {
    pub value: &'a Value,
    pub path: String,
    repeats: Option<&'a Repeats>,
}

impl<'a> Field<'a> {
    pub fn of(tree: &'a Tree) -> Self {
        Self {
            value: &tree.value,
            path: tree.path.clone(),
            repeats: Some(&tree.repeats),
        }
    }

    pub fn absent() -> Self {
        Self {
            value: &Value::Null,
            path: String::new(),
            repeats: None,
        }
    }

    /// The same place, holding what its value stands for.
    pub fn with_value(&self, value: &'a Value) -> Self {
        Self {
            value,
            ..self.clone()
        }
    }

    fn child(&self, key: &str, value: Option<&'a Value>) -> Self {
        let mut child = self.with_value(value.unwrap_or(&Value::Null));
        push_key(&mut child.path, key);
        child
    }

    /// Records that the answer depends on this field. Asking for it by name does so too.
    pub fn mark_read(self) -> Self {
        if let Some(repeats) = self.repeats {
            repeats.mark_read(&self.path);
        }
        self
    }

    /// A tree of its own for this place, holding what its value stands for.
    pub fn detach(&self, value: Value) -> Tree {
        let mut tree = Tree::new(value, self.path.clone());
        tree.repeats = self
            .repeats
            .map(|it| it.below(&self.path))
            .unwrap_or_default();
        tree
    }

    /// A note for each repeated key of the document that was read since the last call.
    pub fn repeated_keys(&self) -> Vec<Note> {
        let paths = self.repeats.into_iter().flat_map(Repeats::take_read);
        let note = |path: String| {
            let message = format!("{path} is given more than once; the last one counts");
            REPEATED_KEY.note(message).about([path])
        };
        paths.map(note).collect()
    }

    /// A note for each of these fields that is set.
    pub fn not_applied(&self, fields: &[(&str, NotApplied)]) -> Result<Vec<Note>> {
        let mut notes = Vec::new();
        for (key, reason) in fields {
            let field = self.get(key)?;
            if !field.is_empty() && *field.value != Value::Bool(false) {
                notes.push(reason.note(key));
            }
        }
        Ok(notes)
    }

    pub fn has(&self, key: &str) -> bool {
        self.value.get(key).is_some()
    }

    pub fn is_absent(&self) -> bool {
        self.value.is_null()
    }

    pub fn is_empty(&self) -> bool {
        match self.value {
            Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            Value::Object(fields) => fields.values().all(Value::is_null),
            Value::Bool(_) | Value::Number(_) => false,
        }
    }

    pub fn get(&self, key: &str) -> Result<Self> {
        debug_assert!(!BOOKKEEPING.contains(&key), "the parser drops {key}");
        match self.value {
            Value::Null | Value::Object(_) => Ok(self.child(key, self.value.get(key)).mark_read()),
            _ => Err(self.expected("a mapping")),
        }
    }

    /// As `get`, whatever the key's case and punctuation, and absent where this is no mapping.
    pub fn find(&self, key: &str) -> Self {
        self.try_find(key).unwrap_or_else(|| self.child(key, None))
    }

    /// As `find`, where the key is there.
    pub fn try_find(&self, key: &str) -> Option<Self> {
        let mut fields = self.value.as_object()?.iter();
        let (key, value) = fields.find(|(own, _)| fold_alike(own, key))?;
        Some(self.child(key, Some(value)).mark_read())
    }

    /// The value, if it is text and not empty.
    pub fn as_word(&self) -> Option<&'a str> {
        self.value.as_str().filter(|text| !text.is_empty())
    }

    /// Terraform wraps each block in a list of one.
    pub fn block(self) -> Self {
        match self.value.as_array().map(Vec::as_slice) {
            Some([]) => Self {
                value: &Value::Null,
                ..self
            },
            Some([value]) => Self { value, ..self },
            _ => self,
        }
    }

    pub fn fields(&self) -> Result<Vec<(&'a str, Self)>> {
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Object(fields) => Ok(fields
                .iter()
                .map(|(key, value)| (key.as_str(), self.child(key, Some(value))))
                .collect()),
            _ => Err(self.expected("a mapping")),
        }
    }

    pub fn items(&self) -> Result<Vec<Self>> {
        let item = |(index, value)| Self {
            value,
            path: format!("{}[{index}]", self.path),
            repeats: self.repeats,
        };
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => Ok(items.iter().enumerate().map(item).collect()),
            _ => Err(self.expected("a list")),
        }
    }

    /// As `items`, for a list that goes into one request.
    pub fn list(&self) -> Result<Vec<Self>> {
        match self.value.as_array() {
            Some(items) if items.len() > LIST_LENGTH => Err(self.error(format_args!(
                "it has more values than the limit of {LIST_LENGTH}; shorten it"
            ))),
            _ => self.items(),
        }
    }

    /// Any scalar, as text: people leave `4` and `true` unquoted.
    pub fn text(&self) -> Result<Option<String>> {
        match self.value {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.clone())),
            Value::Bool(_) | Value::Number(_) => Ok(Some(self.value.to_string())),
            _ => Err(self.expected("a single value")),
        }
    }

    pub fn texts(&self) -> Result<Vec<String>> {
        self.list()?
            .iter()
            .filter_map(|item| item.text().transpose())
            .collect()
    }

    pub fn parse<T>(&self, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        self.text()?
            .map(|text| self.blame(parse(&text)))
            .transpose()
    }

    pub fn flag(&self) -> Result<bool> {
        let flag = self.parse(|text| match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(true),
            "false" | "no" | "off" => Ok(false),
            _ => Err(invalid!("{} is not true or false", quoted(text))),
        });
        Ok(flag?.unwrap_or(false))
    }

    fn keys(&self) -> Result<impl Iterator<Item = &'a str>> {
        if !self.is_absent() && !self.value.is_object() {
            return Err(self.expected("a mapping"));
        }
        let fields = self.value.as_object().into_iter().flatten();
        Ok(fields.map(|(key, _)| key.as_str()))
    }

    /// For a mapping that decides the answer: any other key is an error.
    pub fn allow_only(&self, known: &[&str]) -> Result<()> {
        match self.keys()?.find(|key| !known.contains(key)) {
            Some(key) => self.blame(Err(unknown("field", key, known.iter().copied()))),
            None => Ok(()),
        }
    }

    /// For a mapping that gains fields with each release: only a near miss of a known key is an
    /// error.
    pub fn reject_typos(&self, known: &[&str]) -> Result<()> {
        for key in self.keys()?.filter(|key| !known.contains(key)) {
            // This runs for every key of every pod, and most are told apart by their length.
            let is_near = |word: &&str| word.len().abs_diff(key.len()) <= 3;
            if closest(key, known.iter().copied().filter(is_near)).is_some() {
                return self.blame(Err(unknown("field", key, known.iter().copied())));
            }
        }
        Ok(())
    }

    pub fn blame<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| {
            if self.path.is_empty() {
                error
            } else {
                error.at(&self.path)
            }
        })
    }

    pub fn error(&self, message: impl Display) -> Error {
        if self.path.is_empty() {
            invalid!("{message}")
        } else {
            invalid!("{}: {message}", self.path)
        }
    }

    fn expected(&self, what: &str) -> Error {
        self.error(format_args!("expected {what}, found {}", self.outline()))
    }

    pub fn outline(&self) -> String {
        match self.value {
            Value::Object(fields) if fields.is_empty() => "an empty mapping".into(),
            Value::Object(fields) => format!(
                "a mapping of {}",
                some_of(fields.keys().map(|key| quoted(key)))
            ),
            Value::Array(_) => "a list".into(),
            Value::String(text) => format!("the text {}", quoted(text)),
            other => other.to_string(),
        }
    }
}
