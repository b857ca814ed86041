//! Meshes as shapes.

use dunebake::{Export, Op, Scatter, Scene, Shape};
use fastrand::Rng;
use glam::Vec3;

use crate::support::{
    Folder, Solid, assert_bakes, assert_mentions, bake, bake_for, bakers, cpu, distances, random_point,
};

const CUBE: &str = "o cube\nv -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n\
                    f 1 4 3 2\nf 5 6 7 8\nf 1/1 2/1 6/1 5/1\nf 2//1 3//1 7//1 6//1\nf -8 -4 \\\n -1 -5 # left\nf 4 8 7 3\n";

/// With no underside.
pub fn pyramid(size: f32) -> Shape {
    let base = [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]].map(|[x, z]| [x * size, -0.5, z * size]);
    Shape::mesh((0..4).map(|side| [base[side], base[(side + 1) % 4], [0.0, 1.5 * size, 0.0]])).unwrap()
}

fn cube() -> Vec<[[f32; 3]; 3]> {
    let face = |(axis, side): (usize, f32)| {
        let [out, u, v] = [Vec3::AXES[axis] * side, Vec3::AXES[(axis + 1) % 3] * side, Vec3::AXES[(axis + 2) % 3]];
        let [a, b, c, d] = [out - u - v, out + u - v, out + u + v, out - u + v].map(Vec3::into);
        [[a, b, c], [a, c, d]]
    };
    (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]).flat_map(face).collect()
}

/// The cube, blown up into a ball with so many quads along each side, and with bumps of so many radians to its radius.
fn rock(quads: i8, radius: f32, frequency: f32) -> Vec<[[f32; 3]; 3]> {
    let quad = |[a, b, c]: [Vec3; 3], row: i8, column: i8| {
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(on, up)| {
            let way =
                (a * f32::from(quads) + (b - a) * f32::from(column + on) + (c - b) * f32::from(row + up)).normalize();
            let bump = (frequency * way.x + 1.0).sin() * (frequency * (way.y + 0.6 * way.z)).cos();
            (way * radius * (1.0 + 0.12 * bump)).into()
        });
        [[a, b, c], [a, c, d]]
    };
    let places = || (0..quads).flat_map(|row| (0..quads).map(move |column| (row, column)));
    let face = |first: [[f32; 3]; 3]| places().flat_map(move |(row, column)| quad(first.map(Vec3::from), row, column));
    cube().into_iter().step_by(2).flat_map(face).collect()
}

fn stl(triangles: &[[[f32; 3]; 3]]) -> Vec<u8> {
    let record = |corners: &[[f32; 3]; 3]| [&[0; 12], bytemuck::bytes_of(corners), &[0; 2]].concat();
    let header =
        [format!("{:80}", "solid by a CAD program").as_bytes(), &(triangles.len() as u32).to_le_bytes()].concat();
    header.into_iter().chain(triangles.iter().flat_map(record)).collect()
}

/// Many of them lie straight under the cube's edges and corners.
fn points() -> Vec<[f32; 3]> {
    let mut rng = Rng::with_seed(2);
    let anywhere = Vec::from_iter((0..300).map(|_| random_point(&mut rng, 2.5)));
    anywhere.iter().flat_map(|&point| [point, (2.0 * point).round() / 2.0]).map(Vec3::into).collect()
}

#[track_caller]
fn assert_is_cube(shape: &Shape, slack: f32) {
    let wanted = distances(&cpu(), [Shape::cuboid([2.0; 3])], &points());
    for found in bakers().map(|baker| distances(&baker, [shape.clone()], &points())) {
        for ((found, wanted), point) in found.iter().zip(&wanted).zip(points()) {
            assert!((found - wanted).abs() < slack, "{found} is not {wanted} at {point:?}");
        }
    }
}

#[test]
fn every_format_gives_the_distance_to_its_triangles() {
    let folder = Folder::new();
    let facet = |corners: &[[f32; 3]; 3]| corners.map(|[x, y, z]| format!("  VERTEX {x:e} {y} {z}\r\n")).concat();
    let text = format!("solid\r\n{}endsolid\r\n", String::from_iter(cube().iter().map(facet)));
    folder.write("cube.OBJ", format!("\u{feff}{}", CUBE.replace("v 1 1 1", "v 1,0 1,0 1,0 0.5 0.5 0.5")));
    folder.write("bytes.stl", stl(&cube()));
    folder.write("text.stl", text);
    let baked = bake(&Scene::new().voxel(0.25).lods(2).shape(Shape::cuboid([2.0; 3])));
    ["cube.glb", "my cube.gltf"].into_iter().for_each(|name| drop(baked.write(folder.path(name)).unwrap()));
    for name in ["cube.OBJ", "bytes.stl", "text.stl", "cube.glb", "my cube.gltf"] {
        assert_is_cube(&Shape::mesh_file(folder.path(name)).unwrap(), if name.contains(".gl") { 0.01 } else { 1e-5 });
    }
    let scene = Scene::load(folder.write("cube.toml", "[[shape]]\ntype = 'mesh'\nfile = 'my cube.gltf'")).unwrap();
    assert!(scene.files().contains(&folder.path("my cube.bin").as_path()));
    assert_mentions(bake(&scene.voxel(0.5)).write(folder.path("my cube.gltf")).unwrap_err(), &["it is the input"]);
}

#[test]
fn a_gltfs_nodes_place_its_triangles() {
    use base64::Engine;
    let data = base64::prelude::BASE64_STANDARD.encode(bytemuck::cast_slice::<_, u8>(&cube()));
    let json = serde_json::json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "children": [1], "scale": [-0.5, 0.5, 0.5], "translation": [3, 0, 0] }, { "mesh": 0, "scale": [2, 2, 2], "translation": [6, 0, 0] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 432 }],
        "buffers": [{ "byteLength": 432, "uri": format!("data:application/octet-stream;base64,{data}") }],
    });
    assert_is_cube(&Shape::mesh_file(Folder::new().write("it.gltf", json.to_string())).unwrap(), 1e-5);
}

#[test]
fn holes_and_flipped_or_doubled_triangles_are_mended_and_overlapping_parts_are_one_solid() {
    let flipped = |&[a, b, c]: &[[f32; 3]; 3]| [a, c, b];
    let all = cube();
    for triangles in [
        all[2..].to_vec(),
        all[1..].to_vec(),
        [&all[1..], &[flipped(&all[0])]].concat(),
        all.iter().map(flipped).collect(),
        all.iter().flat_map(|front| [*front, flipped(front)]).collect(),
        [&all[..], &all[..]].concat(),
    ] {
        assert_is_cube(&Shape::mesh(triangles).unwrap(), 1e-5);
    }
    let mirrored = all.iter().map(|corners| corners.map(|[x, y, z]| [5.0 - x, y, z]));
    let pair = Shape::mesh(all.iter().copied().chain(mirrored)).unwrap();
    assert!(distances(&cpu(), [pair], &[[0.0; 3], [5.0, 0.0, 0.0]]).iter().all(|value| (value + 1.0).abs() < 1e-5));
    let moved = all.iter().map(|corners| corners.map(|[x, y, z]| [x + 0.7, y + 0.6, z + 0.8]));
    assert_bakes(&Scene::new().voxel(0.2).shape(Shape::mesh(all.iter().copied().chain(moved)).unwrap()), 2);
}

#[test]
fn faces_within_other_parts_do_not_count_for_the_distance() {
    let part = |scale: [f32; 3], offset: [f32; 3]| {
        cube()
            .into_iter()
            .map(move |it| it.map(|corner| (Vec3::from(corner) * Vec3::from(scale) + Vec3::from(offset)).into()))
    };
    let halves = || [-0.3, 0.3].into_iter().flat_map(|x| part([0.7, 1.0, 1.0], [x, 0.0, 0.0]));
    assert_is_cube(&Shape::mesh(halves().chain(rock(3, 0.6, 9.0))).unwrap(), 1e-5);

    // A bar through the cube keeps its ends, and the cube loses the squares where that enters it.
    let pierced = Shape::mesh(cube().into_iter().chain(part([3.0, 0.3, 0.4], [0.0; 3]))).unwrap();
    for baker in bakers() {
        let found =
            distances(&baker, [pierced.clone()], &[[0.0; 3], [0.6, 0.0, 0.0], [2.0, 0.0, 0.0], [1.1, 0.7, 0.0]]);
        assert!(
            found.iter().zip([-1.0, -0.5, -0.3, 0.1]).all(|(found, wanted)| (found - wanted).abs() < 1e-5),
            "{found:?}"
        );
    }
}

#[test]
fn a_two_sided_obj_gives_its_solid() {
    let backs = "f 2 3 4 1\nf 8 7 6 5\nf 5 6 2 1\nf 6 7 3 2\nf 4 8 5 1\nf 3 7 8 4\n";
    assert_is_cube(&Shape::mesh_file(Folder::new().write("it.obj", [CUBE, backs].concat())).unwrap(), 1e-5);
}

#[test]
fn a_faceted_prop_is_shaded_with_the_normals_of_its_own_facets() {
    let triangles = rock(4, 1.7, 9.0);
    let baked = bake(&Scene::new().voxel(0.125).shape(Shape::mesh(triangles.clone()).unwrap()));
    let shares = || (0..16_u8).flat_map(|u| (0..16 - u).map(move |v| [u, v].map(|it| (f32::from(it) + 0.3) / 16.0)));
    let mixed = |[a, b, c]: [Vec3; 3], [u, v]: [f32; 2]| a + (b - a) * u + (c - a) * v;
    let area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a);
    let facets = triangles.iter().map(|corners| corners.map(Vec3::from));
    let facets =
        Vec::from_iter(facets.map(|it| (area(it).normalize(), Vec::from_iter(shares().map(|at| mixed(it, at))))));

    let (mesh, mut wrong, mut all) = (&baked.tiles()[0].levels[0], 0.0, 0.0);
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let [corners, normals] = [&mesh.positions, &mesh.normals].map(|of| triangle.map(|at| of[at as usize].into()));
        for (point, normal) in shares().map(|at| (mixed(corners, at), mixed(normals, at).normalize())) {
            let mut alike = facets.iter().filter(|facet| facet.0.dot(normal) > 10_f32.to_radians().cos());
            let is_right = alike.any(|facet| facet.1.iter().any(|other| other.distance(point) < 0.25));
            wrong += f32::from(!is_right) * area(corners).length();
            all += area(corners).length();
        }
    }
    assert!(wrong < 0.002 * all, "{} of the area has a normal that no facet nearby has", wrong / all);
}

#[test]
fn a_dense_prop_bakes_within_its_tolerance_of_the_triangles() {
    let prop = Shape::mesh(rock(24, 0.8, 4.0)).unwrap();
    let ground = Scene::new().voxel(0.25).bounds([-4.0, -2.0, -3.0], [4.0, 3.0, 3.0]).shape(Shape::plane());
    let pit = prop.clone().position([-2.0, 0.0, 0.0]).op(Op::Subtract).blend(0.3);
    let scene = ground.shape(pit).shape(prop.position([1.5, 0.3, 0.0]).scale([2.0, 1.0, 1.5]).blend(0.5));
    assert_bakes(&scene, 1);
    let baked = bake(&scene);
    let vertices = Vec::from_iter(Solid::level(&baked, 0).corners().flatten().map(|it| it.as_vec3().into()));
    let furthest =
        cpu().field(&scene).unwrap().distances(&vertices).unwrap().into_iter().map(f32::abs).fold(0.0, f32::max);
    assert!(furthest < baked.report().levels[0].tolerance / 16.0, "a vertex is {furthest} off");
}

#[test]
fn a_prop_with_its_hole_in_view_bakes_clean_and_blends_cuts_and_scatters() {
    let alone = Scene::new().voxel(0.1).shape(pyramid(1.0).rotation([130.0, 20.0, 0.0]));
    assert_bakes(&alone, 2);
    assert_eq!(bake(&alone).report().warnings, []);
    let ground = Scene::new().voxel(0.2).bounds([-6.0, -3.0, -6.0], [6.0, 3.0, 6.0]).shape(Shape::plane());
    let pit = pyramid(1.5).rotation([180.0, 0.0, 0.0]).op(Op::Subtract).blend(0.2);
    let scatter = Scatter::count(4).spacing(3.0).region([-4.5, -4.5], [4.5, -3.0]);
    assert_bakes(&ground.shape(pit).shape(pyramid(0.8).blend(0.3).scatter(scatter)), 1);
}

#[test]
fn a_damaged_mesh_is_an_error_that_names_the_file() {
    let folder = Folder::new();
    let read = |name: &str, bytes: &[u8]| Shape::mesh_file(folder.write(name, bytes));
    let baked =
        bake_for(&Scene::new().voxel(0.5).shape(Shape::sphere(1.0)), Export::new().engine(dunebake::Engine::Web));
    baked.write_glb(folder.path("web.glb")).unwrap();
    let many = [&[0; 80][..], &10_000_001_u32.to_le_bytes()].concat();
    for (name, bytes, cause) in [
        ("a.obj", &b"v 0 0 0\nv 1 0"[..], ".obj:2"),
        ("b.obj", b"v 0 0 0\nf 1 2 3", ".obj:2"),
        ("c.obj", b"v 0 0 0", "no triangles"),
        ("d.obj", b"v nan 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "not within"),
        ("e.stl", &stl(&cube())[..300], "ends before"),
        ("f.stl", &many, "at most 10000000"),
        ("g.glb", &folder.read("web.glb"), "without compression"),
        ("h.fbx", b"", ".obj, .stl"),
    ] {
        assert_mentions(read(name, bytes).unwrap_err(), &[name, cause]);
    }
    bake(&Scene::new().voxel(0.5).shape(Shape::sphere(1.0))).write_glb(folder.path("good.glb")).unwrap();
    let (good, mut rng) = (folder.read("good.glb"), Rng::with_seed(9));
    let is_refused = |_: &u32| {
        let mut damaged = good.clone();
        damaged[rng.usize(..1500)] = rng.u8(b'0'..=b'9');
        read("damaged.glb", &damaged).is_err()
    };
    assert!((0..400).filter(is_refused).count() > 40);
}
