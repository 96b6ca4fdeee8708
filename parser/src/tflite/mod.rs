//! A `.tflite` file as a module of `tfl` ops, with a function for each subgraph.
//!
//! Names and operands are those of TensorFlow's `tfl` dialect, so that one legalization serves files and text.

mod blocks;
mod builtins;
mod constants;
mod control;
mod graph;
mod metadata;
mod operator;
mod options;
mod schema;
mod signatures;
mod sparse;
mod types;

use tosaka_ir::module::Values;

use crate::binary::{self, Binary};
use crate::flatbuffer::{File, Result};
use constants::Buffers;
use graph::Graph;
use metadata::Metadata;
use operator::Code;
use schema::model;

const VERSION: u32 = 3;

/// What the subgraphs of a file share.
struct Shared<'a> {
    codes: Vec<Code>,
    buffers: Buffers<'a>,
    metadata: Metadata,
}

pub(crate) fn read(bytes: &[u8]) -> Result<Binary> {
    let file = File::new(bytes);
    let root = file.root("model")?;
    let version = root.number(model::VERSION, 0)?;
    if version != VERSION {
        return Err(format!("its schema has version {version}, and only {VERSION} is supported"));
    }
    let buffers = Buffers::new(root.tables(model::BUFFERS)?);
    let shared = Shared {
        codes: root.tables(model::OPERATOR_CODES)?.into_iter().map(Code::read).collect::<Result<_>>()?,
        // The runtimes never look at it, so a model with faulty metadata still runs.
        metadata: Metadata::read(bytes, root, &buffers).unwrap_or_default(),
        buffers,
    };
    let subgraphs = root.tables(model::SUBGRAPHS)?;
    if subgraphs.is_empty() {
        return Err("it has no subgraph".into());
    }
    let within = |index: usize| move |why| if index == 0 { why } else { format!("subgraph {index}: {why}") };
    let signatures = signatures::by_subgraph(root, subgraphs.len())?;

    let (mut values, mut operators, mut functions) = (Values::default(), Vec::new(), Vec::new());
    for (index, (&table, signatures)) in subgraphs.iter().zip(&signatures).enumerate() {
        let graph = Graph::new(&shared, &mut values, table, index).map_err(within(index))?;
        functions.push(graph.function(signatures, &mut operators).map_err(within(index))?);
    }
    control::link(&mut functions, &mut values, &operators)?;
    Ok(Binary { module: binary::module(functions, values), operators })
}

fn function_name(subgraph: usize) -> String {
    if subgraph == 0 { "main".into() } else { format!("subgraph_{subgraph}") }
}

/// Checks an index that the file gives into one of its own lists.
fn checked(index: impl Into<i64>, count: usize, what: &str) -> Result<usize> {
    let index = index.into();
    let found = usize::try_from(index).ok().filter(|&index| index < count);
    found.ok_or_else(|| format!("{what} index {index} is out of range, as there are {count}"))
}

fn entry<'l, T>(list: &'l [T], index: impl Into<i64>, what: &str) -> Result<&'l T> {
    Ok(&list[checked(index, list.len(), what)?])
}
