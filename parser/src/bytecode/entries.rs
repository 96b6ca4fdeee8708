//! The tables of attributes and types. An entry is decoded at its first use.
//!
//! Entries refer to one another, and each use stands for a copy, so uses count against the limits as aliases do in text.

use tosaka_ir::module::{Attribute, Type};

use super::cursor::{Cursor, Result, look_up};
use super::sections::{Names, Section, Sections};
use super::{Reader, unsupported};
use crate::limits::{BYTECODE_BYTES, BYTECODE_BYTES_PER_FILE_BYTE, NESTING};
use crate::mlir::{excerpt, parse_attribute};

#[derive(Clone, Copy)]
enum Table {
    Attributes,
    Types,
}

pub(super) struct Entries<'a> {
    /// By [`Table`]. A type is held as an [`Attribute::Type`].
    tables: [Vec<Entry<'a>>; 2],
    /// Of the regions and entries that are being read.
    depth: usize,
    /// The greatest depth since the entry in hand began.
    deepest: usize,
}

enum Entry<'a> {
    Text(Cursor<'a>),
    Encoded { dialect: &'a [u8], bytes: Cursor<'a> },
    Decoding,
    Decoded(Box<Decoded>),
}

struct Decoded {
    value: Attribute,
    /// With all that it refers to.
    bytes: usize,
    depth: usize,
}

/// About how many bytes the module takes so far, and may take, with everything that is shared written out.
pub(super) struct Budget {
    spent: usize,
    limit: usize,
}

impl Budget {
    pub fn new(file_bytes: usize) -> Self {
        let limit = file_bytes.saturating_mul(BYTECODE_BYTES_PER_FILE_BYTE).saturating_add(BYTECODE_BYTES);
        Self { spent: 0, limit }
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > self.limit {
            return Err(format!("what is shared expands to more than the limit of {} MiB", self.limit >> 20));
        }
        Ok(())
    }

    /// A name from the table of strings.
    pub fn name(&mut self, bytes: &[u8]) -> Result<String> {
        self.spend(bytes.len())?;
        Ok(str::from_utf8(bytes).map_err(|_| "a name is not UTF-8")?.into())
    }
}

impl<'a> Entries<'a> {
    /// `attribute-count type-count (dialect list<size|is-encoded>)*`, with the attributes first.
    pub fn read(sections: &Sections<'a>, names: &Names<'a>) -> Result<Self> {
        let mut contents = sections.get(Section::Entries)?;
        sections.parse(Section::EntrySizes, |sizes| {
            let (attributes, types, mut entries) = (sizes.index()?, sizes.index()?, Vec::new());
            while !sizes.is_empty() {
                let dialect = names.dialect(sizes)?;
                entries.extend(sizes.list(|sizes| {
                    let (size, is_encoded) = sizes.flagged()?;
                    let bytes = contents.take(size)?;
                    Ok(if is_encoded { Entry::Encoded { dialect, bytes } } else { Entry::Text(bytes) })
                })?);
            }
            if attributes.checked_add(types) != Some(entries.len()) {
                return Err(format!("expected {attributes} and {types} of them, found {}", entries.len()));
            }
            let types = entries.split_off(attributes);
            // Text has a level more, where it puts a module or a `loc` around something.
            Ok(Self { tables: [entries, types], depth: 1, deepest: 0 })
        })
    }

    /// Accounts for something that nests `levels` deep within what is being read.
    pub fn reach(&mut self, levels: usize) -> Result<()> {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.deepest > NESTING {
            return Err(format!("nested more deeply than the limit of {NESTING}"));
        }
        Ok(())
    }
}

impl<'a> Reader<'a> {
    pub fn attribute(&mut self, cursor: &mut Cursor) -> Result<Attribute> {
        self.attribute_at(cursor.index()?)
    }

    pub fn attribute_at(&mut self, index: usize) -> Result<Attribute> {
        Ok(self.entry(Table::Attributes, index)?.0)
    }

    pub fn ty(&mut self, cursor: &mut Cursor) -> Result<Type> {
        Ok(self.type_at(cursor.index()?)?.0)
    }

    /// With the bytes that a use of it takes from the budget.
    pub fn type_at(&mut self, index: usize) -> Result<(Type, usize)> {
        match self.entry(Table::Types, index)? {
            (Attribute::Type(ty), bytes) => Ok((ty, bytes)),
            _ => Err(format!("type {index} is not a type")),
        }
    }

    /// Every recursion passes through here, which bounds the stack.
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.entries.reach(1)?;
        self.entries.depth += 1;
        let found = inner(self);
        self.entries.depth -= 1;
        found
    }

    /// Reads an attribute or a type from its text. Rare and intricate ones are spelled out for this, so that the rules
    /// on what is valid stay in one place.
    pub fn parse(&mut self, text: &str) -> Result<Attribute> {
        self.budget.spend(text.len())?;
        // MLIR escapes these. An unknown dialect's attribute would carry one into printed text, which is then no text.
        if text.contains(|c: char| c.is_ascii_control() && !c.is_ascii_whitespace()) {
            return Err("the text of an attribute or a type has a control character".into());
        }
        let (attribute, depth) =
            parse_attribute(text).map_err(|why| format!("in `{}`: {why}", excerpt(text)))?;
        self.entries.reach(depth - 1)?;
        Ok(attribute)
    }

    fn entry(&mut self, table: Table, index: usize) -> Result<(Attribute, usize)> {
        let noun = ["attribute", "type"][table as usize];
        let entries = &mut self.entries.tables[table as usize];
        look_up(entries, index, noun)?;
        let decoded = match std::mem::replace(&mut entries[index], Entry::Decoding) {
            Entry::Decoded(decoded) => decoded,
            Entry::Decoding => return Err(format!("{noun} {index} contains itself")),
            Entry::Text(bytes) => self.decode(bytes, |reader, cursor| reader.parse(cursor.terminated()?))?,
            Entry::Encoded { dialect, bytes } => {
                self.decode(bytes, |reader, cursor| match (table, dialect) {
                    (Table::Attributes, b"builtin") => reader.builtin_attribute(index, cursor),
                    (Table::Types, b"builtin") => reader.builtin_type(cursor),
                    (Table::Types, b"quant") => reader.quant_type(cursor),
                    _ => {
                        let dialect = String::from_utf8_lossy(dialect);
                        unsupported(format!(
                            "{noun} {index} is in the encoding of the dialect {:?}",
                            excerpt(&dialect)
                        ))
                    }
                })?
            }
        };
        self.budget.spend(decoded.bytes)?;
        self.entries.reach(decoded.depth)?;
        let found = (decoded.value.clone(), decoded.bytes);
        self.entries.tables[table as usize][index] = Entry::Decoded(decoded);
        Ok(found)
    }

    fn decode(
        &mut self,
        bytes: Cursor<'a>,
        read: impl FnOnce(&mut Self, &mut Cursor<'a>) -> Result<Attribute>,
    ) -> Result<Box<Decoded>> {
        let (spent, deepest) = (self.budget.spent, std::mem::take(&mut self.entries.deepest));
        self.budget.spend(size_of::<Attribute>() + bytes.rest().len())?;
        let value = self.nested(|reader| bytes.whole(|cursor| read(reader, cursor)))?;
        let depth = self.entries.deepest - self.entries.depth;
        self.entries.deepest = self.entries.deepest.max(deepest);
        Ok(Box::new(Decoded { value, bytes: self.budget.spent - spent, depth }))
    }
}
