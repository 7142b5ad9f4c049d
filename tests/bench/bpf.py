# SPDX-License-Identifier: GPL-2.0-only
"""BPF maps and programs in a guest, through libbpf."""
import ctypes
import errno
import functools
import os
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint32, c_void_p

from harness import KERNEL

HASH, LPM_TRIE = 1, 11
NO_PREALLOC = 1
DRIVER_MODE, LIVE_FRAMES = 4, 2


class MapOptions(ctypes.Structure):
    """The start of struct bpf_map_create_opts."""
    _fields_ = [("size", c_size_t), ("btf", c_uint32 * 4), ("inner_map", c_uint32),
                ("flags", c_uint32)]


class RunOptions(ctypes.Structure):
    """The start of struct bpf_test_run_opts."""
    _fields_ = [("size", c_size_t), ("frame", c_char_p), ("data_out", c_void_p),
                ("frame_len", c_uint32), ("data_out_len", c_uint32), ("context", c_void_p * 2),
                ("context_len", c_uint32 * 2), ("retval", c_uint32), ("repeat", c_int),
                ("duration", c_uint32), ("flags", c_uint32)]


@functools.cache
def library():
    if not KERNEL:
        raise RuntimeError("this changes the kernel, so it runs only under scripts/vm")
    return ctypes.CDLL("libbpf.so.1", use_errno=True)


def call(name, *arguments):
    if (result := getattr(library(), name)(*arguments)) < 0:
        raise OSError(-result, f"{name}: {os.strerror(-result)}")
    return result


def pointer(name, *arguments):
    function = getattr(library(), name)
    function.restype = c_void_p
    if not (result := function(*arguments)):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
    return c_void_p(result)


def fill(descriptor, key_size, keys):
    """Each key gets a value of one byte.

    A map that is not preallocated takes its elements from a small cache, which irq_work refills.
    """
    keys, done, total = ctypes.create_string_buffer(keys, len(keys)), 0, len(keys) // key_size
    values, stalls = bytes(total), 0
    while done < total:
        count = c_uint32(total - done)
        try:
            call("bpf_map_update_batch", descriptor, byref(keys, done * key_size), values,
                 byref(count), None)
        except OSError as error:
            stalls = 0 if count.value else stalls + 1
            if error.errno != errno.ENOMEM or stalls > 10:
                raise
            with open("/sys/kernel/debug/hook_timer/irq_work", "wb", buffering=0) as irq_work:
                irq_work.write(b"1")
        done += count.value


def filled_map(kind, key_size, room, flags, keys):
    """The descriptor of a new map that is declared for room times as many keys."""
    options = MapOptions(size=ctypes.sizeof(MapOptions), flags=flags)
    descriptor = call("bpf_map_create", kind, None, key_size, 1, room * len(keys) // key_size,
                      byref(options))
    fill(descriptor, key_size, keys)
    return descriptor


class Object:
    """A compiled file, loaded into the kernel. sizes gives the most entries of maps, by name."""

    def __init__(self, path, **sizes):
        self.object = pointer("bpf_object__open_file", bytes(path), None)
        for name, size in sizes.items():
            call("bpf_map__set_max_entries", self.find("map", name), size)
        call("bpf_object__load", self.object)

    def find(self, kind, name):
        return pointer(f"bpf_object__find_{kind}_by_name", self.object, name.encode())

    def map(self, name):
        return call("bpf_map__fd", self.find("map", name))

    def program(self, name):
        return call("bpf_program__fd", self.find("program", name))

    def attach(self, name, ifindex):
        call("bpf_xdp_attach", ifindex, self.program(name), DRIVER_MODE, None)

    def send_frames(self, name, variables, frame, count):
        """Run a program on live frames. variables is its .bss, which is returned as it was left."""
        key, variables = byref(c_uint32(0)), ctypes.create_string_buffer(variables, len(variables))
        options = RunOptions(size=ctypes.sizeof(RunOptions), frame=frame, frame_len=len(frame),
                             repeat=count, flags=LIVE_FRAMES)
        arguments = self.find("map", ".bss"), key, c_size_t(4), variables, c_size_t(len(variables))
        call("bpf_map__update_elem", *arguments, ctypes.c_uint64(0))
        call("bpf_prog_test_run_opts", self.program(name), byref(options))
        call("bpf_map__lookup_elem", *arguments, ctypes.c_uint64(0))
        return variables.raw
