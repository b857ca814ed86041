// What a page may use without declaring it. The page's own declaration of a name takes the place of ours.

float dunebake_time, dunebake_distance;
vec3 dunebake_point;

// Shadertoy's inputs, for a full HD picture at 60 frames a second, with the mouse untouched.
float iTime = dunebake_time;
float iGlobalTime = dunebake_time;
float iTimeDelta = 1.0 / 60.0;
float iFrameRate = 60.0;
int iFrame = int(max(60.0 * dunebake_time, 0.0));
vec3 iResolution = vec3(1920.0, 1080.0, 1.0);
vec4 iMouse = vec4(0.0);
vec4 iDate = vec4(2000.0, 0.0, 1.0, dunebake_time);
float iSampleRate = 44100.0;
float iChannelTime[4] = float[](dunebake_time, dunebake_time, dunebake_time, dunebake_time);
uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3, iChannelResolution;

// Pages write `mod(p, vec3(4, 0, 4))` to repeat along two axes. That is undefined, but drivers fold it to this.
float dunebake_mod(float x, float y) { return mix(mod(x, y), x, y == 0.0); }
vec2 dunebake_mod(vec2 x, vec2 y) { return mix(mod(x, y), x, equal(y, vec2(0.0))); }
vec3 dunebake_mod(vec3 x, vec3 y) { return mix(mod(x, y), x, equal(y, vec3(0.0))); }
vec4 dunebake_mod(vec4 x, vec4 y) { return mix(mod(x, y), x, equal(y, vec4(0.0))); }
vec2 dunebake_mod(vec2 x, float y) { return dunebake_mod(x, vec2(y)); }
vec3 dunebake_mod(vec3 x, float y) { return dunebake_mod(x, vec3(y)); }
vec4 dunebake_mod(vec4 x, float y) { return dunebake_mod(x, vec4(y)); }

// The built-in functions that WGSL lacks.
bool dunebake_isnan(float x) { return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u; }
bvec2 dunebake_isnan(vec2 x) { return greaterThan(floatBitsToUint(x) & 0x7fffffffu, uvec2(0x7f800000u)); }
bvec3 dunebake_isnan(vec3 x) { return greaterThan(floatBitsToUint(x) & 0x7fffffffu, uvec3(0x7f800000u)); }
bvec4 dunebake_isnan(vec4 x) { return greaterThan(floatBitsToUint(x) & 0x7fffffffu, uvec4(0x7f800000u)); }
bool dunebake_isinf(float x) { return (floatBitsToUint(x) & 0x7fffffffu) == 0x7f800000u; }
bvec2 dunebake_isinf(vec2 x) { return equal(floatBitsToUint(x) & 0x7fffffffu, uvec2(0x7f800000u)); }
bvec3 dunebake_isinf(vec3 x) { return equal(floatBitsToUint(x) & 0x7fffffffu, uvec3(0x7f800000u)); }
bvec4 dunebake_isinf(vec4 x) { return equal(floatBitsToUint(x) & 0x7fffffffu, uvec4(0x7f800000u)); }
float normalize(float x) { return x / abs(x); }
float faceforward(float n, float ray, float facing) { return ray * facing < 0.0 ? n : -n; }
float reflect(float ray, float n) { return ray - 2.0 * n * ray * n; }
float refract(float ray, float n, float ratio) { return refract(vec2(ray, 0.0), vec2(n, 0.0), ratio).x; }
mat2x2 dunebake_outerProduct(vec2 c, vec2 r) { return mat2x2(c * r.x, c * r.y); }
mat2x3 dunebake_outerProduct(vec3 c, vec2 r) { return mat2x3(c * r.x, c * r.y); }
mat2x4 dunebake_outerProduct(vec4 c, vec2 r) { return mat2x4(c * r.x, c * r.y); }
mat3x2 dunebake_outerProduct(vec2 c, vec3 r) { return mat3x2(c * r.x, c * r.y, c * r.z); }
mat3x3 dunebake_outerProduct(vec3 c, vec3 r) { return mat3x3(c * r.x, c * r.y, c * r.z); }
mat3x4 dunebake_outerProduct(vec4 c, vec3 r) { return mat3x4(c * r.x, c * r.y, c * r.z); }
mat4x2 dunebake_outerProduct(vec2 c, vec4 r) { return mat4x2(c * r.x, c * r.y, c * r.z, c * r.w); }
mat4x3 dunebake_outerProduct(vec3 c, vec4 r) { return mat4x3(c * r.x, c * r.y, c * r.z, c * r.w); }
mat4x4 dunebake_outerProduct(vec4 c, vec4 r) { return mat4x4(c * r.x, c * r.y, c * r.z, c * r.w); }

// And those that naga cannot read from SPIR-V.
float dunebake_modf(float x, out float whole) { whole = trunc(x); return x - whole; }
vec2 dunebake_modf(vec2 x, out vec2 whole) { whole = trunc(x); return x - whole; }
vec3 dunebake_modf(vec3 x, out vec3 whole) { whole = trunc(x); return x - whole; }
vec4 dunebake_modf(vec4 x, out vec4 whole) { whole = trunc(x); return x - whole; }
float dunebake_frexp(float x, out int power) { power = x == 0.0 ? 0 : (floatBitsToInt(x) >> 23 & 255) - 126; return ldexp(x, -power); }
vec2 dunebake_frexp(vec2 x, out ivec2 power) { return vec2(dunebake_frexp(x.x, power.x), dunebake_frexp(x.y, power.y)); }
vec3 dunebake_frexp(vec3 x, out ivec3 power) { return vec3(dunebake_frexp(x.xy, power.xy), dunebake_frexp(x.z, power.z)); }
vec4 dunebake_frexp(vec4 x, out ivec4 power) { return vec4(dunebake_frexp(x.xy, power.xy), dunebake_frexp(x.zw, power.zw)); }

// naga takes these to be unsigned if their argument is.
int bitCount(uint x) { return bitCount(int(x)); }
ivec2 bitCount(uvec2 x) { return bitCount(ivec2(x)); }
ivec3 bitCount(uvec3 x) { return bitCount(ivec3(x)); }
ivec4 bitCount(uvec4 x) { return bitCount(ivec4(x)); }
int findLSB(uint x) { return findLSB(int(x)); }
ivec2 findLSB(uvec2 x) { return findLSB(ivec2(x)); }
ivec3 findLSB(uvec3 x) { return findLSB(ivec3(x)); }
ivec4 findLSB(uvec4 x) { return findLSB(ivec4(x)); }
int findMSB(uint x) { return findMSB(int(x >> 1u)) + int(min(x, 1u)); }
ivec2 findMSB(uvec2 x) { return findMSB(ivec2(x >> 1u)) + ivec2(min(x, 1u)); }
ivec3 findMSB(uvec3 x) { return findMSB(ivec3(x >> 1u)) + ivec3(min(x, 1u)); }
ivec4 findMSB(uvec4 x) { return findMSB(ivec4(x >> 1u)) + ivec4(min(x, 1u)); }
