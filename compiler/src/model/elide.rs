//! `--mlir-elide-elementsattrs-if-larger`

use crate::Model;
use crate::large_stack::on_large_stack;

impl Model {
    /// Drops the elements of each `dense` constant that has more than `limit`, unless they are all alike.
    ///
    /// [`to_text`](Self::to_text) then writes `dense_resource<__elided__>` there, as `mlir-opt` does with
    /// `--mlir-elide-elementsattrs-if-larger`. The model can still be checked, but not run.
    pub fn elide_constants(&mut self, limit: usize) {
        on_large_stack(|| self.module.elide_constants(limit));
    }
}
