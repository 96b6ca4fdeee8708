//! The entry points of a bundle, which call those of the fastest variant that the CPU can run.

use super::entry::Entries;
use super::header::{memory, pass};
use super::put;

/// `variants` go from the slowest to the fastest. A CPU that fails the tests of the first is refused.
pub fn public(out: &mut String, variants: &[Entries]) {
    let slowest = &variants[0];
    if slowest.is_stateful() {
        let arguments = pass(&memory(slowest.options));
        slowest
            .public_reset(out, |out| choose(out, variants, &|prefix| format!("{prefix}_reset({arguments})")));
    }
    let arguments = pass(&slowest.run_parameters());
    slowest
        .public_run(out, |out| choose(out, variants, &|prefix| format!("return {prefix}_run({arguments})")));
}

fn choose(out: &mut String, variants: &[Entries], statement: &dyn Fn(&str) -> String) {
    out.push_str("  ");
    for Entries { prefix, cpu_tests, .. } in variants[1..].iter().rev() {
        let holds = if cpu_tests.is_empty() { "1".into() } else { cpu_tests.join(" && ") };
        out.push_str(&format!("if ({holds})\n    {};\n  else ", statement(prefix)));
    }
    put!(out, "{};", statement(&variants[0].prefix));
}
