// From exposed linear light to linear values that a screen can show. These are the curves that three.js uses.

#if defined(TONE_NEUTRAL)
// Khronos PBR Neutral: colours stay as authored up to a knee, and above it bend towards white.
vec3 tone_mapped(vec3 light) {
    const float KNEE = 0.76;
    const float ROOM = 1.0 - KNEE;
    float least = min(light.r, min(light.g, light.b));
    light -= least < 0.08 ? least - 6.25 * least * least : 0.04;
    float peak = max(max(light.r, max(light.g, light.b)), KNEE);
    float fitted = 1.0 - ROOM * ROOM / (peak + ROOM - KNEE);
    return mix(vec3(fitted), light * (fitted / peak), 1.0 / (0.15 * (peak - fitted) + 1.0));
}
#elif defined(TONE_ACES)
// Stephen Hill's fit of the ACES reference and output transforms.
vec3 tone_mapped(vec3 light) {
    const mat3 INTO = mat3(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
    const mat3 BACK = mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
    vec3 x = INTO * (light / 0.6);
    return BACK * ((x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.4329510) + 0.238081));
}
#elif defined(TONE_AGX)
// Troy Sobotka's AgX: a sigmoid over 16.5 stops, in Rec. 2020 primaries drawn in towards white.
vec3 tone_mapped(vec3 light) {
    const mat3 TO_2020 = mat3(0.6274, 0.0691, 0.0164, 0.3293, 0.9195, 0.0880, 0.0433, 0.0113, 0.8956);
    const mat3 FROM_2020 = mat3(1.6605, -0.1246, -0.0182, -0.5876, 1.1329, -0.1006, -0.0728, -0.0083, 1.1187);
    const mat3 INSET = mat3(0.856627, 0.137319, 0.111898, 0.095121, 0.761242, 0.076799, 0.048252, 0.101439, 0.811302);
    const mat3 OUTSET = mat3(
        1.127101, -0.141330, -0.141330, -0.110607, 1.157824, -0.110607, -0.016494, -0.016494, 1.251936
    );
    vec3 x = clamp((log2(max(INSET * (TO_2020 * light), 1e-10)) + 12.47393) / 16.5, 0.0, 1.0);
    x = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return FROM_2020 * pow(max(OUTSET * x, 0.0), vec3(2.2));
}
#elif defined(TONE_REINHARD)
vec3 tone_mapped(vec3 light) {
    return light / (1.0 + light);
}
#else
vec3 tone_mapped(vec3 light) {
    return light;
}
#endif
