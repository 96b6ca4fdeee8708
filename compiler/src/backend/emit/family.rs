//! Prints several programs that share their constants, such as one model at several shapes.

use tosaka_ir::Program;

use super::{File, Language, Printed, banner, c, print, put, rust};
use crate::backend::Options;
use crate::backend::external::External;
use crate::backend::link::Linked;

/// One program. Its [`Linked::constants`] are those of all.
pub struct Member<'a> {
    pub program: &'a Program,
    pub linked: Linked,
    pub externals: Vec<External>,
    pub options: Options,
}

/// There must be a member.
pub fn print_family(members: &[Member], options: &Options) -> Printed {
    let mut each = members
        .iter()
        .map(|member| print(member.program, &member.linked, &member.externals, &member.options));
    let mut all = each.next().expect("a family has a member");
    all.files.extend(each.flat_map(|printed| printed.files));
    let arena_bytes = members.iter().map(|member| member.linked.arena.bytes).max().unwrap_or(0);
    match options.language {
        Language::C => {
            all.files.push(header(members, arena_bytes, options));
            all.files.extend(c::Placed::new(&members[0].linked, &members[0].options).shared_file());
        }
        Language::Rust => all.files = vec![rust::family(members, &all.files, options)],
    }
    all
}

fn header(members: &[Member], arena_bytes: usize, options: &Options) -> File {
    let (name, upper, mut out) = (&options.name, options.name.to_uppercase(), banner(options.target));
    put!(out, "#ifndef {name}_H_INCLUDED\n#define {name}_H_INCLUDED\n");
    members.iter().for_each(|member| put!(out, "#include \"{}.h\"", member.options.name));
    put!(out, "\n/* An arena that will do for each of them. */\n#define {upper}_ARENA_BYTES {arena_bytes}");
    put!(out, "#define {upper}_ARENA_ALIGNMENT {}\n\n#endif", crate::backend::ALIGNMENT);
    (format!("{name}.h"), out.into())
}
