//! From text to programs, and back.

use tosaka_ir::op::{Reshape, Slice};
use tosaka_ir::*;

fn try_import(text: &str, options: &ImportOptions) -> Result<(Program, Vec<Diagnostic>), Vec<String>> {
    let module = tosaka_parser::parse(text).expect("the text parses");
    assert_eq!(verify(&module, &VerifyOptions::default()), []);
    import(&module, options).map_err(|errors| errors.into_iter().map(|error| error.message).collect())
}

/// Also checks that the program is sound, and that exporting it loses nothing.
fn program(text: &str, options: &ImportOptions) -> Program {
    let (program, _) = try_import(text, options).unwrap();
    assert_eq!(program.verify(), Ok(()));
    let exported = print(&export(&program), Syntax::Custom);
    let (again, _) = try_import(&exported, &ImportOptions::default()).unwrap();
    assert_eq!(ops(&again.graph), ops(&program.graph));
    assert_eq!(again.variables, program.variables);
    assert_eq!(print(&export(&again), Syntax::Custom), exported);
    program
}

fn errors(text: &str) -> Vec<String> {
    try_import(text, &ImportOptions::default()).unwrap_err()
}

fn ops(graph: &Graph) -> Vec<Op> {
    graph.nodes().iter().map(|node| node.op.clone()).collect()
}

const OPEN_BATCH: &str = r#"
    func.func @net(%x: tensor<?x6xi8>) -> tensor<*xi8> attributes {tf.entry_function = {inputs = "in", outputs = "out"}} {
      %shape = tosa.const_shape {values = dense<[-1, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
      %start = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
      %0 = tosa.reshape %x, %shape : (tensor<?x6xi8>, !tosa.shape<2>) -> tensor<?x3xi8>
      %1 = tosa.slice %0, %start, %shape : (tensor<?x3xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<*xi8>
      return %1 : tensor<*xi8>
    }"#;

#[test]
fn the_batch_makes_every_size_explicit() {
    let program = program(OPEN_BATCH, &ImportOptions { batch: Some(4), ..Default::default() });
    let reshape = Op::Reshape(Reshape { shape: [8, 3][..].into() });
    let slice = Op::Slice(Slice { start: [1, 0][..].into(), size: [7, 3][..].into() });
    assert_eq!(ops(&program.graph), [reshape, slice]);
    assert_eq!(program.name, "net");
    assert_eq!(program.inputs[0].name.as_deref(), Some("in"));
    assert!(print(&export(&program), Syntax::Custom).contains(r#"tosa.tensor_name = "out""#));
}

#[test]
fn an_open_batch_is_one_with_a_note() {
    let (program, notes) = try_import(OPEN_BATCH, &ImportOptions::default()).unwrap();
    assert_eq!(program.graph.ty(program.graph.inputs()[0]).shape[..], [1, 6]);
    assert_eq!(notes.iter().map(|note| note.severity).collect::<Vec<_>>(), [Severity::Note]);
}

#[test]
fn a_given_shape_must_fit_the_model() {
    let options = ImportOptions { input_shapes: vec![Some([2, 5][..].into())], ..Default::default() };
    assert_eq!(
        try_import(OPEN_BATCH, &options).unwrap_err(),
        ["input 0: the given shape must match the model: expected tensor<?x6xi8>, found tensor<2x5xi8>"]
    );
}

#[test]
fn unsigned_zero_points_are_true_values() {
    let text = r#"
    !q = tensor<2x!quant.uniform<u8:f32, 0.5:140>>
    func.func @main(%x: !q) -> tensor<2xi8> {
      %m = "tosa.const"() {values = dense<16384> : tensor<1xi16>} : () -> tensor<1xi16>
      %s = "tosa.const"() {values = dense<14> : tensor<1xi8>} : () -> tensor<1xi8>
      %z = "tosa.const"() {values = dense<-116> : tensor<1xi8>} : () -> tensor<1xi8>
      %0 = tosa.rescale %x, %m, %s, %z, %z {input_unsigned = true, output_unsigned = false, per_channel = false,
        rounding_mode = SINGLE_ROUND, scale32 = false}
        : (!q, tensor<1xi16>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
      return %0 : tensor<2xi8>
    }"#;
    let program = program(text, &ImportOptions::default());
    let [Op::Rescale(rescale)] = &ops(&program.graph)[..] else { panic!("expected one rescale") };
    assert_eq!((rescale.input_zp, rescale.output_zp), (140, -116));
    assert_eq!(program.inputs[0].quantization.as_ref().unwrap().zero_points, [140]);
    assert_eq!(print(&export(&program), Syntax::Custom).matches("-116").count(), 1);
}

#[test]
fn calls_captures_and_variables_compute_what_the_text_says() {
    let text = r#"
    !t = tensor<i32>
    tosa.variable @total = dense<100> : tensor<i32>
    func.func private @sum(%a: !t, %b: !t) -> !t {
      %0 = tosa.add %a, %b : (!t, !t) -> !t
      return %0 : !t
    }
    func.func @first_multiple(%step: !t, %limit: !t) -> !t {
      %start = tosa.variable_read @total : !t
      %0 = tosa.while_loop (%i = %start) : (!t) -> !t {
        %more = tosa.greater %limit, %i : (!t, !t) -> tensor<i1>
        tosa.yield %more : tensor<i1>
      } do {
      ^bb0(%i: !t):
        %next = func.call @sum(%i, %step) : (!t, !t) -> !t
        tosa.yield %next : !t
      }
      tosa.variable_write @total, %0 : !t
      return %0 : !t
    }"#;
    let program = program(text, &ImportOptions::default());
    let scalar = |value| Tensor::from_ints(TensorType::new(&[], Scalar::I32), [value]);
    let mut interpreter = Interpreter::new(&program);
    assert_eq!(interpreter.run(&[scalar(7), scalar(120)]).unwrap(), [scalar(121)]);
    assert_eq!(interpreter.run(&[scalar(5), scalar(122)]).unwrap(), [scalar(126)]);
}

#[test]
fn everything_unsupported_is_listed_at_once() {
    let text = r#"
    !q = tensor<2x!quant.uniform<i8:f32, 0.5:3>>
    !f = tensor<1x2x2xf32>
    func.func @main(%q: !q, %f: !f) -> (!q, tensor<1x2x2xbf16>) {
      %i = quant.scast %q : !q to tensor<2xi8>
      %0 = tosa.add %q, %i : (!q, tensor<2xi8>) -> !q
      %1 = tosa.custom %f {operator_name = "a", domain_name = "b", implementation_attrs = ""} : (!f) -> !f
      %2 = tosa.cast %1 : (!f) -> tensor<1x2x2xbf16>
      return %0, %2 : !q, tensor<1x2x2xbf16>
    }"#;
    assert_eq!(
        errors(text),
        [
            "tosa.add: operand 1 is plain i8 among quantized types; give it a scale, or write out tosa.rescale ops",
            "tosa.custom: the custom operator \"a\" is not supported",
            "tosa.cast: the element type bf16 is not supported",
        ]
    );
}

#[test]
fn an_elided_constant_says_how_to_get_its_values() {
    let text = r#"func.func @main() -> tensor<2xi8> {
      %0 = "tosa.const"() {values = dense_resource<__elided__> : tensor<2xi8>} : () -> tensor<2xi8>
      return %0 : tensor<2xi8>
    }"#;
    assert!(errors(text)[0].contains("--mlir-elide-elementsattrs-if-larger"));
}

#[test]
fn calls_without_end_are_refused() {
    let call =
        |from: &str, to: &str| format!("func.func @{from}() {{\n call @{to}() : () -> ()\n return\n }}\n");
    assert_eq!(errors(&call("main", "main")), ["func.call: @main is recursive, which is not supported"]);
    let chain: String =
        (0..100).map(|index| call(&format!("f{index}"), &format!("f{}", index + 1))).collect();
    assert!(
        errors(&(call("main", "f0") + &chain + "func.func @f100() { return }"))[0].contains("limit of 64")
    );
}

#[test]
fn the_entry_is_named_when_it_is_ambiguous() {
    let text = "func.func @a() { return }\nfunc.func @b() { return }";
    assert_eq!(errors(text), ["the model has several functions, and none is @main"]);
    assert_eq!(program(text, &ImportOptions { function: Some("b".into()), ..Default::default() }).name, "b");
}

#[test]
fn built_nodes_are_checked() {
    let (row, column) = (TensorType::new(&[1, 3], Scalar::I32), TensorType::new(&[2, 1], Scalar::I32));
    assert_eq!(infer_shape(&Op::Add, &[&row, &column]).unwrap()[..], [2, 3]);
    assert_eq!(infer_shape(&Op::Add, &[&row]), Err("expected 2 operands (input1, input2), found 1".into()));

    let mut program = Program { inputs: vec![Port::default(); 2], ..Default::default() };
    let inputs = [program.graph.add_input(row.clone()), program.graph.add_input(column)];
    program.graph.add(Op::Add, &inputs, row, Location::Unknown);
    assert_eq!(
        program.verify().unwrap_err().message,
        "tosa.add: the result has the wrong shape: expected tensor<2x3xi32>, found tensor<1x3xi32>"
    );
}

#[test]
fn a_plain_bias_has_the_scale_of_its_output_channel() {
    let depthwise = |scales: &str, biases: usize| {
        format!(
            r#"
        !x = tensor<1x1x1x2x!quant.uniform<i8:f32, 0.5>>
        !w = tensor<1x1x2x2x!quant.uniform<i8:f32:{scales}>>
        !b = tensor<{biases}xi32>
        !y = tensor<1x1x1x4x!quant.uniform<i8:f32, 1.0>>
        func.func @main(%x: !x) -> !y {{
          %w = "tosa.const"() {{values = dense<1> : tensor<1x1x2x2xi8>}} : () -> !w
          %b = "tosa.const"() {{values = dense<10> : !b}} : () -> !b
          %z = "tosa.const"() {{values = dense<0> : tensor<1xi8>}} : () -> tensor<1xi8>
          %y = tosa.depthwise_conv2d %x, %w, %b, %z, %z {{acc_type = i32, dilation = array<i64: 1, 1>,
            pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}} : (!x, !w, !b, tensor<1xi8>, tensor<1xi8>) -> !y
          return %y : !y
        }}"#
        )
    };
    let x = Tensor::from_ints(TensorType::new(&[1, 1, 1, 2], Scalar::I8), [2, 4]);
    for (scales, biases, expected) in [
        ("2, {1.0, 2.0}", 4, [6, 6, 14, 14]),
        ("3, {1.0, 2.0}", 1, [6, 12, 7, 14]),
        ("3, {1.0, 2.0, 3.0, 4.0}", 4, [6, 12, 21, 28]),
    ] {
        let (program, _) = try_import(&depthwise(scales, biases), &ImportOptions::default()).unwrap();
        let outputs = Interpreter::new(&program).run(std::slice::from_ref(&x)).unwrap();
        assert_eq!(outputs[0].ints().collect::<Vec<_>>(), expected, "{scales}");
    }
    assert!(errors(&depthwise("2, {1.0, 2.0, 3.0}", 4))[0].contains("3 scales do not fit axis 2"));
}

/// The outputs of a function without arguments.
fn outputs(text: &str) -> Vec<Tensor> {
    let (program, _) = try_import(text, &ImportOptions::default()).unwrap();
    assert_eq!(program.verify(), Ok(()));
    Interpreter::new(&program).run(&[]).unwrap()
}

#[test]
fn each_block_of_a_sub_channel_type_has_its_own_scale() {
    let found = outputs(
        r#"!q = tensor<4x4x!quant.uniform<i8:f32:{0:2, 1:2}, {{1.0:1, 0.5}, {0.25, 4.0:-9}}>>
        func.func @main() -> (!q, tensor<4x4xf32>) {
          %x = arith.constant dense<[[1., 2., 3., 4.], [5., 6., 7., 8.], [9., 10., 11., 12.], [13., 99., 15., 16.]]> : tensor<4x4xf32>
          %q = quant.qcast %x : tensor<4x4xf32> to !q
          %y = quant.dcast %q : !q to tensor<4x4xf32>
          return %q, %y : !q, tensor<4x4xf32>
        }"#,
    );
    assert!(found[0].ints().eq([2, 3, 6, 8, 6, 7, 14, 16, 36, 40, -6, -6, 52, 127, -5, -5]));
    let reals = [1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 12., 12., 13., 31.75, 16., 16.];
    assert!(found[1].floats().eq(reals));
}

#[test]
fn four_bits_saturate_and_keep_their_pattern_across_signs() {
    let found = outputs(
        r#"!s = tensor<4x!quant.uniform<i4:f32, 0.5:-2>>
        !u = tensor<4x!quant.uniform<u4:f32, 0.5:7>>
        func.func @main() -> (!s, !u, tensor<4xi4>, tensor<4xf32>) {
          %x = arith.constant dense<[-9., -1., 1., 9.]> : tensor<4xf32>
          %s = quant.qcast %x : tensor<4xf32> to !s
          %u = quant.qcast %x : tensor<4xf32> to !u
          %bits = quant.scast %u : !u to tensor<4xi4>
          %again = quant.scast %bits : tensor<4xi4> to !u
          %y = quant.dcast %again : !u to tensor<4xf32>
          return %s, %u, %bits, %y : !s, !u, tensor<4xi4>, tensor<4xf32>
        }"#,
    );
    assert!(found[0].ints().eq([-8, -4, 0, 7]));
    assert!(found[1].ints().eq([0, 5, 9, 15]));
    assert!(found[2].ints().eq([0, 5, -7, -1]));
    assert!(found[3].floats().eq([-3.5, -1.0, 1.0, 4.0]));
}

#[test]
fn no_op_computes_on_a_sub_channel_type() {
    let found = errors(
        "!q = tensor<4x!quant.uniform<i8:f32:{0:2}, {1.0, 0.5}>>
        func.func @main(%x: !q) -> !q {
          %y = tosa.abs %x : (!q) -> !q
          return %y : !q
        }",
    );
    assert!(found[0].ends_with("only supported in constants and the quant dialect's casts"), "{found:?}");
}

#[test]
fn arithmetic_keeps_all_64_bits() {
    let found = outputs(
        "!t = tensor<2xi64>
        func.func @main() -> (!t, !t, !t, tensor<1xi64>) {
          %a = arith.constant dense<[9007199254740993, 9223372036854775807]> : !t
          %b = arith.constant dense<[-3, 1]> : !t
          %sum = tosa.add %a, %b : (!t, !t) -> !t
          %quotient = tosa.intdiv %a, %b : (!t, !t) -> !t
          %zeros = tosa.clz %a : (!t) -> !t
          %least = tosa.reduce_min %a {axis = 0 : i32} : (!t) -> tensor<1xi64>
          return %sum, %quotient, %zeros, %least : !t, !t, !t, tensor<1xi64>
        }",
    );
    assert!(found[0].ints().eq([9_007_199_254_740_990, i64::MIN]));
    assert!(found[1].ints().eq([-3_002_399_751_580_331, i64::MAX]));
    assert!(found[2].ints().eq([10, 1]));
    assert!(found[3].ints().eq([9_007_199_254_740_993]));
}
