// The `main` of each C++ peer. It answers the harness's requests for samples of one piece of work:
//
//   PROGRAM THREADS version
//   PROGRAM THREADS independent|chain JOBS
//   PROGRAM THREADS wavefront
//   PROGRAM THREADS stencil STEPS            (each request gives the rounds of work per job)
//   PROGRAM THREADS fibonacci|tree DEPTH
//   PROGRAM THREADS light|heavy|uneven|compute LENGTH warm|asleep|sparse REPEATS GROUP
#pragma once

#include <chrono>
#include <ctime>
#include <iostream>
#include <map>
#include <string>
#include <thread>

#include "work.hpp"

template <class Work>
double nanoseconds(Work work) {
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

template <class Sample>
void answer_requests(Sample sample) {
    for (size_t grain; std::cin >> grain;) std::cout << std::fixed << sample(grain) << std::endl;
}

template <class Peer, class Shape>
double sample_graph(Peer& peer, Graph<Shape>& graph) {
    double elapsed = nanoseconds([&] { peer.run_graph(graph); });
    graph.check_and_reset();
    return elapsed;
}

template <class Peer, class Shape>
void serve_graph(Peer& peer, Shape shape) {
    Graph graph(shape);
    answer_requests([&](size_t) { return sample_graph(peer, graph); });
}

template <class Peer>
void serve_stencil(Peer& peer, size_t width, size_t steps) {
    std::map<size_t, Graph<Stencil>> graphs;
    answer_requests([&](size_t rounds) {
        auto entry = graphs.try_emplace(rounds, Stencil{width, width * steps, rounds}).first;
        return sample_graph(peer, entry->second);
    });
}

template <class Peer, class Problem>
void serve_recursion(Peer& peer, Problem problem) {
    uint64_t expected = solve(problem);
    answer_requests([&](size_t) {
        uint64_t result = 0;
        double elapsed = nanoseconds([&] { result = peer.fork_join(problem); });
        require(result == expected, "a recursion gave a wrong result");
        return elapsed;
    });
}

template <class E, class Peer>
void serve_loop(Peer& peer, size_t len, const std::string& pace, size_t repeats, size_t group) {
    Elements<E> elements(len);
    answer_requests([&](size_t grain) {
        size_t steps = 0;
        auto run = [&](size_t calls) {
            if (calls > 0) peer.run_loops(elements.all.data(), len, grain, calls);
            steps += calls;
        };
        double figure;
        if (pace == "sparse") {
            std::clock_t cpu = std::clock();
            double elapsed = nanoseconds([&] {
                for (size_t i = 0; i < repeats; ++i) {
                    run(1);
                    std::this_thread::sleep_for(std::chrono::milliseconds(16));
                }
            });
            figure = 1e3 * double(std::clock() - cpu) / CLOCKS_PER_SEC / (elapsed / 1e9);
        } else {
            run(repeats / 4 * group);
            figure = nanoseconds([&] { run(repeats * group); }) / repeats;
        }
        elements.check_and_reset(steps);
        return figure;
    });
}

template <class Peer>
void serve(int argc, char** argv) {
    std::vector<std::string> arguments(argv, argv + argc);
    auto number = [&](size_t i) -> size_t { return std::stoul(arguments.at(i)); };
    const std::string& work = arguments.at(2);
    if (work == "version") {
        std::cout << Peer::version() << ", " << BUILT_WITH << "\n";
        return;
    }
    Peer peer(number(1));
    auto loop = [&]<class E>(E) { serve_loop<E>(peer, number(3), arguments.at(4), number(5), number(6)); };

    if (work == "independent") serve_graph(peer, Independent{number(3)});
    else if (work == "chain") serve_graph(peer, Chain{number(3)});
    else if (work == "wavefront") serve_graph(peer, Wavefront{});
    else if (work == "stencil") serve_stencil(peer, number(1), number(3));
    else if (work == "fibonacci") serve_recursion(peer, Fibonacci{number(3)});
    else if (work == "tree") {
        Tree tree = Tree::make(number(3));
        serve_recursion(peer, TreeSum{&tree});
    }
    else if (work == "light") loop(Light{});
    else if (work == "compute") loop(Compute{});
    else if (work == "heavy") loop(Scalar<true>{});
    else if (work == "uneven") loop(Scalar<false>{});
    else require(false, "no such work");
}
