// Every difference between the Kokkos versions that we support (3.4 to 5.x), and every use of
// Kokkos's internals, is in this header.
#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <string_view>

namespace kokkos_jit::compat {

// The reference count that all Views of one allocation share.
using Record = Kokkos::Impl::SharedAllocationRecord<void, void>;

template <class MemorySpace>
Record* allocate_record(const std::string& label, size_t bytes) {
  return Kokkos::Impl::SharedAllocationRecord<MemorySpace, void>::allocate(MemorySpace(), label,
                                                                           bytes);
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

// How the C++ name of a View for Python ends.
inline constexpr std::string_view view_hooks =
#if KOKKOS_VERSION >= 30700
    ", Kokkos::Experimental::EmptyViewHooks";
#else
    "";
#endif

}  // namespace kokkos_jit::compat
