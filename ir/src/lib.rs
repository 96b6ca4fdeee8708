//! The two forms of a model, and what they mean.
//!
//! A [`module::Module`] is MLIR as it was written: any op, any type, shapes that may be unknown.
//! A [`Program`] is TOSA 1.0 with static shapes and typed [`Op`]s; it is what gets rewritten,
//! interpreted and compiled.

mod build;
pub mod conformance;
mod diagnostic;
mod eval;
mod export;
mod graph;
mod import;
mod infer;
pub mod limits;
pub mod module;
pub mod op;
mod print;
mod scalar;
mod tensor;
mod verify;
pub mod words;

pub use build::{MAX_CONCAT_OPERANDS, OpBuilder, Outcome, shape_with_rank};
pub use diagnostic::{Diagnostic, Location, Severity, Span};
pub use eval::{
    Fault, Interpreter, ResizeTap, Windows, evaluate, multiplier_and_shift, reciprocal_scale, resize_repeats,
    resize_taps,
};
pub use export::{Rebuilt, callee, defined_functions, export};
pub use graph::{
    Graph, Interval, Labels, Node, Normalization, Port, Program, Quantization, TensorName, Value, Variable,
};
pub use import::{
    CALL_CUSTOM, CUT_AROUND, Cut, Declared, Dialect, ImportOptions, Imported, Objection, Site, cut,
    entry_arguments, entry_functions, entry_input_ports, entry_input_types, has_default_entry, import,
    import_with, open_shapes, set_named_extents, specialize,
};
pub use infer::{ShapeInference, check_node, infer_shape, infer_shapes};
pub use op::{Op, OpKind};
pub use print::{Syntax, print};
pub use scalar::{Number, Scalar};
pub use tensor::{Shape, Tensor, TensorType, row_major_strides};
pub use verify::{VerifyOptions, nearest, nearest_op, verify};
