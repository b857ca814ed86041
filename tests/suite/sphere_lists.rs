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
fn each_programs_own_list_gives_the_same_spheres() {
    let frame = |columns, rows| {
        format!(
            "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS f f f\n-1 3\n0 2\n0 4\nITEM: ATOMS id {columns}\n{rows}\n"
        )
    };
    let last = frame("type xu yu zu diameter", "1 1 0 1 2 1\n2 1 3 1 2 1");
    let lists = [
        ("\"Radius\",\"Points:0\",\"Points:1\",\"Points:2\"\n.5,0,1,2\n.5,3,1,2", ""),
        ("Point ID,Points_0,Points_1,Points_2,Points_Magnitude\n0,0,1,2,9\n1,3,1,2,9", ""),
        ("P.x,P.y,P.z,Cd.r,pscale\n0,1,2,1,.5\n3,1,2,1,.5", ""),
        ("P[0]\tP[1]\tP[2]\tv[0]\n0\t1\t2\t9\n3\t1\t2\t9", ""),
        ("# columns: z y x diameter\n2,1,0,1\n2,1,3,1 # the second, on the right", ""),
        ("id,X Position,Y Position,Z Position\n1,0,1,2\n#2,9,9,9\n3,3,1,2", ""),
        ("x [kpc],y,z\n0,1,2\n3,1,2", "`x [kpc]`"),
        ("name,x,y,z,note\nsoma,0,1,2,\nMax,3,1,2,two in total", ""),
        ("name,x,y,z\na,0,1,2\nb,3,1,2\nMean,1.5,1,2\nStd Dev,2.1,0,0", "totals are left out: 2"),
        ("x,y,z,r,g,b\n0,1,2,1,1,1\n3,1,2,1,1,1", ""),
        ("# made with x y z in metres\n# z y x\n2 1 0\n#9 9 9\n2 1 3\n# centre = 1.5, 1, 2", ""),
        ("x velocity,X (m),Y in metres,z_m\nm/s,m,m,m\n9,0,1,2\n9,3,1,2", ""),
        ("name,x,y,z,note\nMax,0,1,2,\"two\nlines, 1\"\n#2,3,1,2,average", ""),
        ("name;x;y;z\na;0;1;2\nA Total;0;1;2\nb;3;1;2\nGesamt;3;2;4\nAverage;1,5;1;2", "totals are left out: 3"),
        (&frame("xs ys zs", "1 0.25 0.5 0.5\n2 1 0.5 0.5"), ""),
        (&(frame("x y z", "1 9 9 9") + &last), "2 timesteps"),
    ];
    let (folder, points) = (Folder::new(), [[0.0; 3], [1.0, 1.0, 2.0], [3.0, 2.0, 4.0], [9.0; 3]]);
    let expected = values(Shape::metaballs([[0.0, 1.0, 2.0, 0.5], [3.0, 1.0, 2.0, 0.5]]), &points);
    for (text, warning) in lists {
        let has_own = ["Radius", "pscale", "diameter"].iter().any(|name| text.contains(name));
        let shape = Shape::metaballs_file_with_radius(folder.write("a.csv", text), if has_own { 9.0 } else { 0.5 });
        let field = cpu().field(&Scene::new().shape(shape.unwrap_or_else(|error| panic!("{error}\n{text}")))).unwrap();
        assert_eq!(field.distances(&points).unwrap(), expected, "{text}");
        let said: String = field.warnings().iter().map(ToString::to_string).collect();
        assert!(said.contains(warning) && said.is_empty() == warning.is_empty(), "{said}\n{text}");
    }
}

#[test]
fn copies_are_read_by_the_same_rules() {
    let (folder, points) = (Folder::new(), [[0.0; 3], [5.0, 1.0, 1.0], [3.0, 3.0, 3.0]]);
    let read = |text: &str| Shape::sphere(1.0).copies_file(folder.write("a.csv", text));
    let expected = values(Shape::sphere(1.0).scale([2.0, 4.0, 2.0]).position([3.0, 1.0, 2.0]), &points);
    assert_eq!(values(read("name,Px,Py,Pz,pscale,scale.y\na,3,1,2,2,2\nTotal,9,9,9,9,9").unwrap(), &points), expected);
    let unread = cpu().field(&Scene::new().shape(read("x,y,z,yaw\n0,0,0,90").unwrap())).unwrap();
    assert_mentions(&unread.warnings()[0], &["a.csv:1", "`yaw` is not read"]);
    // Round numbers that happen to add up are no totals.
    for rows in ["1,0,1\n2,0,2\n3,0,3", "0,0,0\n4,0,0\n0,0,4\n4,0,4"] {
        assert!(read(rows).is_ok());
    }
    for (text, cause) in [
        ("x,y,z,ry_rad\n0,0,0,1", "radians"),
        ("x,y,z,scale (%)\n0,0,0,50", "per cent"),
        ("x,y,z,rx,ry,rz,rw\n0,0,0,0,0,0,1", "quaternion"),
        ("x,y,z,n\n0,0,0,\"a\n1,1,1,b", "quote"),
    ] {
        assert_mentions(read(text).unwrap_err(), &[cause]);
    }
}

#[test]
fn a_bad_row_is_blamed_by_its_line() {
    let cases: [(&str, &[&str]); 22] = [
        ("# x(mm) y(mm) z(mm) r(mm)\n0,0,0,1", &["heaps.csv:1", "metres"]),
        ("# id x y z radius\n0,0,0,1", &["heaps.csv:1", "comment"]),
        ("Particle ID x y z radius mass\n1 0 0 0 1 9", &["heaps.csv:2", "needs quotes"]),
        ("ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n500\nITEM: ATOMS x y z radius\n0 0 0 1", &["500"]),
        ("x,y,z,r\n0,0,0,1\n#REF!,0,0,1", &["heaps.csv:3", "#REF!"]),
        ("x,y,z,radius\n0,0,0,1\n\n1,2,three,1", &["heaps.csv:4", "`z`", "three"]),
        ("x,y,z,radius\n0,0,0,-1", &["heaps.csv:2", "`radius`"]),
        ("x,y,z,radius\n0,NaN,0,1", &["heaps.csv:2", "finite"]),
        ("x,y,z,radius\n0,5,1,5,0,1", &["heaps.csv:2", "decimal commas"]),
        ("x,y,z,size\n0,0,0,1", &["heaps.csv:1", "`radius`"]),
        ("x,y,z,r,g,b\n0,0,0,1,1,1", &["heaps.csv:1", "`radius`"]),
        ("x,y,z,r,note\n0,0,0,1,\"big\n3,0,0,1,small", &["heaps.csv:2", "quote"]),
        ("note;x;y;z;r\n\"a;0;0;0;1\nb;3;0;0;1\n\"c;6;0;0;1", &["heaps.csv:2", "quote"]),
        ("\"Title\nx,y,z,r\n0,0,0,1", &["heaps.csv:1", "quote"]),
        ("x (feet),y,z,r\n0,0,0,1", &["heaps.csv:1", "feet", "metres"]),
        ("x,y,z,radius_mm\n0,0,0,1", &["radius_mm", "metres"]),
        ("x in inches,y,z,r\n0,0,0,1", &["inches", "metres"]),
        ("x [Millimetres] y z r\n0 0 0 1", &["Millimetres"]),
        ("x,y,z,r\nm,m,m,cm\n0,0,0,1", &["heaps.csv:2", "cm"]),
        ("x,y,z,r\n0,1,2,0.5\n3,1,2,0.5\n3,2,4,1", &["heaps.csv:4", "total"]),
        ("ITEM: ATOMS xs ys zs radius\n0 0 0 1", &["`xs`", "box"]),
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
