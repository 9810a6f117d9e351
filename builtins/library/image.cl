// Images, as the specification's chapter on image addressing and filtering describes them.
//
// Addressing is computed here and texels are fetched by index, which is exact and needs no Vulkan sampler.
// Only linear filtering goes to the texture unit, where there is one. Sampler bits are almost always
// constant, so one mode's few instructions are all that remains.
//
// Inside, a position has three lanes whatever the image's shape: its axes, then an array's layer, then zeros.
// A parameter named `zero` only says which type of texel is meant.

size_t get_image_array_size(IMAGE image) { return (uint)__image_layers(image); }

intD get_image_dim(IMAGE image) {
    int4 size = (int4)(get_image_width(image), get_image_height(image), AXES > 2 ? get_image_depth(image) : 0, 0);
    return size.DIMENSIONS;
}

int3 __image_size(IMAGE image) {
    int3 size = (int3)(get_image_width(image), 1, 1);
    if (AXES > 1) size.y = get_image_height(image);
    if (AXES > 2) size.z = get_image_depth(image);
    if (LAYERED) size.LAYER = __image_layers(image);
    return size;
}

uint __addressing(uint sampler) { return sampler & (CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT); }

float4 __fetch(float zero, IMAGE image, int3 at) { return __fetch_float(image, at.COORDINATES); }

I4 __fetch(I zero, IMAGE image, int3 at) {
    if (T_SIGNED) return as_I4(__fetch_int(image, at.COORDINATES));
    else return as_I4(__fetch_uint(image, at.COORDINATES));
}

// The texel at any index. Modes that leave the outside undefined get the edge, since Vulkan must not see it.
T4 __addressed(T zero, IMAGE image, uint sampler, int3 at) {
    int3 inside = max(min(at, __image_size(image) - 1), 0);
    T4 texel = __fetch(zero, image, inside);
    if (__addressing(sampler) != CLK_ADDRESS_CLAMP) return texel;
    int outside = (at.x != inside.x) | (AXES > 1 & at.y != inside.y) | (AXES > 2 & at.z != inside.z);
    int order = get_image_channel_order(image);
    T alpha = (order == CLK_R) | (order == CLK_RG);
    return select(texel, (T4)(zero, zero, zero, alpha), (int4)(-outside));
}

// A position in texels, folded into the image by the repeating modes, and near enough to it to fit an int.
float3 __unnormalized(IMAGE image, uint sampler, float3 place) {
    float3 size = convert_float3(__image_size(image));
    float3 at = place;
    if (sampler & CLK_NORMALIZED_COORDS_TRUE) {
        if (__addressing(sampler) == CLK_ADDRESS_REPEAT) at -= floor(at);
        if (__addressing(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) at = fabs(at - 2.0f * rint(0.5f * at));
        at *= size;
    }
    if (LAYERED) at.LAYER = rint(place.LAYER);
    return fmin(fmax(at, -1.0f), size + 1.0f);
}

// An index that is at most one image away, brought back if the mode repeats. Mirroring equals clamping there.
int3 __wrapped(IMAGE image, uint sampler, int3 at) {
    if (__addressing(sampler) != CLK_ADDRESS_REPEAT) return at;
    int3 size = __image_size(image);
    int3 wrapped = at + (size & (at < 0)) - (size & (at >= size));
    if (LAYERED) wrapped.LAYER = at.LAYER;
    return wrapped;
}

float4 __blend(float4 low, float4 high, float weight) { return mad(high, (float4)weight, low * (1.0f - weight)); }

float4 __filtered_row(IMAGE image, uint sampler, int3 low, int high_x, float weight) {
    float4 left = __addressed(0.0f, image, sampler, low);
    return __blend(left, __addressed(0.0f, image, sampler, (int3)(high_x, low.yz)), weight);
}

float4 __filtered_plane(IMAGE image, uint sampler, int3 low, int2 high, float2 weight) {
    float4 first = __filtered_row(image, sampler, low, high.x, weight.x);
    if (AXES == 1) return first;
    else return __blend(first, __filtered_row(image, sampler, (int3)(low.x, high.y, low.z), high.x, weight.x), weight.y);
}

float4 __filtered_in_code(IMAGE image, uint sampler, float3 place) {
    float3 at = __unnormalized(image, sampler, place);
    float3 corner = floor(at - 0.5f);
    float3 weight = at - 0.5f - corner;
    if (LAYERED) corner.LAYER = at.LAYER;
    int3 low = __wrapped(image, sampler, convert_int3(corner));
    int3 high = __wrapped(image, sampler, convert_int3(corner) + 1);
    float4 front = __filtered_plane(image, sampler, low, high.xy, weight.xy);
    if (AXES < 3) return front;
    else return __blend(front, __filtered_plane(image, sampler, (int3)(low.xy, high.z), high.xy, weight.xy), weight.z);
}

float4 __filtered_by_texture_unit(IMAGE image, uint sampler, float3 place) {
    uint normalized = sampler & CLK_NORMALIZED_COORDS_TRUE;
    uint mode = __addressing(sampler);
    // Vulkan allows unnormalized coordinates only with clamping, and only in plain 1D and 2D images.
    if (mode == CLK_ADDRESS_NONE || (!normalized && mode != CLK_ADDRESS_CLAMP)) mode = CLK_ADDRESS_CLAMP_TO_EDGE;
    float3 at = place;
    if (LAYERED || AXES == 3) {
        if (!normalized) at /= convert_float3(__image_size(image));
        if (LAYERED) at.LAYER = rint(place.LAYER);
        normalized = CLK_NORMALIZED_COORDS_TRUE;
    }
    return __sample(image, normalized | mode | CLK_FILTER_LINEAR, at.COORDINATES);
}

float4 __filtered(IMAGE image, uint sampler, float3 place) {
    if (SAMPLEABLE && TEXTURE_UNIT && __is_constant(sampler)) {
        // NVIDIA's units miss the conformance tests' tolerance of 2^-7 in these cases.
        int type = get_image_channel_data_type(image);
        int is_coarse = type == CLK_SNORM_INT8;
        if (AXES == 3) is_coarse |= (type == CLK_SNORM_INT16) | (__addressing(sampler) == CLK_ADDRESS_MIRRORED_REPEAT);
        if (FILTERS_FINELY || !is_coarse) return __filtered_by_texture_unit(image, sampler, place);
    }
    return __filtered_in_code(image, sampler, place);
}

R4 __read_image(IMAGE image, uint sampler, FC coordinates) {
    float3 place = ((float4)(coordinates PADDING)).xyz;
    // Only floats can be filtered.
    if (TEXEL_IS_FLOAT && (sampler & CLK_FILTER_LINEAR)) return convert_R4(__filtered(image, sampler, place));
    int3 at = __wrapped(image, sampler, convert_int3(floor(__unnormalized(image, sampler, place))));
    return convert_R4(__addressed((TEXEL)0, image, sampler, at));
}

// Integer coordinates are defined only for unnormalized, nearest, clamping samplers.
R4 __read_image(IMAGE image, uint sampler, IC coordinates) {
    return convert_R4(__addressed((TEXEL)0, image, sampler, ((int4)(coordinates PADDING)).xyz));
}

R4 __read_image(IMAGE image, IC coordinates) {
    return convert_R4(__addressed((TEXEL)0, image, CLK_ADDRESS_NONE, ((int4)(coordinates PADDING)).xyz));
}

// Vulkan converts floats as OpenCL does, but leaves integers that do not fit their channel undefined.
float4 __saturated(float4 color, IMAGE image) { return color; }

I4 __saturated(I4 color, IMAGE image) {
    // The three types of each sign are numbered in order of size.
    int bits = 8 << (get_image_channel_data_type(image) - (T_SIGNED ? CLK_SIGNED_INT8 : CLK_UNSIGNED_INT8));
    I most = T_MAX >> (32 - bits);
    return max(min(color, most), (I)(T_SIGNED ? ~most : 0));
}

// A write outside the image is dropped.
void __write_image(IMAGE image, IC coordinates, R4 color) {
    int3 at = ((int4)(coordinates PADDING)).xyz;
    int3 inside = as_uint3(at) < as_uint3(__image_size(image));
    TEXEL4 texel = __saturated((TEXEL4)((TEXEL)color.x, (TEXEL)color.y, (TEXEL)color.z, (TEXEL)color.w), image);
    if (ROBUST_IMAGES || all(inside.COORDINATES)) __store_texel(image, at.COORDINATES, texel);
}
