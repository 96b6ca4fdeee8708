//! Each rule has an example in `tests/cases/rules`, on which it applies.

use std::path::Path;

use tosaka_ir::{ImportOptions, OpKind, VerifyOptions, import, verify};

use crate::{CostTable, insert_rescales, lacks_rescales, optimize, rescale_rules, rules};

#[test]
fn every_rule_applies_to_its_example() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cases/rules");
    for rule in rules().chain(rescale_rules()) {
        let path = cases.join(rule.name.replace('-', "_") + ".mlir");
        let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let module = tosaka_parser::parse(&text).unwrap();
        assert_eq!(verify(&module, &VerifyOptions::default()), []);
        let (program, _) = import(&module, &ImportOptions::default()).unwrap();
        let without = text.lines().filter_map(|line| line.strip_prefix("// without: "));
        let without = without.map(|name| OpKind::from_name(&format!("tosa.{name}")).unwrap());
        let report = if lacks_rescales(&program) {
            insert_rescales(&program).unwrap().0.report
        } else if text.contains("// chip: tiny_npu.toml") {
            optimize(&program, &super::chips::tiny().without(&Vec::from_iter(without))).unwrap().report
        } else {
            optimize(&program, &CostTable::default().without(without)).unwrap().report
        };
        assert!(report.applied.contains_key(rule.name), "`{}` does not apply to {path:?}", rule.name);
    }
}
