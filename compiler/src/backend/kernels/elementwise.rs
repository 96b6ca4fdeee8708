//! Kernels without an anchor: fused elementwise ops, and copies.

use num_integer::gcd;

use super::Kernel;
use super::common::epilogue::Epilogue;
use super::common::tile::{Span, Tile, share_spans};
use super::movement::copy::{copy, levels};
use crate::backend::code::{Builder, machine_type};
use crate::backend::formula::Step;
use crate::backend::target::{Isa, OneLane};
use crate::backend::view::Access;

/// Past this many instructions a loop's own overhead no longer shows, and unrolling only adds code.
const UNROLLED_COST: usize = 160;

pub fn build(f: &mut Builder, isa: &dyn Isa, kernel: &Kernel) {
    if let Step::Load(source) = kernel.formula.step(kernel.root)
        && machine_type(source.element) == machine_type(kernel.output.element)
        && let Some(levels) = levels(&kernel.output.access, &source.access)
    {
        // A shuffle reads around its elements, which must not be where the copy writes.
        let isa = if source.source == kernel.output.source { &OneLane } else { isa };
        let pointers = [f.output(&kernel.output), f.input(source)];
        return copy(f, isa, pointers, &levels);
    }

    let run = kernel.run();
    let vectors = run * 2 > isa.width().min(4) && kernel.suits_rows(run, isa.width());
    let isa = if vectors { isa } else { &OneLane };
    let epilogue = Epilogue::new(f, isa, kernel, run);
    let unrolled = (UNROLLED_COST / Epilogue::cost(isa, kernel))
        .clamp(1, isa.lanes(kernel.output.element).div_ceil(isa.width()));
    let size = if run <= unrolled * isa.width() { run } else { (1 << unrolled.ilog2()) * isa.width() };
    for_each_run(f, epilogue, &mut |f, epilogue| {
        share_spans(f, "i", run, size, |f, start| {
            epilogue.store(
                f,
                &Tile { rows: Span::one(0.into()), channels: Span::covering(start, size, run) },
                &[],
            );
        });
    });
}

/// The longest stretch of indices over which every access has a single stride.
pub fn common_run<'a>(accesses: impl Iterator<Item = &'a Access>) -> usize {
    accesses.map(|access| access.innermost().extent).fold(0, gcd)
}

/// Loops over the rows, in as many levels as it takes for each level to move every pointer evenly.
fn for_each_run(f: &mut Builder, mut epilogue: Epilogue, body: &mut dyn FnMut(&mut Builder, &Epilogue)) {
    let mut rest: Vec<Access> =
        epilogue.streams_mut().map(|stream| std::mem::take(&mut stream.rows)).collect();
    let mut levels: Vec<Vec<Access>> = Vec::new();
    while let extent @ 2.. = common_run(rest.iter()) {
        let (outer, level) =
            rest.iter().map(|access| access.split(extent).expect("a common run splits")).unzip();
        levels.push(level);
        rest = outer;
    }
    levels.push(rest);
    nest(f, epilogue, &levels, body);
}

fn nest(
    f: &mut Builder,
    mut epilogue: Epilogue,
    levels: &[Vec<Access>],
    body: &mut dyn FnMut(&mut Builder, &Epilogue),
) {
    let Some((level, inner)) = levels.split_last() else { return body(f, &epilogue) };
    share_spans(f, "row", level[0].count(), 1, |f, index| {
        for (stream, access) in epilogue.streams_mut().zip(level) {
            stream.pointer = f.bind("p", &stream.pointer + access.offset(&index));
        }
        nest(f, epilogue, inner, body);
    });
}
