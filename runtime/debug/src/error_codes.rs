//! The stable code of each error in this crate.

use prowl_base::codes::ErrorCode;

use crate::RecordingError;

impl RecordingError {
    /// The stable code for this error.
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::NotARecording => ErrorCode::NotARecording,
            Self::Newer(_) => ErrorCode::RecordingTooNew,
            Self::CutShort(..) => ErrorCode::RecordingTruncated,
            Self::Empty => ErrorCode::RecordingEmpty,
            Self::Corrupt(_) => ErrorCode::RecordingDamaged,
            Self::Snapshot(error) => error.code(),
            Self::Project(error) => error.code(),
            Self::Differs(..) => ErrorCode::ReplayDiffers,
        }
    }
}

#[cfg(feature = "link")]
impl crate::link::LinkError {
    /// The stable code for this error.
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::NeedsToken(_) => ErrorCode::LinkNeedsToken,
            Self::TokenFile(_) => ErrorCode::LinkTokenNotSaved,
            Self::Address(..) => ErrorCode::LinkAddressUnusable,
            Self::Foreign => ErrorCode::LinkWrongProtocol,
            Self::Version { .. } => ErrorCode::LinkWrongVersion,
            Self::WrongToken => ErrorCode::LinkWrongToken,
            Self::Malformed(_) => ErrorCode::LinkMessageMalformed,
            Self::Oversized(..) => ErrorCode::LinkMessageTooLarge,
            Self::Closed(_) => ErrorCode::LinkClosed,
            Self::Gone => ErrorCode::LinkPeerGone,
            Self::Lost(_) => ErrorCode::LinkLost,
        }
    }
}
