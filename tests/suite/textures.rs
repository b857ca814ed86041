//! Baked maps, read as a renderer reads them.

use dunebake::{Export, Material, Scene, Shape};
use fastrand::Rng;
use glam::{Mat3, Vec2, Vec3, Vec4};
use serde_json::Value;

use crate::support::{File, Solid, bake, bake_for, cpu, desert, rock_in_dunes, written};

/// Points all over a mesh, and what it shows there.
#[derive(Default)]
struct Samples {
    points: Vec<Vec3>,
    normals: Vec<Vec3>,
    albedos: Vec<Vec3>,
    /// Occlusion, roughness and metallic.
    finishes: Vec<Vec3>,
}

/// About one for each of these many square metres.
fn samples(file: &File, ending: &str, area: f32) -> Samples {
    let (mut all, mut rng) = (Samples::default(), Rng::with_seed(1));
    for node in file.named("nodes", ending) {
        let (mesh, primitive) = (file.mesh(node), file.primitive(node));
        let (attributes, material) = (&primitive["attributes"], file.item("materials", &primitive["material"]));
        let (normals, uvs) = (file.array::<3>(&attributes["NORMAL"]), file.array::<2>(&attributes["TEXCOORD_0"]));
        let pbr = &material["pbrMetallicRoughness"];
        let maps = [&pbr["baseColorTexture"], &pbr["metallicRoughnessTexture"], &material["normalTexture"]];
        let textured =
            attributes.get("TANGENT").map(|tangents| (file.array::<4>(tangents), maps.map(|map| file.sampler(map))));
        for triangle in mesh.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|at| at as usize)) {
            let [a, b, c] = triangle.map(|at| Vec3::from(mesh.positions[at]));
            for _ in 0..((b - a).cross(c - a).length() / 2.0 / area + rng.f32()) as usize {
                let (root, along) = (rng.f32().sqrt(), rng.f32());
                let weights = Vec3::new(1.0 - root, root * (1.0 - along), root * along);
                let mix = |value: &dyn Fn(usize) -> Vec3| {
                    Mat3::from_cols(value(triangle[0]), value(triangle[1]), value(triangle[2])) * weights
                };
                let mut normal = mix(&|at| normals[at].into()).normalize();
                if let Some((tangents, [albedo, finish, bumps])) = &textured {
                    let uv = mix(&|at| Vec2::from(uvs[at]).extend(0.0)).truncate();
                    let tangent = mix(&|at| Vec4::from(tangents[at]).truncate()).normalize();
                    let frame = Mat3::from_cols(tangent, normal.cross(tangent) * tangents[triangle[0]][3], normal);
                    normal = (frame * (bumps(uv) * 2.0 - 1.0)).normalize();
                    all.albedos.push(albedo(uv));
                    all.finishes.push(finish(uv));
                }
                all.points.push(Mat3::from_cols(a, b, c) * weights);
                all.normals.push(normal);
            }
        }
    }
    all
}

/// In degrees, from the field's normal after this many steps toward the surface.
fn mean_angle(scene: &Scene, Samples { points, normals, .. }: &Samples, steps: usize) -> f32 {
    let (field, mut points) = (cpu().field(scene).unwrap(), points.clone());
    let arrays = |points: &[Vec3]| points.iter().map(Vec3::to_array).collect::<Vec<_>>();
    for _ in 0..steps {
        let (values, ways) = (field.distances(&arrays(&points)).unwrap(), field.normals(&arrays(&points)).unwrap());
        points
            .iter_mut()
            .zip(values)
            .zip(ways)
            .for_each(|((point, value), way)| *point -= Vec3::from(way) * value * 0.5);
    }
    let truths = field.normals(&arrays(&points)).unwrap();
    let angles = truths.into_iter().zip(normals).map(|(truth, normal)| normal.angle_between(truth.into()));
    angles.sum::<f32>().to_degrees() / normals.len() as f32
}

#[test]
fn the_deserts_coarsest_level_shades_three_times_closer_to_the_field() {
    let both = [Export::new(), Export::new().textures(512)]
        .map(|it| samples(&written(&bake_for(&desert(), it)), "lod3", 10.0));
    for (steps, place) in [(24, "at the surface"), (0, "at the mesh")] {
        let [plain, textured] = both.each_ref().map(|samples| mean_angle(&desert(), samples, steps));
        println!("from the field's normal {place}: {plain:.2}° with vertex normals, and {textured:.2}° with maps");
        assert!(3.0 * textured <= plain);
    }
}

#[test]
fn maps_show_each_material_where_it_is() {
    let ball = |x, name| Shape::sphere(1.0).position([x, 0.0, 0.0]).material(name);
    let scene = Scene::new()
        .voxel(0.1)
        .material("clay", Material::plain().tint([0.8, 0.4, 0.2]).smoothness(0.1))
        .material("steel", Material::plain().tint([0.3, 0.5, 0.6]).smoothness(0.7).metallic(1.0))
        .shape(ball(-3.0, "clay"))
        .shape(ball(3.0, "steel"));
    let file = written(&bake_for(&scene, Export::new().textures(128)));
    assert!(file.primitive(&file.json["nodes"][0])["attributes"]["COLOR_0"].is_null(), "it would tint the map");
    let seen = samples(&file, "lod0", 0.01);
    assert!(seen.points.len() > 2000);
    for (at, point) in seen.points.iter().enumerate() {
        let (albedo, finish) =
            if point.x < 0.0 { ([0.8, 0.4, 0.2], [1.0, 0.9, 0.0]) } else { ([0.3, 0.5, 0.6], [1.0, 0.3, 1.0]) };
        assert!(
            seen.albedos[at].abs_diff_eq(albedo.into(), 0.01) && seen.finishes[at].abs_diff_eq(finish.into(), 0.02)
        );
        assert!(seen.normals[at].angle_between(point - Vec3::X * 3.0_f32.copysign(point.x)) < 0.06, "at {point}");
    }
}

#[test]
fn hollows_are_occluded_and_open_ground_is_not() {
    let ground = Scene::new().voxel(0.1).bounds([-4.0, -1.0, -4.0], [4.0, 3.0, 4.0]).shape(Shape::plane());
    let scene = ground.shape(Shape::sphere(1.0).position([0.0, 0.8, 0.0]));
    let seen = samples(&written(&bake_for(&scene, Export::new().textures(128))), "lod0", 0.02);
    let openness = |within: std::ops::Range<f32>| {
        let there = seen
            .points
            .iter()
            .zip(&seen.finishes)
            .filter(|(point, _)| point.y < 0.01 && within.contains(&point.length()));
        let values: Vec<f32> = there.map(|(_, finish)| finish.x).collect();
        values.iter().sum::<f32>() / values.len() as f32
    };
    assert!(openness(0.6..0.9) < 0.5 && openness(3.5..9.0) > 0.98);
}

/// Importers that make their own tangents go by the UVs.
fn assert_tangents_follow_uvs(file: &File, node: &Value) {
    let (mesh, attributes) = (file.mesh(node), &file.primitive(node)["attributes"]);
    let (uvs, tangents) = (file.array::<2>(&attributes["TEXCOORD_0"]), file.array::<4>(&attributes["TANGENT"]));
    assert!(uvs.as_flattened().iter().all(|share| (0.0..=1.0).contains(share)));
    let (normals, mut agreement) = (file.array::<3>(&attributes["NORMAL"]), Vec2::ZERO);
    for [a, b, c] in mesh.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|at| at as usize)) {
        let [first, second] = [b, c].map(|at| Vec3::from(mesh.positions[at]) - Vec3::from(mesh.positions[a]));
        let [s, t] = [b, c].map(|at| Vec2::from(uvs[at]) - Vec2::from(uvs[a]));
        let [right, down] = [first * t.y - second * s.y, second * s.x - first * t.x]
            .map(|way| (way * s.perp_dot(t)).normalize_or_zero());
        let tangent = Vec4::from(tangents[a]).truncate();
        agreement += Vec2::new(tangent.dot(right), -Vec3::from(normals[a]).cross(tangent).dot(down) * tangents[a][3]);
    }
    assert!(agreement.min_element() > 0.85 * (mesh.indices.len() / 3) as f32, "{agreement}");
}

#[test]
fn unwrapping_keeps_the_triangles_and_does_not_depend_on_threads() {
    let (plain, export) = (bake(&rock_in_dunes()), Export::new().textures(64));
    let baked = cpu().threads(3).job(&rock_in_dunes()).export(export.clone()).run().unwrap();
    assert!(baked.tiles() == cpu().threads(1).job(&rock_in_dunes()).export(export).run().unwrap().tiles());
    assert!((0..3).all(|level| Solid::level(&baked, level).corners().eq(Solid::level(&plain, level).corners())));
    let file = written(&baked);
    file.named("nodes", "lod0").into_iter().for_each(|node| assert_tangents_follow_uvs(&file, node));
}
