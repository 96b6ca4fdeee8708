//! `canonicalize`
//!
//! One walk in the order of the text: an op's operands have their final form when it is reached. The e-graph's
//! rules need every extent, so these folds share only their conditions.

mod algebra;
mod casts;
mod constants;
mod layout;
mod window;

use std::collections::{HashMap, HashSet};

use tosaka_ir::module::{Dim, Module, OpReader, Operation, Type, TypedOp, ValueId, Values};
use tosaka_ir::{Diagnostic, Number, Op, Tensor, TensorType};

use super::cse::{commutes, merge_equal_ops};
use super::edit::{Edit, Editor, edit};
use super::effects::{count_uses, is_constant};
use super::options::{Kind, PassOption};
use super::substitution::Substitution;
use super::upgrade::upgrade_in_place;

/// These steer MLIR's search for a fixed point. They are accepted so that `RUN:` lines work, and change nothing.
pub(crate) const OPTIONS: &[PassOption] = &[
    PassOption("max-iterations", Kind::Integer),
    PassOption("region-simplify", Kind::OneOf(&["normal", "disabled", "aggressive"])),
    PassOption("test-convergence", Kind::Flag),
    PassOption("top-down", Kind::Flag),
];

/// How often one op is rewritten. A few times suffice, unless ops use each other in a circle.
const MAX_REWRITES: usize = 16;

/// The second walk finds what equal constants and ops that became dead have hidden from the first.
const WALKS: usize = 2;

/// Upgrades and simplifies a verified module, and gives the upgrade's warnings.
pub(crate) fn canonicalize(module: &mut Module) -> Vec<Diagnostic> {
    let warnings = upgrade_in_place(module);
    for _ in 0..WALKS {
        let transposes = module.root.descendants().filter(|op| op.name == "tosa.transpose");
        let transposed = transposes.flat_map(|op| op.operands.iter().copied()).collect();
        let mut folder = Folder {
            facts: Facts { transposed, uses: count_uses(module), ..Default::default() },
            replaced: Default::default(),
        };
        edit(module, &mut folder);
        folder.replaced.apply_within(&mut module.root);
        merge_equal_ops(module, is_constant);
    }
    module.root.walk_mut(&mut |op| {
        if op.name == "func.func" || op.name.starts_with("tosa.") {
            op.blocks_mut().for_each(|block| block.operations.sort_by_key(|op| !is_constant(op)));
        }
    });
    warnings
}

/// What an op's result also is.
enum Form {
    Value(ValueId),
    Op(Op, Vec<ValueId>),
    /// Two ops of one operand each, and the type of the first one's result.
    Chain {
        source: ValueId,
        ops: Box<[Op; 2]>,
        between: Type,
    },
}

struct Folder {
    facts: Facts,
    replaced: Substitution,
}

/// What is known of the ops so far.
#[derive(Default)]
struct Facts {
    reader: OpReader,
    producers: HashMap<ValueId, TypedOp>,
    /// The name and operand of each cast outside TOSA.
    casts: HashMap<ValueId, (&'static str, ValueId)>,
    /// The operands of transposes.
    transposed: HashSet<ValueId>,
    /// As they were before this walk. They only decide what is worthwhile.
    uses: Vec<usize>,
}

impl Edit for Folder {
    fn op(&mut self, editor: &mut Editor, mut op: Operation) {
        self.replaced.apply_to_operands(&mut op);
        if let Some(same) = casts::fold(&mut self.facts, &editor.values, &mut op)
            && self.replaced.insert(op.results[0], same)
        {
            return;
        }
        let mut typed = self.facts.reader.read(&op, &editor.values);
        let is_known = |index: usize| self.facts.reader.tensor(op.operands[index]).is_some();
        if typed.is_some() && commutes(&op, &editor.values) && is_known(0) && !is_known(1) {
            op.operands.swap(0, 1);
            typed.iter_mut().for_each(|typed| typed.operands.swap(0, 1));
        }
        for _ in 0..MAX_REWRITES {
            let Some(old) = &typed else { break };
            let (new, operands) = match (Match { facts: &self.facts, values: &editor.values, op: old }).fold()
            {
                Some(Form::Value(same)) if self.replaced.insert(old.result, same) => return,
                Some(Form::Op(new, operands)) => (new, operands),
                Some(Form::Chain { source, ops, between }) => {
                    let ([first, second], result) = (*ops, editor.values.add(between));
                    let first = TypedOp { op: first, operands: vec![source], result };
                    let Some(written) = self.rewrite(editor, &op, &first) else { break };
                    self.op(editor, written);
                    (second, vec![result])
                }
                _ => break,
            };
            let new = TypedOp { op: new, operands, result: old.result };
            let Some(rewritten) = self.rewrite(editor, &op, &new) else { break };
            (op, typed) = (rewritten, Some(new));
        }
        self.facts.producers.extend(typed.map(|typed| (typed.result, typed)));
        editor.push(op);
    }
}

impl Folder {
    /// Pushes the constants of `new` and gives its operation, unless that is unsound or asks for a rescale.
    fn rewrite(&mut self, editor: &mut Editor, old: &Operation, new: &TypedOp) -> Option<Operation> {
        let mut written = new.write(old, &mut editor.values);
        let operation = written.pop()?;
        for constant in written {
            self.facts.reader.read(&constant, &editor.values);
            editor.push(constant);
        }
        self.facts.reader.read(&operation, &editor.values).map(|_| operation)
    }
}

/// One op, with what is known of its operands.
struct Match<'a> {
    facts: &'a Facts,
    values: &'a Values,
    op: &'a TypedOp,
}

impl Match<'_> {
    fn fold(&self) -> Option<Form> {
        self.op.operands.first()?;
        [algebra::fold, layout::fold, window::fold, constants::fold].into_iter().find_map(|fold| fold(self))
    }

    fn operand(&self, index: usize) -> ValueId {
        self.op.operands[index]
    }

    /// The op that gives `value`, and its first operand.
    fn producer(&self, value: ValueId) -> Option<(&Op, ValueId)> {
        let producer = self.facts.producers.get(&value)?;
        Some((&producer.op, *producer.operands.first()?))
    }

    fn has_one_use(&self, value: ValueId) -> bool {
        self.facts.uses.get(value.index()) == Some(&1)
    }

    fn dims(&self, value: ValueId) -> Option<&[Dim]> {
        self.values.dims(value)
    }

    fn static_type(&self, value: ValueId) -> Option<TensorType> {
        let shape = self.dims(value)?.iter().copied().collect::<Option<_>>()?;
        Some(TensorType { shape, element: self.values.scalar(value)? })
    }

    fn splat(&self, value: ValueId) -> Option<Number> {
        self.facts.reader.tensor(value)?.as_splat()
    }

    fn result_type(&self) -> &Type {
        self.values.ty(self.op.result)
    }

    /// `value`, which is known to have the result's shape and elements, if it is written with its type too.
    fn same(&self, value: ValueId) -> Option<Form> {
        (self.values.ty(value) == self.result_type()).then_some(Form::Value(value))
    }

    /// As [`Self::same`], for an operand that the others may broadcast. An open extent may be 1 when it runs.
    fn unbroadcast(&self, value: ValueId) -> Option<Form> {
        let stays_within = |&other: &ValueId| match (self.dims(value), self.dims(other)) {
            _ if other == value => true,
            (Some(own), Some(other)) => {
                own.iter().zip(other).all(|(own, &other)| own.is_some() || other == Some(1))
            }
            (None, Some(other)) => other.iter().all(|&extent| extent == Some(1)),
            (_, None) => self.static_type(value).is_some(),
        };
        self.same(value).filter(|_| self.op.operands.iter().all(stays_within))
    }

    /// The result with every element `value`.
    fn filled(&self, value: i64) -> Option<Form> {
        let ty = self.static_type(self.op.result)?;
        let number = Number::of(ty.element, value);
        Some(Form::Op(Op::constant(Tensor::splat(ty, number)), Vec::new()))
    }
}
