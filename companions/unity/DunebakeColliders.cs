using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Rendering;
#if !UNITY_6000_0_OR_NEWER
using PhysicsMaterial = UnityEngine.PhysicMaterial;
#endif

/// <summary>Turns collider meshes into MeshColliders. Add it to a bake that DunebakeImport has not seen.</summary>
[AddComponentMenu("Dunebake/Colliders"), DisallowMultipleComponent]
public sealed class DunebakeColliders : MonoBehaviour
{
    const string Prefix = "collider_";

    readonly List<UnityEngine.Object> made = new List<UnityEngine.Object>();

    /// <summary>The name of the bake's material that was hit, or null if the collider has no material.</summary>
    public static string MaterialOf(Collider shape) => shape.sharedMaterial ? shape.sharedMaterial.name : null;

    /// <summary>A MeshCollider has one material, so each submesh gets its own.</summary>
    public static MeshCollider AddShape(MeshFilter filter, int submesh, PhysicsMaterial material, float scale = 1f)
    {
        Vector3[] vertices = filter.sharedMesh.vertices;
        int[] corners = filter.sharedMesh.GetTriangles(submesh);
        int[] used = corners.Distinct().OrderBy(corner => corner).ToArray();
        var mesh = new Mesh
        {
            name = $"{filter.name} {material.name}",
            indexFormat = used.Length > ushort.MaxValue ? IndexFormat.UInt32 : IndexFormat.UInt16,
            vertices = Array.ConvertAll(used, corner => vertices[corner] * scale),
            triangles = Array.ConvertAll(corners, corner => Array.BinarySearch(used, corner)),
        };
        var shape = filter.gameObject.AddComponent<MeshCollider>();
        shape.convex = filter.name.EndsWith("_convex", StringComparison.Ordinal);
        shape.sharedMesh = mesh;
        shape.sharedMaterial = material;
        return shape;
    }

    void Awake()
    {
        foreach (MeshRenderer drawn in GetComponentsInChildren<MeshRenderer>(true))
        {
            Material[] materials = drawn.sharedMaterials;
            if (!drawn.enabled || materials.Length == 0 || !materials.All(IsOfCollider))
                continue;
            drawn.enabled = false;
            for (int submesh = 0; submesh < materials.Length; submesh++)
            {
                var material = new PhysicsMaterial(materials[submesh].name.Substring(Prefix.Length));
                made.Add(material);
                made.Add(AddShape(drawn.GetComponent<MeshFilter>(), submesh, material).sharedMesh);
            }
        }
    }

    void OnDestroy() => made.ForEach(Destroy);

    static bool IsOfCollider(Material it) => it && it.name.StartsWith(Prefix, StringComparison.Ordinal);
}
