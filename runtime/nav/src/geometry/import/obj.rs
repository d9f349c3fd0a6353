//! Reads Wavefront OBJ files. Only positions, faces, objects and groups are looked at.

use std::borrow::Cow;
use std::ops::Range;

use glam::Vec3;

use super::polygons::Triangulator;
use crate::geometry::triangles::{Node, check_finite};
use crate::geometry::{MAX_TRIANGLES, MeshError, TriangleMesh};

/// The format's name for the group of faces that are in no other.
const NO_GROUP: &str = "default";

/// The contents of a file, with every index in range.
#[derive(Default)]
pub(crate) struct Faces {
    pub vertices: Vec<Vec3>,
    /// The corners of all faces, one face after another.
    corners: Vec<u32>,
    /// Where each face ends in `corners`.
    ends: Vec<usize>,
    /// Their ranges count faces, not triangles.
    nodes: Vec<Node>,
    /// The node of the object that is being read.
    object: usize,
    /// A warning about the first statement that creates unsupported geometry.
    warning: Option<String>,
}

/// One line, together with its continuation lines.
struct Statement<'a> {
    /// The line number, from 1.
    line: usize,
    text: Cow<'a, str>,
}

impl Statement<'_> {
    /// The keyword, and what follows it.
    fn split(&self) -> (&str, &str) {
        let (keyword, rest) = self.text.split_once(char::is_whitespace).unwrap_or((&self.text, ""));
        (keyword, rest.trim())
    }

    fn error(&self, advice: &str) -> MeshError {
        let shown: String = self.text.chars().take(60).collect();
        MeshError { line: Some(self.line), message: format!("Cannot read `{shown}`. {advice}") }
    }
}

/// The statements that Prowl uses, with any of the three line endings.
fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut lines = text.lines().flat_map(|line| line.split('\r')).map(without_comment).zip(1..).peekable();
    std::iter::from_fn(move || {
        let (first, line) = lines.next()?;
        let mut text = Cow::Borrowed(first);
        // A Windows path or a name may end in a backslash, and must not swallow the vertex or face below it.
        while text.ends_with('\\') {
            let joined = text.to_mut();
            joined.pop();
            let Some((next, _)) = lines.next_if(|(next, _)| !is_geometry(next)) else { break };
            joined.push(' ');
            joined.push_str(next);
        }
        Some(Statement { line, text })
    })
}

fn is_geometry(line: &str) -> bool {
    matches!(line.split_whitespace().next(), Some("v" | "f"))
}

/// Names such as `Box#2` are common, so in a name only a `#` after a space starts a comment.
fn without_comment(line: &str) -> &str {
    let line = line.trim();
    let is_name = matches!(line.split_whitespace().next(), Some("o" | "g"));
    let mut marks = line.match_indices('#').map(|(at, _)| at);
    let comment = marks.find(|&at| !is_name || line[..at].ends_with(char::is_whitespace));
    line[..comment.unwrap_or(line.len())].trim_end()
}

impl Faces {
    pub fn read(bytes: &[u8]) -> Result<Self, MeshError> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let mut file = Self { nodes: vec![Node::default()], ..Self::default() };
        let mut triangle_count = 0;
        // A face may come before its vertices, so the highest number is checked at the end.
        let mut highest: Option<(u32, Statement)> = None;
        for statement in statements(&text) {
            match statement.split() {
                ("v", numbers) => {
                    file.vertices.push(read_position(numbers).ok_or_else(|| {
                        statement.error("It needs a number for each axis, with a point for decimals.")
                    })?)
                }
                ("f" | "fo", corners) => {
                    let face = file.add_face(corners).map_err(|advice| statement.error(advice))?;
                    triangle_count += face.len().saturating_sub(2);
                    if triangle_count > MAX_TRIANGLES {
                        return Err(MeshError::too_many_triangles());
                    }
                    let last_vertex = face.iter().copied().max().unwrap_or(0);
                    if face.len() >= 3 && highest.as_ref().is_none_or(|(known, _)| last_vertex > *known) {
                        highest = Some((last_vertex, statement));
                    }
                }
                ("o", name) => {
                    file.object = file.nodes.len();
                    file.add_node(name, None);
                }
                ("g", names) => file.add_groups(names),
                (keyword @ ("surf" | "call"), _) if file.warning.is_none() => {
                    let what = if keyword == "surf" { "has a free-form surface" } else { "includes another file" };
                    let line = statement.line;
                    file.warning = Some(format!(
                        "Line {line} of the mesh file {what}, which is left out. Export it as plain polygons."
                    ));
                }
                _ => {}
            }
        }
        if let Some((vertex, statement)) = highest
            && vertex as usize >= file.vertices.len()
        {
            let count = file.vertices.len();
            return Err(statement.error(&format!("It uses a vertex that is not there: the file has {count}.")));
        }
        file.clear_unused_vertices_if_not_finite();
        check_finite(&file.vertices)?;
        Ok(file)
    }

    fn clear_unused_vertices_if_not_finite(&mut self) {
        if self.vertices.iter().all(|vertex| vertex.is_finite()) {
            return;
        }
        let mut used = vec![Vec3::ZERO; self.vertices.len()];
        for &corner in self.corners.iter() {
            used[corner as usize] = self.vertices[corner as usize];
        }
        self.vertices = used;
    }

    /// The corners of each face, which has at least three.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.corners[start..end])
    }

    /// Adds a face and returns its corners. A point or a line has no surface, and is ignored.
    fn add_face(&mut self, corners: &str) -> Result<&[u32], &'static str> {
        if corners.split_whitespace().nth(2).is_none() {
            return Ok(&[]);
        }
        let start = self.corners.len();
        for corner in corners.split_whitespace() {
            // The numbers of a UV and a normal may follow.
            let number = corner.split('/').next().unwrap_or(corner);
            let index = match number.parse::<i32>().map_err(|_| "A face is a list of vertex numbers.")? {
                0 => return Err("Vertex numbers start at 1."),
                number @ 1.. => number as usize - 1,
                back => (self.vertices.len().checked_sub(back.unsigned_abs() as usize))
                    .ok_or("It counts back past the first vertex.")?,
            };
            self.corners.push(index as u32);
        }
        self.ends.push(self.corners.len());
        if let Some(node) = self.nodes.last_mut() {
            node.triangles.end = self.ends.len();
        }
        Ok(&self.corners[start..])
    }

    /// `g a b` puts faces into two groups, but some exporters mean the one name `a b`. So the whole text and each word
    /// become nodes, one inside another, and an override of any of them reaches the faces.
    fn add_groups(&mut self, names: &str) {
        self.add_node(names, Some(self.object));
        if names.contains(char::is_whitespace) {
            for name in names.split_whitespace() {
                self.add_node(name, Some(self.nodes.len() - 1));
            }
        }
    }

    fn add_node(&mut self, name: &str, parent: Option<usize>) {
        let name = if name == NO_GROUP { String::new() } else { name.to_owned() };
        self.nodes.push(Node { name, parent, triangles: self.ends.len()..self.ends.len(), ..Node::default() });
    }
}

/// A weight or a color may follow the three numbers.
fn read_position(numbers: &str) -> Option<Vec3> {
    let mut numbers = numbers.split_whitespace().map(|number| number.parse::<f32>().ok());
    Some(Vec3::new(numbers.next()??, numbers.next()??, numbers.next()??))
}

pub(super) fn read_triangles(bytes: &[u8]) -> Result<TriangleMesh, MeshError> {
    let file = Faces::read(bytes)?;
    let mut triangles = Vec::with_capacity(file.ends.len());
    let mut triangles_before = vec![0];
    let mut triangulator = Triangulator::default();
    for face in file.iter() {
        triangulator.add(face, &file.vertices, &mut triangles);
        triangles_before.push(triangles.len());
    }

    let Faces { vertices, mut nodes, warning, .. } = file;
    let mut objects: Vec<Range<usize>> = Vec::new();
    for node in &mut nodes {
        node.triangles = triangles_before[node.triangles.start]..triangles_before[node.triangles.end];
        match (node.parent, objects.last_mut()) {
            (Some(_), Some(object)) => object.end = node.triangles.end,
            _ => objects.push(node.triangles.clone()),
        }
    }
    Ok(TriangleMesh {
        nodes,
        objects,
        warnings: warning.into_iter().collect(),
        ..TriangleMesh::new(vertices, triangles)?
    })
}
