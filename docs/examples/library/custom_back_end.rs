//! A back end for an imaginary chip: it states its ops and their costs, adds a rewrite of its own, lets tosaka rewrite
//! a model into those ops, and walks the result to write its own instructions and pack its own weights.

use std::collections::HashMap;
use std::sync::Arc;

use tosaka::{
    ElementType, Graph, Matched, Model, Node, Op, OpInfo, OptimizeOptions, ProgramOptions, Result, Rewrite,
    Site, Tensor, TensorType, Value, ValueInfo,
};

const DIGITS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/examples/digits");

/// The chip has an array of 64 multipliers for dense convolutions, and a vector unit of 8 lanes.
/// It has no depthwise convolution, no pool, nor any other op that is not named here.
fn cycles(op: &OpInfo) -> Option<u64> {
    let operands = op.operands();
    let count = |ty: &TensorType| ty.shape.iter().product::<usize>() as u64;
    match op.name() {
        "conv2d" => {
            let (input, weight) = (&operands[0], &operands[1]);
            let fits = input.ty.element == ElementType::I8 && weight.is_constant && op.dilation() == [1, 1];
            let macs = count(&op.result()) * count(&weight.ty) / weight.ty.shape[0] as u64;
            fits.then_some(100 + macs / 64)
        }
        "rescale" | "clamp" | "add" | "reduce_max" | "argmax" => Some(10 + count(&operands[0].ty) / 8),
        "reshape" => Some(0),
        _ => None,
    }
}

/// Windows that tile an image are axes of a reshape, so the vector unit can pool by two reductions.
fn pool_by_reductions(site: &mut Site, pool: &Matched) -> Result<Option<Value>> {
    let (mut x, attributes) = (pool.operands[0], &pool.attributes);
    let (&[n, height, width, channels], Some(&[rows, columns])) =
        (&site.ty(x)?.shape[..], attributes.ints("kernel"))
    else {
        return Ok(None);
    };
    let tiles =
        attributes.ints("stride") == Some(&[rows, columns]) && attributes.ints("pad") == Some(&[0; 4]);
    if !tiles {
        return Ok(None);
    }
    let (rows, columns) = (rows as usize, columns as usize);
    let pooled = [n, height / rows, width / columns, channels];
    for shape in [[n * pooled[1], rows, width * channels], [n * pooled[1] * pooled[2], columns, channels]] {
        x = site.push(Op::reshape(x, &shape))?;
        x = site.push(Op::new("reduce_max", &[x]).with("axis", 1))?;
    }
    site.push(Op::reshape(x, &pooled)).map(Some)
}

#[derive(Default)]
struct Assembler {
    instructions: Vec<String>,
    flash: Vec<u8>,
    /// Where each constant is in the flash, by its value's index.
    addresses: HashMap<usize, usize>,
}

impl Assembler {
    fn graph(&mut self, graph: Graph) {
        for node in graph.nodes() {
            let instruction = self.instruction(node);
            let origin = node.location().and_then(|location| location.line_and_column());
            let comment = origin.map_or(String::new(), |(line, _)| format!("; line {line}"));
            self.instructions.push(format!("{instruction:80}{comment}"));
        }
    }

    fn instruction(&mut self, node: Node) -> String {
        let operands: Vec<_> = node.operands().into_iter().map(|value| self.operand(value)).collect();
        let attributes = node.attributes();
        let settings: &[&str] = match node.name() {
            "conv2d" => &["stride", "pad", "input_zp"],
            "clamp" => &["min_val", "max_val"],
            "rescale" => &["input_zp", "output_zp"],
            "argmax" | "reduce_max" => &["axis"],
            _ => &[],
        };
        let mut words = vec![format!("r{} =", node.results()[0].index()), node.name().to_uppercase()];
        words.extend(operands);
        words.extend(settings.iter().filter_map(|name| Some(format!("{name}={}", attributes.get(name)?))));
        if let (Some(multipliers), Some(shifts)) = (attributes.ints("multiplier"), attributes.ints("shift")) {
            words.push(format!("scales=@{:#x}", self.flash.len()));
            self.flash.extend(multipliers.iter().flat_map(|&multiplier| (multiplier as i32).to_le_bytes()));
            self.flash.extend(shifts.iter().map(|&shift| shift as u8));
        }
        words.join(" ")
    }

    /// A register, or the address of a constant.
    fn operand(&mut self, value: ValueInfo) -> String {
        let Some(tensor) = value.constant() else { return format!("r{}", value.index()) };
        let address = self.addresses.entry(value.index()).or_insert_with(|| {
            self.flash.extend(tensor.as_bytes());
            self.flash.len() - tensor.as_bytes().len()
        });
        format!("@{address:#x}")
    }
}

fn main() -> Result<()> {
    let program = Model::open(format!("{DIGITS}/model.mlir"))?.program(&ProgramOptions::default())?;
    assert!(program.graph().nodes().any(|node| node.name() == "depthwise_conv2d"));

    let mut options = OptimizeOptions::default();
    options.costs = Some(Arc::new(cycles));
    options.rewrites.push(Rewrite::new("pool-by-reductions", "max_pool2d", pool_by_reductions));
    let (optimized, explanation) = program.explain(&options)?;
    assert!(optimized.graph().nodes().all(|node| node.name() != "depthwise_conv2d"));
    assert!(
        explanation.decisions.iter().any(|decision| decision.chosen.rules.contains(&"pool-by-reductions"))
    );

    let mut assembler = Assembler::default();
    assembler.graph(optimized.graph());
    println!("{}", assembler.instructions.join("\n"));
    println!("{} bytes of flash, {} cycles", assembler.flash.len(), explanation.cost);

    // Rewriting changes no integer result, so the interpreter gives the answers to test the chip against.
    let samples = [Tensor::from_npy(include_bytes!("../digits/samples.npy"))?];
    assert_eq!(optimized.interpret(&samples)?.outputs, program.interpret(&samples)?.outputs);
    Ok(())
}
