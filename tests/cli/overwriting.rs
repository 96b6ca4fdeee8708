//! The files that no command replaces, and the names that no output takes.

use super::*;

const READ: &str = "is read by this command, so it is not replaced";

/// The command must end with `status`, say `phrase`, and leave the file `kept` as it was.
#[track_caller]
fn keeps(desk: &Desk, kept: &str, command: &mut Command, status: i32, phrase: &str) {
    let before = fs::read(desk.path(kept)).unwrap();
    says(command, status, &[phrase]);
    assert_eq!(fs::read(desk.path(kept)).unwrap(), before);
}

#[test]
fn no_command_replaces_its_model_or_its_inputs() {
    let desk = quantize::desk();
    fs::create_dir(desk.path("photos")).unwrap();
    image::GrayImage::new(2, 2).save(desk.path("photos/0.png")).unwrap();
    for (command, kept) in [
        ("opt model.mlir", "model.mlir"),
        ("opt model.mlir --passes none", "./photos/../model.mlir"),
        ("report model.mlir", "model.mlir"),
        ("report model.mlir -i a.npy -i b.npy", "b.npy"),
        ("run model.mlir -i a.npy -i b.npy", "model.mlir"),
        ("run model.mlir -i a.npy -i b.npy --interpret", "a.npy"),
        ("quantize float.mlir -c x.npy", "float.mlir"),
        ("quantize float.mlir -c x.npy", "x.npy"),
        ("quantize float.mlir -c photos", "photos/0.png"),
    ] {
        keeps(&desk, kept, &mut desk.tosaka(&format!("{command} -o {kept}")), 2, READ);
    }
}

#[cfg(unix)]
#[test]
fn links_hide_no_input() {
    let desk = Desk::new();
    std::os::unix::fs::symlink("model.mlir", desk.path("link.mlir")).unwrap();
    std::os::unix::fs::symlink(".", desk.path("here")).unwrap();
    for files in ["model.mlir -o link.mlir", "link.mlir -o model.mlir", "model.mlir -o here/model.mlir"] {
        keeps(&desk, "model.mlir", &mut desk.tosaka(&format!("opt {files}")), 2, READ);
    }
    fs::hard_link(desk.path("model.mlir"), desk.path("twin.mlir")).unwrap();
    succeeds(&mut desk.tosaka("opt model.mlir --emit dot -o twin.mlir"));
    assert!(desk.read("twin.mlir").starts_with("digraph"));
    assert_eq!(desk.read("model.mlir"), SUBTRACT);
}

#[cfg(target_os = "linux")]
#[test]
fn redirected_streams_count_as_their_files() {
    let desk = Desk::new();
    let open = |name| fs::File::options().read(true).append(true).create(true).open(desk.path(name)).unwrap();
    keeps(&desk, "model.mlir", desk.tosaka("opt - -o model.mlir").stdin(open("model.mlir")), 2, READ);
    keeps(&desk, "model.mlir", desk.tosaka("opt model.mlir").stdout(open("model.mlir")), 2, READ);
    let named = "small.tflite names a .tflite model";
    keeps(&desk, "small.tflite", desk.tosaka("opt model.mlir").stdout(open("small.tflite")), 2, named);
}

#[test]
fn no_output_takes_the_name_of_a_binary_model() {
    let desk = quantize::desk();
    let run = "run model.mlir -i a.npy -i b.npy";
    for command in ["opt model.mlir", "report model.mlir", "quantize float.mlir -c x.npy", run] {
        for (name, extension) in [("y.tflite", ".tflite"), ("y.ONNX", ".onnx"), ("y.tosa", ".tosa")] {
            if (command, name) == ("opt model.mlir", "y.tosa") {
                continue;
            }
            let phrase = format!("{name} names a {extension} model");
            says(&mut desk.tosaka(&format!("{command} -o {name}")), 2, &[&phrase, ".mlir"]);
            assert!(!desk.path(name).exists());
        }
    }
    succeeds(&mut desk.tosaka("opt model.mlir -o y.tosa.mlir"));
}

#[cfg(unix)]
#[test]
fn nor_does_it_through_a_link() {
    let desk = Desk::new();
    std::os::unix::fs::symlink("y.tflite", desk.path("link.mlir")).unwrap();
    let (mut command, phrase) = (desk.tosaka("opt model.mlir -o link.mlir"), "names a .tflite model");
    says(&mut command, 2, &[phrase]);
    assert!(!desk.path("y.tflite").exists());
    desk.write("y.tflite", "mine");
    keeps(&desk, "y.tflite", &mut command, 2, phrase);
}

#[test]
fn compile_replaces_only_what_tosaka_wrote() {
    for (flags, names) in [
        ("", &["model.c", "model.h"][..]),
        ("--emit rust", &["model.rs"]),
        ("--threads 2 --weights-file", &["model_pool.c", "model_pool.h", "model_weights.bin"]),
    ] {
        let desk = Desk::new();
        let mut compile = desk.tosaka(&format!("compile model.mlir -o out --target portable {flags}"));
        fs::create_dir(desk.path("out")).unwrap();
        for name in names.iter().map(|name| format!("out/{name}")) {
            desk.write(&name, "/* Mine. */\n");
            keeps(&desk, &name, &mut compile, 1, "was not written by tosaka");
            assert_eq!(fs::read_dir(desk.path("out")).unwrap().count(), 1);
            fs::remove_file(desk.path(&name)).unwrap();
        }
        assert_eq!(succeeds(&mut compile), succeeds(&mut compile));
    }
}

#[cfg(unix)]
#[test]
fn compile_spares_a_source_behind_a_link() {
    let desk = Desk::new();
    desk.write("main.c", "int main(void) {}\n");
    std::os::unix::fs::symlink("main.c", desk.path("model.c")).unwrap();
    keeps(&desk, "main.c", &mut desk.tosaka("compile model.mlir -o ."), 1, "was not written by tosaka");
}

#[test]
fn a_dump_replaces_only_an_earlier_dump() {
    let desk = Desk::new();
    let mut dump = desk.tosaka("run model.mlir -i a.npy -i b.npy --interpret --dump .");
    desk.write("line_2.npy", "mine");
    succeeds(&mut dump);
    desk.write_array("b.npy", &[1, 2], &[3, 4]);
    succeeds(&mut dump);
    assert_eq!(desk.read("line_2.npy"), "mine");
    desk.assert_array("line_2-2.npy", &[1, 2], &[7, 16]);
    desk.write("index.json", r#"{"mine": 1}"#);
    keeps(&desk, "index.json", &mut dump, 1, "not the index of an earlier dump");
}
