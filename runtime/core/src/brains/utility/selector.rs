//! Picks which of an archetype's behaviors runs.

use super::{ArchetypeProgram, Category};
use crate::logic::{
    AssetPath, Children, Clock, Context, Ending, EntityId, Forced, Host, InputContext, Key, Signal, Status, Target,
    Traced,
};

/// What an agent remembers about one behavior.
#[derive(Clone, Debug, Default)]
pub struct BehaviorState {
    pub activated_at: Option<u64>,
    pub deactivated_at: Option<u64>,
    /// Its score in the last think. The fields after this are from the last think too.
    pub utility: f32,
    pub target: Option<EntityId>,
    pub cooling_down: bool,
    /// The raw input of each consideration. It is empty if the behavior needs a target and had none.
    pub inputs: Vec<f32>,
}

/// One agent's progress in an archetype.
#[derive(Clone, Debug)]
pub struct ArchetypeState {
    /// The index of the running behavior.
    pub running: Option<usize>,
    /// The target that the running behavior chose.
    pub(super) target: Option<EntityId>,
    pub(super) locked_at: Option<u64>,
    /// The running behavior was forced. It stays until it ends or the game releases it.
    pub is_forced: bool,
    /// In the order of the archetype's list.
    pub behaviors: Vec<BehaviorState>,
}

impl ArchetypeState {
    pub(super) fn forget(&mut self, has_left: &dyn Fn(EntityId) -> bool) {
        for target in self.behaviors.iter_mut().map(|behavior| &mut behavior.target).chain([&mut self.target]) {
            if target.is_some_and(has_left) {
                *target = None;
            }
        }
    }
}

impl<H: Host> ArchetypeProgram<H> {
    pub(super) fn new_state(&self) -> ArchetypeState {
        let behaviors = vec![BehaviorState::default(); self.behaviors.len()];
        ArchetypeState { running: None, target: None, locked_at: None, is_forced: false, behaviors }
    }

    /// The index of the behavior that is in this file.
    pub fn index_of(&self, behavior: &AssetPath) -> Option<usize> {
        self.behaviors.iter().position(|(listed, _)| listed.path == *behavior)
    }

    pub(super) fn tick(
        &self,
        state: &mut ArchetypeState,
        cx: &mut Context<H>,
        children: &mut impl Children<H>,
    ) -> Status {
        for (key, ending) in [(Key::BEHAVIOR_FAILED, Ending::Failed), (Key::BEHAVIOR_DONE, Ending::Succeeded)] {
            // If archetypes are nested, these keys are meant for the innermost behavior.
            if cx.blackboard.get_or(key, false) && !children.is_running_a_behavior() {
                self.end(state, ending, cx, children);
                cx.blackboard.set(key, false);
            }
        }
        for index in 0..self.behaviors.len() {
            self.score(index, state, cx);
        }
        self.apply_forced_behavior(state, cx, children);
        if !self.is_locked(state, cx) && !state.is_forced && cx.tick_state.uninterruptible_count == 0 {
            self.choose(state, cx, children);
        }

        let Some((behavior, _)) = state.running.map(|index| &self.behaviors[index]) else { return Status::Running };
        if let Some(logic) = behavior.logic {
            let status = children.tick(logic, cx);
            if status != Status::Running && !behavior.definition.looping {
                let key = if status == Status::Succeeded { Key::BEHAVIOR_DONE } else { Key::BEHAVIOR_FAILED };
                cx.blackboard.set(key, true);
            }
        }
        if cx.blackboard.get_or(Key::BEHAVIOR_LOCK, false) {
            state.locked_at.get_or_insert(cx.clock.tick);
        }
        Status::Running
    }

    pub(super) fn abort(&self, state: &mut ArchetypeState, cx: &mut Context<H>, children: &mut impl Children<H>) {
        self.end(state, Ending::Aborted, cx, children);
    }

    /// Scores a behavior against its best target. The running behavior keeps its target unless another target scores
    /// higher by more than `commit`.
    fn score(&self, index: usize, state: &mut ArchetypeState, cx: &Context<H>) {
        let (behavior, scale) = &self.behaviors[index];
        let current_target = if state.running == Some(index) { state.target } else { None };
        let own = &mut state.behaviors[index];
        let BehaviorState { activated_at, deactivated_at, .. } = *own;
        let read = |target| {
            let input = InputContext { cx, target, activated_at, deactivated_at };
            behavior.scorer.inputs.iter().map(move |read| read(&input))
        };
        let is_cooling_down = match deactivated_at {
            Some(ended) => !cx.clock.has_passed(behavior.definition.cooldown, ended),
            // An agent from another world may have ended the behavior before this world's first tick.
            None => cx
                .tick_state
                .cooldowns
                .iter()
                .any(|&(timer, ends_at)| ends_at > cx.clock.tick && timer == cooldown_id(&behavior.path)),
        };
        own.cooling_down = state.running != Some(index) && is_cooling_down;

        let mut best: Option<(f32, &Target)> = None;
        let targets = if behavior.scorer.needs_target { H::targets(&cx.agent) } else { &[] };
        for target in targets {
            let utility = behavior.definition.score(read(Some(target)), *scale).utility;
            let is_current = utility > 0.0 && current_target == Some(target.entity);
            let rank = if is_current { (utility + behavior.definition.commit).next_up() } else { utility };
            if best.is_none_or(|(best_rank, _)| rank > best_rank) {
                best = Some((rank, target));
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

    fn apply_forced_behavior(&self, state: &mut ArchetypeState, cx: &mut Context<H>, children: &mut impl Children<H>) {
        let Some(Forced::Behavior(name)) = &cx.tick_state.forced else { return };
        let named = self.behaviors.iter().position(|(behavior, _)| Some(&behavior.name) == name.as_ref());
        if name.is_none() {
            state.is_forced = false;
        }
        if named.is_some() {
            cx.tick_state.forced = None;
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

        let keeps_running = |running: &usize| {
            let (category, utility) = rank(*running);
            let commit = self.behaviors[*running].0.definition.commit;
            best.map(rank).is_none_or(|(best_category, best_utility)| {
                let categories_ahead = f32::from(best_category as u8 - category as u8);
                let commit_counts = categories_ahead == 0.0 || self.definition.commit_across_categories == Some(true);
                commit_counts && categories_ahead + best_utility <= utility + commit
            })
        };
        let chosen = state.running.filter(is_eligible).filter(keeps_running).or(best);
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
                state.running = chosen;
                state.behaviors[index].activated_at = Some(cx.clock.tick);
                cx.tick_state.signals.push(Signal::BehaviorStarted(self.behaviors[index].0.name.clone()));
                cx.tick_state.note(|| Traced::Started(self.behaviors[index].0.path.clone(), 0));
            }
        }
        Self::set_target(state, chosen.and_then(|index| state.behaviors[index].target), cx);
    }

    fn set_target(state: &mut ArchetypeState, target: Option<EntityId>, cx: &mut Context<H>) {
        if state.target != target {
            state.target = target;
            H::choose_target(cx, target);
        }
    }

    fn end(&self, state: &mut ArchetypeState, ending: Ending, cx: &mut Context<H>, children: &mut impl Children<H>) {
        let Some(index) = state.running.take() else { return };
        let behavior = &self.behaviors[index].0;
        if let Some(logic) = behavior.logic {
            children.abort(logic, cx);
        }
        state.behaviors[index].deactivated_at = Some(cx.clock.tick);
        state.locked_at = None;
        state.is_forced = false;
        // Clear these keys, so that values left by this behavior do not end or lock the next one.
        for key in [Key::BEHAVIOR_DONE, Key::BEHAVIOR_FAILED, Key::BEHAVIOR_LOCK] {
            cx.blackboard.set(key, false);
        }
        Self::set_target(state, None, cx);
        cx.tick_state.signals.push(Signal::BehaviorEnded(behavior.name.clone(), ending));
    }
}

/// The id under which a behavior's cooldown goes to another world, among those of Cooldown nodes.
fn cooldown_id(behavior: &AssetPath) -> u64 {
    prowl_base::hash::of(&("behavior", behavior))
}

impl<H: Host> ArchetypeProgram<H> {
    /// The id of each behavior's cooldown, and the tick on which it ends or has ended.
    pub(crate) fn cooldowns(&self, state: &ArchetypeState, clock: Clock) -> impl Iterator<Item = (u64, u64)> {
        self.behaviors.iter().zip(&state.behaviors).filter_map(move |((behavior, _), own)| {
            let ends_at = own.deactivated_at?.saturating_add(clock.ticks_in(behavior.definition.cooldown));
            Some((cooldown_id(&behavior.path), ends_at))
        })
    }
}
