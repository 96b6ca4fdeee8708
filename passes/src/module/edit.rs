//! The walk that module passes share: each op in the order of the text is replaced by any number of ops.

use std::collections::{HashMap, HashSet};
use std::mem::{replace, take};

use tosaka_ir::Location;
use tosaka_ir::module::{Attribute, Attributes, Dense, Module, Operation, Origin, Type, ValueId, Values};

pub(crate) trait Edit {
    /// Pushes whatever takes the place of `op`, whose regions have been edited already.
    fn op(&mut self, editor: &mut Editor, op: Operation);

    /// Is called at the start of each region of the op named `parent`.
    fn enter(&mut self, _editor: &mut Editor, _parent: &str, _arguments: &mut [ValueId]) {}
}

impl<F: FnMut(&mut Editor, Operation)> Edit for F {
    fn op(&mut self, editor: &mut Editor, op: Operation) {
        self(editor, op);
    }
}

pub(crate) fn edit(module: &mut Module, pass: &mut impl Edit) {
    let mut editor = Editor { values: take(&mut module.values), ..Editor::default() };
    editor.regions(&mut module.root, pass);
    module.values = editor.values;
    remove_unused(module, &editor.spare);
}

#[derive(Default)]
pub(crate) struct Editor {
    pub values: Values,
    /// The current block so far.
    operations: Vec<Operation>,
    /// Of the op being replaced. New ops share it.
    place: (Location, Option<Origin>),
    constants: HashMap<ValueId, Operation>,
    spare: HashSet<ValueId>,
}

impl Editor {
    fn regions(&mut self, parent: &mut Operation, pass: &mut impl Edit) {
        for (index, block) in
            parent.regions.iter_mut().flat_map(|region| region.blocks.iter_mut().enumerate())
        {
            let outer = take(&mut self.operations);
            if index == 0 {
                self.place = (parent.location, parent.origin.clone());
                pass.enter(self, &parent.name, &mut block.arguments);
            }
            for mut op in take(&mut block.operations) {
                self.regions(&mut op, pass);
                self.place = (op.location, op.origin.clone());
                pass.op(self, op);
            }
            block.operations = replace(&mut self.operations, outer);
        }
    }

    pub fn push(&mut self, op: Operation) {
        let constant = match (op.name.as_str(), &op.operands[..]) {
            ("tosa.const" | "tosa.const_shape" | "arith.constant", []) => Some(op.clone()),
            ("quant.scast", &[operand]) => self.constant(operand).cloned(),
            _ => None,
        };
        self.constants.extend(op.results.first().copied().zip(constant));
        self.operations.push(op);
    }

    /// Pushes a new op that defines `result`.
    pub fn define(&mut self, result: ValueId, name: &str, operands: &[ValueId], attributes: Attributes) {
        let (location, origin) = self.place.clone();
        let (name, operands, results) = (name.into(), operands.into(), [result].into());
        self.push(Operation { name, operands, results, attributes, location, origin, ..Default::default() });
    }

    /// Pushes a new op with a new result, which is removed again if it finds no use.
    pub fn emit(&mut self, name: &str, operands: &[ValueId], attributes: Attributes, ty: Type) -> ValueId {
        let result = self.values.add(ty);
        self.define(result, name, operands, attributes);
        self.remove_if_unused(result);
        result
    }

    /// Puts a new value in the place of each definition that `retyped` gives a type, and notes it in `twins`.
    /// Returns the definitions that were replaced.
    pub fn redefine(
        &mut self,
        definitions: &mut [ValueId],
        retyped: fn(&Type) -> Option<Type>,
        twins: &mut HashMap<ValueId, ValueId>,
    ) -> Vec<ValueId> {
        let redefine = |definition: &mut ValueId| {
            let twin = self.values.add(retyped(self.values.ty(*definition))?);
            if let Some(origin) = self.values.origin(*definition).cloned() {
                self.values.set_origin(twin, origin);
            }
            twins.insert(*definition, twin);
            Some(replace(definition, twin))
        };
        definitions.iter_mut().filter_map(redefine).collect()
    }

    /// Marks a value that is the only result of an op without effects.
    pub fn remove_if_unused(&mut self, value: ValueId) {
        self.spare.insert(value);
    }

    /// Marks a constant, and the one that it may be a cast of.
    pub fn remove_constant_if_unused(&mut self, value: ValueId) {
        self.spare.extend(self.constants.get(&value).into_iter().flat_map(|op| [value, op.results[0]]));
    }

    /// The constant op that holds the bits of `value`, seen through storage casts.
    pub fn constant(&self, value: ValueId) -> Option<&Operation> {
        self.constants.get(&value)
    }

    /// The name and contents of the attribute in which that op holds them.
    pub fn literal(&self, value: ValueId) -> Option<(&'static str, &Attribute)> {
        let attributes = &self.constant(value)?.attributes;
        ["values", "value"].into_iter().find_map(|key| Some((key, attributes.get(key)?)))
    }

    pub fn dense(&self, value: ValueId) -> Option<&Dense> {
        self.literal(value)?.1.as_dense()
    }

    /// A tensor's element type, or a scalar's own.
    pub fn element(&self, value: ValueId) -> &Type {
        element(self.values.ty(value))
    }
}

pub(crate) fn element(ty: &Type) -> &Type {
    ty.as_tensor().map_or(ty, |tensor| &tensor.element)
}

pub(crate) fn with_element(ty: &Type, element: Type) -> Type {
    match ty.as_tensor() {
        Some(tensor) => Type::tensor(tensor.shape.clone(), element),
        None => element,
    }
}

/// Removes the ops that define `spare` values, unless an op that stays uses them.
pub(crate) fn remove_unused(module: &mut Module, spare: &HashSet<ValueId>) {
    let mut uses = vec![0_usize; module.values.count()];
    module.root.descendants().flat_map(|op| &op.operands).for_each(|operand| uses[operand.index()] += 1);
    sweep(&mut module.root, spare, &mut uses);
}

/// Goes backwards, so that users go before what they use.
fn sweep(parent: &mut Operation, spare: &HashSet<ValueId>, uses: &mut [usize]) {
    for block in parent.regions.iter_mut().flat_map(|region| &mut region.blocks).rev() {
        block.operations.reverse();
        block.operations.retain_mut(|op| {
            if matches!(op.results[..], [result] if uses[result.index()] == 0 && spare.contains(&result)) {
                op.operands.iter().for_each(|operand| uses[operand.index()] -= 1);
                return false;
            }
            sweep(op, spare, uses);
            true
        });
        block.operations.reverse();
    }
}
