//! Reads whole files, and writes them so that a failure leaves the old ones as they were.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use tempfile::TempPath;

use crate::{Failure, progress};

/// Stands for standard input or output in place of a path.
pub const STANDARD_STREAM: &str = "-";
/// Linux's own limit on a chain of symbolic links.
const MOST_LINKS: usize = 40;

/// What messages call the input at `path`. It takes one line, and holds no command to a terminal.
pub fn name(path: &Path) -> String {
    if is_standard_stream(path) {
        return "<stdin>".into();
    }
    let spell = |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.into() };
    path.to_string_lossy().chars().map(spell).collect()
}

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new(STANDARD_STREAM)
}

pub fn is_standard_output(path: &Path) -> bool {
    is_standard_stream(path) || path == Path::new("/dev/stdout")
}

pub fn read(path: &Path, most_bytes: u64) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let outcome = match regular_size(path) {
        Some(size) if size > most_bytes => Err(too_large(most_bytes)),
        Some(_) => fs::read(path),
        None => copy_stream(path, &mut bytes, most_bytes).map(|()| bytes),
    };
    outcome.map_err(cannot_read(path))
}

/// For contents that are read more than once. Those of a pipe are kept in a temporary file.
pub fn seekable(path: &Path, most_piped_bytes: u64) -> Result<File, Failure> {
    let copied = || {
        let mut copy = tempfile::tempfile()?;
        copy_stream(path, &mut copy, most_piped_bytes)?;
        copy.rewind().map(|()| copy)
    };
    if regular_size(path).is_some() { File::open(path) } else { copied() }.map_err(cannot_read(path))
}

pub fn cannot_read(path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |cause| Failure::data(format!("cannot read {}: {cause}", name(path)))
}

fn regular_size(path: &Path) -> Option<u64> {
    let found = fs::metadata(path).ok().filter(|found| found.is_file() && !is_standard_stream(path))?;
    Some(found.len())
}

fn copy_stream(path: &Path, to: &mut impl Write, most_bytes: u64) -> io::Result<()> {
    static HAS_READ_STANDARD_INPUT: AtomicBool = AtomicBool::new(false);
    if is_standard_stream(path) && HAS_READ_STANDARD_INPUT.swap(true, Ordering::Relaxed) {
        return Err(io::Error::other("only one file can be given as -"));
    }
    progress::waiting(|| {
        let stream: Box<dyn Read> =
            if is_standard_stream(path) { Box::new(io::stdin().lock()) } else { Box::new(File::open(path)?) };
        let copied = io::copy(&mut stream.take(most_bytes + 1), to)?;
        if copied > most_bytes { Err(too_large(most_bytes)) } else { Ok(()) }
    })
}

fn too_large(most_bytes: u64) -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} GiB", most_bytes >> 30))
}

/// Refuses to make a folder named `-` for someone who meant standard output.
pub fn check_folder(flag: &str, folder: &Path) -> Result<(), Failure> {
    if is_standard_output(folder) {
        return Err(Failure::usage(format!("{flag} takes a folder, so it cannot be standard output")));
    }
    Ok(())
}

pub fn make_folder(folder: &Path) -> Result<(), Failure> {
    fs::create_dir_all(folder)
        .map_err(|cause| Failure::data(format!("cannot make the folder {}: {cause}", name(folder))))
}

/// Prints `summary` as one more output, so that a failure to print it also leaves the old files.
pub fn write_with_summary(
    files: &[(impl AsRef<Path>, impl AsRef<[u8]>)],
    summary: &str,
) -> Result<(), Failure> {
    let line = format!("{summary}\n");
    let files = files.iter().map(|(path, contents)| (path.as_ref(), contents.as_ref()));
    write(&files.chain([(Path::new(STANDARD_STREAM), line.as_bytes())]).collect::<Vec<_>>())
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
                return Err(Failure::usage(format!("{} is given for two outputs", name(path))));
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
    let name = if is_standard_stream(path) { "standard output".into() } else { name(path) };
    move |cause| Failure::data(format!("cannot write {name}: {cause}"))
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
