//! Picks which of an archetype's behaviours runs.

use super::{ArchetypeProgram, Category};
use crate::logic::{
    AssetPath, Children, Context, Ending, EntityId, Forced, Host, InputContext, Key, Signal, Status, Target, Traced,
};

/// What an agent remembers about one behaviour.
#[derive(Clone, Debug, Default)]
pub struct BehaviorState {
    pub activated_at: Option<u64>,
    pub deactivated_at: Option<u64>,
    /// The rest is what the last think found, kept for whoever watches.
    pub utility: f32,
    pub target: Option<EntityId>,
    pub cooling_down: bool,
    /// Empty when it needs a target and had none.
    pub inputs: Vec<f32>,
}

/// One agent's run of an archetype.
#[derive(Clone, Debug)]
pub struct ArchetypeState {
    pub running: Option<usize>,
    /// The target that the running behaviour chose.
    pub(super) target: Option<EntityId>,
    pub(super) locked_at: Option<u64>,
    /// The running behaviour was forced, and stays until it ends or is let go.
    pub is_forced: bool,
    pub behaviors: Vec<BehaviorState>,
}

impl ArchetypeState {
    pub fn forget(&mut self, entity: EntityId) {
        let targets = self.behaviors.iter_mut().map(|behavior| &mut behavior.target).chain([&mut self.target]);
        targets.for_each(|target| _ = target.take_if(|target| *target == entity));
    }
}

impl<H: Host> ArchetypeProgram<H> {
    pub fn new_state(&self) -> ArchetypeState {
        let behaviors = vec![BehaviorState::default(); self.behaviors.len()];
        ArchetypeState { running: None, target: None, locked_at: None, is_forced: false, behaviors }
    }

    pub fn place_of(&self, behavior: &AssetPath) -> Option<usize> {
        self.behaviors.iter().position(|(listed, _)| listed.path == *behavior)
    }

    pub fn tick(&self, state: &mut ArchetypeState, cx: &mut Context<H>, children: &mut impl Children<H>) -> Status {
        for (key, ending) in [(Key::BEHAVIOR_FAILED, Ending::Failed), (Key::BEHAVIOR_DONE, Ending::Succeeded)] {
            // Where archetypes nest, it is the innermost behaviour that has ended.
            if cx.blackboard.get_or(key, false) && !children.run_a_behavior() {
                self.end(state, ending, cx, children);
                cx.blackboard.set(key, false);
            }
        }
        (0..self.behaviors.len()).for_each(|index| self.score(index, state, cx));
        self.obey(state, cx, children);
        if !self.is_locked(state, cx) && !state.is_forced && cx.thought.uninterruptible_count == 0 {
            self.choose(state, cx, children);
        }

        let Some((behavior, _)) = state.running.map(|index| &self.behaviors[index]) else { return Status::Running };
        match behavior.logic.map(|logic| children.tick(logic, cx)).filter(|_| !behavior.definition.looping) {
            Some(Status::Succeeded) => _ = cx.blackboard.set(Key::BEHAVIOR_DONE, true),
            Some(Status::Failed) => _ = cx.blackboard.set(Key::BEHAVIOR_FAILED, true),
            _ => {}
        }
        if cx.blackboard.get_or(Key::BEHAVIOR_LOCK, false) {
            state.locked_at.get_or_insert(cx.clock.tick);
        }
        Status::Running
    }

    pub fn abort(&self, state: &mut ArchetypeState, cx: &mut Context<H>, children: &mut impl Children<H>) {
        self.end(state, Ending::Aborted, cx, children);
    }

    /// Scores a behaviour against its best target. The running one keeps its own unless another beats its commit.
    fn score(&self, index: usize, state: &mut ArchetypeState, cx: &Context<H>) {
        let (behavior, scale) = &self.behaviors[index];
        let held_target = state.target.filter(|_| state.running == Some(index));
        let own = &mut state.behaviors[index];
        let (activated_at, deactivated_at) = (own.activated_at, own.deactivated_at);
        let read = |target| {
            let input = InputContext { cx, target, activated_at, deactivated_at };
            behavior.scorer.inputs.iter().map(move |read| read(&input))
        };
        own.cooling_down = state.running != Some(index)
            && deactivated_at.is_some_and(|ended| !cx.clock.has_passed(behavior.definition.cooldown, ended));

        let mut best: Option<(f32, &Target)> = None;
        for target in H::targets(&cx.agent).iter().filter(|_| behavior.scorer.needs_target) {
            let utility = behavior.definition.score(read(Some(target)), *scale).utility;
            let is_held = utility > 0.0 && held_target == Some(target.entity);
            let claim = if is_held { (utility + behavior.definition.commit).next_up() } else { utility };
            if best.is_none_or(|(strongest, _)| claim > strongest) {
                best = Some((claim, target));
            }
        }
        own.target = best.map(|(_, target)| target.entity);
        own.inputs.clear();
        own.utility = 0.0;
        if best.is_some() || !behavior.scorer.needs_target {
            own.inputs.extend(read(best.map(|(_, target)| target)));
            own.utility = behavior.definition.score(own.inputs.iter().copied(), *scale).utility;
        }
    }

    fn obey(&self, state: &mut ArchetypeState, cx: &mut Context<H>, children: &mut impl Children<H>) {
        let Some(Forced::Behavior(name)) = &cx.thought.forced else { return };
        let named = self.behaviors.iter().position(|(behavior, _)| Some(&behavior.name) == name.as_ref());
        state.is_forced &= name.is_some();
        if named.is_some() {
            cx.thought.forced = None;
            self.switch_to(named, state, cx, children);
            state.is_forced = true;
        }
    }

    fn is_locked(&self, state: &mut ArchetypeState, cx: &mut Context<H>) -> bool {
        if state.running.is_none() || !cx.blackboard.get_or(Key::BEHAVIOR_LOCK, false) {
            state.locked_at = None;
            return false;
        }
        let since = *state.locked_at.get_or_insert(cx.clock.tick);
        let has_expired =
            self.definition.lock_timeout.is_some_and(|limit| limit > 0.0 && cx.clock.has_passed(limit, since));
        if has_expired {
            state.locked_at = None;
            cx.blackboard.set(Key::BEHAVIOR_LOCK, false);
        }
        !has_expired
    }

    fn choose(&self, state: &mut ArchetypeState, cx: &mut Context<H>, children: &mut impl Children<H>) {
        let rank = |index: usize| -> (Category, f32) {
            (self.behaviors[index].0.definition.category, state.behaviors[index].utility)
        };
        let is_eligible =
            |index: &usize| state.behaviors[*index].utility > 0.0 && !state.behaviors[*index].cooling_down;
        let eligible = (0..self.behaviors.len()).filter(is_eligible);
        let best = eligible.reduce(|best, other| if rank(other) > rank(best) { other } else { best });

        let holds_on = |running: &usize| {
            let ((category, utility), commit) = (rank(*running), self.behaviors[*running].0.definition.commit);
            best.map(rank).is_none_or(|(best_category, best_utility)| {
                let categories_ahead = f32::from(best_category as u8 - category as u8);
                let commit_counts = categories_ahead == 0.0 || self.definition.commit_across_categories == Some(true);
                commit_counts && categories_ahead + best_utility <= utility + commit
            })
        };
        let chosen = state.running.filter(is_eligible).filter(holds_on).or(best);
        self.switch_to(chosen, state, cx, children);
    }

    fn switch_to(
        &self,
        chosen: Option<usize>,
        state: &mut ArchetypeState,
        cx: &mut Context<H>,
        children: &mut impl Children<H>,
    ) {
        if chosen != state.running {
            self.end(state, Ending::Aborted, cx, children);
            if let Some(index) = chosen {
                (state.running, state.behaviors[index].activated_at) = (chosen, Some(cx.clock.tick));
                cx.thought.signals.push(Signal::BehaviorStarted(self.behaviors[index].0.name.clone()));
                cx.thought.note(|| Traced::Started(self.behaviors[index].0.path.clone(), 0));
            }
        }
        Self::aim(state, chosen.and_then(|index| state.behaviors[index].target), cx);
    }

    fn aim(state: &mut ArchetypeState, target: Option<EntityId>, cx: &mut Context<H>) {
        if std::mem::replace(&mut state.target, target) != target {
            H::choose_target(cx, target);
        }
    }

    fn end(&self, state: &mut ArchetypeState, ending: Ending, cx: &mut Context<H>, children: &mut impl Children<H>) {
        let Some(index) = state.running.take() else { return };
        let behavior = &self.behaviors[index].0;
        if let Some(logic) = behavior.logic {
            children.abort(logic, cx);
        }
        (state.behaviors[index].deactivated_at, state.locked_at, state.is_forced) = (Some(cx.clock.tick), None, false);
        // Whatever this behaviour left in them must not end or lock the next.
        for key in [Key::BEHAVIOR_DONE, Key::BEHAVIOR_FAILED, Key::BEHAVIOR_LOCK] {
            cx.blackboard.set(key, false);
        }
        Self::aim(state, None, cx);
        cx.thought.signals.push(Signal::BehaviorEnded(behavior.name.clone(), ending));
    }
}
