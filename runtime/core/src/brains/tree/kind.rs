//! The behavior tree as a kind of asset and a kind of brain.

use std::sync::Arc;

use ron::error::SpannedError;

use super::compile::TreeOptions;
use super::linker::TreeSource;
use super::{SavedTree, Tree, TreeProgram, TreeState};
use crate::brains::{Alternative, BrainKind, BrainReport, CompileContext, Library, LogicAsset};
use crate::logic::{
    AssetFormat, AssetPath, Children, Compiler, Context, EntityId, Host, LogicId, Status, Step, read_ron,
};

impl AssetFormat for Tree {
    fn from_text(text: &str) -> Result<Self, SpannedError> {
        let mut tree: Self = read_ron(text)?;
        tree.repair_ids();
        Ok(tree)
    }

    fn to_text(&self) -> Result<String, ron::Error> {
        Ok(self.to_ron()? + "\n")
    }

    fn for_each_reference(&mut self, visit: &mut impl FnMut(&mut AssetPath)) {
        if let Some(root) = &mut self.root {
            root.for_each_mut(&mut |node| node.call.for_each_reference(visit));
        }
    }

    fn is_quiet_at(&self, place: &[Step]) -> bool {
        self.node_at(place).is_some_and(|node| node.quiet)
    }
}

impl LogicAsset for Tree {
    type Program<H: Host> = TreeProgram<H>;
    const COMPILE_PASS: u8 = 0;

    fn compile<H: Host>(&self, cx: &CompileContext<H>, compiler: &mut Compiler) -> Option<TreeProgram<H>> {
        let options = TreeOptions { is_subtree: cx.used_by_trees.contains(&cx.id), ..TreeOptions::new(cx.registry) };
        TreeSource::of_file(self).compile(cx.id, cx.library, options, compiler)
    }

    fn lint<H: Host>(&self, _: &AssetPath, _: &Library<H>, _: &mut Compiler) {}

    fn state_names(&self) -> Vec<&str> {
        Vec::new()
    }
}

impl BrainKind for Tree {
    type State = TreeState;
    type Saved = SavedTree;
    const CAN_FINISH: bool = true;

    fn new_state<H: Host>(tree: &TreeProgram<H>) -> TreeState {
        tree.new_state()
    }

    #[inline]
    fn tick<H: Host>(
        tree: &TreeProgram<H>,
        state: &mut TreeState,
        cx: &mut Context<H>,
        _: &mut impl Children<H>,
    ) -> Status {
        tree.tick(state, cx)
    }

    fn abort<H: Host>(tree: &TreeProgram<H>, state: &mut TreeState, cx: &mut Context<H>, _: &mut impl Children<H>) {
        tree.abort(state, cx);
    }

    /// Subtrees are copied into the program, so a tree runs no other program.
    fn choices<H: Host>(_: &TreeProgram<H>) -> impl Iterator<Item = Alternative<'_>> {
        std::iter::empty()
    }

    fn active_choice<'p, H: Host>(_: &'p TreeProgram<H>, _: &TreeState) -> Option<Alternative<'p>> {
        None
    }

    fn active_state<'p, H: Host>(_: &'p TreeProgram<H>, _: &TreeState) -> Option<&'p Arc<str>> {
        None
    }

    fn can_force<H: Host>(_: &TreeProgram<H>, _: &str) -> bool {
        false
    }

    fn forget_entities(_: &mut TreeState, _: &dyn Fn(EntityId) -> bool) {}

    fn report<H: Host>(
        tree: &TreeProgram<H>,
        state: &TreeState,
        _: LogicId,
        library: &Library<H>,
        all: &mut BrainReport,
    ) {
        all.trees.extend(tree.reports(state, library));
    }

    fn save<H: Host>(tree: &TreeProgram<H>, state: &TreeState) -> Option<SavedTree> {
        Some(tree.save(state))
    }

    fn restore<H: Host>(tree: &TreeProgram<H>, saved: &SavedTree, may_run: bool) -> Option<TreeState> {
        Some(tree.restore(saved, may_run))
    }

    fn abort_removed<H: Host>(
        tree: &TreeProgram<H>,
        state: &mut TreeState,
        edited: &TreeProgram<H>,
        cx: &mut Context<H>,
    ) {
        tree.abort_removed(state, edited, cx);
    }
}
