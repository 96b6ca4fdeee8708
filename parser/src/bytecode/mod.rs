//! MLIR bytecode. A file is a list of sections: the ops, and the tables that they refer to by index.
//!
//! Each function that reads has its layout above it, with `?` for optional and `*` for repeated. A `list<x>` is a
//! count and then that many `x`, and `x|flag` is one number with the flag in its lowest bit.

mod attributes;
mod cursor;
mod entries;
mod locations;
mod operations;
mod properties;
mod quant;
mod resources;
mod sections;
mod types;

use std::ops::RangeInclusive;

use tosaka_ir::module::{Module, Values};

use crate::binary::{Binary, OperatorLabel};
use crate::mlir::excerpt;
use cursor::{Cursor, Result};
use entries::{Budget, Entries};
use operations::Scope;
use resources::ResourceTable;
use sections::{Names, Section, Sections};

pub(crate) const MAGIC: &[u8] = b"ML\xEFR";

/// These differ only in the properties of ops that tosaka does not know.
const VERSIONS: RangeInclusive<u64> = 5..=6;
/// Properties are stored without their names, so those of another release could be misread without any error.
const RELEASES: RangeInclusive<u32> = 22..=23;

struct Reader<'a> {
    names: Names<'a>,
    entries: Entries<'a>,
    properties: Vec<Cursor<'a>>,
    resources: ResourceTable,
    budget: Budget,
    scope: Scope,
    values: Values,
    labels: Vec<OperatorLabel>,
    /// How many functions have begun.
    functions: usize,
}

/// `magic version producer section*`
pub(crate) fn read(bytes: &[u8]) -> Result<Binary> {
    let mut file = Cursor::new(bytes);
    file.take(MAGIC.len())?;
    check_version(&mut file)?;
    let sections = Sections::read(file)?;
    let mut budget = Budget::new(bytes.len());
    let names = Names::read(&sections)?;
    let mut reader = Reader {
        entries: Entries::read(&sections, &names)?,
        properties: sections.parse(Section::Properties, |section| section.list(Cursor::sized))?,
        resources: ResourceTable::read(&sections, &names, &mut budget)?,
        names,
        budget,
        scope: Scope::default(),
        values: Values::default(),
        labels: Vec::new(),
        functions: 0,
    };
    let root = sections.parse(Section::Operations, |section| reader.root(section))?;
    let module = Module { root, values: reader.values, foreign_resources: reader.resources.into_foreign() };
    Ok(Binary { module, operators: reader.labels })
}

fn check_version(file: &mut Cursor) -> Result<()> {
    let (version, producer) = (file.number()?, file.terminated()?);
    let release = producer.strip_prefix("MLIR").and_then(|rest| rest.split('.').next()?.parse().ok());
    if !release.is_some_and(|release| RELEASES.contains(&release)) {
        let (first, last) = RELEASES.into_inner();
        return unsupported(format!(
            "{:?} wrote it, and only MLIR {first} to {last} is read",
            excerpt(producer)
        ));
    }
    if !VERSIONS.contains(&version) {
        let (first, last) = VERSIONS.into_inner();
        return unsupported(format!(
            "it has version {version} of the format, and only {first} to {last} is read"
        ));
    }
    Ok(())
}

/// Fails on what may well be sound, and can then be read as text.
fn unsupported<T>(what: String) -> Result<T> {
    Err(format!("{what}; turn it into text with `mlir-opt FILE -o model.mlir`"))
}
