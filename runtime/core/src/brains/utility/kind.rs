//! The utility behavior and the archetype as kinds of asset. The archetype is also a kind of brain.

use std::sync::Arc;

use ron::error::SpannedError;

use super::{Archetype, ArchetypeProgram, ArchetypeState, Behavior, BehaviorProgram, SavedArchetype};
use crate::brains::{Alternative, BrainKind, BrainReport, CompileContext, Definition, Library, LogicAsset, Program};
use crate::logic::{
    AssetFormat, AssetPath, Children, Compiler, Context, EntityId, Host, LogicId, Status, Step, read_ron, write_ron,
};

impl AssetFormat for Behavior {
    fn from_text(text: &str) -> Result<Self, SpannedError> {
        read_ron(text)
    }

    fn to_text(&self) -> Result<String, ron::Error> {
        write_ron(self)
    }

    fn for_each_reference(&mut self, visit: &mut impl FnMut(&mut AssetPath)) {
        if let Some(task) = &mut self.task {
            task.for_each_reference(visit);
        }
        if let Some(logic) = &mut self.logic {
            visit(logic);
        }
    }

    fn is_quiet_at(&self, _: &[Step]) -> bool {
        self.quiet
    }
}

impl LogicAsset for Behavior {
    /// Each archetype that lists the behavior holds a reference.
    type Program<H: Host> = Arc<BehaviorProgram<H>>;
    const COMPILE_PASS: u8 = 0;

    fn compile<H: Host>(&self, cx: &CompileContext<H>, compiler: &mut Compiler) -> Option<Self::Program<H>> {
        Some(Arc::new(BehaviorProgram::compile(cx.path, self, cx.registry, compiler)))
    }

    fn lint<H: Host>(&self, _: &AssetPath, _: &Library<H>, _: &mut Compiler) {}

    fn state_names(&self) -> Vec<&str> {
        Vec::new()
    }
}

impl AssetFormat for Archetype {
    fn from_text(text: &str) -> Result<Self, SpannedError> {
        read_ron(text)
    }

    fn to_text(&self) -> Result<String, ron::Error> {
        write_ron(self)
    }

    fn for_each_reference(&mut self, visit: &mut impl FnMut(&mut AssetPath)) {
        for listed in &mut self.behaviors {
            visit(&mut listed.behavior);
        }
        if let Some(parent) = &mut self.extends {
            visit(parent);
        }
    }

    fn is_quiet_at(&self, place: &[Step]) -> bool {
        match *place {
            [Step::Field("behaviors"), Step::Item(index), ..] => self.behaviors.get(index).is_some_and(|it| it.quiet),
            _ => false,
        }
    }
}

impl LogicAsset for Archetype {
    type Program<H: Host> = Box<ArchetypeProgram<H>>;
    /// It holds the programs of its behaviors.
    const COMPILE_PASS: u8 = Behavior::COMPILE_PASS + 1;

    fn compile<H: Host>(&self, cx: &CompileContext<H>, compiler: &mut Compiler) -> Option<Self::Program<H>> {
        let find_parent = |path: &AssetPath| {
            let Definition::Archetype(parent) = cx.definitions.get(path)? else { return None };
            Some(*parent)
        };
        let find_behavior = |path: &AssetPath| {
            let Program::Behavior(behavior) = cx.library.program(cx.library.find(path)?)? else { return None };
            Some(behavior.clone())
        };
        Some(Box::new(ArchetypeProgram::compile(self, self.with_inherited(find_parent), find_behavior, compiler)))
    }

    fn lint<H: Host>(&self, _: &AssetPath, _: &Library<H>, _: &mut Compiler) {}

    fn state_names(&self) -> Vec<&str> {
        Vec::new()
    }
}

impl BrainKind for Archetype {
    type State = ArchetypeState;
    type Saved = SavedArchetype;
    const CAN_FINISH: bool = false;

    fn new_state<H: Host>(archetype: &Self::Program<H>) -> ArchetypeState {
        archetype.new_state()
    }

    #[inline]
    fn tick<H: Host>(
        archetype: &Self::Program<H>,
        state: &mut ArchetypeState,
        cx: &mut Context<H>,
        children: &mut impl Children<H>,
    ) -> Status {
        archetype.tick(state, cx, children)
    }

    fn abort<H: Host>(
        archetype: &Self::Program<H>,
        state: &mut ArchetypeState,
        cx: &mut Context<H>,
        children: &mut impl Children<H>,
    ) {
        archetype.abort(state, cx, children);
    }

    fn choices<H: Host>(archetype: &Self::Program<H>) -> impl Iterator<Item = Alternative<'_>> {
        archetype.behaviors.iter().map(|(behavior, _)| behavior.as_choice())
    }

    fn active_choice<'p, H: Host>(archetype: &'p Self::Program<H>, state: &ArchetypeState) -> Option<Alternative<'p>> {
        Some(archetype.behaviors[state.running?].0.as_choice())
    }

    /// Behaviors have a lane of their own.
    fn active_state<'p, H: Host>(_: &'p Self::Program<H>, _: &ArchetypeState) -> Option<&'p Arc<str>> {
        None
    }

    fn can_force<H: Host>(archetype: &Self::Program<H>, name: &str) -> bool {
        archetype.behaviors.iter().any(|(behavior, _)| *behavior.name == *name)
    }

    fn forget_entities(state: &mut ArchetypeState, has_left: &dyn Fn(EntityId) -> bool) {
        state.forget(has_left);
    }

    fn report<H: Host>(
        archetype: &Self::Program<H>,
        state: &ArchetypeState,
        id: LogicId,
        library: &Library<H>,
        all: &mut BrainReport,
    ) {
        all.archetypes.push(archetype.report(state, library.path(id)));
    }

    fn save<H: Host>(archetype: &Self::Program<H>, state: &ArchetypeState) -> Option<SavedArchetype> {
        Some(archetype.save(state))
    }

    fn restore<H: Host>(archetype: &Self::Program<H>, saved: &SavedArchetype, may_run: bool) -> Option<ArchetypeState> {
        Some(archetype.restore(saved, may_run))
    }

    /// An archetype runs nothing but its active behavior.
    fn abort_removed<H: Host>(_: &Self::Program<H>, _: &mut ArchetypeState, _: &Self::Program<H>, _: &mut Context<H>) {}
}

impl<H: Host> BehaviorProgram<H> {
    fn as_choice(&self) -> Alternative<'_> {
        Alternative { name: self.path.as_str(), body: self.logic }
    }
}
