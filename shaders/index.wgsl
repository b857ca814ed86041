// Finds the steps that can matter at a point. `field/prune` builds the octree, and `field/prune/list.rs` the lists.

const LEAF: u32 = 0x80000000u;

// Where in `cells` the point's list starts. A grid takes the place of the tree's upper levels. The three rows are
// (the grid's corner, finest cells to a metre), (the grid, the levels below it, the only list if any) and its size.
fn list_at(p: vec3f, frame: vec4f, tree: vec4u, size: vec3u) -> u32 {
    if tree.z != 0u {
        return tree.z;
    }
    // Nothing rounds here, so a point's cell does not depend on where the grid starts.
    let finest = vec3u(vec3i(floor(p * frame.w) - frame.xyz));
    let coarse = finest >> vec3u(tree.y);
    // The word before the grid stands for all that lies outside it.
    let place = select(0u, 1u + coarse.y + size.y * (coarse.x + size.x * coarse.z), all(coarse < size));
    var node = cells[tree.x + place];
    for (var level = tree.y - 1u; node < LEAF; level--) {
        let octant = (finest >> vec3u(level)) & vec3u(1u);
        node = cells[node + octant.x + 2u * octant.y + 4u * octant.z];
    }
    return node - LEAF;
}

// A range of values, from the upper halves of two floats.
fn window(word: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(word << 16u, word & 0xffff0000u));
}
