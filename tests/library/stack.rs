//! Long and deep models, from a thread with an eighth of the usual stack.

use std::sync::Arc;

use tosaka::{
    Builder, CompileOptions, ElementType, Model, Op, OpInfo, OptimizeOptions, Pass, Program, ProgramOptions,
    QuantizeOptions, QuantizeStep, Result, Syntax, Target, Tensor, Value,
};

const STACK_BYTES: usize = 256 << 10;
const LENGTH: usize = 3000;

fn on_small_stack(test: impl FnOnce() -> Result<()> + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test).unwrap().join().unwrap().unwrap();
}

/// Takes a program through text and every step that needs no C compiler, and drops all that comes of them.
fn every_step(built: &Program) -> Result<()> {
    let which = ProgramOptions::default();
    let mut model = Model::load("model.mlir", built.to_text(Syntax::Generic))?.clone();
    assert_eq!(model.check(&which)?, []);
    model.apply_passes(&["tosa-infer-shapes".parse::<Pass>()?], &which)?;
    let program = Model::load("again.mlir", model.to_text(Syntax::Custom))?.program(&which)?.clone();

    let (optimized, explanation) = program.explain(&OptimizeOptions::default())?;
    assert!(explanation.to_string().contains("total cost") && optimized.to_dot().starts_with("digraph"));
    assert!(format!("{:?}", optimized.graph()).starts_with("Graph"));
    let inputs = program.inputs().iter().map(Tensor::zeros).collect::<Result<Vec<_>>>()?;
    assert_eq!(optimized.interpret(&inputs)?.outputs, built.interpret(&inputs)?.outputs);

    let mut options = CompileOptions::default();
    options.target = Target::X86Avx2;
    assert!(!program.compile(&options)?.clone().files.is_empty());
    Ok(())
}

fn chain(element: ElementType, length: usize, link: impl Fn(usize, Value, Value) -> Op) -> Result<Program> {
    let mut builder = Builder::new();
    let x = builder.input("x", element, &[1, 4])?;
    let y = (0..length).try_fold(x, |y, step| builder.push(link(step, x, y)))?;
    builder.output("y", y)?;
    Ok(builder.finish())
}

#[test]
fn one_long_expression() {
    let link = |step: usize, x, y| Op::new(["bitwise_xor", "maximum", "sub"][step % 3], &[y, x]);
    on_small_stack(move || every_step(&chain(ElementType::I32, LENGTH, link)?));
}

#[test]
fn a_long_chain_of_views() {
    let link = |step: usize, _, y| match step % 2 {
        0 => Op::new("reverse", &[y]).with("axis", 1),
        _ => Op::new("transpose", &[y]).with("perms", [1, 0]),
    };
    on_small_stack(move || every_step(&chain(ElementType::I8, LENGTH, link)?));
}

#[test]
fn a_long_chain_is_quantized() {
    on_small_stack(|| {
        let float = chain(ElementType::F32, LENGTH, |_, x, y| Op::new("maximum", &[y, x]))?.to_model();
        let mut options = QuantizeOptions::default();
        options.last_step = QuantizeStep::Prepare;
        let prepared = float.quantize(&ProgramOptions::default(), None, &options)?.model;
        assert_eq!(prepared.program(&ProgramOptions::default())?.outputs()[0].element, ElementType::F32);
        Ok(())
    });
}

#[test]
fn regions_as_deep_as_they_may_be() {
    fn nest(builder: &mut Builder, values: &[Value], depth: usize) -> Result<Vec<Value>> {
        if depth == 0 {
            return Ok(vec![builder.push(Op::new("bitwise_not", &[values[1]]))?]);
        }
        let deeper = |builder: &mut Builder, values: &[Value]| nest(builder, values, depth - 1);
        builder.cond_if(values[0], values, |_, values| Ok(vec![values[1]]), deeper)
    }
    let mut builder = Builder::new();
    let inputs = [builder.input("", ElementType::Bool, &[]), builder.input("", ElementType::I32, &[2])];
    let y = nest(&mut builder, &inputs.map(Result::unwrap), 63).unwrap()[0];
    builder.output("y", y).unwrap();
    on_small_stack(move || every_step(&builder.finish()));
}

#[test]
fn text_as_deep_as_it_may_be() {
    on_small_stack(|| {
        let regions =
            |depth| format!("{}{}", "\"a.b\"() ({\n".repeat(depth), "}) : () -> ()\n".repeat(depth));
        let lists =
            |depth| format!("\"a.b\"() {{c = {}{}}} : () -> ()", "[".repeat(depth), "]".repeat(depth));
        let mut which = ProgramOptions::default();
        which.allow_unregistered_dialect = true;
        for text in [regions(126), lists(126)] {
            let model = Model::load("deep.mlir", text)?.clone();
            assert_eq!(model.check(&which)?, []);
            assert!(model.to_text(Syntax::Generic).contains("a.b"));
        }
        for text in [regions(100_000), lists(100_000)] {
            super::refused(Model::load("deep.mlir", text), "128");
        }
        Ok(())
    });
}

#[test]
#[should_panic(expected = "the caller's own")]
fn a_panic_in_a_callback_reaches_the_caller() {
    let mut options = OptimizeOptions::default();
    options.costs = Some(Arc::new(|_: &OpInfo| panic!("the caller's own")));
    drop(chain(ElementType::I32, 1, |_, x, y| Op::add(x, y)).unwrap().optimize(&options));
}
