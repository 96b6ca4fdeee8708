//! Holds the manual's table of TOSA's ops against the verifier, on every combination of element types.

use std::collections::BTreeMap;

use tosaka_ir::Scalar::{self, *};
use tosaka_ir::op::Category;
use tosaka_ir::{Graph, ImportOptions, Op, OpKind, TensorType, check_node, import};

use super::{assert_no_faults, files_of_type, read};

const SCALARS: [Scalar; 12] = [Bool, I4, I8, I16, I32, I48, I64, U8, U16, F16, F32, F64];

struct Row<'a> {
    ops: Vec<&'a str>,
    /// The last also stands for any operands after it.
    operands: Vec<&'a str>,
    result: &'a str,
    choices_of_t: &'a str,
}

#[test]
fn the_manual_gives_the_types_of_every_op() {
    let page = read("docs/limits.md");
    let rows = rows_of(&page);
    let examples = one_op_of_each_kind();
    let listed = rows.iter().flat_map(|row| &row.ops);
    let unknown = listed.filter(|name| OpKind::from_name(&format!("tosa.{name}")).is_none());
    let mut faults: Vec<_> =
        unknown.map(|name| format!("docs/limits.md lists {name}, which is no op")).collect();

    // The table has no place for several results.
    let has_rows = |kind: &&OpKind| {
        kind.category() != Category::Conversion
            && !matches!(kind, OpKind::Fft2d | OpKind::Rfft2d | OpKind::Custom)
    };
    for kind in OpKind::ALL.iter().filter(has_rows) {
        let name = kind.name().trim_start_matches("tosa.");
        let op = examples.get(kind).unwrap_or_else(|| panic!("no program in tests/cases/ops has {name}"));
        let own_rows = Vec::from_iter(rows.iter().filter(|row| row.ops.contains(&name)));
        let count = kind.operand_names().len();
        let is_listed = |types: &[Scalar]| own_rows.iter().any(|row| row.allows(types));
        if let Some(types) = combinations(count + 1).find(|types| is_listed(types) != is_taken(op, types)) {
            faults.push(format!("docs/limits.md is wrong about {name} with operands and result {types:?}"));
        }
    }
    assert_no_faults(faults);
}

/// A row that names no ops is about those of the row above.
fn rows_of(page: &str) -> Vec<Row<'_>> {
    let table = page.lines().skip_while(|line| !line.starts_with("| `")).take_while(|line| !line.is_empty());
    let mut ops = Vec::new();
    let row = |line| {
        let cells: Vec<_> = str::split(line, '|').map(str::trim).collect();
        if !cells[1].is_empty() {
            ops = cells[1].split(", ").map(|name| name.trim_matches('`')).collect();
        }
        Row {
            ops: ops.clone(),
            operands: cells[2].split(", ").collect(),
            result: cells[3],
            choices_of_t: cells[4],
        }
    };
    table.map(row).collect()
}

impl Row<'_> {
    /// `types` are those of the operands, and then the result's.
    fn allows(&self, types: &[Scalar]) -> bool {
        let operands = (0..types.len() - 1).map(|index| self.operands[index.min(self.operands.len() - 1)]);
        let mut t = None;
        operands.chain([self.result]).zip(types).all(|(slot, &found)| match slot {
            "T" => names(self.choices_of_t, found) && *t.get_or_insert(found) == found,
            _ => names(slot, found),
        })
    }
}

fn names(list: &str, scalar: Scalar) -> bool {
    list.split(' ')
        .any(|word| word == "any" || word == "float" && scalar.is_float() || word == scalar.to_string())
}

fn combinations(length: usize) -> impl Iterator<Item = Vec<Scalar>> {
    let digit = |number: usize, place| SCALARS[number / SCALARS.len().pow(place) % SCALARS.len()];
    let length = length as u32;
    (0..SCALARS.len().pow(length)).map(move |number| (0..length).map(|place| digit(number, place)).collect())
}

/// Element types are checked before parameters and shapes, so any other complaint means that they passed.
fn is_taken(op: &Op, types: &[Scalar]) -> bool {
    let types =
        Vec::from_iter(types.iter().map(|&element| TensorType { element, shape: Default::default() }));
    let (result, operands) = types.split_last().unwrap();
    !check_node(op, &Vec::from_iter(operands), result)
        .is_err_and(|fault| fault.contains("wrong element types"))
}

fn one_op_of_each_kind() -> BTreeMap<OpKind, Op> {
    fn collect(ops: &mut BTreeMap<OpKind, Op>, graph: &Graph) {
        for node in graph.nodes() {
            ops.insert(node.op.kind(), node.op.clone());
            node.regions.iter().for_each(|region| collect(ops, region));
        }
    }
    let mut ops = BTreeMap::from([Op::BitwiseNot, Op::Identity].map(|op| (op.kind(), op)));
    for path in files_of_type("tests/cases/ops", "mlir") {
        let module = tosaka_parser::parse(&read(path)).unwrap();
        collect(&mut ops, &import(&module, &ImportOptions::default()).unwrap().0.graph);
    }
    ops
}
