"""seccomp: the kernel refuses processes, sockets, signals to others, and what Landlock doesn't cover."""

from __future__ import annotations

import errno
import os
import struct
import sys

assert sys.platform == "linux"

from .syscalls import MACHINE, address_of, prctl

_PR_SET_SECCOMP, _MODE_FILTER = 22, 2
_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

# Each call is written name:number on x86_64:number on aarch64, if it has one there.
_REFUSED = """
    fork:57: vfork:58: execve:59:221 execveat:322:281 setsid:112:157 setpgid:109:154 setpriority:141:140
    tkill:200:130 ptrace:101:117 process_vm_readv:310:270 process_vm_writev:311:271
    socket:41:198 connect:42:203 bind:49:200 listen:50:201 accept:43:202 accept4:288:242
    sendmsg:46:211 sendmmsg:307:269
    chmod:90: fchmod:91:52 fchmodat:268:53 chown:92: fchown:93:55 lchown:94: fchownat:260:54
    utime:132: utimes:235: futimesat:261: utimensat:280:88 truncate:76:45 fallocate:285:47
    setxattr:188:5 lsetxattr:189:6 fsetxattr:190:7 removexattr:197:14 lremovexattr:198:15 fremovexattr:199:16
    shmget:29:194 shmat:30:196 shmctl:31:195 msgget:68:186 msgsnd:69:189 msgctl:71:187
    semget:64:190 semctl:66:191 mq_open:240:180 mq_unlink:241:181
    mount:165:40 umount2:166:39 pivot_root:155:41 chroot:161:51 unshare:272:97 setns:308:268
    open_by_handle_at:304:265 bpf:321:280 perf_event_open:298:241 userfaultfd:323:282
    keyctl:250:219 add_key:248:217 request_key:249:218
    reboot:169:142 kexec_load:246:104 kexec_file_load:320:294 swapon:167:224 swapoff:168:225
    init_module:175:105 finit_module:313:273 delete_module:176:106 sethostname:170:161 setdomainname:171:162
    settimeofday:164:170 clock_settime:227:112 adjtimex:159:171 clock_adjtime:305:266
"""
_SIGNALS = "kill:62:129 tgkill:234:131 rt_sigqueueinfo:129:138 rt_tgsigqueueinfo:297:240"
_CLONE, _SENDTO, _PRLIMIT = "clone:56:220", "sendto:44:206", "prlimit64:302:261"
# From here on come clone3, io_uring, the pidfd calls and whatever Linux adds next. The C library
# falls back on the older calls when told that these don't exist.
_FIRST_RECENT_CALL = 424
_CLONE_THREAD = 0x10000

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # offsets in struct seccomp_data


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("=HBBI", code, skip_if_true, skip_if_false, value)


_ALLOW = _step(_RETURN, 0x7FFF0000)
_REFUSE = _step(_RETURN, 0x50000 | errno.EPERM)
_UNKNOWN = _step(_RETURN, 0x50000 | errno.ENOSYS)


class Seccomp:
    def __init__(self) -> None:
        self._common = _common_steps() if MACHINE in _ARCHITECTURES else b""

    def restrict(self) -> bool:
        if not self._common:
            return False
        steps = self._common + _allow_only(_SIGNALS, _IF_EQUAL, os.getpid()) + _ALLOW
        program = struct.pack("HP", len(steps) // 8, address_of(steps))
        return prctl(_PR_SET_SECCOMP, _MODE_FILTER, program) == 0


def _common_steps() -> bytes:
    steps = [
        _step(_LOAD, _ARCHITECTURE),
        _step(_IF_EQUAL, _ARCHITECTURES[MACHINE], 1, 0),
        _UNKNOWN,
        _step(_LOAD, _NUMBER),
        _step(_IF_AT_LEAST, _FIRST_RECENT_CALL, 0, 1),
        _UNKNOWN,
    ]
    refused = _numbers(_REFUSED)
    steps += [_step(_IF_EQUAL, number, len(refused) - index, 0) for index, number in enumerate(refused)]
    steps += [_step(_IF_AT_LEAST, 0, 1, 1), _REFUSE]
    steps += [
        _allow_only(_CLONE, _IF_ANY_BIT, _CLONE_THREAD),
        _allow_only(_PRLIMIT, _IF_EQUAL, 0),
        _allow_only(_SENDTO, _IF_EQUAL, 0, argument=5),  # no address: asyncio writing to its own socket pair
    ]
    return b"".join(steps)


def _allow_only(calls: str, test: int, value: int, argument: int = 0) -> bytes:
    check = _step(_LOAD, _ARGUMENTS + 8 * argument) + _step(test, value, 0, 1) + _ALLOW + _REFUSE
    return b"".join(_step(_IF_EQUAL, number, 0, len(check) // 8) + check for number in _numbers(calls))


def _numbers(calls: str) -> list[int]:
    column = 1 + list(_ARCHITECTURES).index(MACHINE)
    return [int(number) for call in calls.split() if (number := call.split(":")[column])]
