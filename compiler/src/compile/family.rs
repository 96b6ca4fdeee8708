//! Several programs in one compilation, with one copy of their weights.

use std::collections::HashSet;

use super::{CompileOptions, SourceFile, by_target, check_name};
use crate::large_stack::on_large_stack;
use crate::{Error, ErrorKind, Program, Result, Target, backend};

/// What [`Program::compile_family`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompiledFamily {
    /// Each member's own files, `NAME.h` with all their headers, and `NAME_weights.c` or `NAME_weights.bin`.
    /// In Rust, `NAME.rs` stands for all the C, with a module for each member.
    pub files: Vec<SourceFile>,
    /// In the order of the programs.
    pub members: Vec<Member>,
    /// The size of the constants that they share.
    pub weight_bytes: usize,
    /// The target that the code is for.
    pub target: Target,
}

/// One program of a [`CompiledFamily`]. It has the interface of a model that is compiled alone under its name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// `NAME_SUFFIX`
    pub name: String,
    /// The working memory that the caller provides.
    pub arena_bytes: usize,
}

impl Program {
    /// Compiles programs that have weights in common, such as one model at several shapes. Each comes with the
    /// suffix of its name.
    pub fn compile_family(programs: &[(String, Self)], options: &CompileOptions) -> Result<CompiledFamily> {
        let names: Vec<_> = programs.iter().map(|(suffix, _)| format!("{}_{suffix}", options.name)).collect();
        names.iter().try_for_each(|name| check_name(name))?;
        let mut taken = HashSet::from(["weights".to_owned()]);
        let are_distinct = programs.iter().all(|(suffix, _)| taken.insert(suffix.to_lowercase()));
        let Some((_, first)) = programs.first().filter(|_| are_distinct) else {
            let message =
                "a family needs at least one program, and a different suffix than `weights` for each";
            return Err(Error::new(ErrorKind::Options, message));
        };
        let bundle = options.check()?;
        let optimize = |(_, program): &(String, Self)| {
            let for_target = |&target| program.optimize(&options.for_optimizing(target, options.goal));
            bundle.members.iter().map(for_target).collect::<Result<Vec<_>>>()
        };
        let optimized = programs.iter().map(optimize).collect::<Result<Vec<_>>>()?;
        let variants = Vec::from_iter(optimized.iter().map(|programs| by_target(&bundle, programs)));
        let members =
            Vec::from_iter(programs.iter().zip(&variants).map(|((suffix, _), own)| (&suffix[..], &own[..])));
        let (printed, arenas) =
            on_large_stack(|| backend::compile_family(&members, &options.for_backend(bundle.whole)))
                .map_err(|diagnostic| first.source.error(vec![diagnostic]))?;
        Ok(CompiledFamily {
            files: printed.files.into_iter().map(|(name, contents)| SourceFile { name, contents }).collect(),
            members: names
                .into_iter()
                .zip(arenas)
                .map(|(name, arena_bytes)| Member { name, arena_bytes })
                .collect(),
            weight_bytes: printed.weight_bytes,
            target: bundle.whole,
        })
    }
}
