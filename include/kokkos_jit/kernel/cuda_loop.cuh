// A loop nest on a CUDA device.
//
// A block covers one tile. Its threads lie along the three fastest dimensions, and each takes
// several iterations along the slowest of those, where neighbours' loads can be shared.
#pragma once

#include <kokkos_jit/kernel/body.hpp>
#include <kokkos_jit/kernel/cuda_collectives.cuh>
#include <kokkos_jit/move/cuda_axes.cuh>

namespace kokkos_jit::kernel {

// Each prelude defines this.
static inline void before_device_launch();

template <class Body, class Policies, class Positions>
struct CudaLoop;

namespace cuda {

using move::cuda::Divisor;

template <class Body>
struct Grid {
  static constexpr int rank = Body::nest.rank;
  // The dimensions that are tiled, fastest first. A linear nest has one, of all the iterations.
  static constexpr int levels = Body::nest.linear ? 1 : rank;
  static constexpr int coarse_level = move::least(levels, 3) - 1;

  Grid(const abi::Launch& launch, void* result, bool final)
      : steps(launch),
        coarsening(launch.coarsening),
        partials(launch.partials),
        result(result),
        final(final) {
    for (int n = 0; n < rank; ++n) {
      const int axis = Body::nest.nth_fastest(n);
      begin[n] = launch.box.begin[axis];
      end[n] = launch.box.end[axis];
      count *= end[n] - begin[n];
    }
    for (int n = 0; n < levels; ++n) {
      threads[n] = Divisor(n < 3 ? launch.threads[n] : 1);
      block *= threads[n].value;
      const int64_t side = threads[n].value * (n == coarse_level ? coarsening : 1);
      const int64_t pieces = move::pieces(levels == 1 ? count : end[n] - begin[n], side);
      // Both CUDA's grid and a Divisor end there.
      if (pieces > INT32_MAX / tiles) {
        throw abi::Fault{
            abi::Fault::Kind::limit,
            0,
            {},
            nullptr,
            0,
            0,
            "the range has 2**31 tiles or more, which a GPU cannot launch; use a larger tile"};
      }
      across[n] = Divisor(pieces);
      tiles *= across[n].value;
    }
  }

  typename Body::Steps steps;
  int64_t begin[rank];
  int64_t end[rank];
  int64_t count = 1;
  Divisor threads[levels];
  Divisor across[levels];
  uint32_t block = 1;
  uint32_t tiles = 1;
  int32_t coarsening;
  void* partials;
  void* result;
  bool final;
};

// Runs one iteration, given by its distance from the box's corner at each level.
template <class Body, class Index, int... Level, class... Argument>
__device__ __forceinline__ void iterate(Ints<Level...> /*levels*/, const Grid<Body>& grid,
                                        const Index* offset, typename Body::Result& partial,
                                        bool final, Argument&... arguments) {
  constexpr Nest nest = Body::nest;
  const int64_t begin[] = {known<abi::fact::begin + nest.nth_fastest(Level)>(grid.begin[Level])...};
  const int64_t end[] = {known<abi::fact::end + nest.nth_fastest(Level)>(grid.end[Level])...};
  int64_t at[nest.rank];
  std::make_unsigned_t<Index> rest = offset[0];
#pragma unroll
  for (int n = 0; n < nest.rank; ++n) {
    const auto extent = static_cast<decltype(rest)>(end[n] - begin[n]);
    const Index distance = !nest.linear ? offset[n] : n + 1 < nest.rank ? rest % extent : rest;
    if (nest.linear) rest /= extent;
    at[nest.nth_fastest(n)] = static_cast<Index>(begin[n]) + distance;
  }
  Body::call(UpTo<nest.rank>(), grid.steps, at, partial, final, arguments...);
}

using Index = std::conditional_t<fact(abi::fact::narrow) == 1, int32_t, int64_t>;

template <class Body, class... Argument>
__device__ __forceinline__ void cover_tile(const Grid<Body>& grid, uint32_t tile,
                                           typename Body::Result& partial, Argument&... arguments) {
  constexpr int levels = Grid<Body>::levels;
  constexpr int coarse = Grid<Body>::coarse_level;
  // Along the fastest dimension, neighbouring threads must keep to neighbouring elements.
  const Index pace = coarse == 0 ? grid.block : 1;
  uint32_t thread = threadIdx.x;
  bool inside = Body::Result::count == 0 || thread < grid.block;
  Index offset[Body::nest.rank];
  Index room = 0;
#pragma unroll
  for (int n = 0; n < levels; ++n) {
    const Index corner = n + 1 < levels ? grid.across[n].take_remainder(tile) : tile;
    const Index within = n > coarse   ? 0
                         : n < coarse ? grid.threads[n].take_remainder(thread)
                                      : thread;
    const Index repeats = n == coarse ? grid.coarsening : 1;
    offset[n] = (corner * grid.threads[n].value * repeats) + (within * (n == 0 ? 1 : repeats));
    const Index left =
        static_cast<Index>(levels == 1 ? grid.count : grid.end[n] - grid.begin[n]) - offset[n];
    inside = inside && left > 0;
    if (n == coarse) room = left;
  }
  if (!inside) return;

  int32_t todo = grid.coarsening;
  const auto once = [&] {
    iterate(UpTo<Body::nest.rank>(), grid, offset, partial, false, arguments...);
    offset[coarse] += pace;
  };
  // With no test between them, and no aliasing, four iterations' loads can go ahead of their
  // stores.
  if constexpr (fact(abi::fact::disjoint) == 1 || Body::Result::count > 0) {
#pragma unroll 1
    for (; todo >= 4 && room > 3 * pace; todo -= 4, room -= 4 * pace) {
#pragma unroll
      for (int k = 0; k < 4; ++k) once();
    }
  }
#pragma unroll 1
  for (; todo > 0 && room > 0; --todo, room -= pace) once();
}

// A scan runs twice. Each block first sums its stretch, and then scans it from the sum before it.
template <class Body, class... Argument>
__device__ __forceinline__ void scan(const Grid<Body>& grid, Argument&... arguments) {
  using Partial = typename Body::Result;
  constexpr Index each = 4;
  const int64_t round = each * blockDim.x;
  const int64_t stretch =
      move::round_up<int64_t>(move::pieces<int64_t>(grid.count, gridDim.x), round);
  const int64_t first = blockIdx.x * stretch;
  const int64_t last = move::least(first + stretch, grid.count);
  const auto add = [&](int64_t from, int64_t to, int64_t pace, Partial& partial, bool final) {
#pragma unroll 4
    for (; from < to; from += pace) iterate(UpTo<1>(), grid, &from, partial, final, arguments...);
  };

  Partial mine;
  mine.start();
  if (!grid.final) {
    add(first + threadIdx.x, last, blockDim.x, mine, false);
    return reduce_grid(mine, grid.partials, grid.result);
  }
  Partial carried = join_blocks<Partial>(grid.partials, blockIdx.x);
  for (int64_t base = first; base < last; base += round) {
    const int64_t from = base + (each * threadIdx.x);
    mine.start();
    add(from, move::least(from + each, last), 1, mine, false);
    const Partial total = scan_block(mine);
    mine.join(carried);
    add(from, move::least(from + each, last), 1, mine, true);
    carried.join(total);
  }
}

template <class Body, class... Argument>
__device__ __forceinline__ void cover(const Grid<Body>& grid, Argument... arguments) {
  typename Body::Result partial;
  if constexpr (Body::nest.scans) {
    scan(grid, arguments...);
  } else if constexpr (Body::Result::count == 0) {
    cover_tile(grid, blockIdx.x, partial, arguments...);
  } else {
    partial.start();
    for (uint32_t tile = blockIdx.x; tile < grid.tiles; tile += gridDim.x)
      cover_tile(grid, tile, partial, arguments...);
    reduce_grid(partial, grid.partials, grid.result);
  }
}

template <int Position, class Policy>
struct Passed {
  using Pointee = typename Policy::Pointee;

  __device__ auto use(Pointee* data) const { return Policy::template use<Position>(stored, data); }

  typename Policy::Stored stored;
};

template <class... Each>
struct AllPassed : Each... {};

template <class Body, class... Each>
__global__ void with_aliasing(const Grid<Body> grid, const AllPassed<Each...> all,
                              typename Each::Pointee*... data) {
  cover(grid, static_cast<const Each&>(all).use(data)...);
}

template <class Body, class... Each>
__global__ void without_aliasing(const Grid<Body> grid, const AllPassed<Each...> all,
                                 typename Each::Pointee* __restrict__... data) {
  cover(grid, static_cast<const Each&>(all).use(data)...);
}

}  // namespace cuda

template <class Body, class... Policy, int... Position>
struct CudaLoop<Body, List<Policy...>, Ints<Position...>> {
  static constexpr int lanes = 1;

  static int32_t run(const abi::Launch* launch, const abi::Box* /*box*/, void* result, bool final,
                     abi::Lanes* /*lanes*/) {
    try {
      return enqueue(launch, result, final);
    } catch (...) {
      launch->caught(launch->context);
      return 0;
    }
  }

 private:
  static int32_t enqueue(const abi::Launch* launch, void* result, bool final) {
    cudaGetLastError();  // An error that another library left is not this launch's.
    before_device_launch();
    const cuda::Grid<Body> grid(*launch, result, final);
    const cuda::AllPassed<cuda::Passed<Position, Policy>...> all = {cuda::Passed<Position, Policy>{
        Policy::store(launch->arguments[Position], launch->fault)}...};
    constexpr bool joins = Body::Result::count > 0;
    const uint32_t blocks = joins ? move::least<uint32_t>(grid.tiles, abi::max_blocks) : grid.tiles;
    const uint32_t block = joins ? move::round_up(grid.block, cuda::warp) : grid.block;
    auto* const stream = static_cast<cudaStream_t>(launch->stream);
    if constexpr (fact(abi::fact::disjoint) == 1) {
      cuda::without_aliasing<<<blocks, block, 0, stream>>>(
          grid, all, Policy::pointer(launch->arguments[Position])...);
    } else {
      cuda::with_aliasing<<<blocks, block, 0, stream>>>(
          grid, all, Policy::pointer(launch->arguments[Position])...);
    }
    return cudaGetLastError();
  }
};

}  // namespace kokkos_jit::kernel
