//! The stable code of each error in this crate.

use prowl_base::codes::ErrorCode;

use crate::project::ProjectError;
use crate::save::SnapshotError;
use crate::world::InputError;

impl ProjectError {
    /// The stable code for this error.
    pub fn code(&self) -> ErrorCode {
        ErrorCode::InvalidProject
    }
}

impl InputError {
    /// The stable code for this error.
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::NotFinite => ErrorCode::NotFinite,
            Self::Negative => ErrorCode::Negative,
            Self::InThePast => ErrorCode::TickInThePast,
            Self::UnsoundObstacle => ErrorCode::InvalidObstacle,
            Self::InvalidArea => ErrorCode::InvalidArea,
            Self::InvalidLink => ErrorCode::InvalidLink,
            Self::CannotSpawn(_) => ErrorCode::CannotSpawn,
            Self::InvalidGeometry => ErrorCode::InvalidGeometry,
            Self::InvalidSetting(_) => ErrorCode::InvalidSetting,
            Self::UnknownHandle => ErrorCode::UnknownHandle,
        }
    }
}

impl SnapshotError {
    /// The stable code for this error.
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::NotASnapshot => ErrorCode::NotASnapshot,
            Self::Newer(_) => ErrorCode::SnapshotTooNew,
            Self::Damaged => ErrorCode::SnapshotDamaged,
            Self::OtherLevel(_) => ErrorCode::SnapshotOfOtherLevel,
            Self::MissingGeometry(_) => ErrorCode::SnapshotGeometryMissing,
            Self::WrongGeometry(_) => ErrorCode::SnapshotGeometryWrong,
            Self::BakeFailed(_) => ErrorCode::SnapshotGeometryNotBaked,
        }
    }
}
