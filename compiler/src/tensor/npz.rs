//! NumPy's `.npz` format: a ZIP archive of `.npy` files.

use std::fmt::Display;
use std::io::{self, Read, Write};

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive, ZipFileHeaderRecord};

use crate::{Error, ErrorKind, Result, Tensor};

/// What the arrays of one archive may add up to.
const MOST_BYTES: u64 = 4 << 30;

impl Tensor {
    /// Reads the contents of a `.npz` file, compressed or not: its arrays in order, each with its name.
    pub fn from_npz(file: &[u8]) -> Result<Vec<(String, Self)>> {
        let archive = ZipArchive::from_slice(file).map_err(damaged)?;
        let members = archive.entries().collect::<Result<Vec<_>, _>>().map_err(damaged)?;
        let total = members.iter().map(|member| member.uncompressed_size_hint()).fold(0, u64::saturating_add);
        if total > MOST_BYTES {
            let message = format!("the arrays unpack to more than the limit of {} GiB", MOST_BYTES >> 30);
            return Err(Error::new(ErrorKind::Data, message));
        }

        let mut arrays = Vec::new();
        for member in members {
            let Some(path) = array_path(&member) else { continue };
            let (entry, mut bytes) = (archive.get_entry(member.wayfinder()).map_err(damaged)?, Vec::new());
            unpack(&member, entry.data(), &mut bytes)?;
            arrays
                .push((array_name(&path), Self::from_npy(&bytes).map_err(|error| in_member(&path, &error))?));
        }
        Ok(arrays)
    }
}

/// Archivers add folders, and macOS a folder of metadata.
pub(crate) fn array_path(member: &ZipFileHeaderRecord) -> Option<String> {
    let path = String::from_utf8_lossy(member.file_path().as_ref()).into_owned();
    (!member.is_dir() && !path.starts_with("__MACOSX/")).then_some(path)
}

pub(crate) fn array_name(path: &str) -> String {
    path.strip_suffix(".npy").unwrap_or(path).to_owned()
}

pub(crate) fn in_member(path: &str, error: &Error) -> Error {
    Error::new(ErrorKind::Data, format!("{path:?}: {}", error.diagnostics()[0].message))
}

/// Writes no more than the size that the archive states, and checks that and the checksum.
pub(crate) fn unpack(member: &ZipFileHeaderRecord, packed: impl Read, to: &mut impl Write) -> Result<()> {
    let (path, size) = (array_path(member).unwrap_or_default(), member.uncompressed_size_hint());
    let reader: Box<dyn Read> = match member.compression_method() {
        CompressionMethod::STORE => Box::new(packed),
        CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(packed)),
        _ => {
            return Err(damaged(format!(
                "{path:?} is neither stored nor deflated; save it with numpy.savez"
            )));
        }
    };
    let mut reader = CrcReader::new(reader.take(size.saturating_add(1)));
    match io::copy(&mut reader, to) {
        Ok(copied) if copied == size && reader.crc().sum() == member.crc32() => Ok(()),
        Err(cause) if cause.raw_os_error().is_some() => Err(damaged(cause)),
        _ => Err(damaged(format!("{path:?} is damaged"))),
    }
}

pub(crate) fn damaged(cause: impl Display) -> Error {
    Error::new(ErrorKind::Data, format!("cannot unpack the .npz file: {cause}"))
}
