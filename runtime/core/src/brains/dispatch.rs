//! Enums with a variant for each kind of logic, generated from the asset table. Each method calls the kind's trait.
//!
//! They are enums and not trait objects so that a tick makes no virtual call and a state needs no box.
#![deny(clippy::wildcard_enum_match_arm)]

use std::sync::Arc;

use super::saved::SavedRun;
use super::{Alternative, BrainKind, BrainReport, CompileContext, Library, LogicAsset};
use crate::logic::{AssetKind, Children, Compiler, Context, EntityId, Host, LogicId, Status};

macro_rules! define_programs {
    ($($kind:ident($type:ty): $trait:ident)*) => {
        /// One asset, as the logic compiler sees it.
        #[derive(Clone, Copy)]
        pub(crate) enum Definition<'a> {
            $($kind(&'a $type),)*
            /// An asset that nodes refer to but do not run, such as a query.
            Data,
            /// An asset that logic cannot use, or a file that could not be read.
            NotForLogic,
        }

        $(impl<'a> From<&'a $type> for Definition<'a> {
            fn from(asset: &'a $type) -> Self {
                Self::$kind(asset)
            }
        })*

        /// One compiled asset.
        pub enum Program<H: Host> {
            $(#[doc = concat!("The program of an asset of the kind `", stringify!($kind), "`.")]
            $kind(<$type as $trait>::Program<H>),)*
            /// An asset that nodes refer to but do not run, such as a query.
            Data,
        }

        impl<'a> Definition<'a> {
            pub(super) fn compile_pass(self) -> u8 {
                match self {
                    $(Self::$kind(_) => <$type>::COMPILE_PASS,)*
                    Self::Data | Self::NotForLogic => 0,
                }
            }

            pub(super) fn compile<H: Host>(self, cx: &CompileContext<H>, compiler: &mut Compiler) -> Option<Program<H>> {
                match self {
                    $(Self::$kind(asset) => asset.compile(cx, compiler).map(Program::$kind),)*
                    Self::Data => Some(Program::Data),
                    Self::NotForLogic => None,
                }
            }

            pub(crate) fn state_names(self) -> Vec<&'a str> {
                match self {
                    $(Self::$kind(asset) => asset.state_names(),)*
                    Self::Data | Self::NotForLogic => Vec::new(),
                }
            }
        }
    };
}
crate::asset_table!(logic => define_programs);

/// Gets one kind's program and state out of the enums. It is generated for each kind of brain.
pub trait Downcast: BrainKind {
    /// The program, if it is of this kind.
    fn program<H: Host>(program: &Program<H>) -> Option<&Self::Program<H>>;

    /// The state, if it is of this kind.
    fn state(state: &RunState) -> Option<&Self::State>;
}

// A state is always given the program that it was made from. If it were not, these methods would do nothing.
macro_rules! define_run_states {
    ($($kind:ident($type:ty): $trait:ident)*) => {
        /// One agent's progress in one program.
        #[derive(Clone, Debug)]
        pub enum RunState {
            $(#[doc = concat!("Progress in an asset of the kind `", stringify!($kind), "`.")]
            $kind(<$type as $trait>::State),)*
        }

        $(impl Downcast for $type {
            #[inline]
            fn program<H: Host>(program: &Program<H>) -> Option<&Self::Program<H>> {
                if let Program::$kind(program) = program { Some(program) } else { None }
            }

            #[inline]
            fn state(state: &RunState) -> Option<&Self::State> {
                if let RunState::$kind(state) = state { Some(state) } else { None }
            }
        })*

        /// Whether a kind of asset is a brain that can succeed or fail.
        pub(super) fn can_finish(kind: AssetKind) -> bool {
            $((kind == AssetKind::$kind && <$type>::CAN_FINISH))||*
        }

        impl<H: Host> Program<H> {
            /// Returns `None` unless it is a brain.
            pub(super) fn new_state(&self) -> Option<RunState> {
                $(if let Self::$kind(program) = self {
                    return Some(RunState::$kind(<$type>::new_state::<H>(program)));
                })*
                None
            }

            /// Everything that it chooses among, such as its states.
            pub fn choices(&self) -> Vec<Alternative<'_>> {
                $(if let Self::$kind(program) = self {
                    return <$type>::choices::<H>(program).collect();
                })*
                Vec::new()
            }

            pub(super) fn can_force(&self, name: &str) -> bool {
                $(if let Self::$kind(program) = self {
                    return <$type>::can_force::<H>(program, name);
                })*
                false
            }
        }

        impl RunState {
            #[inline]
            pub(super) fn tick<H: Host>(
                &mut self,
                program: &Program<H>,
                cx: &mut Context<H>,
                children: &mut impl Children<H>,
            ) -> Status {
                match self {
                    $(Self::$kind(state) => match <$type>::program(program) {
                        Some(program) => <$type>::tick(program, state, cx, children),
                        None => Status::Failed,
                    },)*
                }
            }

            pub(super) fn abort<H: Host>(
                &mut self,
                program: &Program<H>,
                cx: &mut Context<H>,
                children: &mut impl Children<H>,
            ) {
                match self {
                    $(Self::$kind(state) => if let Some(program) = <$type>::program(program) {
                        <$type>::abort(program, state, cx, children);
                    },)*
                }
            }

            pub(super) fn active_choice<'p, H: Host>(&self, program: &'p Program<H>) -> Option<Alternative<'p>> {
                match self {
                    $(Self::$kind(state) => <$type>::active_choice::<H>(<$type>::program(program)?, state),)*
                }
            }

            pub(super) fn active_state<'p, H: Host>(&self, program: &'p Program<H>) -> Option<&'p Arc<str>> {
                match self {
                    $(Self::$kind(state) => <$type>::active_state::<H>(<$type>::program(program)?, state),)*
                }
            }

            pub(super) fn forget_entities(&mut self, has_left: &dyn Fn(EntityId) -> bool) {
                match self {
                    $(Self::$kind(state) => <$type>::forget_entities(state, has_left),)*
                }
            }

            pub(super) fn report<H: Host>(&self, id: LogicId, library: &Library<H>, report: &mut BrainReport) {
                match self {
                    $(Self::$kind(state) => if let Some(program) = library.program_of::<$type>(id) {
                        <$type>::report(program, state, id, library, report);
                    },)*
                }
            }

            pub(super) fn save<H: Host>(&self, program: &Program<H>) -> Option<SavedRun> {
                match self {
                    $(Self::$kind(state) => <$type>::save::<H>(<$type>::program(program)?, state).map(SavedRun::$kind),)*
                }
            }

            pub(super) fn restore<H: Host>(program: &Program<H>, saved: &SavedRun, may_run: bool) -> Option<Self> {
                match saved {
                    $(SavedRun::$kind(saved) => {
                        <$type>::restore::<H>(<$type>::program(program)?, saved, may_run).map(Self::$kind)
                    })*
                }
            }

            pub(super) fn abort_removed<H: Host>(
                &mut self,
                program: &Program<H>,
                edited: &Program<H>,
                cx: &mut Context<H>,
            ) {
                match self {
                    $(Self::$kind(state) => {
                        if let (Some(program), Some(edited)) = (<$type>::program(program), <$type>::program(edited)) {
                            <$type>::abort_removed(program, state, edited, cx);
                        }
                    })*
                }
            }
        }
    };
}
crate::asset_table!(brains => define_run_states);
