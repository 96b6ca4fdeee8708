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

/// The condition that the CPU lacks one of the target's features, if it can. Prints what that calls.
pub fn unsupported(out: &mut String, name: &str, target: Target) -> Option<String> {
    let CSupport { cpu_query, cpu_tests, .. } = support(target);
    out.push_str(&target_names(&cpu_query, name));
    let failures: Vec<_> = cpu_tests.iter().map(|test| format!("!{}", target_names(test, name))).collect();
    (!failures.is_empty()).then(|| failures.join(" ||\n      "))
}

fn support(target: Target) -> CSupport {
    (target.architecture().c)(target.isa())
}
