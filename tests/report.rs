//! The report's page: what it says, and what it does in a browser.

use serde_json::{Value, json};
use support::browser::ask;
use tosaka::{
    BenchOptions, Builder, ElementType, Goal, Model, Op, Program, ProgramOptions, ReportOptions, Result,
    Target, Tensor,
};

const DIGITS: &str = include_str!("../docs/examples/digits/model.mlir");

fn program(text: &str) -> Program {
    Model::load("models/model.mlir", text).unwrap().program(&ProgramOptions::default()).unwrap()
}

fn page(program: &Program, choose: impl FnOnce(&mut ReportOptions)) -> String {
    let mut options = ReportOptions::default();
    options.compile.target = Target::Portable;
    choose(&mut options);
    program.report(&options).unwrap().html
}

/// Residual blocks of five ops, with 4x4x8 bytes between them.
fn tower(blocks: usize) -> Result<Program> {
    let mut builder = Builder::new();
    let mut x = builder.input("x", ElementType::I8, &[1, 4, 4, 8])?;
    let weights = builder.constant(&Tensor::from_slice(&[8, 1, 1, 8], &Vec::from_iter(-32..32i8))?)?;
    let bias = builder.constant(&Tensor::from_slice(&[8], &[1; 8])?)?;
    for _ in 0..blocks {
        let sums = builder.push(Op::conv2d(x, weights, bias))?;
        let skipped = builder.push(Op::rescale(x, ElementType::I32, &[3.0]))?;
        let total = builder.push(Op::add(sums, skipped))?;
        let narrow = builder.push(Op::rescale(total, ElementType::I8, &[0.01]))?;
        x = builder.push(Op::clamp(narrow, 0, 100))?;
    }
    builder.output("y", x)?;
    Ok(builder.finish())
}

fn numbers(list: &Value) -> Vec<u64> {
    list.as_array().unwrap().iter().map(|number| number.as_u64().unwrap()).collect()
}

#[test]
fn it_stands_alone_and_never_varies() {
    let html = page(&program(DIGITS), |_| {});
    assert_eq!(html, page(&program(DIGITS), |_| {}));
    assert!(html.contains("<h1>model.mlir</h1>") && html.contains("default-src 'none'"));
    for outside in ["src=", "url(", "@import", "<link", "://"] {
        assert!(!html.contains(outside), "{outside}");
    }
    assert_eq!(html.matches("href=").count(), html.matches("href=\"#").count());
}

/// A convolution reads the 128 bytes before it while it writes its own 128.
#[test]
fn its_figures_are_those_of_the_model() {
    let question = r##"return {
        macs: all("#kernel-table tbody tr").map((row) => +row.cells[3].dataset.value),
        atPeak: all("#buffer-table tbody tr").map((row) => [row.cells[1].textContent, +row.cells[5].dataset.value]),
        peak: +texts("#plot .peak text")[0].match(/[\d,]+/)[0].replace(",", ""),
        before: texts("#before .op").length,
    }"##;
    let Some(found) = ask(&page(&tower(4).unwrap(), |_| {}), question) else { return };
    assert_eq!(numbers(&found["macs"]).iter().filter(|&&macs| macs > 0).collect::<Vec<_>>(), [&(16 * 64); 4]);
    let at_peak = |kind: &str| {
        let own = found["atPeak"].as_array().unwrap().iter().filter(|buffer| buffer[0] == kind);
        own.map(|buffer| buffer[1].as_u64().unwrap()).sum::<u64>()
    };
    assert_eq!((at_peak("tensor"), &found["peak"]), (256, &json!(256 + at_peak("scratch"))));
    assert_eq!(found["before"], 4 * 5 + 2);
}

#[test]
fn it_shows_both_graphs_and_the_rules_between_them() {
    let html = page(&program(include_str!("cases/rules/transpose_conv_phases.mlir")), |_| {});
    let question = r##"return ["#before .op", "#after .op", "#rule-table tbody td:first-child"].map(texts)"##;
    let Some(found) = ask(&html, question) else { return };
    let has = |list: usize, start: &str| {
        found[list].as_array().unwrap().iter().any(|text| text.as_str().unwrap().starts_with(start))
    };
    assert!(has(0, "transpose_conv2d") && !has(1, "transpose_conv2d") && has(1, "conv2d"), "{found}");
    assert!(has(2, "transpose-conv"), "{found}");
}

#[test]
fn measured_kernels_sort_and_link_to_their_ops() {
    let html = page(&program(DIGITS), |options| options.measure = Some(BenchOptions::default()));
    let question = r##"
        const column = (index) => all("#kernel-table tbody tr").map((row) => +row.cells[index].dataset.value);
        const sortBy = (title) => {
            const index = texts("#kernel-table thead th").indexOf(title);
            click(all("#kernel-table thead button")[index]);
            return column(index);
        };
        const [times, falling, rising] = ["Time (µs)", "MACs", "MACs"].map(sortBy);
        click(all("#kernel-table tbody tr").find((row) => row.textContent.includes("max_pool2d")));
        const related = texts("#before .related .op");
        Object.assign(all("#search")[0], { value: "argmax" }).oninput();
        return { times, falling, rising, related, searched: texts(".found .op") };
    "##;
    let Some(found) = ask(&html, question) else { return };
    let [times, falling, rising] = ["times", "falling", "rising"].map(|key| numbers(&found[key]));
    assert!(times[0] > 0 && times.iter().rev().is_sorted(), "{times:?}");
    assert!(rising.is_sorted() && rising[0] < falling[0] && falling.iter().rev().eq(&rising), "{found}");
    assert!(found["related"].as_array().unwrap().contains(&json!("max_pool2d")), "{found}");
    assert_eq!(found["searched"], json!(["argmax", "argmax"]));
}

#[test]
fn five_hundred_ops_stay_readable() {
    let html = page(&tower(100).unwrap(), |options| options.compile.goal = Goal::Memory);
    let question = r##"
        const box = (element) => element.getBoundingClientRect();
        const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        const overlaps = (selector) => {
            const boxes = all(selector).filter((it) => it.getAttribute("visibility") !== "hidden").map(box);
            return boxes.filter((a, index) => boxes.slice(0, index).some((b) => meet(a, b))).length;
        };
        const spills = (text) => box(text).right > box(text.parentElement.querySelector("rect")).right;
        return {
            ops: all("#before .node:not(.port)").length,
            overlaps: ["#before .node rect", "#after .node rect", "#plot .tick"].map(overlaps),
            spills: all(".node text").filter(spills).length,
            tiny: all(".node text").filter((text) => box(text).height < 10).length,
            scrollsSideways: document.documentElement.scrollWidth > document.documentElement.clientWidth,
        };
    "##;
    let Some(found) = ask(&html, question) else { return };
    assert_eq!(
        found,
        json!({"ops": 500, "overlaps": [0, 0, 0], "spills": 0, "tiny": 0, "scrollsSideways": false})
    );
}

#[test]
fn every_case_has_a_page() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/ops")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension() == Some("mlir".as_ref()) {
            let program = Model::open(&path).unwrap().program(&ProgramOptions::default()).unwrap();
            for goal in [Goal::Speed, Goal::Memory] {
                let html = page(&program, |options| options.compile.goal = goal);
                assert!(
                    html.contains("id=\"kernel-table\"") && !html.contains("NaN"),
                    "{path:?} for {goal:?}"
                );
            }
        }
    }
}
