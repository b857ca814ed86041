//! Scatters, whose copies are small balls that are found again in the mesh.

use dunebake::{Baker, Landing, Material, Noise, Op, Scatter, Scene, Shape};
use fastrand::Rng;
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::support::{Folder, assert_mentions, assert_refused, bakers, cpu};

const HALF_SIDE: f32 = 12.0;
/// A marker's centre is this far above its foot, and its radius is `RADIUS`, both times its scale.
const LIFT: f32 = 1.0;
const RADIUS: f32 = 0.3;

fn world(ground: &[Shape]) -> Scene {
    let scene = Scene::new()
        .voxel(0.125)
        .bounds([-HALF_SIDE - 2.0, -6.0, -HALF_SIDE - 2.0], [HALF_SIDE + 2.0, 8.0, HALF_SIDE + 2.0]);
    ground.iter().cloned().fold(scene.occlusion(0.0).material("marker", Material::plain()), Scene::shape)
}

fn markers(scatter: Scatter) -> Shape {
    let marker = Shape::sphere(RADIUS).position([0.0, LIFT, 0.0]).material("marker");
    marker.scatter(scatter.region([-HALF_SIDE; 2], [HALF_SIDE; 2]))
}

/// The centre and the scale of each.
fn find(baker: &Baker, scene: &Scene) -> Vec<(Vec3, f32)> {
    let baked = baker.bake(&scene.clone().tolerance(0.004)).unwrap();
    let (mesh, materials) = (&baked.tiles()[0].levels[0], Vec::from_iter(baked.materials()));
    let marker = materials.iter().position(|&name| name == "marker").unwrap();
    let mut balls: Vec<[(Vec3, Vec3); 2]> = Vec::new();
    for (index, (&position, &normal)) in mesh.positions.iter().zip(&mesh.normals).enumerate() {
        let vertex = (Vec3::from(position), Vec3::from(normal));
        let middle = |(position, normal): (Vec3, Vec3)| position - RADIUS * normal;
        match balls.iter_mut().find(|[first, _]| middle(*first).distance(middle(vertex)) < 0.35) {
            _ if mesh.weights[index * materials.len() + marker] < 0.99 => {}
            Some([first, opposite]) if vertex.1.dot(first.1) < opposite.1.dot(first.1) => *opposite = vertex,
            Some(_) => {}
            None => balls.push([vertex; 2]),
        }
    }
    let ball = |[(a, out), (b, back)]: [(Vec3, Vec3); 2]| {
        let radius = a.distance(b) / out.distance(back);
        (a - radius * out, radius / RADIUS)
    };
    balls.into_iter().map(ball).collect()
}

#[test]
fn copies_keep_their_spacing_their_ranges_and_their_contact_with_the_ground() {
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let ground = [Shape::terrain(0.0, [Noise::new(11.0, 2.0 + rng.f32()).seed(rng.u32(..))])];
        let (spacing, sink, tilt) = (1.8 + rng.f32(), 0.3 * rng.f32(), (seed / 2 % 2) as f32);
        let (scale, slope, height) =
            ([0.8, 1.0 + 0.3 * rng.f32()], [3.0, 15.0 + 10.0 * rng.f32()], [-0.8, 0.5 + rng.f32()]);
        let scatter = if seed % 2 == 0 { Scatter::count(25) } else { Scatter::density(0.06) }.seed(rng.u32(..));
        let scatter =
            scatter.spacing(spacing).scale(scale[0], scale[1]).slope(slope[0], slope[1]).height(height[0], height[1]);
        let found = find(&cpu(), &world(&ground).shape(markers(scatter).dropped(Landing::new().sink(sink).tilt(tilt))));
        assert!(if seed % 2 == 0 { found.len() == 25 } else { found.len() > 8 }, "seed {seed}: {}", found.len());

        let field = cpu().field(&world(&ground)).unwrap();
        let foot = |&(centre, size): &(Vec3, f32)| {
            let (mut foot, mut normal) = (centre, Vec3::Y);
            for _ in 0..30 {
                foot = centre + sink * Vec3::Y - LIFT * size * if tilt > 0.0 { normal } else { Vec3::Y };
                normal = field.normals(&[foot.into()]).unwrap()[0].into();
            }
            assert!(field.distances(&[foot.into()]).unwrap()[0].abs() < 0.02, "seed {seed}: {foot} is off the ground");
            let is_in = |[low, high]: [f32; 2], value: f32, slack: f32| (low - slack..high + slack).contains(&value);
            assert!(
                is_in(scale, size, 0.01)
                    && is_in(height, foot.y, 0.02)
                    && is_in(slope, normal.y.acos().to_degrees(), 0.5)
            );
            assert!(foot.xz().abs().max_element() < HALF_SIDE + 0.02);
            foot.xz()
        };
        let feet = Vec::from_iter(found.iter().map(foot));
        assert!((0..feet.len()).all(|a| (0..a).all(|b| feet[a].distance(feet[b]) > spacing - 0.03)), "seed {seed}");
        assert!(found.iter().any(|it| it.1 < 0.9) && found.iter().any(|it| it.1 > 0.92));
    }
}

#[test]
fn a_seed_gives_the_same_places_on_every_backend_and_another_gives_others() {
    let scene = |seed| {
        world(&[Shape::terrain(0.0, [Noise::new(9.0, 1.0)])]).shape(markers(Scatter::count(12).spacing(2.0).seed(seed)))
    };
    let centres = Vec::from_iter(find(&cpu(), &scene(1)).into_iter().map(|(centre, _)| centre.into()));
    let depths = |baker: Baker, seed| baker.field(&scene(seed)).unwrap().distances(&centres).unwrap();
    assert!(
        centres.len() == 12 && bakers().flat_map(|baker| depths(baker, 1)).all(|depth| (depth + RADIUS).abs() < 0.01)
    );
    assert!(depths(cpu(), 2).into_iter().filter(|&depth| depth < 0.0).count() < 2);
}

#[test]
fn with_a_density_an_edit_moves_only_the_copies_near_it() {
    let plain = [Shape::terrain(0.0, [Noise::new(15.0, 0.5)])];
    let pit = Shape::sphere(3.0).position([6.0, 1.0, 6.0]).op(Op::Subtract).displace([Noise::new(1.0, 0.1)]);
    let scatter = markers(Scatter::density(0.12).spacing(1.8).slope(0.0, 20.0));
    let [before, after] =
        [&plain[..], &[plain[0].clone(), pit]].map(|ground| find(&cpu(), &world(ground).shape(scatter.clone())));
    assert!((60..80).contains(&before.len()) && after.len() < before.len(), "{} and {}", before.len(), after.len());
    let is_far = |(centre, _): &&(Vec3, f32)| centre.xz().distance(Vec2::splat(6.0)) > 3.2;
    assert_eq!(before.iter().filter(is_far).count(), after.iter().filter(is_far).count());
    assert!(before.iter().filter(is_far).all(|old| after.iter().any(|new| new.0.distance(old.0) < 0.005)));
}

#[test]
fn copies_keep_off_a_material_and_a_mask() {
    let road = Shape::cuboid([8.0, 1.0, 40.0]).position([0.0, -0.4, 0.0]).material("tar");
    let scatter = Scatter::count(30).spacing(1.5).avoid("Tar").mask(1, [0.0, 1.0]);
    let found = find(
        &cpu(),
        &world(&[Shape::plane(), road]).material("tar", dunebake::Material::plain()).shape(markers(scatter)),
    );
    assert!(found.len() == 30 && found.iter().all(|(centre, _)| centre.x.abs() > 3.99 && centre.z > -0.01));
}

#[test]
fn variants_are_mixed_and_turned_within_their_range() {
    let beside = |x: f32, radius| Shape::sphere(radius).position([x, LIFT, 0.0]);
    let scatter = |turn| {
        Scatter::count(16).spacing(4.0).turn([0.0, turn, 0.0], [0.0, turn + 10.0, 0.0]).region([-10.0; 2], [10.0; 2])
    };
    let [east, north] = [0.0, 90.0].map(|turn| {
        let variants = Shape::variants([beside(1.0, RADIUS), beside(1.0, 1.3 * RADIUS)]).material("marker");
        find(&cpu(), &world(&[Shape::plane()]).shape(variants.scatter(scatter(turn))))
    });
    assert!((3..14).contains(&east.iter().filter(|it| it.1 > 1.2).count()));
    // A quarter turn about Y takes +X to -Z.
    let has_turned = |from: Vec3, to: Vec3| (to - from).distance(Vec3::new(-1.08, 0.0, -0.91)) < 0.14;
    assert!(east.len() == 16 && east.iter().all(|from| north.iter().any(|to| has_turned(from.0, to.0))));
}

#[test]
fn a_scatter_that_falls_short_says_how_many_it_placed() {
    let scene = |scatter| world(&[Shape::plane()]).shape(markers(scatter));
    for scatter in [Scatter::count(500), Scatter::density(0.8)] {
        let scene = scene(scatter.spacing(5.0));
        let placed = format!("placed {} of the", find(&cpu(), &scene).len());
        assert_mentions(&cpu().field(&scene).unwrap().warnings()[0], &[&placed, "`spacing`"]);
    }
    let none = cpu().bake(&scene(Scatter::count(5).height(3.0, 4.0))).unwrap();
    assert_mentions(&none.report().warnings[0], &["placed 0 of the 5"]);
}

#[test]
fn a_file_gives_what_the_builder_does() {
    let text = "[bake]\nvoxel = 0.25\nbounds = [[-9, -3, -9], [9, 3, 9]]\n[[shape]]\ntype = 'terrain'\nnoise = { wavelength = 9, amplitude = 1 }\n\
                [[shape]]\ntype = 'variants'\nshape = [{ type = 'sphere', radius = 0.5 }, { type = 'box', size = 1 }]\n\
                drop = { sink = 0.1, tilt = true }\n[shape.scatter]\ndensity = 0.1\nspacing = 2\nscale = [1, 1.5]\n\
                turn = [0, 90]\nseed = 4\nslope = [0, 12]\nheight = [-1, 1]\navoid = ['rock']";
    let scatter = Scatter::density(0.1).spacing(2.0).scale(1.0, 1.5).turn([0.0; 3], [0.0, 90.0, 0.0]).seed(4);
    let stones =
        Shape::variants([Shape::sphere(0.5), Shape::cuboid([1.0; 3])]).dropped(Landing::new().sink(0.1).tilt(1.0));
    let built = Scene::new()
        .voxel(0.25)
        .bounds([-9.0, -3.0, -9.0], [9.0, 3.0, 9.0])
        .shape(Shape::terrain(0.0, [Noise::new(9.0, 1.0)]));
    let built = built.shape(stones.scatter(scatter.slope(0.0, 12.0).height(-1.0, 1.0).avoid("rock")));
    let read = Scene::load(Folder::new().write("scene.toml", text)).unwrap();
    assert!(cpu().bake(&read).unwrap().tiles() == cpu().bake(&built).unwrap().tiles());
}

#[test]
fn mistakes() {
    let region = "region = [[0, 0], [900, 900]]";
    let cases: [(String, &[&str]); 9] = [
        ("scatter = { count = 5 }".into(), &["line 6", "`region"]),
        (format!("scatter = {{ {region} }}"), &["line 6", "`count` or `density`"]),
        (format!("scatter = {{ density = 2, {region} }}"), &["line 6", "`scatter`", "1620000", "at most 1000000"]),
        ("scatter = { count = 5, region = [[9, 0], [0, 9]] }".into(), &["line 6", "swapped"]),
        (format!("[shape.scatter]\ncount = 5\n{region}\nscale = [2, 1]"), &["line 9", "lower end"]),
        (format!("scatter = {{ count = 5, avoid = 'rok', {region} }}"), &["line 6", "\"rock\""]),
        (format!("scatter = {{ count = 5, slope = [0, 9], {region} }}\ndrop = false"), &["line 6", "not dropped"]),
        (format!("scatter = {{ count = 5, {region} }}\ncopies = [{{}}]"), &["line 6", "only one"]),
        (format!("scatter = {{ count = 5, {region} }}\ndrop = {{ tilt = 30 }}"), &["`tilt`", "0 to 1"]),
    ];
    let start = "[[shape]]\ntype = 'plane'\n[[shape]]\ntype = 'sphere'\nradius = 1\n";
    cases.iter().for_each(|(keys, parts)| assert_refused(&format!("{start}{keys}"), parts));
}
