//! Replacing a file so that readers see the old one or the new one, and writers take turns.

use std::fs::{self, File, Metadata, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{Result, bail};

/// Linux follows this many symbolic links.
const LINKS_FOLLOWED: usize = 40;

/// A draft beside its target. Dropping it leaves the target as it was.
pub struct Replacement {
    target: PathBuf,
    /// Their names are fixed, so each writer clears what a killed one left.
    drafts: [PathBuf; 2],
    current: usize,
    file: File,
    lock: File,
}

impl Replacement {
    pub fn begin(path: &Path, waiting: &dyn Fn()) -> Result<Self> {
        let target = follow_links(path)?;
        let (Some(folder), Some(name)) = (target.parent(), target.file_name()) else {
            bail!("this is not a file name");
        };
        if target.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            bail!("this is not a regular file");
        }
        fs::create_dir_all(folder)?;
        let beside = |suffix: &str| folder.join(format!(".{}.{suffix}", name.display()));
        // Locking the folder leaves no file behind. Windows and NFS need one.
        let lock = match File::open(folder).and_then(|folder| lock(folder, waiting)) {
            Ok(lock) => lock,
            Err(_) => lock(open_lock_file(&beside("lock"))?, waiting)?,
        };
        let drafts = [beside("draft"), beside("final")];
        for leftover in &drafts {
            remove_if_present(leftover)?;
        }
        let file = create_draft(&drafts[0], &target)?;
        Ok(Self {
            target,
            drafts,
            current: 0,
            file,
            lock,
        })
    }

    /// The file that will be replaced, which is no link.
    pub fn target(&self) -> &Path {
        &self.target
    }

    pub fn draft_path(&self) -> &Path {
        &self.drafts[self.current]
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Starts a second, empty draft, which is then the one to be committed.
    pub fn next_draft(&mut self) -> Result<&Path> {
        self.file = create_draft(&self.drafts[1], &self.target)?;
        self.current = 1;
        Ok(self.draft_path())
    }

    pub fn commit(self) -> Result<()> {
        if let Ok(old) = self.target.metadata() {
            keep_owner(&self.file, &old);
            self.file.set_permissions(old.permissions())?;
        }
        self.file.sync_all()?;
        fs::rename(self.draft_path(), &self.target)?;
        // The rename has happened; failing to sync the folder must not report otherwise.
        self.lock.sync_all().ok();
        Ok(())
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        for draft in &self.drafts {
            // Whatever stays is cleared by the next writer.
            remove_if_present(draft).ok();
        }
    }
}

/// The file that a link names is what changes, even if it does not exist yet.
fn follow_links(path: &Path) -> Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..LINKS_FOLLOWED {
        match fs::read_link(&path) {
            Ok(named) => path.set_file_name(named),
            Err(_) => return Ok(path),
        }
    }
    bail!("this symbolic link leads in a circle")
}

/// The draft of a private file is private from the start.
#[cfg_attr(not(unix), expect(unused_variables))]
fn create_draft(path: &Path, target: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    if let Ok(old) = target.metadata() {
        use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
        options.mode(old.mode() & 0o666 | 0o600);
    }
    options.write(true).create_new(true).open(path)
}

/// Only root may give a file away, and others only to a group of theirs. Each is kept if it can be.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    fchown(file, None, Some(old.gid())).ok();
    fchown(file, Some(old.uid()), None).ok();
}

#[cfg(not(unix))]
fn keep_owner(_file: &File, _old: &Metadata) {}

/// Windows refuses to lock a file that is open for appending only.
fn open_lock_file(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    options.open(path)
}

fn lock(file: File, waiting: &dyn Fn()) -> io::Result<File> {
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            waiting();
            file.lock()?;
        }
        Err(TryLockError::Error(error)) => return Err(error),
    }
    Ok(file)
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}
