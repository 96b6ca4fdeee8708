//! Reads the tables of a FlatBuffer, checking every offset before it is followed.

use std::cell::Cell;

/// The error says what was being read, and what is wrong with it.
pub(crate) type Result<T> = std::result::Result<T, String>;

/// A field's place among those of its table, from 0, and its name in the schema.
/// A union takes two places: its tag's, and then its table's.
pub(crate) type Field = (usize, &'static str);

/// Offsets may be shared, as the weights of an unrolled loop are, so a file can stand for far more than it holds.
/// It may stand for this many times its size, and for this much besides.
const GROWTH: usize = 16;
const ALLOWANCE: usize = 64 << 20;
/// About what a reader builds from one table.
const TABLE_COST: usize = 64;
const OFFSET_SIZE: usize = 4;

pub(crate) struct File<'a> {
    bytes: &'a [u8],
    /// How many more bytes may be read or built.
    budget: Cell<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    file: &'a File<'a>,
    /// The name of the field that led here.
    name: &'static str,
    start: usize,
    /// Two bytes for each field: its distance from the start, or 0 if it is left out.
    slots: &'a [[u8; 2]],
}

/// A number as a FlatBuffer stores it.
pub(crate) trait Number: Copy {
    /// `bytes` are as many as the type's size.
    fn decode(bytes: &[u8]) -> Self;
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        impl Number for $ty {
            fn decode(bytes: &[u8]) -> Self {
                Self::from_le_bytes(std::array::from_fn(|index| bytes[index]))
            }
        }
    )*};
}
numbers!(i8 u8 i16 u16 i32 u32 i64 u64 f32);

impl Number for bool {
    fn decode(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }
}

/// The four letters by which a schema marks its files.
pub(crate) fn identifier(bytes: &[u8]) -> Option<&[u8]> {
    bytes.get(OFFSET_SIZE..2 * OFFSET_SIZE)
}

impl<'a> File<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, budget: Cell::new(bytes.len().saturating_mul(GROWTH).saturating_add(ALLOWANCE)) }
    }

    pub fn root(&'a self, name: &'static str) -> Result<Table<'a>> {
        self.table(0, name).map_err(|why| format!("cannot read '{name}': {why}"))
    }

    /// Accounts for bytes that a reader makes up or copies once more. What a [`Table`] gives is already counted.
    pub fn spend(&self, bytes: usize) -> Result<()> {
        let left = self.budget.get().checked_sub(bytes);
        self.budget.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| {
            format!("the model stands for far more data than the file's {} bytes hold", self.bytes.len())
        })
    }

    /// Data that is stored after the FlatBuffer, at an offset from the start of the file.
    pub fn range(&self, offset: u64, size: u64) -> Result<&'a [u8]> {
        let narrow = |number| usize::try_from(number).unwrap_or(usize::MAX);
        let bytes = self.slice(narrow(offset), narrow(size))?;
        self.spend(bytes.len())?;
        Ok(bytes)
    }

    fn slice(&self, start: usize, size: usize) -> Result<&'a [u8]> {
        self.bytes.get(start..).and_then(|rest| rest.get(..size)).ok_or_else(|| {
            let end = self.bytes.len();
            format!("it needs {size} bytes at offset {start}, but the file ends at {end}, so it is truncated or corrupt")
        })
    }

    fn number<T: Number>(&self, at: usize) -> Result<T> {
        self.slice(at, size_of::<T>()).map(T::decode)
    }

    fn follow(&self, at: usize) -> Result<usize> {
        match self.number::<u32>(at)? {
            0 => Err(format!("the offset at {at} points at itself, so the file is corrupt")),
            distance => Ok(at.saturating_add(distance as usize)),
        }
    }

    /// The table that the offset at `at` points to.
    fn table(&'a self, at: usize, name: &'static str) -> Result<Table<'a>> {
        self.spend(TABLE_COST)?;
        let start = self.follow(at)?;
        let corrupt = || format!("the table at offset {start} has no list of fields, so the file is corrupt");
        let list = start as i64 - i64::from(self.number::<i32>(start)?);
        let list = usize::try_from(list).map_err(|_| corrupt())?;
        // The list begins with its own size and the table's.
        let entries = self.slice(list, self.number::<u16>(list)?.into())?.as_chunks().0;
        Ok(Table { file: self, name, start, slots: entries.get(2..).ok_or_else(corrupt)? })
    }

    /// The start and the bytes of the vector that the offset at `at` points to.
    fn vector(&self, at: usize, element_size: usize) -> Result<(usize, &'a [u8])> {
        let head = self.follow(at)?;
        let count = self.number::<u32>(head)? as usize;
        let bytes = self.slice(head + OFFSET_SIZE, count.saturating_mul(element_size))?;
        self.spend(bytes.len())?;
        Ok((head + OFFSET_SIZE, bytes))
    }

    /// What each offset of a vector leads to.
    fn each<T>(&self, at: usize, read: impl Fn(usize) -> Result<T>) -> Result<Vec<T>> {
        let (start, offsets) = self.vector(at, OFFSET_SIZE)?;
        let entry = |(index, at)| read(at).map_err(|why| format!("entry {index}: {why}"));
        (start..start + offsets.len()).step_by(OFFSET_SIZE).enumerate().map(entry).collect()
    }

    fn string(&self, at: usize) -> Result<String> {
        self.spend(size_of::<String>())?;
        Ok(String::from_utf8_lossy(self.vector(at, 1)?.1).into_owned())
    }
}

/// A vector or string that is left out reads as an empty one. What is not UTF-8 in a string becomes U+FFFD.
impl<'a> Table<'a> {
    pub fn file(self) -> &'a File<'a> {
        self.file
    }

    pub fn has(self, field: Field) -> bool {
        self.position(field).is_some()
    }

    pub fn number<T: Number>(self, field: Field, default: T) -> Result<T> {
        Ok(self.read(field, |at| self.file.number(at))?.unwrap_or(default))
    }

    pub fn numbers<T: Number>(self, field: Field) -> Result<Vec<T>> {
        let bytes = self.read(field, |at| Ok(self.file.vector(at, size_of::<T>())?.1))?;
        Ok(bytes.unwrap_or_default().chunks_exact(size_of::<T>()).map(T::decode).collect())
    }

    pub fn bytes(self, field: Field) -> Result<&'a [u8]> {
        Ok(self.read(field, |at| Ok(self.file.vector(at, 1)?.1))?.unwrap_or_default())
    }

    pub fn string(self, field: Field) -> Result<String> {
        Ok(self.read(field, |at| self.file.string(at))?.unwrap_or_default())
    }

    pub fn strings(self, field: Field) -> Result<Vec<String>> {
        Ok(self.read(field, |at| self.file.each(at, |at| self.file.string(at)))?.unwrap_or_default())
    }

    pub fn table(self, field: Field) -> Result<Option<Self>> {
        self.read(field, |at| self.file.table(at, field.1))
    }

    pub fn tables(self, field: Field) -> Result<Vec<Self>> {
        Ok(self.read(field, |at| self.file.each(at, |at| self.file.table(at, field.1)))?.unwrap_or_default())
    }

    fn position(self, (place, _): Field) -> Option<usize> {
        let distance = u16::from_le_bytes(*self.slots.get(place)?);
        (distance != 0).then(|| self.start + usize::from(distance))
    }

    fn read<T>(self, field: Field, read: impl FnOnce(usize) -> Result<T>) -> Result<Option<T>> {
        let found = self.position(field).map(read).transpose();
        found.map_err(|why| format!("cannot read '{}.{}': {why}", self.name, field.1))
    }
}
