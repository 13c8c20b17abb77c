//! The walk over one file: its Kubernetes objects, with lists unpacked, and its other documents.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::field::Field;
use super::records::InstanceField;
use super::syntax;
use super::tree::Piece;
use crate::error::{At, Result, bail};
use crate::io::text::Text;
use crate::limits::FILE_OBJECTS;
use crate::request::Subject;

/// Where something stands in the input.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    pub file: Arc<str>,
    /// How many objects and documents come before it, in all files.
    pub position: usize,
}

/// What a file is made of.
pub enum Part<'a> {
    Object(Object<'a>),
    /// A document that has no `kind`, and is not empty.
    Document(Field<'a>, Source),
    /// One EC2 instance of a long list.
    Instance(Record<'a>),
    /// One volume or address of a long list.
    Extra(Field<'a>),
    /// The file's last page of some kind has a `continue` token, so objects are missing.
    CutOff,
}

/// An instance. It gives only the fields that the parser keeps, so none can be skipped by mistake.
pub struct Record<'a>(Field<'a>);

impl<'a> Record<'a> {
    pub fn new(instance: Field<'a>) -> Self {
        Self(instance)
    }

    pub fn get(&self, field: InstanceField) -> Result<Field<'a>> {
        self.0.get(field.into())
    }

    pub fn has(&self, field: InstanceField) -> bool {
        self.0.has(field.into())
    }
}

/// Whatever has a `kind`, and is no list.
pub struct Object<'a> {
    pub node: Field<'a>,
    pub subject: Subject,
    pub source: Source,
    /// `None` for Kubernetes' core group, and where the object states no `apiVersion`.
    pub api_group: Option<String>,
}

impl Object<'_> {
    pub fn kind(&self) -> &str {
        &self.subject.kind
    }

    /// Whether it is in one of these API groups, or names none. Other projects have a Job or a
    /// NodePool of their own.
    pub fn is_in(&self, groups: &[&str]) -> bool {
        let group = self.api_group.as_deref();
        group.is_none_or(|group| groups.contains(&group))
    }
}

/// Hands `take` the parts of YAML or JSON in their order. `next` is the source of the first, and
/// moves on with each.
pub fn walk(text: Text, next: &mut Source, take: &mut dyn FnMut(Part) -> Result<()>) -> Result<()> {
    let mut walk = Walk {
        take,
        first_position: next.position,
        next,
        documents: 0,
        unfinished: BTreeSet::new(),
    };
    syntax::parse(text, &mut |piece| walk.piece(piece))?;
    if walk.unfinished.is_empty() {
        return Ok(());
    }
    (walk.take)(Part::CutOff)
}

struct Walk<'a> {
    take: &'a mut dyn FnMut(Part) -> Result<()>,
    next: &'a mut Source,
    first_position: usize,
    documents: usize,
    /// The kinds whose latest page points to a next one.
    unfinished: BTreeSet<String>,
}

impl Walk<'_> {
    fn piece(&mut self, piece: Piece) -> Result<()> {
        match piece {
            Piece::Item { tree, implied_kind } => self.object(Field::of(&tree), &implied_kind),
            Piece::Record { tree } => (self.take)(Part::Instance(Record::new(Field::of(&tree)))),
            Piece::Extra { tree } => (self.take)(Part::Extra(Field::of(&tree))),
            Piece::Document { tree, has_siblings } => {
                self.documents += 1;
                let result = self.document(Field::of(&tree));
                if has_siblings {
                    return result.at(format_args!("document {}", self.documents));
                }
                result
            }
        }
    }

    fn document(&mut self, node: Field) -> Result<()> {
        if node.has("kind") {
            return self.object(node, "");
        }
        if self.next.file.ends_with("kustomization.yaml") && node.value.is_object() {
            return self.object(node, "Kustomization");
        }
        // Helm's Chart.yaml has an apiVersion too, with its name at the top.
        let api = node.value["apiVersion"].as_str();
        if api.is_some_and(|api| !api.starts_with("eksctl.io")) && !node.has("name") {
            node.reject_typos(&["kind"])?;
            bail!("it has an apiVersion but no kind; add one, such as `kind: Pod`");
        }
        if node.value.is_array() && node.items()?.iter().any(|item| item.has("kind")) {
            return self.objects(&node, "");
        }
        if node.is_empty() {
            return Ok(());
        }
        let source = self.next_source()?;
        (self.take)(Part::Document(node, source))
    }

    fn next_source(&mut self) -> Result<Source> {
        let source = self.next.clone();
        self.next.position += 1;
        if self.next.position - self.first_position > FILE_OBJECTS {
            bail!(
                "it holds more objects than the limit of {FILE_OBJECTS}; split it, such as by \
                 namespace"
            );
        }
        Ok(source)
    }

    fn objects(&mut self, list: &Field, implied_kind: &str) -> Result<()> {
        for item in list.items()? {
            self.object(item, implied_kind)?;
        }
        Ok(())
    }

    /// The items of a `PodList` leave their kind implied.
    fn object(&mut self, node: Field, implied_kind: &str) -> Result<()> {
        let stated_kind = node.get("kind")?.text()?;
        let kind = stated_kind.unwrap_or_else(|| implied_kind.into());
        if kind.is_empty() {
            return Err(node.error("it has no kind; add one, such as `kind: Pod`"));
        }
        if let Some(item_kind) = kind.strip_suffix("List").filter(|_| node.has("items")) {
            let token = node.value["metadata"]["continue"].as_str();
            if token.unwrap_or_default().is_empty() {
                self.unfinished.remove(item_kind);
            } else {
                self.unfinished.insert(item_kind.into());
            }
            return self.objects(&node.get("items")?, item_kind);
        }
        let source = self.next_source()?;
        let metadata = node.get("metadata")?;
        let name = metadata.get("name")?.text()?;
        let subject = Subject {
            kind,
            name: name.or(metadata.get("generateName")?.text()?),
            namespace: metadata.get("namespace")?.text()?,
            sized_by: None,
        };
        let api = node.get("apiVersion")?.text()?.unwrap_or_default();
        let api_group = api.split_once('/').map(|(group, _)| group.into());
        (self.take)(Part::Object(Object {
            node,
            subject,
            source,
            api_group,
        }))
    }
}
