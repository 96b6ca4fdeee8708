//! Prints several programs that share their constants, such as one model at several shapes.

use super::{File, Language, Printed, banner, c, print, put, rust};
use crate::backend::Options;
use crate::backend::variants::Lowered;

/// There must be a member, and each must have the constants of all.
pub fn print_family(members: &[Lowered], options: &Options) -> Printed {
    let mut each = members.iter().map(print);
    let mut all = each.next().expect("a family has a member");
    all.files.extend(each.flat_map(|printed| printed.files));
    let arena_bytes = members.iter().map(|member| member.first().linked.arena.bytes).max().unwrap_or(0);
    let weights = c::Placed::new(&members[0]);
    match options.language {
        Language::C => {
            all.files.push(header(members, arena_bytes, options));
            all.files.extend(weights.shared_source());
        }
        Language::Rust => all.files = vec![rust::family(members, &all.files, options)],
    }
    all.files.extend(weights.file.map(|file| file.named(&options.name)));
    all
}

fn header(members: &[Lowered], arena_bytes: usize, options: &Options) -> File {
    let (name, upper, mut out) = (&options.name, options.name.to_uppercase(), banner(options.target));
    put!(out, "#ifndef {name}_H_INCLUDED\n#define {name}_H_INCLUDED\n");
    members.iter().for_each(|member| put!(out, "#include \"{}.h\"", member.options.name));
    put!(out, "\n/* An arena that will do for each of them. */\n#define {upper}_ARENA_BYTES {arena_bytes}");
    put!(out, "#define {upper}_ARENA_ALIGNMENT {}\n\n#endif", crate::backend::ALIGNMENT);
    (format!("{name}.h"), out.into())
}
