//! 3D Tiles: any cut through the tree is sound, and the tree is the same however it was come by.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use dunebake::{Edges, Engine, Export, Mesh, Noise, Op, Scene, Shape, Tree};
use fastrand::Rng;
use glam::{DVec3, Vec3};
use serde_json::Value;

use crate::command::{command, run};
use crate::incremental::assert_same;
use crate::seams::{BOUNDS, random_shape};
use crate::support::{File, Folder, Solid, assert_mentions, cpu, random_point};

/// Eight by four tiles.
const WORLD: &str = "[bake]\nvoxel = 0.25\ntile = 8\nlods = 3\nocclusion = 0.5\nbounds = [[-32, -4, -16], [32, 4, 16]]\n\
                     [[shape]]\ntype = 'terrain'\nnoise = [{ wavelength = 9, amplitude = 1 }]\n\
                     [[shape]]\ntype = 'box'\nsize = 2\nposition = [-30, 0, -14]\nmaterial = 'rock'\n";
const BAKE: &str = "bake world.toml --backend cpu --3d-tiles";

struct Node {
    mesh: Mesh,
    file: File,
    json: Value,
    children: Vec<Node>,
}

impl Node {
    fn root(set: &Path) -> Self {
        let tileset: Value = serde_json::from_slice(&fs::read(set.join("tileset.json")).unwrap()).unwrap();
        assert_eq!((&tileset["asset"]["version"], &tileset["root"]["refine"]), (&"1.1".into(), &"REPLACE".into()));
        tileset["extras"]
            .as_object()
            .unwrap()
            .values()
            .for_each(|name| assert!(set.join(name.as_str().unwrap()).is_file()));
        Self::read(set, &tileset["root"])
    }

    fn read(set: &Path, json: &Value) -> Self {
        let file = File::read(&set.join(json["content"]["uri"].as_str().unwrap()));
        let children = json["children"].as_array().into_iter().flatten().map(|child| Self::read(set, child)).collect();
        Self { mesh: file.mesh(&file.json["nodes"][0]), file, json: json.clone(), children }
    }

    fn all(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.children.iter().flat_map(Self::all)).collect()
    }

    fn error(&self) -> f64 {
        self.json["geometricError"].as_f64().unwrap()
    }

    fn cut(&self, refines: &mut impl FnMut() -> bool) -> Vec<&Mesh> {
        if self.children.is_empty() || !refines() {
            return vec![&self.mesh];
        }
        self.children.iter().flat_map(|child| child.cut(refines)).collect()
    }

    /// What clients rely on.
    fn check(&self) {
        let numbers: [f64; 12] = serde_json::from_value(self.json["boundingVolume"]["box"].clone()).unwrap();
        let (centre, half) = (DVec3::from_slice(&numbers), DVec3::new(numbers[3], numbers[7], numbers[11]));
        for &[x, y, z] in self.all().iter().flat_map(|node| &node.mesh.positions) {
            assert!(
                (Vec3::new(x, -z, y).as_dvec3() - centre).abs().cmple(half).all(),
                "{x} {y} {z} is outside its box"
            );
        }
        assert!(self.error() as f32 >= self.file.json["nodes"][0]["extras"]["error"].as_f64().unwrap() as f32);
        assert_eq!(self.file.named("nodes", "_collider").len(), usize::from(self.children.is_empty()));
        assert!(self.children.iter().all(|child| child.error() < self.error()));
        self.children.iter().for_each(Self::check);
    }
}

fn grown(scene: &Scene) -> (Node, dunebake::Report) {
    let folder = Folder::new();
    let report = cpu().job(scene).tree(Tree::new()).write_tiles(folder.path("set")).unwrap();
    (Node::root(&folder.path("set")), report)
}

fn world() -> Folder {
    let folder = Folder::new();
    folder.write("world.toml", WORLD);
    folder
}

fn bake(folder: &Folder, flags: &str) -> String {
    run(folder, &format!("{BAKE} {flags}"), 0)
}

#[track_caller]
fn assert_is_clean(folder: &Folder, set: &str) {
    let _ = fs::remove_dir_all(folder.path("clean"));
    bake(folder, "-o clean/");
    assert_same(&folder.path(set), &folder.path("clean"), set);
}

fn names(folder: &Path) -> BTreeSet<String> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

/// `SCENES=500` tries more.
#[test]
fn random_cuts_through_random_trees_are_sound() {
    for seed in 0..std::env::var("SCENES").map_or(16, |count| count.parse().unwrap()) {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed);
        let (edges, walls) = if rng.bool() { (Edges::Open, Some(BOUNDS)) } else { (Edges::Capped, None) };
        let (tolerance, side) = (0.01 + 0.04 * rng.f32(), 0.6 + 0.6 * rng.f32());
        let scene = Scene::new().voxel(0.125).tolerance(tolerance).edges(edges).bounds(BOUNDS[0], BOUNDS[1]);
        let scene = if rng.bool() { scene.tile(side) } else { scene.tile_boxes((random_point(rng, 0.3) + 1.1).into()) };
        let scene = (0..3).fold(scene.shape(Shape::plane()), |scene, _| scene.shape(random_shape(rng)));
        let (root, report) = grown(&scene.shape(Shape::sphere(0.3).position([1.5, 1.5, 0.1])));
        root.check();
        assert!(
            report.levels.len() > 2 && report.levels.iter().all(|it| it.error <= it.tolerance || it.unresolved > 0)
        );
        for share in [0.0, 0.5, 0.7, 0.7, 0.9, 1.0] {
            let solid = Solid::weld(root.cut(&mut || rng.f32() < share).into_iter());
            solid.check(walls);
            assert!(solid.least_height() >= f64::from(tolerance) / 100.0);
        }
    }
}

#[test]
fn a_parents_error_holds_both_ways_also_for_what_its_children_have_lost() {
    let stones = Shape::cone(0.4, 1.0).scatter(dunebake::Scatter::count(40).spacing(2.5).scale(0.5, 1.6));
    let ground = Shape::terrain(0.0, [Noise::new(12.0, 0.8)]);
    let cave = Shape::capsule(1.5, 14.0).rotation([90.0, 0.0, 0.0]).position([0.0, -3.0, 0.0]).op(Op::Subtract);
    let scene = Scene::new().voxel(0.125).tile(2.0).bounds([-16.0, -6.0, -16.0], [16.0, 4.0, 16.0]);
    let scene = scene.shape(ground).shape(cave).shape(stones);
    let ((root, report), field) = (grown(&scene), cpu().field(&scene).unwrap());
    let tolerances = Vec::from_iter(report.levels.iter().map(|level| level.tolerance));
    assert_eq!(tolerances, [0.03125, 0.0625, 0.125, 0.25, 0.5]);
    assert!(report.levels.is_sorted_by(|fine, coarse| fine.triangles > coarse.triangles), "{:?}", report.levels);

    for parent in root.all().into_iter().filter(|node| node.error() > 0.1) {
        let (solid, stated) = (
            Solid::weld([&parent.mesh].into_iter()),
            parent.file.json["nodes"][0]["extras"]["error"].as_f64().unwrap(),
        );
        let leaves = Solid::weld(parent.cut(&mut || true).into_iter());
        let lost = leaves.points.iter().map(|&point| solid.distance_to(point)).fold(0.0, f64::max);
        let values = field.distances(&Vec::from_iter(solid.samples().map(|point| point.as_vec3().into()))).unwrap();
        // The field's slope is under 1.1.
        let off = f64::from(values.into_iter().map(f32::abs).fold(0.0, f32::max)) / 1.1;
        // The top 39 mm of a cone are thinner than a quarter voxel, so they may go without counting.
        let is_stated = lost <= stated + 0.039 && off <= 1.25 * stated + 0.002;
        assert!(is_stated && lost.max(off) <= 1.1 * parent.error(), "{lost} {off} {stated}");
    }
}

#[test]
fn parents_that_are_too_wide_for_16_bits_still_meet_their_neighbours() {
    let bounds = [[-32.0, -2.0, 0.0], [32.0, 2.0, 1.0]];
    let scene = Scene::new().voxel(0.25).tolerance(0.004).tile(8.0).bounds(bounds[0], bounds[1]);
    let ((root, _), rng) = (grown(&scene.shape(Shape::terrain(0.0, [Noise::new(9.0, 0.5)]))), &mut Rng::with_seed(1));
    assert!(root.children[0].file.json["bufferViews"].to_string().contains("EXPONENTIAL"));
    root.check();
    (0..8).for_each(|_| _ = Solid::weld(root.cut(&mut || rng.u8(..3) > 0).into_iter()).check(Some(bounds)));
}

#[test]
fn far_pebbles_are_dropped() {
    let pebbles = Shape::sphere(0.08).position([-3.3, 1.0, 0.3]).repeat(8, [1.0, 0.0, 0.0], 0.0);
    let scene = Scene::new().voxel(0.1).tolerance(0.025).tile(0.5).bounds([-4.0, -1.0, 0.0], [4.0, 2.0, 1.0]);
    let (root, _) = grown(&scene.shape(Shape::plane()).shape(pebbles));
    let has_pebbles = |meshes: Vec<&Mesh>| meshes.iter().flat_map(|mesh| &mesh.positions).any(|point| point[1] > 0.5);
    assert!(has_pebbles(root.cut(&mut || true)) && !has_pebbles(root.cut(&mut || false)));
}

#[test]
fn an_edit_rebakes_its_leaves_and_their_ancestors_alone() {
    let folder = world();
    assert_mentions(bake(&folder, "-o set/"), &["32 tiles", "level 3"]);
    let before = names(&folder.path("set/tree"));
    folder.write("set/tree/mine.0123456789abcdef.glb", "mine");
    folder.write("world.toml", WORLD.replace("-30, 0", "-30, 0.3"));
    assert_mentions(bake(&folder, "-o set/"), &["31 unchanged"]);
    fs::remove_file(folder.path("set/tree/mine.0123456789abcdef.glb")).unwrap();
    let after = names(&folder.path("set/tree"));
    let stems = Vec::from_iter(after.difference(&before).map(|name| name.split('.').next().unwrap()));
    assert_eq!(stems, ["depth1_0_0_0", "depth2_0_0_0", "depth3_0_0_0", "tile_-4_0_-2"]);
    assert_is_clean(&folder, "set");

    let parent = after.iter().find(|name| name.starts_with("depth1_2")).unwrap();
    folder.write(&format!("set/tree/{parent}"), "damaged");
    bake(&folder, "-o set/");
    assert_is_clean(&folder, "set");
}

#[test]
fn a_client_finds_one_whole_bake_whenever_the_next_is_killed() {
    let (folder, mut rng, start) = (world(), Rng::with_seed(1), Instant::now());
    bake(&folder, "-o set/");
    let (whole, mut stale) = (start.elapsed(), 0);
    for round in 1..=4 {
        let old = folder.read("set/tileset.json");
        folder.write("world.toml", WORLD.replace("amplitude = 1", &format!("amplitude = 1, seed = {round}")));
        for _ in 0..4 {
            let mut child = command(&folder, &format!("{BAKE} -o set/")).stderr(Stdio::null()).spawn().unwrap();
            thread::sleep(whole.mul_f32(0.6 * rng.f32()));
            child.kill().unwrap();
            child.wait().unwrap();
            let root = Node::root(&folder.path("set"));
            Solid::weld(root.cut(&mut || rng.u8(..5) > 0).into_iter())
                .check(Some([[-32.0, -4.0, -16.0], [32.0, 4.0, 16.0]]));
            stale += usize::from(folder.read("set/tileset.json") == old);
        }
        bake(&folder, "-o set/");
        assert_is_clean(&folder, "set");
    }
    assert!(stale > 0, "no kill came in time");
}

#[test]
fn shards_make_their_own_parents_and_merge_makes_the_top() {
    let folder = world();
    (1..=2).for_each(|shard| {
        drop(bake(&folder, &format!("-o shards/{shard}/ --shard {shard}/2 --latitude -24.7 --longitude 15.3")))
    });
    assert!(names(&folder.path("shards/1/tree")).iter().any(|name| name.starts_with("depth1")));
    assert!(!folder.path("shards/1/tileset.json").exists());
    let refusal = dunebake::merge([folder.path("shards/1"), folder.path("shards/2")], folder.path("set")).unwrap_err();
    assert_mentions(refusal, &["needs the scene"]);

    fs::rename(folder.path("world.toml"), folder.path("moved.toml")).unwrap();
    folder.write("world.toml", WORLD.replace("size = 2", "size = 3"));
    assert_mentions(run(&folder, "merge shards/1 shards/2 -o set/", 1), &["have changed"]);
    assert!(!folder.path("set").exists());
    run(&folder, "merge shards/1 shards/2 -o set/ --scene moved.toml", 0);
    run(&folder, "bake moved.toml --backend cpu --3d-tiles --latitude -24.7 --longitude 15.3 -o clean/", 0);
    assert_same(&folder.path("set"), &folder.path("clean"), "merged");
    assert!(Node::root(&folder.path("set")).json["transform"][14].as_f64().is_some_and(|south| south < -2.6e6));
}

#[test]
fn what_cannot_be_a_tree_is_refused_before_anything_is_written() {
    let folder = world();
    for (flags, cause) in [
        ("-o one.glb", "into a folder"),
        ("-o set/ --engine godot", "leave the engine out"),
        ("-o set/ --textures", "leave the textures out"),
        ("-o set/ --latitude 91 --longitude 0", "within ±90°"),
    ] {
        assert_mentions(run(&folder, &format!("{BAKE} {flags}"), 1), &[cause]);
    }
    assert_eq!(folder.names(), ["world.toml"]);
    folder.write("set/tileset.json", r#"{"asset":{"version":"1.1"}}"#);
    assert_mentions(run(&folder, &format!("{BAKE} -o set/"), 1), &["tileset.json", "left it alone"]);
    assert_eq!(names(&folder.path("set")).len(), 1);

    let ball = |x: f32| {
        Scene::new()
            .voxel(0.1)
            .tolerance(0.01)
            .export(Export::new().engine(Engine::Godot))
            .shape(Shape::sphere(1.0).position([x, 0.0, 0.0]))
    };
    let grow = |x: f32| cpu().job(&ball(x)).tree(Tree::new()).write_tiles(folder.path("far"));
    assert_mentions(grow(8200.0).unwrap_err(), &["within 8184 m"]);
    assert_eq!(grow(8180.0).unwrap().engine, Engine::Web);
}
