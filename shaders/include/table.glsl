// Reads a TableTexture by the number of a texel.

uvec4 table_words(usampler2D table, int index) {
    return texelFetch(table, ivec2(index & 2047, index >> 11), 0);
}

vec4 table_floats(usampler2D table, int index) {
    return uintBitsToFloat(table_words(table, index));
}
