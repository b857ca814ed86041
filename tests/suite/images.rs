//! Heightmaps and imprints, and the files that they come from.

use dunebake::{Error, Scene, Shape};
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage, f16};
use fastrand::Rng;
use png::{BitDepth, ColorType};

use crate::support::{Folder, assert_bakes, assert_mentions, bakers, cpu, heights};

/// Three columns and two rows.
const GREYS: [u8; 6] = [0, 51, 102, 255, 204, 153];
const PIXELS: [[f32; 2]; 6] = [[-2.0, -1.0], [0.0, -1.0], [2.0, -1.0], [-2.0, 1.0], [0.0, 1.0], [2.0, 1.0]];
const SCENE: &str = "[bake]\nbounds = [[-2, -1, -1], [2, 11, 1]]\n[[shape]]\ntype = 'heightmap'\nfile = 'map'\nsize = [4, 2]\nheight = 10";

pub fn png([width, height]: [u32; 2], colour: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(GREYS.map(|grey| [grey; 3]).concat());
    }
    let mut writer = encoder.write_header().unwrap();
    // With no data, this is a header that promises more than follows.
    writer.write_image_data(data).or_else(|_| writer.write_chunk(png::chunk::IDAT, &[])).unwrap();
    drop(writer);
    bytes
}

pub fn exr(names: &[&str], samples: &FlatSamples) -> Vec<u8> {
    let channels = AnyChannels::sort(names.iter().map(|&name| AnyChannel::new(name, samples.clone())).collect());
    let mut bytes = std::io::Cursor::new(Vec::new());
    Image::from_channels((3, 2), channels).write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn load(folder: &Folder, image: &[u8]) -> Result<Scene, Error> {
    folder.write("map", image);
    Scene::load(folder.write("scene.toml", SCENE))
}

fn heights_in(image: &[u8]) -> Vec<f32> {
    let field = cpu().field(&load(&Folder::new(), image).unwrap()).unwrap();
    field.distances(&PIXELS.map(|[x, z]| [x, 0.0, z])).unwrap().into_iter().map(|distance| -distance).collect()
}

fn every_format() -> Vec<Vec<u8>> {
    let mut images = vec![png([3, 2], ColorType::Indexed, BitDepth::Eight, &[0, 1, 2, 3, 4, 5])];
    for colour in [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba] {
        for (depth, bytes) in [(BitDepth::Eight, 1), (BitDepth::Sixteen, 2)] {
            images.push(png([3, 2], colour, depth, &GREYS.map(|grey| vec![grey; colour.samples() * bytes]).concat()));
        }
    }
    let floats = GREYS.map(|grey| f32::from(grey) / 255.0);
    for names in [&["Y"][..], &["R", "G", "B", "A"], &["height"]] {
        images.push(exr(names, &FlatSamples::F32(floats.into())));
        images.push(exr(names, &FlatSamples::F16(floats.map(f16::from_f32).into())));
    }
    images
}

#[test]
fn every_format_gives_the_same_ground() {
    for (index, image) in every_format().iter().enumerate() {
        let found = heights_in(image);
        assert!(found.iter().zip(GREYS).all(|(a, b)| (a - f32::from(b) / 25.5).abs() < 3e-3), "{index}: {found:?}");
    }
}

#[test]
fn no_precision_or_range_is_lost() {
    let steps = [0x8000_u16, 0x8001, 0, 0, 0, 0].map(u16::to_be_bytes).concat();
    let found = heights_in(&png([3, 2], ColorType::Grayscale, BitDepth::Sixteen, &steps));
    assert!((found[1] - found[0] - 10.0 / 65535.0).abs() < 1e-5);
    assert_eq!(
        heights_in(&exr(&["Y"], &FlatSamples::F32(vec![-4.0, 250.0, 0.0, 0.0, 0.0, 0.0])))[..2],
        [-40.0, 2500.0]
    );
    let yellow = heights_in(&png([1, 1], ColorType::Rgb, BitDepth::Eight, &[255, 255, 0]));
    assert!((yellow[0] - 9.278).abs() < 1e-4);
}

fn waves(x: f32, z: f32) -> f32 {
    x.sin() * (0.7 * z).cos()
}

fn wavy() -> Shape {
    let values = (0..33 * 25).map(|at| waves((at % 33) as f32 / 4.0 - 4.0, (at / 33) as f32 / 4.0 - 3.0));
    Shape::heightmap(33, values, [8.0, 6.0], 1.0)
}

#[test]
fn a_heightmap_is_smooth_between_its_pixels_and_level_past_its_edge() {
    let rng = &mut Rng::with_seed(1);
    let places: Vec<[f32; 2]> = (0..500).map(|_| [7.0 * rng.f32() - 3.5, 5.0 * rng.f32() - 2.5]).collect();
    for baker in bakers() {
        // Straight lines between the pixels would be off by 0.01.
        let found = heights(&baker, [wavy()], &places);
        assert!(found.iter().zip(&places).all(|(found, &[x, z])| (found - waves(x, z)).abs() < 1e-3));
        assert!((heights(&baker, [wavy()], &[[1e8, 0.0]])[0] - waves(4.0, 0.0)).abs() < 1e-5);
    }
}

#[test]
fn an_imprint_presses_where_its_mask_is_white_and_opaque() {
    let folder = Folder::new();
    let quarter = |at: usize| [[255, 255], [0, 255], [255, 0], [255, 51]][at % 8 / 4 + at / 32 * 2];
    let data: Vec<u8> = (0..64).flat_map(quarter).collect();
    let file = folder.write("mask.png", png([8, 8], ColorType::GrayscaleAlpha, BitDepth::Eight, &data));
    let imprint = Shape::imprint_file(file, [4.0, 4.0], 0.5).unwrap().position([10.0, 0.0, 0.0]);
    let places = [[9.0, -1.0], [11.0, -1.0], [9.0, 1.0], [11.0, 1.0], [7.0, -1.0], [8.0, -1.0]];
    for baker in bakers() {
        let found = heights(&baker, [Shape::plane(), imprint.clone()], &places);
        assert!(found.iter().zip([-0.5, 0.0, 0.0, -0.1, 0.0, -0.25]).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}");
    }
}

#[test]
fn images_bake_within_tolerance() {
    let ring = (0..256).map(|at| f32::from((9..40).contains(&((at % 16 - 8_i32).pow(2) + (at / 16 - 8_i32).pow(2)))));
    let imprint = Shape::imprint(16, ring, [4.0, 4.0], 0.3);
    let ground = Scene::new().voxel(0.1).bounds([-4.0, -2.0, -3.0], [4.0, 2.0, 3.0]);
    assert_bakes(&ground.shape(wavy()).shape(imprint), 1);
    let embossed = Shape::imprint(4, [1.0; 16], [1.5, 1.5], -0.3);
    assert_bakes(&Scene::new().voxel(0.1).shape(Shape::sphere(1.5)).shape(embossed), 2);
}

#[test]
fn an_image_is_one_of_the_scenes_files() {
    let folder = Folder::new();
    assert_eq!(load(&folder, &every_format()[0]).unwrap().files(), [folder.path("map"), folder.path("scene.toml")]);
}

#[test]
fn missing_corrupt_and_oversized_images() {
    let folder = Folder::new();
    assert_mentions(
        Scene::load(folder.write("scene.toml", SCENE)).unwrap_err(),
        &["scene.toml:5", "cannot read", "map"],
    );
    let (good_png, good_exr) = (every_format().remove(1), exr(&["Y"], &FlatSamples::F32(vec![0.0; 6])));
    let mut wide_exr = good_exr.clone();
    let window = good_exr.windows(10).position(|name| name == b"dataWindow").unwrap();
    wide_exr[window + 29..][..8].copy_from_slice([18999_i32; 2].map(i32::to_le_bytes).as_flattened());
    let cases: [(&[u8], &str); 6] = [
        (b"", "not a PNG, JPEG, EXR or TIFF"),
        (b"\xff\xd8\xff\xe0 JFIF", "cannot be decoded"),
        (&good_png[..50], "cannot be decoded"),
        (&good_exr[..good_exr.len() - 9], "cannot be decoded"),
        (&png([60_000; 2], ColorType::Grayscale, BitDepth::Eight, &[]), "60000 × 60000 pixels, over the limit"),
        (&wide_exr, "cannot be decoded"),
    ];
    for (image, cause) in cases {
        assert_mentions(load(&folder, image).unwrap_err(), &["scene.toml:5", cause]);
    }
    let with_nan = Scene::new().shape(Shape::heightmap(2, [0.0, 0.0, 0.0, f32::NAN], [1.0; 2], 1.0));
    assert_mentions(cpu().field(&with_nan).unwrap_err(), &["pixel at 1, 1 is NaN"]);
    for columns in [0, 4] {
        let scene = Scene::new().shape(Shape::heightmap(columns, [0.0; 6], [1.0; 2], 1.0));
        assert_mentions(cpu().field(&scene).unwrap_err(), &["6 values"]);
    }
}

#[test]
fn a_damaged_image_is_read_or_refused_by_name() {
    let (folder, rng, mut refused) = (Folder::new(), &mut Rng::with_seed(5), 0);
    for image in every_format() {
        for _ in 0..40 {
            let mut damaged = image.clone();
            damaged[rng.usize(..image.len())] = rng.u8(..);
            if let Err(error) = load(&folder, &damaged) {
                assert_mentions(error, &["scene.toml:5"]);
                refused += 1;
            }
        }
    }
    assert!(refused > 300, "{refused}");
}
