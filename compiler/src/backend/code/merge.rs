//! Makes one function of those that differ only in their numbers, as the steps of an unrolled loop do.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use tosaka_ir::{Scalar, Tensor, TensorType};

use super::{Binary, Expr, Function, Kind, Stmt, Type};

/// A function that takes its numbers from a table, which is its first parameter, and the table for one use of it.
pub struct Merged {
    pub function: Function,
    pub table: Tensor,
}

/// What stands for each function that has at least `least` of its kind, itself included.
/// `takes_variables` tells whether an intrinsic's operands may be other than literals.
pub fn merge<'f>(
    functions: impl Iterator<Item = &'f Function>,
    least: usize,
    takes_variables: &dyn Fn(&Expr) -> bool,
) -> HashMap<&'f Function, Merged> {
    let mut kinds = IndexMap::<Function, Vec<(&Function, Vec<i64>)>>::new();
    for function in functions.collect::<IndexSet<_>>() {
        let mut numbers = Vec::new();
        let outline = replace_numbers(function, takes_variables, &mut |number, bits| {
            numbers.push(bits);
            Expr::of(number.element(), 0)
        });
        kinds.entry(outline).or_default().push((function, numbers));
    }
    let mut merged = HashMap::new();
    for members in kinds.into_values().filter(|members| members.len() >= least) {
        let pointer = Expr::new(
            Type::Pointer { element: Scalar::I32, mutable: false },
            Kind::Variable("numbers", u32::MAX),
        );
        // Numbers that are equal in every member share an entry.
        let (mut columns, mut place) = (IndexSet::<Vec<i64>>::new(), 0);
        let mut function = replace_numbers(members[0].0, takes_variables, &mut |number, bits| {
            let column: Vec<i64> = members.iter().map(|(_, numbers)| numbers[place]).collect();
            place += 1;
            if column.iter().all(|&other| other == bits) {
                return number.clone();
            }
            let entry = (&pointer + columns.insert_full(column).0).load();
            if number.element().is_float() { Expr::new(number.ty(), Kind::Reinterpret(entry)) } else { entry }
        });
        function.parameters.insert(0, pointer);
        for (row, (member, _)) in members.iter().enumerate() {
            let entries = columns.iter().map(|column| column[row]);
            let table = Tensor::from_ints(TensorType::new(&[columns.len()], Scalar::I32), entries);
            merged.insert(*member, Merged { function: function.clone(), table });
        }
    }
    merged
}

/// Is given a literal of 32 bits, and those bits.
type Replace<'r> = &'r mut dyn FnMut(&Expr, i64) -> Expr;

fn replace_numbers(
    function: &Function,
    takes_variables: &dyn Fn(&Expr) -> bool,
    replace: Replace,
) -> Function {
    let mut changed = function.clone();
    for_each_value(&mut changed.body, &mut |value| *value = replace_in(value, takes_variables, replace));
    changed
}

fn replace_in(expr: &Expr, takes_variables: &dyn Fn(&Expr) -> bool, replace: Replace) -> Expr {
    let keeps_literals = match (expr.kind(), expr.ty()) {
        (Kind::Constant(number), Type::Scalar(Scalar::I32)) => return replace(expr, number.to_i64()),
        (Kind::Constant(number), Type::Scalar(Scalar::F32)) => {
            return replace(expr, (number.to_f64() as f32).to_bits().into());
        }
        (Kind::Intrinsic(..), _) => !takes_variables(expr),
        (kind, _) => matches!(kind, Kind::Binary(Binary::Div | Binary::Rem, ..)),
    };
    expr.map(|operand| match operand.kind() {
        Kind::Constant(_) if keeps_literals => operand.clone(),
        _ => replace_in(operand, takes_variables, replace),
    })
}

fn for_each_value(block: &mut [Stmt], action: &mut impl FnMut(&mut Expr)) {
    for stmt in block {
        match stmt {
            Stmt::Let { value, .. }
            | Stmt::Set { value, .. }
            | Stmt::Store { value, .. }
            | Stmt::StoreUnaligned { value, .. }
            | Stmt::Effect(value) => action(value),
            Stmt::For { body, .. } => for_each_value(body, action),
            Stmt::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|block| for_each_value(block, action))
            }
            Stmt::Array { .. } | Stmt::Copy { .. } | Stmt::Fill { .. } | Stmt::Fail(_) => {}
        }
    }
}
