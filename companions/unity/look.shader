// The look of one bake, for the Universal Render Pipeline. DunebakeImport.cs puts it on the bake's meshes.
Shader "Dunebake/BAKE_NAME"
{
    Properties
    {
        [NoScaleOffset] _Atlas ("Atlas", 2D) = "grey" {}
        [Enum(UnityEngine.Rendering.CullMode)] _Cull ("Cull", Float) = 2
    }
    SubShader
    {
        PackageRequirements { "com.unity.render-pipelines.universal" }
        // A batch loses its meshes' own spaces, in which the look is fixed.
        Tags { "RenderType" = "Opaque" "RenderPipeline" = "UniversalPipeline" "DisableBatching" = "True" }
        Cull [_Cull]

        HLSLINCLUDE
        #pragma target 3.5
        #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
        #include "Packages/com.unity.render-pipelines.core/ShaderLibrary/CommonMaterial.hlsl"

        // The SRP Batcher needs the same buffer in every pass.
        CBUFFER_START(UnityPerMaterial)
            float _Cull;
        CBUFFER_END
        TEXTURE2D(_Atlas);
        SAMPLER(sampler_Atlas);

        float3 dunebake_atlas(float2 uv)
        {
            return SAMPLE_TEXTURE2D_LOD(_Atlas, sampler_Atlas, float2(uv.x, 1.0 - uv.y), 0.0).rgb;
        }

        // SURFACE

        struct Corner
        {
            float3 position : POSITION;
            float3 normal : NORMAL;
            float4 colour : COLOR;
            float2 lightmap : TEXCOORD1;
            float2 firstSlots : TEXCOORD2;
            float2 lastSlots : TEXCOORD3;
            UNITY_VERTEX_INPUT_INSTANCE_ID
        };

        // In the bake's space.
        struct Ground
        {
            float3 position : TEXCOORD0;
            float3 normal : TEXCOORD1;
            float4 slots : TEXCOORD2;
            float openness : TEXCOORD3;
        };

        // From the bake's space to the mesh's, and back.
        float3 Mirrored(float3 p)
        {
            return float3(-p.x, p.yz);
        }

        Ground GroundAt(Corner corner)
        {
            Ground ground;
            ground.position = Mirrored(corner.position);
            ground.normal = Mirrored(corner.normal);
            ground.slots = float4(corner.firstSlots, corner.lastSlots);
            // The importer has flipped V.
            ground.slots.yw = 1.0 - ground.slots.yw;
            ground.openness = corner.colour.a;
            return ground;
        }

        dunebake_Surface LookAt(Ground ground, float3 toEye)
        {
            float4x4 weights = dunebake_weights(ground.slots);
            return dunebake_surface(ground.position, ground.normal, toEye, weights, ground.openness);
        }
        ENDHLSL

        Pass
        {
            Name "Forward"
            Tags { "LightMode" = "UniversalForwardOnly" }

            HLSLPROGRAM
            #pragma vertex Vertex
            #pragma fragment Fragment
            #pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE _MAIN_LIGHT_SHADOWS_SCREEN
            #pragma multi_compile _ _ADDITIONAL_LIGHTS_VERTEX _ADDITIONAL_LIGHTS
            #pragma multi_compile _ _LIGHT_LAYERS
            #pragma multi_compile _ LIGHTMAP_ON
            #pragma multi_compile _ DIRLIGHTMAP_COMBINED
            #pragma multi_compile _ LIGHTMAP_SHADOW_MIXING
            #pragma multi_compile _ SHADOWS_SHADOWMASK
            #pragma multi_compile _ USE_LEGACY_LIGHTMAPS
            #pragma multi_compile _ LOD_FADE_CROSSFADE
            #pragma multi_compile_fragment _ _ADDITIONAL_LIGHT_SHADOWS
            #pragma multi_compile_fragment _ _SHADOWS_SOFT _SHADOWS_SOFT_LOW _SHADOWS_SOFT_MEDIUM _SHADOWS_SOFT_HIGH
            #pragma multi_compile_fragment _ _SCREEN_SPACE_OCCLUSION
            #pragma multi_compile_fragment _ _LIGHT_COOKIES
            #pragma multi_compile_fragment _ _DBUFFER_MRT1 _DBUFFER_MRT2 _DBUFFER_MRT3
            #pragma multi_compile_fragment _ _REFLECTION_PROBE_BLENDING
            #pragma multi_compile_fragment _ _REFLECTION_PROBE_BOX_PROJECTION
            #pragma multi_compile_fog
            #pragma multi_compile_instancing
            #pragma instancing_options renderinglayer
            // Unity 6.1 renamed the keyword of Forward+.
            #if UNITY_VERSION >= 60010000
                #pragma multi_compile _ _CLUSTER_LIGHT_LOOP
                #pragma multi_compile_fragment _ _REFLECTION_PROBE_ATLAS
            #else
                #pragma multi_compile _ _FORWARD_PLUS
            #endif
            #if UNITY_VERSION >= 600000
                #include_with_pragmas "Packages/com.unity.render-pipelines.universal/ShaderLibrary/ProbeVolumeVariants.hlsl"
            #endif
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/LODCrossFade.hlsl"

            struct Pixel
            {
                float4 onScreen : SV_POSITION;
                Ground ground;
                float3 inWorld : TEXCOORD4;
                float2 lightmap : TEXCOORD5;
                UNITY_VERTEX_INPUT_INSTANCE_ID
                UNITY_VERTEX_OUTPUT_STEREO
            };

            Pixel Vertex(Corner corner)
            {
                Pixel pixel = (Pixel)0;
                UNITY_SETUP_INSTANCE_ID(corner);
                UNITY_TRANSFER_INSTANCE_ID(corner, pixel);
                UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(pixel);
                pixel.ground = GroundAt(corner);
                pixel.inWorld = TransformObjectToWorld(corner.position);
                pixel.onScreen = TransformWorldToHClip(pixel.inWorld);
                OUTPUT_LIGHTMAP_UV(corner.lightmap, unity_LightmapST, pixel.lightmap);
                return pixel;
            }

            float3 InBake(float3 direction)
            {
                return Mirrored(TransformWorldToObjectDir(direction));
            }

            void AddBakedLight(Pixel pixel, inout InputData input)
            {
                #if !defined(LIGHTMAP_ON) && (defined(PROBE_VOLUMES_L1) || defined(PROBE_VOLUMES_L2))
                    float3 p = GetAbsolutePositionWS(input.positionWS);
                    input.bakedGI = SAMPLE_GI(
                        0.0, p, input.normalWS, input.viewDirectionWS, pixel.onScreen.xy, 1.0, input.shadowMask);
                #else
                    input.bakedGI = SAMPLE_GI(pixel.lightmap, 0.0, input.normalWS);
                    input.shadowMask = SAMPLE_SHADOWMASK(pixel.lightmap);
                #endif
            }

            // Glitter and rim, in the main light and under its shadow.
            float3 Glint(dunebake_Surface look, InputData input, SurfaceData surface)
            {
                AmbientOcclusionFactor occlusion = CreateAmbientOcclusionFactor(input, surface);
                Light sun = GetMainLight(input, CalculateShadowMask(input), occlusion);
                #if defined(_LIGHT_LAYERS)
                    sun.color *= IsMatchingLightLayer(sun.layerMask, GetMeshRenderingLayer());
                #endif
                float share = sun.distanceAttenuation * sun.shadowAttenuation;
                return dunebake_glint(look, InBake(sun.direction)) * sun.color * share;
            }

            half4 Fragment(Pixel pixel) : SV_Target
            {
                UNITY_SETUP_INSTANCE_ID(pixel);
                UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(pixel);
                float3 toEye = GetWorldSpaceNormalizeViewDir(pixel.inWorld);
                dunebake_Surface look = LookAt(pixel.ground, InBake(toEye));
                #if defined(LOD_FADE_CROSSFADE)
                    LODFadeCrossFade(pixel.onScreen);
                #endif

                SurfaceData surface = (SurfaceData)0;
                surface.albedo = look.colour;
                #if defined(UNITY_COLORSPACE_GAMMA)
                    surface.albedo = LinearToSRGB(look.colour);
                #endif
                surface.occlusion = look.occlusion;
                surface.smoothness = 1.0 - look.roughness;
                surface.metallic = look.metallic;
                surface.alpha = 1.0;

                InputData input = (InputData)0;
                input.positionWS = pixel.inWorld;
                input.normalWS = TransformObjectToWorldNormal(Mirrored(look.normal));
                input.viewDirectionWS = toEye;
                input.shadowCoord = TransformWorldToShadowCoord(pixel.inWorld);
                input.normalizedScreenSpaceUV = GetNormalizedScreenSpaceUV(pixel.onScreen);
                input.vertexLighting = VertexLighting(pixel.inWorld, input.normalWS);
                #if defined(_DBUFFER)
                    ApplyDecalToSurfaceData(pixel.onScreen, surface, input);
                #endif
                AddBakedLight(pixel, input);
                surface.emission = Glint(look, input, surface);

                float fog = InitializeInputDataFog(float4(pixel.inWorld, 1.0), 0.0);
                return half4(MixFog(UniversalFragmentPBR(input, surface).rgb, fog), 1.0);
            }
            ENDHLSL
        }
        Pass
        {
            Name "ShadowCaster"
            Tags { "LightMode" = "ShadowCaster" }
            ColorMask 0

            HLSLPROGRAM
            #pragma vertex ShadowPassVertex
            #pragma fragment ShadowPassFragment
            #pragma multi_compile _ LOD_FADE_CROSSFADE
            #pragma multi_compile_vertex _ _CASTING_PUNCTUAL_LIGHT_SHADOW
            #pragma multi_compile_instancing
            #include "Packages/com.unity.render-pipelines.universal/Shaders/ShadowCasterPass.hlsl"
            ENDHLSL
        }
        Pass
        {
            Name "DepthOnly"
            Tags { "LightMode" = "DepthOnly" }
            ColorMask R

            HLSLPROGRAM
            #pragma vertex DepthOnlyVertex
            #pragma fragment DepthOnlyFragment
            #pragma multi_compile _ LOD_FADE_CROSSFADE
            #pragma multi_compile_instancing
            #include "Packages/com.unity.render-pipelines.universal/Shaders/DepthOnlyPass.hlsl"
            ENDHLSL
        }
        Pass
        {
            Name "DepthNormals"
            // The deferred renderer asks a forward-only shader for this mode, and the forward renderers take it too.
            Tags { "LightMode" = "DepthNormalsOnly" }

            HLSLPROGRAM
            #pragma vertex DepthNormalsVertex
            #pragma fragment DepthNormalsFragment
            #pragma multi_compile _ LOD_FADE_CROSSFADE
            #pragma multi_compile_fragment _ _GBUFFER_NORMALS_OCT
            #pragma multi_compile_instancing
            #include_with_pragmas "Packages/com.unity.render-pipelines.universal/ShaderLibrary/RenderingLayers.hlsl"
            #include "Packages/com.unity.render-pipelines.universal/Shaders/DepthNormalsPass.hlsl"
            ENDHLSL
        }
        Pass
        {
            Name "Meta"
            Tags { "LightMode" = "Meta" }
            Cull Off

            HLSLPROGRAM
            #pragma vertex Vertex
            #pragma fragment Fragment
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/MetaInput.hlsl"

            struct Texel
            {
                float4 inLightmap : SV_POSITION;
                Ground ground;
            };

            Texel Vertex(Corner corner)
            {
                Texel texel;
                texel.inLightmap = UnityMetaVertexPosition(corner.position, corner.lightmap, corner.lightmap);
                texel.ground = GroundAt(corner);
                return texel;
            }

            half4 Fragment(Texel texel) : SV_Target
            {
                UnityMetaInput meta = (UnityMetaInput)0;
                meta.Albedo = LookAt(texel.ground, normalize(texel.ground.normal)).colour;
                return UnityMetaFragment(meta);
            }
            ENDHLSL
        }
    }
}
