// Host copies whose source and destination run different ways.
//
// Each tile is transposed into a buffer that stays in cache and is then written out row by row, so
// memory sees long runs on both sides whatever the strides. Meanwhile the next tile is prefetched.
#pragma once

#include <kokkos_jit/move/host_lines.hpp>

namespace kokkos_jit::move::host {

template <class Element>
class Transposition {
 public:
  explicit Transposition(const abi::Plan& plan) : plan_(plan) {
    // A skinny matrix gets tiles that are longer the other way.
    const int64_t rows = plan.row.count;
    const int64_t columns = round_up(plan.column.count, side);
    length_ = stretch(usual_length, columns);
    if (rows <= length_ + per_line) length_ = rows;
    across_ = pieces(rows, length_);
    // Whole rows that follow each other in the destination do so in the buffer too.
    packed_ = across_ == 1 && plan.row.dst[0] == 1 && plan.column.dst[0] == rows;
    height_ = stretch(usual_height, packed_ ? rows : round_up(length_, side));
    down_ = pieces(plan.column.count, height_);
    // Rows start at any address. Streamed tiles overlap by a cache line, so that each of their rows
    // can begin and end at a line's edge.
    overlap_ = plan.streams && plan.row.dst[0] == 1 ? per_line : 0;
  }

  void run(int32_t part, int32_t parts) {
    const Share share(across_ * down_ * plan_.outer.count, part, parts);
    if (share.begin < share.end) locate(share.begin, tiles_[share.begin % 2]);
    for (int64_t number = share.begin; number < share.end; ++number) {
      Tile& next = tiles_[(number + 1) % 2];
      to_prefetch_ = prefetched_ = 0;
      if (number + 1 < share.end) {
        locate(number + 1, next);
        // The processor follows a source that is one run by itself.
        if (plan_.streams && plan_.row.src[0] > 2 * per_line) to_prefetch_ = next.length;
      }
      const Tile& tile = tiles_[number % 2];
      if (can_skip_buffer(tile)) {
        transpose_directly(tile);
        continue;
      }
      gather(tile, next);
      scatter(tile, next);
    }
  }

 private:
  static constexpr int64_t size = sizeof(Element);
  static constexpr int64_t side = Square<Element>::side;
  static constexpr int64_t per_line = cache_line / size;
  static constexpr int64_t usual_length = least<int64_t>(512 / size, 256);
  static constexpr int64_t usual_height = least<int64_t>(512 / size, size == 1 ? 256 : 128);
  static constexpr int64_t stretched_area = 16384 / size;
  // A row of the buffer holds a tile's length, its overlap, and padding.
  static constexpr int64_t buffer_size = (usual_length + (3 * per_line)) * usual_height;

  struct Tile {
    Element* dst;
    const Element* src;
    int64_t length;  // along the destination's rows
    int64_t height;  // along the source's
    int64_t pitch;   // of the buffer
    bool starts_row;
    bool ends_row;
    int64_t src_at[table_size + per_line + side];
    int64_t dst_at[table_size];
  };

  static int64_t stretch(int64_t usual, int64_t other) {
    const int64_t longer = least(table_size, stretched_area / other / per_line * per_line);
    return longer > usual ? longer : usual;
  }

  [[gnu::noinline]] void locate(int64_t number, Tile& tile) const {
    const int64_t top = number % down_ * height_;
    const int64_t left = number / down_ % across_ * length_;
    int64_t dst_base = 0;
    int64_t src_base = 0;
    tabulate(plan_.outer, plan_.outer.dst, number / down_ / across_, 1, &dst_base);
    tabulate(plan_.outer, plan_.outer.src, number / down_ / across_, 1, &src_base);
    tile.dst = static_cast<Element*>(plan_.dst) + dst_base + (left * plan_.row.dst[0]);
    tile.src = static_cast<const Element*>(plan_.src) + src_base + (top * plan_.column.src[0]);
    tile.length = least(length_ + overlap_, plan_.row.count - left);
    tile.height = least(height_, plan_.column.count - top);
    tile.starts_row = left == 0;
    tile.ends_row = left + length_ >= plan_.row.count;
    // An odd number of cache lines keeps a column from crowding one cache set.
    tile.pitch = packed_                      ? tile.length
                 : tile.length < usual_length ? round_up(tile.length, side)
                                              : (pieces(tile.length, per_line) | 1) * per_line;
    tabulate(plan_.row, plan_.row.src, left, tile.length, tile.src_at);
    tabulate(plan_.column, plan_.column.dst, top, tile.height, tile.dst_at);
    for (int64_t i = 0; i < side; ++i) tile.src_at[tile.length + i] = tile.src_at[0];
  }

  // Squares overhang a ragged tile, which is harmless short of the source's very end.
  bool can_use_squares(const Tile& tile) const {
    if (plan_.column.src[0] != 1) return false;
    if (tile.height % side == 0) return true;
    int64_t farthest = tile.src_at[0];
    for (int64_t i = 0; i < tile.length; ++i) {
      farthest = tile.src_at[i] > farthest ? tile.src_at[i] : farthest;
    }
    return farthest + round_up(tile.height, side) <=
           static_cast<const Element*>(plan_.src_end) - tile.src;
  }

  // What is in the cache already gains nothing from the buffer, unless its rows crowd one set.
  bool can_skip_buffer(const Tile& tile) const {
    return !plan_.streams && plan_.column.dst[0] * size % 1024 != 0 && plan_.column.src[0] == 1 &&
           plan_.row.dst[0] == 1 && tile.length >= side && tile.height >= side;
  }

  // At a ragged edge the last square overlaps the one before it.
  [[gnu::noinline]] static void transpose_directly(const Tile& tile) {
    const int64_t length = tile.length;
    const int64_t height = tile.height;
    for (int64_t down = 0; down < height; down += side) {
      const int64_t j = least(down, height - side);
      int64_t rows[side];
      for (int64_t k = 0; k < side; ++k) rows[k] = tile.dst_at[j + k];
#pragma GCC unroll 1
      for (int64_t across = 0; across < length; across += side) {
        const int64_t i = least(across, length - side);
        Square<Element>::transpose(tile.src + j, tile.src_at + i, tile.dst + i, rows);
      }
    }
  }

  [[gnu::noinline]] void gather(const Tile& tile, const Tile& next) {
    const int64_t pitch = tile.pitch;
    const int64_t height = tile.height;
    if (!can_use_squares(tile)) {
      for (int64_t i = 0; i < tile.length; ++i) {
        prefetch(next, i / 2);
        line(buffer_ + i, pitch, tile.src + tile.src_at[i], plan_.column.src[0], height, false);
      }
      return;
    }
    // In a packed buffer the ragged strip spills into the next row, so it goes first.
    const int64_t length = tile.length;
    const Element* const src = tile.src;
    int64_t rows[side];
    for (int64_t k = 0; k < side; ++k) rows[k] = k * pitch;
    int64_t i = (length - 1) / side * side;
    for (int64_t done = 0; done < length; i = done, done += side) {
      prefetch(next, (done + side) / 2);
#pragma GCC unroll 1
      for (int64_t j = 0; j < height; j += side) {
        Square<Element>::transpose(src + j, tile.src_at + i, buffer_ + (j * pitch) + i, rows);
      }
    }
  }

  [[gnu::noinline]] void scatter(const Tile& tile, const Tile& next) {
    const int64_t pace = (to_prefetch_ * 128 / tile.height) + 1;
    for (int64_t j = 0; j < tile.height;) {
      Element* const dst = tile.dst + tile.dst_at[j];
      const Element* const row = buffer_ + (j * tile.pitch);
      int64_t begin = 0;
      int64_t end = tile.length;
      if (overlap_ != 0) {
        const int64_t shift = (-reinterpret_cast<intptr_t>(dst) & (cache_line - 1)) / size;
        if (!tile.starts_row) begin = least(shift, end);
        if (!tile.ends_row) end = least(length_ + shift, end);
      }
      const int64_t first = j++;
      while (packed_ && j < tile.height && tile.dst_at[j] == tile.dst_at[j - 1] + tile.length) ++j;
      end += (j - first - 1) * tile.length;
      prefetch(next, (to_prefetch_ / 2) + (j * pace / 256));
      line(dst + begin, plan_.row.dst[0], row + begin, 1, end - begin, plan_.streams);
    }
  }

  // Asks for the source runs of `next` up to run `upto`. Spreading the requests over the work on
  // the current tile keeps reads and writes in flight together.
  KOKKOS_JIT_FUNCTION void prefetch(const Tile& next, int64_t upto) {
    for (; prefetched_ < least(upto, to_prefetch_); ++prefetched_) {
      const char* run = reinterpret_cast<const char*>(next.src + next.src_at[prefetched_]);
      const char* end = run + (next.height * size * least<int64_t>(plan_.column.src[0], 4));
      run -= reinterpret_cast<intptr_t>(run) & (cache_line - 1);
#pragma GCC unroll 1
      for (; run < end; run += cache_line) __builtin_prefetch(run, 0, 2);
    }
  }

  const abi::Plan& plan_;
  int64_t length_;
  int64_t height_;
  int64_t across_;
  int64_t down_;
  int64_t overlap_;
  bool packed_;
  int64_t prefetched_ = 0;
  int64_t to_prefetch_ = 0;
  Tile tiles_[2];
  alignas(cache_line) Element buffer_[buffer_size + side];
};

}  // namespace kokkos_jit::move::host
