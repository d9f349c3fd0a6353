//! Reads the meshes and heightmaps that a level links to, and builds its geometry from them.

use std::borrow::Cow;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use prowl_nav::{Collider, Geometry, Heightmap, MAX_TRIANGLES, MeshError, Motion, Traits, TriangleMesh};

use super::{Finding, Level, Piece, Shape, Storage};
use crate::logic::AssetPath;

/// A file that a piece links to, and how it is read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GeometryFile {
    /// A mesh file.
    Mesh(AssetPath),
    /// A heightmap file.
    Heightmap {
        /// The file.
        path: AssetPath,
        /// The number of samples in a row, if it is a RAW file that is not square.
        width: Option<u32>,
    },
}

impl GeometryFile {
    /// The file that a shape links to, unless it is a collider.
    pub fn of(shape: &Shape) -> Option<Self> {
        match shape {
            Shape::Mesh(path) => Some(Self::Mesh(path.clone())),
            Shape::Heightmap { file, width, .. } => Some(Self::Heightmap { path: file.clone(), width: *width }),
            Shape::Box(..) | Shape::Ramp(..) | Shape::Sphere(_) | Shape::Capsule(..) => None,
        }
    }

    /// Where the file is.
    pub fn path(&self) -> &AssetPath {
        let (Self::Mesh(path) | Self::Heightmap { path, .. }) = self;
        path
    }
}

/// What a [`GeometryFile`] holds. Cloning it is cheap.
#[derive(Clone, Debug)]
pub enum FileGeometry {
    /// Triangles.
    Mesh(Arc<TriangleMesh>),
    /// A grid of heights.
    Heightmap(Heightmap),
}

/// The contents of the files that a level links to.
#[derive(Clone, Debug, Default)]
pub struct GeometryFiles(pub BTreeMap<GeometryFile, FileGeometry>);

impl GeometryFiles {
    /// The mesh in a file, if the file has been read.
    pub fn mesh(&self, path: &AssetPath) -> Option<&TriangleMesh> {
        match self.0.get(&GeometryFile::Mesh(path.clone()))? {
            FileGeometry::Mesh(mesh) => Some(mesh),
            FileGeometry::Heightmap(_) => None,
        }
    }

    /// The heightmap of a shape, if it has one and its file has been read.
    pub fn heightmap(&self, shape: &Shape) -> Option<&Heightmap> {
        match self.0.get(&GeometryFile::of(shape)?)? {
            FileGeometry::Heightmap(heightmap) => Some(heightmap),
            FileGeometry::Mesh(_) => None,
        }
    }

    /// The same files with every face single-sided, whatever its material says.
    pub(super) fn single_sided(mut self) -> Self {
        for contents in self.0.values_mut() {
            if let FileGeometry::Mesh(mesh) = contents {
                *mesh = Arc::new(TriangleMesh::clone(mesh).single_sided());
            }
        }
        self
    }

    /// A piece in which the leaves of doors are not baked and block no sight. They stay, to be drawn and picked.
    fn without_leaves<'a>(&self, piece: &'a Piece, leaves: &BTreeSet<&str>) -> Cow<'a, Piece> {
        let make_loose = |traits: &mut Traits| {
            traits.motion = Some(Motion::Dynamic);
            traits.sight_layers = Some(Vec::new());
        };
        let mesh = piece.shape.file().filter(|_| !leaves.is_empty()).and_then(|path| self.mesh(path));
        let is_leaf = leaves.contains(piece.name.as_str());
        let mut piece = Cow::Borrowed(piece);
        if is_leaf {
            make_loose(&mut piece.to_mut().traits);
        }
        for (part, _) in mesh.into_iter().flat_map(TriangleMesh::parts) {
            if is_leaf || leaves.contains(part) {
                make_loose(piece.to_mut().parts.entry(part.to_owned()).or_default());
            }
        }
        piece
    }

    /// Adds a piece to a geometry. A piece whose file has not been read is added with no triangles.
    pub fn add_piece(&self, piece: &Piece, geometry: &mut Geometry) {
        let Piece { name, shape, traits, parts, .. } = piece;
        let transform = piece.transform();
        if let Some(collider) = shape.collider() {
            geometry.add_collider(name, collider, &transform, traits);
        } else if let (Shape::Heightmap { size, .. }, Some(heightmap)) = (shape, self.heightmap(shape)) {
            geometry.add_heightmap(name, heightmap, *size, &transform, traits);
        } else {
            let empty = TriangleMesh::default();
            let mesh = shape.file().and_then(|path| self.mesh(path)).unwrap_or(&empty);
            let mesh = if piece.double_sided { &mesh.double_sided() } else { mesh };
            geometry.add_mesh_from_file(name, shape.file().map(AssetPath::as_str), mesh, &transform, traits, parts);
        }
    }
}

impl Storage {
    /// Reads an OBJ, glTF, GLB or FBX file.
    #[doc(hidden)]
    pub fn read_mesh(&self, path: &AssetPath) -> Result<TriangleMesh, Finding> {
        #[cfg(feature = "import")]
        {
            let file = self.disk_path(path).unwrap_or_else(|| path.as_str().into());
            TriangleMesh::decode(&file, &self.read(path)?).map_err(|error| Finding::in_mesh(path, error))
        }
        #[cfg(not(feature = "import"))]
        Err(Finding::error(path, "This build reads no mesh files. Turn on the `import` feature of prowl-runtime.")
            .with_code(crate::logic::FindingCode::FeatureMissing))
    }

    /// Reads a PNG or RAW file.
    #[doc(hidden)]
    pub fn read_heightmap(&self, path: &AssetPath, width: Option<u32>) -> Result<Heightmap, Finding> {
        Heightmap::decode(path.as_str().as_ref(), &self.read(path)?, width)
            .map_err(|error| Finding::in_mesh(path, error))
    }

    /// Reads a mesh or a heightmap.
    #[doc(hidden)]
    pub fn read_geometry_file(&self, file: &GeometryFile) -> Result<FileGeometry, Finding> {
        Ok(match file {
            GeometryFile::Mesh(path) => FileGeometry::Mesh(Arc::new(self.read_mesh(path)?)),
            GeometryFile::Heightmap { path, width } => FileGeometry::Heightmap(self.read_heightmap(path, *width)?),
        })
    }
}

impl Level {
    /// The file of each piece that has one. A file can repeat.
    pub fn geometry_files(&self) -> impl Iterator<Item = GeometryFile> {
        self.geometry.iter().filter_map(|piece| GeometryFile::of(&piece.shape))
    }

    /// Reads each file that the level links to, once.
    pub fn read_geometry_files(&self, storage: &Storage) -> Result<GeometryFiles, Finding> {
        let mut files = GeometryFiles::default();
        let mut triangles = 0;
        for file in self.geometry_files() {
            let Entry::Vacant(entry) = files.0.entry(file.clone()) else { continue };
            if let FileGeometry::Mesh(mesh) = entry.insert(storage.read_geometry_file(&file)?) {
                triangles += mesh.triangle_count();
            }
            if triangles > MAX_TRIANGLES {
                return Err(Finding::in_mesh(file.path(), MeshError::too_many_triangles()));
            }
        }
        Ok(files)
    }

    /// Reads the level's files, and builds its geometry.
    pub fn load_geometry(&self, storage: &Storage) -> Result<Geometry, Finding> {
        self.build_geometry(&self.read_geometry_files(storage)?)
    }

    /// The level's pieces in world space, in order, with its areas and links.
    pub fn build_geometry(&self, files: &GeometryFiles) -> Result<Geometry, Finding> {
        let mut triangles = self.collider_triangles();
        for path in self.linked_files() {
            triangles += files.mesh(path).map_or(0, TriangleMesh::triangle_count);
            if triangles > MAX_TRIANGLES {
                return Err(Finding::in_mesh(path, MeshError::too_many_triangles()));
            }
        }
        let mut geometry = Geometry::default();
        let leaves = self.door_leaves();
        for piece in &self.geometry {
            files.add_piece(&files.without_leaves(piece, &leaves), &mut geometry);
        }
        for area in &self.areas {
            geometry.add_area(&area.area, area.volume);
        }
        for link in &self.links {
            geometry.add_link(link.clone());
        }
        Ok(geometry)
    }

    /// The names of the pieces and mesh parts that are the leaves of doors. The geometry depends on them.
    #[doc(hidden)]
    pub fn door_leaves(&self) -> BTreeSet<&str> {
        self.doors.iter().filter_map(|door| door.leaf.as_deref()).collect()
    }

    pub(super) fn collider_triangles(&self) -> usize {
        Collider::triangles_in(self.geometry.iter().filter_map(|piece| piece.shape.collider()))
    }
}
