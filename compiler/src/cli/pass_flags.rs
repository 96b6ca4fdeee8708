//! Passes as `mlir-opt` spells them, rewritten as `--passes`.

use std::ffi::OsString;

use crate::Pass;

/// The ops that a pipeline may name around its passes. Every pass runs on the whole file.
const ANCHORS: [&str; 3] = ["builtin.module(", "func.func(", "any("];

/// Turns each `--NAME`, `-NAME=OPTIONS` and `--pass-pipeline` of an `opt` command into a `--passes` in its place.
pub fn as_passes(mut words: Vec<OsString>) -> Vec<OsString> {
    if words.get(1).is_none_or(|command| command != "opt") {
        return words;
    }
    let mut rest = words.split_off(2).into_iter().peekable();
    while let Some(word) = rest.next_if(|word| word != "--") {
        let text = word.to_str().and_then(|text| text.strip_prefix("--").or(text.strip_prefix('-')));
        let text = text.unwrap_or_default();
        let (flag, value) = text.split_once('=').map_or((text, None), |(flag, value)| (flag, Some(value)));
        let mut value = || {
            let is_value = |next: &OsString| next.to_str().is_some_and(|next| !next.starts_with('-'));
            value.map(String::from).or_else(|| rest.next_if(is_value)?.into_string().ok())
        };
        let passes = match flag {
            "passes" | "pass-pipeline" => value().map(|pipeline| flattened(&pipeline)),
            _ if is_pass(flag) => Some(text.replace(',', "+")),
            _ => None,
        };
        words.push(passes.map_or(word, |passes| format!("--passes={passes}").into()));
    }
    words.extend(rest);
    words
}

/// A name with a dialect's prefix counts even if there is no such pass, so that the error names the nearest.
fn is_pass(flag: &str) -> bool {
    flag.starts_with("tosa-") || flag.starts_with("quant-") || Pass::all().any(|pass| pass.name() == flag)
}

/// The passes of `builtin.module(a, func.func(b{list=x,y}))` as `a, b{list=x+y}`, since commas part passes.
fn flattened(pipeline: &str) -> String {
    let (mut passes, mut rest, mut anchors, mut braces) = (String::new(), pipeline, 0_usize, 0_usize);
    while let Some(next) = rest.chars().next() {
        if let Some(inner) = ANCHORS.iter().find_map(|anchor| rest.strip_prefix(anchor)) {
            (rest, anchors) = (inner, anchors + 1);
            if inner.trim_start().starts_with(')') {
                passes.push_str("none");
            }
            continue;
        }
        rest = &rest[next.len_utf8()..];
        braces = (braces + usize::from(next == '{')).saturating_sub(usize::from(next == '}'));
        match next {
            ')' if anchors > 0 => anchors -= 1,
            ',' if braces > 0 => passes.push('+'),
            _ => passes.push(next),
        }
    }
    passes
}
