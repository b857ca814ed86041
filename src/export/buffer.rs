//! Lays arrays out in the file's buffer, as they are or compressed.

use std::io::{self, Write};

use bytemuck::Pod;
use gltf_json::accessor::{ComponentType, GenericComponentType, Type};
use gltf_json::buffer::{Stride, Target, View};
use gltf_json::mesh::Semantic;
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index, Root, Value};
use serde_json::json;

pub(super) const MESHOPT: &str = "EXT_meshopt_compression";

/// Called as the file is written, so that one array at a time is copied.
type Bytes<'a> = Box<dyn Fn() -> Vec<u8> + 'a>;

/// What a decoder must still do to a compressed array's items.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Filter {
    None,
    /// Unfold them into unit vectors.
    Octahedral,
    /// Make a float of each word, which has an exponent of 8 bits above a signed mantissa of 24.
    Exponential,
}

/// One attribute of a mesh, or its indices.
pub(super) struct Array<'a> {
    shape: Type,
    component: ComponentType,
    count: usize,
    stride: usize,
    bytes: Bytes<'a>,
    is_normalized: bool,
    filter: Filter,
    bounds: Option<[Value; 2]>,
}

impl<'a> Array<'a> {
    /// An item may end in padding.
    pub fn new<T: Pod>(
        shape: Type,
        component: ComponentType,
        items: impl ExactSizeIterator<Item = T> + Clone + 'a,
    ) -> Self {
        const { assert!(cfg!(target_endian = "little"), "glTF's arrays are written as they lie in memory") };
        let (count, stride) = (items.len(), size_of::<T>());
        let bytes = Box::new(move || bytemuck::cast_slice(&items.clone().collect::<Vec<T>>()).to_vec());
        Self { shape, component, count, stride, bytes, is_normalized: false, filter: Filter::None, bounds: None }
    }

    /// The largest integer stands for 1.
    pub fn normalized(self) -> Self {
        Self { is_normalized: true, ..self }
    }

    pub fn filtered(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// For a mesh that does not last until the file is written.
    pub fn copied(self) -> Array<'static> {
        let Self { shape, component, count, stride, bytes, is_normalized, filter, bounds } = self;
        let bytes = bytes();
        Array { shape, component, count, stride, bytes: Box::new(move || bytes.clone()), is_normalized, filter, bounds }
    }

    pub fn within(self, bounds: [Value; 2]) -> Self {
        Self { bounds: Some(bounds), ..self }
    }
}

/// The like arrays of all meshes, compressed as one. A view for each would take more JSON than data.
struct Stream {
    /// None for indices.
    semantic: Option<Semantic>,
    stride: usize,
    filter: Filter,
    view: Index<View>,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Buffer<'a> {
    is_compressed: bool,
    streams: Vec<Stream>,
    parts: Vec<Bytes<'a>>,
    pub length: u64,
}

impl<'a> Buffer<'a> {
    pub fn new(is_compressed: bool) -> Self {
        Self { is_compressed, ..Self::default() }
    }

    pub fn accessor(&mut self, root: &mut Root, semantic: Option<Semantic>, array: Array<'a>) -> Index<Accessor> {
        let target = Some(if semantic.is_some() { Target::ArrayBuffer } else { Target::ElementArrayBuffer });
        let (view, offset) = if self.is_compressed {
            let is_alike = |stream: &Stream| {
                (&stream.semantic, stream.stride, stream.filter) == (&semantic, array.stride, array.filter)
            };
            let index = self.streams.iter().position(is_alike).unwrap_or_else(|| {
                let Array { stride, filter, .. } = array;
                let byte_stride = semantic.is_some().then_some(Stride(stride));
                let view = root.push(View { buffer: Index::new(1), byte_stride, ..view(0, 0, target) });
                self.streams.push(Stream { semantic, stride, filter, view, bytes: Vec::new() });
                self.streams.len() - 1
            });
            let Stream { view, bytes, .. } = &mut self.streams[index];
            let offset = bytes.len();
            bytes.append(&mut (array.bytes)());
            (*view, Some(offset.into()))
        } else {
            let length = array.count * array.stride;
            (root.push(view(self.append(length, array.bytes), length, target)), None)
        };
        let [min, max] = array.bounds.map_or([None, None], |bounds| bounds.map(Some));
        root.push(Accessor {
            buffer_view: Some(view),
            byte_offset: offset,
            count: array.count.into(),
            component_type: Valid(GenericComponentType(array.component)),
            type_: Valid(array.shape),
            min,
            max,
            normalized: array.is_normalized,
            sparse: None,
            name: None,
            extensions: None,
            extras: None,
        })
    }

    pub fn image(&mut self, root: &mut Root, png: &'a [u8]) -> Index<View> {
        root.push(view(self.append(png.len(), Box::new(|| png.to_vec())), png.len(), None))
    }

    /// Compresses the streams, and describes the buffers.
    pub fn finish(&mut self, root: &mut Root, uri: Option<String>) -> io::Result<()> {
        let mut decoded_length = 0;
        for stream in std::mem::take(&mut self.streams) {
            let encoded = stream.encoded().map_err(io::Error::other)?;
            let extension = json!({ MESHOPT: {
                "buffer": 0,
                "byteLength": encoded.len(),
                "byteOffset": self.append(encoded.len(), Box::new(move || encoded.clone())),
                "byteStride": stream.stride,
                "count": stream.bytes.len() / stream.stride,
                "mode": if stream.semantic.is_some() { "ATTRIBUTES" } else { "TRIANGLES" },
                "filter": stream.filter,
            }});
            let view = &mut root.buffer_views[stream.view.value()];
            view.extensions = Some(serde_json::from_value(extension)?);
            (view.byte_offset, view.byte_length) = (Some(decoded_length.into()), stream.bytes.len().into());
            decoded_length += stream.bytes.len().next_multiple_of(4) as u64;
        }
        let buffer = |length: u64, uri, extensions| gltf_json::Buffer {
            byte_length: length.into(),
            uri,
            extensions,
            name: None,
            extras: None,
        };
        root.push(buffer(self.length, uri, None));
        if self.is_compressed {
            // It has no data: it is where a reader decodes to.
            let fallback = serde_json::from_value(json!({ MESHOPT: { "fallback": true } }))?;
            root.push(buffer(decoded_length, None, Some(fallback)));
        }
        Ok(())
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.parts.iter().try_for_each(|part| {
            let bytes = part();
            out.write_all(&bytes)?;
            out.write_all(&[0; 3][..bytes.len().wrapping_neg() % 4])
        })
    }

    /// Returns the part's offset.
    fn append(&mut self, length: usize, bytes: Bytes<'a>) -> u64 {
        let offset = self.length;
        self.parts.push(bytes);
        self.length += length.next_multiple_of(4) as u64;
        offset
    }
}

impl Stream {
    fn encoded(&self) -> meshopt::Result<Vec<u8>> {
        match (&self.semantic, self.stride) {
            (None, 2) => triangles(self.bytes.as_chunks().0.iter().map(|&index| u16::from_le_bytes(index).into())),
            (None, _) => triangles(self.bytes.as_chunks().0.iter().map(|&index| u32::from_le_bytes(index))),
            (_, 4) => vertices::<4>(&self.bytes),
            (_, 8) => vertices::<8>(&self.bytes),
            (_, _) => vertices::<12>(&self.bytes),
        }
    }
}

fn triangles(indices: impl Iterator<Item = u32>) -> meshopt::Result<Vec<u8>> {
    let indices: Vec<u32> = indices.collect();
    meshopt::encode_index_buffer(&indices, indices.iter().max().map_or(0, |&last| last as usize + 1))
}

/// The extension allows codec 0 alone, and meshopt's default is 1.
fn vertices<const STRIDE: usize>(bytes: &[u8]) -> meshopt::Result<Vec<u8>> {
    meshopt::encode_vertex_buffer_level(bytes.as_chunks::<STRIDE>().0, 2, Some(0))
}

fn view(offset: u64, length: usize, target: Option<Target>) -> View {
    View {
        buffer: Index::new(0),
        byte_length: length.into(),
        byte_offset: Some(offset.into()),
        byte_stride: None,
        target: target.map(Valid),
        name: None,
        extensions: None,
        extras: None,
    }
}
