//! Finds the crossings among a mesh's faces as they come and go.

use super::overhangs::Overhangs;
use super::tree::Tree;
use crate::mesh::crossing::cross;
use crate::mesh::editor::Editor;
use crate::mesh::tile::Tile;

pub(super) struct Forest {
    /// Each holds the faces that were added at once.
    pub trees: Vec<Tree>,
    overhangs: Overhangs,
}

impl Forest {
    pub fn new(tile: &Tile<'_>) -> Self {
        Self { trees: Vec::new(), overhangs: Overhangs::new(tile) }
    }

    /// Returns each of these faces with each that it crosses.
    pub fn add(&mut self, editor: &Editor, faces: &[u32]) -> impl Iterator<Item = [u32; 2]> + use<> {
        self.overhangs.add(editor, faces);
        let tree = Tree::new(editor, faces, &self.overhangs);
        let test = |&[a, b]: &[u32; 2]| {
            a != b
                && editor.is_alive(b)
                && cross([editor.triangle(a), editor.triangle(b)], [editor.corners(a), editor.corners(b)])
        };
        let mut pairs = Vec::new();
        tree.pairs_within(0, &test, &mut pairs);
        self.trees.iter().for_each(|older| tree.pairs_between(older, [0, 0], &test, &mut pairs));
        self.trees.push(tree);
        pairs.into_iter()
    }
}
