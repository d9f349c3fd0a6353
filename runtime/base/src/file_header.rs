//! What every binary file starts with: a signature, a format version and a checksum.

use xxhash_rust::xxh3::xxh3_64;

/// The header of one kind of binary file.
pub struct FileHeader {
    /// The magic bytes.
    pub signature: &'static [u8; 8],
    /// The version that is written. Every version from 1 to this one is read.
    pub version: u32,
}

/// Why a file's header is refused.
pub enum HeaderError {
    /// The signature is wrong, so this is another kind of file.
    Foreign,
    /// The file has this format version, which is newer than this release reads.
    Newer(u32),
    /// The file is truncated or corrupt.
    Damaged,
}

impl FileHeader {
    /// A whole file: the header, and then the body.
    pub fn around(&self, body: &[u8]) -> Vec<u8> {
        [&self.signature[..], &self.version.to_le_bytes(), &xxh3_64(body).to_le_bytes(), body].concat()
    }

    /// The file's version, and the bytes that follow it.
    pub fn read_version<'a>(&self, bytes: &'a [u8]) -> Result<(u32, &'a [u8]), HeaderError> {
        let rest = bytes.strip_prefix(self.signature).ok_or(HeaderError::Foreign)?;
        let (version, rest) = rest.split_first_chunk().ok_or(HeaderError::Damaged)?;
        match u32::from_le_bytes(*version) {
            0 => Err(HeaderError::Damaged),
            version if version > self.version => Err(HeaderError::Newer(version)),
            version => Ok((version, rest)),
        }
    }

    /// The file's version and its body, if the checksum is right.
    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<(u32, &'a [u8]), HeaderError> {
        let (version, rest) = self.read_version(bytes)?;
        let (checksum, body) = rest.split_first_chunk().ok_or(HeaderError::Damaged)?;
        if u64::from_le_bytes(*checksum) == xxh3_64(body) { Ok((version, body)) } else { Err(HeaderError::Damaged) }
    }
}
