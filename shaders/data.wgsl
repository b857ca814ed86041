// A scene's numbers. They live in buffers, so changing one compiles nothing.

// Five rows about the lattice, the materials, and then the steps of the fold.
@group(0) @binding(0) var<storage, read> numbers: array<vec4u>;
// What varies in length: spheres, octaves, paths and pixels.
@group(0) @binding(1) var<storage, read> tables: array<vec4u>;
// The octrees that say which steps matter where.
@group(0) @binding(2) var<storage, read> cells: array<u32>;

fn number(row: u32) -> vec4f { return bitcast<vec4f>(numbers[row]); }
fn table(row: u32) -> vec4f { return bitcast<vec4f>(tables[row]); }

fn voxel() -> f32 { return number(0u).x; }
fn gradient_step() -> f32 { return number(0u).y; }
// Nearer than this, a point counts as on the surface.
fn close_enough() -> f32 { return number(0u).z; }
fn steepest_slope() -> f32 { return number(0u).w; }
fn lattice_low() -> vec3f { return number(1u).xyz; }
fn lattice_high() -> vec3f { return number(2u).xyz; }
