//! Names from a model, and its file's name, are only ever text: in C, Rust, HTML, DOT, JSON, MLIR, file names and on a terminal.

use std::fs;
use std::process::Command;

use fixtures::tflite::Field::{Number, Tables};
use fixtures::tflite::{ADD, INT32, Table, bytes, code, file, model, operator, subgraph, tensor};
use serde_json::Value;
use support::{browser, c, rust};

use crate::cli::desk::*;

const NAMES: [&str; 27] = [
    "\"quoted\" and 'single'",
    "ends in \\",
    "*/ #error in a comment /*",
    "// \\\n#error spliced",
    "</script><b>&amp;&#65;",
    "two\nlines\r\n\tand a tab",
    "??/ ??= %s %n {0} $(id) `id`",
    "\x1b[31mred\x1b]0;title\x07\u{9b}2J\x7f\x08",
    "nul\x001",
    "é 模型 🦀 \u{202e}desrever\u{2028}\u{feff}\u{ffff}",
    "\"]; injected [label=\"\\N\\G\\l",
    "{{\"key\": [\\u0041]}}",
    "{-# #-} @f %0 \\22",
    "int",
    "return",
    "digraph",
    "fn",
    "<img src=x onerror=document.body.remove()>",
    "--></title></style>",
    "null",
    "MODEL_ARENA_BYTES",
    "../../outside",
    "/absolute",
    "..",
    "-rf",
    "index.json",
    "INT",
];
/// It has no slash and no NUL, which a file's name cannot hold.
const FILE: &str = if cfg!(unix) { "a \"b\" *\\ <c>\nerror: \x1b[2J.model" } else { "a 'b' &c.model" };
const CUSTOM: i64 = 32;

/// Doubles each input. Each name is that of an input, of its sum, and of the output that the sum is.
fn as_text() -> Vec<u8> {
    let ty = "tensor<1xi32>";
    let each = |part: &dyn Fn(usize, String) -> String, separator: &str| {
        NAMES
            .iter()
            .enumerate()
            .map(|(index, name)| part(index, quoted(name)))
            .collect::<Vec<_>>()
            .join(separator)
    };
    let port = |name| format!("{ty} {{tosa.tensor_name = {name}, tf_saved_model.index_path = [{name}]}}");
    format!(
        "func.func @{}({}) -> ({}) {{\n{}\nreturn {} : {}\n}}",
        quoted(&NAMES.concat()),
        each(&|index, name| format!("%x{index}: {}", port(name)), ", "),
        each(&|_, name| port(name), ", "),
        each(
            &|index, name| format!(
                "%y{index} = tosa.add %x{index}, %x{index} : ({ty}, {ty}) -> {ty} loc({name})"
            ),
            "\n"
        ),
        each(&|index, _| format!("%y{index}"), ", "),
        each(&|_, _| ty.into(), ", "),
    )
    .into()
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.bytes().map(|byte| format!("\\{byte:02X}")).collect::<String>())
}

/// The same model, with each sum done by the operator `codes[index]`.
fn as_tflite(codes: &[Table]) -> Vec<u8> {
    let count = NAMES.len() as i32;
    let (inputs, outputs): (Vec<_>, Vec<_>) = (0..count).map(|index| (index, count + index)).unzip();
    let tensors: Vec<_> = [NAMES, NAMES].concat().iter().map(|name| tensor(name, INT32, &[1])).collect();
    let sum = |&index: &i32| operator(index.into(), &[index, index], &[count + index]);
    let graph = subgraph(&tensors, &inputs, &outputs, &inputs.iter().map(sum).collect::<Vec<_>>());
    let alias =
        |(name, &index): (&&str, &i32)| Table::default().with(0, bytes(name)).with(1, Number(index.into()));
    let aliases = |tensors: &[i32]| Tables(NAMES.iter().zip(tensors).map(alias).collect());
    let signature =
        Table::default().with(0, aliases(&inputs)).with(1, aliases(&outputs)).with(2, bytes(NAMES.concat()));
    file(&model(codes, &[graph.with(4, bytes(NAMES.concat()))], &[]).with(7, Tables(vec![signature])))
}

/// A desk for each format, with the model in [`FILE`].
fn desks() -> [Desk; 2] {
    [as_text(), as_tflite(&NAMES.map(|_| code(ADD)))].map(|contents| {
        let desk = Desk::new();
        desk.write(FILE, contents);
        desk.write_array("x.npy", &[1], &[21]);
        desk
    })
}

fn tosaka(desk: &Desk, arguments: &str) -> Command {
    let mut command = desk.tosaka(arguments);
    command.arg(FILE);
    command
}

fn run(desk: &Desk, flags: &str) -> Command {
    tosaka(desk, &format!("run {} {flags}", "-i x.npy ".repeat(NAMES.len())))
}

#[track_caller]
fn assert_named(list: &Value, key: &str) {
    let names: Vec<_> = list.as_array().unwrap().iter().map(|entry| entry[key].as_str().unwrap()).collect();
    assert_eq!(names, NAMES);
}

/// All that a command says, which must hold no command to a terminal and no line that a name began.
#[track_caller]
fn harmless(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{said}");
    for line in said.split('\n') {
        let is_forged = ["#error", "lines", "error: \u{fffd}"].iter().any(|start| line.starts_with(start));
        assert!(!line.contains(char::is_control) && !is_forged, "{line:?} from {command:?}");
    }
    said
}

#[test]
fn c_gives_back_every_name_and_the_right_sums() {
    for desk in desks() {
        succeeds(&mut tosaka(&desk, "compile -o . --target portable"));
        let macros = ["INPUT_#_NAME", "INPUT_#_SIGNATURE_NAME", "OUTPUT_#_NAME", "OUTPUT_#_SIGNATURE_NAME"];
        let prints = |name: &str| {
            let print = |index: usize| format!("PRINT(MODEL_{});\n", name.replace('#', &index.to_string()));
            (0..NAMES.len()).map(print).collect::<String>()
        };
        let prints = macros.map(prints).concat();
        desk.write(
            "main.c",
            format!(
                "#include <stdio.h>\n#include \"model.h\"\n#define PRINT(text) fwrite(text, 1, sizeof text, stdout)\n\
                 int main(void) {{\n{prints}}}\n"
            ),
        );
        // Strict C99 has trigraphs.
        let flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "main.c", "model.c"];
        let printed = c::output_of(&mut c::build(desk.0.path(), flags).unwrap()).unwrap();
        assert_eq!(printed, (NAMES.join("\0") + "\0").repeat(macros.len()));
        assert!(desk.read("model.c").is_ascii() && desk.read("model.h").is_ascii());

        // A keyword is a fine prefix.
        let found = answer(&mut run(&desk, "--target portable --name int"), 0);
        assert!(
            found["outputs"].as_array().unwrap().iter().all(|output| output["values"][0] == 42),
            "{found}"
        );
    }
}

#[test]
fn rust_gives_back_every_name() {
    for desk in desks() {
        // A keyword is a fine name for a file.
        succeeds(&mut tosaka(&desk, "compile -o . --emit rust --name fn"));
        let print = |index| format!("print!(\"{{}}\\0\", r#fn::INPUT_{index}_NAME);\n");
        desk.write(
            "main.rs",
            format!("mod r#fn;\nfn main() {{\n{}}}\n", String::from_iter((0..NAMES.len()).map(print))),
        );
        let [rustc, flag] = rust::strict_rustc();
        succeeds(desk.command(rustc).args([flag, "--edition=2024", "main.rs"]));
        assert_eq!(succeeds(&mut Command::new(desk.path("main"))), NAMES.join("\0") + "\0");
        assert!(desk.read("fn.rs").is_ascii());
    }
}

#[test]
fn a_report_shows_every_name_and_obeys_none() {
    let question = r##"
        all(".node, #kernel-table tbody tr, .buffer").forEach(click);
        return [texts("#port-table tbody .name"), ["script", "style", "img"].map((tag) => all(tag).length)];
    "##;
    for desk in desks() {
        let page = succeeds(&mut tosaka(&desk, "report -o - --optimize memory"));
        assert!(!page.contains("<img") && !page.contains(['\x1b', '\u{202e}']));
        assert_eq!(page.matches("</script").count(), 1);
        let Some(found) = browser::ask(&page, question) else { continue };
        assert_eq!(found[1], serde_json::json!([1, 1, 0]));
        for (index, name) in
            NAMES.iter().enumerate().filter(|(_, name)| name.bytes().all(|b| matches!(b, b' '..=b'~')))
        {
            assert_eq!(found[0][index], *name);
        }
        assert_eq!(found[0][5], r"two\nlines\r\n\tand a tab");
    }
}

#[test]
fn json_gives_back_every_name() {
    for desk in desks() {
        let compiled = answer(&mut tosaka(&desk, "compile -o out"), 0);
        let ran = answer(&mut run(&desk, "--interpret"), 0);
        for list in [&compiled["inputs"], &compiled["outputs"], &ran["outputs"]] {
            assert_named(list, "name");
            assert_named(list, "signature_name");
        }
    }
}

#[test]
fn printed_mlir_reads_back_with_every_name() {
    for desk in desks() {
        for flags in ["", "--syntax generic", "--passes none", "--passes none --syntax generic"] {
            desk.write("again.mlir", harmless(tosaka(&desk, "opt").args(flags.split_whitespace()), 0));
            let compiled = answer(&mut desk.tosaka("compile again.mlir -o out"), 0);
            assert_named(&compiled["inputs"], "name");
            assert_named(&compiled["outputs"], "signature_name");
        }
    }
}

#[test]
fn dumped_layers_stay_in_their_folder_and_apart() {
    for desk in desks() {
        succeeds(&mut run(&desk, "--interpret --dump one/two"));
        let index: Value = serde_json::from_str(&desk.read("one/two/index.json")).unwrap();
        assert_named(&index, "name");
        let mut folded = std::collections::HashSet::new();
        for file in index.as_array().unwrap().iter().map(|entry| entry["file"].as_str().unwrap()) {
            let is_plain = file.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
            assert!(
                is_plain && !file.starts_with(['.', '-']) && folded.insert(file.to_lowercase()),
                "{file:?}"
            );
            desk.assert_array(&format!("one/two/{file}"), &[1], &[42]);
        }
        let count = |folder| fs::read_dir(desk.path(folder)).unwrap().count();
        assert_eq!(["one", "one/two"].map(count), [1, NAMES.len() + 1]);
    }
}

#[test]
fn a_graph_has_names_only_in_its_labels() {
    let has_graphviz = has_tool("dot", "-V", "drawing a graph");
    for desk in desks() {
        let graph = harmless(&mut tosaka(&desk, "opt --emit dot"), 0);
        // Without its escapes, the text is alternately outside and inside a string.
        let unescaped = graph.replace("\\\\", "").replace("\\\"", "").replace("\\n", "");
        let outside: String = unescaped.split('"').step_by(2).collect();
        assert!(!unescaped.contains('\\') && !unescaped.replace("&amp;", "").contains('&'), "{graph}");
        assert!(!outside.contains("injected") && outside.ends_with("]\n}\n"), "{outside}");
        assert_eq!(outside.matches("->").count(), 3 * NAMES.len());
        if !has_graphviz {
            continue;
        }
        desk.write("graph.dot", graph);
        let drawn: Value =
            serde_json::from_str(&succeeds(desk.command("dot").args(["-Tjson", "graph.dot"]))).unwrap();
        let shapes = drawn["objects"].as_array().unwrap();
        assert_eq!(shapes.len(), 3 * NAMES.len());
        for (shape, name) in shapes.iter().zip(NAMES) {
            let shown = shape["_ldraw_"].as_array().unwrap().last().unwrap()["text"].as_str().unwrap();
            let is_kept =
                |(shown, own): (char, char)| shown == own || shown == '\u{fffd}' && !own.is_ascii_graphic();
            assert!(
                shown.chars().count() == name.chars().count() && shown.chars().zip(name.chars()).all(is_kept),
                "{shown:?}"
            );
        }
        // XML cannot hold these, even escaped.
        assert!(
            !succeeds(desk.command("dot").args(["-Tsvg", "graph.dot"])).contains(['\u{fffe}', '\u{ffff}'])
        );
    }
}

#[test]
fn summaries_give_each_name_one_harmless_line() {
    for desk in desks() {
        let summary = harmless(&mut run(&desk, "--interpret"), 0);
        assert_eq!(summary.lines().count(), 2 * NAMES.len() + 1);
        assert!(summary.contains(r#"("two\nlines\r\n\tand a tab")"#), "{summary}");
        harmless(&mut tosaka(&desk, "opt --explain -o out.mlir"), 0);
        harmless(&mut tosaka(&desk, "bench --per-layer --target portable"), 0);
        assert_eq!(harmless(tosaka(&desk, "compile").arg(format!("-oout{FILE}")), 0).lines().count(), 3);
    }
}

#[test]
fn diagnostics_are_harmless() {
    for desk in desks() {
        harmless(&mut tosaka(&desk, "check --function absent"), 1);
        harmless(&mut tosaka(&desk, "run -i x.npy"), 1);
        harmless(tosaka(&desk, "run").args(["-i", FILE]), 1);
        harmless(tosaka(&desk, "check").arg(FILE), 2);
        harmless(tosaka(&desk, "opt").arg(format!("-o{FILE}/{FILE}")), 1);
        desk.write_array("x.npy", &[1], &[0.5f32]);
        harmless(&mut run(&desk, "--interpret"), 1);
    }

    let desk = Desk::new();
    let unknown = NAMES.map(|name| format!("{}() : () -> ()\n", quoted(&format!("tosa.{name}")))).concat();
    let raw = NAMES.map(|name| format!("%0 = tosa.absent // {}\n", name.replace('\n', ""))).concat();
    for contents in
        [unknown.into(), raw.into(), as_tflite(&NAMES.map(|name| code(CUSTOM).with(1, bytes(name))))]
    {
        desk.write(FILE, contents);
        harmless(&mut tosaka(&desk, "check"), 1);
        let file = &answer(&mut tosaka(&desk, "check"), 1)["diagnostics"][0]["location"]["file"];
        assert_eq!(*file, FILE.replace('\n', "\\n").replace('\x1b', "\\u{1b}"));
    }
}

#[test]
fn a_variables_name_is_text_too() {
    let desk = Desk::new();
    let text = include_str!("cases/ops/variables.mlir");
    desk.write(FILE, text.replace("@history", &format!("@{}", quoted(&NAMES.concat()))));
    desk.write_array("x.npy", &[1, 2], &[7i8, 8]);
    desk.write("again.mlir", harmless(&mut tosaka(&desk, "opt"), 0));
    harmless(&mut tosaka(&desk, "opt --emit dot"), 0);
    let found = answer(&mut desk.tosaka("run again.mlir -i x.npy --target portable"), 0);
    assert_eq!(found["outputs"][0]["values"], serde_json::json!([3, 4, 5, 6, 7, 8]));
}
