//! `dunebake check`.

use indicatif::{HumanBytes, HumanCount};

use crate::Failure;
use crate::args::SceneArgs;
use crate::words::{say, show};

pub fn run(args: &SceneArgs) -> Result<(), Failure> {
    let scene = args.scene()?;
    let field = args.baker()?.field(&scene)?;
    field.warnings().iter().for_each(|warning| say(format_args!("warning: {warning}")));
    let estimate = field.estimate()?;
    if !estimate.fits_glb {
        say("warning: a .glb holds at most 4 GiB: raise `tolerance`, or bake smaller bounds");
    }

    let [min, max] = field.bounds();
    show(format_args!("{} is valid: voxel {} m, from {min:?} to {max:?}", args.path.display(), field.voxel()))?;
    for (level, &triangles) in estimate.triangles.iter().enumerate() {
        show(format_args!("  level {level}: about {} triangles", HumanCount(roughly(triangles))))?;
    }
    show(format_args!("  memory:  about {}", HumanBytes(estimate.memory_bytes)))?;
    show(format_args!("  file:    about {}", HumanBytes(estimate.file_bytes)))
}

/// To two digits.
fn roughly(count: u64) -> u64 {
    let unit = 10_u64.pow(count.max(10).ilog10() - 1);
    (count + unit / 2) / unit * unit
}
