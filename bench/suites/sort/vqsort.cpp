// Highway's vqsort, on one thread, as a side of the sorting suite. See harness/src/process.rs.
// Usage: peer-vqsort TYPE FILE LEN SLICES. FILE holds the inputs that the other sides sort.

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

template <class T>
int serve(const char* path, size_t len, size_t slices) {
    std::vector<T> inputs(std::filesystem::file_size(path) / sizeof(T));
    std::ifstream file(path, std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(inputs.data()), inputs.size() * sizeof(T))) return 1;

    size_t next = 0;
    for (std::string request; std::getline(std::cin, request);) {
        std::vector<T> data(&inputs[next], &inputs[next] + len * slices);
        next = (next + data.size()) % inputs.size();

        auto start = std::chrono::steady_clock::now();
        for (size_t i = 0; i < slices; ++i) hwy::VQSort(&data[i * len], len, hwy::SortAscending());
        std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;

        for (size_t i = 0; i < slices; ++i) {
            if (!std::is_sorted(&data[i * len], &data[i * len] + len)) return 1;
        }
        std::cout << elapsed.count() << std::endl;
    }
    return 0;
}

int main(int argc, char** argv) {
    if (argc != 5) return 2;
    std::string type = argv[1];
    size_t len = std::stoul(argv[3]), slices = std::stoul(argv[4]);
    if (type == "u32") return serve<uint32_t>(argv[2], len, slices);
    if (type == "u64") return serve<uint64_t>(argv[2], len, slices);
    if (type == "f32") return serve<float>(argv[2], len, slices);
    if (type == "16-byte") return serve<hwy::K64V64>(argv[2], len, slices);
    return 2;
}
