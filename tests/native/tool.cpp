// A Kokkos tool that prints what it hears.

#include <cstdint>
#include <cstdio>

struct SpaceHandle {
  char name[64];
};

extern "C" {

void kokkosp_init_library(int /*order*/, uint64_t /*version*/, uint32_t /*devices*/,
                          void* /*info*/) {
  std::puts("init");
}

void kokkosp_parse_args(int count, char** words) {
  std::printf("arguments %s\n", words[count - 1]);
}

void kokkosp_print_help(char* /*program*/) { std::puts("the tool's help"); }

void kokkosp_allocate_data(SpaceHandle space, const char* label, const void* /*data*/,
                           uint64_t bytes) {
  std::printf("allocate %s %s %lu\n", space.name, label, bytes);
}

void kokkosp_begin_deep_copy(SpaceHandle /*to*/, const char* dst, const void* /*dst_data*/,
                             SpaceHandle /*from*/, const char* src, const void* /*src_data*/,
                             uint64_t bytes) {
  std::printf("copy %s %s %lu\n", dst, src, bytes);
}

void kokkosp_finalize_library() { std::puts("finalize"); }
}
