//! Builds a small int8 network in code, runs it in the interpreter, and compiles it to C in memory.

use tosaka::{
    Builder, CompileOptions, ElementType, Op, Program, Quantization, Result, Syntax, Target, Tensor,
};

/// Finds vertical and horizontal edges in an 8x8 image, and scores the strongest of each.
fn edge_detector() -> Result<Program> {
    let mut builder = Builder::new();
    let image = builder.input("image", ElementType::I8, &[1, 8, 8, 1])?;
    builder.set_quantization(image, Quantization::per_tensor(1.0 / 255.0, -128))?;

    let sobel = [[-1i8, 0, 1, -2, 0, 2, -1, 0, 1], [-1, -2, -1, 0, 0, 0, 1, 2, 1]];
    let weights = builder.constant(&Tensor::from_slice(&[2, 3, 3, 1], sobel.as_flattened())?)?;
    let bias = builder.constant(&Tensor::from_slice(&[2], &[0i32, 0])?)?;
    let sums = builder.push(Op::conv2d(image, weights, bias).with("input_zp", -128))?;

    // The greatest sum is 4 * 255, which this scale brings to 127.
    let edges = builder.push(Op::rescale(sums, ElementType::I8, &[127.0 / 1020.0]))?;
    let rising = builder.push(Op::clamp(edges, 0, 127))?;
    let strongest = builder.push(Op::max_pool2d(rising, [6, 6], [1, 1]))?;
    let scores = builder.push(Op::reshape(strongest, &[1, 2]))?;
    builder.set_quantization(scores, Quantization::per_tensor(1.0 / 127.0, 0))?;
    builder.output("scores", scores)?;

    // An op without a constructor of its own is made from its name.
    let direction = builder.push(Op::new("argmax", &[scores]).with("axis", 1))?;
    builder.output("direction", direction)?;
    Ok(builder.finish())
}

fn main() -> Result<()> {
    let program = edge_detector()?;
    println!("{}", program.to_text(Syntax::Custom));

    let dark_then_light: Vec<f32> = (0..64).map(|pixel| if pixel % 8 < 4 { 0.0 } else { 1.0 }).collect();
    let inputs = program.quantize_inputs(&[Tensor::from_slice(&[1, 8, 8, 1], &dark_then_light)?])?;
    let outputs = program.dequantize_outputs(&program.interpret(&inputs)?.outputs)?;
    println!("scores {:?}, direction {:?}", outputs[0], outputs[1]);
    assert_eq!(outputs[0].to_vec(), Some(vec![1.0f32, 0.0]));
    assert_eq!(outputs[1].to_vec(), Some(vec![0i32]));

    let mut options = CompileOptions::default();
    options.name = "edges".into();
    options.target = Target::CortexM4;
    let compiled = program.compile(&options)?;
    for file in &compiled.files {
        println!("{}: {} bytes", file.name, file.contents.len());
    }
    println!("arena: {} bytes", compiled.arena_bytes);
    Ok(())
}
