//! A program as a `.tosa` file. Its function is the graph `main`, and each region is one more graph.

mod attributes;
mod block;
mod data;

use std::collections::{HashMap, HashSet};

use flatbuffers::{FlatBufferBuilder, TableFinishedWIPOffset, UnionWIPOffset, WIPOffset};
use tosaka_ir::module::{Attribute, Operation, Values};
use tosaka_ir::{Diagnostic, Port, Program};

use super::{MAIN, schema};
use crate::flatbuffer::Field;

/// A table that is written already.
type Written = WIPOffset<TableFinishedWIPOffset>;

/// What a field of a table holds.
enum Stored {
    Byte(u8),
    Word(u32),
    Offset(WIPOffset<UnionWIPOffset>),
}

/// Offsets have 31 bits. What is left over is for the tables around the largest constant.
const MOST_BYTES: usize = (2 << 30) - (64 << 20);

struct Writer<'m> {
    builder: FlatBufferBuilder<'static>,
    values: &'m Values,
    /// Their declarations, by name.
    variables: HashMap<&'m [u8], Variable<'m>>,
    /// Of all tensors and graphs so far, since some readers look them up across the file.
    names: HashSet<String>,
    /// The regions of the file, other than `main`.
    graphs: Vec<Written>,
    /// Whether there is an `i64`, which only the draft of TOSA 1.1 has.
    needs_draft: bool,
}

struct Variable<'m> {
    declaration: &'m Operation,
    tensor: String,
}

/// Fails on an op or a type that TOSA does not have.
pub fn write_tosa(program: &Program) -> Result<Vec<u8>, Diagnostic> {
    let module = tosaka_ir::export(program);
    let (function, variables) =
        module.root.regions[0].blocks[0].operations.split_last().expect("the function comes last");
    let mut writer = Writer {
        builder: FlatBufferBuilder::new(),
        values: &module.values,
        variables: HashMap::new(),
        names: HashSet::new(),
        graphs: Vec::new(),
        needs_draft: false,
    };
    let (inputs, outputs) =
        (writer.ports(&program.inputs, "input"), writer.ports(&program.outputs, "output"));
    for declaration in variables {
        let name = text(declaration, "sym_name");
        let tensor = writer.unique(&String::from_utf8_lossy(name));
        writer.variables.insert(name, Variable { declaration, tensor });
    }
    let main = writer.graph(MAIN, &function.regions[0].blocks[0], inputs, outputs)?;
    Ok(writer.finish(main))
}

impl Writer<'_> {
    fn ports(&mut self, ports: &[Port], noun: &str) -> Vec<String> {
        let name = |(index, port): (usize, &Port)| match port.name.as_ref().or(port.signature_name.as_ref()) {
            Some(name) if !name.is_empty() => self.unique(name),
            _ => self.unique(&format!("{noun}_{index}")),
        };
        ports.iter().enumerate().map(name).collect()
    }

    /// `wanted`, with a number after it if it is taken.
    fn unique(&mut self, wanted: &str) -> String {
        let mut name = String::from(wanted);
        while !self.names.insert(name.clone()) {
            name = format!("{name}_{}", self.names.len());
        }
        name
    }

    fn finish(mut self, main: Written) -> Vec<u8> {
        let version = self.table(&[
            (schema::version::MAJOR, Stored::Word(1)),
            (schema::version::MINOR, Stored::Word(self.needs_draft.into())),
            (schema::version::PATCH, Stored::Word(0)),
            (schema::version::DRAFT, Stored::Byte(self.needs_draft.into())),
        ]);
        let regions = self.tables(&[&[main], &self.graphs[..]].concat());
        let root =
            self.table(&[(schema::graph::VERSION, offset(version)), (schema::graph::REGIONS, regions)]);
        self.builder.finish(root, Some("TOSA"));
        self.builder.finished_data().into()
    }

    fn table(&mut self, fields: &[(Field, Stored)]) -> Written {
        let start = self.builder.start_table();
        for ((place, _), stored) in fields {
            let slot = flatbuffers::field_index_to_field_offset(*place as u16);
            match *stored {
                Stored::Byte(byte) => self.builder.push_slot_always(slot, byte),
                Stored::Word(word) => self.builder.push_slot_always(slot, word),
                Stored::Offset(offset) => self.builder.push_slot_always(slot, offset),
            }
        }
        self.builder.end_table(start)
    }

    fn tables(&mut self, tables: &[Written]) -> Stored {
        offset(self.builder.create_vector(tables))
    }

    fn string(&mut self, text: &str) -> Stored {
        offset(self.builder.create_string(text))
    }

    fn strings(&mut self, texts: &[String]) -> Stored {
        let strings: Vec<_> = texts.iter().map(|text| self.builder.create_string(text)).collect();
        offset(self.builder.create_vector(&strings))
    }

    fn integers(&mut self, numbers: impl Iterator<Item = i64>) -> Result<Stored, String> {
        let narrow = |number| i32::try_from(number).map_err(|_| format!("{number} does not fit in 32 bits"));
        Ok(offset(self.builder.create_vector(&numbers.map(narrow).collect::<Result<Vec<_>, _>>()?)))
    }

    /// The schema aligns data to 8 bytes, so it is pushed as words and then given its length in bytes.
    fn data(&mut self, bytes: &[u8]) -> Stored {
        self.builder.start_vector::<u64>(bytes.len().div_ceil(size_of::<u64>()));
        for word in bytes.chunks(size_of::<u64>()).rev() {
            self.builder.push(word.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte)));
        }
        offset(self.builder.end_vector::<u8>(bytes.len()))
    }

    fn reserve(&self, bytes: usize) -> Result<(), String> {
        if self.builder.unfinished_data().len().saturating_add(bytes) > MOST_BYTES {
            return Err("the file would be larger than the 2 GiB that a FlatBuffer can hold".into());
        }
        Ok(())
    }
}

fn offset<T>(written: WIPOffset<T>) -> Stored {
    Stored::Offset(written.as_union_value())
}

/// The name of a variable, from its declaration or from an op that uses it.
fn text<'m>(op: &'m Operation, key: &str) -> &'m [u8] {
    match op.attributes.get(key) {
        Some(Attribute::String(name)) => name,
        other => unreachable!("a program names its variables with strings, not {other:?}"),
    }
}
