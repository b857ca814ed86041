//! Sphere lists: as people save them, and pruned against the whole fold.

use dunebake::{Op, Scene, Shape};
use fastrand::Rng;
use glam::{Vec3, Vec4};

use crate::support::{Folder, assert_mentions, bakers, cpu, random_point};

fn values(shape: Shape, points: &[[f32; 3]]) -> Vec<f32> {
    cpu().field(&Scene::new().shape(shape)).unwrap().distances(points).unwrap()
}

/// The spheres in a random dialect of CSV.
fn saved(spheres: &[[f32; 4]], rng: &mut Rng) -> String {
    let (separator, end) = ([",", ";", "\t", "|"][rng.usize(..4)], ["\n", "\r\n", "\r"][rng.usize(..3)]);
    let (has_decimal_commas, has_labels, is_loud) = (rng.bool(), rng.bool(), rng.bool());
    let quote = if (has_decimal_commas && separator == ",") || rng.bool() { "\"" } else { "" };
    let mut order = [0, 1, 2, 3];
    rng.shuffle(&mut order);
    let row = |label: &str, cells: [String; 4]| {
        let cells = has_labels.then(|| label.to_owned()).into_iter().chain(order.map(|column| cells[column].clone()));
        cells.map(|cell| format!("{quote}{cell}{quote}")).collect::<Vec<_>>().join(separator)
    };
    let header = ["x", "y", "z", "radius"].map(|name| if is_loud { name.to_uppercase() } else { name.to_owned() });
    let mut rows = vec![row("name", header)];
    for sphere in spheres {
        let mark = if has_decimal_commas { "," } else { "." };
        rows.push(row("heap", sphere.map(|number| format!("{number:.4}").replace('.', mark))));
        rows.extend((rng.u32(..5) == 0).then(|| separator.repeat(rng.usize(..4))));
    }
    let preamble = ["", "\u{feff}", &format!("Level 3 heaps{end}{end}")][rng.usize(..3)].to_owned();
    preamble + &rows.join(end)
}

#[test]
fn every_dialect_gives_the_same_spheres() {
    let (rng, folder) = (&mut Rng::with_seed(4), Folder::new());
    for _ in 0..150 {
        let sphere = |_| (random_point(rng, 5.0).extend(0.5 + rng.f32()) * 16.0).round().to_array().map(|n| n / 16.0);
        let spheres: Vec<[f32; 4]> = (0..6).map(sphere).collect();
        let (text, centres) = (saved(&spheres, rng), spheres.iter().map(|&[x, y, z, _]| [x, y, z]).collect::<Vec<_>>());
        let read = Shape::metaballs_file(folder.write("heaps.csv", &text)).unwrap_or_else(|e| panic!("{e}\n{text}"));
        assert_eq!(values(read, &centres), values(Shape::metaballs(spheres), &centres), "{text}");
    }
}

#[test]
fn a_bad_row_is_blamed_by_its_line() {
    let cases: [(&str, &[&str]); 6] = [
        ("x,y,z,radius\n0,0,0,1\n\n1,2,three,1", &["heaps.csv:4", "`z`", "three"]),
        ("x,y,z,radius\n0,0,0,-1", &["heaps.csv:2", "`radius`"]),
        ("x,y,z,radius\n0,NaN,0,1", &["heaps.csv:2", "finite"]),
        ("x,y,z,radius\n0,5,1,5,0,1", &["heaps.csv:2", "decimal commas"]),
        ("x,y,z,size\n0,0,0,1", &["heaps.csv:1", "`radius`"]),
        ("x,y,z,radius\n", &["heaps.csv", "no sphere"]),
    ];
    for (text, parts) in cases {
        assert_mentions(Shape::metaballs_file(Folder::new().write("heaps.csv", text)).unwrap_err(), parts);
    }
}

#[test]
fn pruning_keeps_the_fold_in_any_order() {
    let (rng, blend) = (&mut Rng::with_seed(5), 0.3);
    let flat = Vec3::new(1.0, 0.1, 1.0);
    let shuffled: Vec<Vec4> =
        (0..1500).map(|_| (random_point(rng, 8.0) * flat).extend(0.1 + 0.4 * rng.f32())).collect();
    let mut sorted = shuffled.clone();
    sorted.sort_by(|a, b| a.x.total_cmp(&b.x));
    let points: Vec<[f32; 3]> = (0..1000).map(|_| (random_point(rng, 9.0) * flat.with_y(0.2)).into()).collect();

    // The signs of the field and of a sphere's distance in the fold.
    let cases = [
        (&shuffled, Op::Add, [1.0, 1.0]),
        (&sorted, Op::Add, [1.0, 1.0]),
        (&sorted, Op::Subtract, [-1.0, 1.0]),
        (&shuffled, Op::Intersect, [-1.0, -1.0]),
    ];
    for (spheres, op, [sign, inner]) in cases {
        let list = Shape::metaballs(spheres.iter().map(Vec4::to_array)).blend(blend).op(op);
        let scene = Scene::new().voxel(0.05).bounds([-8.0; 3], [8.0; 3]).shape(Shape::plane()).shape(list);
        for baker in bakers() {
            for (found, &point) in baker.field(&scene).unwrap().distances(&points).unwrap().iter().zip(&points) {
                let distances =
                    spheres.iter().map(|sphere| inner * (sphere.truncate().distance(point.into()) - sphere.w));
                let smin = |a: f32, b: f32| a.min(b) - (blend - (a - b).abs()).max(0.0).powi(2) / (4.0 * blend);
                let expected = sign * distances.fold(sign * point[1], smin);
                assert!((found - expected).abs() < 1e-5, "{found} is not {expected} at {point:?}");
            }
        }
    }
}

#[test]
fn an_edit_changes_no_bit_of_the_surface_far_from_it() {
    let rng = &mut Rng::with_seed(6);
    let mut before: Vec<Vec4> =
        (0..1500).map(|_| (random_point(rng, 1.0) * Vec3::new(40.0, 0.5, 4.0)).extend(0.3 + 0.3 * rng.f32())).collect();
    // In this order the horizon drops the most.
    before.sort_by(|a, b| a.x.total_cmp(&b.x));
    let on_spheres = before.iter().filter(|sphere| sphere.x.abs() < 10.0).cycle().take(20_000);
    let points: Vec<[f32; 3]> =
        on_spheres.map(|at| (at.truncate() + random_point(rng, 1.0).normalize() * at.w).into()).collect();
    let mut after = before[1..1400].to_vec();
    after[5].y += 1.0;
    after.insert(700, Vec4::new(150.0, 0.0, 0.0, 1.0));

    for baker in bakers() {
        let [before, after] = [&before, &after].map(|spheres| {
            let scene = Scene::new().voxel(0.03).shape(Shape::metaballs(spheres.iter().map(Vec4::to_array)));
            baker.field(&scene).unwrap().distances(&points).unwrap()
        });
        assert!(before.iter().zip(&after).all(|(a, b)| a.to_bits() == b.to_bits()));
    }
}
