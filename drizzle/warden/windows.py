"""Windows' ways to hold a family of processes together, and to ask it to stop."""

import contextlib
import ctypes
import os
import sys
from ctypes import wintypes

import psutil

assert sys.platform == "win32"

_PROCESS_LIST, _EXTENDED_LIMITS, _KILL_ON_CLOSE = 3, 9, 0x2000
_MOST_PROCESSES = 4096
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.GetCurrentProcess.restype = wintypes.HANDLE
_job = wintypes.HANDLE()


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
    )


class _Limits(ctypes.Structure):
    _fields_ = (
        ("basic", _BasicLimits),
        ("counters", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class _ProcessList(ctypes.Structure):
    _fields_ = (
        ("assigned", wintypes.DWORD),
        ("listed", wintypes.DWORD),
        ("ids", ctypes.c_size_t * _MOST_PROCESSES),
    )


def join_new_job() -> None:
    """All that this process starts is in the job too. Its one handle closes when this process ends."""
    _job.value = _kernel.CreateJobObjectW(None, None)
    limits = _Limits(_BasicLimits(flags=_KILL_ON_CLOSE))
    size = ctypes.sizeof(limits)
    if not (
        _kernel.SetInformationJobObject(_job, _EXTENDED_LIMITS, ctypes.byref(limits), size)
        and _kernel.AssignProcessToJobObject(_job, wintypes.HANDLE(_kernel.GetCurrentProcess()))
    ):
        raise ctypes.WinError(ctypes.get_last_error())
    _kernel.SetConsoleCtrlHandler(None, False)  # Children inherit whether Ctrl+C is ignored.


def in_job() -> list[psutil.Process]:
    """All but this process."""
    listed, found = _ProcessList(), []
    size = ctypes.sizeof(listed)
    _kernel.QueryInformationJobObject(_job, _PROCESS_LIST, ctypes.byref(listed), size, None)
    for pid in listed.ids[: listed.listed]:
        with contextlib.suppress(psutil.Error):
            if pid != os.getpid():
                found.append(psutil.Process(pid))
    return found


def press_ctrl_c(members: list[psutil.Process]) -> None:
    """Windows has no SIGTERM. A key can be pressed only in one's own console, so we visit theirs."""
    _kernel.FreeConsole()
    if any(_kernel.AttachConsole(each.pid) for each in members):
        _kernel.SetConsoleCtrlHandler(None, True)
        _kernel.GenerateConsoleCtrlEvent(0, 0)
        _kernel.FreeConsole()
