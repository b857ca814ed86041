//! The flags of `dunebake bake` for large worlds.

use bytesize::ByteSize;
use dunebake::{Job, Tree};

#[derive(clap::Args)]
#[command(next_help_heading = "For large worlds")]
pub struct WorldArgs {
    /// Also write a tree over the tiles, as 3D Tiles 1.1, for clients that stream. It takes the place of --lods
    #[arg(long = "3d-tiles")]
    pub is_tree: bool,
    /// Where the scene's origin is on the globe, for --3d-tiles: north of the equator
    #[arg(long, value_name = "DEGREES", requires_all = ["is_tree", "longitude"], allow_hyphen_values = true)]
    latitude: Option<f64>,
    /// ... and east of Greenwich
    #[arg(long, value_name = "DEGREES", requires = "latitude", allow_hyphen_values = true)]
    longitude: Option<f64>,
    /// ... and above the WGS 84 ellipsoid [default: 0]
    #[arg(long, value_name = "METRES", requires = "latitude", allow_hyphen_values = true)]
    altitude: Option<f64>,
    /// Bake again whenever the scene or a file that it names is saved, but only the tiles that can have changed
    #[arg(long)]
    pub watch: bool,
    /// Bake only the tiles that meet this box, given by two corners. Add Y to both for box tiles
    #[arg(long, value_name = "X,Z,X,Z", value_parser = region, allow_hyphen_values = true)]
    region: Option<[[f32; 3]; 2]>,
    /// Bake only share K of N, counted from 1, into a folder for `dunebake merge`
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<[u32; 2]>,
    /// Bake fewer tiles at once, to work within about this much, such as 2GiB [default: a tile for each thread]
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<u64>,
}

impl WorldArgs {
    pub fn shape<'a>(&self, job: Job<'a>) -> Job<'a> {
        let job = self.region.into_iter().fold(job, |job, [min, max]| job.region(min, max));
        let job = self.shard.into_iter().fold(job, |job, [number, count]| job.shard(number, count));
        let on_globe = |(latitude, longitude)| Tree::new().on_globe(latitude, longitude, self.altitude.unwrap_or(0.0));
        let tree = self.is_tree.then(|| self.latitude.zip(self.longitude).map_or_else(Tree::new, on_globe));
        self.memory.into_iter().fold(tree.into_iter().fold(job, Job::tree), Job::memory)
    }

    /// Whether it bakes only some of a tree.
    pub fn is_part_of_tree(&self) -> bool {
        self.is_tree && (self.shard.is_some() || self.region.is_some())
    }
}

fn region(text: &str) -> Result<[[f32; 3]; 2], &'static str> {
    let number = |number: &str| number.trim().parse().ok().filter(|number: &f32| !number.is_nan());
    let [a, b] = match text.split(',').map(number).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[x, z, far_x, far_z]) => [[x, f32::MIN, z], [far_x, f32::MAX, far_z]],
        Some(&[x, y, z, far_x, far_y, far_z]) => [[x, y, z], [far_x, far_y, far_z]],
        _ => return Err("give two corners as X,Z,X,Z or X,Y,Z,X,Y,Z, such as -100,0,100,250"),
    };
    Ok([f32::min, f32::max].map(|pick| std::array::from_fn(|axis| pick(a[axis], b[axis]))))
}

fn shard(text: &str) -> Result<[u32; 2], &'static str> {
    let numbers = text.split_once('/').and_then(|(k, n)| Some([k.trim().parse().ok()?, n.trim().parse().ok()?]));
    numbers.filter(|&[number, count]| (1..=count).contains(&number)).ok_or("give K/N with K from 1 to N, such as 2/8")
}

fn memory(text: &str) -> Result<u64, &'static str> {
    let size = text.replace(',', ".").parse::<ByteSize>().ok().filter(|&size| size >= ByteSize::mb(1));
    size.map(|size| size.as_u64()).ok_or("give a size with its unit, such as 512MiB or 2GiB")
}
