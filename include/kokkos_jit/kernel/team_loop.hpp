// A league of teams, through Kokkos's own TeamPolicy: f(team, accumulators..., arguments...).
#pragma once

#include <kokkos_jit/handle.hpp>
#include <kokkos_jit/kernel/body.hpp>
#include <kokkos_jit/kernel/failure.hpp>

namespace kokkos_jit::kernel {

template <int Position, class Policy>
struct Held {
  typename Policy::Stored stored;
  typename Policy::Pointee* data;

  KOKKOS_JIT_FUNCTION auto use() const { return Policy::template use<Position>(stored, data); }
};

template <class Callee, class Member, class Partial, class... Each>
struct TeamBody : Each... {
  KOKKOS_FUNCTION void call(const Member& team, Partial& partial) const {
#ifdef __CUDA_ARCH__
    with(team, partial, Each::use()...);
#else
    run_share(team, partial);
#endif
  }

  // Nothing can end Kokkos's own loop over the league early. So Kokkos is asked for just one team
  // on each group of threads, and that `seat` goes through its share of the league here.
  void run_share(const Member& seat, Partial& partial) const {
    const int64_t league = launch->box.end[0];
    const int64_t first = league * seat.league_rank() / seat.league_size();
    const int64_t last = league * (seat.league_rank() + 1) / seat.league_size();
    const bool has_mates = seat.team_size() > 1;
    // An exception that leaves an OpenMP region ends the process, so each thread catches its own.
    const auto run = [&](int64_t begin, int64_t end) {
      try {
        for (int64_t rank = first + begin; rank < first + end; ++rank) {
          // The last team must have finished with the scratch memory.
          if (has_mates && rank > first) seat.team_barrier();
          with(compat::member_at(seat, rank, league), partial, Each::use()...);
        }
      } catch (...) {
        launch->caught(launch->context);
      }
    };
    const abi::Share share = {last - first,
                              [](const void* state, int64_t begin, int64_t end) {
                                (*static_cast<decltype(run)*>(state))(begin, end);
                              },
                              &run, threads, &latest_fault};
    latest_fault.kind = abi::Fault::Kind::none;
    league_of_this_thread = launch;
    launch->run_share(launch->context, &share);
    league_of_this_thread = nullptr;
  }

  template <class... Argument>
  KOKKOS_JIT_FUNCTION static void with(const Member& team, Partial& partial,
                                       Argument... arguments) {
    partial.spread(
        [&](auto&... accumulators) { Callee::kj_invoke(team, accumulators..., arguments...); });
  }

  // On the host.
  const abi::Launch* launch;
  int32_t threads;
};

template <class Body, class Member, class Partial>
struct TeamFor {
  KOKKOS_FUNCTION void operator()(const Member& team) const {
    Partial nothing;
    body.call(team, nothing);
  }

  Body body;
};

template <class Body, class Member, class Partial>
struct TeamReduce : compat::Joining<Partial> {
  using value_type = Partial;

  KOKKOS_FUNCTION void init(Partial& partial) const { partial.start(); }
  KOKKOS_FUNCTION void operator()(const Member& team, Partial& partial) const {
    body.call(team, partial);
  }

  Body body;
};

template <class Space, class Callee, class Reducers, class Usual, class... Given>
class TeamLoop {
  using Policy = Kokkos::TeamPolicy<Space>;
  using Member = typename Policy::member_type;
  using Call = Signature<Callee, false, List<const Member&>, Reducers, Usual, Given...>;
  using Partial = typename Call::Partial;

  static void check(const char* what, int64_t value, int64_t most) {
    if (value <= most) return;
    const std::string message = std::string(what) + " is " + std::to_string(value) +
                                ", but the limit of " + Space::name() + " is " +
                                std::to_string(most);
    fail(abi::Fault::Kind::limit, message.c_str());
  }

  // Kokkos aborts on a size that is over its limit.
  template <class Functor, class Tag>
  static Policy policy_for(const abi::Launch& launch, Functor& functor, Tag tag) {
    const abi::Teams& teams = launch.teams;
    const auto league = static_cast<int>(launch.box.end[0]);
    const auto lanes = static_cast<int>(teams.vector_length);
    const Space& space = object_of<Space>(*launch.space);
    const auto with_scratch = [&](Policy policy) {
      for (const int level : {0, 1}) {
        policy.set_scratch_size(level, Kokkos::PerTeam(teams.team_scratch[level]),
                                Kokkos::PerThread(teams.thread_scratch[level]));
      }
      return policy;
    };
    const auto scratch = [&](int level, int64_t size) {
      return teams.team_scratch[level] + (size * teams.thread_scratch[level]);
    };
    const auto check_scratch = [&](int64_t size) {
      for (const int level : {0, 1}) {
        check(level == 0 ? "the scratch size of level 0" : "the scratch size of level 1",
              scratch(level, size), compat::scratch_limit<Policy>(level));
      }
    };

    check("vector_length", lanes, Policy::vector_length_max());
    check_scratch(1);
    const Policy automatic = with_scratch(Policy(space, league, Kokkos::AUTO, lanes));
    check("team_size", teams.size, automatic.team_size_max(functor, tag));
    int64_t size = teams.size;
    if (size == 0) {
      // Kokkos's choice may need more scratch memory than Kokkos allows.
      size = automatic.team_size_recommended(functor, tag);
      for (const int level : {0, 1}) {
        while (size > 1 && scratch(level, size) > compat::scratch_limit<Policy>(level)) size /= 2;
      }
    }
    check_scratch(size);
    int seats = league;
    if constexpr (compat::HostTeamMember<Member>) {
      seats = std::min<int64_t>(league, std::max<int64_t>(1, space.concurrency() / size));
      functor.body.threads = compat::is_in_parallel_region() ? 0 : seats * size;
    }
    return with_scratch(Policy(space, seats, static_cast<int>(size), lanes));
  }

  template <class... Actual, int... Position>
  static void launch_with(const abi::Launch& launch, void* result, List<Actual...> /*policies*/,
                          Ints<Position...> /*positions*/) {
    using Body = TeamBody<Callee, Member, Partial, Held<Position, Actual>...>;
    const Body body = {Held<Position, Actual>{Actual::store(launch.arguments[Position], nullptr),
                                              Actual::pointer(launch.arguments[Position])}...,
                       &launch, 0};
    if constexpr (Partial::count == 0) {
      TeamFor<Body, Member, Partial> functor = {body};
      const Policy policy = policy_for(launch, functor, Kokkos::ParallelForTag());
      Kokkos::parallel_for(launch.name, policy, functor);
    } else {
      TeamReduce<Body, Member, Partial> functor = {{}, body};
      const Policy policy = policy_for(launch, functor, Kokkos::ParallelReduceTag());
      Kokkos::parallel_reduce(launch.name, policy, functor, *static_cast<Partial*>(result));
    }
  }

  static void prepare(const abi::Launch* launch) {
    try {
      object_of<Space>(*launch->space);
    } catch (...) {
      return launch->caught(launch->context);
    }
    if (const auto rest = preparer(typename Call::Checks())) rest(launch);
  }

  static int32_t run(const abi::Launch* launch, const abi::Box* /*box*/, void* result,
                     bool /*final*/, abi::Lanes* /*lanes*/) {
    Call::show_to_host_compiler();
    try {
      launch_with(*launch, result, typename Call::Declared(), UpTo<sizeof...(Given)>());
    } catch (...) {
      launch->caught(launch->context);
    }
    return 0;
  }

 public:
  static constexpr abi::Kernel entry = Partial::describe({prepare, run, 1, Call::guessed_integer});
};

}  // namespace kokkos_jit::kernel
