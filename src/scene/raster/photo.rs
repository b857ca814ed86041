//! PNG and JPEG.

use zune_jpeg::zune_core::{colorspace::ColorSpace, options::DecoderOptions};

use super::{Decoded, Decoder, Depth, Header, Input, Sink, pixel};

pub(super) fn png(input: Input) -> Decoded<(Header, Decoder)> {
    let mut decoder = png::Decoder::new(input);
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info()?;
    let ((columns, rows), (colour, bits)) = (reader.info().size(), reader.output_color_type());
    let header = Header::new(columns as usize, rows as usize, colour.samples(), Depth::Unsigned(bits as u32));
    let own = header.clone();
    let decode = move |sink: Sink<'_>| {
        if reader.info().interlaced {
            let mut whole = vec![0; reader.output_buffer_size().unwrap_or(0)];
            let row_bytes = reader.next_frame(&mut whole)?.line_size;
            whole.chunks(row_bytes).enumerate().for_each(|(row, bytes)| hand_over(&own, row, bytes, sink));
            return Ok(());
        }
        for row in 0..own.rows {
            hand_over(&own, row, reader.next_row()?.ok_or("it ends early")?.data(), sink);
        }
        // This checks the last of the data.
        Ok(reader.next_row().map(drop)?)
    };
    Ok((header, Box::new(decode)))
}

pub(super) fn jpeg(input: Input) -> Decoded<(Header, Decoder)> {
    let options = DecoderOptions::default().set_strict_mode(true);
    let options = options.set_max_width(u16::MAX.into()).set_max_height(u16::MAX.into());
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(input, options);
    decoder.decode_headers()?;
    let space = decoder.input_colorspace().filter(|&it| it == ColorSpace::Luma).unwrap_or(ColorSpace::RGB);
    decoder.set_options(options.jpeg_set_out_colorspace(space));
    let (columns, rows) = decoder.output_dimensions().unwrap_or_default();
    let header = Header::new(columns, rows, space.num_components(), Depth::Unsigned(8));
    let own = header.clone();
    let decode = move |sink: Sink<'_>| {
        let whole = decoder.decode()?;
        let rows = whole.chunks_exact(own.columns * own.channels).take(own.rows);
        rows.enumerate().for_each(|(row, bytes)| hand_over(&own, row, bytes, sink));
        Ok(())
    };
    Ok((header, Box::new(decode)))
}

fn hand_over(header: &Header, row: usize, bytes: &[u8], sink: Sink<'_>) {
    let (channels, opaque) = (header.channels, header.depth.white());
    let pixels: Vec<_> = if header.depth == Depth::Unsigned(16) {
        let wide = bytes.as_chunks().0.chunks_exact(channels);
        wide.map(|own| pixel(channels, opaque, |at| u16::from_be_bytes(own[at]).into())).collect()
    } else {
        bytes.chunks_exact(channels).map(|own| pixel(channels, opaque, |at| own[at].into())).collect()
    };
    sink(row * header.columns, &pixels);
}
