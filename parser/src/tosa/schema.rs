//! The fields of the schema's tables, other than those of attributes.

use crate::flatbuffer::Field;

/// Of a region, a block, a tensor or a shape.
pub const NAME: Field = (0, "name");

pub mod graph {
    use super::Field;

    pub const VERSION: Field = (0, "version");
    pub const REGIONS: Field = (1, "regions");
}

pub mod version {
    use super::Field;

    pub const MAJOR: Field = (0, "major");
    pub const MINOR: Field = (1, "minor");
    pub const PATCH: Field = (2, "patch");
    pub const DRAFT: Field = (3, "draft");
}

pub mod region {
    use super::Field;

    pub const BLOCKS: Field = (1, "blocks");
}

pub mod block {
    use super::Field;

    pub const OPERATORS: Field = (1, "operators");
    pub const TENSORS: Field = (2, "tensors");
    pub const INPUTS: Field = (3, "inputs");
    pub const OUTPUTS: Field = (4, "outputs");
    pub const SHAPES: Field = (5, "shapes");
}

pub mod operator {
    use super::Field;

    pub const OP: Field = (0, "op");
    pub const ATTRIBUTE_TYPE: Field = (1, "attribute_type");
    pub const ATTRIBUTE: Field = (2, "attribute");
    pub const INPUTS: Field = (3, "inputs");
    pub const OUTPUTS: Field = (4, "outputs");
}

pub mod tensor {
    use super::Field;

    pub const SHAPE: Field = (1, "shape");
    pub const TYPE: Field = (2, "type");
    pub const DATA: Field = (3, "data");
    pub const VARIABLE: Field = (4, "variable");
    pub const IS_UNRANKED: Field = (5, "is_unranked");
    pub const VARIABLE_NAME: Field = (6, "variable_name");
    pub const OFFSET: Field = (7, "offset");
    pub const SIZE: Field = (8, "size");
    pub const SCALE_TYPE: Field = (9, "scale_type");
}

pub mod shape {
    use super::Field;

    pub const RANK: Field = (1, "rank");
    pub const DATA: Field = (2, "data");
}
