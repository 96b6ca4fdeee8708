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
        METADATA 6 "metadata", SIGNATURES 7 "signature_defs"
    }
    operator_code { SMALL_CODE 0 "deprecated_builtin_code", CUSTOM_CODE 1 "custom_code", CODE 3 "builtin_code" }
    subgraph { TENSORS 0 "tensors", INPUTS 1 "inputs", OUTPUTS 2 "outputs", OPERATORS 3 "operators" }
    operator {
        CODE 0 "opcode_index", INPUTS 1 "inputs", OUTPUTS 2 "outputs", OPTIONS_TAG 3 "builtin_options_type",
        OPTIONS 4 "builtin_options", CUSTOM_OPTIONS 5 "custom_options", INTERMEDIATES 8 "intermediates",
        LARGE_OFFSET 9 "large_custom_options_offset", LARGE_SIZE 10 "large_custom_options_size",
        OPTIONS_2_TAG 11 "builtin_options_2_type", OPTIONS_2 12 "builtin_options_2"
    }
    tensor {
        SHAPE 0 "shape", TYPE 1 "type", BUFFER 2 "buffer", NAME 3 "name", QUANTIZATION 4 "quantization",
        IS_VARIABLE 5 "is_variable", SPARSITY 6 "sparsity", SHAPE_SIGNATURE 7 "shape_signature",
        HAS_RANK 8 "has_rank", EXTERNAL_BUFFER 10 "external_buffer"
    }
    quantization {
        SCALES 2 "scale", ZERO_POINTS 3 "zero_point", DETAILS_TAG 4 "details_type", DETAILS 5 "details",
        AXIS 6 "quantized_dimension"
    }
    blockwise { SCALES 0 "scales", ZERO_POINTS 1 "zero_points", SIZE 2 "block_size", SHAPE 3 "block_shape" }
    sparsity { ORDER 0 "traversal_order", BLOCK_MAP 1 "block_map", LEVELS 2 "dim_metadata" }
    level {
        FORMAT 0 "format", SIZE 1 "dense_size", SEGMENTS_TAG 2 "array_segments_type", SEGMENTS 3 "array_segments",
        INDICES_TAG 4 "array_indices_type", INDICES 5 "array_indices"
    }
    index_vector { VALUES 0 "values" }
    metadata { NAME 0 "name", BUFFER 1 "buffer" }
    model_metadata { SUBGRAPHS 3 "subgraph_metadata" }
    subgraph_metadata { INPUTS 2 "input_tensor_metadata", OUTPUTS 3 "output_tensor_metadata" }
    tensor_metadata { PROCESS_UNITS 4 "process_units", FILES 6 "associated_files" }
    process_unit { OPTIONS_TAG 0 "options_type", OPTIONS 1 "options" }
    normalization { MEAN 0 "mean", STD 1 "std" }
    associated_file { NAME 0 "name", TYPE 2 "type" }
    buffer { DATA 0 "data", OFFSET 1 "offset", SIZE 2 "size" }
    signature { INPUTS 0 "inputs", OUTPUTS 1 "outputs", KEY 2 "signature_key", SUBGRAPH 4 "subgraph_index" }
    tensor_map { NAME 0 "name", TENSOR 1 "tensor_index" }
}
