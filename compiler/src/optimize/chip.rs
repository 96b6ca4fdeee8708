//! A chip's description, read from TOML.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use tosaka_ir::{self as ir, OpKind, Scalar};
use tosaka_passes::chip::{self, Chain, Limit, Price, Unit};

use super::op_named;
use crate::model::source::Source;
use crate::{Error, ErrorKind, Result};

/// The ops of some hardware, with their limits and prices, for [`OptimizeOptions::chip`](crate::OptimizeOptions::chip).
///
/// ```
/// let chip = tosaka::Chip::load("npu.toml", "max_rank = 4\n[ops]\nconv2d = { max_kernel = 3 }\nrescale = {}")?;
/// # Ok::<(), tosaka::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Chip(pub(super) Arc<chip::Chip>);

impl Chip {
    /// The size of the largest description that [`load`](Self::load) takes.
    pub const MAX_BYTES: usize = 1 << 20;

    /// Reads a description in TOML. Diagnostics call it `name`.
    pub fn load(name: impl Into<String>, contents: impl AsRef<[u8]>) -> Result<Self> {
        let (name, contents) = (name.into(), contents.as_ref());
        if contents.len() > Self::MAX_BYTES {
            let message = format!("{name} is larger than the limit of {} bytes for a chip", Self::MAX_BYTES);
            return Err(Error::new(ErrorKind::Options, message));
        }
        let source = Source::of_text(name, contents);
        match describe(source.text()) {
            Ok(chip) => Ok(Self(Arc::new(chip))),
            Err(fault) => Err(Error::of(ErrorKind::Options, source.locate(vec![fault]))),
        }
    }

    /// [Loads](Self::load) the file at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (name, contents) = crate::files::read(path.as_ref(), Self::MAX_BYTES)?;
        Self::load(name, contents)
    }
}

type Value<'a> = Spanned<DeValue<'a>>;
type Read<T> = Result<T, ir::Diagnostic>;

const TYPES: [Scalar; 12] = {
    use Scalar::{Bool, F16, F32, F64, I4, I8, I16, I32, I48, I64, U8, U16};
    [Bool, I4, I8, I16, I32, I48, I64, U8, U16, F16, F32, F64]
};

fn describe(text: &str) -> Read<chip::Chip> {
    let top = DeTable::parse(text)
        .map_err(|error| fault(error.span().unwrap_or(0..0), error.message()))?
        .into_inner();
    let shared = unit(&top, Unit::default(), &["ops", "chains"])?;
    let ops =
        top.get("ops").ok_or_else(|| fault(0..0, "a chip needs a table `[ops]` of the ops that it has"))?;
    let mut chip = chip::Chip::default();
    for (name, own) in table(ops)? {
        let kind = op(name.get_ref(), name.span())?;
        if chip.ops.insert(kind, unit(table(own)?, shared.clone(), &[])?).is_some() {
            return Err(fault(name.span(), format!("`{}` is listed twice", kind.name())));
        }
    }
    for entry in top.get("chains").map_or(Ok(&[][..]), list)? {
        chip.chains.push(chain(entry, &chip)?);
    }
    Ok(chip)
}

/// `unit` with what the table says of limits and prices. It may also have the keys `others`.
fn unit(table: &DeTable, mut unit: Unit, others: &[&'static str]) -> Read<Unit> {
    for (key, value) in table.iter().filter(|(key, _)| !others.contains(&&**key.get_ref())) {
        let name = &**key.get_ref();
        if name == "types" {
            unit.types = Some(list(value)?.iter().map(element_type).collect::<Read<_>>()?);
        } else if let Some(limit) = Limit::ALL.into_iter().find(|limit| limit.key() == name) {
            let most = number(value).filter(|&most| most >= 1.0 && value.get_ref().is_integer());
            unit.limits
                .insert(limit, most.ok_or_else(|| expected(value, "a whole number of at least 1"))? as usize);
        } else if let Some(price) = Price::ALL.into_iter().find(|price| price.key() == name) {
            let cycles = number(value).filter(|&cycles| cycles >= 0.0 && cycles.is_finite());
            unit.prices
                .insert(price, cycles.ok_or_else(|| expected(value, "a number that is not negative"))?);
        } else {
            let known =
                [&["types"][..], &Limit::ALL.map(Limit::key), &Price::ALL.map(Price::key), others].concat();
            return Err(unknown("key", name, key.span(), &known));
        }
    }
    Ok(unit)
}

fn chain(entry: &Value, chip: &chip::Chip) -> Read<Chain> {
    let mut chain = Chain { ops: Vec::new(), is_required: false };
    let member = |value: &Value| {
        let kind =
            op(value.get_ref().as_str().ok_or_else(|| expected(value, "an op's name"))?, value.span())?;
        let missing = || {
            fault(value.span(), format!("`{}` is in a chain, but not among the chip's `ops`", kind.name()))
        };
        chip.ops.contains_key(&kind).then_some(kind).ok_or_else(missing)
    };
    for (key, value) in table(entry)? {
        match &**key.get_ref() {
            "ops" => chain.ops = list(value)?.iter().map(member).collect::<Read<_>>()?,
            "required" => {
                chain.is_required =
                    value.get_ref().as_bool().ok_or_else(|| expected(value, "true or false"))?
            }
            other => return Err(unknown("key", other, key.span(), &["ops", "required"])),
        }
    }
    if chain.ops.len() < 2 { Err(fault(entry.span(), "a chain needs at least two `ops`")) } else { Ok(chain) }
}

fn op(name: &str, span: Range<usize>) -> Read<OpKind> {
    op_named(name).map_err(|unknown| ir::Diagnostic { location: fault(span, "").location, ..unknown })
}

fn element_type(value: &Value) -> Read<Scalar> {
    let name = value.get_ref().as_str().ok_or_else(|| expected(value, "a type's name, such as \"i8\""))?;
    let names = TYPES.map(|ty| ty.to_string());
    let found = names.iter().position(|known| known == name);
    found
        .map(|index| TYPES[index])
        .ok_or_else(|| unknown("type", name, value.span(), &names.each_ref().map(String::as_str)))
}

fn number(value: &Value) -> Option<f64> {
    match value.get_ref() {
        DeValue::Integer(integer) => {
            Some(i64::from_str_radix(integer.as_str(), integer.radix()).ok()? as f64)
        }
        DeValue::Float(float) => float.as_str().parse().ok(),
        _ => None,
    }
}

fn table<'a>(value: &'a Value) -> Read<&'a DeTable<'a>> {
    value.get_ref().as_table().ok_or_else(|| expected(value, "a table, such as `{}`"))
}

fn list<'a>(value: &'a Value) -> Read<&'a [Value<'a>]> {
    Ok(value.get_ref().as_array().ok_or_else(|| expected(value, "a list"))?)
}

fn unknown(what: &str, name: &str, span: Range<usize>, known: &[&str]) -> ir::Diagnostic {
    let help = match ir::nearest(name, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the {what}s here are {}", known.join(", ")),
    };
    fault(span, format!("unknown {what} `{name}`")).with_help(help)
}

fn expected(value: &Value, what: &str) -> ir::Diagnostic {
    fault(value.span(), format!("expected {what}"))
}

fn fault(span: Range<usize>, message: impl Into<String>) -> ir::Diagnostic {
    ir::Diagnostic::error(
        ir::Location::Text(ir::Span { start: span.start as u32, end: span.end as u32 }),
        message,
    )
}
