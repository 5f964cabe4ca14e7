// kokkos-jit-worker: builds one order, publishes it and reports to its parent.
//
// Work that nobody waited for goes on if the parent exits first, so it holds nothing of the
// parent's.

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <string_view>
#include <vector>

#include "jit/worker/builder.hpp"
#include "support/text.hpp"

namespace {

// A pipe that the parent's own parent reads would stay open until the compile ends.
void close_inherited_files() {
  std::vector<int> descriptors;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    descriptors.push_back(std::stoi(entry.path().filename()));
  }
  for (const int descriptor : descriptors) {
    if (descriptor > STDERR_FILENO) close(descriptor);
  }
}

}  // namespace

int main(int argc, char** argv) {
  using namespace kokkos_jit;
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  const bool background = argc == 2 && std::string_view(argv[1]) == "background";
  if (background) setpriority(PRIO_PROCESS, 0, 10);
  jit::send_log_to_parent();
  try {
    close_inherited_files();
    const auto order =
        jit::Order::decode(cache::Fields::decode(File(dup(STDIN_FILENO)).read_all()));
    jit::send_result(jit::build_order(order, background));
  } catch (const std::exception& error) {
    jit::send_result({jit::Result::Kind::broken, error.what()});
  }
}
