#include "runtime/tools.hpp"

#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>

#include "kokkos_jit/compat.hpp"
#include "runtime/lifecycle.hpp"
#include "runtime/startup.hpp"
#include "runtime/view.hpp"
#include "support/text.hpp"

namespace kokkos_jit::tools {
namespace {

namespace kt = Kokkos::Tools;
using kt::Experimental::EventSet;

constexpr size_t event_count = 23;
std::array<std::atomic<Listener>, event_count> listeners;
// What the tool library, or the program that owns Kokkos, had set.
EventSet others;

// A callback's parameters, told apart by type. A pointer to an integer is an id that Kokkos wants.
class Arguments {
 public:
  void add(uint64_t number) { values_.emplace_back(number); }
  void add(uint32_t number) { values_.emplace_back(uint64_t{number}); }
  void add(int number) { values_.emplace_back(static_cast<uint64_t>(number)); }
  void add(const char* text) { values_.emplace_back(std::string_view(text)); }
  void add(const void* pointer) { values_.emplace_back(pointer); }
  void add(const kt::SpaceHandle& space) {
    values_.emplace_back(SpaceHandle{{space.name, strnlen(space.name, sizeof space.name)}});
  }
  void add(char** words) {
    values_.emplace_back(
        std::vector<std::string_view>(words, words + std::get<uint64_t>(values_[0])));
  }
  void add(uint64_t* id) { long_id_ = id; }
  void add(uint32_t* id) { short_id_ = id; }

  void send(size_t event) const {
    const Listener listener = listeners.at(event);
    const uint64_t id = listener != nullptr ? listener(event, values_) : 0;
    if (long_id_ != nullptr) *long_id_ = id;
    if (short_id_ != nullptr) *short_id_ = static_cast<uint32_t>(id);
  }

 private:
  std::vector<Argument> values_;
  uint64_t* long_id_ = nullptr;
  uint32_t* short_id_ = nullptr;
};

template <size_t Event, class... Parameters>
void relay(Parameters... parameters) {
  Arguments arguments;
  (arguments.add(parameters), ...);
  arguments.send(Event);
}

struct EventRow {
  std::string_view name;
  bool wants_id;
  void (*route)(EventSet& set, bool to_listener);
};

template <size_t Event, auto Member>
constexpr EventRow event(std::string_view name, bool wants_id = false) {
  return {name, wants_id, [](EventSet& set, bool to_listener) {
            set.*Member = others.*Member;
            if (to_listener) set.*Member = relay<Event>;
          }};
}

enum : size_t { init, parse_args, print_help };

const std::array<EventRow, event_count> events = {
    event<init, &EventSet::init>("init"),
    event<parse_args, &EventSet::parse_args>("parse_args"),
    event<print_help, &EventSet::print_help>("print_help"),
    event<3, &EventSet::finalize>("finalize"),
    event<4, &EventSet::begin_parallel_for>("begin_parallel_for", true),
    event<5, &EventSet::end_parallel_for>("end_parallel_for"),
    event<6, &EventSet::begin_parallel_reduce>("begin_parallel_reduce", true),
    event<7, &EventSet::end_parallel_reduce>("end_parallel_reduce"),
    event<8, &EventSet::begin_parallel_scan>("begin_parallel_scan", true),
    event<9, &EventSet::end_parallel_scan>("end_parallel_scan"),
    event<10, &EventSet::begin_fence>("begin_fence", true),
    event<11, &EventSet::end_fence>("end_fence"),
    event<12, &EventSet::push_region>("push_region"),
    event<13, &EventSet::pop_region>("pop_region"),
    event<14, &EventSet::allocate_data>("allocate_data"),
    event<15, &EventSet::deallocate_data>("deallocate_data"),
    event<16, &EventSet::create_profile_section>("create_profile_section", true),
    event<17, &EventSet::start_profile_section>("start_profile_section"),
    event<18, &EventSet::stop_profile_section>("stop_profile_section"),
    event<19, &EventSet::destroy_profile_section>("destroy_profile_section"),
    event<20, &EventSet::profile_event>("profile_event"),
    event<21, &EventSet::begin_deep_copy>("begin_deep_copy"),
    event<22, &EventSet::end_deep_copy>("end_deep_copy"),
};

void route(size_t event) {
  EventSet set = kt::Experimental::get_callbacks();
  events.at(event).route(set, listeners.at(event) != nullptr);
  kt::Experimental::set_callbacks(set);
}

kt::SpaceHandle handle(Space space) {
  return kt::make_space_handle(std::string(row(space).tool_name).c_str());
}

}  // namespace

bool is_active() { return kokkos_is_usable() && kt::profileLibraryLoaded(); }

void push_region(const std::string& name) {
  if (is_active()) kt::pushRegion(name);
}
void pop_region() {
  if (is_active()) kt::popRegion();
}
uint32_t create_section(const std::string& name) {
  uint32_t id = 0;
  if (is_active()) kt::createProfileSection(name, &id);
  return id;
}
void start_section(uint32_t id) {
  if (is_active()) kt::startSection(id);
}
void stop_section(uint32_t id) {
  if (is_active()) kt::stopSection(id);
}
void destroy_section(uint32_t id) {
  if (is_active()) kt::destroyProfileSection(id);
}
void mark_event(const std::string& name) {
  if (is_active()) kt::markEvent(name);
}
void declare_metadata(const std::string& key, const std::string& value) {
  if (is_active()) kt::declareMetadata(key, value);
}

void report_allocation(Space space, const std::string& label, const void* data, size_t bytes) {
  kt::allocateData(handle(space), label, data, bytes);
}
void report_release(Space space, const std::string& label, const void* data, size_t bytes) {
  kt::deallocateData(handle(space), label, data, bytes);
}

void Copy::begin(const View& dst, const View* src) {
  kt::beginDeepCopy(handle(dst.type.space), dst.label(), dst.data,
                    handle(src != nullptr ? src->type.space : Space::host),
                    src != nullptr ? src->label() : "Scalar", src != nullptr ? src->data : nullptr,
                    dst.bytes());
}

void Copy::end() { kt::endDeepCopy(); }

void Parallel::begin(const std::string& name, Backend backend) {
  using kt::Experimental::device_id;
  uint32_t device = device_id(Kokkos::DefaultHostExecutionSpace());
  if (row(backend).memory != Space::host) device = device_id(Kokkos::DefaultExecutionSpace());
#ifdef KOKKOS_ENABLE_SERIAL
  if (backend == Backend::serial) device = device_id(Kokkos::Serial());
#endif
  if (kind_ == Kind::fence) return kt::beginFence(name, device, &id_);
  (kind_ == Kind::loop     ? kt::beginParallelFor
   : kind_ == Kind::reduce ? kt::beginParallelReduce
                           : kt::beginParallelScan)(name, device, &id_);
}

void Parallel::end() const {
  (kind_ == Kind::loop     ? kt::endParallelFor
   : kind_ == Kind::reduce ? kt::endParallelReduce
   : kind_ == Kind::scan   ? kt::endParallelScan
                           : kt::endFence)(id_);
}

std::vector<std::string_view> event_names() {
  std::vector<std::string_view> names;
  names.reserve(events.size());
  for (const EventRow& event : events) names.push_back(event.name);
  return names;
}

bool wants_id(size_t event) { return events.at(event).wants_id; }

void listen(size_t event, Listener listener) {
  listeners.at(event) = listener;
  if (is_running()) route(event);
}

void connect(const Startup* startup) {
  others = kt::Experimental::get_callbacks();
  relay<init>(0, uint64_t{KOKKOSP_INTERFACE_VERSION}, uint32_t{0},
              static_cast<const void*>(nullptr));
  if (startup != nullptr) {
    std::vector<std::string> words = split(startup->option("tools-args").value_or(""), " ");
    words.insert(words.begin(), startup->program());
    std::vector<char*> pointers;
    pointers.reserve(words.size());
    for (std::string& word : words) pointers.push_back(word.data());
    relay<parse_args>(static_cast<int>(words.size()), pointers.data());
  }
  for (size_t event = 0; event < event_count; ++event) route(event);
}

void show_help(const Startup& startup) {
  relay<print_help>(startup.program().c_str());
  if (const auto libraries = startup.option("tools-libs")) {
    kt::initialize(*libraries);
    kt::printHelp(startup.program());
  }
  std::fflush(stdout);
}

}  // namespace kokkos_jit::tools
