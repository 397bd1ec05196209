// OpenMP: tasks with `depend`, and `parallel for`, under the runtime's default wait policy.
#include <omp.h>

#include "serve.hpp"

struct OpenMp {
    explicit OpenMp(size_t threads) { omp_set_num_threads(int(threads)); }

    static std::string version() { return std::to_string(_OPENMP); }

    void run_graph(Graph<Independent>& graph) {
#pragma omp parallel
#pragma omp single
        for (size_t task = 0; task < graph.shape.tasks; ++task) {
#pragma omp task shared(graph)
            graph.run(task);
        }
    }

    template <class Shape>
    void run_graph(Graph<Shape>& graph) {
        [[maybe_unused]] uint64_t* cells = graph.cells.data();
#pragma omp parallel
#pragma omp single
        for (size_t task = 0; task < graph.shape.tasks; ++task) {
            [[maybe_unused]] Prerequisites before = graph.shape.prerequisites(task);
#pragma omp task shared(graph) depend(out : cells[task]) \
    depend(iterator(k = 0 : before.count), in : cells[before.tasks[k]])
            graph.run(task);
        }
    }

    template <class E>
    void run_loops(E* elements, size_t len, size_t grain, size_t calls) {
        // With a piece per thread there is nothing to balance.
        bool is_static = grain * omp_get_max_threads() >= len;
        omp_set_schedule(is_static ? omp_sched_static : omp_sched_dynamic, 1);
        for (size_t call = 0; call < calls; ++call) {
#pragma omp parallel for schedule(runtime)
            for (size_t first = 0; first < len; first += grain)
                step_all(elements + first, elements + std::min(first + grain, len));
        }
    }

    template <class Problem>
    static uint64_t fork(Problem problem) {
        if (problem.is_leaf()) return problem.value();
        uint64_t forked = 0;
#pragma omp task shared(forked)
        forked = fork(problem.left());
        uint64_t kept = fork(problem.right());
#pragma omp taskwait
        return problem.value() + forked + kept;
    }

    template <class Problem>
    uint64_t fork_join(Problem problem) {
        uint64_t result = 0;
#pragma omp parallel
#pragma omp single
        result = fork(problem);
        return result;
    }
};

int main(int argc, char** argv) { serve<OpenMp>(argc, argv); }
