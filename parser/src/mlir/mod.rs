//! MLIR text, read by recursive descent. Each production has its syntax above it, with `?` for optional,
//! `*` for repeated and `,*` for repeated with commas.

mod alias;
mod attribute;
mod cursor;
mod custom;
mod lexer;
pub mod limits;
mod literal;
mod location;
mod opaque;
mod operation;
mod recovery;
mod region;
mod resources;
mod scope;
mod types;

pub(crate) use attribute::DenseLayout;
pub(crate) use cursor::excerpt;
pub(crate) use custom::variable_shape;
pub(crate) use location::location_text;
pub(crate) use resources::Resources;
pub(crate) use scope::is_isolated;
pub(crate) use types::{is_other_float, tensor_of};

use tosaka_ir::module::{Attribute, Block, Module, Operation, Region, Values};
use tosaka_ir::{Diagnostic, Location, Span};

use alias::Aliases;
use cursor::Parsed;
use lexer::{Kind, Lexer, Token};
use location::LaterOrigins;
use scope::{RegionKind, Scopes};

/// Reads a file into one `builtin.module`, which is implicit if the file has none around everything.
///
/// This checks the syntax, and that values are defined and used with their own types. What ops mean is left to the
/// verifier.
pub fn parse(text: &str) -> Result<Module, Vec<Diagnostic>> {
    if text.len() > limits::FILE_BYTES {
        return Err(vec![Diagnostic::error(Location::Unknown, "the file is larger than the limit of 4 GiB")]);
    }
    let mut parser = Parser::new(text);
    let mut root = parser.file();
    // After an error, a definition may be missing only because it was skipped.
    if parser.errors.is_empty() {
        parser.link(&mut root);
    }
    if parser.errors.is_empty() {
        return Ok(Module { root, values: parser.values, foreign_resources: parser.resources.foreign });
    }
    parser.errors.sort_by_key(|error| error.location);
    parser.errors.dedup();
    Err(parser.errors)
}

/// Reads a text that is one attribute or type. Gives how deeply it nests too, from 1.
pub(crate) fn parse_attribute(text: &str) -> Result<(Attribute, usize), String> {
    if text.len() > limits::FILE_BYTES {
        return Err("the text is larger than the limit of 4 GiB".into());
    }
    let mut parser = Parser::new(text);
    let parsed = parser.attribute().and_then(|attribute| parser.expect(Kind::End).map(|_| attribute));
    match parsed {
        Ok(attribute) => Ok((attribute, parser.aliases.deepest)),
        Err(_) => Err(parser.errors.swap_remove(0).message),
    }
}

struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    /// The next token.
    token: Token,
    /// Where the last consumed token ends.
    previous_end: u32,
    depth: usize,
    errors: Vec<Diagnostic>,
    values: Values,
    scopes: Scopes<'a>,
    aliases: Aliases<'a>,
    later_origins: LaterOrigins,
    resources: Resources,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        let mut lexer = Lexer::new(text);
        Self {
            text,
            token: lexer.next(),
            lexer,
            previous_end: 0,
            depth: 0,
            errors: Vec::new(),
            values: Values::default(),
            scopes: Scopes::default(),
            aliases: Aliases::new(text.len()),
            later_origins: LaterOrigins::default(),
            resources: Resources::default(),
        }
    }

    /// `(alias-definition | resource-section | operation)*`
    fn file(&mut self) -> Operation {
        let mut operations = Vec::new();
        self.enter_region(RegionKind::of("builtin.module"));
        while !self.at(Kind::End) {
            let first = self.token;
            if self.top_level_item(&mut operations).is_err() {
                self.recover(first);
            }
        }
        let mut body = Region { blocks: vec![Block { arguments: Vec::new(), operations }] };
        self.leave_region(&mut body);
        match &mut body.blocks[0].operations[..] {
            [only] if only.name == "builtin.module" => std::mem::take(only),
            _ => Operation {
                name: "builtin.module".into(),
                regions: vec![body],
                location: Location::Text(Span { start: 0, end: 0 }),
                ..Default::default()
            },
        }
    }

    fn top_level_item(&mut self, operations: &mut Vec<Operation>) -> Parsed<()> {
        match self.token.kind {
            Kind::HashName | Kind::BangName => self.alias_definition(),
            Kind::OpenResources => self.resource_section(),
            _ => self.operation().map(|op| operations.push(op)),
        }
    }

    /// Fills in what a file may define after its use: locations and resources.
    fn link(&mut self, root: &mut Operation) {
        self.link_argument_origins();
        self.link_operation(root);
    }

    fn link_operation(&mut self, op: &mut Operation) {
        self.link_origin(&mut op.origin);
        for attribute in op.properties.as_deref_mut().into_iter().chain(op.attributes.values_mut()) {
            self.link_resources(attribute, op.location);
        }
        let blocks = op.regions.iter_mut().flat_map(|region| &mut region.blocks);
        blocks.flat_map(|block| &mut block.operations).for_each(|op| self.link_operation(op));
    }
}
