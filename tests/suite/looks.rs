//! Light, sky and storm in pictures.

use dunebake::Scene;
use dunebake::preview::{Options, Picture, Renderer, Shading, View};
use glam::Vec3;
use png::{BitDepth, ColorType};

use crate::images::png;
use crate::support::{Folder, gpu};

const GROUND: &str = "[bake]\nvoxel = 0.25\nocclusion = 0\nbounds = [[-9, -1, -9], [9, 5, 9]]\n\
                      [[shape]]\ntype = 'plane'\nmaterial = 'm'\n";
const CLEAR: &str = "[sky]\nclouds = 0\nfog = 0\nhour = 12\n";
const SIDE: usize = 120;

/// `None` where the test has to be skipped.
fn renderer(scene: &str) -> Option<Renderer> {
    gpu().map(|_| Renderer::new(&Scene::from_toml(scene).unwrap()).unwrap())
}

fn view(eye: [f32; 3], target: [f32; 3]) -> Options {
    let mut options = Options::default();
    (options.view, options.eye, options.target) = (View::Raymarch, Some(eye), Some(target));
    options
}

fn draw(renderer: &Renderer, options: &Options) -> Picture {
    renderer.render(options, [SIDE as u32; 2]).unwrap()
}

fn middle(renderer: &Renderer, options: &Options) -> Vec3 {
    draw(renderer, options).pixels[SIDE * SIDE / 2 + SIDE / 2].map(f32::from).into()
}

fn at_hour(mut options: Options, hour: f32) -> Options {
    options.hour = Some(hour);
    options
}

fn ground_at(renderer: &Renderer, [x, z]: [f32; 2], hour: f32) -> f32 {
    middle(renderer, &at_hour(view([x + 0.3, 4.0, z], [x, 0.0, z]), hour)).x
}

#[test]
fn shadows_fall_away_from_the_sun() {
    let post = format!("{GROUND}[[shape]]\ntype = 'cylinder'\nradius = 0.7\nheight = 8\n[material.m]\n{CLEAR}");
    let Some(shaded) = renderer(&post) else { return };
    let [north, east, south, west] = [[0.0, -2.5], [2.2, -2.2], [0.0, 2.5], [-2.2, -2.2]];
    for (hour, dark, lit) in [(12.0, north, south), (9.0, west, east), (15.0, east, west)] {
        assert!(ground_at(&shaded, dark, hour) < 0.75 * ground_at(&shaded, lit, hour), "{hour}");
    }
    // At noon a shadow is as long as the post is high.
    assert!(ground_at(&shaded, [0.0, -4.3], 12.0) < 0.75 * ground_at(&shaded, [0.0, -5.1], 12.0));
    let bare = renderer(&format!("{post}shadows = false")).unwrap();
    assert_eq!(ground_at(&bare, north, 12.0), ground_at(&bare, south, 12.0));
    assert!(ground_at(&bare, south, 0.0) < 0.4 * ground_at(&bare, south, 12.0));
}

#[test]
fn the_sky_follows_the_scenes_gradients_and_fog_takes_the_suns_colour() {
    let sky = "[sky]\nclouds = 0\nfog = 0\nglow = '#000000'\nzenith = [[18, '#0000a0'], [6, [0.4, 0, 0]]]\nhorizon = '#000000'";
    let Some(clear) = renderer(&format!("{GROUND}[material.m]\n{sky}")) else { return };
    for (hour, colour) in [(6.0, [102.0, 0.0, 0.0]), (12.0, [51.0, 0.0, 80.0]), (18.0, [0.0, 0.0, 160.0])] {
        let seen = middle(&clear, &at_hour(view([0.0, 1.0, 0.0], [0.1, 9.0, 0.0]), hour));
        assert!(seen.abs_diff_eq(colour.into(), 2.0), "{hour}: {seen}");
    }
    let foggy = renderer(&format!(
        "{GROUND}[material.m]\n[sky]\nhour = 6\nfog = 2000\nfog_colour = '#000080'\nglow = '#ff0000'"
    ));
    let [toward, away] = [8.0, -8.0].map(|x| middle(foggy.as_ref().unwrap(), &view([0.0, 1.0, 0.0], [x, 0.0, 0.0])));
    assert!(away.abs_diff_eq(Vec3::new(0.0, 0.0, 128.0), 2.0) && toward.x > 128.0, "{toward} {away}");
}

#[test]
fn clouds_cover_their_share_at_500_metres_and_drift_along_x() {
    let sky = "[sky]\nfog = 0\nzenith = '#000000'\nhorizon = '#000000'\nglow = '#000000'\nlight = '#000000'\nfog_colour = '#ffffff'";
    let from = |cover: f32, [x, y]: [f32; 2], hour: f32| {
        let mut options = at_hour(view([x, y, 0.0], [x, y + 9000.0, 1.0]), hour);
        (options.orthographic, options.fov) = (true, 60.0);
        renderer(&format!("{GROUND}[material.m]\n{sky}\nclouds = {cover}")).map(|it| draw(&it, &options).pixels)
    };
    let Some(first) = from(0.5, [0.0, 10.0], 10.0) else { return };
    let cloudy = |pixels: &[[u8; 3]]| pixels.iter().filter(|pixel| pixel[0] > 20).count() as f32 / pixels.len() as f32;
    let shares = [0.0, 0.2, 0.8].map(|cover| cloudy(&from(cover, [0.0, 10.0], 10.0).unwrap()));
    assert!(shares[0] == 0.0 && shares[1] < 0.35 && shares[2] > 0.65 && shares[1] > 0.05, "{shares:?}");
    let unlike = |other: Vec<[u8; 3]>| first.iter().zip(other).filter(|(a, b)| a[0].abs_diff(b[0]) > 8).count();
    assert!(
        unlike(from(0.5, [800.0, 10.0], 12.0).unwrap()) < 20 && unlike(from(0.5, [0.0, 10.0], 12.0).unwrap()) > 2000
    );
}

#[test]
fn a_storm_has_blocks_of_three_colours_that_drift_and_fade() {
    let text =
        format!("{GROUND}[material.m]\n[storm]\nopacity = 1\nstart = 1\nend = 20\nfog = 0\nsize = 2\ngrid = [80, 45]");
    let mut options = view([0.0, 9.0, 1.0], [0.0; 3]);
    let at = |time: f32, options: &Options| {
        let scene = Scene::from_toml(&text).unwrap().time(time);
        gpu().map(|_| Renderer::new(&scene).unwrap().render(options, [320, 180]).unwrap().pixels)
    };
    let Some(full) = at(6.0, &options) else { return };
    let share = |colour: [u8; 3]| {
        full.iter().filter(|pixel| (0..3).all(|at| pixel[at].abs_diff(colour[at]) <= 1)).count() as f32
            / full.len() as f32
    };
    let shares = [[242, 191, 115], [230, 166, 102], [128, 64, 46]].map(share);
    assert!(Vec3::from(shares).abs_diff_eq(Vec3::new(0.97, 0.02, 0.01), 0.004), "{shares:?}");
    assert!(full.chunks(640).all(|rows| (0..320).all(|x| rows[x] == rows[320 + (x ^ 1)])), "a block is two pixels");
    assert!(at(6.2, &options).unwrap() != full);

    let [calm, half, over] = [0.5, 3.5, 21.0].map(|time| at(time, &options).unwrap());
    let blue = |pixels: &[[u8; 3]]| pixels.iter().map(|pixel| f32::from(pixel[2])).sum::<f32>() / pixels.len() as f32;
    assert!(calm == over && (blue(&half) - blue(&calm).midpoint(blue(&full))).abs() < 1.0);
    options.storm = Some(0.0);
    assert!(at(6.0, &options).unwrap() == calm);
    (options.storm, options.shading) = (Some(1.0), Shading::Normals);
    assert!(at(6.0, &options).unwrap().iter().all(|pixel| pixel[1] == 255));
}

#[test]
fn both_lighting_models_give_their_formulas_values() {
    let dark = "zenith = '#000000'\nhorizon = '#000000'\nglow = '#000000'\nlight = [0.5, 0.5, 0.5]";
    let seen = |material: &str, eye: [f32; 3]| {
        let renderer = renderer(&format!("{GROUND}[material.m]\ntint = [0.5, 0.5, 0.5]\n{material}\n{CLEAR}{dark}"))?;
        Some(((middle(&renderer, &view(eye, [0.0; 3])).z / 255.0 + 0.055) / 1.055).powf(2.4))
    };
    let (albedo, light, facing) = (0.214, 1.9 * 0.214, 0.5_f32.sqrt());
    let (mirrored, beside) = ([0.0, 4.0, -4.0], [0.0, 4.0, 4.0]);
    let Some(phong) = seen("model = 'phong'", beside) else { return };
    let expected = [
        (phong, 0.2 * albedo + light * facing * albedo),
        (seen("model = 'phong'\nambient = 0", mirrored).unwrap(), light * (facing * albedo + 0.5)),
        // At roughness 0.5 the facets' peak is 1 / 0.25², and Smith's term is 1 / (c + sqrt(a² + (1 - a²)c²))².
        (seen("", mirrored).unwrap(), light * facing * (0.958 * albedo + 0.042 * 16.0 / 2.062)),
        (seen("metallic = 1", mirrored).unwrap(), light * facing * 0.2157 * 16.0 / 2.062),
    ];
    assert!(expected.iter().all(|(seen, formula)| (seen / formula - 1.0).abs() < 0.06), "{expected:?}");
}

#[test]
fn normal_maps_tilt_the_light_and_height_maps_shift_the_image() {
    let folder = Folder::new();
    let file = |name: &str, width: u32, data: &[u8]| {
        let path = folder.write(name, png([width, 1], ColorType::Rgb, BitDepth::Eight, data));
        format!("{name} = '{}'\n", path.display())
    };
    let with = |keys: &str| renderer(&format!("{GROUND}[material.m]\ntint = '#808080'\n{keys}{CLEAR}"));
    // Green is the image's up, which on the ground is -Z: away from the noon sun.
    let tilted = file("normal", 1, &[128, 200, 230]);
    let Some(flat) = with("") else { return };
    let [away, toward, none] = [1, -1, 0].map(|scale| with(&format!("{tilted}normal_scale = {scale}\n")).unwrap());
    let [flat, away, toward, none] = [flat, away, toward, none].map(|it| ground_at(&it, [0.0; 2], 12.0));
    assert!(away + 20.0 < flat && flat + 5.0 < toward && none == flat, "{away} {flat} {toward}");

    let stripe: Vec<u8> = (0..32).flat_map(|at| [if at < 16 { 255 } else { 0 }; 3]).collect();
    let maps = file("albedo", 32, &stripe) + &file("height", 1, &[255; 3]);
    let past_the_edge = view([3.45, 3.0, 0.0], [0.45, 0.0, 0.0]);
    let [level, raised] =
        [0.0, 0.3].map(|it| middle(&with(&format!("{maps}parallax = {it}\n")).unwrap(), &past_the_edge));
    assert!(level.x > raised.x + 60.0, "{level} {raised}");
}

#[test]
fn sand_glitters_sparsely_by_the_view_and_its_crests_glow_against_the_sun() {
    let sand = |keys: &str| renderer(&format!("{GROUND}[material.m]\npattern = 'sand'\n{keys}\n{CLEAR}"));
    let Some(dull) = sand("glitter = 0\nrim = 0") else { return };
    let brighter = |renderer: &Renderer, options: &Options| -> Vec<usize> {
        let pairs = draw(renderer, options).pixels.into_iter().zip(draw(&dull, options).pixels).enumerate();
        pairs.filter(|(_, (with, without))| with[2] > without[2].saturating_add(4)).map(|(at, _)| at).collect()
    };
    let (glittering, rimmed) = (sand("rim = 0").unwrap(), sand("glitter = 0").unwrap());
    let [left, right] = [-0.5, 0.5].map(|x| {
        let mut options = view([x, 2.0, 0.0], [0.0; 3]);
        options.orthographic = true;
        brighter(&glittering, &options)
    });
    assert!((5..SIDE * SIDE / 50).contains(&left.len()), "{}", left.len());
    assert!(left.iter().filter(|at| right.contains(at)).count() < left.len() / 4);

    let [against, with] = [8.0, -8.0].map(|z| brighter(&rimmed, &view([0.0, 0.2, 0.0], [0.0, 0.0, z])).len());
    assert!(against > 200 && with == 0, "{against} {with}");
}
