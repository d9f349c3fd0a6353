//! The stable code of each error in this crate.

use prowl_base::codes::ErrorCode;

use crate::{BakeError, ChangeError, MeshError, NavMeshError, NotFinite};

impl NotFinite {
    /// The stable code for this error.
    pub fn code(&self) -> ErrorCode {
        ErrorCode::NotFinite
    }
}

impl MeshError {
    /// The stable code for this error.
    pub fn code(&self) -> ErrorCode {
        ErrorCode::InvalidMesh
    }
}

impl BakeError {
    /// The stable code for this error.
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::Settings(_) => ErrorCode::InvalidBakeSettings,
            Self::TooLarge(_) => ErrorCode::LevelTooLarge,
            Self::NothingWalkable(_) => ErrorCode::NothingWalkable,
            Self::Cancelled => ErrorCode::BakeCanceled,
        }
    }
}

impl ChangeError {
    /// The stable code for this error.
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::OtherSettings(_) => ErrorCode::InvalidBakeSettings,
            Self::InvalidObstacle(_) => ErrorCode::InvalidObstacle,
            Self::InvalidArea(_) => ErrorCode::InvalidArea,
            Self::InvalidLink(_) => ErrorCode::InvalidLink,
            Self::TooFar(_) | Self::TooManyAreaTypes(_) => ErrorCode::LevelTooLarge,
        }
    }
}

impl NavMeshError {
    /// The stable code for this error.
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::NotANavMesh => ErrorCode::NotANavMesh,
            Self::Newer(_) => ErrorCode::NavMeshTooNew,
            Self::Damaged | Self::DamagedTile { .. } | Self::Unreadable(_) => ErrorCode::NavMeshDamaged,
        }
    }
}
