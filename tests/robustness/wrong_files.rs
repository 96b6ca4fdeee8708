//! What people bring in place of a model or an array.

use rawzip::ZipArchiveWriter;
use tosaka::{Model, Tensor};

use super::{program, refused};

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
const PAGE: &[u8] = b"\n\n<!DOCTYPE html>\n<html><body>func.func @main</body></html>";
const TFLITE: &[u8] = include_bytes!("../../docs/examples/digits/int8.tflite");
const IDENTITY: &str = "func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> { return %x : tensor<2xi8> }";

fn zip(member: &str) -> Vec<u8> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    let (mut entry, config) = archive.new_file(member).start().unwrap();
    let (_, descriptor) = config.wrap(&mut entry).finish().unwrap();
    entry.finish(descriptor).unwrap();
    archive.finish().unwrap()
}

fn tar(member: &str) -> Vec<u8> {
    let mut block = vec![0; 512];
    block[..member.len()].copy_from_slice(member.as_bytes());
    block[257..262].copy_from_slice(b"ustar");
    block
}

#[test]
fn a_wrong_model_gets_one_error_that_says_what_it_is_and_what_to_do() {
    let unmarked = |unit: fn(u16) -> [u8; 2]| Vec::from_iter(IDENTITY.encode_utf16().flat_map(unit));
    let files: &[(&[u8], &str, &str)] = &[
        (b"", "empty", "wrote or downloaded"),
        (b" \r\n", "empty", "wrote or downloaded"),
        (b"\xFF\xFE", "empty", "wrote or downloaded"),
        (LFS_POINTER, "a Git LFS pointer", "git lfs pull"),
        (PAGE, "a web page", "raw link"),
        (b"\xEF\xBB\xBF<?xml version=\"1.0\"?><Error/>", "a web page", "raw link"),
        (b"404: Not Found", "plain text", ".tflite"),
        (
            b"#include <stdint.h>\nconst uint8_t model[] = {0x1c};",
            "C source",
            "the file that defines the array",
        ),
        (include_bytes!("../../docs/examples/digits/train.py"), "plain text", ".tflite"),
        (b"{\n \"format\": \"layers-model\"}", "JSON", ".tflite"),
        (b"\x89HDF\r\n\x1A\n\0\0", "an HDF5 file, as Keras saves", "TFLiteConverter"),
        (&zip("model.weights.h5"), "a Keras model", "TFLiteConverter"),
        (b"\x08\x01\x12\x80\x01", "a TensorFlow SavedModel", "TFLiteConverter"),
        (&zip("archive/data.pkl"), "a PyTorch file", "torch.onnx.export"),
        (b"\x80\x02\x8A\x0A", "a Python pickle", "torch.onnx.export"),
        (b"\x48\0\0\0\0\0\0\0{\"weight\":", "a safetensors file", "torch.onnx.export"),
        (b"GGUF\x03\0\0\0", "a GGUF file", "torch.onnx.export"),
        (b"\x1C\0\0\0ET12\0\0", "an ExecuTorch program", ".tosa"),
        (include_bytes!("../../docs/examples/digits/seven.png"), "an image (image/png)", "--input"),
        (b"\xFF\xD8\xFF\xE0\0\x10JFIF\0", "an image (image/jpeg)", "--input"),
        (b"\x93NUMPY\x01\0", "a NumPy array", "--input"),
        (include_bytes!("arrays/left.npz"), "an archive of NumPy arrays", "--input"),
        (&zip("model.tflite"), "an archive (application/zip)", "unpack"),
        (&tar("module.mlir"), "an archive (application/x-tar)", "unpack"),
        (b"\x1F\x8B\x08\0\0\0\0\0", "an archive (application/gzip)", "unpack"),
        (&TFLITE[..6], "binary data of no known format", "corrupt"),
        (&unmarked(u16::to_le_bytes), "binary data of no known format", "byte-order mark"),
        (&unmarked(u16::to_be_bytes), "binary data of no known format", "byte-order mark"),
    ];
    for &(file, kind, advice) in files {
        let Err(error) = Model::load("model", file) else { panic!("{kind} is accepted") };
        let [only] = error.diagnostics() else { panic!("{kind}: {error}") };
        assert!(only.message.contains(&format!("it is {kind}")), "{kind}: {error}");
        assert!(only.help.as_ref().unwrap().contains(advice), "{kind}: {error}");
    }
}

#[test]
fn a_damaged_model_keeps_the_errors_of_its_format() {
    refused(program(&TFLITE[..8]), "cannot be read as a TFLite model");
    refused(program(IDENTITY.replace("func.func", "] func.func")), "model.mlir:1:1");
}

#[test]
fn a_magic_number_in_a_comment_is_none() {
    for (offset, magic) in [(4, "moov"), (60, "BOOKMOBI"), (128, "DICM"), (257, "ustar")] {
        let text = format!("{:offset$}{magic}\n{IDENTITY}", "//");
        assert_eq!(program(text).unwrap().inputs()[0].shape, [2]);
    }
}

#[test]
fn a_wrong_array_is_named_too() {
    refused(Tensor::from_npy(b""), "it is empty; check the step");
    refused(Tensor::from_npy(LFS_POINTER), "it is a Git LFS pointer; run `git lfs pull`");
    refused(Tensor::from_npy(PAGE), "it is a web page; download");
    refused(Tensor::from_npy(b"1,2,3\n"), "it is plain text; save one array with numpy.save");
    refused(Tensor::from_npy(TFLITE), "it is a TFLite model; save one array with numpy.save");
}
