//! Reads a written glTF file back, with none of the writer's code.

use std::fs;
use std::path::Path;

use dunebake::Mesh;
use glam::Vec3;
use serde_json::Value;

type Read = fn(&[u8]) -> f32;

pub struct File {
    pub json: Value,
    pub buffer: Vec<u8>,
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

impl File {
    pub fn read(path: &Path) -> Self {
        let bytes = fs::read(path).unwrap();
        if !bytes.starts_with(b"glTF") {
            let buffer = fs::read(path.with_extension("bin")).unwrap();
            return Self { json: serde_json::from_slice(&bytes).unwrap(), buffer };
        }
        let (text, rest) = bytes[20..].split_at(u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize);
        Self { json: serde_json::from_slice(text).unwrap(), buffer: rest[8..].to_vec() }
    }

    pub fn item(&self, list: &str, index: &Value) -> &Value {
        &self.json[list][index.as_u64().unwrap() as usize]
    }

    /// Those whose names end so, in the file's order.
    pub fn named(&self, list: &str, ending: &str) -> Vec<&Value> {
        let items = self.json[list].as_array().unwrap().iter();
        items.filter(|item| item["name"].as_str().unwrap().ends_with(ending)).collect()
    }

    pub fn primitive(&self, node: &Value) -> &Value {
        &self.item("meshes", &node["mesh"])["primitives"][0]
    }

    /// Decoded, if it is compressed.
    pub fn view(&self, view: &Value) -> Vec<u8> {
        let bytes = |range: &Value| &self.buffer[number(&range["byteOffset"])..][..number(&range["byteLength"])];
        let Some(packed) = view["extensions"].get("EXT_meshopt_compression") else { return bytes(view).to_vec() };
        let (encoded, count) = (bytes(packed), number(&packed["count"]));
        assert_eq!(encoded[0], if packed["mode"] == "TRIANGLES" { 0xe1 } else { 0xa0 }, "the codec's version");
        fn flat<T: bytemuck::Pod>(items: meshopt::Result<Vec<T>>) -> Vec<u8> {
            bytemuck::cast_slice(&items.unwrap()).to_vec()
        }
        let mut decoded = match (packed["mode"] == "TRIANGLES", number(&packed["byteStride"])) {
            (true, 2) => flat::<u16>(meshopt::decode_index_buffer(encoded, count)),
            (true, _) => flat::<u32>(meshopt::decode_index_buffer(encoded, count)),
            (false, 4) => flat::<[u8; 4]>(meshopt::decode_vertex_buffer(encoded, count)),
            (false, 8) => flat::<[u8; 8]>(meshopt::decode_vertex_buffer(encoded, count)),
            (false, _) => flat::<[u8; 12]>(meshopt::decode_vertex_buffer(encoded, count)),
        };
        if packed["filter"] == "OCTAHEDRAL" {
            meshopt::decode_filter_oct::<i8>(bytemuck::cast_slice_mut(&mut decoded));
        } else if packed["filter"] == "EXPONENTIAL" {
            let float = |word: i32| (word << 8 >> 8) as f32 * 2_f32.powi(word >> 24);
            decoded
                .as_chunks_mut()
                .0
                .iter_mut()
                .for_each(|word| *word = float(i32::from_le_bytes(*word)).to_le_bytes());
        }
        decoded
    }

    pub fn array<const N: usize>(&self, accessor: &Value) -> Vec<[f32; N]> {
        let accessor = self.item("accessors", accessor);
        let view = self.item("bufferViews", &accessor["bufferView"]);
        let (size, largest, read): (usize, f32, Read) = match number(&accessor["componentType"]) {
            5120 => (1, 127.0, |bytes| (bytes[0] as i8).into()),
            5121 => (1, 255.0, |bytes| bytes[0].into()),
            5123 => (2, 65535.0, |bytes| bytemuck::pod_read_unaligned::<u16>(bytes).into()),
            5125 => (4, 1.0, |bytes| bytemuck::pod_read_unaligned::<u32>(bytes) as f32),
            _ => (4, 1.0, bytemuck::pod_read_unaligned),
        };
        let unit = if accessor["normalized"] == true { largest } else { 1.0 };
        let (bytes, stride) = (self.view(view), number(&view["byteStride"]).max(N * size));
        let items = bytes[number(&accessor["byteOffset"])..].chunks(stride).take(number(&accessor["count"]));
        items.map(|item| std::array::from_fn(|at| read(&item[at * size..][..size]) / unit)).collect()
    }

    /// Its positions in world space, and its indices. Like JavaScript, this transforms in float64.
    pub fn mesh(&self, node: &Value) -> Mesh {
        self.part(node, self.primitive(node))
    }

    /// The same for each of its primitives.
    pub fn parts(&self, node: &Value) -> Vec<Mesh> {
        let primitives = self.item("meshes", &node["mesh"])["primitives"].as_array().unwrap();
        primitives.iter().map(|primitive| self.part(node, primitive)).collect()
    }

    fn part(&self, node: &Value, primitive: &Value) -> Mesh {
        let vector =
            |key, default| serde_json::from_value(node.get(key).cloned().unwrap_or_default()).unwrap_or([default; 3]);
        let [translation, scale] = [vector("translation", 0.0), vector("scale", 1.0)].map(glam::DVec3::from);
        let mut mesh = Mesh::default();
        let placed = |point: [f32; 3]| (Vec3::from(point).as_dvec3() * scale + translation).as_vec3().into();
        mesh.positions = self.array(&primitive["attributes"]["POSITION"]).into_iter().map(placed).collect();
        mesh.indices = self.array(&primitive["indices"]).into_iter().map(|[index]| index as u32).collect();
        mesh
    }

    /// Bilinear samples of a texture, from 0 to 1.
    pub fn sampler(&self, texture: &Value) -> impl Fn(glam::Vec2) -> Vec3 + use<> {
        let image = self.item("images", &self.item("textures", &texture["index"])["source"]);
        let png = std::io::Cursor::new(self.view(self.item("bufferViews", &image["bufferView"])));
        let mut reader = png::Decoder::new(png).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let size = reader.next_frame(&mut pixels).unwrap().width as usize;
        move |uv| {
            let place = uv * size as f32 - 0.5;
            let texel = |right: f32, down: f32| {
                let [x, y] = [place.x.floor() + right, place.y.floor() + down].map(|at| (at as usize).min(size - 1));
                Vec3::from(pixels.as_chunks::<3>().0[y * size + x].map(f32::from)) / 255.0
            };
            let share = place - place.floor();
            let row = |down| texel(0.0, down).lerp(texel(1.0, down), share.x);
            row(0.0).lerp(row(1.0), share.y)
        }
    }
}
