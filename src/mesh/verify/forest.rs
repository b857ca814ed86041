//! Finds the crossings among a mesh's faces as they come and go.

use super::overhangs::Overhangs;
use super::tree::Tree;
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
        let mut pairs = Vec::new();
        tree.crossings_within(editor, 0, &mut pairs);
        self.trees.iter().for_each(|older| tree.crossings_between(editor, older, [0, 0], &mut pairs));
        self.trees.push(tree);
        pairs.into_iter()
    }
}
