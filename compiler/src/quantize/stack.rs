//! Arrays that stay in their files, and are read a row at a time.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use rawzip::{RECOMMENDED_BUFFER_SIZE, ZipArchive};

use crate::tensor::npy::Header;
use crate::tensor::npz::{array_name, array_path, damaged, in_member, unpack};
use crate::{Error, ErrorKind, Result, Tensor, TensorType};

/// Far more than NumPy writes.
const MOST_HEADER_BYTES: u64 = 1 << 20;
/// Each needs a file of its own.
const MOST_ARRAYS: usize = 256;
/// In Fortran order a row is spread over the whole file, so each pass through it gathers up to so many bytes of rows.
const GATHERED_BYTES: usize = 32 << 20;

/// An array of any size in a `.npy` or `.npz` file, from which [`Samples`](crate::Samples) can take one row at a time.
#[derive(Debug)]
pub struct Stack {
    name: Option<String>,
    file: File,
    header: Header,
    /// Of the elements.
    start: u64,
    /// Some rows of an array in Fortran order, and their bytes in that order.
    gathered: (Range<usize>, Vec<u8>),
}

impl Stack {
    /// The array of a `.npy` file, or those of a `.npz` file, which are unpacked into temporary files.
    pub fn open(mut file: File) -> Result<Vec<Self>> {
        let mut magic = [0; 2];
        if file.read_exact(&mut magic).is_err() || magic != *b"PK" {
            return Ok(vec![Self::of_npy(file, None)?]);
        }
        let (mut buffer, mut stacks) = (vec![0; RECOMMENDED_BUFFER_SIZE], Vec::new());
        let archive = ZipArchive::from_file(file, &mut buffer).map_err(damaged)?;
        let mut members = archive.entries(&mut buffer);
        while let Some(member) = members.next_entry().map_err(damaged)? {
            let Some(path) = array_path(&member) else { continue };
            if stacks.len() == MOST_ARRAYS {
                let advice = "stack each input's samples in one array";
                return Err(damaged(format!("it has more than the limit of {MOST_ARRAYS} arrays; {advice}")));
            }
            let unpacked = tempfile::tempfile().map_err(damaged)?;
            let mut writer = BufWriter::new(&unpacked);
            unpack(&member, archive.get_entry(member.wayfinder()).map_err(damaged)?.reader(), &mut writer)?;
            writer.flush().map_err(damaged)?;
            drop(writer);
            stacks.push(
                Self::of_npy(unpacked, Some(array_name(&path))).map_err(|error| in_member(&path, &error))?,
            );
        }
        Ok(stacks)
    }

    fn of_npy(mut file: File, name: Option<String>) -> Result<Self> {
        let mut first = Vec::new();
        file.rewind()
            .and_then(|()| (&file).take(MOST_HEADER_BYTES).read_to_end(&mut first))
            .map_err(unreadable)?;
        let (header, start) = Header::read(&first)?;
        let found = file.seek(SeekFrom::End(0)).map_err(unreadable)? - start as u64;
        match header.ty.bytes() {
            Some(needed) if needed as u64 == found => {
                Ok(Self { name, file, header, start: start as u64, gathered: Default::default() })
            }
            Some(needed) => Err(Error::new(
                ErrorKind::Data,
                format!("{} takes {needed} bytes, but there are {found}", header.ty),
            )),
            None => Err(Error::new(ErrorKind::Data, format!("{} is too large", header.ty))),
        }
    }

    /// Its name in a `.npz` file.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The type of the whole array.
    pub fn ty(&self) -> &TensorType {
        &self.header.ty
    }

    /// The part of the array at this index of its first axis.
    pub fn row(&mut self, index: usize) -> Result<Tensor> {
        let mut header = self.header.clone();
        if header.ty.shape.first().is_none_or(|&rows| index >= rows) {
            return Err(Error::new(ErrorKind::Data, format!("{} has no row {index}", header.ty)));
        }
        let (rows, width) = (header.ty.shape.remove(0), header.ty.element.bytes());
        let mut bytes = vec![0; header.ty.bytes().unwrap_or(0)];
        if bytes.is_empty() {
            // The file's size does not bound the number of such rows.
            return header.tensor(bytes);
        }
        if header.fortran_order {
            if !self.gathered.0.contains(&index) {
                let wanted = index..rows.min(index + (GATHERED_BYTES / bytes.len()).max(1));
                self.gathered =
                    (wanted.clone(), self.gather(wanted, rows, bytes.len() / width).map_err(unreadable)?);
            }
            let (rows, gathered) = &self.gathered;
            let elements = gathered.chunks(width).skip(index - rows.start).step_by(rows.len());
            bytes.chunks_mut(width).zip(elements).for_each(|(to, from)| to.copy_from_slice(from));
        } else {
            self.file
                .seek(SeekFrom::Start(self.start + index as u64 * bytes.len() as u64))
                .map_err(unreadable)?;
            self.file.read_exact(&mut bytes).map_err(unreadable)?;
        }
        header.tensor(bytes)
    }

    fn gather(&mut self, wanted: Range<usize>, rows: usize, elements: usize) -> io::Result<Vec<u8>> {
        let (width, mut reader) = (self.header.ty.element.bytes(), BufReader::new(&self.file));
        reader.seek(SeekFrom::Start(self.start + (wanted.start * width) as u64))?;
        let mut gathered = vec![0; elements * wanted.len() * width];
        for run in gathered.chunks_mut(wanted.len() * width) {
            reader.read_exact(run)?;
            reader.seek_relative(((rows - wanted.len()) * width) as i64)?;
        }
        Ok(gathered)
    }
}

fn unreadable(cause: io::Error) -> Error {
    Error::new(ErrorKind::Data, format!("cannot read the array: {cause}"))
}
