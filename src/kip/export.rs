//! A KIP export in the format that was asked for.

use std::path::Path;

use super::destination::Destination;
use super::json::to_json;
use super::rows::instance_data;
use super::wrappers::{config_map, go_source};
use crate::catalog::Store;
use crate::error::{Result, Spelling};
use crate::model::note::Note;
use crate::request::Request;

/// How KIP gets its instance data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KipFormat {
    /// The file that KIP's `--instance-data-path` names.
    Json,
    /// That JSON in a Kubernetes ConfigMap.
    ConfigMap {
        /// The ConfigMap's name.
        name: String,
        /// The ConfigMap's namespace.
        namespace: String,
    },
    /// That JSON as the Go file that KIP bakes in.
    Go,
}

/// What `ec2db export kip`, `configmap` or `go` writes.
#[derive(Clone, Debug)]
pub struct KipExport {
    /// The whole file.
    pub text: String,
    /// What the reader should know.
    pub note_details: Vec<Note>,
    catalog_name: String,
}

impl KipExport {
    /// Replaces the file at `path` atomically. The path `-` is standard output.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        Destination::new(path.as_ref(), &self.catalog_name)?.write(&mut self.text.as_bytes())
    }
}

pub fn export(
    store: &Store,
    request: Request,
    format: &KipFormat,
    spelling: Spelling,
) -> Result<KipExport> {
    let (data, mut notes) = instance_data(store, request)?;
    let json = to_json(&data)?;
    let text = match format {
        KipFormat::Json => json,
        KipFormat::ConfigMap { name, namespace } => config_map(name, namespace, &json, &mut notes)?,
        KipFormat::Go => go_source(&json),
    };
    let note_details = Vec::from_iter(notes.into_iter().map(|note| note.spelled(spelling)));
    Ok(KipExport {
        text,
        note_details,
        catalog_name: store.name().into(),
    })
}
