//! The `.recording` file: a header, and then chunks that each have a length and a checksum.
//!
//! The header's last field is the length of the file. It is written last, so it tells a recording that a crash cut off,
//! which opens as far as it goes, from one that has lost its end since.

use std::borrow::Cow;
use std::io::{self, Seek, SeekFrom, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::notes::{Note, What};
use super::recording::{Given, Stretch};
use super::{Bookmark, Recording, RecordingError};
use crate::logic::{AssetPath, EntityId, Registry};
use crate::project::{Assets, Project, Storage};
use crate::sealed::{Flaw, Seal, pack, unpack};
use crate::sim::{Sim, Stage};
use crate::world::{Seed, World};

const SEAL: Seal = Seal { signature: b"PROWLREC", version: 1 };
const LENGTH_AT: u64 = 12;
const HEADER_SIZE: usize = 20;
const CHUNK_HEAD_SIZE: usize = 8;

#[derive(Serialize, Deserialize)]
enum Chunk<'a> {
    /// The level, the assets and the geometry, from the next snapshot on.
    Setting(AssetPath, Assets, Stage),
    Snapshot(u64, Cow<'a, [u8]>),
    /// One step.
    Tick(Cow<'a, Given>, Vec<(EntityId, Cow<'a, What>)>),
    Bookmark(Bookmark),
}

/// Writes a recording as it grows, so that what a crash leaves can still be opened.
pub struct RecordingWriter<W> {
    file: W,
    length: u64,
    /// The tick that it has got to, that of its last snapshot, and that one's setting.
    written: Option<(u64, u64, Arc<World>)>,
}

impl<W: Write + Seek> RecordingWriter<W> {
    /// Starts an empty file. Each chunk is one write, so a file needs no buffer.
    pub fn new(mut file: W) -> io::Result<Self> {
        file.write_all(&[&SEAL.signature[..], &SEAL.version.to_le_bytes(), &[0; 8]].concat())?;
        Ok(Self { file, length: HEADER_SIZE as u64, written: None })
    }

    fn write(&mut self, chunk: &Chunk) -> io::Result<()> {
        let body = pack(chunk).map_err(io::Error::other)?;
        let length =
            u32::try_from(body.len()).map_err(|_| io::Error::other("a part of the recording is over 4 GiB"))?;
        self.length += (CHUNK_HEAD_SIZE + body.len()) as u64;
        self.file.write_all(&[&length.to_le_bytes()[..], &(xxh3_64(&body) as u32).to_le_bytes(), &body].concat())
    }

    fn write_snapshot(&mut self, stretch: &Stretch) -> io::Result<()> {
        let setting = &stretch.setting;
        if self.written.as_ref().is_none_or(|(.., known)| !Arc::ptr_eq(known, setting)) {
            self.write(&Chunk::Setting(setting.level.clone(), setting.assets.clone(), setting.terrain.plain.clone()))?;
        }
        self.written = Some((stretch.tick, stretch.tick, setting.clone()));
        self.write(&Chunk::Snapshot(stretch.tick, Cow::Borrowed(&stretch.snapshot)))
    }

    /// Writes what a recording has gained since the last call.
    pub fn catch_up(&mut self, recording: &Recording) -> io::Result<()> {
        let reached = self.written.as_ref().map(|(tick, ..)| *tick).filter(|tick| recording.ticks().contains(tick));
        for place in reached.map_or(0, |tick| recording.place_of(tick))..recording.stretches.len() {
            let stretch = &recording.stretches[place];
            if reached.is_none() || self.written.as_ref().is_none_or(|(_, snapshot, _)| *snapshot != stretch.tick) {
                self.write_snapshot(stretch)?;
            }
            let end = recording.stretches.get(place + 1).map_or(recording.end, |next| next.tick);
            for tick in reached.unwrap_or(0).max(stretch.tick)..end {
                let notes = stretch.notes[stretch.notes.partition_point(|note| note.tick <= tick)..].iter();
                let notes =
                    notes.take_while(|note| note.tick == tick + 1).map(|note| (note.agent, Cow::Borrowed(&note.what)));
                self.write(&Chunk::Tick(
                    stretch.given.get(&tick).map(Cow::Borrowed).unwrap_or_default(),
                    notes.collect(),
                ))?;
            }
            self.written = Some((end, stretch.tick, stretch.setting.clone()));
        }
        Ok(())
    }

    /// Writes the rest, and the state of the `world` at its end for a replay to be checked against.
    pub fn finish(mut self, recording: &Recording, world: &World) -> io::Result<W> {
        self.catch_up(recording)?;
        if recording.last().tick < recording.end && world.clock().tick == recording.end {
            self.write_snapshot(&Stretch::of(world, Some(recording.last())))?;
        }
        recording.bookmark.iter().try_for_each(|bookmark| self.write(&Chunk::Bookmark(bookmark.clone())))?;
        self.file.seek(SeekFrom::Start(LENGTH_AT))?;
        self.file.write_all(&self.length.to_le_bytes())?;
        self.file.flush().map(|()| self.file)
    }
}

/// The next chunk and what follows it, unless it is cut short or corrupt.
fn split_chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let (body, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    (u32::from_le_bytes(*checksum) == xxh3_64(body) as u32).then_some((body, rest))
}

impl Recording {
    /// The contents of a `.recording` file.
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let world = self.world_at(self.end).map_err(io::Error::other)?;
        Ok(RecordingWriter::new(io::Cursor::new(Vec::new()))?.finish(self, &world)?.into_inner())
    }

    /// Reads a `.recording` file, with the kinds of node in `registry`. The second value is false for one that was
    /// never finished, as after a crash: that ends with its last whole tick.
    pub fn from_bytes(bytes: &[u8], registry: &Arc<Registry<Sim>>) -> Result<(Self, bool), RecordingError> {
        let too_short = || RecordingError::CutShort(bytes.len() as u64, HEADER_SIZE as u64);
        let rest = SEAL.after_version(bytes).map_err(|flaw| match flaw {
            Flaw::Foreign => RecordingError::NotARecording,
            Flaw::Newer(version) => RecordingError::Newer(version),
            Flaw::Damaged if bytes.len() < HEADER_SIZE => too_short(),
            Flaw::Damaged => RecordingError::Corrupt(SEAL.signature.len()),
        })?;
        let (length, mut rest) = rest.split_first_chunk().ok_or_else(too_short)?;
        let (length, size) = (u64::from_le_bytes(*length), bytes.len() as u64);
        if length > size {
            return Err(RecordingError::CutShort(size, length));
        } else if length != 0 && length < size {
            return Err(RecordingError::Corrupt(length as usize));
        }
        let mut reader = Reader { registry, setting: None, recording: None };
        while !rest.is_empty() {
            let corrupt = RecordingError::Corrupt(bytes.len() - rest.len());
            let Some((body, after)) = split_chunk(rest) else {
                let claimed = rest.first_chunk().map_or(0, |length| u32::from_le_bytes(*length) as usize);
                // A crash leaves a last chunk that is partly written, or on some file systems zeros.
                if length == 0 && (claimed + CHUNK_HEAD_SIZE >= rest.len() || rest.iter().all(|&byte| byte == 0)) {
                    break;
                }
                return Err(corrupt);
            };
            if !unpack(body).map_or(Ok(false), |chunk| reader.take(chunk))? {
                return Err(corrupt);
            }
            rest = after;
        }
        let recording = reader.recording.ok_or(RecordingError::Empty)?;
        recording.stretches[0].world()?;
        Ok((recording, length != 0))
    }
}

struct Reader<'a> {
    registry: &'a Arc<Registry<Sim>>,
    setting: Option<Arc<World>>,
    recording: Option<Recording>,
}

impl Reader<'_> {
    /// False for a chunk that cannot come here.
    fn take(&mut self, chunk: Chunk) -> Result<bool, RecordingError> {
        match (chunk, &self.setting, &mut self.recording) {
            (Chunk::Setting(level, assets, stage), ..) => {
                let project = Project::from_assets(assets, Storage::memory::<Vec<u8>>([]), self.registry.clone());
                self.setting = Some(Arc::new(World::on_stage(&project, &level, stage, Seed(0))?.emptied()));
            }
            (Chunk::Snapshot(tick, snapshot), Some(setting), recording) if tick < 1 << 53 => {
                let so_far = recording.as_mut().filter(|recording| recording.end == tick);
                let stretch =
                    Stretch::new(tick, setting.clone(), snapshot.into_owned(), so_far.as_ref().map(|it| it.last()));
                match so_far {
                    Some(recording) => recording.stretches.push_back(stretch),
                    None => *recording = Some(Recording::starting_with(stretch)),
                }
            }
            (Chunk::Tick(given, notes), _, Some(recording)) => {
                let (tick, last) = (recording.end, recording.last_mut());
                last.add(tick, given.into_owned());
                last.notes.extend(notes.into_iter().map(|(agent, what)| Note {
                    tick: tick + 1,
                    agent,
                    what: what.into_owned(),
                }));
                recording.end += 1;
            }
            (Chunk::Bookmark(bookmark), _, Some(recording)) => recording.bookmark = Some(bookmark),
            _ => return Ok(false),
        }
        Ok(true)
    }
}
