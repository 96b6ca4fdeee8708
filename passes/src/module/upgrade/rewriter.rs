//! The walk over a module, and what a step can ask about values and add to the block.

use std::collections::{HashMap, HashSet};
use std::mem::take;

use tosaka_ir::module::{
    Attribute, Attributes, Dense, Dim, ElementFormat, Module, Operation, Origin, Signedness, Type, ValueId,
    Values,
};
use tosaka_ir::{Diagnostic, Location, Severity, Shape, ShapeInference, limits};

use super::attributes::{dense, string};
use super::{Era, Obstacle, steps};
use crate::module::edit::remove_unused;

pub(super) struct Rewriter {
    pub era: Era,
    declared: Values,
    /// The same values, with all that inference adds to their types.
    known: Values,
    inference: ShapeInference,
    constants: HashMap<ValueId, Dense>,
    /// Constants that an op has taken into another form, and that may now be unused.
    absorbed: HashSet<ValueId>,
    /// The new ops that go before the current one, whose place in the text they share.
    pending: Vec<Operation>,
    place: (Location, Option<Origin>),
    diagnostics: Vec<Diagnostic>,
}

impl Rewriter {
    pub fn run(module: &mut Module, era: Era, arguments: &[(ValueId, Shape)]) -> Vec<Diagnostic> {
        let mut known = module.values.clone();
        for (argument, shape) in arguments {
            known.set_shape(*argument, Some(shape.iter().copied().map(Some).collect()));
        }
        let (inference, constants, absorbed, pending, place, diagnostics) = Default::default();
        let declared = take(&mut module.values);
        let mut rewriter =
            Self { era, declared, known, inference, constants, absorbed, pending, place, diagnostics };
        rewriter.regions(&mut module.root);
        module.values = rewriter.declared;
        remove_unused(module, &rewriter.absorbed);
        rewriter.diagnostics
    }

    fn regions(&mut self, parent: &mut Operation) {
        for block in parent.regions.iter_mut().flat_map(|region| &mut region.blocks) {
            for mut op in take(&mut block.operations) {
                self.inference.enter(&op, &mut self.known);
                self.regions(&mut op);
                self.operation(&mut op);
                block.operations.append(&mut self.pending);
                block.operations.push(op);
            }
        }
    }

    fn operation(&mut self, op: &mut Operation) {
        let mut steps = steps(self.era, &self.known, op).peekable();
        if steps.peek().is_some() {
            let original = op.clone();
            self.place = (op.location, op.origin.clone());
            match steps.try_for_each(|step| step(self, op)) {
                Ok(()) => op.attributes.sort_keys(),
                Err(obstacle) => *op = self.give_up(original, obstacle),
            }
        }
        self.learn(op);
    }

    /// The op becomes opaque, so that the rest of the module can still be verified.
    fn give_up(&mut self, op: Operation, obstacle: Obstacle) -> Operation {
        self.pending.clear();
        let report = |severity, why| Diagnostic::new(severity, op.location, format!("{}: {why}", op.name));
        self.diagnostics.push(match obstacle {
            Obstacle::Malformed(why) => report(Severity::Error, why),
            Obstacle::Inexpressible(why) => report(Severity::Warning, why).with_help(
                "TOSA 1.0 has no form for this op, so it becomes a tosa.custom, which cannot be run",
            ),
        });
        as_custom(op)
    }

    fn learn(&mut self, op: &Operation) {
        self.inference.leave(op, &mut self.known);
        if let ("tosa.const" | "arith.constant", &[result]) = (op.name.as_str(), &op.results[..]) {
            let value = ["values", "value"].iter().find_map(|key| op.attributes.get(*key)?.as_dense());
            self.constants.extend(value.map(|value| (result, value.clone())));
        }
    }

    pub fn ty(&self, value: ValueId) -> &Type {
        self.known.ty(value)
    }

    pub fn element(&self, value: ValueId) -> Result<Type, String> {
        let ty = self.ty(value);
        ty.as_tensor()
            .map(|tensor| tensor.element.clone())
            .ok_or_else(|| format!("expected a tensor, found {ty}"))
    }

    pub fn dims(&self, value: ValueId) -> Option<&[Dim]> {
        self.known.dims(value)
    }

    pub fn extent(&self, value: ValueId, axis: usize) -> Dim {
        *self.dims(value)?.get(axis)?
    }

    /// The bits of each element of a short constant, which the caller is about to write in another form.
    pub fn absorb(&mut self, value: ValueId) -> Option<Vec<i64>> {
        let constant = self.constants.get(&value)?;
        let tensor = constant.ty.as_tensor()?;
        let format = ElementFormat::of(&tensor.element)?;
        let count = tensor.shape.as_ref()?.iter().try_fold(1usize, |count, dim| count.checked_mul((*dim)?));
        let count = count.filter(|&count| count <= 2 * limits::MAX_RANK)?;
        self.absorbed.insert(value);
        let stored = constant.bytes.chunks(format.bytes());
        Some(stored.cycle().take(count).map(|bytes| format.read(bytes) as i64).collect())
    }

    /// Adds an op with one result, whose shape is inferred where `ty` leaves it open.
    pub fn emit(&mut self, name: &str, operands: &[ValueId], attributes: Attributes, ty: Type) -> ValueId {
        let result = self.known.add(ty);
        let (location, origin) = self.place.clone();
        let (name, operands, results) = (name.into(), operands.into(), [result].into());
        let op = Operation { name, operands, results, attributes, location, origin, ..Default::default() };
        self.learn(&op);
        self.pending.push(op);
        self.declared.add(self.known.ty(result).clone())
    }

    /// A constant of rank 1, from the bits of its elements.
    pub fn vector(&mut self, element: &Type, values: &[i64]) -> Result<ValueId, Obstacle> {
        let format = ElementFormat::of(element)
            .ok_or_else(|| Obstacle::Inexpressible(format!("constants of {element} are not supported")))?;
        let attributes = [("values".into(), dense(storage(element), format, values))].into();
        Ok(self.emit(
            "tosa.const",
            &[],
            attributes,
            Type::tensor(Some(vec![Some(values.len())]), element.clone()),
        ))
    }

    pub fn shape(&mut self, values: &[i64]) -> ValueId {
        self.emit(
            "tosa.const_shape",
            &[],
            [("values".into(), indices(values))].into(),
            Type::Shape(values.len()),
        )
    }

    /// `dims` may leave one extent open.
    pub fn reshape(&mut self, value: ValueId, dims: &[Dim]) -> Result<ValueId, Obstacle> {
        let (shape, element) = (self.shape_of(dims)?, self.element(value)?);
        Ok(self.emit(
            "tosa.reshape",
            &[value, shape],
            Attributes::new(),
            Type::tensor(Some(dims.into()), element),
        ))
    }

    /// The operand that reshapes to `dims`.
    pub fn shape_of(&mut self, dims: &[Dim]) -> Result<ValueId, Obstacle> {
        if dims.iter().filter(|dim| dim.is_none()).count() > 1 {
            return Err(Obstacle::Inexpressible(
                "a tensor with several unknown extents must be reshaped".into(),
            ));
        }
        Ok(self.shape(&sizes(dims)))
    }
}

/// An op that nothing looks into, which keeps the old op's name and attributes as text.
fn as_custom(op: Operation) -> Operation {
    let attributes = [
        ("domain_name".into(), string("tosa")),
        ("implementation_attrs".into(), string(&Attribute::Dictionary(op.attributes).to_string())),
        ("operator_name".into(), string(op.name.trim_start_matches("tosa."))),
    ];
    Operation { name: "tosa.custom".into(), attributes: attributes.into(), ..op }
}

/// The type that holds a quantized element's bits, or else the element type itself.
pub(super) fn storage(element: &Type) -> Type {
    match element {
        Type::Quant(quant) => Type::signless(quant.bits),
        other => other.clone(),
    }
}

/// Extents, with -1 for an unknown one.
pub(super) fn sizes(dims: &[Dim]) -> Vec<i64> {
    dims.iter().map(|dim| dim.map_or(-1, |extent| extent as i64)).collect()
}

pub(super) fn indices(values: &[i64]) -> Attribute {
    dense(Type::Index, ElementFormat::Integer { bits: 64, signedness: Signedness::Signless }, values)
}

pub(super) fn operands<const COUNT: usize>(op: &Operation) -> Result<[ValueId; COUNT], String> {
    let found = op.operands.len();
    op.operands[..].try_into().map_err(|_| format!("the number of operands must be {COUNT}, found {found}"))
}

pub(super) fn result(op: &Operation) -> Result<ValueId, String> {
    match op.results[..] {
        [result] => Ok(result),
        _ => Err(format!("the number of results must be 1, found {}", op.results.len())),
    }
}
