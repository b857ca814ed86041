//! Times the way from an edit to its verified tiles, in a live bake. `benches/README.md` gives the method.

use std::error::Error;
use std::path::Path;
use std::time::Instant;
use std::{env, fs};

use dunebake::{Backend, Baker, Export, Live, Noise, Op, Scene, Shape};
use fastrand::Rng;

const CASES: [&str; 3] = ["level", "drift", "dig"];
const EDITS: usize = 11;
const METRES_MOVED: f32 = 0.3;
const EARLIER_DIGS: usize = 5000;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let words = Vec::from_iter(env::args().skip(1));
    let is_chosen = |word: &str, among: &[&str]| {
        words.iter().any(|it| it == word) || !words.iter().any(|it| among.contains(&it.as_str()))
    };
    println!(
        "| edit | backend | median ms | greatest | of the median, before the first tile | tiles |\n|---|---|--:|--:|--:|--:|"
    );
    for (name, backend) in [("gpu", Backend::Gpu), ("cpu", Backend::Cpu)] {
        for case in CASES.into_iter().filter(|case| is_chosen(name, &["gpu", "cpu"]) && is_chosen(case, &CASES)) {
            match (case, &Baker::new(backend)?) {
                ("level", baker) => moves(baker, ["level.toml", "level-boulders.csv"])?,
                ("drift", baker) => moves(baker, ["drift.toml", "drift.csv"])?,
                (_, baker) => digs(baker)?,
            }
        }
    }
    Ok(())
}

/// Reading the scene again counts.
fn moves(baker: &Baker, [name, list]: [&str; 2]) -> Outcome<()> {
    let folder = Path::new("benches/scenes");
    let text = fs::read_to_string(folder.join(list))?;
    let mut rows = Vec::from_iter(text.lines().map(str::to_owned));
    let mut files = Vec::new();
    for file in Scene::load(folder.join(name))?.files().into_iter().filter(|file| !file.ends_with(list)) {
        files.push((file.to_owned(), fs::read(file)?));
    }
    let read = |rows: &[String]| -> Outcome<Scene> {
        let files = files.iter().cloned().chain([(folder.join(list), rows.join("\n").into_bytes())]);
        Ok(Scene::from_memory(folder.join(name), files)?)
    };
    time(name, baker, baker.job(&read(&rows)?).live()?, |live, rng| {
        let row = rng.usize(1..rows.len());
        let (x, rest) = rows[row].split_once(',').ok_or("a row has no comma")?;
        rows[row] = format!("{},{rest}", x.parse::<f32>()? + METRES_MOVED);
        live.set_scene(read(&rows)?);
        Ok(())
    })
}

/// 128 m of ground at a quarter metre, with colliders, and spadefuls of a metre's radius all over it.
fn digs(baker: &Baker) -> Outcome<()> {
    let dig = |rng: &mut Rng| {
        let [x, y, z] = [124.0, 2.0, 124.0].map(|span| span * (rng.f32() - 0.5));
        Shape::sphere(1.0).position([x, y, z]).blend(0.2).op(Op::Subtract)
    };
    let scene = Scene::new().voxel(0.25).tile(4.0).occlusion(1.0).bounds([-64.0, -8.0, -64.0], [64.0, 8.0, 64.0]);
    let scene = scene.shape(Shape::terrain(0.0, [Noise::new(30.0, 1.0).octaves(3)]));
    let (mut live, rng) = (baker.job(&scene).export(Export::new().collider(0.15)).live()?, &mut Rng::with_seed(2));
    (0..EARLIER_DIGS).for_each(|_| _ = live.add(dig(rng)));
    time("one more dig", baker, live, |live, rng| {
        live.add(dig(rng));
        Ok(())
    })
}

fn time(
    title: &str,
    baker: &Baker,
    mut live: Live,
    mut edit: impl FnMut(&mut Live, &mut Rng) -> Outcome<()>,
) -> Outcome<()> {
    while live.wait()?.is_some() {}
    let (mut rows, rng) = (Vec::new(), &mut Rng::with_seed(1));
    for _ in 0..EDITS {
        let start = Instant::now();
        edit(&mut live, rng)?;
        let report = live.wait()?.and_then(|update| update.report).ok_or("an edit was not answered")?;
        rows.push((start.elapsed().as_secs_f64() * 1e3, report.stages["prepare"] * 1e3, report.tiles - report.reused));
    }
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let ((median, preparing, tiles), (greatest, ..)) = (rows[EDITS / 2], rows[EDITS - 1]);
    println!("| {title} | {} | {median:.0} | {greatest:.0} | {preparing:.0} | {tiles} |", baker.adapter());
    Ok(())
}
