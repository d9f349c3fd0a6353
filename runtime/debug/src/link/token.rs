//! The random token of a link on this machine, and the private file in which the editor finds it.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use prowl_base::files::DraftFile;

use super::LinkError;

/// A token and the file that it was written to. Dropping it removes the file.
pub(super) struct TokenFile {
    pub token: String,
    path: PathBuf,
}

impl TokenFile {
    /// Call this while listening on `address`. No other game can be listening there, so an existing file is stale.
    pub fn create(address: SocketAddr) -> Result<Self, LinkError> {
        let path = token_path(address).ok_or_else(|| LinkError::TokenFile("this user has no home folder".into()))?;
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| LinkError::TokenFile(error.to_string()))?;
        let token = format!("{:032x}", u128::from_le_bytes(random));
        write_private(&path, &token).map_err(|error| LinkError::TokenFile(format!("{}: {error}", path.display())))?;
        Ok(Self { token, path })
    }
}

impl Drop for TokenFile {
    fn drop(&mut self) {
        // A game on another machine that shares the home folder may have replaced the file.
        if fs::read_to_string(&self.path).is_ok_and(|found| found == self.token) {
            _ = fs::remove_file(&self.path);
        }
    }
}

/// The file for the token of a game at this address. Only a loopback address has one, so that a token from a file is
/// never sent to another machine.
pub fn token_path(address: SocketAddr) -> Option<PathBuf> {
    let host = address.ip().to_canonical();
    if !host.is_loopback() {
        return None;
    }
    // One port can be in use on several loopback addresses, by different users.
    let name = format!("{}-{}.token", host.to_string().replace(':', "_"), address.port());
    // Not under `PROWL_HOME` or an XDG folder: a game and the editor are often started with different variables.
    Some(std::env::home_dir()?.join(".prowl").join("link").join(name))
}

/// The token that this user's game wrote for this address.
pub(super) fn find_token(address: SocketAddr) -> Option<String> {
    fs::read_to_string(token_path(address)?).ok()
}

/// Writes a file that only its owner can read, from the moment that it is created.
fn write_private(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let mut folders = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(folder)?;
    let mut file = DraftFile::create_private(path)?;
    file.write_all(text.as_bytes())?;
    file.commit()
}
