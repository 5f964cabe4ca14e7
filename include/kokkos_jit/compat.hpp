// Every difference between the Kokkos versions that we support (3.4 to 5.x), and every use of
// Kokkos's internals, is in this header. Only kernel/failure.hpp replaces two of its functions.
#pragma once

// Kokkos keeps state in its headers' statics, which a module with hidden visibility would
// duplicate.
#pragma GCC visibility push(default)
#include <Kokkos_Core.hpp>
#if KOKKOS_VERSION >= 40000
#define KOKKOS_IMPL_PUBLIC_INCLUDE
#include <impl/Kokkos_ExecSpaceManager.hpp>
#undef KOKKOS_IMPL_PUBLIC_INCLUDE
#endif
#pragma GCC visibility pop

#include <csetjmp>
#include <string>
#include <string_view>

namespace kokkos_jit::compat {

// The reference count that all Views of one allocation share.
using Record = Kokkos::Impl::SharedAllocationRecord<void, void>;

template <class View>
const Kokkos::Impl::SharedAllocationTracker& tracker_of(const View& view) {
  if constexpr (requires { view.ConstDownCast(); }) {
    return view.ConstDownCast().impl_track();
  } else {
    return view.impl_track();
  }
}

template <class View>
Record* record_of(const View& view) {
  return tracker_of(view).template get_record<void>();
}

// `view` was made from a bare pointer.
template <class View>
void share(View& view, void* record) {
  const_cast<Kokkos::Impl::SharedAllocationTracker&>(tracker_of(view))
      .assign_allocated_record_to_uninitialized(static_cast<Record*>(record));
}

// A copy whose Views hold no share, so that a loop may pass it by value without atomics.
template <class Object>
Object untracked_copy(const Object& object) {
  Record::tracking_disable();
  Object copy = object;
  Record::tracking_enable();
  return copy;
}

template <class Pool>
Pool* new_pool(uint64_t seed, int states) {
#if KOKKOS_VERSION < 40700
  auto* pool = new Pool;
  pool->init(seed, states);
  return pool;
#else
  return new Pool(seed, states);
#endif
}

// The `join` of a reduction's functor, which old versions call on volatile values.
template <class Value>
struct Joining {
#if KOKKOS_VERSION < 30700
  KOKKOS_FUNCTION void join(volatile Value& into, const volatile Value& from) const {
    const_cast<Value&>(into).join(const_cast<const Value&>(from));
  }
#else
  KOKKOS_FUNCTION void join(Value& into, const Value& from) const { into.join(from); }
#endif
};

template <class Member>
concept HostTeamMember = requires { typename Member::host_thread_team_member; };

// What the members of a host team share. The field is private, so it is found by the class's
// layout.
template <HostTeamMember Member>
Kokkos::Impl::HostThreadTeamData& team_data(const Member& member) {
  struct Fields {
    typename Member::scratch_memory_space scratch;
    Kokkos::Impl::HostThreadTeamData* data;
    int league_rank;
    int league_size;
  };
  static_assert(sizeof(Fields) == sizeof(Member), "this Kokkos has changed HostThreadTeamMember");
  Fields fields;
  __builtin_memcpy(static_cast<void*>(&fields), &member, sizeof fields);
  return *fields.data;
}

// `seat` as the same member of another team of the league, with all of its scratch memory free.
template <class Member>
Member member_at(const Member& seat, int64_t league_rank, int64_t league_size) {
  if constexpr (HostTeamMember<Member>) {
    return Member(team_data(seat), static_cast<int>(league_rank), static_cast<int>(league_size));
  } else {
    return seat;
  }
}

inline bool is_in_parallel_region() {
#ifdef KOKKOS_ENABLE_OPENMP
  return omp_get_level() > 0;
#else
  return false;
#endif
}

// Before 5.1, Kokkos states limits for the host too but runs with any size that an int holds.
template <class Policy>
int64_t scratch_limit(int level) {
  constexpr bool is_lax = KOKKOS_VERSION < 50100 && HostTeamMember<typename Policy::member_type>;
  return is_lax ? (int64_t{1} << 30) - 1 : Policy::scratch_size_max(level);
}

// What Kokkos does before each of its own launches. Every shim has its own device globals.
static inline void prepare_device_atomics() {
#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_VERSION >= 40000
  desul::ensure_cuda_lock_arrays_on_device();
#endif
}

// A reference count for memory that Kokkos did not allocate. Deleted with the last View.
class ForeignRecord : public Record {
 protected:
  ForeignRecord()
      : Record(
#ifdef KOKKOS_ENABLE_DEBUG
            root(),
#endif
            &header_, sizeof header_, [](Record* record) { delete record; }
#if KOKKOS_VERSION >= 30600
            ,
            std::string()
#endif
        ) {
  }

 private:
  static Record* root() {
    static auto* const list = new Record;
    return list;
  }

  Kokkos::Impl::SharedAllocationHeader header_;
};

// Kokkos::finalize, less its last step, which would make the release of any View abort. C++ objects
// that Python owns hold Views until the interpreter ends, and statics do so even longer.
inline void finalize_leniently() {
#if KOKKOS_VERSION >= 40000
  Kokkos::Impl::pre_finalize();
  Kokkos::Impl::ExecSpaceManager::get_instance().finalize_spaces();
#else
  // Only Kokkos::finalize runs the hooks. It ends the tools next, and is left from there.
  namespace tools = Kokkos::Tools::Experimental;
  static std::jmp_buf hooks_have_run;
  static const auto end_tool = tools::get_callbacks().finalize;
  tools::set_finalize_callback([] { std::longjmp(hooks_have_run, 1); });
  if (setjmp(hooks_have_run) == 0) Kokkos::finalize();
  tools::set_finalize_callback(end_tool);
  if (end_tool != nullptr) end_tool();
  tools::pause_tools();
#endif
}

inline bool is_finalized() {
#if KOKKOS_VERSION >= 30700
  return Kokkos::is_finalized();
#else
  return false;
#endif
}

// The spelling of today's `--kokkos-<option>`; empty where this version lacks it.
inline std::string flag(std::string_view option, const std::string& value) {
#if KOKKOS_VERSION < 30700
  if (option == "num-threads") return "--kokkos-threads=" + value;
  if (option == "tools-libs") return "--kokkos-tools-library=" + value;
  if (option == "map-device-id-by" || option == "print-configuration") return "";
  if (option == "disable-warnings" || option == "tune-internals") {
    return value == "1" ? "--kokkos-" + std::string(option) : "";
  }
#endif
  return "--kokkos-" + std::string(option) + "=" + value;
}

// Ending and restarting OpenMP's threads loses what old versions keep in each of them.
inline void adopt_this_openmp_thread() {
#if KOKKOS_VERSION < 30700 && defined(KOKKOS_ENABLE_OPENMP)
  Kokkos::Impl::t_openmp_hardware_id = omp_get_thread_num();
#endif
}

// Old versions launch only from the thread that holds their OpenMP instance. The first call, on
// the thread that initialized Kokkos, notes that; later calls lend it to other threads.
inline void lend_openmp_instance() {
#if KOKKOS_VERSION < 30700 && defined(KOKKOS_ENABLE_OPENMP)
  static auto* const instance = Kokkos::Impl::t_openmp_instance;
  Kokkos::Impl::t_openmp_instance = instance;
#endif
}

// Equal in two modules only if they call one copy of Kokkos.
static inline const void* identity() {
  return reinterpret_cast<const void*>(&Kokkos::is_initialized);
}

// What two modules must agree on to share Views.
static inline std::string configuration() {
  return std::to_string(KOKKOS_VERSION) + " (" + Kokkos::DefaultExecutionSpace::name() + ", " +
         Kokkos::DefaultHostExecutionSpace::name() + ", Views of " +
         std::to_string(sizeof(Kokkos::View<double**>)) +
         " bytes"
#ifdef KOKKOS_ENABLE_DEBUG
         ", debug"
#endif
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
         ", bounds checks"
#endif
         ")";
}

template <class View>
int64_t stride_of(const View& view, int axis) {
#if KOKKOS_VERSION < 40700
  // A DynRankView gives its strides only all at once, with the span after them.
  int64_t strides[9];
  view.stride(strides);
  return strides[axis];
#else
  return static_cast<int64_t>(view.stride(axis));
#endif
}

// With this option, Kokkos leaves out its locks and counts references without atomics.
inline constexpr bool allows_threads =
#ifdef KOKKOS_ENABLE_ATOMICS_BYPASS
    false;
#else
    true;
#endif

inline constexpr bool launches_are_thread_safe = KOKKOS_VERSION >= 40400;

// How the C++ name of a View for Python ends.
inline constexpr const char* view_hooks =
#if KOKKOS_VERSION >= 30700 && KOKKOS_VERSION < 50000
    ", Kokkos::Experimental::EmptyViewHooks";
#else
    "";
#endif

}  // namespace kokkos_jit::compat
