// One launch or call, in steps, so that the caller can let other threads in during the slow ones.
#pragma once

#include <optional>
#include <vector>

#include "runtime/kernel/function.hpp"
#include "runtime/kernel/host_run.hpp"

namespace kokkos_jit::kernel {

// An abi::Value that owns what it points to.
struct Result {
  abi::Value value;
  std::string text;
  View view;
};

class Launch {
 public:
  // Finds the kernel, or requests it. Everything is borrowed until the launch is over.
  Launch(Function& function, Pattern pattern, const Policy& policy,
         std::span<const Reducer> reducers, const Arguments& arguments);

  bool is_compiled() const { return kernel_->shim->is_ready(); }
  // Slow. Throws SourceError.
  void wait_for_compiler(const jit::Interrupt& interrupt) const;
  // Checks the arguments against the code, and chooses the variant and the schedule.
  void prepare();
  // After that, what the compiler said of the user's lines and no launch has passed on yet.
  const std::vector<std::string>& warnings() const { return warnings_; }
  // Slow. On a device it returns before the work is done, unless there is a result.
  void run(Supervisor::Interrupt interrupt);
  // Throws what the code threw. A tuple is followed by its members.
  const std::vector<Result>& finish();

  // Where its work is enqueued, if it may leave any.
  std::optional<device::Stream> stream() const;

 private:
  Backend choose_backend() const;
  // What is wrong with that argument for this launch; empty if nothing is.
  std::string objection(const Signature::Head& head, int position);
  void admit_kernel();
  void connect();
  void prepare_loop();
  void choose_schedule();
  void run_timed();
  void dispatch();
  void run_teams();
  void run_in_kokkos(bool shielded = false);
  void throw_if_failed();

  Function& function_;
  const jit::KernelOptions& options_;
  const Policy& policy_;
  const Arguments& arguments_;
  Kernel* kernel_ = nullptr;
  const abi::Kernel* code_ = nullptr;
  int64_t iterations_ = 1;
  bool streams_ = false;             // host Views through the device
  bool touches_device_ = false;      // some argument is in memory that the device can reach
  bool shares_with_device_ = false;  // and in memory that both sides can reach

  Schedule schedule_;
  Tuner::Study* trial_ = nullptr;
  bool warms_up_ = false;  // its time counts towards a variant
  double seconds_ = 0;
  bool over_limit_ = false;
  std::optional<HostRun> host_run_;
  abi::Launch launch_;
  alignas(64) unsigned char partial_[abi::partial_bytes];

  std::vector<Result> results_;
  std::vector<std::string> warnings_;
  Supervisor supervisor_;
};

}  // namespace kokkos_jit::kernel
