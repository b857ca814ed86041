//! The flags of `dunebake bake` for large worlds, and `dunebake merge`.

use std::path::PathBuf;

use bytesize::ByteSize;
use dunebake::Job;

use crate::Failure;
use crate::words::{counted, say};

#[derive(clap::Args)]
#[command(next_help_heading = "For large worlds")]
pub struct WorldArgs {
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

#[derive(clap::Args)]
pub struct MergeArgs {
    /// The folders that the shards were baked into
    #[arg(value_name = "SHARD", required = true)]
    shards: Vec<PathBuf>,
    /// The folder for the whole tile set
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
}

impl WorldArgs {
    pub fn limit<'a>(&self, job: Job<'a>) -> Job<'a> {
        let job = self.region.into_iter().fold(job, |job, [min, max]| job.region(min, max));
        let job = self.shard.into_iter().fold(job, |job, [number, count]| job.shard(number, count));
        self.memory.into_iter().fold(job, Job::memory)
    }
}

pub fn merge(MergeArgs { shards, output }: &MergeArgs) -> Result<(), Failure> {
    dunebake::merge(shards, output)?.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    say(format_args!("{}: merged from {}", output.display(), counted(shards.len(), "folder")));
    Ok(())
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
