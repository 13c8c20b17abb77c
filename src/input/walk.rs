//! The walk over one file: its Kubernetes objects, with lists unpacked, and its other documents.

use std::collections::BTreeSet;

use super::document::{Field, Piece, Tree, syntax};
use crate::error::{Error, Result, bail};
use crate::io::text::Text;
use crate::limits::FILE_OBJECTS;
use crate::request::Subject;

/// Takes the parts of a file in their order.
pub trait Reader {
    fn object(&mut self, object: Object) -> Result<()>;
    fn document(&mut self, document: Document) -> Result<()>;

    /// One EC2 instance of a long list. Only [`walk_records`] yields these.
    fn record(&mut self, _: &Field) -> Result<()> {
        Ok(())
    }

    /// The file's last page of some kind has a `continue` token, so objects are missing.
    fn cut_off(&mut self) -> Result<()>;
}

/// Whatever has a `kind`, and is no list.
pub struct Object<'a> {
    pub node: Field<'a>,
    pub subject: Subject,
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

/// A document that has no `kind`, and is not empty.
pub struct Document {
    pub tree: Tree,
    pub place: Place,
}

/// Where a document stands in its file.
#[derive(Clone, Copy)]
pub struct Place {
    /// From 1.
    pub number: usize,
    has_siblings: bool,
}

impl Place {
    /// The walk does this itself for the errors that a reader returns.
    pub fn blame(self, error: Error) -> Error {
        match self.has_siblings {
            true => error.at(format_args!("document {}", self.number)),
            false => error,
        }
    }
}

/// Walks YAML or JSON.
pub fn walk(text: &str, reader: &mut impl Reader) -> Result<()> {
    let mut walk = Walk::new(reader);
    syntax::parse(text, &mut |piece| walk.piece(piece))?;
    walk.finish()
}

/// As [`walk`], and holds one object of a cluster's dump at a time.
pub fn walk_stream(text: Text, reader: &mut impl Reader) -> Result<()> {
    let mut walk = Walk::new(reader);
    syntax::parse_stream(text, &mut |piece| walk.piece(piece))?;
    walk.finish()
}

/// As [`walk_stream`], and holds one instance of AWS's list at a time too.
pub fn walk_records(text: Text, reader: &mut impl Reader) -> Result<()> {
    let mut walk = Walk::new(reader);
    syntax::parse_stream_records(text, &mut |piece| walk.piece(piece))?;
    walk.finish()
}

struct Walk<'a> {
    reader: &'a mut dyn Reader,
    documents: usize,
    objects: usize,
    /// The kinds whose latest page points to a next one.
    unfinished: BTreeSet<String>,
}

impl<'a> Walk<'a> {
    fn new(reader: &'a mut dyn Reader) -> Self {
        Self {
            reader,
            documents: 0,
            objects: 0,
            unfinished: BTreeSet::new(),
        }
    }

    fn finish(self) -> Result<()> {
        match self.unfinished.is_empty() {
            true => Ok(()),
            false => self.reader.cut_off(),
        }
    }

    fn piece(&mut self, piece: Piece) -> Result<()> {
        match piece {
            Piece::Item { tree, implied_kind } => self.object(Field::of(&tree), &implied_kind),
            Piece::Record { tree } => self.reader.record(&Field::of(&tree)),
            Piece::Document { tree, has_siblings } => {
                self.documents += 1;
                let place = Place {
                    number: self.documents,
                    has_siblings,
                };
                let result = self.document(Document { tree, place });
                result.map_err(|error| place.blame(error))
            }
        }
    }

    fn document(&mut self, document: Document) -> Result<()> {
        let node = Field::of(&document.tree);
        if node.has("kind") {
            return self.object(node, "");
        }
        // Helm's Chart.yaml has an apiVersion too, with its name at the top.
        let is_object = node.has("apiVersion") && !node.has("name");
        if is_object && !super::groups::eksctl::recognises(&node) {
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
        self.reader.document(document)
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
            match token.unwrap_or_default().is_empty() {
                true => self.unfinished.remove(item_kind),
                false => self.unfinished.insert(item_kind.into()),
            };
            return self.objects(&node.get("items")?, item_kind);
        }
        self.count_object()?;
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
        self.reader.object(Object {
            node,
            subject,
            api_group,
        })
    }
}
