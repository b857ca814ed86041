//! Which material is where, and the colours, occlusion and weights that a bake's vertices get.

use dunebake::{Baked, Baker, Map, Material, Op, Scene, Shape};
use exr::prelude::FlatSamples;
use glam::Vec3;
use png::{BitDepth, ColorType};

use crate::images::{exr, png};
use crate::support::{Folder, assert_mentions, assert_refused, bake, bakers, cpu, dunes};

struct Vertex {
    position: Vec3,
    normal: Vec3,
    colour: Vec3,
    occlusion: f32,
    weights: Vec<f32>,
}

fn vertices(baked: &Baked) -> Vec<Vertex> {
    let count = baked.materials().len();
    let meshes = baked.tiles().iter().flat_map(|tile| &tile.levels);
    let each = meshes.flat_map(|mesh| (0..mesh.positions.len()).map(move |at| (mesh, at)));
    each.map(|(mesh, at)| Vertex {
        position: mesh.positions[at].into(),
        normal: mesh.normals[at].into(),
        colour: mesh.colours[at].into(),
        occlusion: mesh.occlusion[at],
        weights: mesh.weights[at * count..][..count].to_vec(),
    })
    .collect()
}

/// With a red and a blue material, whose weights follow those of sand and rock.
fn painted(shapes: impl IntoIterator<Item = Shape>) -> Scene {
    let [red, blue] = [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]].map(|tint| Material::plain().tint(tint));
    shapes
        .into_iter()
        .fold(Scene::new().voxel(0.1).tolerance(0.005).material("A", red).material("b", blue), Scene::shape)
}

#[test]
fn a_point_takes_the_nearest_shapes_material_blended_across_a_join() {
    let left = || Shape::sphere(1.0).position([-0.9, 0.0, 0.0]).material("a");
    let rights = [Shape::sphere(1.0).position([0.9, 0.0, 0.0]), Shape::metaballs([[0.9, 0.0, 0.0, 1.0]])];
    for (baker, right) in bakers().flat_map(|baker| rights.clone().map(|right| (baker.clone(), right))) {
        let baked = baker.bake(&painted([left(), right.blend(0.5).material("B")])).unwrap();
        assert_eq!(baked.materials().collect::<Vec<_>>(), ["sand", "rock", "a", "b"]);
        let all = vertices(&baked);
        for Vertex { position, colour, weights, .. } in &all {
            let nearer = position.distance(Vec3::X * -0.9) - position.distance(Vec3::X * 0.9);
            let even = (0.5 + nearer).clamp(0.0, 1.0);
            assert!((weights[3] - even * even * (3.0 - 2.0 * even)).abs() < 0.05, "{position} {weights:?}");
            assert!(colour.abs_diff_eq(Vec3::new(weights[2], 0.0, weights[3]), 0.01), "{colour} {weights:?}");
        }
        assert!(all.iter().any(|vertex| (0.3..0.7).contains(&vertex.weights[2])));
    }
}

#[test]
fn each_side_of_a_sharp_join_keeps_its_own_material() {
    let shapes = [Shape::cuboid([4.0, 1.0, 4.0]).material("a"), Shape::cuboid([1.0, 3.0, 1.0]).material("b")];
    let all = vertices(&bake(&painted(shapes)));
    // Where the post's edges meet the slab, a chip within the tolerance may face neither way.
    let in_join = |vertex: &&Vertex| {
        let offset = vertex.position.abs() - 0.5;
        offset.max_element() < 0.01 && offset.min_element() < -0.05
    };
    assert!(all.iter().filter(in_join).count() >= 16);
    for vertex in all.iter().filter(in_join) {
        assert_eq!(vertex.weights[2], vertex.normal.y.abs().round(), "{} {}", vertex.position, vertex.normal);
    }
}

#[test]
fn groups_hand_their_material_down_and_a_cut_keeps_what_was_there() {
    let cut = || Shape::sphere(0.6).position([0.0, 1.0, 0.0]).op(Op::Subtract);
    let solid = || Shape::group([Shape::sphere(1.0)]).material("a");
    assert_eq!(bake(&painted([solid(), cut()])).materials().collect::<Vec<_>>(), ["a"]);
    assert_eq!(bake(&painted([Shape::sphere(1.0)])).materials().collect::<Vec<_>>(), ["sand"]);
    let all = vertices(&bake(&painted([solid(), cut().material("b")])));
    let is_in_cut = |vertex: &Vertex| vertex.normal.dot((Vec3::Y - vertex.position).normalize()) > 0.9;
    let mut strays = all.iter().filter(|vertex| vertex.weights[3] != f32::from(is_in_cut(vertex)));
    assert!(all.iter().any(is_in_cut) && strays.clone().count() < all.len() / 50);
    assert!(strays.all(|vertex| (vertex.position.y - 0.82).abs() < 0.02), "only the rim may be in doubt");
    let morph = Shape::morph(solid(), Shape::sphere(2.0).material("b"), 0.2);
    assert!(vertices(&bake(&painted([morph]))).iter().all(|vertex| vertex.weights == [0.0, 0.0, 0.8, 0.2]));
}

#[test]
fn sand_settles_on_rock_by_slope_and_snow_on_that() {
    let rocky = painted([Shape::sphere(2.0).material("rock")]).material("rock", Material::rock().cover("sand"));
    let snowy = rocky.clone().material("sand", Material::sand().cover("a").cover_slope(0.9, 0.95));
    for baker in bakers() {
        let all = vertices(&baker.bake(&rocky).unwrap());
        let sand = |low: f32, high: f32| {
            let band = all.iter().filter(|vertex| (low..=high).contains(&vertex.normal.y));
            band.clone().map(|vertex| vertex.weights[0]).sum::<f32>() / band.count() as f32
        };
        assert_eq!([sand(-1.0, 0.5), sand(0.9, 1.0)], [0.0, 1.0]);
        assert!(sand(0.5, 0.63) < sand(0.63, 0.77) && sand(0.63, 0.77) < sand(0.77, 0.9));
    }
    let all = vertices(&bake(&snowy));
    let top = all.iter().max_by(|a, b| a.normal.y.total_cmp(&b.normal.y)).unwrap();
    assert_eq!(top.weights, [0.0, 0.0, 1.0]);
}

#[test]
fn sixteen_materials_fit_and_one_more_is_refused() {
    let row = |count: u8| {
        (0..count).fold(Scene::new().voxel(0.25), |scene, n| {
            let (name, ball) = (format!("m{n:02}"), Shape::sphere(1.0).position([3.0 * f32::from(n), 0.0, 0.0]));
            scene.material(&name, Material::plain()).shape(ball.material(&name))
        })
    };
    for vertex in bakers().flat_map(|baker| vertices(&baker.bake(&row(16)).unwrap())) {
        assert_eq!(vertex.weights[(vertex.position.x / 3.0).round() as usize], 1.0);
    }
    assert_mentions(cpu().bake(&row(17)).unwrap_err(), &["at most 16 materials"]);
}

#[test]
fn adding_or_using_a_material_shifts_no_others_channel() {
    let channels = |tables: &str, used: &[&str]| {
        let shape = |name| format!("[[shape]]\ntype = 'sphere'\nradius = 1\nmaterial = '{name}'\n");
        let text = format!("[bake]\nvoxel = 0.5\n{tables}{}", String::from_iter(used.iter().map(shape)));
        Vec::from_iter(bake(&Scene::from_toml(&text).unwrap()).materials().map(str::to_owned))
    };
    let tables = "[material.zinc]\n[material.mud]\n";
    let before = channels(tables, &["mud", "zinc"]);
    assert_eq!(before, ["sand", "rock", "zinc", "mud"]);
    assert_eq!(channels(tables, &["rock", "mud", "sand"]), before);
    assert_eq!(channels(&format!("[material.rock]\n{tables}[material.ash]\n"), &["mud", "zinc"]), before);
    assert_eq!(channels(&format!("{tables}cover = 'ash'\n[material.ash]\n"), &["mud", "zinc"])[..4], before);
}

#[test]
fn the_default_sand_varies_within_its_range_and_meets_at_seams() {
    let scene = dunes().material("sand", Material::sand().tint([1.0; 3]));
    let mut all = vertices(&bake(&scene));
    let [least, most] = [f32::min, f32::max].map(|pick| all.iter().map(|it| it.colour.x).reduce(pick).unwrap());
    assert!(least >= 0.45 && most <= 1.0 && most - least > 0.02, "{least} {most}");
    all.sort_by_key(|vertex| vertex.position.to_array().map(f32::to_bits));
    assert!(
        all.chunk_by(|a, b| a.position == b.position)
            .flat_map(|same| same.windows(2))
            .all(|it| it[0].colour.abs_diff_eq(it[1].colour, if it[0].normal == it[1].normal { 0.0 } else { 0.01 }))
    );
}

#[test]
fn hollows_are_occluded_and_open_ground_is_not() {
    let shapes = [Shape::plane(), Shape::sphere(1.0).position([0.0, 0.9, 0.0]).blend(0.1)];
    let scene = painted(shapes).bounds([-5.0, -1.0, -5.0], [5.0, 3.0, 5.0]);
    for baker in bakers() {
        for Vertex { position, occlusion, .. } in vertices(&baker.bake(&scene).unwrap()) {
            let away = position.with_y(0.0).length();
            assert!(occlusion > 0.98 || (away < 3.0 && position.y < 1.7), "{position} {occlusion}");
            assert!(occlusion < 0.75 || away > 0.75 || position.y > 0.1, "{position} {occlusion}");
        }
    }
    assert!(vertices(&bake(&scene.occlusion(0.0))).iter().all(|vertex| vertex.occlusion == 1.0));
}

fn mapped(baker: &Baker, image: &[u8], map: Map, tiling: f32) -> Vec<Vertex> {
    let material = Material::plain().tiling(tiling).map_file(map, Folder::new().write("map", image)).unwrap();
    vertices(&baker.bake(&painted([Shape::sphere(2.0).material("a")]).material("a", material)).unwrap())
}

#[test]
fn every_kind_of_image_is_an_albedo() {
    let (grey, orange) = (Vec3::splat(0.216), Vec3::new(0.578, 0.127, 0.032));
    let images = [
        (png([1, 1], ColorType::Grayscale, BitDepth::Eight, &[128]), grey),
        (png([3, 1], ColorType::Grayscale, BitDepth::Sixteen, &[128; 6]), grey),
        (png([1, 2], ColorType::Rgb, BitDepth::Eight, &[200, 100, 50, 200, 100, 50]), orange),
        (png([1, 1], ColorType::Rgba, BitDepth::Sixteen, &[200, 200, 100, 100, 50, 50, 9, 9]), orange),
        (include_bytes!("files/grey.jpg").to_vec(), grey),
        (include_bytes!("files/orange.jpg").to_vec(), orange),
        (exr(&["R", "G", "B"], &FlatSamples::F32(vec![0.216; 6])), grey),
    ];
    for (image, colour) in &images {
        let all = mapped(&cpu(), image, Map::Albedo, 1.0);
        assert!(all.iter().all(|vertex| vertex.colour.abs_diff_eq(*colour, 0.01)), "{} for {colour}", all[0].colour);
    }
    let shaded = mapped(&cpu(), &images[0].0, Map::Occlusion, 1.0);
    assert!(shaded.iter().all(|vertex| (vertex.occlusion - 0.5).abs() < 0.01 && vertex.colour == Vec3::ONE));
}

#[test]
fn maps_stand_upright_on_every_side_and_average_out_from_afar() {
    // Red grows to the right, and green downward.
    let quarters: Vec<u8> = (0..256).flat_map(|at| [255 * (at % 16 / 8) as u8, 255 * (at / 128) as u8, 0]).collect();
    let image = png([16, 16], ColorType::Rgb, BitDepth::Eight, &quarters);
    for baker in bakers() {
        let all = mapped(&baker, &image, Map::Albedo, 0.125);
        for (out, up) in [(Vec3::Z, Vec3::Y), (Vec3::NEG_Z, Vec3::Y), (Vec3::X, Vec3::Y), (Vec3::Y, Vec3::NEG_Z)] {
            // The image's corner lies at the origin, so up and to the right of it is its bottom left.
            for (across, colour) in [(1.0, Vec3::Y), (-1.0, Vec3::X)] {
                let aim = (out + 0.28 * across * (up.cross(out) + up)).normalize() * 2.0;
                let near = all.iter().min_by(|a, b| a.position.distance(aim).total_cmp(&b.position.distance(aim)));
                assert!(near.unwrap().colour.abs_diff_eq(colour, 0.1), "{aim}: {}", near.unwrap().colour);
            }
        }
        let far = mapped(&baker, &image, Map::Albedo, 8.0);
        assert!(far.iter().all(|vertex| vertex.colour.abs_diff_eq(Vec3::new(0.5, 0.5, 0.0), 0.05)));
    }
}

#[test]
fn a_file_gives_what_the_builder_gives() {
    let folder = Folder::new();
    let image = folder.write("map.jpg", include_bytes!("files/orange.jpg"));
    let text = "[bake]\nvoxel = 0.1\nocclusion = 0.5\n[Material.Cliff]\nPattern = 'Rock'\ntint = '#FF3300'\ntiling = 4\n\
                albedo = 'map.jpg'\ncover = 'SAND'\ncover_slope = [0, 0.5]\n[[shape]]\ntype = 'torus'\nradius = 1\ntube = 0.7\nmaterial = 'cliff'";
    let loaded = Scene::load(folder.write("scene.toml", text)).unwrap();
    assert!(loaded.files().contains(&image.as_path()));
    let cliff = Material::rock().tint([1.0, 0.2, 0.0]).tiling(4.0).cover("sand").cover_slope(0.0, 0.5);
    let built = Scene::new().voxel(0.1).occlusion(0.5).material("cliff", cliff.map_file(Map::Albedo, image).unwrap());
    assert!(bake(&loaded).tiles() == bake(&built.shape(Shape::torus(1.0, 0.7).material("cliff"))).tiles());
}

#[test]
fn bad_looks_are_refused_with_their_line() {
    let cases = [
        ("material = 'rokc'", "4", "the nearest is \"rock\""),
        ("[[material]]\nname = 'a'", "4", "[material.NAME]"),
        ("[material]\ntint = '#ffffff'", "5", "[material.NAME]"),
        ("[material.a]\n[material.A]", "", "given twice"),
        ("[material.a]\ntint = [255, 200, 0]", "5", "not 255"),
        ("[material.a]\ntint = '#12'", "5", "must be a colour"),
        ("[material.a]\nsmoothnes = 1", "5", "`smoothness`"),
        ("[material.a]\nexponent = 8", "5", "needs `model"),
        ("[material.a]\nfriction = -1", "5", "`friction`"),
        ("[material.a]\ntiling = nan", "5", "`tiling`"),
        ("[material.a]\nalbedo = 'absent.png'", "5", "cannot read"),
        ("[material.a]\ncover = 'snow'", "5", "no material \"snow\""),
        ("[material.a]\ncover = 'b'\n[material.b]\ncover = 'a'", "5", "settle on itself"),
        ("[material.a]\ncover_slope = [0.9, 0.5]", "5", "must rise"),
        ("[sky]\nhour = 25", "5", "0 to 24"),
        ("[sky]\nfog = [[6, 1], [6, 2]]", "5", "one hour twice"),
        ("[sky]\nlight = [[6, 1, 1, 1]]", "5", "[hour, value]"),
        ("[sky]\nclouds = []", "5", "a number"),
        ("[storm]\nsize = 11", "5", "1 to 10"),
        ("[storm]\nstart = 3\nend = 2", "6", "follow `start`"),
        ("[storm]\ncolours = ['#ffffff']", "5", "three colours"),
    ];
    for (text, line, cause) in cases {
        assert_refused(&format!("[[shape]]\ntype = 'sphere'\nradius = 1\n{text}"), &[&format!("line {line}"), cause]);
    }
}

#[test]
fn a_damaged_or_oversized_map_is_refused() {
    let folder = Folder::new();
    let read = |bytes: &[u8]| Material::plain().map_file(Map::Normal, folder.write("map", bytes));
    let huge = png([9000; 2], ColorType::Rgb, BitDepth::Eight, &[]);
    assert_mentions(read(&huge).unwrap_err(), &["9000 × 9000 pixels, over the limit"]);
    let good = include_bytes!("files/orange.jpg");
    assert_mentions(read(&good[..good.len() / 2]).unwrap_err(), &["map cannot be decoded"]);
    let mut rng = fastrand::Rng::with_seed(5);
    let is_refused = |_: &u32| {
        let mut damaged = good.to_vec();
        damaged[rng.usize(..good.len())] = rng.u8(..);
        read(&damaged).is_err()
    };
    assert!((0..300).filter(is_refused).count() > 20);
}
