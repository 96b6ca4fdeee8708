//! Reads whole files, and writes them so that a failure leaves the old ones as they were.

use std::collections::{BTreeMap, BTreeSet, btree_map};
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::{ScratchFolder, SourceFile};

use crate::cli::{Failure, progress};

/// Stands for standard input or output in place of a path.
pub const STANDARD_STREAM: &str = "-";
/// Linux's own limit on a chain of symbolic links.
const MOST_LINKS: usize = 40;
/// Other tools take a file of such a name for a binary model, and one that exists is very likely the user's.
const MODEL_EXTENSIONS: [&str; 3] = ["tflite", "onnx", "tosa"];

/// The files that this command reads, at paths with no links in them. No output may replace one.
static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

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

/// Keeps every output of the command from replacing the file at `path`.
pub fn protect(path: &Path) {
    let path = if is_standard_stream(path) { Path::new("/dev/stdin") } else { path };
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).extend(path.canonicalize());
}

pub fn read(path: &Path, most_bytes: u64) -> Result<Vec<u8>, Failure> {
    protect(path);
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
    protect(path);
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

/// Refuses to write to `path` what would be lost there, or mistaken for a binary model.
pub fn check_output(path: &Path) -> Result<(), Failure> {
    check_output_of(path, &[])
}

fn check_output_of(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    // Standard output may be a file too, and a link may lead to one that is yet to be made.
    let given = if is_standard_stream(path) { Path::new("/dev/stdout") } else { path };
    let place = given.canonicalize().ok().or_else(|| follow_links(given).ok().flatten());
    let shown = name(place.as_deref().filter(|_| is_standard_output(path)).unwrap_or(given));
    let is_input = |place: &PathBuf| INPUTS.lock().unwrap_or_else(PoisonError::into_inner).contains(place);
    if place.as_ref().is_some_and(|place| place.is_file() && is_input(place)) {
        let message = format!("{shown} is read by this command, so it is not replaced");
        return Err(Failure::usage(message).with_help("give the output another name"));
    }
    let extensions = [Some(given), place.as_deref()].into_iter().flatten().filter_map(Path::extension);
    let mut known =
        extensions.flat_map(|found| MODEL_EXTENSIONS.iter().filter(move |it| found.eq_ignore_ascii_case(it)));
    let is_tosa = contents.get(4..8) == Some(b"TOSA");
    known.find(|&&extension| !(is_tosa && extension == "tosa")).map_or(Ok(()), |extension| {
        let message = format!("{shown} names a .{extension} model, which this output is not");
        Err(Failure::usage(message).with_help("give it another extension, such as .mlir for a model's text"))
    })
}

/// For a name that the user did not choose: refuses to replace a file that tosaka did not write.
pub fn check_generated(path: &Path) -> Result<(), Failure> {
    let mut start = Vec::new();
    if regular_size(path).is_some() {
        File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).map_err(cannot_read(path))?;
    }
    if start.is_empty() || SourceFile::is_generated(&start) {
        return Ok(());
    }
    let message = format!("{} was not written by tosaka, so it is not replaced", name(path));
    Err(Failure::data(message).with_help("move it away, or give another --name or folder"))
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
    let (mut staging, mut staged, mut streams) = (Staging::default(), BTreeMap::new(), Vec::new());
    for (path, contents) in files {
        let (path, contents) = (path.as_ref(), contents.as_ref());
        check_output_of(path, contents)?;
        match destination(path).map_err(cannot_write(path))? {
            Destination::Stream(stream) => streams.push((path, stream, contents)),
            Destination::File(place) if staged.contains_key(&place) => {
                return Err(Failure::usage(format!("{} is given for two outputs", name(path))));
            }
            Destination::File(place) => {
                let file = staging.write(&place, contents).map_err(cannot_write(path))?;
                staged.insert(place, (path, file));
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
    for (place, (path, file)) in staged {
        fs::rename(file, place).map_err(cannot_write(path))?;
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

/// Files that wait to be renamed, each in a scratch folder beside its place.
#[derive(Default)]
struct Staging(BTreeMap<PathBuf, ScratchFolder>);

impl Staging {
    /// The file gets the permissions that writing straight to `place` would leave.
    fn write(&mut self, place: &Path, contents: &[u8]) -> io::Result<PathBuf> {
        let old_permissions = match File::options().write(true).open(place) {
            Ok(old) => Some(old.metadata()?.permissions()),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(cause),
        };
        let (folder, name) = place.parent().zip(place.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
        let scratch = match self.0.entry(folder.into()) {
            btree_map::Entry::Occupied(known) => known.into_mut(),
            btree_map::Entry::Vacant(entry) => entry.insert(ScratchFolder::new(folder, ".tosaka-")?),
        };
        let path = scratch.path().join(name);
        let mut file = File::create_new(&path)?;
        if let Some(permissions) = old_permissions {
            file.set_permissions(permissions)?;
        }
        file.write_all(contents).map(|()| path)
    }
}
