//! Hand-worked values, above all where TOSA leaves the result open.

use smallvec::smallvec;

use super::*;
use crate::Scalar::{self, Bool, F16, F32, I8, I16, I32, I48, U8};
use crate::op::*;
use crate::{Graph, Location, Number, Program, Variable};

const MIN: i64 = i32::MIN as i64;
const MAX: i64 = i32::MAX as i64;

fn ints(shape: &[usize], element: Scalar, values: &[i64]) -> Tensor {
    Tensor::from_ints(TensorType::new(shape, element), values.iter().copied())
}

fn list(element: Scalar, values: &[i64]) -> Tensor {
    ints(&[values.len()], element, values)
}

fn floats(element: Scalar, values: &[f64]) -> Tensor {
    Tensor::from_floats(TensorType::new(&[values.len()], element), values.iter().copied())
}

#[track_caller]
fn check(op: Op, operands: &[&Tensor], expected: Tensor) {
    assert_eq!(evaluate(&op, operands, expected.ty()).as_ref(), Ok(&expected));
}

fn conv(pad: &[usize], dilation: &[usize]) -> Conv {
    Conv {
        input_zp: 1,
        weight_zp: -1,
        pad: pad.into(),
        stride: dilation.iter().map(|_| 1).collect(),
        dilation: dilation.into(),
        acc_type: I32,
    }
}

#[test]
fn convolutions_pad_with_the_zero_point() {
    let (input, bias) = (ints(&[1, 1, 3, 1], I8, &[2, 3, 4]), list(I32, &[100]));
    let weight = ints(&[1, 1, 2, 1], I8, &[9, 0]);
    let expected = ints(&[1, 1, 3, 1], I32, &[102, 113, 120]);
    check(Op::Conv2d(conv(&[0, 0, 1, 1], &[1, 2])), &[&input, &weight, &bias], expected.clone());

    let (input, weight) = (input.reshaped(&[1, 3, 1, 1, 1]), weight.reshaped(&[1, 2, 1, 1, 1]));
    check(
        Op::Conv3d(conv(&[1, 1, 0, 0, 0, 0], &[2, 1, 1])),
        &[&input, &weight, &bias],
        expected.reshaped(&[1, 3, 1, 1, 1]),
    );
}

#[test]
fn depthwise_outputs_of_one_channel_are_neighbours() {
    let (input, weight) = (ints(&[1, 1, 1, 2], I8, &[2, 11]), ints(&[1, 1, 2, 2], I8, &[0, 1, 2, 3]));
    let op = Op::DepthwiseConv2d(conv(&[0; 4], &[1, 1]));
    check(op, &[&input, &weight, &list(I32, &[0, 0, 0, 5])], ints(&[1, 1, 1, 4], I32, &[1, 2, 30, 45]));
}

#[test]
fn transposed_windows_overlap() {
    let (input, weight) = (ints(&[1, 1, 2, 1], I8, &[1, 10]), ints(&[1, 1, 3, 1], I8, &[1, 2, 3]));
    let conv = TransposeConv {
        input_zp: 0,
        weight_zp: 0,
        out_pad: smallvec![0, 0, -1, 1],
        stride: smallvec![1, 2],
        acc_type: I32,
    };
    check(
        Op::TransposeConv2d(conv),
        &[&input, &weight, &list(I32, &[0])],
        ints(&[1, 1, 5, 1], I32, &[2, 13, 20, 30, 0]),
    );
}

#[test]
fn matmul_keeps_batches_apart() {
    let (a, b) = (ints(&[2, 1, 2], I8, &[2, 3, 4, 5]), ints(&[2, 2, 2], I8, &[1, 2, 3, 4, 5, 6, 7, 8]));
    check(Op::Matmul(Matmul { a_zp: 1, b_zp: 0 }), &[&a, &b], ints(&[2, 1, 2], I32, &[7, 10, 43, 50]));
}

#[test]
fn pools_leave_padding_out() {
    let input = ints(&[1, 1, 2, 1], I8, &[-9, -4]);
    let (kernel, stride, pad) = ([1, 2][..].into(), [1, 1][..].into(), [0, 0, 1, 1][..].into());
    let max = MaxPool { kernel, stride, pad, nan_mode: NanMode::Propagate };
    check(Op::MaxPool2d(max.clone()), &[&input], ints(&[1, 1, 3, 1], I8, &[-9, -4, -4]));
    let average = AvgPool {
        input_zp: 1,
        output_zp: 20,
        kernel: max.kernel,
        stride: max.stride,
        pad: max.pad,
        acc_type: I32,
    };
    check(Op::AvgPool2d(average), &[&input], ints(&[1, 1, 3, 1], I8, &[10, 12, 15]));
}

#[test]
fn reciprocal_scales_have_31_bits() {
    assert_eq!([1, 3, 4].map(reciprocal_scale), [(0x4000_0001, 30), (0x5555_5556, 32), (0x4000_0001, 32)]);
}

#[test]
fn integer_arithmetic_wraps() {
    let (a, b) = (list(I32, &[MIN, MAX, -7]), list(I32, &[-1, 2, 2]));
    check(Op::Add, &[&a, &b], list(I32, &[MAX, MIN + 1, -5]));
    check(Op::IntDiv, &[&a, &b], list(I32, &[MIN, MAX / 2, -3]));
    check(Op::Mul(Mul { shift: 0 }), &[&a, &b], list(I32, &[MIN, -2, -14]));
    check(Op::Mul(Mul { shift: 2 }), &[&a, &b], list(I32, &[1 << 29, 1 << 30, -3]));
    check(Op::Abs, &[&a], list(I32, &[MIN, MAX, 7]));
    check(Op::ReduceSum(Axis { axis: 0 }), &[&list(I48, &[1 << 46, 1 << 46])], list(I48, &[-1 << 47]));
}

#[test]
fn negation_saturates_below_32_bits() {
    let negate = |input1_zp, output_zp| Op::Negate(Negate { input1_zp, output_zp });
    check(negate(3, 10), &[&list(I8, &[-128, 5])], list(I8, &[127, 8]));
    check(negate(0, 0), &[&list(I32, &[MIN, 5])], list(I32, &[MIN, -5]));
}

#[test]
fn shifts_out_of_range_lose_every_bit() {
    let (value, amounts) = (list(I8, &[-6]), list(I8, &[0, 2, 8, 32, -1]));
    let arithmetic = |round| Op::ArithmeticRightShift(RightShift { round });
    check(Op::LogicalLeftShift, &[&value, &amounts], list(I8, &[-6, -24, 0, 0, 0]));
    check(Op::LogicalRightShift, &[&value, &amounts], list(I8, &[-6, 62, 0, 0, 0]));
    check(arithmetic(false), &[&value, &amounts], list(I8, &[-6, -2, -1, -1, -1]));
    check(arithmetic(true), &[&value, &amounts], list(I8, &[-6, -1, 0, 0, 0]));
    check(Op::Clz, &[&list(I32, &[0, 1, -1])], list(I32, &[32, 31, 0]));
}

fn scaling(shifts: &[i64]) -> Rescale {
    Rescale {
        multiplier: shifts.iter().map(|_| 1 << 30).collect(),
        shift: shifts.into(),
        input_zp: 0,
        output_zp: 0,
        scale32: true,
        rounding_mode: RoundingMode::Single,
        per_channel: shifts.len() > 1,
        input_unsigned: false,
        output_unsigned: false,
    }
}

#[test]
fn rescale_rounds_once_or_twice() {
    let input = list(I32, &[1, 2, -2, 5, 1000]);
    check(Op::Rescale(scaling(&[32])), &[&input], list(I8, &[0, 1, 0, 1, 127]));
    let double = Rescale { rounding_mode: RoundingMode::Double, ..scaling(&[32]) };
    check(Op::Rescale(double), &[&input], list(I8, &[1, 1, -1, 2, 127]));
}

#[test]
fn rescale_channels_are_the_last_axis() {
    check(
        Op::Rescale(scaling(&[30, 31])),
        &[&ints(&[2, 2], I8, &[8, 8, 6, 6])],
        ints(&[2, 2], I8, &[8, 4, 6, 3]),
    );
}

#[test]
fn rescale_reads_signless_bits_as_unsigned() {
    let op = Op::Rescale(Rescale { input_unsigned: true, input_zp: 140, ..scaling(&[30]) });
    check(op.clone(), &[&list(I8, &[-1, 0])], list(I8, &[115, -128]));
    check(op, &[&list(U8, &[255, 0])], list(I8, &[115, -128]));
    let op = Op::Rescale(Rescale { output_unsigned: true, output_zp: 100, ..scaling(&[30]) });
    check(op.clone(), &[&list(I16, &[-200, 100, 200])], list(I8, &[0, -56, -1]));
    check(op, &[&list(I16, &[-200, 100, 200])], list(U8, &[0, 200, 255]));
}

#[test]
fn rescale_wraps_before_it_saturates() {
    check(Op::Rescale(Rescale { output_zp: 1, ..scaling(&[30]) }), &[&list(I32, &[MAX])], list(I8, &[-128]));
}

#[test]
fn tables_start_at_the_least_input() {
    let falling = list(I8, &Vec::from_iter((-128..128).rev()));
    check(Op::Table, &[&list(I8, &[-128, 0, 127]), &falling], list(I8, &[127, -1, -128]));
    let rising = list(I16, &Vec::from_iter((0..=512).map(|index| 3 * index)));
    check(Op::Table, &[&list(I16, &[-32768, -32767, 32767]), &rising], list(I32, &[0, 3, 196_605]));
}

#[test]
fn casts_round_to_even() {
    check(
        Op::Cast,
        &[&floats(F32, &[0.5, 1.5, -2.5, 300.0, f64::NEG_INFINITY, f64::NAN])],
        list(I8, &[0, 2, -2, 127, -128, 0]),
    );
    check(Op::Cast, &[&list(I32, &[2049, 2051])], floats(F16, &[2048.0, 2052.0]));
    check(Op::Cast, &[&list(I32, &[256, 0, 200])], list(I8, &[0, 0, -56]));
    check(Op::Cast, &[&list(I32, &[256, 0, 200])], list(Bool, &[1, 0, 1]));
}

#[test]
fn nan_wins_or_is_ignored() {
    let input = floats(F32, &[1.0, f64::NAN, 3.0, 3.0, f64::NAN]);
    let along = |nan_mode| AxisExtremum { axis: 0, nan_mode };
    check(Op::ArgMax(along(NanMode::Propagate)), &[&input], ints(&[], I32, &[1]));
    check(Op::ArgMax(along(NanMode::Ignore)), &[&input], ints(&[], I32, &[2]));
    check(Op::ReduceMin(along(NanMode::Propagate)), &[&input], floats(F32, &[f64::NAN]));
    let clamp = Clamp { min_val: Number::float(0.0), max_val: Number::float(2.0), nan_mode: NanMode::Ignore };
    check(Op::Clamp(clamp), &[&input], floats(F32, &[1.0, 0.0, 2.0, 2.0, 0.0]));
}

#[test]
fn operands_broadcast_against_each_other() {
    let (column, row) = (ints(&[2, 1], I32, &[2, 3]), ints(&[1, 3], I32, &[1, 2, 3]));
    let greater = ints(&[2, 3], Bool, &[1, 0, 0, 1, 1, 0]);
    check(Op::Greater, &[&column, &row], greater.clone());
    check(Op::LogicalNot, &[&greater], ints(&[2, 3], Bool, &[0, 1, 1, 0, 0, 1]));
    check(Op::Select, &[&greater, &column, &row], ints(&[2, 3], I32, &[2, 2, 3, 3, 3, 3]));
}

#[test]
fn layout_ops_move_elements() {
    let input = ints(&[2, 3], I16, &[1, 2, 3, 4, 5, 6]);
    let corner = ints(&[2, 1], I16, &[3, 6]);
    check(
        Op::Transpose(Transpose { perms: smallvec![1, 0] }),
        &[&input],
        ints(&[3, 2], I16, &[1, 4, 2, 5, 3, 6]),
    );
    check(Op::Reverse(Axis { axis: 1 }), &[&input], ints(&[2, 3], I16, &[3, 2, 1, 6, 5, 4]));
    check(Op::Slice(Slice { start: smallvec![0, 2], size: smallvec![2, 1] }), &[&input], corner.clone());
    check(Op::Concat(Axis { axis: 1 }), &[&corner, &input], ints(&[2, 4], I16, &[3, 1, 2, 3, 6, 4, 5, 6]));
    check(Op::Tile(Tile { multiples: smallvec![2, 1] }), &[&corner], ints(&[4, 1], I16, &[3, 6, 3, 6]));
    let pad = Pad { padding: smallvec![1, 0, 0, 1], pad_const: Number::Int(9) };
    check(Op::Pad(pad), &[&corner], ints(&[3, 2], I16, &[9, 9, 3, 9, 6, 9]));
}

#[test]
fn resize_repeats_the_edge() {
    let input = ints(&[1, 1, 2, 1], I8, &[10, 30]);
    let resize = |mode| {
        Op::Resize(Resize {
            scale: smallvec![1, 1, 4, 2],
            offset: smallvec![0, -1],
            border: smallvec![0, 1],
            mode,
        })
    };
    check(resize(ResizeMode::Bilinear), &[&input], ints(&[1, 1, 4, 1], I32, &[40, 60, 100, 120]));
    check(resize(ResizeMode::Nearest), &[&input], ints(&[1, 1, 4, 1], I8, &[10, 10, 30, 30]));
}

#[test]
fn the_last_scattered_row_stays() {
    let (values, indices) = (ints(&[2, 2, 1], I8, &[1, 2, 3, 4]), ints(&[2, 2], I32, &[1, 1, 1, 0]));
    check(Op::Gather, &[&values, &indices], ints(&[2, 2, 1], I8, &[2, 2, 4, 3]));
    check(
        Op::Scatter,
        &[&values, &indices, &ints(&[2, 2, 1], I8, &[5, 6, 7, 8])],
        ints(&[2, 2, 1], I8, &[1, 6, 8, 7]),
    );
}

#[test]
fn bad_indices_and_zero_divisors_are_faults() {
    let values = ints(&[1, 2, 1], I32, &[1, 0]);
    for index in [-1, 2] {
        let result = evaluate(&Op::Gather, &[&values, &ints(&[1, 2], I32, &[0, index])], values.ty());
        assert_eq!(result, Err(Fault::IndexOutOfRange { index, rows: 2 }));
    }
    assert_eq!(evaluate(&Op::IntDiv, &[&values, &values], values.ty()), Err(Fault::DivisionByZero));
}

fn counter() -> TensorType {
    TensorType::new(&[1], I32)
}

/// The region `|x| op(x, constant)`.
fn region(op: Op, constant: i64, result: Scalar) -> Graph {
    let mut graph = Graph::default();
    let operands =
        [graph.add_input(counter()), graph.add_constant(list(I32, &[constant]), Location::Unknown)];
    graph.outputs = vec![graph.add(op, &operands, counter().with_element(result), Location::Unknown)];
    graph
}

fn control(op: Op, inputs: &[TensorType], regions: Vec<Graph>) -> Program {
    let mut graph = Graph::default();
    let operands = Vec::from_iter(inputs.iter().map(|ty| graph.add_input(ty.clone())));
    graph.outputs = vec![graph.add_node(op, &operands, [counter()], regions, Location::Unknown).result()];
    Program { graph, ..Program::default() }
}

#[test]
fn a_loop_tests_before_each_pass() {
    let program =
        control(Op::WhileLoop, &[counter()], vec![region(Op::Greater, 0, Bool), region(Op::Sub, 3, I32)]);
    for (input, output) in [(7, -2), (-5, -5)] {
        assert_eq!(Interpreter::new(&program).run(&[list(I32, &[input])]), Ok(vec![list(I32, &[output])]));
    }
}

#[test]
fn only_the_chosen_branch_runs() {
    let branches = vec![region(Op::Add, 1, I32), region(Op::IntDiv, 0, I32)];
    let program = control(Op::CondIf, &[counter().with_element(Bool), counter()], branches);
    let run = |condition| Interpreter::new(&program).run(&[list(Bool, &[condition]), list(I32, &[4])]);
    assert_eq!(run(1), Ok(vec![list(I32, &[5])]));
    assert_eq!(
        run(0).unwrap_err().message,
        "`tosa.intdiv`: division by zero, or a negative integer exponent"
    );
}

#[test]
fn variables_last_until_reset() {
    let access = VariableAccess { name: "total".into() };
    let mut graph = Graph::default();
    let operands = [
        graph.add_input(counter()),
        graph.add(Op::VariableRead(access.clone()), &[], counter(), Location::Unknown),
    ];
    let sum = graph.add(Op::Add, &operands, counter(), Location::Unknown);
    graph.add_node(Op::VariableWrite(access.clone()), &[sum], [], Vec::new(), Location::Unknown);
    graph.outputs = vec![sum];
    let variables = vec![Variable { name: access.name, ty: counter(), initial: Some(list(I32, &[10])) }];
    let program = Program { graph, variables, ..Program::default() };

    let (mut interpreter, one) = (Interpreter::new(&program), [list(I32, &[1])]);
    assert_eq!(interpreter.run(&one), Ok(vec![list(I32, &[11])]));
    assert_eq!(interpreter.run(&one), Ok(vec![list(I32, &[12])]));
    let state = interpreter.state();
    assert_eq!(Interpreter::resume(&program, state).run(&one), interpreter.run(&one));
    interpreter = Interpreter::new(&program);
    assert_eq!(interpreter.run(&one), Ok(vec![list(I32, &[11])]));
}

#[test]
fn inputs_must_fit_the_program() {
    let program = Program { graph: region(Op::Add, 1, I32), ..Program::default() };
    let error = |inputs: &[Tensor]| Interpreter::new(&program).run(inputs).unwrap_err().message;
    assert_eq!(error(&[]), "wrong number of inputs: expected 1, found 0");
    assert_eq!(
        error(&[list(I8, &[1])]),
        "input 0 has the wrong type: expected tensor<1xi32>, found tensor<1xi8>"
    );
}
