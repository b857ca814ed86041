//! The file, as the Khronos validator and a plain reader see it.

use std::path::{Path, PathBuf};
use std::process::Command;

use dunebake::{Export, Scene, Shape};
use serde_json::{Value, json};

use crate::support::{ENGINES, File, Folder, bake, bake_for, dunes, rock_in_dunes, sixteen_materials, skip, written};

/// One mesh with more vertices than 16-bit indices reach, and one with fewer.
fn fine_sphere() -> Scene {
    Scene::new().voxel(0.02).tolerances([0.00003, 0.01]).shape(Shape::sphere(1.0))
}

/// The validator cannot look into compressed arrays, so this writes them out.
fn decoded(folder: &Folder, name: &str) -> Option<PathBuf> {
    let file = File::read(&folder.path(name));
    let (mut json, mut buffer) = (file.json.clone(), Vec::new());
    json.get("extensionsRequired")?;
    for view in json["bufferViews"].as_array_mut().unwrap() {
        let mut bytes = file.view(view);
        (view["buffer"], view["byteOffset"]) = (json!(0), json!(buffer.len()));
        view.as_object_mut().unwrap().remove("extensions");
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        buffer.append(&mut bytes);
    }
    json["buffers"] = json!([{ "uri": "decoded.bin", "byteLength": buffer.len() }]);
    ["extensionsUsed", "extensionsRequired"].into_iter().for_each(|key| json[key] = json!(["KHR_mesh_quantization"]));
    folder.write("decoded.bin", buffer);
    Some(folder.write("decoded.gltf", json.to_string()))
}

#[test]
fn the_khronos_validator_has_no_complaint() {
    let tool = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/validator");
    if !tool.join("node_modules/gltf-validator").is_dir() {
        return skip("the Khronos validator (npm install --prefix tests/validator)");
    }
    let folder = Folder::new();
    let complaints = |file: &Path| {
        let output = Command::new("node").arg(tool.join("validate.js")).arg(file).output().unwrap();
        let issues: Value = serde_json::from_slice(&output.stdout).unwrap();
        let messages = issues["messages"].as_array().unwrap().iter();
        messages.filter(|message| message["severity"].as_u64() < Some(2)).cloned().collect::<Vec<_>>()
    };
    let frame = Scene::new().shape(Shape::box_frame([2.0; 3], 0.3).rotation([10.0, 20.0, 30.0])).voxel(0.07);
    for (scene, is_large) in [(dunes(), false), (frame, false), (fine_sphere(), true)] {
        let baked = bake(&scene);
        assert_eq!(baked.tiles()[0].levels[0].positions.len() > 65_535, is_large);
        baked.write_glb(folder.path("out.glb")).unwrap();
        assert_eq!(complaints(&folder.path("out.glb")), Vec::<Value>::new());
    }
    for export in ENGINES.map(|engine| Export::new().engine(engine)).into_iter().chain([Export::new()]) {
        for (export, name) in [(export.clone(), "engine.glb"), (export.collider(0.2).textures(64), "with maps.gltf")] {
            bake_for(&rock_in_dunes(), export.clone()).write(folder.path(name)).unwrap();
            assert_eq!(complaints(&folder.path(name)), Vec::<Value>::new(), "{export:?}");
            if let Some(decoded) = decoded(&folder, name) {
                assert_eq!(complaints(&decoded), Vec::<Value>::new(), "decoded, {export:?}");
            }
        }
    }
    for engine in ENGINES {
        let export = Export::new().engine(engine).name("prop");
        for export in [export.clone().collider(0.1), export.convex_collider()] {
            bake_for(&sixteen_materials(None).lods(2), export.clone()).write_glb(folder.path("prop.glb")).unwrap();
            let path = decoded(&folder, "prop.glb").unwrap_or(folder.path("prop.glb"));
            assert_eq!(complaints(&path), Vec::<Value>::new(), "{export:?}");
        }
    }
    let mut damaged = folder.read("out.glb");
    damaged.iter_mut().rev().take(64).for_each(|byte| *byte = 0xff);
    assert!(!complaints(&folder.write("damaged.glb", damaged)).is_empty());
}

#[test]
fn each_tile_has_a_node_for_each_level() {
    let baked = bake(&dunes());
    let file = written(&baked);
    let (root, item) = (&file.json, |list, index| file.item(list, index));
    let array = |accessor| file.view(item("bufferViews", &item("accessors", accessor)["bufferView"]));

    assert_eq!((&root["extensionsUsed"], &root["extensionsRequired"]), (&json!(["MSFT_lod"]), &Value::Null));
    let finest = item("scenes", &root["scene"])["nodes"].as_array().unwrap();
    assert_eq!(finest.len(), baked.tiles().len());
    for (first, tile) in finest.iter().zip(baked.tiles()) {
        let others = item("nodes", first)["extensions"]["MSFT_lod"]["ids"].as_array().unwrap();
        assert_eq!(others.len(), 2);
        for (lod, (node, mesh)) in [first].into_iter().chain(others).zip(&tile.levels).enumerate() {
            let node = item("nodes", node);
            assert_eq!((&node["extras"]["tile"], &node["extras"]["lod"]), (&json!(tile.index), &json!(lod)));
            assert_eq!(node["extras"]["error"].as_f64().unwrap() as f32, mesh.error);
            let primitive = &item("meshes", &node["mesh"])["primitives"][0];
            let uvs: Vec<[f32; 2]> = mesh.positions.iter().map(|&[x, _, z]| [x, z]).collect();
            let indices: Vec<u16> = mesh.indices.iter().map(|&index| index as u16).collect();
            assert!(array(&primitive["attributes"]["POSITION"]) == bytemuck::cast_slice::<_, u8>(&mesh.positions));
            assert!(array(&primitive["attributes"]["NORMAL"]) == bytemuck::cast_slice::<_, u8>(&mesh.normals));
            assert!(array(&primitive["attributes"]["TEXCOORD_0"]) == bytemuck::cast_slice::<_, u8>(&uvs));
            assert!(array(&primitive["indices"]) == bytemuck::cast_slice::<_, u8>(&indices));
        }
    }
}
