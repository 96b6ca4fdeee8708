//! The fields of TFLite's tables that are read.

macro_rules! tables {
    ($($table:ident { $($field:ident $place:literal $name:literal),* })*) => {$(
        pub mod $table {
            $(pub const $field: crate::flatbuffer::Field = ($place, $name);)*
        }
    )*};
}

tables! {
    model {
        VERSION 0 "version", OPERATOR_CODES 1 "operator_codes", SUBGRAPHS 2 "subgraphs", BUFFERS 4 "buffers",
        SIGNATURES 7 "signature_defs"
    }
    operator_code { SMALL_CODE 0 "deprecated_builtin_code", CUSTOM_CODE 1 "custom_code", CODE 3 "builtin_code" }
    subgraph { TENSORS 0 "tensors", INPUTS 1 "inputs", OUTPUTS 2 "outputs", OPERATORS 3 "operators" }
    operator {
        CODE 0 "opcode_index", INPUTS 1 "inputs", OUTPUTS 2 "outputs", OPTIONS_TAG 3 "builtin_options_type",
        OPTIONS 4 "builtin_options", INTERMEDIATES 8 "intermediates"
    }
    tensor {
        SHAPE 0 "shape", TYPE 1 "type", BUFFER 2 "buffer", NAME 3 "name", QUANTIZATION 4 "quantization",
        IS_VARIABLE 5 "is_variable", SPARSITY 6 "sparsity", SHAPE_SIGNATURE 7 "shape_signature",
        HAS_RANK 8 "has_rank", EXTERNAL_BUFFER 10 "external_buffer"
    }
    quantization {
        SCALES 2 "scale", ZERO_POINTS 3 "zero_point", DETAILS_TAG 4 "details_type", AXIS 6 "quantized_dimension"
    }
    buffer { DATA 0 "data", OFFSET 1 "offset", SIZE 2 "size" }
    signature { INPUTS 0 "inputs", OUTPUTS 1 "outputs", KEY 2 "signature_key", SUBGRAPH 4 "subgraph_index" }
    tensor_map { NAME 0 "name", TENSOR 1 "tensor_index" }
}
