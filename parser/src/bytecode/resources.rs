//! The data of `dense_resource` attributes, and what other dialects and tools keep beside it.

use std::sync::Arc;

use tosaka_ir::module::{Attribute, Blob, ForeignResources, Resource, Type};

use super::attributes::hex;
use super::cursor::{Cursor, Result, look_up};
use super::entries::Budget;
use super::sections::{Names, Section, Sections};
use crate::mlir::{DenseLayout, Resources, excerpt};

const BLOB: u8 = 0;
const FLAG: u8 = 1;
const STRING: u8 = 2;

#[derive(Default)]
pub(super) struct ResourceTable {
    resources: Resources,
    /// By the index that attributes use, which counts through the resources of all dialects.
    keys: Vec<String>,
}

struct Entry<'a> {
    key: String,
    kind: u8,
    /// Empty if the data was elided.
    bytes: Cursor<'a>,
}

impl ResourceTable {
    /// `list<string group> (dialect group)*`, where a group is a `list<string size kind>`.
    pub fn read(sections: &Sections, names: &Names, budget: &mut Budget) -> Result<Self> {
        let mut table = Self::default();
        if !sections.has(Section::ResourceSizes) {
            return Ok(table);
        }
        let mut contents = sections.get(Section::Resources)?;
        sections.parse(Section::ResourceSizes, |sizes| {
            let mut external_groups = sizes.index()?;
            while external_groups > 0 || !sizes.is_empty() {
                let external = external_groups > 0;
                external_groups -= usize::from(external);
                let owner =
                    budget.name(if external { names.string(sizes)? } else { names.dialect(sizes)? })?;
                let entries = sizes.list(|sizes| {
                    let (key, size) = (budget.name(names.string(sizes)?)?, sizes.index()?);
                    Ok(Entry { key, kind: sizes.byte()?, bytes: contents.take(size)? })
                })?;
                table.keys.extend(entries.iter().filter(|_| !external).map(|entry| entry.key.clone()));
                let entries = entries.into_iter().filter(|entry| !entry.bytes.is_empty()).collect();
                if !external && owner == "builtin" {
                    table.define(entries)?;
                } else if let Some(text) = foreign_group(names, budget, &owner, entries)? {
                    table.resources.foreign.push(ForeignResources { external, text });
                }
            }
            Ok(())
        })?;
        Ok(table)
    }

    fn define(&mut self, entries: Vec<Entry>) -> Result<()> {
        for Entry { key, kind, bytes } in entries {
            if kind != BLOB {
                return Err(format!("the resource {:?} is not a blob", excerpt(&key)));
            }
            self.resources.define(key, bytes.whole(blob)?)?;
        }
        Ok(())
    }

    pub fn attribute(&mut self, budget: &mut Budget, ty: Type, index: usize) -> Result<Attribute> {
        DenseLayout::of(&ty)?;
        let key = look_up(&self.keys, index, "resource")?;
        let mut resource = Resource { key: key.clone(), ty, blob: None, elements: None };
        self.resources.fill(&mut resource).map_err(|why| format!("the resource {:?} {why}", excerpt(key)))?;
        budget.spend(key.len() + resource.elements.as_ref().map_or(0, |dense| dense.bytes.len()))?;
        Ok(Attribute::Resource(Box::new(resource)))
    }

    pub fn into_foreign(self) -> Vec<ForeignResources> {
        self.resources.foreign
    }
}

/// `alignment size padding byte*`
fn blob(cursor: &mut Cursor) -> Result<Blob> {
    let (alignment, size) = (cursor.alignment()?, cursor.index()?);
    cursor.align(alignment)?;
    Ok(Blob { alignment, bytes: Arc::new(cursor.take(size)?.rest().into()) })
}

/// The group as text, unless it is empty.
fn foreign_group(
    names: &Names,
    budget: &mut Budget,
    owner: &str,
    entries: Vec<Entry>,
) -> Result<Option<String>> {
    let mut lines = Vec::new();
    for Entry { key, kind, bytes } in entries {
        let value = bytes.whole(|cursor| match kind {
            BLOB => blob(cursor)
                .map(|blob| format!("\"0x{}{}\"", hex(&blob.alignment.to_le_bytes()), hex(&blob.bytes))),
            FLAG => Ok((cursor.byte()? != 0).to_string()),
            STRING => Ok(Attribute::String(names.string(cursor)?.into()).to_string()),
            _ => Err(format!("the resource {:?} has the unknown kind {kind}", excerpt(&key))),
        })?;
        budget.spend(value.len())?;
        lines.push(format!("{}: {value}", spelled(&key)));
    }
    if lines.is_empty() {
        return Ok(None);
    }
    if spelled(owner) != owner {
        return Err(format!("{:?} is no name for the owner of resources", excerpt(owner)));
    }
    Ok(Some(format!("{owner}: {{{}}}", lines.join(", "))))
}

/// In quotes unless it is a word, as a symbol is after its `@`.
fn spelled(name: &str) -> String {
    Attribute::Symbol(name.into()).to_string().split_off(1)
}
