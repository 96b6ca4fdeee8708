//! Ops, and the regions, blocks and values within them.

use tosaka_ir::Location;
use tosaka_ir::module::{Block, Operation, Region, ValueId};

use super::cursor::{Cursor, Result, look_up};
use super::properties::add_all;
use super::sections::{self, Section};
use super::{Reader, unsupported};
use crate::binary::{self, OperatorLabel};
use crate::mlir::{excerpt, is_isolated};

const HAS_ATTRIBUTES: u8 = 1;
const HAS_RESULTS: u8 = 1 << 1;
const HAS_OPERANDS: u8 = 1 << 2;
const HAS_SUCCESSORS: u8 = 1 << 3;
const HAS_REGIONS: u8 = 1 << 4;
const HAS_USE_ORDERS: u8 = 1 << 5;
const HAS_PROPERTIES: u8 = 1 << 6;

/// What the ops of the region in hand can refer to.
#[derive(Default)]
pub(super) struct Scope {
    /// A slot for each value of the regions from the nearest isolated one inwards. Operands count through these.
    slots: Vec<Option<Defined>>,
    /// The slot of the next value.
    next: usize,
    blocks: usize,
}

#[derive(Clone, Copy)]
struct Defined {
    value: ValueId,
    /// What its type takes from the budget. Text repeats the type at every use.
    type_bytes: usize,
}

impl Reader<'_> {
    /// `block`, with one op. It is put in a module unless it is one.
    pub fn root(&mut self, cursor: &mut Cursor) -> Result<Operation> {
        // The op at fault is the last to have a label, or the one after it.
        let mut body = self.block(cursor).map_err(|why| match self.labels.last() {
            Some(label) => format!("at or after {:?}: {why}", label.name),
            None => why,
        })?;
        Ok(match &mut body.operations[..] {
            [only] if only.name == "builtin.module" => std::mem::take(only),
            _ => binary::root(body.operations),
        })
    }

    /// `op-count|has-arguments (list<argument> has-use-orders use-orders?)? operation*`
    fn block(&mut self, cursor: &mut Cursor) -> Result<Block> {
        let (count, has_arguments) = cursor.flagged()?;
        let mut arguments = Vec::new();
        if has_arguments {
            arguments = cursor.list(|cursor| self.argument(cursor))?;
            if cursor.byte()? != 0 {
                skip_use_orders(cursor, arguments.len())?;
            }
        }
        Ok(Block { arguments, operations: cursor.repeat(count, |cursor| self.operation(cursor))? })
    }

    /// `type|has-location location?`
    fn argument(&mut self, cursor: &mut Cursor) -> Result<ValueId> {
        let (ty, has_location) = cursor.flagged()?;
        let defined = self.value(ty)?;
        if has_location && let Some(origin) = self.origin(cursor)? {
            self.values.set_origin(defined.value, origin);
        }
        self.scope.define(defined)
    }

    /// `name mask location attributes? properties? list<type>? list<operand>? list<block>? use-orders? regions?`
    fn operation(&mut self, cursor: &mut Cursor) -> Result<Operation> {
        self.budget.spend(size_of::<Operation>())?;
        let (name, mask) = (self.names.op(cursor)?, cursor.byte()?);
        let has = |part: u8| mask & part != 0;
        let mut op = Operation {
            name: format!("{}.{}", self.budget.name(name.dialect)?, self.budget.name(name.name)?),
            origin: self.origin(cursor)?,
            ..Default::default()
        };
        op.location = self.label(&op);
        let dictionary = has(HAS_ATTRIBUTES).then(|| self.attribute(cursor)).transpose()?;
        match has(HAS_PROPERTIES) {
            true if name.is_registered => self.registered_properties(&mut op, cursor.index()?)?,
            true => self.unregistered_properties(&mut op, cursor.index()?)?,
            false => {}
        }
        dictionary.into_iter().try_for_each(|dictionary| add_all(&mut op, dictionary))?;
        let results =
            if has(HAS_RESULTS) { cursor.list(|cursor| self.value(cursor.index()?))? } else { Vec::new() };
        if has(HAS_OPERANDS) {
            op.operands = cursor.list(|cursor| self.operand(cursor.index()?))?.into();
        }
        if has(HAS_SUCCESSORS) {
            op.successors = cursor.list(|cursor| self.scope.successor(cursor.index()?))?;
        }
        if has(HAS_USE_ORDERS) {
            skip_use_orders(cursor, results.len())?;
        }
        if has(HAS_REGIONS) {
            op.regions = self.regions(&op.name, cursor)?;
        }
        // Only now, so that the op's own regions cannot use them.
        op.results = results.into_iter().map(|result| self.scope.define(result)).collect::<Result<_>>()?;
        Ok(op)
    }

    /// `count|is-isolated region*`. Isolated regions use no value from outside, and stand in a section of their own.
    fn regions(&mut self, op: &str, cursor: &mut Cursor) -> Result<Vec<Region>> {
        let (count, isolated) = cursor.flagged()?;
        let read = |reader: &mut Self, cursor: &mut Cursor| {
            cursor.repeat(count, |cursor| reader.nested(|reader| reader.region(cursor)))
        };
        if !isolated {
            return if is_isolated(op) {
                Err("its regions must be isolated".into())
            } else {
                read(self, cursor)
            };
        }
        let outer = std::mem::take(&mut self.scope);
        let regions = sections::nested(cursor, Section::Operations)?.whole(|cursor| read(self, cursor));
        self.scope = outer;
        regions
    }

    /// `block-count (value-count block*)?`
    fn region(&mut self, cursor: &mut Cursor) -> Result<Region> {
        let count = cursor.index()?;
        if count == 0 {
            return Ok(Region::default());
        }
        let values = cursor.index()?;
        if values > cursor.rest().len() {
            return Err(format!("a region of {} bytes cannot have {values} values", cursor.rest().len()));
        }
        self.budget.spend(values.saturating_mul(size_of::<Option<Defined>>()))?;
        let (first, next, blocks) = (self.scope.slots.len(), self.scope.next, self.scope.blocks);
        self.scope.slots.resize(first + values, None);
        (self.scope.next, self.scope.blocks) = (first, count);
        let region = Region { blocks: cursor.repeat(count, |cursor| self.block(cursor))? };
        self.scope.slots.truncate(first);
        (self.scope.next, self.scope.blocks) = (next, blocks);
        Ok(region)
    }

    /// A new value, with the type at this index.
    fn value(&mut self, ty: usize) -> Result<Defined> {
        let (ty, type_bytes) = self.type_at(ty)?;
        Ok(Defined { value: self.values.add(ty), type_bytes })
    }

    fn operand(&mut self, index: usize) -> Result<ValueId> {
        let Some(defined) = *look_up(&self.scope.slots, index, "value")? else {
            return unsupported(format!("value {index} is used before it is defined"));
        };
        self.budget.spend(defined.type_bytes)?;
        Ok(defined.value)
    }

    /// Functions count as graphs, and ops are counted from their function's start.
    fn label(&mut self, op: &Operation) -> Location {
        let is_function = op.name == "func.func";
        self.functions += usize::from(is_function);
        let index = self.labels.last().filter(|_| !is_function).map_or(0, |last| last.index + 1);
        let output = op.origin.as_deref().map(|origin| excerpt(origin).replace('"', "")).unwrap_or_default();
        let (graph, name) = (self.functions.saturating_sub(1), excerpt(&op.name).into());
        self.labels.push(OperatorLabel { graph, index, name, output });
        Location::Operator(self.labels.len() as u32 - 1)
    }
}

impl Scope {
    fn define(&mut self, defined: Defined) -> Result<ValueId> {
        *self.slots.get_mut(self.next).ok_or("a region has more values than it declares")? = Some(defined);
        self.next += 1;
        Ok(defined.value)
    }

    /// Nothing may branch to a region's first block.
    fn successor(&self, block: usize) -> Result<usize> {
        if (1..self.blocks).contains(&block) {
            Ok(block)
        } else {
            Err(format!("it cannot branch to block {block}"))
        }
    }
}

/// `order` for one value, or else `list<value order>`, where an order is `count|is-pairs index*`.
///
/// They record the order in which MLIR links a value's uses, which a module here does not have.
fn skip_use_orders(cursor: &mut Cursor, values: usize) -> Result<()> {
    let order = |cursor: &mut Cursor| {
        let (count, _) = cursor.flagged()?;
        cursor.repeat(count, |cursor| cursor.number().map(drop)).map(drop)
    };
    if values <= 1 {
        order(cursor)
    } else {
        cursor.list(|cursor| cursor.number().and_then(|_| order(cursor))).map(drop)
    }
}
