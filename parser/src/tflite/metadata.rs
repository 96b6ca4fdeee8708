//! How a model's inputs are normalised, and what its classes are called.
//!
//! One of the model's buffers is a FlatBuffer that says so. The labels are in a ZIP archive at the end of the file.

use std::io::Read;

use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive};
use tosaka_ir::{Labels, Normalization, Port};

use super::constants::Buffers;
use super::schema::*;
use crate::flatbuffer::{Field, File, Result, Table};

const NAME: &str = "TFLITE_METADATA";
const NORMALIZATION_TAG: u8 = 1;
const AXIS_LABELS: u8 = 2;
const VALUE_LABELS: u8 = 3;
const MOST_LABEL_BYTES: u64 = 16 << 20;

/// Of the first subgraph.
#[derive(Default)]
pub(super) struct Metadata {
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

impl Metadata {
    pub fn read(bytes: &[u8], model: Table, buffers: &Buffers) -> Result<Self> {
        let is_wanted = |entry: &Table| entry.string(metadata::NAME).is_ok_and(|name| name == NAME);
        let Some(entry) = model.tables(model::METADATA)?.into_iter().find(is_wanted) else {
            return Ok(Self::default());
        };
        let buffer = buffers.get(entry.number(metadata::BUFFER, 0)?)?;
        let file = File::new(&buffer);
        let subgraphs = file.root("metadata")?.tables(model_metadata::SUBGRAPHS)?;
        let ports = |list: Field, read: &dyn Fn(Table) -> Result<Port>| -> Result<Vec<Port>> {
            subgraphs
                .first()
                .map_or(Ok(Vec::new()), |subgraph| subgraph.tables(list))?
                .into_iter()
                .map(read)
                .collect()
        };
        Ok(Self {
            inputs: ports(subgraph_metadata::INPUTS, &input)?,
            outputs: ports(subgraph_metadata::OUTPUTS, &|tensor| output(tensor, bytes))?,
        })
    }
}

fn input(tensor: Table) -> Result<Port> {
    for unit in tensor.tables(tensor_metadata::PROCESS_UNITS)? {
        if unit.number(process_unit::OPTIONS_TAG, 0_u8)? == NORMALIZATION_TAG
            && let Some(options) = unit.table(process_unit::OPTIONS)?
        {
            let numbers =
                |field| Ok::<_, String>(options.numbers::<f32>(field)?.into_iter().map(f64::from).collect());
            let normalization =
                Normalization::new(numbers(normalization::MEAN)?, numbers(normalization::STD)?);
            return Ok(Port { normalization, ..Port::default() });
        }
    }
    Ok(Port::default())
}

/// The first list of labels has the classes' own names. Any others translate them.
fn output(tensor: Table, archive: &[u8]) -> Result<Port> {
    for file in tensor.tables(tensor_metadata::FILES)? {
        if let kind @ (AXIS_LABELS | VALUE_LABELS) = file.number(associated_file::TYPE, 0)? {
            tensor.file().spend(archive.len() / 64)?;
            let text = member(archive, &file.string(associated_file::NAME)?).unwrap_or_default();
            let text = String::from_utf8_lossy(&text);
            let names: Vec<String> =
                text.trim_start_matches('\u{feff}').trim_end().lines().map(String::from).collect();
            tensor.file().spend(text.len() + names.len() * size_of::<String>())?;
            let labels = (!names.is_empty()).then_some(Labels { names, of_values: kind == VALUE_LABELS });
            return Ok(Port { labels, ..Port::default() });
        }
    }
    Ok(Port::default())
}

fn member(archive: &[u8], name: &str) -> Option<Vec<u8>> {
    let archive = ZipArchive::from_slice(archive).ok()?;
    let mut members = archive.entries().map_while(std::result::Result::ok);
    let member = members.find(|member| member.file_path().as_ref() == name.as_bytes())?;
    let packed = archive.get_entry(member.wayfinder()).ok()?.data();
    let reader: Box<dyn Read> = match member.compression_method() {
        CompressionMethod::STORE => Box::new(packed),
        _ => Box::new(DeflateDecoder::new(packed)),
    };
    let mut bytes = Vec::new();
    reader.take(MOST_LABEL_BYTES).read_to_end(&mut bytes).ok()?;
    (rawzip::crc32(&bytes) == member.crc32()).then_some(bytes)
}
