#include "jit/queue.hpp"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <list>
#include <mutex>
#include <thread>

#include "cache/bundle.hpp"
#include "jit/inputs.hpp"
#include "jit/loader.hpp"
#include "jit/lookup.hpp"
#include "jit/record.hpp"
#include "jit/worker_process.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using ShimPointer = std::shared_ptr<Shim>;

class Queue {
 public:
  // Never destroyed: its thread runs until the process ends.
  static Queue& instance() {
    static auto* const queue = new Queue;
    return *queue;
  }

  ShimPointer submit(Request request, bool awaited, bool loads = true) {
    auto shim = std::make_shared<Shim>(Order{std::move(request), settings(), Environment::now()});
    const std::lock_guard lock(mutex_);
    shim->awaited_ = awaited;
    shim->loads_ = loads;
    enqueue(shim);
    if (loads && shim->request().product != Product::specialization) unfinished_.push_back(shim);
    // One that will be waited for is looked up by its waiter, without starting the thread.
    if (!awaited) wake();
    return shim;
  }

  void hasten() {
    const std::lock_guard lock(mutex_);
    wake();
  }

  void wait(const ShimPointer& shim, const Interrupt& interrupt) {
    std::unique_lock lock(mutex_);
    shim->awaited_ = true;
    shim->blocks_a_caller_ = true;
    if (shim->state_ >= State::broken) enqueue(shim);
    if (const auto at = std::ranges::find(pending_, shim); at != pending_.end()) {
      pending_.splice(pending_.begin(), pending_, at);
    }
    wait_until(lock, interrupt, [&] { return shim->state_ >= State::loaded; });
    if (shim->state_ == State::rejected) throw Rejected(shim->error_);
    if (shim->state_ == State::deferred) throw NoCompiler(shim->error_);
    if (shim->state_ != State::loaded) throw CompileError(shim->error_);
  }

  void wait_for_all(const Interrupt& interrupt) {
    std::unique_lock lock(mutex_);
    wait_until(lock, interrupt, [&] {
      for (const ShimPointer& shim : pending_) shim->blocks_a_caller_ = true;
      return pending_.empty();
    });
  }

  std::vector<Request> unfinished_requests(bool hold) {
    const std::lock_guard lock(mutex_);
    holding_ = hold;
    wake();
    std::vector<Request> requests;
    for (const auto& known : unfinished_) {
      const ShimPointer shim = known.lock();
      if (shim && shim->state_ != State::rejected) requests.push_back(shim->request());
    }
    return requests;
  }

  void receive_shared(std::shared_ptr<cache::Layer> layer) {
    const std::lock_guard lock(mutex_);
    shared_ = std::move(layer);
    store_.reset();
    for (const auto& known : unfinished_) {
      const ShimPointer shim = known.lock();
      if (shim && shim->state_ == State::missing) shim->state_ = State::unseen;
      if (shim && shim->state_ >= State::broken) enqueue(shim);
    }
    wake();
  }

  Stats stats() {
    const std::lock_guard lock(mutex_);
    stats_.pending = std::ssize(pending_);
    return stats_;
  }

  std::shared_ptr<cache::Store> store_for(const Settings& settings) {
    cache::StoreOptions options = settings.store();
    const std::lock_guard lock(mutex_);
    if (!store_ || store_->options() != options) {
      store_ = std::make_shared<cache::Store>(std::move(options), shared_);
    }
    return store_;
  }

 private:
  using State = Shim::State;

  struct Job {
    ShimPointer shim;
    WorkerProcess worker;
    Clock::time_point started;
    bool withdrawn = false;
    bool promoted = false;
  };

  Queue() {
    pthread_atfork([] { instance().hold_still(); }, [] { instance().release(); },
                   [] { instance().reset_in_child(); });
    // A dlopen must not overlap the unloading at exit. Holding the lock parks the thread for good.
    std::atexit([] { instance().fragile_.lock(); });
  }

  void hold_still() {
    fragile_.lock();
    mutex_.lock();
  }

  void release() {
    mutex_.unlock();
    fragile_.unlock();
  }

  // The thread and the workers stayed with the parent. Whatever they were doing is looked up again
  // when the child next needs the queue, and by then is often in the cache.
  void reset_in_child() {
    for (const ShimPointer& shim : pending_) shim->state_ = State::unseen;
    jobs_.clear();
    doorbell_ = File();
    new (&changed_) std::condition_variable;
    release();
  }

  void enqueue(const ShimPointer& shim) {
    shim->state_ = State::unseen;
    const auto is_awaited = [](const ShimPointer& other) { return other->awaited_.load(); };
    pending_.insert(
        shim->awaited_ ? std::ranges::find_if_not(pending_, is_awaited) : pending_.end(), shim);
  }

  void wake() {
    if (!doorbell_) {
      File doorbell(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
      if (!doorbell) throw_errno("eventfd");
      std::thread([this] { serve(); }).detach();
      doorbell_ = std::move(doorbell);
    }
    eventfd_write(doorbell_.descriptor(), 1);
  }

  template <class Done>
  void wait_until(std::unique_lock<std::mutex>& lock, const Interrupt& interrupt, Done done) {
    auto announce_at = Clock::now() + 1s;
    while (!done()) {
      // The thread may be a time slice away, behind spinning OpenMP threads. A hit takes less.
      if (const ShimPointer first = pending_.front(); first->state_ == State::unseen) {
        first->state_ = State::looking;
        lock.unlock();
        guarded(first, [&] { look_up(first); });
        lock.lock();
        continue;
      }
      wake();
      if (changed_.wait_for(lock, 50ms, done)) return;
      const bool announce = Clock::now() >= announce_at;
      const std::string name = pending_.front()->name();
      lock.unlock();
      if (announce) {
        log::progress(concat("compiling ", name, " ..."));
        announce_at += 15s;
      }
      interrupt();
      lock.lock();
    }
  }

  [[noreturn]] void serve() {
    // Signals are the business of the program's own threads.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    pthread_setname_np(pthread_self(), "kokkos-jit");
    for (;;) {
      if (const ShimPointer unseen = claim_lookup()) {
        guarded(unseen, [&] { look_up(unseen); });
      } else if (const ShimPointer missing = claim_compile()) {
        guarded(missing, [&] { start_worker(missing); });
      } else {
        listen();
      }
    }
  }

  template <class Step>
  void guarded(const ShimPointer& shim, Step step) {
    try {
      step();
    } catch (const std::exception& error) {
      fail(shim, State::broken, concat(shim->name(), ": ", error.what()));
    }
  }

  // A variant depends on this process's own launches, so nobody else could send it.
  bool is_held(const Shim& shim) const {
    return holding_ && !shim.blocks_a_caller_ && shim.request().product != Product::specialization;
  }

  ShimPointer claim_lookup() {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(
        pending_, [](const ShimPointer& shim) { return shim->state_ == State::unseen; });
    if (found == pending_.end()) return nullptr;
    (*found)->state_ = State::looking;
    return *found;
  }

  // Shims that nobody waits for leave half of the compilers free.
  ShimPointer claim_compile() {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(pending_, [&](const ShimPointer& shim) {
      return shim->state_ == State::missing && !is_held(*shim);
    });
    if (found == pending_.end()) return nullptr;
    const int jobs = (*found)->order_.settings->jobs();
    const auto in_background = [](const Job& job) { return job.shim->is_background(); };
    if (std::ssize(jobs_) >= jobs ||
        ((*found)->is_background() &&
         std::ranges::count_if(jobs_, in_background) >= std::max(1, jobs / 2)))
      return nullptr;
    (*found)->state_ = State::compiling;
    return *found;
  }

  void look_up(const ShimPointer& shim) {
    const auto began = Clock::now();
    const Order& order = shim->order_;
    const std::string& record = (*order.settings)["RECORD"].text;
    if (!record.empty() && order.request.product != Product::specialization)
      append_to_record(record, order.request);
    const auto store = store_for(*order.settings);
    std::string why;
    if (const auto entry =
            shim->loads_ ? find_runnable(*store, order, why) : find_current(*store, order, &why)) {
      try {
        log::debug(concat("found ", shim->name(), " in the cache"));
        return succeed(shim, *entry, false, began);
      } catch (const std::exception& error) {
        why = error.what();
      }
    }
    const bool cannot_compile = order.settings->mode() == Mode::never;
    if (why.empty() && (cannot_compile || log::shows(log::Level::info)))
      why = nearest_difference(*store, order);
    const std::string message =
        concat(shim->name(), ": ", why.empty() ? "it is not in the cache" : why);
    // A near miss means that the job was prepared, but for something else.
    if (cannot_compile && !why.empty() && !shim->awaited_ &&
        order.request.product == Product::shim) {
      log::warning("never", "running without " + message);
    } else {
      log::info("need " + message);
    }
    miss(shim, message);
  }

  void miss(const ShimPointer& shim, const std::string& why) {
    const Mode mode = shim->order_.settings->mode();
    const std::lock_guard lock(mutex_);
    if (mode == Mode::background || (mode == Mode::lazy && shim->awaited_)) {
      shim->state_ = State::missing;
      wake();
    } else {
      shim->error_ = why + ", and KOKKOS_JIT_MODE=never forbids compiling";
      finish(shim, State::deferred);
    }
  }

  void start_worker(const ShimPointer& shim) {
    std::unique_lock lock(mutex_);
    const bool background = shim->is_background();
    lock.unlock();
    const std::lock_guard still(fragile_);
    jobs_.push_back({shim, WorkerProcess(shim->order_, background), Clock::now()});
  }

  // Sleeps until a caller rings or a worker speaks.
  void listen() {
    std::vector<pollfd> sources = {{doorbell_.descriptor(), POLLIN, 0}};
    for (Job& job : jobs_) {
      sources.push_back({job.worker.descriptor(), POLLIN, 0});
      const std::lock_guard lock(mutex_);
      if (job.shim->blocks_a_caller_ && !std::exchange(job.promoted, true)) job.worker.promote();
    }
    poll(sources.data(), sources.size(), jobs_.empty() ? -1 : 1000);
    eventfd_t rings = 0;
    eventfd_read(doorbell_.descriptor(), &rings);

    auto source = sources.begin();
    for (auto next = jobs_.begin(); next != jobs_.end();) {
      const auto job = next++;
      if (Clock::now() > job->worker.deadline()) job->worker.kill();
      if (const std::lock_guard lock(mutex_);
          is_held(*job->shim) && !std::exchange(job->withdrawn, true))
        job->worker.stop();
      if ((++source)->revents == 0) continue;
      std::optional<Result> result;
      try {
        result = job->worker.receive();
      } catch (const std::exception& error) {
        result = {Result::Kind::broken, error.what()};
      }
      if (!result) continue;
      guarded(job->shim, [&] { conclude(*job, *result); });
      const std::lock_guard still(fragile_);
      jobs_.erase(job);
    }
  }

  void conclude(const Job& job, const Result& result) {
    using Kind = Result::Kind;
    if (result.kind == Kind::broken && job.withdrawn) {
      job.shim->state_ = State::unseen;
      return;
    }
    if (result.kind == Kind::broken) throw std::runtime_error(result.bytes);
    if (result.kind == Kind::no_compiler) return fail(job.shim, State::deferred, result.bytes);
    if (result.kind == Kind::rejected) return fail(job.shim, State::rejected, result.bytes);
    succeed(job.shim, cache::Fields::decode(result.bytes), result.kind == Kind::compiled,
            job.started);
  }

  void succeed(const ShimPointer& shim, const cache::Fields& entry, bool compiled,
               Clock::time_point began) {
    const Product product = shim->request().product;
    const void* code = shim.get();
    if (product != Product::interface && shim->loads_) {
      const std::lock_guard still(fragile_);
      code = load(entry, shim->request().libraries);
    }
    const std::lock_guard lock(mutex_);
    for (const auto& [name, value] : entry) {
      const bool is_needed = name == "input" ? is_chosen_input(value)
                                             : name != "product" || product == Product::interface;
      if (!shim->loads_ || is_needed) shim->details_.add(name, value);
    }
    if (product == Product::shim) ++(compiled ? stats_.compiled : stats_.cache_hits);
    if (product == Product::specialization) ++stats_.specialized;
    (compiled ? stats_.compile_seconds : stats_.load_seconds) +=
        std::chrono::duration<double>(Clock::now() - began).count();
    shim->entry_.store(code, std::memory_order_release);
    std::erase_if(unfinished_,
                  [&](const auto& known) { return known.expired() || known.lock() == shim; });
    finish(shim, State::loaded);
  }

  void fail(const ShimPointer& shim, State state, std::string error) {
    const std::lock_guard lock(mutex_);
    if (!shim->awaited_) {
      log::warning("compiler", concat("could not compile ", shim->name(),
                                      "; the program runs on without it\n", error));
    }
    if (shim->request().product != Product::interface) stats_.failed += 1;
    shim->error_ = std::move(error);
    finish(shim, state);
  }

  void finish(const ShimPointer& shim, State state) {
    shim->state_ = state;
    pending_.remove(shim);
    changed_.notify_all();
  }

  // Held, before `mutex_`, for what must overlap neither fork nor exit: dlopen, spawning with a
  // pipe's far end open, and changing `jobs_`.
  std::mutex fragile_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<ShimPointer> pending_;  // the most urgent first
  std::vector<std::weak_ptr<Shim>> unfinished_;
  bool holding_ = false;
  std::shared_ptr<cache::Layer> shared_;
  Stats stats_;
  File doorbell_;  // open while the thread runs
  std::shared_ptr<cache::Store> store_;
  std::list<Job> jobs_;  // the thread's own
};

ShimPointer submit(Request request) { return Queue::instance().submit(std::move(request), false); }
ShimPointer demand(Request request) { return Queue::instance().submit(std::move(request), true); }
ShimPointer build_only(Request request) {
  return Queue::instance().submit(std::move(request), true, false);
}
void start_demanded() { Queue::instance().hasten(); }

void wait(const ShimPointer& shim, const Interrupt& interrupt) {
  Queue::instance().wait(shim, interrupt);
}

void wait_for_all(const Interrupt& interrupt) { Queue::instance().wait_for_all(interrupt); }

std::vector<Request> unfinished_requests(bool hold) {
  return Queue::instance().unfinished_requests(hold);
}

void receive_shared(const std::string& bundle) {
  Queue::instance().receive_shared(std::make_shared<cache::Bundle>(
      File::in_memory("kokkos-jit-shared", bundle), "what another rank sent"));
}

Stats stats() { return Queue::instance().stats(); }

std::shared_ptr<cache::Store> store() { return Queue::instance().store_for(*settings()); }

}  // namespace kokkos_jit::jit
