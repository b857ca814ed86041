# Written by dunebake for Godot 3, and never overwritten.
# Shows the vertices' colours, which some versions of the importer leave off. Godot 3 has no visibility ranges.
tool
extends EditorScenePostImport


func post_import(scene: Object) -> Object:
	for node in scene.get_children():
		if node is MeshInstance:
			var material: SpatialMaterial = node.mesh.surface_get_material(0)
			material.vertex_color_use_as_albedo = material.albedo_texture == null
	return scene
