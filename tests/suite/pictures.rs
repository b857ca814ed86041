//! What the preview draws, held against geometry and against the bake.

use dunebake::preview::{Options, Picture, Renderer, Shading, View};
use dunebake::{Engine, Export, Map, Material, Noise, Op, Scene, Shape};
use glam::Vec3;

use crate::support::{Folder, assert_mentions, bake_for, dunes, gpu, sixteen_materials};

const SIZE: [u32; 2] = [200, 150];

/// Of one scene's field and another's bake. `None` where the test has to be skipped.
fn renderer(field: &Scene, mesh: &Scene) -> Option<Renderer> {
    gpu().map(|_| Renderer::new(field).unwrap().mesh(&bake_for(mesh, Export::new().engine(Engine::Godot))).unwrap())
}

fn draw(renderer: &Renderer, view: View, change: impl FnOnce(&mut Options)) -> Picture {
    let mut options = Options::default();
    options.view = view;
    change(&mut options);
    renderer.render(&options, SIZE).unwrap()
}

fn pixel(picture: &Picture, x: u32, y: u32) -> [u8; 3] {
    picture.pixels[(y * picture.size[0] + x) as usize]
}

fn are_alike(a: [u8; 3], b: [u8; 3], within: u8) -> bool {
    a.into_iter().zip(b).all(|(a, b)| a.abs_diff(b) <= within)
}

/// The share of pixels that plainly differ.
fn unlike(a: &Picture, b: &Picture) -> f32 {
    a.pixels.iter().zip(&b.pixels).filter(|(a, b)| !are_alike(**a, **b, 24)).count() as f32 / a.pixels.len() as f32
}

fn ball(radius: f32) -> Scene {
    Scene::new().voxel(0.05).tolerance(0.004).shape(Shape::sphere(radius))
}

/// Three metres from top to bottom, so a metre is 50 pixels.
fn from_the_front(options: &mut Options) {
    (options.eye, options.target) = (Some([0.0, 0.0, 1.5]), Some([0.0; 3]));
    (options.fov, options.orthographic) = (90.0, true);
}

#[test]
fn the_raymarch_and_level_0_agree_within_the_tolerance() {
    let spheres = (0..300).map(|n| n as f32).map(|n| [(0.11 * n).sin() * 3.0, n / 100.0, (0.07 * n).cos() * 3.0, 0.6]);
    let carved = Shape::cuboid([2.0, 2.0, 9.0]).rotation([0.0, 20.0, 0.0]).op(Op::Subtract).blend(0.3);
    let heap = Scene::new().voxel(0.1).shape(Shape::metaballs(spheres)).shape(carved);
    for (scene, tolerance) in [(dunes(), 0.03), (heap, 0.01)] {
        let scene = scene.tolerance(tolerance);
        let Some(renderer) = renderer(&scene, &scene) else { return };
        for is_orthographic in [false, true] {
            let [field, mesh] =
                [View::Raymarch, View::Mesh].map(|view| draw(&renderer, view, |it| it.orthographic = is_orthographic));
            let difference = mesh.difference.unwrap();
            assert!(difference.largest <= tolerance && difference.coverage < 0.003, "{difference}");
            assert!(difference.mean > tolerance / 20.0 && difference.mean < tolerance / 2.0, "{difference}");
            assert!(unlike(&field, &mesh) < 0.02 && field.warnings.is_empty(), "{}", unlike(&field, &mesh));
        }
    }
}

#[test]
fn the_mesh_has_the_look_of_its_export_and_no_more() {
    let Some(_) = gpu() else { return };
    let checks: Vec<u8> = (0..64).flat_map(|at| [40 + 200 * ((at / 4 + at / 32) % 2); 3]).collect();
    let image = crate::images::png([8, 8], png::ColorType::Rgb, png::BitDepth::Eight, &checks);
    let tiles = Material::plain().tiling(4.0).map_file(Map::Albedo, Folder::new().write("map", image)).unwrap();
    let scene = sixteen_materials(Some("m0")).material("m7", tiles).material("m8", Material::rock().tiling(30.0));
    let close = |it: &mut Options| (it.eye, it.target, it.fov) = (Some([11.2, 0.3, 3.0]), Some([11.2, 0.0, 0.0]), 25.0);
    let mut renderer = Some(Renderer::new(&scene).unwrap());
    let field = draw(renderer.as_ref().unwrap(), View::Raymarch, close);
    let exports =
        [Export::new().engine(Engine::Unity), Export::new().engine(Engine::Web), Export::new().textures(1024)];
    let mut away = |export: Export| {
        let loaded = renderer.take().unwrap().mesh(&bake_for(&scene, export)).unwrap();
        let renderer = renderer.insert(loaded);
        let mesh = draw(renderer, View::Mesh, close);
        let channels = mesh.pixels.as_flattened().iter().zip(field.pixels.as_flattened());
        channels.map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / (3 * field.pixels.len()) as f32
    };
    let ([unity, web, textured], plain) = (exports.map(&mut away), away(Export::new()));
    assert!(
        unity.max(web) < textured && textured < 0.7 * plain && unity.max(web) < 0.4 * plain,
        "{unity} {web} {textured} {plain}"
    );
}

#[test]
fn a_coarse_bake_lights_up_in_the_diff() {
    let scene = dunes().tolerance(0.03);
    let hot = |mesh: &Scene| {
        let picture = draw(&renderer(&scene, mesh)?, View::Diff, |_| {});
        // The legend lies lower down.
        let above_legend = &picture.pixels[..(SIZE[0] * SIZE[1] / 2) as usize];
        Some((above_legend.iter().filter(|&&[red, green, _]| red > 200 && green > 150).count(), picture.difference?))
    };
    let (Some(fine), Some(coarse)) = (hot(&scene), hot(&scene.clone().voxel(1.0).tolerance(0.5))) else { return };
    assert!(fine.0 == 0 && coarse.0 > 1500 && coarse.1.largest > 0.2, "{fine:?} {coarse:?}");
}

#[test]
fn the_difference_between_two_spheres_is_that_of_their_radii() {
    let Some(renderer) = renderer(&ball(1.0), &ball(0.8)) else { return };
    let difference = draw(&renderer, View::Diff, from_the_front).difference.unwrap();
    let ring = std::f32::consts::PI * (50.0_f32.powi(2) - 40.0_f32.powi(2)) / (SIZE[0] * SIZE[1]) as f32;
    assert!((difference.largest - 0.2).abs() < 0.005 && (difference.mean - 0.2).abs() < 0.005, "{difference}");
    assert!((difference.coverage / ring - 1.0).abs() < 0.03, "{difference} against {ring}");
}

#[test]
fn a_lost_piece_counts_even_before_ground_that_was_kept() {
    let wall = Scene::new().voxel(0.1).shape(Shape::cuboid([5.0, 4.0, 0.5]).position([0.0, 0.0, -3.0]));
    let Some(renderer) = renderer(&wall.clone().shape(Shape::cuboid([1.0; 3])), &wall) else { return };
    let difference = draw(&renderer, View::Diff, from_the_front).difference.unwrap();
    assert!((difference.coverage - 2500.0 / 30_000.0).abs() < 0.002 && difference.largest < 0.025, "{difference}");
}

#[test]
fn split_and_hybrid_take_each_pixel_from_the_right_side() {
    let Some(renderer) = renderer(&ball(1.0), &ball(1.2)) else { return };
    let look = |view, handover| {
        draw(&renderer, view, |options| {
            from_the_front(options);
            (options.shading, options.handover) = (Shading::Normals, handover);
        })
    };
    let [field, mesh, split] = [View::Raymarch, View::Mesh, View::Split].map(|view| look(view, None));
    let hybrid = look(View::Hybrid, Some(0.8));
    // The field is within 0.8 m of the eye up to 36 pixels from the middle.
    for (picture, x, side) in
        [(&split, 70, &field), (&split, 130, &mesh), (&hybrid, 130, &field), (&hybrid, 146, &mesh)]
    {
        assert!(!are_alike(pixel(&field, x, 75), pixel(&mesh, x, 75), 6));
        assert_eq!(pixel(picture, x, 75), pixel(side, x, 75), "at {x}");
    }
}

#[test]
fn normals_and_lights_have_their_colours() {
    let Some(renderer) = renderer(&ball(1.0), &ball(1.0)) else { return };
    let lights = [
        (Vec3::X, [255, 0, 0]),
        (Vec3::NEG_X, [255, 128, 178]),
        (Vec3::Y, [0, 204, 0]),
        (Vec3::Z, [0, 0, 153]),
        (Vec3::NEG_Z, [115, 191, 255]),
    ];
    for (side, light) in lights {
        let normal = (127.5 + 127.5 * side).to_array().map(|channel| channel as u8);
        for (view, shading, colour) in
            [(View::Raymarch, Shading::Lights, light), (View::Mesh, Shading::Normals, normal)]
        {
            let picture = draw(&renderer, view, |it| (it.eye, it.shading) = (Some((3.0 * side).into()), shading));
            assert!(are_alike(pixel(&picture, 100, 75), colour, 6), "{side}: {:?}", pixel(&picture, 100, 75));
        }
    }
}

#[test]
fn contours_lie_at_whole_multiples_of_their_spacing() {
    let Some(renderer) = renderer(&ball(1.0), &ball(1.0)) else { return };
    let plain = draw(&renderer, View::Raymarch, from_the_front);
    let lined = draw(&renderer, View::Raymarch, |options| {
        from_the_front(options);
        options.contours = Some(0.4);
    });
    let rows: Vec<u32> = (0..150).filter(|&y| !are_alike(pixel(&plain, 90, y), pixel(&lined, 90, y), 8)).collect();
    assert_eq!(rows, [34, 35, 54, 55, 74, 75, 94, 95, 114, 115]);
}

#[test]
fn levels_are_forced_or_chosen_by_their_error_on_screen() {
    let Some(renderer) = renderer(&dunes(), &dunes()) else { return };
    let forced = [0, 1, 2].map(|level| draw(&renderer, View::Mesh, |it| it.level = level));
    assert!(forced.each_ref().map(|picture| picture.difference.unwrap().mean).is_sorted_by(|a, b| 1.5 * a < *b));
    let chosen = [0.01, 1000.0].map(|pixels| draw(&renderer, View::Mesh, |it| it.screen_error = Some(pixels)));
    assert!(chosen[0].pixels == forced[0].pixels && chosen[1].pixels == forced[2].pixels);

    let with_overlays = |view| {
        let overlays: [fn(&mut Options); 3] =
            [|it| it.wireframe = true, |it| it.tile_borders = true, |it| it.level_colours = true];
        overlays.map(|overlay| unlike(&draw(&renderer, view, overlay), &draw(&renderer, view, |_| {})))
    };
    assert!(with_overlays(View::Mesh).iter().all(|&share| share > 0.01) && with_overlays(View::Raymarch) == [0.0; 3]);
}

#[test]
fn steep_fields_have_no_holes_with_a_bound_or_without() {
    let spikes = Shape::terrain(0.0, [Noise::new(2.0, 6.0)]);
    let wave = Shape::wgsl("fn sdf(p: vec3f) -> f32 { return 40.0 * (p.y - 2.0 * sin(3.0 * p.x)); }", None);
    for shape in [spikes, wave] {
        let scene = Scene::new().voxel(0.06).bounds([-3.0, -5.0, -3.0], [3.0, 5.0, 3.0]).shape(shape);
        let Some(renderer) = renderer(&scene, &scene) else { return };
        let picture = draw(&renderer, View::Diff, |_| {});
        assert!(
            picture.difference.unwrap().coverage < 0.004 && picture.warnings.is_empty(),
            "{:?}",
            picture.difference
        );
    }
}

#[test]
fn ray_settings_take_effect() {
    let Some(renderer) = renderer(&dunes(), &dunes()) else { return };
    let march = |change: fn(&mut Options)| draw(&renderer, View::Raymarch, change);
    let (full, half) = (march(|_| {}), march(|it| it.half_resolution = true));
    assert!(half.pixels != full.pixels && unlike(&half, &full) < 0.005, "{}", unlike(&half, &full));
    assert!(unlike(&march(|it| it.distance = Some(1.0)), &full) > 0.2);
    assert_mentions(&march(|it| it.steps = 3).warnings[0], &["ran out of steps"]);

    let heat = |picture: Picture| picture.pixels.iter().map(|&[red, ..]| u32::from(red)).sum::<u32>();
    let [fine, coarse] = [0.05, 5.0]
        .map(|epsilon| draw(&renderer, View::Raymarch, |it| (it.shading, it.epsilon) = (Shading::Steps, epsilon)));
    assert!(heat(fine) > heat(coarse));
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    let Some(renderer) = renderer(&ball(1.0), &ball(1.0)) else { return };
    let refusal = |size, change: fn(&mut Options)| {
        let mut options = Options::default();
        change(&mut options);
        renderer.render(&options, size).unwrap_err()
    };
    assert_mentions(refusal([0, 9], |_| {}), &["sides"]);
    assert_mentions(refusal([9, u32::MAX], |_| {}), &["sides"]);
    assert_mentions(refusal(SIZE, |it| it.level = 1), &["no level 1"]);
    assert_mentions(refusal(SIZE, |it| it.epsilon = f32::NAN), &["epsilon"]);
    assert_mentions(refusal(SIZE, |it| it.eye = Some([f32::INFINITY; 3])), &["eye"]);
    assert_mentions(refusal(SIZE, |it| (it.eye, it.target) = (Some([1.0; 3]), Some([1.0; 3]))), &["differ"]);

    let root = Shape::wgsl("fn sdf(p: vec3f) -> f32 { return p.y - sqrt(p.x); }", None).name("root");
    let renderer = Renderer::new(&Scene::new().bounds([-1.0; 3], [1.0; 3]).shape(root)).unwrap();
    let mut options = Options::default();
    assert_mentions(renderer.render(&options, SIZE).unwrap_err(), &["mesh"]);
    options.view = View::Raymarch;
    assert_mentions(renderer.render(&options, SIZE).unwrap_err(), &["root", "NaN"]);
}
