// Host copies and fills whose source and destination run the same way.
#pragma once

#include <kokkos_jit/move/vector.hpp>

namespace kokkos_jit::move::host {

// Offsets are tabulated for this many indices at a time.
inline constexpr int64_t table_size = 1024;

struct Share {
  Share(int64_t count, int32_t part, int32_t parts)
      : begin(count * part / parts), end(count * (part + 1) / parts) {}

  int64_t begin;
  int64_t end;
};

// The offsets, under `strides`, of `count` flat indices from `first` on.
[[gnu::noinline]] inline void tabulate(const abi::Axes& axes, const int64_t* strides, int64_t first,
                                       int64_t count, int64_t* __restrict offsets) {
  if (axes.rank == 0) {
    offsets[0] = 0;
    return;
  }
  int64_t index[max_rank] = {first};
  int64_t base = 0;
  for (int k = 1; k < axes.rank; ++k) {
    index[k] = index[k - 1] / axes.extents[k - 1];
    index[k - 1] %= axes.extents[k - 1];
  }
#pragma GCC unroll 1
  for (int k = 1; k < axes.rank; ++k) base += index[k] * strides[k];
  for (int64_t at = index[0]; count > 0; at = 0) {
    const int64_t run = least(count, axes.extents[0] - at);
    int64_t offset = base + (at * strides[0]);
    for (int64_t i = 0; i < run; ++i, offset += strides[0]) offsets[i] = offset;
    offsets += run;
    count -= run;
    for (int k = 1; k < axes.rank; ++k) {
      base += strides[k];
      if (++index[k] < axes.extents[k]) break;
      base -= index[k] * strides[k];
      index[k] = 0;
    }
  }
}

// With `step` 0, `src` is a pattern of two cache lines whose period divides one line.
[[gnu::noinline]] inline void stream_bytes(char* dst, const char* src, int64_t bytes,
                                           int64_t step) {
  const auto head = least<int64_t>(bytes, -reinterpret_cast<intptr_t>(dst) & (cache_line - 1));
  if (head != 0) __builtin_memcpy(dst, src, head);
  dst += head;
  src += head;
#pragma GCC unroll 1
  for (bytes -= head; bytes >= cache_line; bytes -= cache_line, dst += cache_line, src += step) {
    stream_line(dst, src);
  }
  if (bytes != 0) __builtin_memcpy(dst, src, bytes);
}

// One run of `count` elements.
template <class To, class From>
[[gnu::noinline]] void line(To* __restrict dst, int64_t dst_step, const From* __restrict src,
                            int64_t src_step, int64_t count, bool streams) {
  if constexpr (is_plain_copy<To, From>) {
    const int64_t bytes = count * static_cast<int64_t>(sizeof(To));
    auto* out = reinterpret_cast<char*>(dst);
    if (dst_step == 1 && src_step == 1) {
      if (streams) return stream_bytes(out, reinterpret_cast<const char*>(src), bytes, cache_line);
      __builtin_memcpy(dst, src, bytes);
      return;
    }
    if (dst_step == 1 && src_step == 0 && bytes >= cache_line) {
      To pattern[2 * cache_line / sizeof(To)];
      for (To& element : pattern) element = *src;
      if (streams) return stream_bytes(out, reinterpret_cast<const char*>(pattern), bytes, 0);
#pragma GCC unroll 1
      for (int64_t at = 0; at < bytes - cache_line; at += cache_line) {
        __builtin_memcpy(out + at, pattern, cache_line);
      }
      __builtin_memcpy(out + bytes - cache_line, pattern, cache_line);
      return;
    }
  } else if (dst_step == 1 && src_step == 1) {
    for (int64_t i = 0; i < count; ++i) dst[i] = static_cast<To>(src[i]);
    return;
  }
#pragma GCC unroll 4
  for (; count > 0; --count, dst += dst_step, src += src_step) *dst = static_cast<To>(*src);
}

template <class To, class From>
void lines(const abi::Plan& plan, int32_t part, int32_t parts) {
  // Threads share the columns where there are many, and otherwise each row.
  const bool share_columns = plan.column.count >= 16 * int64_t{parts};
  const Share columns(plan.column.count, share_columns ? part : 0, share_columns ? parts : 1);
  const Share row(plan.row.count, share_columns ? 0 : part, share_columns ? 1 : parts);
  const int64_t length = row.end - row.begin;
  const int64_t dst_step = plan.row.dst[0];
  const int64_t src_step = plan.row.src[0];
  To* dst = static_cast<To*>(plan.dst) + (row.begin * dst_step);
  const From* src = static_cast<const From*>(plan.src) + (row.begin * src_step);
  // The partial lines at the ends of a short run cost more than streaming saves.
  const bool streams = plan.streams && length * sizeof(To) >= 16 * cache_line;

  constexpr int64_t batch = 256;
  int64_t dst_at[batch];
  int64_t src_at[batch];
  for (int64_t first = columns.begin; first < columns.end; first += batch) {
    const int64_t count = least(batch, columns.end - first);
    tabulate(plan.column, plan.column.dst, first, count, dst_at);
    tabulate(plan.column, plan.column.src, first, count, src_at);
    if (length > 4) {
      for (int64_t j = 0; j < count; ++j) {
        line(dst + dst_at[j], dst_step, src + src_at[j], src_step, length, streams);
      }
      continue;
    }
    for (int64_t i = 0; i < length; ++i) {
      To* const to = dst + (i * dst_step);
      const From* const from = src + (i * src_step);
#pragma GCC unroll 1
      for (int64_t j = 0; j < count; ++j) to[dst_at[j]] = static_cast<To>(from[src_at[j]]);
    }
  }
}

}  // namespace kokkos_jit::move::host
