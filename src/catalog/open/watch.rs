//! Noticing that an open file was written into.

use std::cell::Cell;
use std::fs::{File, Metadata};
use std::path::Path;
use std::time::SystemTime;

use crate::error::{Error, Result};

/// An open file, and how it was when it was opened.
pub struct Watch {
    file: File,
    opened: Stamp,
    status_changed: Cell<StatusTime>,
}

/// Writing into a file changes this. Renaming it or changing its owner does not.
#[derive(PartialEq)]
struct Stamp {
    inode: u64,
    length: u64,
    modified: Option<SystemTime>,
}

/// Seconds and nanoseconds. Anything done to a file moves it, and no program can set it back.
type StatusTime = (i64, i64);

fn stamp(metadata: &Metadata) -> (Stamp, StatusTime) {
    #[cfg(unix)]
    let (inode, status_changed) = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), (metadata.ctime(), metadata.ctime_nsec()))
    };
    #[cfg(not(unix))]
    let (inode, status_changed) = (0, (0, 0));
    let stamp = Stamp {
        inode,
        length: metadata.len(),
        modified: metadata.modified().ok(),
    };
    (stamp, status_changed)
}

impl Watch {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let (opened, status_changed) = stamp(&file.metadata()?);
        Ok(Self {
            file,
            opened,
            status_changed: status_changed.into(),
        })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Whether `path` still names this file, and nothing was written into it.
    pub fn is_still_at(&self, path: &Path) -> bool {
        let now = path.metadata();
        now.is_ok_and(|now| stamp(&now).0 == self.opened)
    }

    /// Usually costs one system call. A file's times cannot tell a rename from a `cp -p` of the same
    /// size and date, so `has_same_content` is asked once after either.
    pub fn check_unchanged(&self, has_same_content: impl FnOnce() -> bool) -> Result<()> {
        let (now, status_changed) = stamp(&self.file.metadata()?);
        let is_untouched = status_changed == self.status_changed.get();
        if now == self.opened && (is_untouched || has_same_content()) {
            self.status_changed.set(status_changed);
            return Ok(());
        }
        let message = "the catalog was overwritten while it was open; open it again, and replace \
                       a catalog by renaming (mv), not by writing into it (cp)";
        Err(Error::failed(message))
    }
}
