//! How a file gets a target's extensions from the C compiler without a flag, and asks the CPU for them.

use super::target_names;
use crate::backend::Target;
use crate::backend::target::CSupport;

/// Prints what the target's helpers rely on, and gives the end of each function's list of attributes.
pub fn enable(out: &mut String, name: &str, target: Target) -> String {
    let CSupport { preamble, attributes, .. } = support(target);
    out.push_str(&target_names(&preamble, name));
    attributes
}

/// Decides what happens on a system where the CPU cannot be asked.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// There is no other code, so the user must know that the CPU suits it.
    LastResort,
    /// There is slower code to fall back on.
    Preferred,
}

/// Calls that all give true on a CPU with the target's features. Prints what they need.
pub fn tests(out: &mut String, name: &str, target: Target, role: Role) -> Vec<String> {
    let CSupport { cpu_query, cpu_tests, .. } = support(target);
    let unasked = if role == Role::LastResort { "1" } else { "0" };
    out.push_str(&target_names(&cpu_query.replace("{unasked}", unasked), name));
    cpu_tests.iter().map(|test| target_names(test, name)).collect()
}

/// The condition that one of `tests` fails, if there are any.
pub fn unsupported(tests: &[String]) -> Option<String> {
    tests.iter().map(|test| format!("!{test}")).reduce(|all, next| format!("{all} ||\n      {next}"))
}

fn support(target: Target) -> CSupport {
    (target.architecture().c)(target.isa())
}
