using System;
using System.IO;
using System.Text.RegularExpressions;
using GLTF.Schema;
using Newtonsoft.Json.Linq;
using UnityEngine;
using UnityEngine.Rendering;
using UnityGLTF.Plugins;
#if UNITY_EDITOR
using UnityEditor;
#endif
#if !UNITY_6000_0_OR_NEWER
using PhysicsMaterial = UnityEngine.PhysicMaterial;
#endif

/// <summary>Gives a bake its colliders and its look as it is imported. UnityGLTF finds this plugin by itself.</summary>
public sealed class DunebakeImport : GLTFImportPlugin
{
    public override string DisplayName => "Dunebake";
    public override string Description => "Gives a bake its colliders and its look.";
    public override GLTFImportPluginContext CreateInstance(GLTFImportContext context) => new Steps(context);

    sealed class Steps : GLTFImportPluginContext
    {
        readonly GLTFImportContext context;

        public Steps(GLTFImportContext context) => this.context = context;

        public override void OnAfterImportNode(Node node, int nodeIndex, GameObject nodeObject)
        {
            bool isBake = context.Root.Asset.Generator?.StartsWith("dunebake ", StringComparison.Ordinal) == true;
            if (!isBake || !nodeObject.TryGetComponent(out MeshRenderer drawn))
                return;
            if (node.Extras?["materials"] is JArray materials)
            {
                var filter = drawn.GetComponent<MeshFilter>();
                for (int submesh = 0; submesh < materials.Count; submesh++)
                    AddCollider(filter, submesh, materials[submesh]);
                DestroyImmediate(drawn);
                DestroyImmediate(filter);
            }
#if UNITY_EDITOR
            else if (context.AssetContext != null && node.Mesh.Value.Primitives[0].Material.Value.Name == "sand")
                ApplyLook(drawn.sharedMaterial);
#endif
        }

        void AddCollider(MeshFilter filter, int submesh, JToken ground)
        {
            var material = new PhysicsMaterial((string)ground["name"]);
            if ((float?)ground["friction"] is float friction)
                material.staticFriction = material.dynamicFriction = friction;
#if UNITY_EDITOR
            MeshCollider shape = DunebakeColliders.AddShape(filter, submesh, material, context.ImportScaleFactor);
            context.AssetContext?.AddObjectToAsset($"shape {shape.sharedMesh.name}", shape.sharedMesh);
            context.AssetContext?.AddObjectToAsset($"grip {shape.sharedMesh.name}", material);
#else
            DunebakeColliders.AddShape(filter, submesh, material);
#endif
        }

#if UNITY_EDITOR
        void ApplyLook(Material material)
        {
            RenderPipelineAsset pipeline = GraphicsSettings.currentRenderPipeline;
            Shader shader = Beside<Shader>("shader");
            Texture2D atlas = Beside<Texture2D>("png");
            if (!shader || !pipeline || !pipeline.GetType().Name.Contains("Universal"))
                return;
            material.shader = shader;
            material.shaderKeywords = Array.Empty<string>();
            material.SetTexture("_Atlas", atlas);
        }

        /// <summary>The look file of the bake or of its tile set. A change to it imports the bake again.</summary>
        T Beside<T>(string extension) where T : UnityEngine.Object
        {
            string own = Path.ChangeExtension(context.FilePath, $"look.{extension}");
            string path = File.Exists(own) ? own : Regex.Replace(own, @"(?<=/)tile(_-?\d+){3}\.(?=[^/]*$)", "");
            context.AssetContext.DependsOnArtifact(path);
            return AssetDatabase.LoadAssetAtPath<T>(path);
        }
#endif
    }
}

#if UNITY_EDITOR
/// <summary>An atlas holds its own mip levels, and normals beside colours, so its bytes must stay.</summary>
sealed class DunebakeAtlasImport : AssetPostprocessor
{
    void OnPreprocessTexture()
    {
        if (!Regex.IsMatch(assetPath, @"[/.]look\.png$") || !File.Exists(Path.ChangeExtension(assetPath, "shader")))
            return;
        var importer = (TextureImporter)assetImporter;
        importer.textureType = TextureImporterType.Default;
        importer.textureCompression = TextureImporterCompression.Uncompressed;
        importer.npotScale = TextureImporterNPOTScale.None;
        importer.maxTextureSize = 16384;
        importer.mipmapEnabled = false;
        importer.sRGBTexture = false;
        importer.filterMode = FilterMode.Bilinear;
        importer.wrapMode = TextureWrapMode.Clamp;
    }
}
#endif
