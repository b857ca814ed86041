#if UNITY_EDITOR
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;
using UnityEngine.SceneManagement;

/// <summary>Saves the active spheres under the selection, or those of the whole scene, as a dunebake scene.</summary>
public static class DunebakeSphereExport
{
    [MenuItem("Tools/Dunebake/Export Spheres...")]
    public static void Export()
    {
        // Blending depends on the order, so it is always that of the hierarchy.
        List<string> rows = SceneManager.GetActiveScene().GetRootGameObjects()
            .SelectMany(root => root.GetComponentsInChildren<Transform>())
            .Where(part => part.gameObject.activeInHierarchy)
            .Where(part => Selection.transforms.Length == 0 || Selection.transforms.Any(part.IsChildOf))
            .Select(Row)
            .Where(row => row != null)
            .ToList();
        if (rows.Count == 0)
        {
            EditorUtility.DisplayDialog("dunebake", "Nothing here has a Sphere Collider or Unity's sphere mesh.", "OK");
            return;
        }
        string path = EditorUtility.SaveFilePanel("Export spheres", "", "spheres", "toml");
        const string Head = "[[shape]]\ntype = \"metaballs\"\nblend = 0.25\nspheres = [\n";
        if (path.Length > 0)
            File.WriteAllText(path, Head + string.Concat(rows) + "]\n");
    }

    /// <summary>Null for what is no sphere. A stretched one counts by its longest axis, as in physics.</summary>
    static string Row(Transform part)
    {
        bool hasCollider = part.TryGetComponent(out SphereCollider ball);
        bool hasMesh = part.TryGetComponent(out MeshFilter filter)
            && filter.sharedMesh && filter.sharedMesh.name == "Sphere";
        Vector3 centre = hasCollider ? part.TransformPoint(ball.center) : part.position;
        Vector3 scale = part.lossyScale;
        float stretch = Mathf.Max(Mathf.Abs(scale.x), Mathf.Abs(scale.y), Mathf.Abs(scale.z));
        float radius = (hasCollider ? ball.radius : 0.5f) * stretch;
        if (!(hasCollider || hasMesh) || radius <= 0f)
            return null;
        // Unity is left-handed, and its glTF importers negate X. So the bake comes back where the spheres are.
        float[] numbers = { -centre.x, centre.y, centre.z, radius };
        IEnumerable<string> texts = numbers.Select(number => number.ToString("R", CultureInfo.InvariantCulture));
        return "  [" + string.Join(", ", texts) + "],\n";
    }
}
#endif
