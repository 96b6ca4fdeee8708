//! The names under which a model's subgraphs, and their inputs and outputs, are called.

use std::collections::HashMap;

use super::checked;
use super::schema::{model, signature, tensor_map};
use crate::flatbuffer::{Field, Result, Table};

pub(super) struct Signature<'a> {
    pub key: String,
    table: Table<'a>,
}

pub(super) fn by_subgraph(root: Table, subgraphs: usize) -> Result<Vec<Vec<Signature>>> {
    let mut found: Vec<_> = (0..subgraphs).map(|_| Vec::new()).collect();
    for table in root.tables(model::SIGNATURES)? {
        let key = table.string(signature::KEY)?;
        let subgraph = checked(table.number(signature::SUBGRAPH, 0_u32)?, subgraphs, "subgraph")
            .map_err(|why| format!("signature {key:?}: {why}"))?;
        found[subgraph].push(Signature { key, table });
    }
    Ok(found)
}

impl Signature<'_> {
    /// The name that one of the signature's lists gives each port, out of a subgraph's `tensors`.
    pub fn names(&self, list: Field, ports: &[i32], tensors: usize) -> Result<Vec<Option<String>>> {
        // A tensor that is given out twice has a name for each time.
        let mut names = HashMap::<usize, Vec<String>>::new();
        for entry in self.table.tables(list)?.into_iter().rev() {
            let tensor = checked(entry.number(tensor_map::TENSOR, 0_u32)?, tensors, "tensor")
                .map_err(|why| format!("signature {:?}: {why}", self.key))?;
            names.entry(tensor).or_default().push(entry.string(tensor_map::NAME)?);
        }
        Ok(ports.iter().map(|&tensor| names.get_mut(&(tensor as usize))?.pop()).collect())
    }
}
