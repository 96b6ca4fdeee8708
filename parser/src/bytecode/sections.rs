//! The sections of a file, and the names in two of them.

use super::cursor::{Cursor, Result, look_up};

/// In the order of their codes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Strings,
    Dialects,
    Entries,
    EntrySizes,
    Operations,
    Resources,
    ResourceSizes,
    DialectVersion,
    Properties,
}

const TITLES: [&str; 9] = [
    "strings",
    "dialects",
    "attributes and types",
    "sizes of attributes and types",
    "ops",
    "resources",
    "sizes of resources",
    "a dialect's version",
    "properties",
];
const IS_ALIGNED: u8 = 0x80;

pub(super) struct Sections<'a>([Option<Cursor<'a>>; TITLES.len()]);

impl<'a> Sections<'a> {
    /// `section*`
    pub fn read(mut file: Cursor<'a>) -> Result<Self> {
        let mut sections = [None; TITLES.len()];
        while !file.is_empty() {
            let (code, contents) = section(&mut file)?;
            if sections[code].replace(contents).is_some() {
                return Err(format!("it has two sections of {}", TITLES[code]));
            }
        }
        Ok(Self(sections))
    }

    pub fn has(&self, section: Section) -> bool {
        self.0[section as usize].is_some()
    }

    pub fn get(&self, section: Section) -> Result<Cursor<'a>> {
        let title = TITLES[section as usize];
        self.0[section as usize]
            .ok_or_else(|| format!("it has no section of {title}, so it is truncated or corrupt"))
    }

    pub fn parse<T>(&self, section: Section, read: impl FnOnce(&mut Cursor<'a>) -> Result<T>) -> Result<T> {
        self.get(section)?.whole(read).map_err(|why| format!("among its {}: {why}", TITLES[section as usize]))
    }
}

/// `code size (alignment padding)? byte*`
fn section<'a>(cursor: &mut Cursor<'a>) -> Result<(usize, Cursor<'a>)> {
    let (head, size) = (cursor.byte()?, cursor.index()?);
    let code = usize::from(head & !IS_ALIGNED);
    let title = TITLES.get(code).ok_or_else(|| format!("it has a section with the unknown code {code}"))?;
    if head & IS_ALIGNED != 0 {
        let alignment = cursor.alignment()?;
        cursor.align(alignment)?;
    }
    Ok((code, cursor.take(size).map_err(|why| format!("for its {title}, {why}"))?))
}

/// A section within another.
pub(super) fn nested<'a>(cursor: &mut Cursor<'a>, expected: Section) -> Result<Cursor<'a>> {
    match section(cursor)? {
        (code, contents) if code == expected as usize => Ok(contents),
        (code, _) => Err(format!("expected {}, found {}", TITLES[expected as usize], TITLES[code])),
    }
}

#[derive(Clone, Copy)]
pub(super) struct OpName<'a> {
    pub dialect: &'a [u8],
    pub name: &'a [u8],
    /// Whether the writer knew the op, and so stored its properties in the op's own layout.
    pub is_registered: bool,
}

pub(super) struct Names<'a> {
    strings: Vec<&'a [u8]>,
    dialects: Vec<&'a [u8]>,
    ops: Vec<OpName<'a>>,
}

impl<'a> Names<'a> {
    pub fn read(sections: &Sections<'a>) -> Result<Self> {
        let strings = sections.parse(Section::Strings, strings)?;
        let mut names = Self { strings, dialects: Vec::new(), ops: Vec::new() };
        sections.parse(Section::Dialects, |section| names.read_dialects(section))?;
        Ok(names)
    }

    /// `list<string|has-version version?> op-count (dialect list<string|is-registered>)*`
    fn read_dialects(&mut self, section: &mut Cursor<'a>) -> Result<()> {
        self.dialects = section.list(|section| {
            let (name, has_version) = section.flagged()?;
            if has_version {
                nested(section, Section::DialectVersion)?;
            }
            look_up(&self.strings, name, "string").copied()
        })?;
        section.number()?;
        while !section.is_empty() {
            let dialect = self.dialect(section)?;
            let ops = section.list(|section| {
                let (name, is_registered) = section.flagged()?;
                Ok(OpName { dialect, name: look_up(&self.strings, name, "string")?, is_registered })
            })?;
            self.ops.extend(ops);
        }
        Ok(())
    }

    pub fn string(&self, cursor: &mut Cursor) -> Result<&'a [u8]> {
        look_up(&self.strings, cursor.index()?, "string").copied()
    }

    pub fn dialect(&self, cursor: &mut Cursor) -> Result<&'a [u8]> {
        look_up(&self.dialects, cursor.index()?, "dialect").copied()
    }

    pub fn op(&self, cursor: &mut Cursor) -> Result<OpName<'a>> {
        look_up(&self.ops, cursor.index()?, "op name").copied()
    }
}

/// `list<size> (byte* 0)*`, with the sizes from last to first.
fn strings<'a>(section: &mut Cursor<'a>) -> Result<Vec<&'a [u8]>> {
    let sizes = section.list(Cursor::index)?;
    let string =
        |size| Ok(section.take(size)?.rest().strip_suffix(&[0]).ok_or("one does not end in a zero")?);
    sizes.into_iter().rev().map(string).collect()
}
