//! NumPy's `.npy` format: a magic string, a version, a Python dictionary and the elements.

use crate::files::kind::FileKind;
use crate::{ElementType, Error, ErrorKind, Result, Tensor, TensorType};

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy starts the elements at a multiple of this.
const ALIGNMENT: usize = 64;
/// NumPy's own limit.
const MOST_AXES: usize = 64;

impl Tensor {
    /// Reads the contents of a `.npy` file: version 1 to 3, either byte order, C or Fortran order.
    pub fn from_npy(file: &[u8]) -> Result<Self> {
        let (header, length) = Header::read(file)?;
        header.tensor(file[length..].to_vec())
    }

    /// The contents of a `.npy` file that holds this tensor.
    pub fn to_npy(&self) -> Vec<u8> {
        let TensorType { element, shape } = self.ty();
        let order = if element.bytes() == 1 { '|' } else { '<' };
        let extents: Vec<String> = shape.iter().map(usize::to_string).collect();
        let dictionary = format!(
            "{{'descr': '{order}{}', 'fortran_order': False, 'shape': ({}{}), }}",
            type_code(*element),
            extents.join(", "),
            if shape.len() == 1 { "," } else { "" },
        );
        let (version, length_bytes) = if shape.len() <= MOST_AXES { (1, 2) } else { (2, 4) };
        let preamble = MAGIC.len() + 2 + length_bytes;
        let length = (preamble + dictionary.len() + 1).next_multiple_of(ALIGNMENT) - preamble;
        let header = dictionary.clone() + &" ".repeat(length - dictionary.len() - 1) + "\n";
        [MAGIC, &[version, 0], &length.to_le_bytes()[..length_bytes], header.as_bytes(), self.as_bytes()]
            .concat()
    }
}

/// The dictionary and the elements.
fn split(file: &[u8]) -> Result<(&[u8], &[u8]), String> {
    let cut_short = || "the .npy file ends inside its header".to_string();
    let Some(rest) = file.strip_prefix(MAGIC) else {
        let kind = FileKind::of(file);
        let advice = kind.as_ref().and_then(FileKind::advice_for_array);
        let is = kind.map_or(String::new(), |kind| format!(": it is {}", kind.description));
        return Err(format!("not a .npy file{is}; {}", advice.unwrap_or("save one array with numpy.save")));
    };
    let (length_bytes, rest) = match rest {
        [1, _, rest @ ..] => (2, rest),
        [2 | 3, _, rest @ ..] => (4, rest),
        [major, minor, ..] => return Err(format!("unknown .npy version {major}.{minor}")),
        _ => return Err(cut_short()),
    };
    let (length, rest) = rest.split_at_checked(length_bytes).ok_or_else(cut_short)?;
    let length = length.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
    rest.split_at_checked(length).ok_or_else(cut_short)
}

#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub ty: TensorType,
    big_endian: bool,
    pub fortran_order: bool,
}

impl Header {
    /// The header at the start of `file`, and where the elements begin.
    pub fn read(file: &[u8]) -> Result<(Self, usize)> {
        let malformed = |message| Error::new(ErrorKind::Data, message);
        let (dictionary, data) = split(file).map_err(malformed)?;
        Ok((Self::parse(&String::from_utf8_lossy(dictionary)).map_err(malformed)?, file.len() - data.len()))
    }

    /// From the elements as the file has them.
    pub fn tensor(self, data: Vec<u8>) -> Result<Tensor> {
        let stored = Tensor::from_bytes(self.ty.clone(), data)?;
        let mut bytes = if self.fortran_order { to_row_major(&stored) } else { stored.into_bytes() };
        if self.big_endian {
            bytes.chunks_exact_mut(self.ty.element.bytes()).for_each(<[u8]>::reverse);
        }
        Tensor::from_bytes(self.ty, bytes)
    }

    /// `{'descr': '<i4', 'fortran_order': False, 'shape': (2, 3), }`
    fn parse(dictionary: &str) -> Result<Self, String> {
        let compact: String = dictionary.replace('"', "'").split_whitespace().collect();
        let field = |key: &str, open: &str, close: &[char]| {
            let (_, rest) = compact.split_once(&format!("'{key}':{open}"))?;
            Some(rest.split_once(close)?.0)
        };
        let bad = |key| format!("the .npy header has no valid '{key}'");

        let descr = field("descr", "'", &['\'']).ok_or_else(|| bad("descr"))?;
        let code = descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr);
        let element =
            ElementType::ALL.into_iter().find(|&element| type_code(element) == code).ok_or_else(|| {
                format!("dtype '{descr}' is not a boolean, an integer or a float of up to 64 bits")
            })?;
        let fortran_order = match field("fortran_order", "", &[',', '}']) {
            Some("True") => true,
            Some("False") => false,
            _ => return Err(bad("fortran_order")),
        };
        let shape = field("shape", "(", &[')']).and_then(parse_shape).ok_or_else(|| bad("shape"))?;
        Ok(Self { ty: TensorType { element, shape }, big_endian: descr.starts_with('>'), fortran_order })
    }
}

/// `2,3` or `5,` or nothing. Python 2 wrote an `L` after each number.
fn parse_shape(extents: &str) -> Option<Vec<usize>> {
    let extents = extents.split_terminator(',').map(|extent| extent.trim_end_matches('L').parse().ok());
    extents.collect::<Option<Vec<_>>>().filter(|shape| shape.len() <= MOST_AXES)
}

/// A letter and a size in bytes, such as `i4`.
fn type_code(element: ElementType) -> String {
    format!("{}{}", &element.family()[..1], element.bytes())
}

/// The bytes of a tensor that was filled with its first axis varying fastest.
fn to_row_major(stored: &Tensor) -> Vec<u8> {
    let (shape, width) = (&stored.ty().shape, stored.ty().element.bytes());
    let position = |index| {
        let step = |(position, rest), &extent| (position * extent + rest % extent, rest / extent);
        shape.iter().rev().fold((0, index), step).0
    };
    let elements = (0..stored.as_bytes().len() / width).map(|index| position(index) * width);
    elements.flat_map(|start| &stored.as_bytes()[start..start + width]).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(version: u8, dictionary: &str, data: &[u8]) -> Vec<u8> {
        let length = &dictionary.len().to_le_bytes()[..if version == 1 { 2 } else { 4 }];
        [MAGIC, &[version, 0], length, dictionary.as_bytes(), data].concat()
    }

    #[test]
    fn writes_what_numpy_writes() {
        let dictionary = format!("{:117}\n", "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }");
        let tensor = Tensor::from_slice(&[2], &[1i16, -2]).unwrap();
        assert_eq!(tensor.to_npy(), file(1, &dictionary, &[1, 0, 0xFE, 0xFF]));
    }

    #[test]
    fn every_type_and_rank_reads_back() {
        for element in ElementType::ALL {
            for shape in [&[][..], &[3], &[2, 0], &[2, 1, 3]] {
                let ty = TensorType::new(element, shape);
                let bytes = (0..ty.bytes().unwrap() as u8).collect();
                let tensor = Tensor::from_bytes(ty, bytes).unwrap();
                assert_eq!(Tensor::from_npy(&tensor.to_npy()).unwrap(), tensor);
            }
        }
    }

    #[test]
    fn reads_big_endian_fortran_order_in_every_version() {
        let dictionary = r#"{"shape": (2L, 3L), "fortran_order": True, "descr": ">i2"}"#;
        for version in 1..=3 {
            let read = Tensor::from_npy(&file(version, dictionary, &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0]));
            assert_eq!(read.unwrap(), Tensor::from_slice(&[2, 3], &[1i16, 2, 3, 4, 5, 256]).unwrap());
        }
    }

    #[test]
    fn refuses_every_truncation() {
        let whole = Tensor::from_slice(&[3], &[1.0f32, 2.0, 3.0]).unwrap().to_npy();
        for length in 0..whole.len() {
            assert!(Tensor::from_npy(&whole[..length]).is_err(), "{length} bytes were accepted");
        }
    }

    #[test]
    fn refuses_false_headers() {
        for (descr, shape, expected) in [
            ("|i1", "1000000000,", "takes 1000000000 bytes, but there are 1"),
            ("|i1", "4000000000, 4000000000, 4000000000", "too large"),
            ("|i1", "-1,", "no valid 'shape'"),
            ("|O", "1,", "dtype '|O'"),
        ] {
            let dictionary = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({shape})}}");
            let message = Tensor::from_npy(&file(1, &dictionary, &[0])).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
