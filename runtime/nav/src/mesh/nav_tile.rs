//! One baked tile, as a game handles it.

use std::sync::Arc;

use prowl_base::file_header::FileHeader;
use serde::{Deserialize, Serialize};

use super::file::VERSION;
use super::{AgentDimensions, BakeInfo, Grid, NavMeshError, Tile, TilePosition};
use crate::Link;

const HEADER: FileHeader = FileHeader { signature: b"PROWLTIL", version: VERSION };

/// One baked tile of a navmesh, with the generated links that start in it. Cloning one is cheap.
///
/// It holds nothing about its neighbors or about obstacles. So it fits into any navmesh with the same bake settings.
#[derive(Clone, Debug)]
#[doc(alias = "dtMeshTile")]
pub struct NavTile {
    pub(crate) tile: Arc<Tile>,
    pub(crate) links: Arc<[Link]>,
    pub(crate) grid: Grid,
    pub(crate) agent: AgentDimensions,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    grid: Grid,
    agent: AgentDimensions,
    tile: Arc<Tile>,
    links: Arc<[Link]>,
}

impl NavTile {
    /// A tile with no links.
    pub(crate) fn new(tile: Arc<Tile>, info: &BakeInfo) -> Self {
        Self { tile, links: Arc::default(), grid: info.grid, agent: info.agent }
    }

    /// The links must have no names.
    pub(crate) fn with_links(&self, links: Vec<Link>) -> Self {
        Self { links: links.into(), ..self.clone() }
    }

    /// Where the tile belongs.
    pub fn position(&self) -> TilePosition {
        self.tile.at.into()
    }

    /// The tile by itself, for a game that stores tiles in its own way.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { tile, links, grid, agent } = self.clone();
        HEADER.around(&prowl_base::hash::bytes_of(&Stored { grid, agent, tile, links }))
    }

    /// Reads and checks the result of [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NavMeshError> {
        let (_, body) = HEADER.open(bytes)?;
        let Stored { grid, agent, tile, links } = postcard::from_bytes(body).map_err(|_| NavMeshError::Damaged)?;
        let tile = Self { tile, links, grid, agent };
        if tile.is_valid() { Ok(tile) } else { Err(NavMeshError::Damaged) }
    }

    pub(super) fn is_valid(&self) -> bool {
        self.grid.is_valid()
            && self.tile.is_valid(self.grid)
            && self.links.iter().all(|link| link.is_valid() && link.name.is_empty())
    }
}
