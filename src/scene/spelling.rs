//! What a user may have meant by a word that a scene does not know.

/// Words that other programs use, and ours for each. The first that the place allows is suggested.
const SYNONYMS: &[(&str, &str)] = &[
    ("color colour base_color basecolor diffuse", "tint"),
    ("colors", "colours"),
    ("color fog_color", "fog_colour"),
    ("color colour tint mat", "material"),
    ("texture diffuse_map base_color_map", "albedo"),
    ("roughness gloss glossiness", "smoothness"),
    ("metalness metal", "metallic"),
    ("ao", "occlusion"),
    ("cube cuboid block rounded_box", "box"),
    ("ball", "sphere"),
    ("donut doughnut ring", "torus"),
    ("pill", "capsule"),
    ("ground floor", "plane"),
    ("landscape noise", "terrain"),
    ("dem heightfield height_map elevation", "heightmap"),
    ("shader glsl wgsl shadertoy sdf custom", "code"),
    ("blobs particles points spheres", "metaballs"),
    ("union", "add"),
    ("difference cut carve minus sub remove", "subtract"),
    ("intersection", "intersect"),
    ("pos location translation translate center centre origin offset at", "position"),
    ("rot rotate angle angles euler orientation", "rotation"),
    ("dimensions extents extent width depth length", "size"),
    ("r size diameter", "radius"),
    ("k smooth smoothing smoothness fillet", "blend"),
    ("bevel fillet rounding corner_radius radius", "round"),
    ("operation operator mode boolean", "op"),
    ("hide disabled visible enabled", "hidden"),
    ("kind shape primitive", "type"),
    ("path source src image filename", "file"),
    ("entry entry_point main", "function"),
    ("children shapes objects", "shape"),
    ("resolution voxel_size cell_size cell step", "voxel"),
    ("error max_error accuracy", "tolerance"),
    ("budget max_triangles tris faces polygons polycount", "triangles"),
    ("levels lod", "lods"),
    ("chunk chunk_size tile_size", "tile"),
    ("aabb box region extent", "bounds"),
    ("frequency freq period scale", "wavelength"),
    ("persistence", "gain"),
    ("red", "r"),
    ("green", "g"),
    ("blue", "b"),
    ("alpha", "a"),
    ("mapbox terrain_rgb", "terrain-rgb"),
];

pub(crate) fn nearest<'k>(given: &str, known: impl Iterator<Item = &'k str> + Clone) -> &'k str {
    let given: String = given.chars().take(64).collect();
    let spelt = given.replace(['-', ' '], "_");
    let mut meant = SYNONYMS.iter().filter(|(others, _)| others.split(' ').any(|other| other == spelt));
    let synonym = meant.find_map(|(_, ours)| known.clone().find(|name| name == ours));
    let likeness = |name: &str| strsim::jaro_winkler(&given, name);
    synonym.or_else(|| known.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))).unwrap_or_default()
}

/// Each once, in their order.
pub(super) fn listed<'k>(known: impl Iterator<Item = &'k str>) -> String {
    let mut seen = std::collections::BTreeSet::new();
    Vec::from_iter(known.filter(|name| seen.insert(*name))).join(", ")
}
