// The kernels of src/kernels.rs, with the same operations in the same order.
//
// Each takes the same arguments, and returns how many values it wrote. Arrays of structs are read and
// written with the library's transposing functions, not with gathers, so `count` is a multiple of 64.

typedef float<3> Vec3;
typedef unsigned int u32;

#define KERNEL(name) \
    export uniform int name(uniform int count, uniform float input[], uniform float output[], \
                            uniform float table[], uniform int entries, uniform int n)
#define EACH for (uniform int first = 0; first < count; first += programCount)
#define OUT output[first + programIndex]

static inline Vec3 vec3(float x, float y, float z) { Vec3 v = {x, y, z}; return v; }
static inline uniform Vec3 entry(uniform float table[], uniform int k) {
    uniform Vec3 v = {table[4 * k], table[4 * k + 1], table[4 * k + 2]};
    return v;
}
static inline float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline uniform float dot(uniform Vec3 a, uniform Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline float length(Vec3 a) { return sqrt(dot(a, a)); }
static inline float lerp(float a, float b, float t) { return a + (b - a) * t; }

static inline Vec3 load3(uniform float from[], uniform int first) {
    float x, y, z;
    aos_to_soa3(&from[3 * first], &x, &y, &z);
    return vec3(x, y, z);
}

static inline void store3(uniform float to[], uniform int first, Vec3 v) {
    soa_to_aos3(v.x, v.y, v.z, &to[3 * first]);
}

static inline float scene(Vec3 p) {
    float ball = length(p - vec3(0, 0, 4)) - 1;
    Vec3 q = p - vec3(1.5f, -0.5f, 3.5f);
    float around = sqrt(q.x * q.x + q.z * q.z) - 0.8f;
    float ring = sqrt(around * around + q.y * q.y) - 0.2f;
    return min(min(ball, ring), p.y + 1);
}

static inline u32 hash(u32 x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

static inline float signed_unit(u32 bits) { return (float)(int)bits * (1.0f / 2147483648.0f); }
static inline float lattice(int x, int y) { return signed_unit(hash((u32)x + (u32)y * 7919u)); }
static inline float normal_density(float x) { return 0.3989423f * exp(-0.5f * x * x); }

static inline float normal_distribution(float x) {
    float k = 1 / (1 + 0.33267f * abs(x));
    float tail = normal_density(x) * k * (0.4361836f + k * (-0.1201676f + k * 0.937298f));
    return x > 0 ? 1 - tail : tail;
}

KERNEL(mandelbrot) {
    EACH {
        float cx, cy;
        aos_to_soa2(&input[2 * first], &cx, &cy);
        float x = cx, y = cy;
        int turns = 0;
        while (and(turns < n, x * x + y * y <= 4)) {
            unmasked {
                float next = x * x - y * y + cx;
                y = 2 * x * y + cy;
                x = next;
            }
            turns += 1;
        }
        OUT = floatbits(turns);
    }
    return count;
}

KERNEL(ray_march) {
    EACH {
        Vec3 ray = load3(input, first);
        float t = 0;
        for (uniform int step = 0; step < n; ++step) {
            float gap = scene(ray * t);
            if (or(gap < 0.001f, t > 20)) break;
            t += gap;
        }
        OUT = t;
    }
    return count;
}

KERNEL(nearest_hit) {
    EACH {
        Vec3 ray = load3(input, first);
        float nearest = 1000;
        for (uniform int k = 0; k < entries; ++k) {
            uniform Vec3 centre = entry(table, k);
            uniform float radius = table[4 * k + 3];
            float along = dot((varying Vec3)centre, ray);
            float inside = along * along - dot(centre, centre) + radius * radius;
            if (inside >= 0) {
                float t = along - sqrt(inside);
                if (and(t > 0, t < nearest)) nearest = t;
            }
        }
        OUT = nearest;
    }
    return count;
}

KERNEL(occlusion) {
    EACH {
        Vec3 point = load3(input, first);
        float open = 0;
        for (uniform int sample = 0; sample < n; ++sample) {
            u32 x = hash((first + programIndex) * n + sample);
            Vec3 direction = vec3(signed_unit(x), abs(signed_unit(hash(x))), signed_unit(hash(~x)));
            direction = direction * (1 / length(direction));
            bool is_hidden = false;
            for (uniform int k = 0; k < entries; ++k) {
                uniform float radius = table[4 * k + 3];
                Vec3 to = entry(table, k) - point;
                float along = dot(to, direction);
                is_hidden = or(is_hidden, and(along > 0, dot(to, to) - along * along < radius * radius));
                if (all(is_hidden)) break;
            }
            if (!is_hidden) open += direction.y;
        }
        OUT = open / (float)n;
    }
    return count;
}

KERNEL(implied_volatility) {
    EACH {
        float spot, strike, years, quoted;
        aos_to_soa4(&input[4 * first], &spot, &strike, &years, &quoted);
        float moneyness = log(spot / strike), root = sqrt(years), volatility = 0.5f;
        for (uniform int step = 0; step < n; ++step) {
            float spread = volatility * root;
            float d = moneyness / spread + 0.5f * spread;
            float error = spot * normal_distribution(d) - strike * normal_distribution(d - spread) - quoted;
            if (abs(error) < 0.001f) break;
            volatility -= error / (spot * normal_density(d) * root);
        }
        OUT = volatility;
    }
    return count;
}

KERNEL(gravity) {
    EACH {
        Vec3 position = load3(input, first), sum = vec3(0, 0, 0);
        for (uniform int k = 0; k < entries; ++k) {
            Vec3 to = entry(table, k) - position;
            float squared = dot(to, to) + 0.01f;
            sum = sum + to * (table[4 * k + 3] / (squared * sqrt(squared)));
        }
        store3(output, first, sum);
    }
    return 3 * count;
}

KERNEL(octaves) {
    EACH {
        float px, py, sum = 0;
        aos_to_soa2(&input[2 * first], &px, &py);
        uniform float amplitude = 1;
        for (uniform int octave = 0; octave < n; ++octave) {
            float cx = floor(px), cy = floor(py);
            float fx = px - cx, fy = py - cy;
            int x = (int)cx, y = (int)cy;
            float tx = fx * fx * (3 - 2 * fx), ty = fy * fy * (3 - 2 * fy);
            float below = lerp(lattice(x, y), lattice(x + 1, y), tx);
            float above = lerp(lattice(x, y + 1), lattice(x + 1, y + 1), tx);
            sum += amplitude * lerp(below, above, ty);
            px *= 2;
            py *= 2;
            amplitude *= 0.5f;
        }
        OUT = sum;
    }
    return count;
}

KERNEL(key_frames) {
    EACH {
        float time = input[first + programIndex];
        int low = 0, high = entries - 1;
        while (high - low > 1) {
            int middle = (low + high) >> 1;
            if (table[2 * middle] <= time) low = middle; else high = middle;
        }
        float start = table[2 * low];
        OUT = lerp(table[2 * low + 1], table[2 * high + 1], (time - start) / (table[2 * high] - start));
    }
    return count;
}

KERNEL(cull) {
    uniform int len = 0;
    EACH {
        float x, y, z, radius;
        aos_to_soa4(&input[4 * first], &x, &y, &z, &radius);
        bool is_outside = false;
        for (uniform int k = 0; k < entries; ++k) {
            float distance = dot((varying Vec3)entry(table, k), vec3(x, y, z)) + table[4 * k + 3];
            is_outside = or(is_outside, distance < -radius);
        }
        if (!is_outside) len += packed_store_active((uniform int * uniform)&output[len], first + programIndex);
    }
    return len;
}

// `output` has the positions, and then the previous ones.
KERNEL(verlet) {
    EACH {
        Vec3 position = load3(output, first);
        Vec3 next = position + (position - load3(output, count + first)) * 0.99f + entry(table, 0);
        if (next.y < 0) next.y = 0;
        store3(output, count + first, position);
        store3(output, first, next);
    }
    return 6 * count;
}

KERNEL(common_divisor) {
    EACH {
        float left, right;
        aos_to_soa2(&input[2 * first], &left, &right);
        u32 a = intbits(left), b = intbits(right);
        while (b != 0) {
            // Lanes that have finished divide too.
            u32 rest = a % max(b, 1u);
            a = b;
            b = rest;
        }
        OUT = floatbits(a);
    }
    return count;
}

KERNEL(trajectory) {
    EACH {
        Vec3 position = vec3(0, 0, 0), velocity = load3(input, first);
        do {
            velocity = velocity + (vec3(0, -9.8f, 0) - velocity * (0.02f * length(velocity))) * 0.02f;
            position = position + velocity * 0.02f;
        } while (!(position.y < 0));
        store3(output, first, position);
    }
    return 3 * count;
}
