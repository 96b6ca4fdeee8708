//! Where a model's constants go: into arrays of the source, or into a file that the caller passes by pointer.

use super::data::{self, Linkage};
use super::prelude::MATH_HEADER;
use super::{banner, put};
use crate::backend::emit::weights_file::{STAMP_BYTES, WeightsFile};
use crate::backend::emit::{self, alignment};
use crate::backend::link::Linked;
use crate::backend::variants::Lowered;
use crate::backend::{Options, Status, Target, Weights};

/// The constants in their places.
pub struct Placed<'a> {
    linked: &'a Linked,
    options: &'a Options,
    pub file: Option<WeightsFile>,
}

impl<'a> Placed<'a> {
    pub fn new(model: &'a Lowered) -> Self {
        let (linked, options) = (&model.first().linked, &model.options);
        let file = (options.weights == Weights::InFile)
            .then(|| WeightsFile::of(&linked.constants, alignment(options.target)));
        Self { linked, options, file }
    }

    /// The weights file, unless it belongs to a whole family.
    pub fn own_file(self) -> Option<emit::File> {
        self.file.filter(|_| self.options.family.is_none()).map(|file| file.named(&self.options.name))
    }

    pub fn bytes(&self) -> usize {
        let in_source = || self.linked.constants.iter().map(|constant| constant.ty().bytes()).sum();
        self.file.as_ref().map_or_else(in_source, |file| file.bytes.len())
    }

    /// Prints the header's part.
    pub fn declare(&self, out: &mut String) {
        let (name, upper) = (self.owner(), self.options.name.to_uppercase());
        match &self.options.weights {
            Weights::InSource if self.options.family.is_some() => {
                put!(out, "/* The constants in {name}_weights.c. */")
            }
            Weights::InSource => put!(out, "/* The constants in {name}.c. */"),
            Weights::InSection(section) => put!(out, "/* The constants in the section {section}. */"),
            Weights::InFile => {
                put!(out, "/* The file {name}_weights.bin, which the caller passes as `weights`. */");
                put!(out, "#define {upper}_WEIGHT_ALIGNMENT {}", alignment(self.options.target));
            }
        }
        put!(out, "#define {upper}_WEIGHT_BYTES {}\n", self.bytes());
    }

    /// Prints the source's part, and gives each constant's address. That of one in a file follows `weights`.
    /// Code that `is_specific` to a target is for GCC or Clang, and for a little-endian machine.
    pub fn define(&self, out: &mut String, is_specific: bool) -> Vec<Constant> {
        if let Some(file) = &self.file {
            file.define_check(out, &self.options.name);
            return file.offsets.iter().copied().map(Constant::InFile).collect();
        }
        match self.options.family {
            Some(_) => self.arrays(out, self.options.target != Target::Portable, Linkage::Imported),
            None => self.arrays(out, is_specific, Linkage::Static),
        }
    }

    /// The source that holds the constants of a whole family, unless they are in a weights file.
    pub fn shared_source(&self) -> Option<emit::File> {
        let (family, target) =
            (self.options.family.as_ref().filter(|_| self.file.is_none())?, self.options.target);
        let mut out = banner(target);
        let has_floats = self.linked.constants.iter().any(|constant| constant.element().is_float());
        put!(out, "{}#include <stdint.h>\n", if has_floats { MATH_HEADER } else { "" });
        put!(out, "#ifdef __cplusplus\n#define EXPORTED extern\n#else\n#define EXPORTED\n#endif\n");
        self.arrays(&mut out, target != Target::Portable, Linkage::Exported);
        Some((format!("{family}_weights.c"), out.into()))
    }

    /// The name that the constants go by.
    fn owner(&self) -> &str {
        self.options.family.as_ref().unwrap_or(&self.options.name)
    }

    fn arrays(&self, out: &mut String, is_specific: bool, linkage: Linkage) -> Vec<Constant> {
        let (name, Options { target, weights, .. }) = (self.owner(), self.options);
        let mut attributes = String::new();
        if is_specific {
            attributes += &format!(" __attribute__((aligned({})))", alignment(*target));
        }
        if let Weights::InSection(section) = weights {
            attributes += &format!(" __attribute__((section(\"{section}\")))");
        }
        let define = |(index, tensor)| {
            Constant::Array(data::define(
                out,
                &format!("{name}_data_{index}"),
                tensor,
                &attributes,
                is_specific,
                linkage,
            ))
        };
        self.linked.constants.iter().enumerate().map(define).collect()
    }

    /// The statement that starts an entry point which is passed weights.
    pub fn guard(options: &Options) -> Option<String> {
        let (name, upper) = (&options.name, options.name.to_uppercase());
        (options.weights == Weights::InFile)
            .then(|| format!("if (!{name}_accepts(weights)) return {upper}_{};", Status::WrongWeights.name()))
    }
}

pub enum Constant {
    /// The address of its first element.
    Array(String),
    /// At this offset.
    InFile(usize),
}

impl WeightsFile {
    /// The stamp is compared as words, so a big-endian machine refuses the file too. Its end is read only
    /// once its start has shown that it is this long.
    fn define_check(&self, out: &mut String, name: &str) {
        let (words, _) = self.stamp().as_chunks();
        let tests: Vec<String> = (words.iter().enumerate())
            .map(|(index, &word)| format!("stamp[{index}] != {:#010x}u", u32::from_le_bytes(word)))
            .collect();
        let (upper, end) = (name.to_uppercase(), self.bytes.len() - STAMP_BYTES);
        put!(out, "static int {name}_accepts(const void *weights) {{");
        put!(out, "  if (!weights || (uintptr_t)weights % {upper}_WEIGHT_ALIGNMENT) return 0;");
        put!(out, "  for (size_t at = 0; at <= {end}; at += {end}) {{\n    uint32_t stamp[{}];", words.len());
        put!(out, "    {upper}_LIBC(memcpy)(stamp, (const char *)weights + at, sizeof stamp);");
        put!(out, "    if ({}) return 0;\n  }}\n  return 1;\n}}", tests.join(" || "));
    }
}
