//! Arguments that make no sense give errors, and those at the ends of their ranges work.

use std::io::Write;
use std::sync::Arc;

use tosaka::ElementType::*;
use tosaka::{
    CompileOptions, ErrorKind, Model, OpInfo, OptimizeOptions, ProgramOptions, QuantizeOptions, Samples,
    Stack, Tensor, TensorType,
};

use super::{program, refused};

const OPEN: &str = "!t = tensor<?x2xf32>
    func.func @main(%x: !t) -> !t {
      %y = tosa.tanh %x : (!t) -> !t
      return %y : !t
    }";

const NETWORK: &str = include_str!("../cases/rules/clamp_before_shuffle.mlir");

#[test]
fn shapes_that_no_tensor_has() {
    let model = Model::load("open.mlir", OPEN).unwrap();
    for (batch, shapes, phrase) in [
        (Some(0), vec![], "an extent of 0"),
        (Some(usize::MAX), vec![], "more elements than the limit"),
        (None, vec![Some(vec![0, 2])], "an extent of 0"),
        (None, vec![Some(vec![usize::MAX, 2])], "more elements than the limit"),
        (None, vec![Some(vec![])], "the given shape must match the model"),
        (None, vec![None, Some(vec![1])], "the model has 1 inputs"),
    ] {
        let mut options = ProgramOptions::default();
        (options.batch, options.input_shapes) = (batch, shapes);
        refused(model.program(&options), phrase);
        refused(model.check(&options), phrase);
        refused(model.clone().apply_passes(&[], &options), phrase);
        refused(model.quantize(&options, None, &QuantizeOptions::default()), phrase);
    }
}

#[test]
fn a_function_or_a_file_that_is_not_there() {
    let (model, mut options) = (Model::load("open.mlir", OPEN).unwrap(), ProgramOptions::default());
    options.function = Some(String::new());
    refused(model.program_for(&[], &options), "@main");
    assert!(model.input_ports(&options).is_empty() && model.input_shapes(&options).is_empty());
    refused(
        Model::load("", "module {}").and_then(|empty| empty.program(&options)),
        "the model has no function",
    );
    assert_eq!(refused(Model::open("no/such.mlir"), "cannot read no/such.mlir").kind(), ErrorKind::System);
}

#[test]
fn tensors_of_no_elements_and_of_too_many() {
    let (model, options) = (Model::load("open.mlir", OPEN).unwrap(), ProgramOptions::default());
    for shape in [&[0, 2][..], &[0], &[0, usize::MAX, usize::MAX], &[usize::MAX / 4, 0]] {
        let empty = [Tensor::zeros(&TensorType::new(F32, shape)).unwrap()];
        assert_eq!(Tensor::from_npy(&empty[0].to_npy()).unwrap(), empty[0]);
        let program = model.program(&options).unwrap();
        assert_eq!(program.quantize_inputs(&empty).unwrap(), empty);
        assert_eq!(refused(program.interpret(&empty), "wrong shape").kind(), ErrorKind::Input(0));
        assert!(model.program_for(&empty, &options).and_then(|program| program.interpret(&empty)).is_err());
        assert!(model.quantize(&options, Some(&mut empty.to_vec()), &QuantizeOptions::default()).is_err());
    }
    refused(Tensor::zeros(&TensorType::new(I8, &[usize::MAX])), "too large");
    refused(Tensor::from_slice(&[usize::MAX, 2], &[1, 2]), "too large");
    refused(Tensor::from_slice(&[3], &[1, 2]), "takes 12 bytes");
    refused(Tensor::from_npz(&[]), "cannot unpack");
}

#[test]
fn too_few_tensors_and_too_many() {
    let (program, one) = (program(OPEN), Tensor::from_slice(&[1, 2], &[0f32; 2]).unwrap());
    for tensors in [vec![], vec![one; 2]] {
        refused(program.interpret(&tensors), "the model takes 1 input");
        refused(program.dequantize_outputs(&tensors), "expected 1 outputs");
        assert_eq!(program.quantize_inputs(&tensors).unwrap(), tensors);
    }
}

#[test]
fn costs_at_the_ends_of_their_range() {
    let program = program(NETWORK);
    let inputs = [Tensor::zeros(&program.inputs()[0]).unwrap()];
    for cost in [0, u64::MAX] {
        let mut options = OptimizeOptions::default();
        options.costs = Some(Arc::new(move |_: &OpInfo| Some(cost)));
        let (optimized, explanation) = program.explain(&options).unwrap();
        assert_eq!(explanation.cost, cost);
        assert_eq!(
            optimized.interpret(&inputs).unwrap().outputs,
            program.interpret(&inputs).unwrap().outputs
        );
    }
    let mut options = OptimizeOptions::default();
    options.without = vec![String::new()];
    assert_eq!(refused(program.optimize(&options), "there is no TOSA op").kind(), ErrorKind::Options);
}

#[test]
fn compile_options_at_the_ends_of_their_ranges() {
    let compile = |change: &dyn Fn(&mut CompileOptions)| {
        let mut options = CompileOptions::default();
        change(&mut options);
        program(NETWORK).compile(&options)
    };
    refused(compile(&|options| options.name.clear()), "the name \"\"");
    refused(compile(&|options| options.threads = Some(0)), "0 threads");
    assert!(compile(&|options| options.max_ram = Some(0)).is_err());
    assert!(compile(&|options| options.max_ram = Some(usize::MAX)).is_ok());
    for cycles in [0, u64::MAX] {
        assert!(compile(&|options| (options.threads, options.min_task_cycles) = (Some(256), cycles)).is_ok());
    }
}

#[test]
fn samples_that_are_not_what_they_claim() {
    struct Endless(Vec<Tensor>);
    impl Samples for Endless {
        fn count(&self) -> usize {
            usize::MAX
        }

        fn read(&mut self, _: usize) -> Result<Vec<Tensor>, Box<dyn std::error::Error + Send + Sync>> {
            Ok(self.0.clone())
        }
    }
    let (model, which) = (Model::load("open.mlir", OPEN).unwrap(), ProgramOptions::default());
    let quantize =
        |samples: &mut dyn Samples| model.quantize(&which, Some(samples), &QuantizeOptions::default());
    refused(quantize(&mut Vec::new()), "there are no samples");
    refused(quantize(&mut Endless(Vec::new())), "the model takes 1 input");
    refused(quantize(&mut Endless(vec![Tensor::from_slice(&[2], &[0.0, f32::NAN]).unwrap()])), "holds NaN");
}

#[test]
fn a_stack_of_countless_empty_rows() {
    let npy = Tensor::zeros(&TensorType::new(I8, &[usize::MAX, 0])).unwrap().to_npy();
    let at = npy.windows(5).position(|word| word == b"False").unwrap();
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(&[&npy[..at], b"True ", &npy[at + 5..]].concat()).unwrap();
    let stack = &mut Stack::open(file).unwrap()[0];
    assert_eq!(stack.row(usize::MAX - 1).unwrap().shape(), [0]);
    refused(stack.row(usize::MAX), "has no row");
}
