"""kokkos.tools, and tool libraries."""

import numpy as np
import pytest

import kokkos
from kokkos import tools

EVENTS = [name[4:-9] for name in dir(tools) if name.endswith("_callback")]


@pytest.fixture
def events():
    """Everything but fences, as (event, *arguments). Ids are 7."""
    heard = []
    kokkos.initialize()
    for event in EVENTS:
        if "fence" not in event:
            setter = getattr(tools, f"set_{event}_callback")
            setter(lambda *arguments, event=event: heard.append((event, *arguments)) or 7)
    yield heard
    for event in EVENTS:
        getattr(tools, f"set_{event}_callback")(None)


def test_there_is_a_setter_for_each_event():
    assert len(EVENTS) == 23
    with pytest.raises(TypeError, match="callable"):
        tools.set_push_region_callback(3)


def test_regions_sections_and_marks(events):
    assert tools.profile_library_loaded()
    tools.push_region("solve")
    tools.pop_region()
    section = tools.create_profile_section("io")
    for step in (tools.start_section, tools.stop_section, tools.destroy_profile_section):
        step(section)
    tools.mark_event("tick")
    tools.declare_metadata("key", "value")
    assert events == [
        ("push_region", "solve"),
        ("pop_region",),
        ("create_profile_section", "io"),
        ("start_profile_section", 7),
        ("stop_profile_section", 7),
        ("destroy_profile_section", 7),
        ("profile_event", "tick"),
    ]


def test_allocations_carry_label_space_and_size(events):
    kokkos.array("counts", [10], dtype="int64")
    summary = [(event, space.name, label, size) for event, space, label, _, size in events]
    assert summary == [
        (event, "Host", "counts", 80) for event in ("allocate_data", "deallocate_data")
    ]


@pytest.mark.parametrize("shim", [False, True])
def test_copies_carry_labels_and_never_nest(events, shim):
    dst = kokkos.array("to", [50, 50, 1], dtype="uint16", layout=kokkos.LayoutLeft)
    src = kokkos.array(np.ones((50, 50, 1), "uint16"), label="from")
    if shim:
        kokkos.jit.wait()
    events.clear()
    kokkos.deep_copy(dst, src)
    kokkos.deep_copy(dst, 1)
    kokkos.deep_copy(dst, dst[::-1])
    copies = [event for event in events if "copy" in event[0]]
    assert copies[1::2] == [("end_deep_copy",)] * 3
    assert [(event[2], event[5], event[7]) for event in copies[::2]] == [
        ("to", source, 5000) for source in ("from", "Scalar", "to")
    ]


def test_a_wait_for_a_compile_is_a_region(events):
    kokkos.array([2], dtype="uint64").astype("int8")
    regions = [event for event in events if "region" in event[0]]
    assert regions == [
        ("push_region", "kokkos-jit: waiting for the conversion of uint64 to int8"),
        ("pop_region",),
    ]


def test_a_callbacks_exception_reaches_the_caller(events):
    view = kokkos.array([300, 300])
    tools.set_begin_deep_copy_callback(lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        kokkos.deep_copy(view, 1)
    assert events[-1] == ("end_deep_copy",)
    tools.set_create_profile_section_callback(lambda name: "not an id")
    with pytest.raises(TypeError, match="integer"):
        tools.create_profile_section("io")


def test_fences_are_reported():
    names = []
    space = getattr(kokkos, f"KokkosExecutionSpace_{kokkos.DefaultExecutionSpace.name}")()
    tools.set_begin_fence_callback(lambda name, device: names.append(name))
    space.fence()
    kokkos.fence()
    tools.set_begin_fence_callback(None)
    assert names == ["kokkos-jit: ExecutionSpace.fence", "kokkos-jit: fence"]


def test_handles():
    handle = tools.SpaceHandle("Host")
    handle.name = "Cuda"
    assert (handle.name, tools.SpaceHandle().name, tools.DeviceInfo().deviceID) == ("Cuda", "", 0)
    with pytest.raises(ValueError, match="63"):
        handle.name = "x" * 64


def test_callbacks_set_early_hear_init_first(warm_sandbox):
    output = warm_sandbox.quiet(
        """
        from kokkos.tools import set_allocate_data_callback, set_init_callback
        set_allocate_data_callback(lambda space, label, *_: print(label))
        set_init_callback(lambda *arguments: print("init", arguments[3], kokkos.is_initialized()))
        kokkos.tools.set_parse_args_callback(lambda count, words: print(count, words[1:]))
        kokkos.array("first", [2])
        """,
        "--kokkos-tools-args=-v deep",
    )
    assert output.splitlines() == ["init None True", "3 ['-v', 'deep']", "first"]


def test_a_real_tool_library(warm_sandbox):
    env = {"KOKKOS_TOOLS_LIBS": warm_sandbox.library("tool.cpp"), "KOKKOS_TOOLS_ARGS": "fine"}
    script = "kokkos.deep_copy(kokkos.array('a', [10]), kokkos.array('b', [10]))"
    # Some versions of Kokkos pass the arguments twice.
    assert list(dict.fromkeys(warm_sandbox.quiet(script, env=env).splitlines())) == [
        "init",
        "arguments fine",
        "allocate Host a 80",
        "allocate Host b 80",
        "copy a b 80",
        "finalize",
    ]
    assert "the tool's help" in warm_sandbox.quiet(script, "--kokkos-tools-help", env=env)
