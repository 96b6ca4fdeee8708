//! The builder's defaults, and its errors.

use tosaka::ElementType::{self, *};
use tosaka::{
    Builder, CompileOptions, ErrorKind, Op, Program, ProgramOptions, Quantization, Result, Syntax, Tensor,
    TensorType, Value,
};

use super::{program, refused};

fn input(builder: &mut Builder, element: ElementType, shape: &[usize]) -> Value {
    builder.input("", element, shape).unwrap()
}

/// What one op makes of constant operands.
#[track_caller]
fn computed(operands: &[Tensor], op: impl FnOnce(&[Value]) -> Op) -> Tensor {
    let mut builder = Builder::new();
    let operands: Vec<_> = operands.iter().map(|tensor| builder.constant(tensor).unwrap()).collect();
    let result = builder.push(op(&operands)).unwrap();
    builder.output("", result).unwrap();
    builder.finish().interpret(&[]).unwrap().outputs.remove(0)
}

fn tensor<T: tosaka::Element>(shape: &[usize], elements: &[T]) -> Tensor {
    Tensor::from_slice(shape, elements).unwrap()
}

#[test]
fn the_common_ops_need_only_what_differs_from_their_defaults() {
    let image = || tensor(&[1, 2, 2, 1], &[1i8, 2, 3, 6]);
    let convolved = [image(), tensor(&[1, 1, 1, 1], &[3i8]), tensor(&[1], &[100])];
    let strided = computed(&convolved, |x| {
        Op::conv2d(x[0], x[1], x[2]).with("stride", [1, 2]).with("pad", [0, 0, 0, 1])
    });
    assert_eq!(strided, tensor(&[1, 2, 2, 1], &[103, 100, 109, 100]));
    let depthwise = computed(&convolved, |x| Op::depthwise_conv2d(x[0], x[1], x[2]).with("input_zp", 1));
    assert_eq!(depthwise, tensor(&[1, 2, 2, 1], &[100, 103, 106, 115]));
    assert_eq!(computed(&[image()], |x| Op::avg_pool2d(x[0], [2, 2], [1, 1])), tensor(&[1; 4], &[3i8]));
    assert_eq!(computed(&[image()], |x| Op::max_pool2d(x[0], [2, 2], [1, 1])), tensor(&[1; 4], &[6i8]));
    assert_eq!(computed(&[image()], |x| Op::reshape(x[0], &[4])), tensor(&[4], &[1i8, 2, 3, 6]));
    assert_eq!(computed(&[image()], |x| Op::new("mul", &[x[0], x[0]])).to_vec(), Some(vec![1, 4, 9, 36]));

    let negation: Vec<i8> = (-128..=127i8).map(i8::saturating_neg).collect();
    let looked_up = computed(&[image(), tensor(&[256], &negation)], |x| Op::table(x[0], x[1]));
    assert_eq!(looked_up.to_vec(), Some(vec![-1i8, -2, -3, -6]));
    let floats = computed(&[tensor(&[2], &[-1.0f32, 9.0])], |x| Op::clamp(x[0], 0, 6.5));
    assert_eq!(floats.to_vec(), Some(vec![0.0f32, 6.5]));
}

#[test]
fn real_scales_become_multipliers() {
    let sums = [tensor(&[1, 4], &[1000, -1000, 1000, i32::MAX / 2])];
    let scales = [0.1, 0.999_999_999_99, 0.0, 1e-30];
    let scaled = computed(&sums, |x| Op::rescale(x[0], I16, &scales));
    assert_eq!(scaled.to_vec(), Some(vec![100i16, -1000, 0, 0]));
    let bytes =
        computed(&[tensor(&[2], &[0u8, 255])], |x| Op::rescale(x[0], I8, &[1.0]).with("input_zp", 128));
    assert_eq!(bytes.to_vec(), Some(vec![-128i8, 127]));
}

#[test]
fn wide_sums_take_a_narrow_bias_and_short_multipliers() -> Result<()> {
    let mut builder = Builder::new();
    let x = builder.input("x", I16, &[1; 4])?;
    let weight = builder.constant(&tensor(&[1; 4], &[100i8]))?;
    let bias = builder.narrow_constant(&tensor(&[1], &[1i64 << 33]), 48)?;
    let sums = builder.push(Op::conv2d(x, weight, bias))?;
    let y = builder.push(Op::rescale(sums, I16, &[1.0 / f64::from(1 << 20)]))?;
    builder.output("y", y)?;
    let run = builder.finish().interpret(&[tensor(&[1; 4], &[20972i16])])?;
    assert_eq!(run.outputs[0].to_vec(), Some(vec![8194i16]));
    Ok(())
}

#[test]
fn a_mistake_names_its_cause_and_its_call() {
    let mut builder = Builder::new();
    let b = &mut builder;
    let (x, sums, flag) = (input(b, I8, &[1, 4, 4, 2]), input(b, I32, &[3]), input(b, Bool, &[]));
    let (weight, stranger) = (input(b, I8, &[3, 1, 1, 2]), input(&mut Builder::new(), I32, &[3]));
    let conv = || Op::conv2d(x, weight, sums);
    for (op, phrase) in [
        (Op::new("conv2", &[x]), "did you mean `conv2d`?"),
        (Op::new("quant.qcast", &[x]), "there is no TOSA op named `quant.qcast`"),
        (Op::new("const", &[]), "use Builder::constant"),
        (Op::new("while_loop", &[x]), "use Builder::while_loop"),
        (Op::new("matmul", &[x]), "expected the operands (a, b), found 1"),
        (Op::new("concat", &[]).with("axis", 0), "expected the operands (input1), found 0"),
        (Op::add(sums, stranger), "value 1 of the list belongs to another builder"),
        (Op::add(x, sums), "found (i8, i32) -> i8"),
        (Op::conv2d(x, x, sums), "bias"),
        (conv().with("strides", [1, 1]), "did you mean 'stride'?"),
        (conv().with("stride", [0, 1]), "stride"),
        (conv().with("stride", 1), "attribute 'stride' must be an array of integers"),
        (conv().with("pad", [usize::MAX; 4]), "within 32 bits"),
        (conv().with("input_zp", 200), "attribute 'input_zp' must be of type i8, found 200"),
        (conv().with("input_zp", [1, 2]), "input_zp must have one element"),
        (conv().with("acc_type", "i48"), "acc_type must be i32"),
        (conv().with("acc_type", "int"), "must be a type such as"),
        (conv().giving(U64), "TOSA has no tensors of uint64"),
        (Op::clamp(x, 0, 128), "attribute 'max_val' must be of type i8, found 128"),
        (Op::clamp(x, 0.5, 1), "attribute 'min_val' must be of type i8, found 0.5"),
        (Op::clamp(x, 5, 1), "max_val must be at least min_val"),
        (Op::reshape(x, &[33]), "32"),
        (Op::reshape(x, &[1; 40]), "at most 32"),
        (Op::new("reshape", &[x]), "attribute 'shape' is missing"),
        (Op::new("reshape", &[x]).with("shape", "flat"), "must be a list of integers"),
        (Op::new("argmax", &[x]), "attribute 'axis' is missing"),
        (Op::new("argmax", &[x]).with("axis", 4), "axis must be less than the rank 4"),
        (Op::new("cast", &[flag]), "use Op::giving"),
        (Op::new("resize", &[x]).with("mode", "BILINEAR").with("scale", [2, 1]), "scale must have 4 values"),
        (Op::rescale(sums, I8, &[]), "attribute 'multiplier' must be of type i32, found []"),
        (Op::rescale(sums, I8, &[1.0; 2]), "multiplier must have length 3"),
        (Op::rescale(sums, I8, &[f64::NAN]), "a scale must be at least 0 and below 2^29, found NaN"),
        (Op::rescale(sums, I8, &[-1.0]), "found -1.0"),
        (Op::rescale(sums, I8, &[1e9]), "found 1000000000.0"),
        (Op::rescale(sums, I8, &[1.0]).with("shift", 3), "'shift' follows from the scales"),
        (Op::rescale(sums, I8, &[1.0]).with("rounding_mode", "UP"), "SINGLE_ROUND or DOUBLE_ROUND, found UP"),
    ] {
        let (outcome, line) = (b.push(op), line!());
        let error = refused(outcome, phrase);
        let location = error.location().unwrap();
        assert_eq!((error.kind(), location.file()), (ErrorKind::Model, file!()), "{error}");
        assert_eq!(location.line_and_column().unwrap().0, line as usize, "{error}");
    }
    assert_eq!(builder.finish().graph().nodes().count(), 0);
}

#[test]
fn odd_inputs_constants_and_quantizations_are_refused() {
    let b = &mut Builder::new();
    let (x, real) = (input(b, I8, &[2]), input(b, F32, &[2]));
    let errors = [
        refused(b.input("", I8, &[2, 0]), "an extent of 0"),
        refused(b.input("", I8, &[usize::MAX; 3]), "more elements than the limit"),
        refused(b.input("", I8, &[1; 17]), "above the limit of 16"),
        refused(b.input("", U32, &[1]), "TOSA has no tensors of uint32"),
        refused(b.constant(&tensor::<i8>(&[0], &[])), "an extent of 0"),
        refused(b.constant(&Tensor::from_bytes(TensorType::new(Bool, &[1]), vec![2]).unwrap()), "holds 2"),
        refused(b.narrow_constant(&tensor(&[1], &[8i8]), 4), "i4 ranges from -8 to 7"),
        refused(b.narrow_constant(&tensor(&[1], &[1i8]), 5), "4 or 48 bits"),
        refused(b.narrow_constant(&tensor(&[1], &[1f32]), 4), "must be of integers"),
        refused(b.set_quantization(real, Quantization::per_tensor(1.0, 0)), "only integers"),
        refused(b.set_quantization(x, Quantization::per_tensor(0.0, 0)), "positive and finite"),
        refused(b.set_quantization(x, Quantization::per_tensor(1.0, 128)), "not a value of i8"),
        refused(b.set_quantization(x, Quantization::per_axis(1, &[1.0], &[0])), "no axis 1"),
        refused(b.set_quantization(x, Quantization::per_axis(0, &[1.0; 2], &[])), "must be 2, found 2 and 0"),
        refused(Builder::new().output("", x), "another builder"),
        refused(Builder::new().ty(x), "another builder"),
    ];
    errors.iter().for_each(|error| assert_eq!(error.location().unwrap().file(), file!(), "{error}"));
}

#[test]
fn regions_and_variables_are_checked() {
    let b = &mut Builder::new();
    let (x, flag) = (input(b, I32, &[2]), input(b, Bool, &[]));
    let same = |_: &mut Builder, values: &[Value]| Ok(values.to_vec());
    b.variable("sum", &tensor(&[3], &[0; 3])).unwrap();
    fn nest(builder: &mut Builder, values: &[Value]) -> Result<Vec<Value>> {
        builder.cond_if(values[0], values, nest, nest)
    }
    let errors = [
        refused(b.cond_if(x, &[x], same, same), "the condition must have element type i1"),
        refused(b.cond_if(flag, &[x], same, |_, _| Ok(vec![])), "the else region's outputs must match"),
        refused(
            b.cond_if(flag, &[x], same, |_, _| Ok(vec![x])),
            "a region sees only the values that it is given",
        ),
        refused(b.cond_if(flag, &[], same, |b, _| Ok(vec![b.input("", I8, &[])?])), "cannot have an input"),
        refused(b.while_loop(&[x], |_, values| Ok(values[0]), same), "must have element type i1"),
        refused(nest(b, &[flag]), "nest deeper than the limit of 64"),
        refused(b.variable("sum", &tensor(&[], &[0])), "declared twice"),
        refused(b.variable_read("total"), "not declared"),
        refused(b.variable_write("total", x), "not declared"),
        refused(b.variable_write("sum", x), "expected (tensor<3xi32>), found (tensor<2xi32>)"),
    ];
    errors.iter().for_each(|error| assert_eq!(error.location().unwrap().file(), file!(), "{error}"));
}

#[test]
fn a_fault_in_a_run_points_at_the_call_that_added_the_op() {
    let mut builder = Builder::new();
    let x = input(&mut builder, I32, &[1]);
    let (quotient, line) = (builder.push(Op::new("intdiv", &[x, x])).unwrap(), line!());
    builder.output("", quotient).unwrap();
    let error = refused(builder.finish().interpret(&[tensor(&[1], &[0])]), &format!("{}:{line}:", file!()));
    assert_eq!(error.kind(), ErrorKind::Run);
}

fn counter(name: &str) -> Result<Program> {
    let mut builder = Builder::new();
    let x = builder.input(name, I32, &[1])?;
    builder.set_quantization(x, Quantization::per_tensor(0.25, 3))?;
    builder.variable(name, &tensor(&[1], &[10]))?;
    let before = builder.variable_read(name)?;
    let after = builder.push(Op::add(before, x))?;
    builder.variable_write(name, after)?;
    builder.output(name, after)?;
    Ok(builder.finish())
}

#[test]
fn names_are_only_text() -> Result<()> {
    for name in ["", "a\"b\\", "*/ int x; /*", "</script>", "two\nlines\0", "fn", "größe"] {
        let built = counter(name)?;
        for again in
            [program(&built.to_text(Syntax::Custom)), built.to_model().program(&ProgramOptions::default())?]
        {
            assert_eq!(again.input_ports(), built.input_ports());
            assert_eq!(again.output_ports()[0].name.as_deref().unwrap_or(""), name);
            assert_eq!(again.variables()[0].name, name);
            assert_eq!(again.interpret(&[tensor(&[2], &[1, 2])])?.outputs[0].to_vec(), Some(vec![11, 13]));
        }
        for file in built.compile(&CompileOptions::default())?.files {
            assert!(!String::from_utf8_lossy(&file.contents).contains("*/ int x;"), "{}", file.name);
        }
    }
    Ok(())
}

#[test]
fn an_empty_builder_gives_a_program_that_does_nothing() -> Result<()> {
    let empty = Builder::new().finish();
    assert_eq!(empty.interpret(&[])?.outputs, []);
    assert_eq!(program(&empty.to_text(Syntax::Custom)).outputs(), []);
    assert_eq!(empty.compile(&CompileOptions::default())?.macs, 0);
    Ok(())
}
