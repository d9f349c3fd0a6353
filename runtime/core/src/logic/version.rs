//! The format version that every text asset carries.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The `version` field of an asset. It is written as the current version, and refuses to read a newer one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FormatVersion;

impl FormatVersion {
    /// The version that this release writes.
    pub const CURRENT: u32 = 1;
}

impl Serialize for FormatVersion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(Self::CURRENT)
    }
}

impl<'de> Deserialize<'de> for FormatVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            0 => Err(de::Error::custom("Format versions start at 1")),
            1..=Self::CURRENT => Ok(Self),
            newer => Err(de::Error::custom(format!(
                "This file has format version {newer}, but this Prowl reads up to version {}. Update Prowl to open it",
                Self::CURRENT
            ))),
        }
    }
}
