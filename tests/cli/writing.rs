//! What becomes of output files.

use super::*;

#[test]
fn a_failed_command_leaves_its_outputs_as_they_were() {
    let desk = Desk::new();
    let outputs = ["model.c", "model.h", "out.mlir", "y.npy"];
    outputs.iter().for_each(|name| desk.write(name, EARLIER));
    desk.write("model.mlir", SUBTRACT.replace("sub", "subtract"));
    for command in ["compile model.mlir -o .", "opt model.mlir -o out.mlir", RUN] {
        says(&mut desk.tosaka(command), 1, &["tosa.subtract"]);
    }
    assert_eq!(outputs.map(|name| desk.read(name)), [EARLIER; 4]);
}

#[test]
fn the_source_is_kept_if_the_header_cannot_be_written() {
    let desk = Desk::new();
    fs::create_dir_all(desk.path("out/net.h")).unwrap();
    desk.write("out/net.c", EARLIER);
    says(&mut desk.tosaka("compile model.mlir -o out --name net"), 1, &["cannot write", "net.h"]);
    assert_eq!(desk.read("out/net.c"), EARLIER);
    assert_eq!(fs::read_dir(desk.path("out")).unwrap().count(), 2);
}

#[test]
fn compile_makes_ordinary_files_in_a_new_folder() {
    let desk = Desk::new();
    succeeds(&mut desk.tosaka("compile model.mlir -o new/out --name net"));
    assert!(desk.read("new/out/net.h").contains("int net_run("));
    let permissions = |name| fs::metadata(desk.path(name)).unwrap().permissions();
    assert_eq!(permissions("new/out/net.c"), permissions("model.mlir"));
}

#[cfg(unix)]
#[test]
fn links_and_devices_are_written_through() {
    let desk = Desk::new();
    let text = succeeds(&mut desk.tosaka("opt model.mlir"));
    std::os::unix::fs::symlink("real.mlir", desk.path("link.mlir")).unwrap();
    succeeds(&mut desk.tosaka("opt model.mlir -o link.mlir"));
    assert!(desk.path("link.mlir").is_symlink());
    assert_eq!(desk.read("real.mlir"), text);

    let appending = fs::File::options().append(true).open(desk.path("real.mlir")).unwrap();
    succeeds(desk.tosaka("opt model.mlir -o /dev/stdout").stdout(appending));
    assert_eq!(desk.read("real.mlir"), text.repeat(2));
}

#[test]
fn a_dash_is_no_folder() {
    let desk = Desk::new();
    says(&mut desk.tosaka("compile model.mlir -o -"), 2, &["--output takes a folder"]);
    says(&mut desk.tosaka(&format!("{RUN} --dump -")), 2, &["--dump takes a folder"]);
    assert!(!desk.path("-").exists());
}
