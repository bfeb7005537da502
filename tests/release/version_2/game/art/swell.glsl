float swell(float time) { return sin(time); }
