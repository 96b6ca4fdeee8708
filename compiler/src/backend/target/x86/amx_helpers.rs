//! The matrix unit's instructions in assembly. Rust has no stable intrinsics for them, and GCC's do not say
//! which memory they read. An instruction names its registers, so there is a helper for each choice of those.

use std::sync::LazyLock;

use super::amx::{INPUTS, REGISTERS, WEIGHTS};
use super::helpers;
use crate::backend::target::MATRICES_PER_SIDE;

type Helpers = LazyLock<Vec<(&'static str, &'static str)>>;

pub static IN_C: Helpers = LazyLock::new(|| after(helpers::IN_C, Instruction::in_c));
pub static IN_RUST: Helpers = LazyLock::new(|| after(helpers::IN_RUST, Instruction::in_rust));

#[derive(Clone, Copy)]
enum Operand {
    Register(usize),
    /// Bytes that are read.
    Shapes,
    /// A matrix of bytes that is read.
    Source,
    /// A matrix of sums that is written.
    Destination,
}

struct Instruction {
    helper: String,
    mnemonic: &'static str,
    /// In Intel's order.
    operands: Vec<Operand>,
}

fn after(
    vectors: &[(&'static str, &'static str)],
    print: fn(&Instruction) -> String,
) -> Vec<(&'static str, &'static str)> {
    let helper = |it: Instruction| (&*format!("$_{}", it.helper).leak(), &*print(&it).leak());
    vectors.iter().copied().chain(instructions().into_iter().map(helper)).collect()
}

fn instructions() -> Vec<Instruction> {
    use Operand::{Destination, Register, Shapes, Source};
    let new =
        |helper, mnemonic, operands: &[Operand]| Instruction { helper, mnemonic, operands: operands.into() };
    let mut all = vec![
        new("configure_matrices".into(), "ldtilecfg", &[Shapes]),
        new("release_matrices".into(), "tilerelease", &[]),
    ];
    for sums in 0..INPUTS {
        let factors = [sums, INPUTS + sums / MATRICES_PER_SIDE, WEIGHTS + sums % MATRICES_PER_SIDE];
        all.push(new(format!("clear_matrix_{sums}"), "tilezero", &[Register(sums)]));
        all.push(new(format!("multiply_matrix_{sums}"), "tdpbssd", &factors.map(Register)));
        all.push(new(format!("store_matrix_{sums}"), "tilestored", &[Destination, Register(sums)]));
    }
    for factor in INPUTS..REGISTERS {
        all.push(new(format!("load_matrix_{factor}"), "tileloadd", &[Register(factor), Source]));
    }
    all
}

impl Instruction {
    fn in_c(&self) -> String {
        let (parameters, inputs) = match self.memory() {
            None => ("void", ""),
            Some(Operand::Shapes) => ("const void *first", r#" : "r"(first) : "memory""#),
            Some(Operand::Source) => ("const void *first, ptrdiff_t pitch", STRIDED_INPUTS),
            Some(_) => ("void *first, ptrdiff_t pitch", STRIDED_INPUTS),
        };
        let mut att = self.spelled("%%", "(%0)", "(%0,%1,1)");
        att.reverse();
        let (att, intel) = (att.join(", "), self.spelled("", "[%0]", "[%0+%1*1]").join(", "));
        let Self { helper, mnemonic, .. } = self;
        format!(
            "void $_{helper}({parameters}) {{\n  __asm__ __volatile__(\"{mnemonic} {{{att}|{intel}}}\" :{inputs});\n}}"
        )
    }

    fn in_rust(&self) -> String {
        let (parameters, inputs) = match self.memory() {
            None => ("", ""),
            Some(Operand::Shapes) => ("first: *const i8", "in(reg) first, "),
            Some(Operand::Source) => ("first: *const i8, pitch: isize", "in(reg) first, in(reg) pitch, "),
            Some(_) => ("first: *mut i32, pitch: isize", "in(reg) first, in(reg) pitch, "),
        };
        let (Self { helper, mnemonic, .. }, operands) =
            (self, self.spelled("", "[{}]", "[{} + {}*1]").join(", "));
        format!(
            "fn {helper}({parameters}) {{\n    core::arch::asm!(\"{mnemonic} {operands}\", {inputs}options(nostack, preserves_flags));\n}}"
        )
    }

    fn memory(&self) -> Option<Operand> {
        self.operands.iter().copied().find(|operand| !matches!(operand, Operand::Register(_)))
    }

    fn spelled(&self, register_prefix: &str, plain: &str, strided: &str) -> Vec<String> {
        let spell = |operand: &Operand| match operand {
            Operand::Register(number) => format!("{register_prefix}tmm{number}"),
            Operand::Shapes => plain.into(),
            Operand::Source | Operand::Destination => strided.into(),
        };
        self.operands.iter().map(spell).collect()
    }
}

const STRIDED_INPUTS: &str = r#" : "r"(first), "r"(pitch) : "memory""#;
