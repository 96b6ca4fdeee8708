//! Keeps built programs from one run to the next.
//!
//! Each process works in a folder of its own, and shares programs with the cache by hard links. An entry
//! therefore appears whole or not at all, and evicting it takes nothing from a process that is using it.
//! An entry's name holds the hash of its contents, so a damaged one is built again.
//! The cache only saves time, so its failures are not errors.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};

use crate::ScratchFolder;

/// Beyond this, the least recently used programs are removed.
const MOST_BYTES: u64 = 512 << 20;
/// Far longer than it takes to make a workspace and lock it.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);
/// A disk with less free space than this is full: the smallest model's files need about as much.
const LEAST_FREE_BYTES: u64 = 1 << 20;
const LOCK: &str = "in-use.lock";
/// Only what is named so is ever removed, since the caller may have other things in the folder.
const WORKSPACE_PREFIX: &str = "tosaka-";
const ENTRY_SUFFIX: &str = ".build";

/// A folder to build and run one program in.
#[derive(Debug)]
pub(super) struct Workspace {
    _lock: Option<File>,
    pub scratch: ScratchFolder,
    cache: Option<PathBuf>,
}

impl Workspace {
    pub fn new(cache: Option<&Path>) -> io::Result<Self> {
        match cache.and_then(|cache| Self::in_cache(cache.join("builds")).ok()) {
            Some(workspace) => Ok(workspace),
            None => Ok(Self {
                _lock: None,
                scratch: ScratchFolder::new(&std::env::temp_dir(), WORKSPACE_PREFIX)?,
                cache: None,
            }),
        }
    }

    fn in_cache(cache: PathBuf) -> io::Result<Self> {
        private::create(&cache)?;
        let scratch = ScratchFolder::new(&cache, WORKSPACE_PREFIX)?;
        private::check(&cache, scratch.path())?;
        let mut lock = File::create(scratch.path().join(LOCK))?;
        lock.lock()?;
        // Writing is the only test of free space that also respects quotas.
        io::copy(&mut io::repeat(0).take(LEAST_FREE_BYTES), &mut lock)?;
        lock.set_len(0)?;
        Ok(Self { _lock: Some(lock), scratch, cache: Some(cache) })
    }

    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    pub fn program(&self) -> PathBuf {
        self.folder().join(format!("run-model{}", std::env::consts::EXE_SUFFIX))
    }

    /// Puts the cached program in place, if there is a sound one.
    pub fn restore(&self, key: &str) -> bool {
        let Some(Ok(entries)) = self.cache.as_ref().map(fs::read_dir) else { return false };
        let prefix = format!("{key}-");
        let mut candidates = entries
            .flatten()
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()));
        candidates.any(|entry| self.link(&entry.path(), key).is_ok())
    }

    /// The link is what gets checked, as no other process can take that away.
    fn link(&self, entry: &Path, key: &str) -> io::Result<()> {
        let program = self.program();
        fs::hard_link(entry, &program)?;
        let name = private::make_runnable(&program).and_then(|()| entry_name(key, &program));
        if !name.is_ok_and(|name| entry.ends_with(name)) {
            _ = fs::remove_file(entry);
            _ = fs::remove_file(program);
            return Err(io::ErrorKind::InvalidData.into());
        }
        _ = File::open(program).and_then(|program| program.set_modified(SystemTime::now()));
        Ok(())
    }

    pub fn save(&self, key: &str) {
        let Some(cache) = &self.cache else { return };
        let program = self.program();
        _ = entry_name(key, &program).and_then(|name| fs::hard_link(&program, cache.join(name)));
        _ = evict(cache, MOST_BYTES);
    }
}

fn entry_name(key: &str, program: &Path) -> io::Result<String> {
    let mut hash = Sha256::new();
    io::copy(&mut File::open(program)?, &mut hash)?;
    Ok(format!("{key}-{:x}{ENTRY_SUFFIX}", hash.finalize()))
}

/// Removes the oldest programs beyond `most_bytes`, and what a crash of the machine left behind.
fn evict(cache: &Path, most_bytes: u64) -> io::Result<()> {
    let mut programs = Vec::new();
    for entry in fs::read_dir(cache)?.flatten() {
        let (Ok(metadata), Ok(name)) = (entry.metadata(), entry.file_name().into_string()) else { continue };
        let age = metadata.modified()?.elapsed().unwrap_or_default();
        if name.ends_with(ENTRY_SUFFIX) {
            // One that can never fit goes first, and so does not drive out the others.
            programs.push((metadata.len() > most_bytes, age, metadata.len(), entry.path()));
        } else if name.starts_with(WORKSPACE_PREFIX) && age > ABANDONED_AFTER && is_abandoned(&entry.path()) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
    programs.sort();
    let mut total = 0;
    for (_, _, bytes, path) in programs {
        total += bytes;
        if total > most_bytes {
            _ = fs::remove_file(path);
        }
    }
    Ok(())
}

fn is_abandoned(workspace: &Path) -> bool {
    File::options().write(true).open(workspace.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok())
}

/// Folders that no other user can read weights from or plant a program in.
#[cfg(unix)]
mod private {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};

    use super::*;

    const OWNER_ONLY: u32 = 0o700;
    const WRITABLE_BY_ALL: u32 = 0o002;
    /// As on `/tmp`: only an entry's owner may rename it.
    const STICKY: u32 = 0o1000;
    const ROOT: u32 = 0;

    pub fn create(folder: &Path) -> io::Result<()> {
        fs::DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(folder)
    }

    /// Fails unless `folder` is closed to others, has the same owner as `ours`, and is not for others to replace.
    pub fn check(folder: &Path, ours: &Path) -> io::Result<()> {
        let (user, parent) = (fs::metadata(ours)?.uid(), fs::metadata(folder.parent().unwrap_or(folder))?);
        let folder = fs::metadata(folder)?;
        let is_closed = folder.uid() == user && folder.mode() & 0o077 == 0;
        let stays = [user, ROOT].contains(&parent.uid())
            && parent.mode() & (WRITABLE_BY_ALL | STICKY) != WRITABLE_BY_ALL;
        if is_closed && stays { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }

    /// A cache that has been through an archive may have lost its permissions.
    pub fn make_runnable(program: &Path) -> io::Result<()> {
        fs::set_permissions(program, fs::Permissions::from_mode(OWNER_ONLY))
    }
}

/// Elsewhere a user's own folders are private already.
#[cfg(not(unix))]
mod private {
    use super::*;

    pub fn create(folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)
    }

    pub fn check(_folder: &Path, _ours: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn make_runnable(_program: &Path) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn saved(root: &Path, key: &str, hours_ago: u32) -> Workspace {
        let workspace = Workspace::new(Some(root)).unwrap();
        fs::write(workspace.program(), [0; 100]).unwrap();
        let then = SystemTime::now() - Duration::from_secs(3600) * hours_ago;
        File::open(workspace.program()).unwrap().set_modified(then).unwrap();
        workspace.save(key);
        workspace
    }

    fn restores(root: &Path, key: &str) -> bool {
        Workspace::new(Some(root)).unwrap().restore(key)
    }

    #[test]
    fn evicts_the_least_recently_used_without_harming_its_user() {
        let root = tempfile::tempdir().unwrap();
        let [_, unused, _] =
            [("used", 3), ("unused", 2), ("new", 1)].map(|(key, age)| saved(root.path(), key, age));
        assert!(restores(root.path(), "used"));
        evict(&root.path().join("builds"), 250).unwrap();
        assert_eq!(["used", "unused", "new"].map(|key| restores(root.path(), key)), [true, false, true]);
        assert!(unused.program().exists());
    }

    #[test]
    fn a_program_that_can_never_fit_spares_the_others() {
        let root = tempfile::tempdir().unwrap();
        saved(root.path(), "small", 1);
        let large = Workspace::new(Some(root.path())).unwrap();
        fs::write(large.program(), [0; 300]).unwrap();
        large.save("large");
        evict(&root.path().join("builds"), 250).unwrap();
        assert_eq!(["small", "large"].map(|key| restores(root.path(), key)), [true, false]);
    }

    #[cfg(unix)]
    #[test]
    fn removes_only_its_own_workspaces_that_nobody_holds() {
        let root = tempfile::tempdir().unwrap();
        let (cache, held) = (root.path().join("builds"), saved(root.path(), "key", 0));
        let folders = [held.folder().into(), cache.join("tosaka-killed"), cache.join("tosaka-notes")];
        for folder in &folders[1..] {
            fs::create_dir(folder).unwrap();
        }
        fs::write(folders[1].join(LOCK), "").unwrap();
        fs::write(cache.join("notes.txt"), "mine").unwrap();
        for folder in &folders {
            File::open(folder).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        evict(&cache, 0).unwrap();
        assert_eq!(folders.map(|folder| folder.exists()), [true, false, true]);
        assert!(cache.join("notes.txt").exists());
    }

    #[cfg(unix)]
    #[test]
    fn passes_over_a_cache_that_others_can_read_or_replace() {
        use std::os::unix::fs::PermissionsExt;
        for (folder, mode, is_used) in
            [("builds", 0o777, false), ("builds", 0o750, false), ("", 0o777, false), ("", 0o1777, true)]
        {
            let root = tempfile::tempdir().unwrap();
            saved(root.path(), "key", 0);
            fs::set_permissions(root.path().join(folder), fs::Permissions::from_mode(mode)).unwrap();
            assert_eq!(restores(root.path(), "key"), is_used, "{folder} {mode:o}");
        }
    }
}
