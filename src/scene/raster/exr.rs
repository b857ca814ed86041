//! OpenEXR. Its colours are already multiplied by its alpha.

use exr::block::lines::LineRef;
use exr::block::reader::ChunksReader;
use exr::prelude::{SampleType, Vec2, f16};

use super::{Decoded, Decoder, Depth, Header, Input, Sink};

/// What can be read as one picture: red, green and blue that belong together, or any other channel.
struct Layer {
    /// That of its part, and then that of its channels, with dots between.
    name: String,
    part: usize,
    colour: [usize; 3],
    alpha: Option<usize>,
}

pub(super) fn open(input: Input, wanted: Option<&str>) -> Decoded<(Header, Decoder)> {
    let reader = exr::block::read(input, false)?;
    let parts = reader.headers().iter().enumerate().filter(|(_, header)| !header.deep);
    let layers = Vec::from_iter(parts.flat_map(|(part, header)| layers(part, header)));
    let (&Layer { part, colour, alpha, .. }, doubt) = chosen(&layers, wanted)?;
    let (Vec2(columns, rows), channels) = (reader.headers()[part].layer_size, reader.headers()[part].channels.clone());
    if channels.list.iter().any(|channel| channel.sampling != Vec2(1, 1)) {
        return Err("some of its channels have fewer samples than it has pixels".into());
    }
    // A block is decoded at a time, so the channels that are left out take no memory.
    let header = Header { is_colour: colour[0] != colour[1], doubt, ..Header::new(columns, rows, 1, Depth::Float) };

    let decode = move |sink: Sink<'_>| {
        let blocks = reader.filter_chunks(true, |_, _, block| block.layer == part && block.level == Vec2(0, 0))?;
        for block in blocks.sequential_decompressor(false) {
            let block = block?;
            let (Vec2(left, top), Vec2(width, height)) = (block.index.pixel_position, block.index.pixel_size);
            if block.index.layer != part || left + width > columns || top + height > rows || width == 0 {
                return Err("a block lies outside the picture".into());
            }
            let mut pixels = vec![[1.0; 4]; width * height];
            for line in block.lines(&channels) {
                let (channel, run) = (line.location.channel, &mut pixels[(line.location.position.1 - top) * width..]);
                for slot in (0..4).filter(|&slot| colour.get(slot).copied().or(alpha) == Some(channel)) {
                    let numbers = numbers(line, channels.list[channel].sample_type)?;
                    run.iter_mut().zip(numbers).for_each(|(pixel, number)| pixel[slot] = number);
                }
            }
            (top..).zip(pixels.chunks(width)).for_each(|(row, run)| sink(row * columns + left, run));
        }
        Ok(())
    };
    Ok((header, Box::new(decode)))
}

fn numbers(line: LineRef<'_>, ty: SampleType) -> exr::error::Result<Vec<f32>> {
    match ty {
        SampleType::F16 => line.read_samples::<f16>().map(|it| it.map(f16::to_f32)).collect(),
        SampleType::F32 => line.read_samples::<f32>().collect(),
        SampleType::U32 => line.read_samples::<u32>().map(|it| it.map(|whole| whole as f32)).collect(),
    }
}

fn layers(part: usize, header: &exr::meta::header::Header) -> Vec<Layer> {
    let prefix = header.own_attributes.layer_name.iter().map(|name| format!("{name}.")).collect::<String>();
    let names = Vec::from_iter(header.channels.list.iter().map(|channel| format!("{prefix}{}", channel.name)));
    let layer = |(index, name): (usize, &String)| {
        let (group, own) = name.rsplit_once('.').unwrap_or(("", name));
        let beside = |own: &str| {
            names.iter().position(|it| it.eq_ignore_ascii_case(format!("{group}.{own}").trim_start_matches('.')))
        };
        let (name, colour) = match (&*own.to_uppercase(), ["R", "G", "B"].map(beside)) {
            ("R", [Some(red), Some(green), Some(blue)]) => (group, [red, green, blue]),
            ("G" | "B", [Some(_), Some(_), Some(_)]) => return None,
            ("A", _) if names.len() > 1 => return None,
            _ => (&**name, [index; 3]),
        };
        Some(Layer { name: name.to_owned(), part, colour, alpha: beside("A") })
    };
    names.iter().enumerate().filter_map(layer).collect()
}

/// With a remark, if it is only the first of several.
fn chosen<'a>(layers: &'a [Layer], wanted: Option<&str>) -> Decoded<(&'a Layer, Option<String>)> {
    let has = |layer: &Layer, words: &str| format!(".{}.", layer.name).to_lowercase().contains(&format!(".{words}."));
    let all = Vec::from_iter(layers.iter().take(32).map(|layer| format!("{:?}", layer.name))).join(", ");
    if let Some(wanted) = wanted {
        let exact = layers.iter().find(|layer| layer.name.eq_ignore_ascii_case(wanted));
        return match (exact, &Vec::from_iter(layers.iter().filter(|it| has(it, &wanted.to_lowercase())))[..]) {
            (Some(layer), _) | (None, &[layer]) => Ok((layer, None)),
            _ => Err(format!("`layer` must name one of its layers, which are {all}").into()),
        };
    }
    let plain = ["", "y"].iter().find_map(|name| layers.iter().find(|layer| layer.name.eq_ignore_ascii_case(name)));
    let usual =
        ["height", "elevation", "combined", "rgba"].iter().find_map(|word| layers.iter().find(|it| has(it, word)));
    match (plain.or(usual), layers) {
        (Some(layer), _) | (None, [layer]) => Ok((layer, None)),
        (None, [first, ..]) => {
            Ok((first, Some(format!("has the layers {all}, and the first is used: choose one with `layer`"))))
        }
        (None, []) => Err("it has no flat channel".into()),
    }
}
