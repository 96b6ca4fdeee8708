//! Reads whole files, and writes them so that a failure leaves the old ones as they were.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Failure, progress};

/// Stands for standard input or output in place of a path.
pub const STANDARD_STREAM: &str = "-";
/// Linux's own limit on a chain of symbolic links.
const MOST_LINKS: usize = 40;

/// What messages call the input at `path`.
pub fn name(path: &Path) -> String {
    if path == Path::new(STANDARD_STREAM) { "<stdin>".into() } else { path.display().to_string() }
}

pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new(STANDARD_STREAM) || path == Path::new("/dev/stdout")
}

pub fn read(path: &Path, most_bytes: u64) -> Result<Vec<u8>, Failure> {
    read_at_most(path, most_bytes)
        .map_err(|cause| Failure::data(format!("cannot read {}: {cause}", name(path))))
}

fn read_at_most(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than the limit of {} GiB", most_bytes >> 30));
    let (reader, size): (Box<dyn Read>, _) = if path == Path::new(STANDARD_STREAM) {
        (Box::new(io::stdin().lock()), 0)
    } else {
        (Box::new(File::open(path)?), fs::metadata(path)?.len())
    };
    if size > most_bytes {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    reader.take(most_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most_bytes { Err(too_large()) } else { Ok(bytes) }
}

pub fn make_folder(folder: &Path) -> Result<(), Failure> {
    fs::create_dir_all(folder)
        .map_err(|cause| Failure::data(format!("cannot make the folder {}: {cause}", folder.display())))
}

/// Replaces no file until every one has been written in full beside its place.
pub fn write(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<(), Failure> {
    let mut staged: Vec<(&Path, PathBuf, TempPath)> = Vec::new();
    let mut streams = Vec::new();
    for (path, contents) in files {
        let (path, contents) = (path.as_ref(), contents.as_ref());
        match destination(path).map_err(cannot_write(path))? {
            Destination::Stream(stream) => streams.push((path, stream, contents)),
            Destination::File(place) if staged.iter().any(|(_, other, _)| *other == place) => {
                return Err(Failure::usage(format!("{} is given for two outputs", path.display())));
            }
            Destination::File(place) => {
                let file = stage(&place, contents).map_err(cannot_write(path))?;
                staged.push((path, place, file));
            }
        }
    }
    for (path, mut stream, contents) in streams {
        match progress::aside(|| stream.write_all(contents).and_then(|()| stream.flush())) {
            // The reader has seen all that it wants.
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {}
            outcome => outcome.map_err(cannot_write(path))?,
        }
    }
    for (path, place, file) in staged {
        file.persist(place).map_err(|failure| cannot_write(path)(failure.error))?;
    }
    Ok(())
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Failure {
    let name = if path == Path::new(STANDARD_STREAM) { Path::new("standard output") } else { path };
    move |cause| Failure::data(format!("cannot write {}: {cause}", name.display()))
}

enum Destination {
    /// A regular file, old or new, at a path with no links in it.
    File(PathBuf),
    /// What cannot be replaced: a device, a pipe, or a file that the shell has opened.
    Stream(Box<dyn Write>),
}

fn destination(path: &Path) -> io::Result<Destination> {
    if is_standard_output(path) {
        return Ok(Destination::Stream(Box::new(io::stdout())));
    }
    let special = fs::metadata(path).is_ok_and(|found| !found.is_file());
    match follow_links(path)? {
        Some(place) if !special => Ok(Destination::File(place)),
        _ => Ok(Destination::Stream(Box::new(File::options().append(true).open(path)?))),
    }
}

/// Where `path` leads, even if nothing is there yet. An open file descriptor is no place.
fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        let folder = folder.canonicalize()?;
        if folder.starts_with("/proc") || folder.starts_with("/dev/fd") {
            return Ok(None);
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(Some(folder.join(name))),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// A temporary file beside `place`, with the permissions that writing straight to it would leave.
fn stage(place: &Path, contents: &[u8]) -> io::Result<TempPath> {
    let old_permissions = match File::options().write(true).open(place) {
        Ok(old) => Some(old.metadata()?.permissions()),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        Err(cause) => return Err(cause),
    };
    let folder = place.parent().unwrap_or(place);
    let mut file =
        tempfile::Builder::new().prefix(".tosaka-").make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = old_permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file_mut().write_all(contents)?;
    // Closed, since there may be more files than a process can hold open.
    Ok(file.into_temp_path())
}
