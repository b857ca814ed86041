//! Elevation files, as surveys, terrain tools and web maps have them.

use dunebake::{Channel, HeightFile, Sample, Scene, Shape};
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
use fastrand::Rng;
use png::{BitDepth, ColorType};

use crate::images::png;
use crate::support::{Folder, assert_mentions, bakers, cpu, heights};

const GEOTIFFS: [&str; 9] =
    ["signed-lzw", "float-tiled", "double-zstd-big", "planar", "scaled", "south-up", "feet", "degrees", "holed"];
/// Of an image of two by two, with a `size` of 2.
const CORNERS: [[f32; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];

fn geotiff(name: &str) -> String {
    format!("{}/tests/suite/files/heights/{name}.tif", env!("CARGO_MANIFEST_DIR"))
}

/// The heights at the corners, and the warnings about the file.
fn read(name: &str, bytes: &[u8], keys: &str) -> Result<(Vec<f32>, String), dunebake::Error> {
    let folder = Folder::new();
    folder.write(name, bytes);
    let bake = "[bake]\nbounds = [[-1, -2e4, -1], [1, 2e4, 1]]\nvoxel = 1";
    let scene = format!("{bake}\n[[shape]]\ntype = 'heightmap'\nfile = '{name}'\nsize = 2\n{keys}");
    let field = cpu().field(&Scene::load(folder.write("scene.toml", scene))?)?;
    let heights = field.distances(&CORNERS.map(|[x, z]| [x, 0.0, z]))?.into_iter().map(|it| -it).collect();
    Ok((heights, field.warnings().iter().map(ToString::to_string).collect()))
}

#[track_caller]
fn assert_reads(name: &str, bytes: &[u8], keys: &str, expected: [f32; 4]) -> String {
    let (found, warnings) = read(name, bytes, keys).unwrap();
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{name}: {found:?} is not {expected:?}");
    warnings
}

fn layered(channels: &[(&str, [f32; 4])]) -> Vec<u8> {
    let channels = channels.iter().map(|&(name, values)| AnyChannel::new(name, FlatSamples::F32(values.into())));
    let mut bytes = std::io::Cursor::new(Vec::new());
    Image::from_channels((2, 2), AnyChannels::sort(channels.collect())).write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

#[test]
fn a_geotiff_gives_its_metres_at_its_own_size() {
    let pixels = Vec::from_iter((0..40 * 24).map(|at| [(at % 40) as f32, (at / 40) as f32]));
    let places = Vec::from_iter(pixels.iter().map(|[column, row]| [10.0 * column - 195.0, 20.0 * row - 230.0]));
    for baker in bakers() {
        for name in GEOTIFFS {
            let found = heights(&baker, [HeightFile::new(geotiff(name)).read().unwrap()], &places);
            for (found, [column, row]) in found.into_iter().zip(&pixels) {
                assert!((found - (3.0 * column - 5.0 * row)).abs() < 0.02, "{name}: {found} at {column}, {row}");
            }
        }
    }
}

#[test]
fn a_scene_without_bounds_is_told_what_they_are() {
    let scene = Scene::new().shape(HeightFile::new(geotiff("signed-lzw")).read().unwrap());
    assert_mentions(cpu().field(&scene).unwrap_err(), &["bounds = [[-195.0, -128.0, -230.0], [195.0, 130.0, 230.0]]"]);
}

#[test]
fn raw_files_go_by_their_extension_unless_keys_say_otherwise() {
    let (shares, metres) = ([0_u16, 13107, 26214, 65535], [-300_i16, 0, 7, 4000]);
    let (expected, floats) = ([0.0, 2.0, 4.0, 10.0], metres.map(f32::from));
    let [little, big] = [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| shares.map(bytes).concat());
    assert_reads("a.r16", &little, "height = 10", expected);
    assert_reads("a.RAW", &big, "height = 10\nbyte_order = 'big'", expected);
    assert_reads("a.raw", &[0, 51, 102, 255], "height = 10\nsample = 'u8'", expected);
    assert_reads("a.raw", &[0, 9, 51, 102, 9, 255], "height = 10\nsample = 'u8'\ncolumns = 3", expected);
    assert_reads("a.r32", &floats.map(f32::to_le_bytes).concat(), "", floats);
    assert_reads("a.hgt", &metres.map(i16::to_be_bytes).concat(), "", floats);
    assert_mentions(read("a.r16", &little[..6], "height = 1").unwrap_err(), &["scene.toml:6", "square", "`columns`"]);
    assert_mentions(read("a.r16", &little, "").unwrap_err(), &["`height` is missing", "65535"]);

    let folder = Folder::new();
    let file = HeightFile::new(folder.write("a.raw", metres.map(i16::to_be_bytes).concat())).size([2.0; 2]);
    let shape = file.sample(Sample::I16).big_endian(true).columns(2).height(2.0).read().unwrap();
    assert_eq!(heights(&cpu(), [shape], &CORNERS), floats.map(|it| 2.0 * it));
}

#[test]
fn an_srtm_tile_spans_the_degree_that_it_is_named_for() {
    let folder = Folder::new();
    let shape = HeightFile::new(folder.write("N59E006.hgt", [0; 8])).read().unwrap();
    // At 59.5° a degree is 56.6 km wide and 111.4 km long.
    assert_mentions(cpu().field(&Scene::new().shape(shape)).unwrap_err(), &["[[-283", " -557"]);
}

#[test]
fn web_tiles_are_unpacked() {
    let expected = [-100.5, 0.0, 0.5, 8848.0];
    let packed = |code: fn(f32) -> f32| {
        let bytes = expected.map(|metres| (code(metres).round() as u32).to_be_bytes()[1..].to_vec());
        png([2, 2], ColorType::Rgb, BitDepth::Eight, &bytes.concat())
    };
    let (terrarium, terrain_rgb) = (packed(|it| (it + 32768.0) * 256.0), packed(|it| (it + 10000.0) * 10.0));
    assert_eq!(assert_reads("a.png", &terrarium, "channel = 'terrarium'", expected), "");
    assert_eq!(assert_reads("a.png", &terrain_rgb, "channel = 'Terrain-RGB'", expected), "");
    assert_mentions(read("a.png", &terrarium, "height = 1").unwrap().1, &["in colour", "`channel`", "terrarium"]);

    let (folder, grey) = (Folder::new(), png([1, 1], ColorType::Grayscale, BitDepth::Eight, &[0]));
    let file = HeightFile::new(folder.write("a.png", grey)).size([1.0; 2]).channel(Channel::Terrarium);
    assert_mentions(file.read().unwrap_err(), &["RGB image of 8 bits"]);
}

#[test]
fn one_channel_or_one_layer_is_read() {
    let rgba = png([2, 2], ColorType::Rgba, BitDepth::Eight, &Vec::from_iter(0..16));
    for (first, channel) in [(0.0, "r"), (1.0, "g"), (2.0, "b"), (3.0, "a")] {
        let expected = [0.0, 4.0, 8.0, 12.0].map(|it| it + first);
        assert_eq!(assert_reads("a.png", &rgba, &format!("height = 255\nchannel = '{channel}'"), expected), "");
    }
    let (a, b, none) = ([1.0, 2.0, 3.0, 4.0], [9.0, 8.0, 7.0, 6.0], [0.0; 4]);
    assert_eq!(assert_reads("a.exr", &layered(&[("R", none), ("G", a), ("B", none)]), "", a), "");

    assert_eq!(assert_reads("a.exr", &layered(&[("R", a), ("G", b)]), "layer = 'R'", a), "");
    assert_mentions(read("a.exr", &layered(&[("Y", a)]), "channel = 'a'").unwrap_err(), &["`channel`"]);

    let render = layered(&[
        ("V.Combined.A", b),
        ("V.Combined.R", a),
        ("V.Combined.G", a),
        ("V.Combined.B", a),
        ("V.Depth.Z", b),
    ]);
    assert_eq!(assert_reads("a.exr", &render, "", a), "");
    assert_eq!(assert_reads("a.exr", &render, "layer = 'depth'", b), "");
    assert_mentions(read("a.exr", &render, "layer = 'Mist'").unwrap_err(), &["`layer`", "V.Depth.Z"]);
    assert_eq!(assert_reads("a.exr", &layered(&[("flow", b), ("height", a)]), "", a), "");
    assert_mentions(assert_reads("a.exr", &layered(&[("flow", b), ("wear", a)]), "", b), &["`layer`", "wear"]);
}

#[test]
fn pixels_with_no_data_are_filled_and_counted() {
    let filled = [5.0; 4];
    let cases = [
        ("a.hgt", [5, i16::MIN, 5, 5].map(i16::to_be_bytes).concat(), ""),
        ("a.r32", [5.0, 5.0, f32::NAN, 5.0].map(f32::to_le_bytes).concat(), ""),
        ("a.r32", [f32::MIN, 5.0, 5.0, 5.0].map(f32::to_le_bytes).concat(), ""),
        ("a.raw", vec![5, 5, 5, 0], "sample = 'u8'\nheight = 255\nno_data = 0"),
    ];
    for (name, bytes, keys) in cases {
        assert_mentions(assert_reads(name, &bytes, keys, filled), &["scene.toml:6", "no data in 1 of its 4"]);
    }
    assert_mentions(read("a.r32", &[0xff; 16], "").unwrap_err(), &["no pixel with data"]);
}

#[test]
fn a_wide_hole_is_filled_without_steps() {
    let ramp = (0..129 * 129).map(|at| if (20..110).contains(&(at % 129)) { f32::NAN } else { (at % 129) as f32 });
    let folder = Folder::new();
    let file = folder.write("a.r32", Vec::from_iter(ramp.flat_map(f32::to_le_bytes)));
    let places = Vec::from_iter((-64..=64).map(|x| [x as f32, 3.0]));
    let found = heights(&cpu(), [HeightFile::new(file).size([128.0; 2]).read().unwrap()], &places);
    assert!(found.windows(2).all(|pair| (0.0..2.0).contains(&(pair[1] - pair[0]))), "{found:?}");
}

#[test]
fn images_of_several_depths_stand_in_one_scene() {
    let folder = Folder::new();
    let file = |name, bytes: Vec<u8>| HeightFile::new(folder.write(name, bytes)).size([2.0; 2]);
    let shapes = [
        file("a.hgt", [-9_i16, -9, -9, 4].map(i16::to_be_bytes).concat()).read().unwrap(),
        file("b.raw", vec![0, 0, 255, 0]).sample(Sample::U8).height(3.0).read().unwrap(),
        Shape::heightmap(2, [1.0, 2.0, -9.0, -9.0], [2.0; 2], 1.0),
    ];
    for baker in bakers() {
        let found = heights(&baker, shapes.clone(), &CORNERS);
        assert!(found.iter().zip([1.0, 2.0, 3.0, 4.0]).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}");
    }
}

#[test]
fn a_damaged_geotiff_is_read_or_refused_by_name() {
    let (folder, rng, mut refused) = (Folder::new(), &mut Rng::with_seed(7), 0);
    for name in GEOTIFFS {
        for _ in 0..60 {
            let mut bytes = std::fs::read(geotiff(name)).unwrap();
            let at = rng.usize(..bytes.len());
            bytes[at] = rng.u8(..);
            if let Err(error) = HeightFile::new(folder.write("damaged.tif", bytes)).read() {
                assert_mentions(error, &["damaged.tif"]);
                refused += 1;
            }
        }
    }
    assert!(refused > 100, "{refused}");
}
