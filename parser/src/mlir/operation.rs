//! Ops: their results, their operands and the generic syntax.

use tosaka_ir::module::{Operation, Type};
use tosaka_ir::words::counted;
use tosaka_ir::{Location, Span};

use super::Parser;
use super::cursor::{ANGLES, PARENS, Parsed, SQUARES};
use super::lexer::Kind;
use super::scope::Use;

/// `%name:count` before the `=`.
struct ResultGroup {
    name: Span,
    count: usize,
}

impl<'a> Parser<'a> {
    /// `(result-group,+ '=')? (generic-operation | custom-operation) origin?`
    pub fn operation(&mut self) -> Parsed<Operation> {
        let mut groups = Vec::new();
        let parsed = self.operation_with_results(&mut groups);
        if parsed.is_err() {
            groups.iter().for_each(|group| self.define_broken(group.name));
        }
        parsed
    }

    fn operation_with_results(&mut self, groups: &mut Vec<ResultGroup>) -> Parsed<Operation> {
        let first = self.token.span;
        if self.at(Kind::ValueName) {
            self.separated(|parser| parser.result_group().map(|group| groups.push(group)))?;
            self.expect(Kind::Equal)?;
        }
        // An op with regions may be most of the file, so its place is only its results and its name.
        let head = Span { start: first.start, end: self.token.span.end };
        let mut op = Operation { location: Location::Text(head), ..Default::default() };
        let result_types = match self.token.kind {
            Kind::String => self.generic_operation(&mut op)?,
            Kind::Word => self.custom_operation(&mut op)?,
            _ if groups.is_empty() => return self.expected("an op"),
            _ => return self.expected("the name of an op"),
        };
        op.origin = self.trailing_origin()?;
        self.define_results(&mut op, head, groups, &result_types)?;
        Ok(op)
    }

    /// `value (':' integer)?`
    fn result_group(&mut self) -> Parsed<ResultGroup> {
        let name = self.expect(Kind::ValueName)?;
        match self.after(Kind::Colon, |parser| parser.integer::<u32>("a number of results"))? {
            Some(0) => self.fail(self.since(name), "a name must stand for at least one result"),
            count => Ok(ResultGroup { name, count: count.unwrap_or(1) as usize }),
        }
    }

    fn define_results(
        &mut self,
        op: &mut Operation,
        head: Span,
        groups: &[ResultGroup],
        types: &[Type],
    ) -> Parsed<()> {
        if groups.is_empty() {
            op.results.extend(types.iter().map(|ty| self.values.add(ty.clone())));
            return Ok(());
        }
        let named = groups.iter().fold(0_usize, |sum, group| sum.saturating_add(group.count));
        if named != types.len() {
            let message =
                format!("the op has {}, but is given names for {named}", counted(types.len(), "result"));
            return self.fail(head, message);
        }
        for group in groups {
            let values = self.define(group.name, &types[op.results.len()..][..group.count]);
            op.results.extend(values);
        }
        Ok(())
    }

    /// `string generic-rest`
    ///
    /// Like each custom syntax, this fills in `op` and gives the types of its results.
    fn generic_operation(&mut self, op: &mut Operation) -> Parsed<Vec<Type>> {
        let span = self.token.span;
        op.name = self.name("the name of an op")?;
        if op.name.is_empty() {
            return self.fail(span, "the name of an op may not be empty");
        }
        self.generic_rest(op)
    }

    /// `'(' use,* ')' ('[' successor,* ']')? properties? ('(' region,* ')')? dictionary? ':' function-type`
    pub fn generic_rest(&mut self, op: &mut Operation) -> Parsed<Vec<Type>> {
        let operands = self.list(PARENS, Self::value_use)?;
        if self.at(Kind::OpenSquare) {
            op.successors = self.list(SQUARES, Self::successor)?;
        }
        self.optional_properties(op)?;
        if self.at(Kind::OpenParen) {
            op.regions = self.list(PARENS, |parser| parser.region(&op.name, &[]))?;
        }
        self.optional_dictionary(&mut op.attributes)?;
        self.expect(Kind::Colon)?;
        self.signature(op, &operands)
    }

    /// `('<' attribute '>')?`
    pub fn optional_properties(&mut self, op: &mut Operation) -> Parsed<()> {
        if self.at(Kind::Less) { self.within(ANGLES, |parser| parser.properties(op)) } else { Ok(()) }
    }

    /// `attribute`, which is a dictionary in the known dialects.
    fn properties(&mut self, op: &mut Operation) -> Parsed<()> {
        if op.has_known_dialect() {
            op.attributes = self.dictionary()?;
        } else {
            op.properties = Some(Box::new(self.attribute()?));
        }
        Ok(())
    }

    /// `value ('#' decimal)?`
    pub fn value_use(&mut self) -> Parsed<Use<'a>> {
        let name = self.expect(Kind::ValueName)?;
        let mut index = 0;
        if self.at(Kind::HashName) {
            index = self.spelling()[1..].parse().or_else(|_| self.expected_here("the number of a result"))?;
            self.bump();
        }
        Ok(Use { name: self.slice(name), index, span: self.since(name) })
    }

    /// `use,*`
    pub fn value_uses(&mut self) -> Parsed<Vec<Use<'a>>> {
        if self.at(Kind::ValueName) { self.separated(Self::value_use) } else { Ok(Vec::new()) }
    }

    /// `function-type`, whose inputs are the types of `operands`. Gives the types of the results.
    pub fn signature(&mut self, op: &mut Operation, operands: &[Use<'a>]) -> Parsed<Vec<Type>> {
        let (first, ty) = (self.token.span, self.function_type()?);
        self.add_operands(op, operands, &ty.inputs, self.since(first))?;
        Ok(ty.results)
    }

    /// `':' type,+`, which are the types of `operands`. With no operands there is nothing.
    pub fn operand_types(&mut self, op: &mut Operation, operands: &[Use<'a>]) -> Parsed<()> {
        if operands.is_empty() {
            return Ok(());
        }
        self.expect(Kind::Colon)?;
        let (first, types) = (self.token.span, self.separated(Self::ty)?);
        self.add_operands(op, operands, &types, self.since(first))
    }

    /// `span` is where the types were written.
    pub fn add_operands(
        &mut self,
        op: &mut Operation,
        operands: &[Use<'a>],
        types: &[Type],
        span: Span,
    ) -> Parsed<()> {
        if operands.len() != types.len() {
            let (operands, types) =
                (counted(operands.len(), "operand"), counted(types.len(), "operand type"));
            return self.fail(span, format!("the op has {operands}, but {types}"));
        }
        op.operands.extend(operands.iter().zip(types).map(|(&used, ty)| self.resolve(used, ty)));
        Ok(())
    }
}
