//! Names the files that people bring in place of a model or an array.

use infer::MatcherType;
use rawzip::ZipArchive;

/// A file that tosaka does not read as a model.
pub(crate) struct FileKind {
    /// Completes "the file is".
    pub description: String,
    /// How to get a model that tosaka reads.
    pub advice: &'static str,
}

const FROM_KERAS: &str = "convert it to a .tflite file with tf.lite.TFLiteConverter";
const FROM_PYTORCH: &str = "export the model to an .onnx file with torch.onnx.export";
const ANY_MODEL: &str = "pass a .tflite, .onnx, .tosa or MLIR file";
const MAKE_AGAIN: &str = "check the step that wrote or downloaded it";
const PULL: &str = "run `git lfs pull` to get the file that it stands for";
const UNPACK: &str = "unpack it first";
const DOWNLOAD: &str = "download the file itself, by its raw link";
const AS_INPUT: &str = "to the command, pass it with --input";
const CORRUPT_OR_UTF_16: &str = "a .tflite or .tosa file without its mark is corrupt; if it is MLIR text in UTF-16, \
                                 save it as UTF-8 or with a byte-order mark";

/// TFLite Micro's models are often handed around as arrays in C.
const C_STARTS: [&str; 6] = ["/*", "#include", "#if", "#pragma", "const ", "unsigned char "];
/// Every binary format has a control character this early.
const SNIFFED_BYTES: usize = 256;

impl FileKind {
    /// `None` for what may be MLIR text.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let start = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(SNIFFED_BYTES)]).0;
        let is_control = |c: char| c.is_ascii_control() && !c.is_ascii_whitespace();
        let is_binary = code_lines(&start).any(|line| line.contains(is_control));
        let as_text = if is_binary {
            Self::new("binary data of no known format", CORRUPT_OR_UTF_16)
        } else {
            // This comes first, since a magic number can be a few letters at any offset of a sound model.
            Self::of_text(&encoding_rs::UTF_8.decode(bytes).0)?
        };
        let known = Self::of_model_format(bytes).or_else(|| Self::of_archive(bytes));
        Some(known.or_else(|| Self::by_magic_number(bytes)).unwrap_or(as_text))
    }

    /// The advice, if it holds for an array too.
    pub fn advice_for_array(&self) -> Option<&'static str> {
        [MAKE_AGAIN, PULL, DOWNLOAD, UNPACK].contains(&self.advice).then_some(self.advice)
    }

    fn new(description: &str, advice: &'static str) -> Self {
        Self { description: description.into(), advice }
    }

    fn of_text(text: &str) -> Option<Self> {
        let (description, advice) = match code_lines(text).find(|line| !line.is_empty()) {
            None if text.trim().is_empty() => ("empty", MAKE_AGAIN),
            // A lit test may be all comments.
            None => return None,
            Some(first) if first.starts_with("version https:") => ("a Git LFS pointer", PULL),
            Some(first) if first.starts_with('<') && !first.starts_with("<<") => ("a web page", DOWNLOAD),
            // A model with a bad first line is better served by the parser's errors.
            Some(first) if may_start_mlir(first) || text.contains("func.func") => return None,
            Some(first) if C_STARTS.iter().any(|start| first.starts_with(start)) => (
                "C source with no TFLite model in an array",
                "pass the file that defines the array, or the .tflite file",
            ),
            Some(first) if first.starts_with('{') => ("JSON", ANY_MODEL),
            Some(_) => ("plain text", ANY_MODEL),
        };
        Some(Self::new(description, advice))
    }

    /// The formats of machine learning, which `infer` does not know.
    fn of_model_format(bytes: &[u8]) -> Option<Self> {
        let (description, advice) = match bytes {
            [_, _, _, _, b'T', b'F', b'L', b'3', ..] => ("a TFLite model", ANY_MODEL),
            [b'M', b'L', 0xEF, b'R', ..] => ("MLIR bytecode", ANY_MODEL),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => ("a NumPy array", AS_INPUT),
            [0x89, b'H', b'D', b'F', ..] => ("an HDF5 file, as Keras saves", FROM_KERAS),
            [0x80, 2..=5, ..] => ("a Python pickle, as PyTorch saves", FROM_PYTORCH),
            [_, _, _, _, b'E', b'T', b'0'..=b'9', b'0'..=b'9', ..] if bytes[3] == 0 => {
                ("an ExecuTorch program", "have ExecuTorch's Arm back end dump its .tosa file")
            }
            [_, _, _, _, 0, 0, 0, 0, b'{', ..] => {
                ("a safetensors file, which has only weights", FROM_PYTORCH)
            }
            [b'G', b'G', b'U', b'F', ..] => ("a GGUF file", FROM_PYTORCH),
            [0x08, 1, 0x12, ..] => ("a TensorFlow SavedModel", FROM_KERAS),
            [0x08, 3..=15, 0x12 | 0x1A | 0x22 | 0x28 | 0x32 | 0x3A, ..] => ("an ONNX model", ANY_MODEL),
            _ => return None,
        };
        Some(Self::new(description, advice))
    }

    fn of_archive(bytes: &[u8]) -> Option<Self> {
        let archive = ZipArchive::from_slice(bytes).ok().filter(|_| infer::archive::is_zip(bytes))?;
        let kind = |path: &[u8]| match path {
            b"model.weights.h5" => Some(("a Keras model", FROM_KERAS)),
            _ if path.ends_with(b".pkl") || path.ends_with(b"archive_format") => {
                Some(("a PyTorch file", FROM_PYTORCH))
            }
            _ if path.ends_with(b".npy") => Some(("an archive of NumPy arrays", AS_INPUT)),
            _ => None,
        };
        let (description, advice) =
            archive.entries().map_while(Result::ok).find_map(|member| kind(member.file_path().as_ref()))?;
        Some(Self::new(description, advice))
    }

    fn by_magic_number(bytes: &[u8]) -> Option<Self> {
        let found = infer::get(bytes)?;
        let (noun, advice) = match (found.matcher_type(), found.extension()) {
            (MatcherType::Text, _) => return None,
            (MatcherType::Image, _) => ("an image", AS_INPUT),
            (MatcherType::Archive, "zip" | "tar" | "gz" | "bz2" | "xz" | "zst" | "7z" | "rar") => {
                ("an archive", UNPACK)
            }
            _ => ("a file of another kind", ANY_MODEL),
        };
        Some(Self { description: format!("{noun} ({})", found.mime_type()), advice })
    }
}

/// Each line without its comment, which may hold any bytes.
fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code).trim())
}

/// Whether it starts an alias, an op or a section of resources.
fn may_start_mlir(line: &str) -> bool {
    let word = line.split(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c)).next().unwrap_or(line);
    let is_op =
        matches!(word, "module" | "func") || (word.contains('.') && word.starts_with(char::is_alphabetic));
    let is_definition = line.starts_with(['#', '!', '%']) && line.contains('=');
    let is_generic_op = line.starts_with('"') && !line.starts_with("\"\"");
    is_op || is_generic_op || is_definition || line.starts_with("{-#")
}
