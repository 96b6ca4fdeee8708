//! A `.tosa` file as a module with one function. The file's other graphs become the regions of its ops.

mod attributes;
mod block;
mod operators;
mod order;
mod schema;
mod tensors;
mod write;

use std::collections::HashMap;

use indexmap::IndexMap;
use tosaka_ir::Port;
use tosaka_ir::module::{Attribute, FunctionType, Operation, ValueId, Values};

use crate::binary::{self, Binary, OperatorLabel};
use crate::flatbuffer::{File, Result, Table};

pub use write::write_tosa;

const MAIN: &str = "main";

struct Reader<'a> {
    /// Every block of every region. Each is a graph.
    blocks: Vec<Table<'a>>,
    /// A graph goes by its region's name or by its own, as its writer chose.
    graphs: HashMap<String, usize>,
    values: Values,
    labels: Vec<OperatorLabel>,
    /// Their declarations, by name. Every graph that uses one lists it again.
    variables: IndexMap<String, Operation>,
}

pub(crate) fn read(bytes: &[u8]) -> Result<Binary> {
    let file = File::new(bytes);
    let root = file.root("graph")?;
    check_version(root)?;
    let mut reader = Reader::new(root)?;
    let main = reader.graphs.get(MAIN).copied().unwrap_or(0);
    let table = *reader.blocks.get(main).ok_or("it has no graph")?;
    let body = reader.block(main, &[], "func.return")?;

    let types = |values: &[ValueId]| values.iter().map(|&value| reader.values.ty(value).clone()).collect();
    let results = body.operations.last().map_or(&[][..], |last| &last.operands);
    let ty = FunctionType { inputs: types(&body.arguments), results: types(results) };
    let mut function = binary::function(MAIN, ty, body);
    for (key, field) in [("arg_attrs", schema::block::INPUTS), ("res_attrs", schema::block::OUTPUTS)] {
        let port =
            |name: &String| Attribute::Dictionary([(Port::NAME_KEY.into(), binary::string(name))].into());
        let ports: Vec<_> = table.strings(field)?.iter().map(port).collect();
        function.attributes.extend((!ports.is_empty()).then(|| (key.into(), Attribute::List(ports))));
    }
    let operations = reader.variables.into_values().chain([function]).collect();
    Ok(Binary { module: binary::module(operations, reader.values), operators: reader.labels })
}

/// Minor versions only add to the schema, and tools write their own version into any model. A newer feature is
/// refused where it is used.
fn check_version(root: Table) -> Result<()> {
    let version = root.table(schema::graph::VERSION)?.ok_or("it has no version")?;
    match (version.number(schema::version::MAJOR, -1i32)?, version.number(schema::version::MINOR, -1i32)?) {
        (1, _) => Ok(()),
        (major, minor) => Err(format!(
            "it is of TOSA {major}.{minor}, and only 1.0 is supported; export the model again for TOSA 1.0"
        )),
    }
}

impl<'a> Reader<'a> {
    fn new(root: Table<'a>) -> Result<Self> {
        let (mut blocks, mut graphs) = (Vec::new(), HashMap::new());
        for region in root.tables(schema::graph::REGIONS)? {
            let own = region.tables(schema::region::BLOCKS)?;
            if !own.is_empty() {
                graphs.entry(region.string(schema::NAME)?).or_insert(blocks.len());
            }
            blocks.extend(own);
        }
        for (index, block) in blocks.iter().enumerate() {
            graphs.entry(block.string(schema::NAME)?).or_insert(index);
        }
        let (values, labels, variables) = Default::default();
        Ok(Self { blocks, graphs, values, labels, variables })
    }
}
