//! Custom operators: their options, and calls to those that only the user can supply.

use tosaka_ir::op::Custom;
use tosaka_ir::{Op, Value};

use super::{Result, Writer, unsupported};

const DOMAIN: &str = "tfl";

impl Writer<'_, '_, '_> {
    /// Inputs that are left out are not passed.
    pub fn call_custom(&mut self, code: &str) -> Result<Vec<Value>> {
        if !self.site.allows_custom_ops() {
            return Err(unsupported::custom(code));
        }
        let inputs = (0..self.site.operation().operands.len())
            .filter_map(|index| self.optional_input(index).transpose());
        let operands = inputs.map(|input| Ok(input?.value)).collect::<Result<Vec<_>>>()?;
        let results =
            (0..self.output_count()).map(|index| self.fixed_output(index)).collect::<Result<Vec<_>>>()?;
        let custom = Custom {
            operator_name: code.into(),
            domain_name: DOMAIN.into(),
            implementation_attrs: self.custom_options()?,
        };
        self.site.node(Op::Custom(custom), &operands, &results)
    }

    /// Options that are a C structure of 32-bit fields.
    pub fn custom_fields<const N: usize>(&self) -> Result<[i32; N]> {
        let bytes = self.custom_options()?;
        let fields = bytes.as_chunks().0.first_chunk::<N>();
        Ok(fields
            .ok_or_else(|| format!("its options must have {N} numbers of 32 bits"))?
            .map(i32::from_le_bytes))
    }
}
