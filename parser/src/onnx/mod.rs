//! An `.onnx` file as a module of `onnx` ops, with its subgraphs as regions and its functions inlined.

mod graph;
mod order;
mod scales;
mod schema;
mod values;

use prost::Message;
use tosaka_ir::Port;
use tosaka_ir::module::{Attribute, FunctionType, ValueId};

use crate::binary::{self, Binary, DataFiles};
use graph::Reader;

type Result<T> = std::result::Result<T, String>;

/// The format has no mark, but every writer starts with the version of the IR, which was 3 by 2018.
pub(crate) fn is_onnx(bytes: &[u8]) -> bool {
    matches!(bytes, [0x08, 3..32, 0x12 | 0x1A | 0x22 | 0x28 | 0x32 | 0x3A | 0x42, ..])
}

pub(crate) fn read(bytes: &[u8], data: &mut dyn DataFiles) -> Result<Binary> {
    let model = schema::Model::decode(bytes).map_err(|why| format!("it is truncated or corrupt ({why})"))?;
    let graph = model.graph.as_ref().ok_or("it has no graph, so it may be truncated")?;
    if graph.outputs.is_empty() {
        return Err("its graph has no outputs".into());
    }
    let mut reader = Reader::new(&model, data);
    let body = reader.graph(graph, "func.return")?;
    let (mut values, operators) = (reader.values, reader.labels);
    scales::write_into_types(&body, &mut values);

    let types = |ids: &[ValueId]| ids.iter().map(|&id| values.ty(id).clone()).collect();
    let results = body.operations.last().map(|last| types(&last.operands)).unwrap_or_default();
    let mut function =
        binary::function("main", FunctionType { inputs: types(&body.arguments), results }, body);
    let inputs = graph::true_inputs(graph).map(|input| port(input, true));
    let outputs = graph.outputs.iter().map(|output| port(output, false));
    function.attributes.insert("arg_attrs".into(), Attribute::List(inputs.collect()));
    function.attributes.insert("res_attrs".into(), Attribute::List(outputs.collect()));
    Ok(Binary { module: binary::module(vec![function], values), operators })
}

fn port(info: &schema::ValueInfo, is_input: bool) -> Attribute {
    let dims = info.tensor().and_then(|tensor| tensor.shape.as_ref()).filter(|_| is_input);
    let mut dim_names: Vec<_> =
        dims.iter().flat_map(|shape| &shape.dims).map(|dim| dim.name.clone()).collect();
    if dim_names.iter().all(String::is_empty) {
        dim_names.clear();
    }
    Attribute::Dictionary(Port { name: Some(info.name.clone()), dim_names, ..Port::default() }.attributes())
}
