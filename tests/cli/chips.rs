//! `opt --chip`, `--partition` and `.tosa` files.

use super::*;

const DIGITS: &str = "docs/examples/digits/model.mlir";

fn desk() -> Desk {
    let desk = Desk::new();
    for (name, path) in [("digits.mlir", DIGITS), ("small.toml", "docs/examples/chips/small.toml")] {
        fs::copy(Path::new(ROOT).join(path), desk.path(name)).unwrap();
    }
    desk
}

#[test]
fn a_wrong_description_is_refused_at_its_place() {
    let desk = Desk::new();
    for (text, phrases) in [
        ("max_rnak = 4\n[ops]", ["chip.toml:1:1", "did you mean `max_rank`?"]),
        ("[ops]\nconv2d = { max_kernal = 3 }", ["chip.toml:2:12", "did you mean `max_kernel`?"]),
        ("[ops]\nconv2 = {}", ["chip.toml:2:1", "conv2d"]),
        ("types = [\"int8\"]\n[ops]", ["chip.toml:1:10", "unknown type `int8`"]),
        ("max_rank = 0\n[ops]", ["chip.toml:1:12", "at least 1"]),
        ("cycles_per_mac = nan\n[ops]", ["chip.toml:1:18", "not negative"]),
        ("[ops]\nadd = 1", ["chip.toml:2:7", "expected a table"]),
        ("[ops]\nadd = {}\n\"tosa.add\" = {}", ["chip.toml:", "listed twice"]),
        (
            "[ops]\nadd = {}\n[[chains]]\nops = [\"add\", \"clamp\"]",
            ["chip.toml:4:15", "not among the chip's"],
        ),
        ("[ops", ["chip.toml:1:5", "error"]),
        ("", ["chip.toml", "needs a table `[ops]`"]),
    ] {
        desk.write("chip.toml", text);
        says(&mut desk.tosaka("opt model.mlir --chip chip.toml"), 2, &phrases);
    }
}

#[test]
fn a_description_may_be_saved_as_on_windows_and_is_never_replaced() {
    let desk = Desk::new();
    desk.write("chip.toml", "\u{feff}[ops]\r\nsub = {}\r\n");
    assert!(succeeds(&mut desk.tosaka("opt model.mlir --chip chip.toml")).contains("tosa.sub"));
    says(&mut desk.tosaka("opt model.mlir --chip chip.toml -o chip.toml"), 2, &["chip.toml"]);
    assert!(desk.read("chip.toml").contains("[ops]"));
}

#[test]
fn an_op_with_no_legal_form_names_the_limit() {
    let desk = Desk::new();
    desk.write("chip.toml", "[ops]\nsub = { types = [\"i8\"] }");
    says(
        &mut desk.tosaka("opt model.mlir --chip chip.toml"),
        1,
        &["model.mlir:2:", "i32 is not among its `types`"],
    );
}

#[test]
fn a_partition_leaves_the_host_only_what_the_chip_lacks() {
    let desk = desk();
    says(&mut desk.tosaka("opt digits.mlir --chip small.toml"), 1, &["argmax", "the chip has no such op"]);
    succeeds(&mut desk.tosaka("opt digits.mlir --chip small.toml --partition -o split.mlir"));
    let text = desk.read("split.mlir");
    let [_, host, chip] = text.split("func.func").collect::<Vec<_>>()[..] else { panic!("{text}") };
    assert!(
        host.contains("tosa.argmax") && !host.contains("conv2d") && host.contains("call @main_chip_0"),
        "{host}"
    );
    assert!(
        chip.contains("tosaka.chip") && !chip.contains("argmax") && !chip.contains("depthwise"),
        "{chip}"
    );
    assert!(desk.tosaka("compare digits.mlir split.mlir --interpret").output().unwrap().status.success());
    // The part is legal as it stands.
    succeeds(&mut desk.tosaka("opt split.mlir --function main_chip_0 --chip small.toml --no-saturate"));
}

#[test]
fn a_tosa_file_holds_the_optimised_entry() {
    let desk = desk();
    succeeds(&mut desk.tosaka("opt digits.mlir --without depthwise_conv2d -o dense.tosa"));
    assert_eq!(&fs::read(desk.path("dense.tosa")).unwrap()[4..8], b"TOSA");
    assert!(!succeeds(&mut desk.tosaka("opt dense.tosa --passes none")).contains("depthwise_conv2d"));
    assert!(desk.tosaka("compare digits.mlir dense.tosa --interpret").output().unwrap().status.success());
    says(
        &mut desk.tosaka("opt digits.mlir --chip small.toml --partition -o x.tosa"),
        2,
        &["one whole program"],
    );
}
