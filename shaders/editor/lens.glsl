// The viewport's projection. Depth is metres in front of the eye.

uniform bool u_orthographic;
uniform vec2 u_half_extent;  // at a depth of one metre, or at any if orthographic
uniform float u_near;
uniform float u_far;

float metres(float stored) {
    return u_orthographic ? mix(u_near, u_far, stored) : u_near / (1.0 - stored + stored * u_near / u_far);
}

// A few steps of the depth buffer, at that depth.
float depth_slack(float depth) {
    return (u_orthographic ? u_far - u_near : depth * depth / u_near) * 2e-7;
}
