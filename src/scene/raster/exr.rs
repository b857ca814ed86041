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
    /// Red, green, blue and alpha. A colour that is left out is zero.
    channels: [Option<usize>; 4],
    /// It is one channel of another, and is read only by its name.
    is_part: bool,
}

pub(super) fn open(input: Input, wanted: Option<&str>) -> Decoded<(Header, Decoder)> {
    let reader = exr::block::read(input, false)?;
    let parts = reader.headers().iter().enumerate().filter(|(_, header)| !header.deep);
    let layers = Vec::from_iter(parts.flat_map(|(part, header)| layers(part, header)));
    let (&Layer { part, channels: slots, .. }, doubt) = chosen(&layers, wanted)?;
    let (Vec2(columns, rows), channels) = (reader.headers()[part].layer_size, reader.headers()[part].channels.clone());
    if channels.list.iter().any(|channel| channel.sampling != Vec2(1, 1)) {
        return Err("some of its channels have fewer samples than it has pixels".into());
    }
    // A block is decoded at a time, so the channels that are left out take no memory.
    let (is_colour, has, has_alpha) = (slots[0] != slots[1], slots.map(|slot| slot.is_some()), slots[3].is_some());
    let header = Header { is_colour, has, has_alpha, doubt, ..Header::new(columns, rows, 1, Depth::Float) };

    let decode = move |sink: Sink<'_>| {
        let blocks = reader.filter_chunks(true, |_, _, block| block.layer == part && block.level == Vec2(0, 0))?;
        for block in blocks.sequential_decompressor(false) {
            let block = block?;
            let (Vec2(left, top), Vec2(width, height)) = (block.index.pixel_position, block.index.pixel_size);
            if block.index.layer != part || left + width > columns || top + height > rows || width == 0 {
                return Err("a block lies outside the picture".into());
            }
            let mut pixels = vec![[0.0, 0.0, 0.0, 1.0]; width * height];
            for line in block.lines(&channels) {
                let (channel, run) = (line.location.channel, &mut pixels[(line.location.position.1 - top) * width..]);
                for slot in (0..4).filter(|&slot| slots[slot] == Some(channel)) {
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
    let mut layers = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let (group, own) = name.rsplit_once('.').unwrap_or(("", name));
        let is_named = |it: &String, own| it.eq_ignore_ascii_case(format!("{group}.{own}").trim_start_matches('.'));
        let channels = ["R", "G", "B", "A"].map(|own| names.iter().position(|it| is_named(it, own)));
        let colours = Vec::from_iter(channels[..3].iter().flatten().copied());
        let is_of_colour = colours.len() > 1 && colours.contains(&index);
        if is_of_colour && colours[0] == index {
            layers.push(Layer { name: group.to_owned(), part, channels, is_part: false });
        }
        let is_part = is_of_colour || (own.eq_ignore_ascii_case("A") && names.len() > 1);
        let channels = [Some(index), Some(index), Some(index), channels[3]];
        layers.push(Layer { name: name.clone(), part, channels, is_part });
    }
    layers
}

/// With a remark, if there is another that may have been meant.
fn chosen<'a>(all: &'a [Layer], wanted: Option<&str>) -> Decoded<(&'a Layer, Option<String>)> {
    let layers = Vec::from_iter(all.iter().filter(|layer| !layer.is_part));
    let with = |words: &str| {
        let has = |layer: &&Layer| format!(".{}.", layer.name).to_lowercase().contains(&format!(".{words}."));
        Vec::from_iter(layers.iter().copied().filter(has))
    };
    let named = |name: &str| all.iter().find(|layer| layer.name.eq_ignore_ascii_case(name));
    let shown = |layer: &&Layer| if layer.name.is_empty() { "plain RGB".into() } else { format!("{:?}", layer.name) };
    let list = Vec::from_iter(layers.iter().take(32).map(shown)).join(", ");
    if let Some(wanted) = wanted {
        return match (named(wanted), &with(&wanted.to_lowercase())[..]) {
            (Some(layer), _) | (None, &[layer]) => Ok((layer, None)),
            _ => Err(format!("`layer` must name one of its layers, which are {list}").into()),
        };
    }
    let [heights, picture] = [["height", "elevation"], ["combined", "rgba"]].map(|words| words.map(with).concat());
    let (plain, heights, picture) = (named("").or(named("Y")), heights.first().copied(), picture.first().copied());
    let layer = plain.or(heights).or(picture).or(layers.first().copied()).ok_or("it has no flat channel")?;
    let is_plain =
        layers.len() == 1 || (plain.is_some() != heights.is_some()) || (plain.is_none() && picture.is_some());
    Ok((
        layer,
        (!is_plain).then(|| format!("has the layers {list}, and {} is used: choose one with `layer`", shown(&layer))),
    ))
}
