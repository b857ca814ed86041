//! What a GeoTIFF says of its size and its numbers. See the OGC GeoTIFF standard 1.1, and GDAL's own two tags.

use glam::{DMat2, DVec2};
use tiff::tags::Tag;

use super::tiff::Tiff;
use super::units::{self, metres};
use super::{Decoded, Depth, Header};

const GDAL_METADATA: Tag = Tag::Unknown(42112);
/// Keys of the GeoKey directory.
const MODEL_TYPE: u16 = 1024;
const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNITS: u16 = 3076;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNITS: u16 = 4099;
/// The model type whose coordinates are longitude and latitude.
const GEOGRAPHIC: u16 = 2;
/// Of the ellipsoid WGS 84.
const RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

/// Fills in the header. Returns whether the rows run north, so that as they stand they would mirror the land.
pub(super) fn describe(tiff: &mut Tiff, header: &mut Header) -> Decoded<bool> {
    let directory: Vec<u16> = tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
    let key =
        |wanted| directory.as_chunks::<4>().0.iter().skip(1).find(|[key, ..]| *key == wanted).map(|[_, _, _, it]| *it);
    let mut text = |tag| tiff.find_tag(tag).ok().flatten().and_then(|it| it.into_string().ok()).unwrap_or_default();
    header.no_data = text(Tag::GdalNodata).trim_matches([' ', '\0']).parse::<f64>().ok().map(|it| it as f32);

    let metadata = text(GDAL_METADATA);
    for (band, to_metres) in header.to_metres.iter_mut().enumerate() {
        let item =
            |role| Some(metadata.split_once(&format!("sample=\"{band}\" role=\"{role}\">"))?.1.split_once('<')?.0);
        let number = |role, plain| item(role)?.trim().parse().ok().filter(|&it: &f64| it.is_normal() && it != plain);
        let (scale, offset) = (number("scale", 1.0), number("offset", 0.0));
        let unit = metres(item("unittype").and_then(units::code).or(key(VERTICAL_UNITS)), key(VERTICAL_SYSTEM));
        if scale.or(offset).is_some() || !matches!(header.depth, Depth::Unsigned(_)) {
            *to_metres = Some([scale.unwrap_or(1.0), offset.unwrap_or(0.0)].map(|it| it * unit));
        }
    }

    let mut numbers = |tag| tiff.find_tag(tag).ok().flatten().and_then(|it| it.into_f64_vec().ok()).unwrap_or_default();
    let [scale, tie, matrix] =
        [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag].map(&mut numbers);
    // From a column and a row to the east and the north, and the north of the first row.
    let (steps, top) = match (&scale[..], &tie[..], &matrix[..]) {
        (&[x, y, ..], &[_, row, _, _, north, ..], _) => (DMat2::from_diagonal(DVec2::new(x, -y)), north + row * y),
        (_, _, &[a, b, _, _, c, d, _, north, ..]) => (DMat2::from_cols_array(&[a, c, b, d]), north),
        _ => return Ok(false),
    };
    let size = DVec2::new(header.columns as f64, header.rows as f64);
    let unit = match key(MODEL_TYPE) {
        Some(GEOGRAPHIC) => metres_in_degree(top + (steps * size / 2.0).y).into(),
        _ => DVec2::splat(metres(key(LINEAR_UNITS), key(PROJECTED_SYSTEM))),
    };
    let extent =
        DVec2::new((steps.x_axis * unit).length(), (steps.y_axis * unit).length()) * (size - 1.0).max(DVec2::ONE);
    header.extent = Some(extent.as_vec2().into());
    Ok(steps.determinant() > 0.0)
}

/// Of longitude and of latitude, at a latitude.
pub(super) fn metres_in_degree(latitude: f64) -> [f64; 2] {
    let (sine, cosine) = libm::sincos(latitude.to_radians());
    let flattening = 1.0 - ECCENTRICITY_SQUARED * sine * sine;
    [cosine, (1.0 - ECCENTRICITY_SQUARED) / flattening].map(|share| (share * RADIUS / flattening.sqrt()).to_radians())
}
