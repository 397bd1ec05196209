// Taskflow. Outside threads do not help it, so each sample runs on one of its workers.
#include <bit>
#include <ranges>
#include <taskflow/taskflow.hpp>
// After the main header, which it needs.
#include <taskflow/algorithm/for_each.hpp>

#include "serve.hpp"

struct Taskflow {
    tf::Executor executor;

    explicit Taskflow(size_t threads) : executor(threads) {}

    static std::string version() { return tf::version(); }

    template <class Work>
    void on_worker(Work work) {
        executor.silent_async(work);
        executor.wait_for_all();
    }

    void run_graph(Graph<Independent>& graph) {
        on_worker([&] {
            for (size_t task = 0; task < graph.shape.tasks; ++task)
                executor.silent_async([&graph, task] { graph.run(task); });
        });
    }

    template <class Shape>
    void run_graph(Graph<Shape>& graph) {
        on_worker([&] {
            size_t mask = std::bit_ceil(graph.shape.reach) - 1;
            std::vector<tf::AsyncTask> recent(mask + 1);
            for (size_t task = 0; task < graph.shape.tasks; ++task) {
                // References, because copying a handle counts a reference.
                Prerequisites before = graph.shape.prerequisites(task);
                auto handles = before | std::views::transform([&](size_t earlier) -> auto& {
                    return recent[earlier & mask];
                });
                recent[task & mask] = executor.silent_dependent_async(
                    [&graph, task] { graph.run(task); }, handles.begin(), handles.end());
            }
        });
    }

    template <class E>
    void run_loops(E* elements, size_t len, size_t grain, size_t calls) {
        on_worker([&] {
            tf::Taskflow flow;
            flow.for_each_by_index(
                tf::IndexRange<size_t>(0, len, 1),
                [=](tf::IndexRange<size_t> part) { step_all(elements + part.begin(), elements + part.end()); },
                tf::DynamicPartitioner(grain));
            for (size_t call = 0; call < calls; ++call) executor.corun(flow);
        });
    }

    template <class Problem>
    uint64_t fork(Problem problem) {
        if (problem.is_leaf()) return problem.value();
        uint64_t forked = 0;
        tf::TaskGroup group = executor.task_group();
        group.silent_async([&] { forked = fork(problem.left()); });
        uint64_t kept = fork(problem.right());
        group.corun();
        return problem.value() + forked + kept;
    }

    template <class Problem>
    uint64_t fork_join(Problem problem) {
        uint64_t result = 0;
        on_worker([&] { result = fork(problem); });
        return result;
    }
};

int main(int argc, char** argv) { serve<Taskflow>(argc, argv); }
