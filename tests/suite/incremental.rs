//! Incremental and sharded bakes against clean ones, byte for byte.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use dunebake::{
    Baker, Cache, Edges, Engine, Export, Landing, Material, Noise, Op, Placement, Road, SandDrift, Scatter, Scene,
    Shape, Trail,
};
use fastrand::Rng;
use glam::Vec3;

use crate::props::pyramid;
use crate::support::{Folder, bakers, cpu, random_point};

const HALF_SIDE: f32 = 16.0;
const BALL: &str = "fn sdf(p: vec3f) -> f32 { return length(p) - 1.3; }";

/// All files of a folder, hidden ones too.
pub fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap());
    let files = entries.flat_map(|entry| match (entry.file_name().into_string().unwrap(), entry.path()) {
        (name, path) if path.is_dir() => {
            contents(&path).into_iter().map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)).collect()
        }
        (name, path) => vec![(name, fs::read(path).unwrap())],
    });
    files.collect()
}

#[track_caller]
pub fn assert_same(a: &Path, b: &Path, context: &str) {
    let [a, b] = [a, b].map(contents);
    let unlike: Vec<_> = a.keys().chain(b.keys()).filter(|&name| a.get(name) != b.get(name)).collect();
    assert!(unlike.is_empty(), "{context}: {unlike:?} differ");
}

/// A scene in a form that is easy to edit.
struct World {
    heights: Option<Vec<f32>>,
    spheres: Vec<[f32; 4]>,
    shapes: Vec<Shape>,
    edges: Edges,
}

fn place(rng: &mut Rng) -> Vec3 {
    random_point(rng, HALF_SIDE) * Vec3::new(1.0, 0.05, 1.0)
}

fn random_sphere(rng: &mut Rng) -> [f32; 4] {
    place(rng).extend(0.6 + 0.6 * rng.f32()).into()
}

fn random_shape(rng: &mut Rng) -> Shape {
    let (size, at) = (0.8 + rng.f32(), place(rng));
    let solid = match rng.u8(..19) {
        14 => {
            let road = Road::from_above(size, [[at.x, at.z], [at.x + 3.0, at.z + 1.0], [at.x + 5.0, at.z]]);
            return Shape::road(road.depth(1.0)).material("rock");
        }
        15 => return Shape::sand_drift(SandDrift::new(0.5 * size).wind(360.0 * rng.f32()).tail(3.0)),
        16 => return Shape::sphere(size).position(at.into()).op(Op::Paint).blend(0.2).material("rock"),
        17 => Shape::tube([[0.0, 0.0, 0.0, size], [2.0, 0.5, 1.0, 0.6], [4.0, 0.0, 0.0, 0.8]]),
        18 => pyramid(size),
        0 => {
            return Shape::trail(Trail::from_above(size, [[at.x, at.z], [at.x + 2.0, at.z + 1.0], [at.x + 3.0, at.z]]));
        }
        1 => return Shape::imprint(2, [1.0, 0.5, 0.0, 1.0], [3.0; 2], 0.3).position(at.into()),
        2 => Shape::rounded_cuboid([2.0 * size, 2.0, 1.5], 0.4),
        3 => Shape::ellipsoid([size, 1.5, 1.0]).displace([Noise::new(2.0, 0.2)]),
        4 => Shape::group([Shape::sphere(1.5), Shape::plane().op(Op::Intersect).blend(0.4).position([0.0, 0.7, 0.0])]),
        5 => Shape::metaballs((0..9).map(|_| random_point(rng, 1.0).extend(0.8).into())),
        6 => Shape::morph(Shape::sphere(size), Shape::capsule(0.8, 3.0), rng.f32()),
        7 => Shape::variants([Shape::cone(size, 2.0), Shape::cylinder(0.7, size)]),
        8 => Shape::group([Shape::wgsl(BALL, Some(1.0)), Shape::cuboid([2.0; 3]).op(Op::Intersect)]),
        9 => Shape::box_frame([2.5; 3], 0.8),
        10 => Shape::group([Shape::metaballs((0..30).map(|_| random_point(rng, 1.5).extend(0.7).into()))])
            .displace([Noise::new(2.0, 0.2)]),
        11 => Shape::group([Shape::sphere(1.6), Shape::trail(Trail::new(0.6, [[0.0, 1.6, 0.0], [1.1, 1.1, 0.0]]))]),
        _ => Shape::torus(size + 0.5, 0.6).scale([1.0, 1.3, 0.8]),
    };
    let solid =
        solid.position(at.into()).rotation(random_point(rng, 40.0).into()).blend([0.0, 0.5, 1.5][rng.usize(..3)]);
    let solid = if rng.u8(..3) == 0 { solid.op(Op::Subtract) } else { solid };
    let solid = match rng.u8(..10) {
        0 => solid.repeat(3, [1.5, 0.0, 1.0], 5.0),
        1 => solid.mirror([true, false, false]),
        2 => solid.copies([Placement::at([0.0; 3]), Placement::at([2.0, 0.0, 1.0]).scale([0.8; 3])]),
        3 => solid.dropped(Landing::new().sink(0.2).tilt(0.5)),
        4 => solid.position([0.0; 3]).scatter(Scatter::density(0.004).scale(0.7, 1.0).seed(rng.u32(..))),
        _ => solid,
    };
    if rng.bool() { solid.material("rock") } else { solid }
}

impl World {
    fn random(rng: &mut Rng) -> Self {
        Self {
            heights: (rng.u8(..3) > 0).then(|| (0..17 * 17).map(|_| rng.f32()).collect()),
            spheres: (0..rng.usize(20..200)).map(|_| random_sphere(rng)).collect(),
            shapes: (0..3).map(|_| random_shape(rng)).collect(),
            edges: if rng.u8(..4) == 0 { Edges::Capped } else { Edges::Open },
        }
    }

    fn edit(&mut self, rng: &mut Rng) {
        let (sphere, shape) = (rng.usize(..self.spheres.len()), rng.usize(..self.shapes.len()));
        match (rng.u8(..8), &mut self.heights) {
            (0, _) => drop(self.spheres.remove(sphere)),
            (1, _) => self.spheres.insert(sphere, random_sphere(rng)),
            (2, _) => self.spheres.swap(0, sphere),
            (3, _) => self.shapes[shape] = random_shape(rng),
            (4, _) => self.shapes.insert(shape, random_shape(rng)),
            (5, Some(heights)) => heights[rng.usize(..17 * 17)] = rng.f32(),
            _ => self.spheres[sphere][rng.usize(..4)] += 0.3 * rng.f32(),
        }
    }

    fn scene(&self) -> Scene {
        let ground = self.heights.clone().map(|heights| Shape::heightmap(17, heights, [2.0 * HALF_SIDE; 2], -0.6));
        let heaps = Shape::metaballs(self.spheres.clone()).blend(0.4).material("rock");
        let scene = Scene::new().voxel(0.25).tolerance(0.05).lods(2).tile(4.0).occlusion(1.0).edges(self.edges);
        let scene = scene.bounds([-HALF_SIDE, -3.0, -HALF_SIDE], [HALF_SIDE, 3.0, HALF_SIDE]);
        let shapes = ground.into_iter().chain([heaps]).chain(self.shapes.clone());
        shapes.fold(scene.material("rock", Material::rock().cover("sand")), Scene::shape)
    }
}

/// Returns how many tiles were reused, and how many there were.
fn follow_edits(baker: &Baker, seed: u64, edits: usize) -> [usize; 2] {
    let (rng, folder, mut cache) = (&mut Rng::with_seed(seed), Folder::new(), Cache::new());
    let (mut world, mut counts) = (World::random(rng), [0; 2]);
    baker.job(&world.scene()).write_tiles(folder.path("kept")).unwrap();
    for step in 0..edits {
        world.edit(rng);
        let (scene, clean) = (world.scene(), folder.path(&format!("clean{step}")));
        let report = baker.job(&scene).write_tiles(folder.path("kept")).unwrap();
        counts = [counts[0] + report.reused, counts[1] + report.tiles];
        baker.job(&scene).cache(&mut cache).run().unwrap().write_glb(folder.path("cached.glb")).unwrap();
        if step + 1 == edits {
            let shards = [1, 2, 3].map(|number| folder.path(&format!("shard{number}")));
            for (number, shard) in (1..).zip(&shards) {
                baker.job(&scene).shard(number, 3).write_tiles(shard).unwrap();
            }
            dunebake::merge(&shards, &clean).unwrap();
            baker.bake(&scene).unwrap().write_glb(folder.path("clean.glb")).unwrap();
            assert!(folder.read("cached.glb") == folder.read("clean.glb"), "seed {seed}");
        } else {
            assert_eq!(baker.job(&scene).write_tiles(&clean).unwrap().reused, 0);
        }
        assert_same(&folder.path("kept"), &clean, &format!("seed {seed}, edit {step}"));
    }
    counts
}

#[test]
fn incremental_sharded_and_clean_bakes_agree_over_random_edits() {
    let worlds = std::env::var("WORLDS").map_or(4, |count| count.parse().unwrap());
    let counts = (0..worlds).map(|seed| follow_edits(&cpu(), seed, 4));
    let [reused, all] = counts.fold([0; 2], |sum, counts| [sum[0] + counts[0], sum[1] + counts[1]]);
    assert!(reused > all / 3 && reused < all, "{reused} of {all}");
}

#[test]
fn one_moved_sphere_leaves_most_tiles_alone_on_every_backend() {
    let rng = &mut Rng::with_seed(3);
    let mut spheres: Vec<[f32; 4]> = (0..500).map(|_| random_sphere(rng)).collect();
    let scene = |spheres: &[[f32; 4]]| {
        Scene::new().voxel(0.25).occlusion(0.5).tile(4.0).shape(Shape::metaballs(spheres.to_vec()))
    };
    spheres[0] = [1.0, 0.5, 1.0, 0.8];
    let before = scene(&spheres);
    spheres[0][0] += 0.4;
    for baker in bakers() {
        let mut cache = Cache::new();
        baker.job(&before).cache(&mut cache).run().unwrap();
        let after = baker.job(&scene(&spheres)).cache(&mut cache).run().unwrap();
        assert!(after.tiles() == baker.bake(&scene(&spheres)).unwrap().tiles());
        let (reused, tiles) = (after.report().reused, after.report().tiles);
        assert!(reused > tiles * 2 / 3 && reused < tiles, "{reused} of {tiles}");
    }
}

#[test]
fn among_100_tiles_a_turned_box_and_a_moved_sphere_rebake_those_near_them() {
    let scene = |ground: &[Shape], turn: f32, moved: f32| {
        let heaps =
            Shape::metaballs([[-48.0 + moved, 0.0, 32.0, 2.0], [-20.0, 0.0, -60.0, 3.0], [50.0, 0.0, 50.0, 2.5]]);
        let block = Shape::cuboid([3.0; 3]).position([24.0, 1.0, -24.0]).rotation([0.0, turn, 0.0]).material("rock");
        let scene = Scene::new().voxel(0.25).tile(16.0).bounds([-80.0, -40.0, -80.0], [80.0, 40.0, 80.0]);
        ground.iter().cloned().fold(scene, Scene::shape).shape(heaps.blend(1.0)).shape(block)
    };
    let dunes = Shape::terrain(0.0, [Noise::new(60.0, 4.0).octaves(3), Noise::new(14.0, 0.5).ridged()]);
    let stony = vec![Shape::plane(), Shape::sphere(0.8).blend(0.3).scatter(Scatter::density(0.005))];
    for (baker, ground) in bakers().map(|baker| (baker, stony.clone())).chain([(cpu(), vec![dunes])]) {
        let mut cache = Cache::new();
        baker.job(&scene(&ground, 0.0, 0.0)).cache(&mut cache).run().unwrap();
        let after = baker.job(&scene(&ground, 30.0, 0.5)).cache(&mut cache).run().unwrap();
        let (reused, tiles) = (after.report().reused, after.report().tiles);
        assert!(tiles == 100 && (2..=13).contains(&(tiles - reused)), "{reused} of {tiles}");
        assert!(
            !baker.adapter().api.contains("cpu")
                || after.tiles() == baker.bake(&scene(&ground, 30.0, 0.5)).unwrap().tiles()
        );
    }
}

#[test]
fn moving_a_point_of_a_trail_spares_the_tiles_along_the_rest() {
    let scene = |aside: f32| {
        let path = (0..30).map(|at| [at as f32 * 4.0, if at == 2 { aside } else { 0.0 }]);
        let scene = Scene::new().voxel(0.25).tile(8.0).bounds([0.0, -2.0, -4.0], [120.0, 2.0, 0.0]);
        scene.shape(Shape::plane()).shape(Shape::trail(Trail::from_above(1.0, path)))
    };
    let mut cache = Cache::new();
    cpu().job(&scene(0.0)).cache(&mut cache).run().unwrap();
    let after = cpu().job(&scene(1.0)).cache(&mut cache).run().unwrap();
    assert!((11..15).contains(&after.report().reused) && after.tiles() == cpu().bake(&scene(1.0)).unwrap().tiles());
}

#[test]
fn what_changes_no_mesh_keeps_all_tiles_and_a_setting_keeps_none() {
    let text = "[bake]\nvoxel = 0.25\ntile = 4\nbounds = [[-8, -3, -4], [8, 3, 4]]\n\
                [[shape]]\ntype = 'terrain'\nnoise = [{ wavelength = 6, amplitude = 1 }]\n";
    let reused = |text: &str, export: Export| {
        let mut cache = Cache::new();
        let mut bake = |text: &str, export| {
            cpu().job(&Scene::from_toml(text).unwrap()).export(export).cache(&mut cache).run().unwrap().report().reused
        };
        bake(&text.replace("#!", "#"), Export::new());
        bake(&text.replace("#!", ""), export)
    };
    let edit = |added: &str| reused(&(text.to_owned() + &added.replace('\n', "\n#!")), Export::new());
    assert_eq!(edit("\nname = 'ground'\n[sky]\nhour = 3"), 8);
    assert_eq!(edit("\n[[shape]]\ntype = 'sphere'\nradius = 1\nposition = [0, 200, 0]"), 8);
    assert_eq!(edit("\n[material.sand]\ntint = '#ff0000'"), 0);
    assert_eq!(edit("\nheight = 0.001"), 0);
    assert_eq!(reused(&text.replace("[bake]", "[bake]\n#!tolerance = 0.05"), Export::new()), 0);
    assert_eq!(reused(text, Export::new().collider(0.2)), 0);
}

#[test]
fn textures_colliders_and_snapped_tiles_are_reused_too() {
    let scene = |x: f32| {
        let ball = Shape::sphere(1.0).position([x, 0.0, 0.0]).blend(0.3);
        Scene::new()
            .voxel(0.25)
            .occlusion(1.0)
            .tile(8.0)
            .bounds([0.0, -2.0, 0.0], [48.0, 2.0, 4.0])
            .shape(Shape::plane())
            .shape(ball)
    };
    let (folder, export) = (Folder::new(), Export::new().engine(Engine::Web).collider(0.2).textures(64));
    let bake = |x: f32, name: &str| cpu().job(&scene(x)).export(export.clone()).write_tiles(folder.path(name)).unwrap();
    bake(3.0, "kept");
    assert!(bake(4.0, "kept").reused >= 3);
    bake(4.0, "clean");
    assert_same(&folder.path("kept"), &folder.path("clean"), "");
}
