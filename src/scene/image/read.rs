//! Makes one number of each pixel.

use super::fill::{Holes, fill};
use super::{Channel, Grid, HeightFile, Image, MAX_PIXELS};
use crate::error::Result;
use crate::scene::raster::{Depth, Header, Pixel, Raster};

/// Of white. A grey JPEG that was saved in colour stays under it, and a tint that can be seen does not.
const VISIBLE_TINT: f32 = 0.02;
/// As for a scene's numbers. Programs mark a lack of data with the largest floats.
const LARGEST: f32 = 1e9;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Heights,
    /// What is transparent, or has no data, is black.
    Mask,
}

#[derive(Clone, Copy, PartialEq)]
enum Pick {
    Channel(Channel),
    /// By the weights of Rec. 709.
    Grey,
}

/// What a pass over the pixels gives.
struct Pass {
    grid: Grid,
    holes: Holes,
    /// For red, green and blue, whether any is other than zero.
    is_used: [bool; 3],
    /// The most by which they differ.
    tint: f32,
    is_opaque: bool,
}

impl HeightFile {
    /// Also returns whether its values are metres.
    pub(super) fn image(&self, purpose: Purpose) -> Result<(Image, bool)> {
        let raster = self.open()?;
        let (header, invalid) = (raster.header.clone(), |cause: &str| self.input.invalid(cause));
        let size =
            self.size.or(header.extent).ok_or_else(|| invalid("does not say how large it is, so `size` is missing"))?;
        let is_packed = matches!(self.channel, Some(Channel::Terrarium | Channel::TerrainRgb));
        if is_packed && !(header.is_colour && header.depth == Depth::Unsigned(8)) {
            return Err(invalid("is not an RGB image of 8 bits, which this `channel` needs"));
        }

        if self.channel.is_some_and(|channel| !header.has[channel.band()]) {
            return Err(invalid("has no such `channel`"));
        }

        // Most images are grey, so the first pass takes one channel as it is.
        let mut remarks = Vec::from_iter(header.doubt.clone());
        let mut pass = self.pass(raster, Pick::Channel(self.channel.unwrap_or(Channel::Red)), false)?;
        let pick = match (self.channel, pass.is_used) {
            (Some(channel), _) => Pick::Channel(channel),
            (None, [false, true, false]) => Pick::Channel(Channel::Green),
            (None, [false, false, true]) => Pick::Channel(Channel::Blue),
            (None, is_used) if pass.tint == 0.0 || is_used == [true, false, false] => Pick::Channel(Channel::Red),
            _ => Pick::Grey,
        };
        if pick == Pick::Grey && pass.tint > VISIBLE_TINT * header.depth.white() {
            remarks.push(format!("is in colour, and its brightness is used: {}", match purpose {
                Purpose::Heights => "set `channel` to \"r\", \"g\", \"b\" or \"a\", or for a web tile to \"terrarium\" or \"terrain-rgb\"",
                Purpose::Mask => "save the channel that is meant as a grey image",
            }));
        }
        let darkens = purpose == Purpose::Mask && header.has_alpha && !pass.is_opaque && header.depth != Depth::Float;
        if darkens || pick != Pick::Channel(self.channel.unwrap_or(Channel::Red)) {
            drop(pass);
            pass = self.pass(self.open()?, pick, darkens)?;
        }

        match (pass.holes.count(), purpose) {
            (0, _) | (_, Purpose::Mask) => {}
            (holes, _) if holes == pass.grid.count => return Err(invalid("has no pixel with data")),
            (holes, _) => {
                fill(&mut pass.grid, &pass.holes);
                remarks.push(format!(
                    "has no data in {holes} of its {} pixels, which are filled from their neighbours",
                    pass.grid.count
                ));
            }
        }
        let is_metres =
            is_packed || header.to_metres[pick.band()].is_some() || !matches!(header.depth, Depth::Unsigned(_));
        let remarks = remarks.iter().map(|remark| self.about(remark)).collect();
        Ok((Image { file: Some(self.input.path.clone()), remarks, ..Image::of(pass.grid, size) }, is_metres))
    }

    fn about(&self, words: &str) -> String {
        format!("{} {words}", self.input.path.display())
    }

    fn open(&self) -> Result<Raster<'_>> {
        Raster::open(&self.input, self.layer.as_deref(), self.layout)?.at_most(MAX_PIXELS)
    }

    fn pass(&self, raster: Raster<'_>, pick: Pick, darkens: bool) -> Result<Pass> {
        let (header, opaque) = (raster.header.clone(), raster.header.depth.white());
        let is_packed = matches!(pick, Pick::Channel(Channel::Terrarium | Channel::TerrainRgb));
        let (grid, bias) = blank(&header, pick.band(), is_packed, darkens || pick == Pick::Grey);
        let mut pass = Pass { holes: Holes::none(grid.count), grid, is_used: [false; 3], tint: 0.0, is_opaque: true };
        // Web tiles, and maps that have been warped, are transparent where they have no data.
        let alpha_is_data = header.has_alpha && (is_packed || (header.extent.is_some() && pick.band() != 3));
        let no_data = self.no_data.or(header.no_data);
        raster.read(|first, run| {
            for (index, pixel @ &[red, green, blue, alpha]) in (first..).zip(run) {
                let number = pick.of(pixel);
                pass.is_opaque &= alpha == opaque;
                if number.is_nan()
                    || number.abs() > LARGEST.max(opaque)
                    || Some(number) == no_data
                    || (alpha_is_data && alpha == 0.0)
                {
                    pass.holes.mark(index);
                    pass.grid.set(index, bias);
                    continue;
                }
                if header.is_colour {
                    pass.tint = pass.tint.max((red - green).abs().max((blue - green).abs()));
                    pass.is_used = [0, 1, 2].map(|channel| pass.is_used[channel] | (pixel[channel] != 0.0));
                }
                pass.grid.set(index, if darkens { number * alpha / opaque } else { number } + bias);
            }
        })?;
        Ok(pass)
    }
}

/// A grid that holds the file's numbers exactly, once the bias that comes with it is added.
fn blank(header: &Header, band: usize, is_packed: bool, is_mixed: bool) -> (Grid, f32) {
    let (bits, bias) = match header.depth {
        Depth::Unsigned(bits @ ..=16) if !is_packed && !is_mixed => (bits, 0),
        Depth::Signed(bits @ ..=16) if !is_mixed => (bits, 1 << (bits - 1)),
        _ => (32, 0),
    };
    let usual = [if is_packed { 1.0 } else { f64::from(header.depth.white()).recip() }, 0.0];
    let [factor, summand] = header.to_metres[band].filter(|_| !is_packed).unwrap_or(usual);
    let (zero, unit) = ((f64::from(bias) - summand / factor) as f32, factor as f32);
    (Grid { zero, unit, ..Grid::blank(header.columns, header.rows, bits as usize) }, bias as f32)
}

impl Channel {
    fn band(self) -> usize {
        [Self::Red, Self::Green, Self::Blue, Self::Alpha].iter().position(|&it| it == self).unwrap_or(0)
    }
}

impl Pick {
    fn band(self) -> usize {
        if let Self::Channel(channel) = self { channel.band() } else { 0 }
    }

    fn of(self, &[red, green, blue, alpha]: &Pixel) -> f32 {
        match self {
            Self::Channel(Channel::Red) => red,
            Self::Channel(Channel::Green) => green,
            Self::Channel(Channel::Blue) => blue,
            Self::Channel(Channel::Alpha) => alpha,
            Self::Channel(Channel::Terrarium) => (red - 128.0) * 256.0 + green + blue / 256.0,
            Self::Channel(Channel::TerrainRgb) => (red * 65536.0 + green * 256.0 + blue - 100_000.0) / 10.0,
            // Exact where the three agree.
            Self::Grey => green + 0.2126 * (red - green) + 0.0722 * (blue - green),
        }
    }
}
