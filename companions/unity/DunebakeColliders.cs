// Written by dunebake, and never overwritten.
using UnityEngine;

/// <summary>Add it to an imported bake. It turns each tile's collider mesh into a MeshCollider.</summary>
[AddComponentMenu("Dunebake/Colliders"), DisallowMultipleComponent]
public sealed class DunebakeColliders : MonoBehaviour
{
    void Reset() => Apply();

    // A new bake may have more tiles than when the component was added.
    void Awake() => Apply();

    void Apply()
    {
        foreach (MeshFilter filter in GetComponentsInChildren<MeshFilter>(true))
        {
            if (!filter.name.StartsWith("tile_") || !filter.name.EndsWith("_collider"))
                continue;
            if (!filter.TryGetComponent(out MeshCollider shape))
                shape = filter.gameObject.AddComponent<MeshCollider>();
            if (shape.sharedMesh != filter.sharedMesh)
                shape.sharedMesh = filter.sharedMesh;
            if (filter.TryGetComponent(out MeshRenderer drawn))
                drawn.enabled = false;
        }
    }
}
