#include "runtime/free_memory.hpp"

#include <gtest/gtest.h>

#include <filesystem>

#include "support/file.hpp"

namespace kokkos_jit {
namespace {

class FreeMemoryTest : public testing::Test {
 protected:
  FreeMemoryTest() : root(testing::TempDir() + "kokkos-jit-XXXXXX") {
    mkdtemp(root.data());
    put("/proc/meminfo", "MemAvailable:   1000 kB\nSwapFree:   0 kB\n");
  }
  ~FreeMemoryTest() override { std::filesystem::remove_all(root); }

  void put(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(folder_of(root + path));
    write_file(root + path, text);
  }

  std::string root;
};

TEST_F(FreeMemoryTest, WithoutALimitItIsTheMachines) { EXPECT_EQ(free_host_memory(root), 1024000); }

TEST_F(FreeMemoryTest, AJobsLimitUnderVersion1) {
  put("/proc/self/cgroup", "5:cpuset:/other\n4:cpu,memory:/job/step\n0::/\n");
  put("/sys/fs/cgroup/memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
  put("/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
  put("/sys/fs/cgroup/memory/job/memory.stat", "rss 1\ntotal_rss 2000\n");
  EXPECT_EQ(free_host_memory(root), 3000);
}

TEST_F(FreeMemoryTest, AJobsLimitUnderVersion2) {
  put("/proc/self/cgroup", "0::/job/step\n");
  put("/sys/fs/cgroup/job/step/memory.max", "max\n");
  put("/sys/fs/cgroup/job/memory.max", "5000\n");
  put("/sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 3000\n");
  EXPECT_EQ(free_host_memory(root), 4000);
}

}  // namespace
}  // namespace kokkos_jit
