//! The attributes that belong to an op's definition. They are stored without their names.

use tosaka_ir::module::{Attribute, Operation};

use super::attributes::add;
use super::cursor::{Cursor, Result, look_up};
use super::{Reader, unsupported};

/// The names of an op's properties, which are stored in alphabetical order. A `?` marks one that may be absent.
fn layout(op: &str) -> Option<&'static str> {
    Some(match op.split_once('.')? {
        ("builtin", "module") => "sym_name? sym_visibility?",
        ("func", "func") => "arg_attrs? function_type no_inline? res_attrs? sym_name sym_visibility?",
        ("func", "call") => "arg_attrs? callee no_inline? res_attrs?",
        ("func", "call_indirect") => "arg_attrs? res_attrs?",
        ("func" | "arith", "constant") => "value",
        ("tosa", name) => return tosa_layout(name),
        _ => return None,
    })
}

fn tosa_layout(name: &str) -> Option<&'static str> {
    Some(match name {
        "apply_scale" => "rounding_mode",
        "argmax" | "reduce_max" | "reduce_min" => "axis nan_mode?",
        "arithmetic_right_shift" => "round",
        "avg_pool2d" => "acc_type kernel pad stride",
        "cast_from_block_scaled" | "cast_to_block_scaled" | "matmul_t_block_scaled" => "block_size",
        "clamp" => "max_val min_val nan_mode?",
        "concat" | "dim" | "reduce_all" | "reduce_any" | "reduce_product" | "reduce_sum" | "reverse" => {
            "axis"
        }
        "const" | "const_shape" => "values",
        "conv2d" | "conv3d" | "depthwise_conv2d" => "acc_type dilation local_bound? pad stride",
        "custom" => "domain_name implementation_attrs operator_name",
        "fft2d" => "inverse local_bound?",
        "max_pool2d" => "kernel nan_mode? pad stride",
        "maximum" | "minimum" => "nan_mode?",
        "rescale" => "input_unsigned output_unsigned per_channel rounding_mode scale32",
        "resize" => "mode",
        "rfft2d" => "local_bound?",
        "transpose" => "perms",
        "transpose_conv2d" => "acc_type local_bound? out_pad stride",
        "variable" => "initial_value? sym_name type var_shape",
        "variable_read" | "variable_write" => "name",
        _ => return None,
    })
}

impl Reader<'_> {
    /// `(attribute | attribute|is-present)*`, at `index` in the table of properties.
    pub fn registered_properties(&mut self, op: &mut Operation, index: usize) -> Result<()> {
        let Some(layout) = layout(&op.name) else {
            // Arm's converter leaves the operators that it has no TOSA for, and `mlir-opt` cannot read those either.
            if op.name.starts_with("tfl.") {
                return Err(
                    "the converter left this operator of TFLite; give tosaka the .tflite file itself".into(),
                );
            }
            return unsupported("the layout of its properties is not known".into());
        };
        let mut stored = *look_up(&self.properties, index, "list of properties")?;
        for field in layout.split(' ') {
            let (name, (index, is_present)) = match field.strip_suffix('?') {
                Some(name) => (name, stored.flagged()?),
                None => (field, (stored.index()?, true)),
            };
            if is_present {
                op.attributes.insert(name.into(), self.attribute_at(index)?);
            }
        }
        if stored.is_empty() { Ok(()) } else { unsupported("it has more properties than are known".into()) }
    }

    /// `attribute`, at `index` in the table of properties.
    pub fn unregistered_properties(&mut self, op: &mut Operation, index: usize) -> Result<()> {
        let index = look_up(&self.properties, index, "list of properties")?.whole(Cursor::index)?;
        let properties = self.attribute_at(index)?;
        if op.has_known_dialect() {
            return add_all(op, properties);
        }
        op.properties = Some(Box::new(properties));
        Ok(())
    }
}

pub(super) fn add_all(op: &mut Operation, dictionary: Attribute) -> Result<()> {
    let Attribute::Dictionary(entries) = dictionary else {
        return Err("its attributes are not a dictionary".into());
    };
    entries.into_iter().try_for_each(|(key, value)| add(&mut op.attributes, key, value))
}
