//! Legalization of TFLite's `tfl` ops, so that a program gives the results of a runtime's reference kernels.
//!
//! An operator that is a sum or product followed by a rescale is written as a float op between casts, which
//! [rescale insertion](crate::insert_rescales) lowers with the runtime's roundings. One that has an integer
//! algorithm of its own, such as softmax, is written in integer TOSA at once.

mod build;
mod checks;
mod complex;
mod custom;
mod dynamic_range;
mod elementary;
mod fixed_point;
mod floats;
mod long_product;
mod math;
mod movement;
mod nearest;
mod operators;
mod quantized;
mod read;
mod settings;
mod sigmoid;
mod standard_state;
mod state;
mod sums;
mod tables;
mod unsupported;

use std::cell::RefCell;

pub use operators::{Operator, operators};
pub use standard_state::with_standard_state;
use state::Declarations;
use tosaka_ir::module::Operation;
use tosaka_ir::op::Encoding;
use tosaka_ir::{Dialect, Imported, Objection, Site, TensorType, Value};

type Result<T> = std::result::Result<T, Objection>;

/// Whose results to give, where the two differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    LiteRt,
    Micro,
}

/// Imports the `tfl` ops of one module.
pub struct Legalizer {
    runtime: Runtime,
    declarations: RefCell<Declarations>,
}

impl Legalizer {
    pub fn new(runtime: Runtime) -> Self {
        Self { runtime, declarations: RefCell::default() }
    }
}

impl Dialect for Legalizer {
    fn owns(&self, operation: &Operation) -> bool {
        operation.name.starts_with("tfl.")
    }

    fn import(&self, site: &mut Site) -> Result<Vec<Imported>> {
        let operation = site.operation();
        let mut g = Writer {
            site,
            runtime: self.runtime,
            declarations: &self.declarations,
            part: None,
            absent: Vec::new(),
        };
        let results = match &operation.name["tfl.".len()..] {
            "no_value" => vec![Imported::Absent],
            "pseudo_const" | "pseudo_qconst" if g.flag("tfl.is_variable")? => vec![g.variable_tensor()?],
            "pseudo_const" | "pseudo_qconst" => vec![g.literal()?],
            name => g.operator(name)?,
        };
        if results.len() != operation.results.len() {
            return Err(
                format!("expected {} results, found {}", results.len(), operation.results.len()).into()
            );
        }
        Ok(results)
    }
}

/// Reads one `tfl` op, and writes its nodes.
struct Writer<'w, 's, 'a> {
    site: &'w mut Site<'s, 'a>,
    runtime: Runtime,
    declarations: &'w RefCell<Declarations>,
    /// Whether the operator sees only the real part of its complex tensors, at 0, or only the imaginary one.
    part: Option<usize>,
    /// The results for which the operator gives no value, since they are empty or of a size that varies.
    absent: Vec<usize>,
}

impl Writer<'_, '_, '_> {
    /// `name` is the op's, without `tfl.`.
    fn operator(&mut self, name: &str) -> Result<Vec<Imported>> {
        let (count, code) = (self.output_count(), self.word("custom_code", Some(""))?);
        let is_custom = name == "custom";
        let is_named = |operator: &&Operator| {
            operator.is_custom() == is_custom && operator.name == if is_custom { code } else { name }
        };
        let values = match operators().find(is_named) {
            Some(_) if count > 0 && (0..count).all(|index| self.is_empty(index)) => self.no_values(),
            Some(operator) if self.treats_parts_alike(operator) => self.by_parts(operator)?,
            Some(operator) => (operator.lower)(self)?,
            None if is_custom => self.call_custom(code)?,
            None => return Err(unsupported::builtin(name)),
        };
        let mut results: Vec<_> = values.into_iter().map(Some).collect();
        self.absent.iter().for_each(|&index| results.insert(index.min(results.len()), None));
        // A handle stands for a value of a type that is no tensor's.
        if name != "var_handle" {
            self.check_results(&results)?;
        }
        Ok(results
            .into_iter()
            .map(|value| value.map_or(Imported::Absent, |value| self.site.imported(value)))
            .collect())
    }

    /// What an operator returns if all its results are [absent](Self::absent).
    fn no_values(&mut self) -> Vec<Value> {
        self.absent = (0..self.output_count()).collect();
        Vec::new()
    }
}

/// A tensor that an operator reads.
#[derive(Clone)]
struct Operand {
    value: Value,
    ty: TensorType,
    /// `None` unless it is quantized.
    encoding: Option<Encoding>,
}
