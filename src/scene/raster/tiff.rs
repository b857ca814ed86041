//! TIFF, in strips or tiles. Only a file's first picture is read: the others are mostly smaller copies.

use tiff::decoder::{ChunkType, DecodingResult, Limits};
use tiff::tags::Tag;

use super::{Decoded, Decoder, Depth, Header, Input, Pixel, Sink, geo, pixel};

/// Enough for the largest picture as a single strip of floats.
const MOST_CHUNK_BYTES: usize = 5 << 28;

/// Photometric interpretations.
const BLACK_IS_ZERO: u16 = 1;
const RGB: u16 = 2;

pub(super) type Tiff = tiff::decoder::Decoder<Input>;

pub(super) fn open(input: Input) -> Decoded<(Header, Decoder)> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MOST_CHUNK_BYTES, MOST_CHUNK_BYTES);
    limits.ifd_value_size = 1 << 26;
    let mut tiff = Tiff::new(input)?.with_limits(limits);
    let ((columns, rows), colour) = (tiff.dimensions()?, tiff.colortype()?);
    let mut number =
        |tag| Ok::<_, tiff::TiffError>(tiff.find_tag_unsigned_vec::<u16>(tag)?.and_then(|it| it.first().copied()));
    let depth = match (number(Tag::SampleFormat)?, u32::from(colour.bit_depth())) {
        (_, bits) if ![8, 16, 32, 64].contains(&bits) => return Err(format!("it has {bits} bits a sample").into()),
        (Some(3), _) => Depth::Float,
        (Some(2), bits) => Depth::Signed(bits),
        (_, bits) => Depth::Unsigned(bits.min(32)),
    };
    let photometric = number(Tag::PhotometricInterpretation)?.unwrap_or(BLACK_IS_ZERO);
    if photometric > RGB {
        return Err("it is neither grey nor RGB".into());
    }
    let (channels, is_planar) = (usize::from(colour.num_samples()), number(Tag::PlanarConfiguration)? == Some(2));
    let has_alpha = number(Tag::ExtraSamples)?.is_some_and(|kind| kind > 0) && (channels == 2 || channels == 4);
    let has = if channels > 1 && !has_alpha {
        [0, 1, 2, 3].map(|band| band < channels)
    } else {
        [true, true, true, has_alpha]
    };
    let plain = Header::new(columns as usize, rows as usize, channels, depth);
    let mut header = Header { is_colour: photometric == RGB, has, has_alpha, ..plain };
    let is_mirrored = geo::describe(&mut tiff, &mut header)?;
    let storage =
        Storage { planes: if is_planar { channels } else { 1 }, is_mirrored, is_inverted: photometric < BLACK_IS_ZERO };
    let own = header.clone();
    Ok((header, Box::new(move |sink| decode(tiff, &own, storage, sink))))
}

struct Storage {
    planes: usize,
    is_mirrored: bool,
    /// White is zero. The decoder turns such numbers over, and they are turned back: a height is not a shade.
    is_inverted: bool,
}

fn decode(mut tiff: Tiff, header: &Header, storage: Storage, sink: Sink<'_>) -> Decoded<()> {
    let (Storage { planes, is_mirrored, is_inverted }, white) = (storage, header.depth.white());
    let Header { columns, rows, channels, .. } = *header;
    let sizes = if tiff.get_chunk_type() == ChunkType::Tile { Tag::TileByteCounts } else { Tag::StripByteCounts };
    let (sizes, (width, height)) = (tiff.get_tag_u64_vec(sizes)?, tiff.chunk_dimensions());
    let [width, height] = [width, height].map(|side| side.max(1) as usize);
    let (across, count) = (columns.div_ceil(width), columns.div_ceil(width) * rows.div_ceil(height));
    for chunk in 0..count {
        let (left, top) = (chunk % across * width, chunk / across * height);
        let (width, height) = (width.min(columns - left), height.min(rows - top));
        // GDAL leaves out a chunk that has no data.
        let read = |index: usize| (sizes.get(index) != Some(&0)).then(|| tiff.read_chunk(index as u32)).transpose();
        let parts = (0..planes.min(4)).map(|plane| plane * count + chunk).map(read).collect::<Result<Vec<_>, _>>()?;
        for row in 0..height {
            let each = channels / planes;
            let of_row = |part: &Option<_>| match part {
                Some(part) => floats(part, row * width * each..(row + 1) * width * each),
                None => Some(vec![header.no_data.unwrap_or(0.0); width * each]),
            };
            let lines = parts.iter().map(of_row).collect::<Option<Vec<_>>>().ok_or("a chunk is too short")?;
            let number = |at: usize, channel: usize| {
                let number = lines[channel % planes][at * each + channel / planes];
                if is_inverted { white - number } else { number }
            };
            let pixel = |at: usize| match channels == 2 && !header.has_alpha {
                true => [number(at, 0), number(at, 1), 0.0, white],
                false => pixel(channels, white, |channel| number(at, channel)),
            };
            let run: Vec<Pixel> = (0..width).map(pixel).collect();
            sink(if is_mirrored { rows - 1 - top - row } else { top + row } * columns + left, &run);
        }
    }
    Ok(())
}

fn floats(chunk: &DecodingResult, range: std::ops::Range<usize>) -> Option<Vec<f32>> {
    macro_rules! of {
        ($($variant:ident)*) => {
            match chunk {
                $(DecodingResult::$variant(all) => all.get(range)?.iter().map(|&number| number as f32).collect(),)*
                DecodingResult::F16(all) => all.get(range)?.iter().map(|number| number.to_f32()).collect(),
            }
        };
    }
    Some(of!(U8 U16 U32 U64 I8 I16 I32 I64 F32 F64))
}
