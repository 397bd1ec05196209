// The work of the scheduler's rows and the checks of its results: the twin of the Rust library in
// ../src, which explains each piece.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

inline void require(bool holds, const char* complaint) {
    if (!holds) {
        std::fprintf(stderr, "error: %s\n", complaint);
        std::_Exit(1);
    }
}

inline float logistic(float x, uint32_t rounds) {
    for (uint32_t i = 0; i < rounds; ++i) x = 3.9f * x * (1.0f - x);
    return x;
}

struct Light {
    float value;
    static Light make(float value, bool) { return {value}; }
    void step() { value = value * 1.0001f + 1.0f; }
};

struct Compute {
    float value;
    static Compute make(float value, bool) { return {value}; }
    void step() { value = logistic(value, 16); }
};

template <bool IsEven>
struct Scalar {
    float value;
    uint32_t rounds;
    static Scalar make(float value, bool is_in_first_eighth) {
        return {value, IsEven ? 24u : is_in_first_eighth ? 126u : 2u};
    }
    void step() { value = logistic(value, rounds); }
};

template <class E>
void step_all(E* first, E* last) {
    for (; first != last; ++first) first->step();
}

template <class E>
struct Elements {
    static constexpr size_t STATES = 64;
    using States = std::array<E, 2 * STATES>;
    std::vector<E> all;

    explicit Elements(size_t len) : all(len) { reset(); }

    void check_and_reset(size_t steps) {
        States expected = states(steps);
        for (size_t i = 0; i < all.size(); ++i)
            require(all[i].value == expected[state_of(i)].value, "a loop gave a wrong result");
        reset();
    }

private:
    size_t state_of(size_t i) const { return i % STATES + (i < all.size() / 8 ? 0 : STATES); }

    static States states(size_t steps) {
        States states;
        for (size_t i = 0; i < states.size(); ++i)
            states[i] = E::make(float(i % STATES + 1) / (STATES + 2), i < STATES);
        while (steps--) step_all(states.data(), states.data() + states.size());
        return states;
    }

    void reset() {
        States start = states(0);
        for (size_t i = 0; i < all.size(); ++i) all[i] = start[state_of(i)];
    }
};

struct Prerequisites {
    size_t tasks[3];
    int count = 0;
    void add(size_t task) { tasks[count++] = task; }
    const size_t* begin() const { return tasks; }
    const size_t* end() const { return tasks + count; }
};

struct Independent {
    size_t tasks;
    static constexpr size_t rounds = 0;
    Prerequisites prerequisites(size_t) const { return {}; }
};

struct Chain {
    size_t tasks;
    static constexpr size_t rounds = 0, reach = 1;
    Prerequisites prerequisites(size_t task) const {
        Prerequisites before;
        if (task > 0) before.add(task - 1);
        return before;
    }
};

struct Wavefront {
    static constexpr size_t side = 256, tasks = side * side, rounds = 0, reach = side;
    Prerequisites prerequisites(size_t task) const {
        Prerequisites before;
        if (task >= side) before.add(task - side);
        if (task % side > 0) before.add(task - 1);
        return before;
    }
};

struct Stencil {
    size_t width, tasks, rounds, reach = width + 1;
    Prerequisites prerequisites(size_t task) const {
        Prerequisites before;
        if (task < width) return before;
        if (task % width > 0) before.add(task - width - 1);
        before.add(task - width);
        if (task % width + 1 < width) before.add(task - width + 1);
        return before;
    }
};

template <class Shape>
struct Graph {
    Shape shape;
    std::vector<uint64_t> cells, expected;

    explicit Graph(Shape shape) : shape(shape), cells(shape.tasks), expected(shape.tasks) {
        for (size_t task = 0; task < shape.tasks; ++task) run(task);
        cells.swap(expected);
    }

    void run(size_t task) {
        uint64_t x = 1;
        for (size_t input : shape.prerequisites(task)) x += cells[input];
        for (size_t i = 0; i < shape.rounds; ++i) x = (x ^ (x >> 29)) * 0xbf58476d1ce4e5b9;
        cells[task] = x;
    }

    void check_and_reset() {
        require(cells == expected, "a task ran early or not at all");
        std::fill(cells.begin(), cells.end(), 0);
    }
};

struct Fibonacci {
    uint64_t n;
    bool is_leaf() const { return n < 2; }
    uint64_t value() const { return is_leaf() ? n : 0; }
    Fibonacci left() const { return {n - 1}; }
    Fibonacci right() const { return {n - 2}; }
};

struct Tree {
    uint64_t value;
    std::unique_ptr<Tree[]> children;

    static Tree make(uint64_t depth) {
        Tree tree{depth + 1, nullptr};
        if (depth > 0) tree.children.reset(new Tree[2]{make(depth - 1), make(depth - 1)});
        return tree;
    }
};

struct TreeSum {
    const Tree* tree;
    bool is_leaf() const { return !tree->children; }
    uint64_t value() const { return tree->value; }
    TreeSum left() const { return {&tree->children[0]}; }
    TreeSum right() const { return {&tree->children[1]}; }
};

template <class Problem>
uint64_t solve(Problem problem) {
    if (problem.is_leaf()) return problem.value();
    return problem.value() + solve(problem.left()) + solve(problem.right());
}
