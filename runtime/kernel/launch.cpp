#include "runtime/kernel/launch.hpp"

#include <chrono>
#include <limits>

#include "runtime/errors.hpp"
#include "runtime/host.hpp"
#include "runtime/kernel/device_run.hpp"
#include "runtime/kernel/diagnostics.hpp"
#include "runtime/kernel/faults.hpp"
#include "runtime/kernel/finite_check.hpp"
#include "runtime/kernel/streaming.hpp"
#include "runtime/lifecycle.hpp"
#include "runtime/shims.hpp"
#include "runtime/tools.hpp"
#include "runtime/view_type.hpp"
#include "support/text.hpp"

namespace kokkos_jit::kernel {
namespace {

using Checks = jit::KernelOptions::Checks;

// Whether most arrays that the nest could index have their first index fastest.
bool prefers_left(const Arguments& arguments, int rank, bool by_default) {
  int votes = 0;
  for (int i = 0; i < arguments.count; ++i) {
    const View* view = arguments.view(i);
    if (view == nullptr || view->rank() < 2) continue;
    const Layout layout = view->type.layout;
    const bool left = layout == Layout::stride
                          ? std::abs(view->strides[0]) < std::abs(view->strides[view->rank() - 1])
                          : layout == Layout::left;
    votes += (left ? 1 : -1) * (view->rank() == rank ? 4 : 1);
  }
  return votes == 0 ? by_default : votes > 0;
}

int64_t count_iterations(const Policy& policy) {
  int64_t count = 1;
  for (int k = 0; k < policy.rank; ++k) {
    if (__builtin_mul_overflow(count, policy.extent(k), &count))
      throw std::invalid_argument("the range has more than 2**63 iterations");
  }
  return count;
}

}  // namespace

Launch::Launch(Function& function, Pattern pattern, const Policy& policy,
               std::span<const Reducer> reducers, const Arguments& arguments)
    : function_(function),
      options_(function.source().options),
      policy_(policy),
      arguments_(arguments) {
  Signature::Head head = {};
  head.pattern = pattern;
  if (pattern != Pattern::call) {
    head.backend = choose_backend();
    head.rank = static_cast<uint8_t>(policy.rank);
    const bool on_device = row(head.backend).memory != Space::host;
    head.left = policy.rank > 1 &&
                (options_.reorder ? prefers_left(arguments, policy.rank, on_device) : on_device);
    head.stepped = policy.stepped;
    head.teams = policy.has_teams;
    head.reducer_count = static_cast<uint8_t>(reducers.size());
    std::ranges::copy(reducers, head.reducers);
    iterations_ = count_iterations(policy);
  }
  if (pattern == Pattern::scan && (policy.rank != 1 || policy.has_teams))
    throw std::invalid_argument("parallel_scan takes a range of one dimension");
  for (int i = 0; i < arguments.count; ++i) {
    if (arguments.types[i].kind == ArgumentType::Kind::number) continue;
    if (const std::string problem = objection(head, i); !problem.empty()) {
      throw TypeMismatch(concat(
          function.argument_name({head, {arguments.types, arguments.types + arguments.count}}, i),
          ' ', problem));
    }
  }
  kernel_ = &function.kernel_for(head, arguments);
}

Backend Launch::choose_backend() const {
  if (policy_.space) return policy_.space->backend();
  std::optional<Backend> backend;
  for (int i = 0; i < arguments_.count; ++i) {
    const ArgumentType& type = arguments_.types[i];
    if (type.kind == ArgumentType::Kind::pool64 || type.kind == ArgumentType::Kind::pool1024)
      return type.backend;
    if (type.kind != ArgumentType::Kind::view) continue;
    if (row(type.view.space).runs_on_device || options_.gpu_fit) return default_backend();
    backend = default_host_backend();
  }
  return backend.value_or(default_backend());
}

std::string Launch::objection(const Signature::Head& head, int position) {
  using Kind = ArgumentType::Kind;
  const ArgumentType& type = arguments_.types[position];
  const View* view = arguments_.view(position);
  touches_device_ = touches_device_ || (view != nullptr && row(view->residence).device_accessible);
  shares_with_device_ =
      shares_with_device_ || (view != nullptr && row(view->residence).device_accessible &&
                              row(view->residence).host_accessible);
  if (head.pattern == Pattern::call) {
    return view != nullptr && has_negative_stride(*view)
               ? "has a negative stride, which a Kokkos View cannot; pass a copy"
               : "";
  }
  const bool on_device = row(head.backend).memory != Space::host;
  const auto elsewhere = [&](std::string_view where) {
    return concat(where, ", but the launch runs on ", row(head.backend).name);
  };
  if (view != nullptr) {
    const bool is_streamed = on_device && Streaming::takes(*view, options_);
    streams_ = streams_ || is_streamed;
    const bool reachable = on_device ? row(view->residence).device_accessible || is_streamed
                                     : row(view->residence).host_accessible;
    return reachable ? std::string() : elsewhere(concat("is in ", row(view->residence).name));
  }
  if (type.kind == Kind::text && on_device) return elsewhere("is a string on the host");
  if (type.kind == Kind::space) return "is an execution space; give that to the policy";
  const bool is_pool = type.kind == Kind::pool64 || type.kind == Kind::pool1024;
  return is_pool && type.backend != head.backend
             ? elsewhere(concat("is a pool for ", row(type.backend).name))
             : "";
}

void Launch::wait_for_compiler(const jit::Interrupt& interrupt) const {
  try {
    wait_for(kernel_->shim, interrupt);
  } catch (const jit::Rejected& error) {
    throw SourceError(error.what(), function_.source(), function_.describe(kernel_->signature));
  }
}

// Before its first launch.
void Launch::admit_kernel() {
  const jit::Shim& shim = *kernel_->shim;
  const Source& source = function_.source();
  source.admit(shim);
  if (code_->guessed_integer) check_accumulator(shim, function_, kernel_->signature);
  warnings_ = source.unseen(warnings_of(shim, source));
  kernel_->uses_kokkos = !shim.details()["uses Kokkos"].empty();
}

// Gives the shim its ways back into the runtime.
void Launch::connect() {
  launch_.context = this;
  launch_.caught = [](void* context) {
    static_cast<Launch*>(context)->supervisor_.fail(std::current_exception());
  };
  launch_.emit = [](void* context, const abi::Value* value) {
    using Kind = abi::Value::Kind;
    static_cast<Launch*>(context)->results_.push_back(
        {*value, value->kind == Kind::string ? std::string(value->text, value->count) : "",
         value->kind == Kind::view ? View::adopt(*value->view) : View()});
  };
  launch_.run_share = [](void* context, const abi::Share* share) {
    static_cast<Launch*>(context)->supervisor_.run(*share);
  };
  launch_.leave_if_stopped = [](void* context) {
    if (static_cast<Launch*>(context)->supervisor_.is_stopped()) leave_shield();
  };
}

void Launch::prepare() {
  const Signature& signature = kernel_->signature;
  code_ = kernel_->shim->entry<abi::Kernel>();
  if (kernel_->launches == 0) admit_kernel();
  ++kernel_->launches;
  launch_.arguments = arguments_.values;
  launch_.name = function_.name().c_str();
  connect();
  if (signature.head.pattern != Pattern::call) prepare_loop();
  // This may make Kokkos's object for an execution space or a pool.
  std::optional<device::Selected> selected;
  if (kernel_->uses_kokkos && device::is_built()) selected.emplace();
  if (code_->prepare != nullptr) code_->prepare(&launch_);
  throw_if_failed();
}

void Launch::prepare_loop() {
  const Signature& signature = kernel_->signature;
  launch_.box = policy_.box;
  if (policy_.stepped) {
    std::ranges::copy(policy_.origin, launch_.origin);
    std::ranges::copy(policy_.step, launch_.step);
  }
  if (policy_.has_teams)
    launch_.space =
        &(policy_.space ? *policy_.space : default_space(signature.head.backend)).handle();
  if (signature.on_device())
    launch_.stream = policy_.space ? policy_.space->stream() : device::stream();
  choose_schedule();
  // Through Kokkos, a result can depend on the thread: a pool has a generator for each.
  if (!signature.on_device() && !policy_.has_teams) {
    host_run_.emplace(signature.head, policy_, schedule_, iterations_,
                      kernel_->uses_kokkos ? nullptr : &kernel_->pace, supervisor_);
  }

  const Circumstances now(policy_, arguments_,
                          host_run_                            ? host_run_->whole_axes()
                          : signature.on_device() && !streams_ ? ~0U
                                                               : 0U);
  if (const int wide =
          options_.index_mode == jit::KernelOptions::IndexMode::int32 ? now.too_wide() : -1;
      wide >= 0) {
    throw std::invalid_argument(
        concat(wide < arguments_.count ? function_.argument_name(signature, wide) : "the range",
               " is too large for index-mode=int32"));
  }
  kernel_->variant =
      kernel_->specializer.choose(now, iterations_, *kernel_->shim, options_, signature);
  if (kernel_->variant >= 0) code_ = &kernel_->specializer.entry(kernel_->variant);
  // Times of the general code say little about the variant that is to replace it.
  if (kernel_->specializer.is_building()) trial_ = nullptr;
  warms_up_ = kernel_->variant < 0 && host_run_ && kernel_->specializer.wants_time();
}

void Launch::choose_schedule() {
  const Signature& signature = kernel_->signature;
  schedule_ = default_schedule(signature, policy_, options_);
  if (const jit::Autotune level = function_.source().autotune;
      level != jit::Autotune::off && iterations_ > 0 && !policy_.has_tile &&
      schedule_.team_size == 0) {
    const bool aggressive = level == jit::Autotune::aggressive;
    Tuner::Study& study = kernel_->tuner.study_for(policy_, function_, signature, aggressive, [&] {
      return alternatives(schedule_, signature, policy_, options_, aggressive);
    });
    schedule_ = study.next();
    if (study.is_open()) trial_ = &study;
  }
  kernel_->schedule = schedule_;
}

void Launch::run(Supervisor::Interrupt interrupt) {
  const Running running(launch_.name);
  supervisor_.start(interrupt);
  try {
    if (options_.errctl != Checks::max)
      return trial_ != nullptr || warms_up_ ? run_timed() : dispatch();
    const FiniteCheck check(arguments_);
    dispatch();
    if (!supervisor_.is_stopped()) check(function_, kernel_->signature);
  } catch (...) {
    launch_.caught(this);
  }
}

void Launch::run_timed() {
  const bool on_device = kernel_->signature.on_device();
  if (on_device) device::fence(launch_.stream);
  const auto began = std::chrono::steady_clock::now();
  dispatch();
  if (on_device) device::fence(launch_.stream);
  seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

void Launch::dispatch() {
  const Signature& signature = kernel_->signature;
  const Pattern pattern = signature.head.pattern;
  if (code_->identity != nullptr) code_->identity(partial_);
  if (shares_with_device_ && !signature.on_device()) device::fence();
  // Whatever comes back to Python must have seen the launches on other streams too.
  if (pattern != Pattern::loop && (signature.on_device() || touches_device_)) gather_streams();
  // A jump could leave Kokkos's own locks held, so only a call without Kokkos is shielded.
  if (pattern == Pattern::call) return run_in_kokkos(!kernel_->uses_kokkos);
  if (signature.on_device() && launch_.stream != device::stream())
    device::order(device::stream(), launch_.stream);
  if (policy_.has_teams) return run_teams();

  constexpr tools::Parallel::Kind kinds[] = {
      {}, tools::Parallel::Kind::loop, tools::Parallel::Kind::reduce, tools::Parallel::Kind::scan};
  const tools::Parallel event(kinds[static_cast<int>(pattern)], function_.name(),
                              signature.head.backend);
  if (iterations_ == 0) return;
  if (host_run_) return (*host_run_)(*code_, kernel_->variant >= 0, launch_, partial_);
  if (streams_)
    return Streaming(function_, signature, policy_, arguments_)(*code_, launch_, schedule_,
                                                                partial_);
  if (pattern == Pattern::loop && options_.errctl == Checks::off) {
    enqueue(*code_, launch_, signature.head, schedule_, nullptr);
    return note_launch(launch_.stream);
  }
  const Workspace workspace;
  enqueue(*code_, launch_, signature.head, schedule_, &workspace);
  collect(*code_, launch_.stream, workspace, partial_);
}

void Launch::run_teams() {
  if (streams_) throw std::invalid_argument("gpu-fit cannot stream a team launch");
  launch_.teams = policy_.teams;
  launch_.teams.size = schedule_.team_size;
  run_in_kokkos();
  if (schedule_.team_size == policy_.teams.size || !supervisor_.error()) return;
  // A tuned size over this kernel's limit was refused before anything ran.
  try {
    std::rethrow_exception(supervisor_.error());
  } catch (const abi::Fault& fault) {
    if (fault.kind != abi::Fault::Kind::limit) return;
    over_limit_ = true;
    supervisor_.forget_error();
    launch_.teams = policy_.teams;
    run_in_kokkos();
  }
}

void Launch::run_in_kokkos(bool shielded) {
  // Plain C++ still runs where the GPU is lost, as in a forked child.
  const bool has_device = device::is_built() && (kernel_->uses_kokkos || device::is_usable());
  const bool may_use_device = has_device && (kernel_->signature.on_device() ||
                                             kernel_->signature.head.pattern == Pattern::call);
  std::optional<device::Selected> selected;
  if (has_device) selected.emplace();
  const auto lock = host::enter_kokkos(kernel_->uses_kokkos);
  const auto run = [&] { code_->run(&launch_, &launch_.box, partial_, false, nullptr); };
  shielded ? supervisor_.shield(run) : run();
  if (!may_use_device) return;
  note_launch(policy_.space && policy_.space->on_device() ? policy_.space->stream()
                                                          : device::stream());
  for (int i = 0; i < arguments_.count; ++i) {
    const bool is_space = arguments_.types[i].kind == ArgumentType::Kind::space;
    if (is_space && arguments_.values[i].handle->has_stream)
      note_launch(arguments_.values[i].handle->stream);
  }
}

const std::vector<Result>& Launch::finish() {
  throw_if_failed();
  if (trial_ != nullptr && seconds_ > 0)
    trial_->record(schedule_, over_limit_ ? std::numeric_limits<double>::infinity()
                                          : seconds_ / static_cast<double>(iterations_));
  if (warms_up_) kernel_->specializer.add_time(seconds_);
  if (code_->report != nullptr) code_->report(&launch_, partial_);
  const auto is_bad = [](const Result& result) {
    return result.value.kind == abi::Value::Kind::scalar &&
           !is_finite(result.value.dtype, result.value.bytes);
  };
  if (options_.errctl == Checks::max && iterations_ > 0 && std::ranges::any_of(results_, is_bad)) {
    throw NotFinite(concat("the result of ", function_.name(), " is infinite or NaN"));
  }
  return results_;
}

std::optional<device::Stream> Launch::stream() const {
  if (kernel_->signature.on_device()) return launch_.stream;
  return touches_device_ ? std::optional(device::stream()) : std::nullopt;
}

void Launch::throw_if_failed() {
  if (!supervisor_.error()) return;
  try {
    std::rethrow_exception(supervisor_.error());
  } catch (const abi::Fault& fault) {
    raise(fault, function_, kernel_->signature, arguments_);
  } catch (const DivisionByZero& error) {
    throw DivisionByZero(concat(function_.name(), ": ", error.what()));
  } catch (const std::exception& error) {
    // Kokkos 3 throws where later versions abort.
    if (std::string_view(error.what()).starts_with("View bounds error"))
      throw std::out_of_range(concat(function_.name(), ": ", error.what()));
    throw;
  } catch (...) {
    throw std::runtime_error(
        concat(function_.name(), " threw something that is no std::exception"));
  }
}

}  // namespace kokkos_jit::kernel
