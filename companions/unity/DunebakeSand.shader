// Written by dunebake for the Universal Render Pipeline, and never overwritten.
// Adds close detail to a bake's vertex colours: maps that are projected along the world's axes, ripples and glitter.
Shader "Dunebake/Sand"
{
    Properties
    {
        [NoScaleOffset] _BaseMap ("Albedo", 2D) = "white" {}
        [NoScaleOffset] [Normal] _BumpMap ("Normal", 2D) = "bump" {}
        _Tiling ("Repeats in a metre", Float) = 1
        _Sharpness ("Sharpness", Range(1, 16)) = 4
        _BumpScale ("Normal scale", Range(0, 4)) = 1
        _Smoothness ("Smoothness", Range(0, 1)) = 0.2
        _Wind ("Wind in degrees", Range(0, 360)) = 0
        _RippleLength ("Ripple length", Float) = 0.35
        _RippleSlope ("Ripple slope", Range(0, 1)) = 0.15
        _Glitter ("Glitter", Range(0, 1)) = 0.5
    }
    SubShader
    {
        Tags { "RenderType" = "Opaque" "RenderPipeline" = "UniversalPipeline" }
        Pass
        {
            Name "Forward"
            Tags { "LightMode" = "UniversalForwardOnly" }

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex Vertex
            #pragma fragment Fragment
            #pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE
            #pragma multi_compile _ _ADDITIONAL_LIGHTS
            #pragma multi_compile _ _FORWARD_PLUS _CLUSTER_LIGHT_LOOP
            #pragma multi_compile_fragment _ _SHADOWS_SOFT
            #pragma multi_compile_fog
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"

            TEXTURE2D(_BaseMap);
            SAMPLER(sampler_BaseMap);
            TEXTURE2D(_BumpMap);
            SAMPLER(sampler_BumpMap);
            CBUFFER_START(UnityPerMaterial)
                float _Tiling, _Sharpness, _BumpScale, _Smoothness, _Wind, _RippleLength, _RippleSlope, _Glitter;
            CBUFFER_END

            struct Corner
            {
                float3 position : POSITION;
                float3 normal : NORMAL;
                float4 colour : COLOR;
            };

            struct Pixel
            {
                float4 onScreen : SV_POSITION;
                float3 place : TEXCOORD0;
                float3 facing : TEXCOORD1;
                float fog : TEXCOORD2;
                float4 colour : COLOR;
            };

            Pixel Vertex(Corner corner)
            {
                Pixel pixel;
                pixel.place = TransformObjectToWorld(corner.position);
                pixel.onScreen = TransformWorldToHClip(pixel.place);
                pixel.facing = TransformObjectToWorldNormal(corner.normal);
                pixel.fog = ComputeFogFactor(pixel.onScreen.z);
                pixel.colour = corner.colour;
                return pixel;
            }

            float3 MapColour(float2 uv)
            {
                return SAMPLE_TEXTURE2D(_BaseMap, sampler_BaseMap, uv).rgb;
            }

            // How the relief rises along U and V.
            float2 MapSlope(float2 uv)
            {
                float3 lean = UnpackNormal(SAMPLE_TEXTURE2D(_BumpMap, sampler_BumpMap, uv));
                return -lean.xy / max(lean.z, 0.2);
            }

            // They fade out on slip faces, and where they get finer than a pixel. X is the scene's, negated.
            float3 Ripples(float3 p, float level, float width)
            {
                float2 wind = -float2(cos(radians(_Wind)), sin(radians(_Wind)));
                float2 q = float2(dot(p.xz, wind), dot(p.xz, float2(-wind.y, wind.x))) / _RippleLength;
                float phase = 6.2832 * q.x + 2.1 * sin(0.83 * q.y + 1.7 * sin(0.31 * q.x)) + 5.0 * sin(0.19 * q.y);
                float share = smoothstep(0.84, 0.95, level) * saturate(0.25 * _RippleLength / width - 0.5);
                return float3(wind.x, 0.0, wind.y) * share * _RippleSlope * (cos(phase) - 0.35 * cos(2.0 * phase));
            }

            // From 0 to 1, for each grain.
            float Grain(float3 p)
            {
                uint3 keys = asuint(int3(floor(p))) * uint3(668265263u, 374761393u, 1103515245u);
                uint key = keys.x ^ keys.y ^ keys.z;
                return float((key ^ (key >> 15)) * 2146121005u >> 16) / 65535.0;
            }

            half4 Fragment(Pixel pixel) : SV_Target
            {
                float3 n = normalize(pixel.facing);
                float3 shares = pow(abs(n), _Sharpness);
                shares /= shares.x + shares.y + shares.z;
                float3 p = pixel.place * _Tiling;
                float3 detail = shares.x * MapColour(p.zy) + shares.y * MapColour(p.xz) + shares.z * MapColour(p.xy);
                float3 slope = shares.x * float3(0.0, MapSlope(p.zy).yx) + shares.y * float3(MapSlope(p.xz), 0.0).xzy;
                slope = (slope + shares.z * float3(MapSlope(p.xy), 0.0)) * _BumpScale;
                float width = max(length(fwidth(pixel.place)), 0.00001);
                slope += Ripples(pixel.place, n.y, width);
                float sparkle = _Glitter * step(0.99, Grain(pixel.place * 120.0)) * saturate(2.0 - 120.0 * width);

                // The bake has darkened its colours by the occlusion, and keeps that in alpha.
                SurfaceData surface = (SurfaceData)0;
                surface.albedo = detail * pixel.colour.rgb / max(pixel.colour.a, 0.01);
                surface.occlusion = pixel.colour.a;
                surface.smoothness = lerp(_Smoothness, 0.85, sparkle);
                surface.alpha = 1.0;

                InputData input = (InputData)0;
                input.positionWS = pixel.place;
                input.normalWS = normalize(n - slope + n * dot(n, slope));
                input.viewDirectionWS = GetWorldSpaceNormalizeViewDir(pixel.place);
                input.shadowCoord = TransformWorldToShadowCoord(pixel.place);
                input.bakedGI = SampleSH(input.normalWS);
                input.normalizedScreenSpaceUV = GetNormalizedScreenSpaceUV(pixel.onScreen);
                input.shadowMask = 1.0;
                return half4(MixFog(UniversalFragmentPBR(input, surface).rgb, pixel.fog), 1.0);
            }
            ENDHLSL
        }
        UsePass "Universal Render Pipeline/Lit/SHADOWCASTER"
        UsePass "Universal Render Pipeline/Lit/DEPTHONLY"
        UsePass "Universal Render Pipeline/Lit/DEPTHNORMALS"
    }
}
