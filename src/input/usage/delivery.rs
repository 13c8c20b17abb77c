//! The folder that AWS delivers a report to. It may keep every version of a month, and only the
//! manifest tells which parts are the current ones.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use crate::error::{At, Result, bail};
use crate::io::files::NamedFile;

/// From a manifest up to the folder of its export, as in `metadata/PERIOD/VERSION/`.
const FOLDERS_UP: usize = 4;

#[derive(Deserialize)]
struct Manifest {
    /// Keys or addresses in S3.
    #[serde(rename = "dataFiles", alias = "reportKeys")]
    parts: Vec<String>,
}

/// The manifests among some files, and the parts that they list.
#[derive(Default)]
pub struct Listed {
    manifests: HashSet<PathBuf>,
    pub parts: Vec<PathBuf>,
    real_parts: HashSet<PathBuf>,
    /// Where other versions of the listed reports may stand.
    folders: HashSet<PathBuf>,
}

impl Listed {
    pub fn among<'a>(files: impl Iterator<Item = &'a NamedFile>) -> Result<Self> {
        let mut manifests = Vec::new();
        for file in files {
            if !file.name().to_lowercase().ends_with("manifest.json") || !file.path.is_file() {
                continue;
            }
            let text = file.open()?.into_string().at(file.name())?;
            if text.contains("\"dataFiles\"") || text.contains("\"reportKeys\"") {
                let manifest = serde_json::from_str(&text).map_err(std::io::Error::from);
                let manifest: Manifest = manifest.at(file.name())?;
                manifests.push((file, manifest));
            }
        }
        let mut listed = Self::default();
        let paths = manifests.iter().map(|(file, _)| file.path.clone());
        listed.manifests.extend(paths);
        for (file, manifest) in manifests {
            if listed.is_of_one_version(&file.path) {
                continue;
            }
            let own_folder = file.path.canonicalize()?.with_file_name("");
            for key in manifest.parts {
                let part = find_part(&file.path, &key).at(file.name())?;
                let real_part = part.canonicalize()?;
                // Data Exports keeps the versions of a month side by side, away from the manifest.
                let of_month = real_part.ancestors().nth(2);
                let of_month = of_month.filter(|_| !real_part.starts_with(&own_folder));
                listed
                    .folders
                    .insert(of_month.unwrap_or(&own_folder).into());
                if listed.real_parts.insert(real_part) {
                    listed.parts.push(part);
                }
            }
        }
        Ok(listed)
    }

    /// Each version has a manifest too, in a folder below that of the current one.
    fn is_of_one_version(&self, manifest: &Path) -> bool {
        let above = manifest.ancestors().nth(2).zip(manifest.file_name());
        above.is_some_and(|(folder, name)| self.manifests.contains(&folder.join(name)))
    }

    /// Whether a report there would be in a manifest, were it current.
    pub fn governs(&self, path: &Path) -> bool {
        let is_within = |path: PathBuf| path.ancestors().any(|it| self.folders.contains(it));
        path.canonicalize().is_ok_and(is_within)
    }

    /// Whether the file is a manifest, or one of the parts.
    pub fn has(&self, path: &Path) -> bool {
        let is_part = |path: PathBuf| self.real_parts.contains(&path);
        self.manifests.contains(path) || path.canonicalize().is_ok_and(is_part)
    }
}

/// Users copy any level of the bucket, so the longest end of the key that exists near the manifest
/// is the part. They may also have unpacked it.
fn find_part(manifest: &Path, key: &str) -> Result<PathBuf> {
    let names = Path::new(key).components();
    let names = Vec::from_iter(names.filter(|it| matches!(it, Component::Normal(_))));
    let folder = manifest.parent().unwrap_or(manifest);
    for first in 0..names.len() {
        let end = PathBuf::from_iter(&names[first..]);
        // A bare name higher up may be another month's part.
        let most_up = if first + 1 == names.len() {
            0
        } else {
            FOLDERS_UP
        };
        for up in 0..=most_up {
            let path = folder.join("../".repeat(up)).join(&end);
            let is_packed = path.extension().is_some_and(|it| it == "gz" || it == "zip");
            let unpacked = is_packed.then(|| path.with_extension(""));
            if let Some(found) = unpacked.into_iter().chain([path]).find(|it| it.is_file()) {
                return Ok(found);
            }
        }
    }
    bail!("it lists {key}, which is missing; copy the report's folder again, with all its parts")
}
