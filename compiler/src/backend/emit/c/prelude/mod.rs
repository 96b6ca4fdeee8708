//! The start and the end of a C file, which make the rest independent of the compiler, its language and its flags.
//! In the texts, `@` stands for the model's prefix of macros.

use super::{cpu, put};
use crate::backend::Target;

/// The options in the `optimize` attribute of every kernel.
const GCC_OPTIONS: [&str; 3] = ["no-tree-loop-vectorize", "no-fast-math", "fp-contract=off"];

/// Clang's intrinsics are functions, which keep the float mode under which their header was read.
const EARLIER_INTRINSICS: &str = r#"#if defined(__IMMINTRIN_H) || defined(__ARM_NEON_H)
#if defined(__clang__) && __FINITE_MATH_ONLY__ && !defined(TOSAKA_PRECISE_INTRINSICS)
#error "Under -ffast-math, include this file before any header of intrinsics, or compile it by itself."
#endif
#else
#define TOSAKA_PRECISE_INTRINSICS
#endif
"#;

/// WebAssembly is often built with no C library, and Clang's builtins need no declarations.
pub const MATH_HEADER: &str = r#"#if !defined(__wasm__) || defined(__wasi__) || defined(__EMSCRIPTEN__)
#include <math.h>
#elif !defined(NAN)
#define NAN __builtin_nanf("")
#define INFINITY __builtin_inff()
#endif
"#;

#[derive(Clone, Copy)]
pub struct Prelude<'a> {
    pub name: &'a str,
    /// The one whose instructions the kernels use, which may be less than was asked for.
    pub target: Target,
    pub has_floats: bool,
}

impl Prelude<'_> {
    pub fn open(self, out: &mut String) {
        let (upper, requirements) = (self.name.to_uppercase(), self.target.isa().requirements());
        let attributes = cpu::enable(out, self.name, self.target);
        let options = [&GCC_OPTIONS[..], requirements.gcc_options].concat();
        let compiler = include_str!("compiler.h").replace('@', &upper).replace("{target}", &attributes);
        put!(out, "{}", compiler.replace("{options}", &format!("\"{}\"", options.join("\", \""))));
        if self.has_floats {
            put!(out, "{}", include_str!("floats.h").replace('@', &upper));
            out.push_str(if requirements.includes.is_empty() { "" } else { EARLIER_INTRINSICS });
            out.push_str(MATH_HEADER);
        }
        out.push_str(requirements.includes);
        put!(out, "#include <stddef.h>\n");
    }

    /// Gives a file that includes this one its own settings back.
    pub fn close(self, out: &mut String) {
        if self.has_floats {
            put!(out, "\n#ifdef {}_PUSHED\n#pragma float_control(pop)\n#endif", self.name.to_uppercase());
        }
        put!(out, "\n#if defined(__GNUC__) || defined(__clang__)\n#pragma GCC diagnostic pop\n#endif");
    }
}
