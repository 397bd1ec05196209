// oneTBB: task groups, its flow graph for dependencies, and parallel_for.
#include <tbb/flow_graph.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>
#include <tbb/version.h>

#include <deque>

#include "serve.hpp"

struct OneTbb {
    tbb::global_control limit;
    tbb::task_arena arena;

    explicit OneTbb(size_t threads)
        : limit(tbb::global_control::max_allowed_parallelism, threads), arena(int(threads)) {}

    static std::string version() { return TBB_VERSION_STRING; }

    void run_graph(Graph<Independent>& graph) {
        arena.execute([&] {
            tbb::task_group group;
            for (size_t task = 0; task < graph.shape.tasks; ++task)
                group.run([&graph, task] { graph.run(task); });
            group.wait();
        });
    }

    template <class Shape>
    void run_graph(Graph<Shape>& graph) {
        using namespace tbb::flow;
        arena.execute([&] {
            tbb::flow::graph flow;
            std::deque<continue_node<continue_msg>> nodes;
            for (size_t task = 0; task < graph.shape.tasks; ++task) {
                nodes.emplace_back(flow, [&graph, task](continue_msg) { graph.run(task); });
                for (size_t earlier : graph.shape.prerequisites(task))
                    make_edge(nodes[earlier], nodes[task]);
            }
            for (size_t root = 0; graph.shape.prerequisites(root).count == 0; ++root)
                nodes[root].try_put({});
            flow.wait_for_all();
        });
    }

    template <class E>
    void run_loops(E* elements, size_t len, size_t grain, size_t calls) {
        using Range = tbb::blocked_range<E*>;
        arena.execute([&] {
            for (size_t call = 0; call < calls; ++call)
                tbb::parallel_for(Range(elements, elements + len, grain),
                                  [](const Range& part) { step_all(part.begin(), part.end()); });
        });
    }

    template <class Problem>
    static uint64_t fork(Problem problem) {
        if (problem.is_leaf()) return problem.value();
        uint64_t left = 0, right = 0;
        tbb::parallel_invoke([&] { left = fork(problem.left()); }, [&] { right = fork(problem.right()); });
        return problem.value() + left + right;
    }

    template <class Problem>
    uint64_t fork_join(Problem problem) {
        return arena.execute([&] { return fork(problem); });
    }
};

int main(int argc, char** argv) { serve<OneTbb>(argc, argv); }
