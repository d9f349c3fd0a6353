//! The `.recording` file: a header, and then chunks that each have a length and a checksum.
//!
//! The header's last field is the length of the file. It is written last, so it is 0 in a recording that a crash cut
//! off. Such a recording still opens, while a finished one that was truncated later is refused.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use prowl_base::file_header::{FileHeader, HeaderError};
use prowl_base::files::DraftFile;
use prowl_core::logic::Registry;
use prowl_core::save::{encoding, format1};
use prowl_core::sim::Sim;
use prowl_core::world::World;

use super::framing::{FRAME_HEAD_SIZE, frame, split_frame};
use super::recording::Segment;
use super::stream::{Assembler, Chunk, Cursor};
use super::{Recording, RecordingError};

const HEADER: FileHeader = FileHeader { signature: b"PROWLREC", version: 2 };
const LENGTH_AT: u64 = 12;
const HEADER_SIZE: usize = 20;

/// Writes a recording to a file as it grows, so that the file can still be opened after a crash.
pub struct RecordingWriter<W> {
    file: W,
    length: u64,
    cursor: Cursor,
}

/// The file of a [`RecordingWriter`] that was made by [`create`](RecordingWriter::create).
pub struct RecordingFile(DraftFile);

impl Write for RecordingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    /// The writer flushes only when the file is complete enough to open.
    fn flush(&mut self) -> io::Result<()> {
        if self.0.is_committed() { Ok(()) } else { self.0.commit() }
    }
}

impl Seek for RecordingFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}

impl RecordingWriter<RecordingFile> {
    /// Starts a recording file at `path`. An existing file is kept until the new one is valid, which is after the first
    /// [`catch_up`](Self::catch_up).
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::new(RecordingFile(DraftFile::create(path.as_ref())?))
    }
}

impl<W: Write + Seek> RecordingWriter<W> {
    /// Starts writing to an empty file. Each chunk is one write, so the file needs no buffer.
    pub fn new(mut file: W) -> io::Result<Self> {
        file.write_all(&[&HEADER.signature[..], &HEADER.version.to_le_bytes(), &[0; 8]].concat())?;
        Ok(Self { file, length: HEADER_SIZE as u64, cursor: Cursor::default() })
    }

    fn write(&mut self, chunks: impl IntoIterator<Item = Chunk>) -> io::Result<()> {
        for chunk in chunks {
            let bytes = frame(&chunk)?;
            self.length += bytes.len() as u64;
            self.file.write_all(&bytes)?;
        }
        Ok(())
    }

    /// Writes everything that was recorded since the last call.
    pub fn catch_up(&mut self, recording: &Recording) -> io::Result<()> {
        while let Some(chunks) = self.cursor.next(recording) {
            self.write(chunks)?;
        }
        self.file.flush()
    }

    /// Writes the rest of the recording and the final state of `world`, which a replay is checked against.
    pub fn finish(mut self, recording: &Recording, world: &World) -> io::Result<W> {
        self.catch_up(recording)?;
        if recording.last().tick < recording.end && world.clock().tick == recording.end {
            let chunks = self.cursor.snapshot(&Segment::of(world, Some(recording.last())));
            self.write(chunks)?;
        }
        self.write(recording.bookmark.clone().map(Chunk::Bookmark))?;
        self.file.seek(SeekFrom::Start(LENGTH_AT))?;
        self.file.write_all(&self.length.to_le_bytes())?;
        self.file.flush()?;
        Ok(self.file)
    }
}

impl Recording {
    /// The contents of a `.recording` file.
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let world = self.world_at(self.end).map_err(io::Error::other)?;
        Ok(RecordingWriter::new(io::Cursor::new(Vec::new()))?.finish(self, &world)?.into_inner())
    }

    /// Reads a `.recording` file, with the kinds of node in `registry`.
    ///
    /// The second value is false if the file was never finished, such as after a crash. The recording then ends at its
    /// last complete tick.
    pub fn from_bytes(bytes: &[u8], registry: &Arc<Registry<Sim>>) -> Result<(Self, bool), RecordingError> {
        let too_short = || RecordingError::CutShort(bytes.len() as u64, HEADER_SIZE as u64);
        let (version, rest) = HEADER.read_version(bytes).map_err(|error| match error {
            HeaderError::Foreign => RecordingError::NotARecording,
            HeaderError::Newer(version) => RecordingError::Newer(version),
            HeaderError::Damaged if bytes.len() < HEADER_SIZE => too_short(),
            HeaderError::Damaged => RecordingError::Corrupt(HEADER.signature.len()),
        })?;
        let (length, mut rest) = rest.split_first_chunk().ok_or_else(too_short)?;
        let (length, size) = (u64::from_le_bytes(*length), bytes.len() as u64);
        if length > size {
            return Err(RecordingError::CutShort(size, length));
        } else if length != 0 && length < size {
            return Err(RecordingError::Corrupt(length as usize));
        }
        let (mut assembler, mut recording) = (Assembler::new(registry.clone()), None::<Self>);
        while !rest.is_empty() {
            let at = bytes.len() - rest.len();
            let corrupt = || RecordingError::Corrupt(at);
            let Some((body, after)) = split_frame(rest) else {
                let claimed = rest.first_chunk().map_or(0, |length| u32::from_le_bytes(*length) as usize);
                // A crash leaves a last chunk that is partly written, or on some file systems zeros.
                if length == 0 && (claimed + FRAME_HEAD_SIZE >= rest.len() || rest.iter().all(|&byte| byte == 0)) {
                    break;
                }
                return Err(corrupt());
            };
            match (assembler.take(read_chunk(version, body).ok_or_else(corrupt)?, at)?, &mut recording) {
                (Some(update), Some(recording)) => {
                    recording.apply_update(update);
                }
                (Some(first), None) => recording = Some(Self::from_first_update(first).ok_or_else(corrupt)?),
                (None, _) => {}
            }
            rest = after;
        }
        let recording = recording.ok_or(RecordingError::Empty)?;
        recording.segments[0].world()?;
        Ok((recording, length != 0))
    }
}

/// Returns `None` if the chunk is damaged.
fn read_chunk(version: u32, body: &[u8]) -> Option<Chunk> {
    let mut bytes = encoding::decompress(body)?;
    if version == 1 {
        bytes = format1::convert_chunk(&bytes)?;
    }
    encoding::decode(&bytes)
}
