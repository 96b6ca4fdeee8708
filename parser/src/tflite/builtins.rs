//! How the options of the builtin operators are stored.

use Kind::*;

/// How an option is stored, with its default if that is not always zero.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Int(i32),
    Flag(bool),
    Float,
    Ints,
    Floats,
    Text,
    /// An enum that the `tfl` dialect writes as a string.
    Word(&'static [&'static str]),
    /// An enum for which the `tfl` dialect has an attribute of this name.
    Case(&'static str, &'static [&'static str]),
    /// The type of the accumulator, if the file asks for one.
    BiasType,
    /// A field that no runtime reads.
    Retired,
}

type Setting = (&'static str, Kind);

const ACTIVATION: Setting =
    ("fused_activation_function", Word(&["NONE", "RELU", "RELU_N1_TO_1", "RELU6", "TANH", "SIGN_BIT"]));
const PADDING: Setting = ("padding", Word(&["SAME", "VALID"]));
const ASYMMETRIC: Setting = ("asymmetric_quantize_inputs", Flag(false));
const BIAS_TYPE: Setting = ("quantized_bias_type", BiasType);

/// The tag of an operator's table in the union of options, and the table's fields in order.
#[rustfmt::skip]
pub(super) fn options(operator: &str) -> Option<(u8, &'static [Setting])> {
    Some(match operator {
        "CONV_2D" => (1, &[
            PADDING, ("stride_w", Int(0)), ("stride_h", Int(0)), ACTIVATION, ("dilation_w_factor", Int(1)),
            ("dilation_h_factor", Int(1)), BIAS_TYPE,
        ]),
        "DEPTHWISE_CONV_2D" => (2, &[
            PADDING, ("stride_w", Int(0)), ("stride_h", Int(0)), ("depth_multiplier", Int(0)), ACTIVATION,
            ("dilation_w_factor", Int(1)), ("dilation_h_factor", Int(1)),
        ]),
        "AVERAGE_POOL_2D" | "MAX_POOL_2D" | "L2_POOL_2D" => (5, &[
            PADDING, ("stride_w", Int(0)), ("stride_h", Int(0)), ("filter_width", Int(0)),
            ("filter_height", Int(0)), ACTIVATION,
        ]),
        "SVDF" => (6, &[("rank", Int(0)), ACTIVATION, ASYMMETRIC]),
        "RNN" => (7, &[ACTIVATION, ASYMMETRIC]),
        "FULLY_CONNECTED" => (8, &[
            ACTIVATION, ("weights_format", Word(&["DEFAULT", "SHUFFLED4x16INT8"])),
            ("keep_num_dims", Flag(false)), ASYMMETRIC, BIAS_TYPE,
        ]),
        "SOFTMAX" => (9, &[("beta", Float)]),
        "CONCATENATION" => (10, &[("axis", Int(0)), ACTIVATION]),
        "ADD" => (11, &[ACTIVATION, ("pot_scale_int16", Flag(true))]),
        "L2_NORMALIZATION" => (12, &[ACTIVATION]),
        "LOCAL_RESPONSE_NORMALIZATION" => (13, &[
            ("radius", Int(0)), ("bias", Float), ("alpha", Float), ("beta", Float),
        ]),
        "LSTM" => (14, &[
            ACTIVATION, ("cell_clip", Float), ("proj_clip", Float),
            ("kernel_type", Case("lstm_kernel_type_attr", &["FULL", "BASIC"])), ASYMMETRIC,
        ]),
        "RESIZE_BILINEAR" => (15, &[
            ("new_height", Retired), ("new_width", Retired), ("align_corners", Flag(false)),
            ("half_pixel_centers", Flag(false)),
        ]),
        "RESHAPE" => (17, &[("new_shape", Ints)]),
        "SPACE_TO_DEPTH" => (19, &[("block_size", Int(0))]),
        "MUL" => (21, &[ACTIVATION]),
        "GATHER" => (23, &[("axis", Int(0)), ("batch_dims", Int(0))]),
        "MEAN" | "SUM" | "REDUCE_PROD" | "REDUCE_MAX" | "REDUCE_MIN" | "REDUCE_ANY" | "REDUCE_ALL" => (27, &[
            ("keep_dims", Flag(false)),
        ]),
        "SUB" => (28, &[ACTIVATION, ("pot_scale_int16", Flag(true))]),
        "DIV" => (29, &[ACTIVATION]),
        "SQUEEZE" => (30, &[("squeeze_dims", Ints)]),
        "UNIDIRECTIONAL_SEQUENCE_RNN" => (31, &[("time_major", Flag(false)), ACTIVATION, ASYMMETRIC]),
        "STRIDED_SLICE" => (32, &[
            ("begin_mask", Int(0)), ("end_mask", Int(0)), ("ellipsis_mask", Int(0)),
            ("new_axis_mask", Int(0)), ("shrink_axis_mask", Int(0)), ("offset", Flag(false)),
        ]),
        "SPLIT" => (35, &[("num_splits", Int(0))]),
        "TRANSPOSE_CONV" => (49, &[
            PADDING, ("stride_w", Int(0)), ("stride_h", Int(0)), ACTIVATION, BIAS_TYPE,
        ]),
        "FAKE_QUANT" => (58, &[
            ("min", Float), ("max", Float), ("num_bits", Int(0)), ("narrow_range", Flag(false)),
        ]),
        "PACK" => (59, &[("values_count", Int(0)), ("axis", Int(0))]),
        "ONE_HOT" => (61, &[("axis", Int(0))]),
        "UNPACK" => (64, &[("num", Int(0)), ("axis", Int(0))]),
        "BIDIRECTIONAL_SEQUENCE_LSTM" => (69, &[
            ACTIVATION, ("cell_clip", Float), ("proj_clip", Float), ("merge_outputs", Flag(false)),
            ("time_major", Flag(true)), ASYMMETRIC,
        ]),
        "BIDIRECTIONAL_SEQUENCE_RNN" => (70, &[
            ("time_major", Flag(false)), ACTIVATION, ("merge_outputs", Flag(false)), ASYMMETRIC,
        ]),
        "UNIDIRECTIONAL_SEQUENCE_LSTM" => (71, &[
            ACTIVATION, ("cell_clip", Float), ("proj_clip", Float), ("time_major", Flag(false)), ASYMMETRIC,
            ("diagonal_recurrent_tensors", Flag(false)),
        ]),
        "RESIZE_NEAREST_NEIGHBOR" => (74, &[
            ("align_corners", Flag(false)), ("half_pixel_centers", Flag(false)),
        ]),
        "LEAKY_RELU" => (75, &[("alpha", Float)]),
        "MIRROR_PAD" => (77, &[("mode", Case("mirror_pad_attr", &["REFLECT", "SYMMETRIC"]))]),
        "SPLIT_V" => (79, &[("num_splits", Int(0))]),
        "REVERSE_SEQUENCE" => (87, &[("seq_dim", Int(0)), ("batch_dim", Int(0))]),
        "IF" => (92, &[("then_subgraph_index", Int(0)), ("else_subgraph_index", Int(0))]),
        "WHILE" => (93, &[("cond_subgraph_index", Int(0)), ("body_subgraph_index", Int(0))]),
        "DEPTH_TO_SPACE" => (94, &[("block_size", Int(0))]),
        "BATCH_MATMUL" => (101, &[("adj_x", Flag(false)), ("adj_y", Flag(false)), ASYMMETRIC]),
        "CUMSUM" => (102, &[("exclusive", Flag(false)), ("reverse", Flag(false))]),
        "CALL_ONCE" => (103, &[("init_subgraph_index", Int(0))]),
        "CONV_3D" | "CONV_3D_TRANSPOSE" => (106, &[
            PADDING, ("stride_d", Int(0)), ("stride_w", Int(0)), ("stride_h", Int(0)), ACTIVATION,
            ("dilation_d_factor", Int(1)), ("dilation_w_factor", Int(1)), ("dilation_h_factor", Int(1)),
        ]),
        "VAR_HANDLE" => (111, &[("container", Text), ("shared_name", Text)]),
        "BUCKETIZE" => (115, &[("boundaries", Floats)]),
        "GELU" => (116, &[("approximate", Flag(false))]),
        _ => return None,
    })
}

/// Likewise for the second union, which later operators use.
pub(super) fn later_options(operator: &str) -> Option<(u8, &'static [Setting])> {
    match operator {
        "STABLEHLO_COMPOSITE" => Some((21, &[("name", Text), ("decomposition_subgraph_index", Int(0))])),
        _ => None,
    }
}
