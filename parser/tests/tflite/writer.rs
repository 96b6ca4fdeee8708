//! Writes small `.tflite` files, sound or not.

use std::collections::BTreeMap;

pub const FLOAT32: i64 = 0;
pub const INT32: i64 = 2;
pub const INT8: i64 = 9;
pub const ADD: i64 = 0;

/// The fields of a table, by their places in the schema.
#[derive(Clone, Default)]
pub struct Table(BTreeMap<usize, Field>);

#[derive(Clone)]
pub enum Field {
    /// An integer of any width, as the low bytes come first.
    Number(i64),
    /// The count of the elements, and their bytes.
    Vector(usize, Vec<u8>),
    Table(Table),
    Tables(Vec<Table>),
}

impl Table {
    pub fn with(mut self, place: usize, field: Field) -> Self {
        self.0.insert(place, field);
        self
    }

    /// Appends the table, then all that it points to, and fills in the offset at `pointer`.
    fn write(&self, file: &mut Vec<u8>, pointer: usize) {
        const SLOT: usize = 8;
        let (list, places) = (file.len(), self.0.keys().last().map_or(0, |last| last + 1));
        let distances =
            (0..places).map(|place| if self.0.contains_key(&place) { 4 + SLOT * place } else { 0 });
        let entries = [4 + 2 * places, 4 + SLOT * places].into_iter().chain(distances);
        file.extend(entries.flat_map(|entry| (entry as u16).to_le_bytes()));
        let start = file.len();
        begin(file, pointer, start - list);
        file.resize(start + 4 + SLOT * places, 0);
        for (place, field) in &self.0 {
            let at = start + 4 + SLOT * place;
            match field {
                Field::Number(number) => file[at..at + SLOT].copy_from_slice(&number.to_le_bytes()),
                Field::Vector(count, bytes) => {
                    begin(file, at, *count);
                    file.extend(bytes);
                }
                Field::Table(table) => table.write(file, at),
                Field::Tables(tables) => {
                    begin(file, at, tables.len());
                    let first = file.len();
                    file.resize(first + 4 * tables.len(), 0);
                    tables.iter().enumerate().for_each(|(index, table)| table.write(file, first + 4 * index));
                }
            }
        }
    }
}

/// Points the offset at `pointer` to the end of the file, and appends the first word of what lies there.
fn begin(file: &mut Vec<u8>, pointer: usize, word: usize) {
    let distance = (file.len() - pointer) as u32;
    file[pointer..pointer + 4].copy_from_slice(&distance.to_le_bytes());
    file.extend((word as u32).to_le_bytes());
}

pub fn bytes(bytes: impl AsRef<[u8]>) -> Field {
    Field::Vector(bytes.as_ref().len(), bytes.as_ref().into())
}

pub fn ints(values: &[i32]) -> Field {
    Field::Vector(values.len(), values.iter().flat_map(|value| value.to_le_bytes()).collect())
}

pub fn tensor(name: impl AsRef<[u8]>, element: i64, shape: &[i32]) -> Table {
    Table::default().with(0, ints(shape)).with(1, Field::Number(element)).with(3, bytes(name))
}

pub fn operator(code_index: i64, inputs: &[i32], outputs: &[i32]) -> Table {
    Table::default().with(0, Field::Number(code_index)).with(1, ints(inputs)).with(2, ints(outputs))
}

/// As old converters wrote it, in one byte.
pub fn code(builtin: i64) -> Table {
    Table::default().with(0, Field::Number(builtin))
}

pub fn subgraph(tensors: &[Table], inputs: &[i32], outputs: &[i32], operators: &[Table]) -> Table {
    let lists =
        Table::default().with(0, Field::Tables(tensors.into())).with(3, Field::Tables(operators.into()));
    lists.with(1, ints(inputs)).with(2, ints(outputs))
}

/// Buffer 0 is empty, and buffer 1 holds `data`.
pub fn model(codes: &[Table], subgraphs: &[Table], data: &[u8]) -> Table {
    Table::default()
        .with(0, Field::Number(3))
        .with(1, Field::Tables(codes.into()))
        .with(2, Field::Tables(subgraphs.into()))
        .with(4, Field::Tables(vec![Table::default(), Table::default().with(0, bytes(data))]))
}

pub fn file(model: &Table) -> Vec<u8> {
    let mut file = b"\0\0\0\0TFL3".to_vec();
    model.write(&mut file, 0);
    file
}
