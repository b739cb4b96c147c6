"""A cluster's engine with no cluster: runs a program's tasks one after another, over frames.

    serial_engine.py SPLITS_PER_TASK PROGRAM ARGUMENT...

After the counters it prints the largest task's peak memory, and the bytes shuffled.
"""

import itertools
import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

splits_per_task, program, *arguments = sys.argv[1:]
peak_kb = 0


def take_text(body):
    (size,) = struct.unpack_from(">Q", body)
    return os.fsdecode(body[8:8 + size]), body[8 + size:]


def write_frame(file, kind, body=b""):
    file.write(struct.pack(">cI", kind, len(body)) + body)
    file.flush()


def read_frames(file):
    while head := file.read(5):
        kind, size = struct.unpack(">cI", head)
        yield kind, file.read(size)


def run_task(mode, frames=()):
    global peak_kb
    task = subprocess.Popen([program, "--task", mode, *arguments],
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    for frame in frames:
        write_frame(task.stdin, *frame)
    for kind, body in read_frames(task.stdout):
        if kind == b"L":
            write_frame(task.stdin, b"H")
        elif kind == b"R":
            name, rest = take_text(body)
            offset, size = struct.unpack(">QQ", rest)
            with open(name, "rb") as file:
                write_frame(task.stdin, b"D", os.pread(file.fileno(), size, offset))
        elif kind != b"E":
            yield kind, body
    _, status, usage = os.wait4(task.pid, 0)
    peak_kb = max(peak_kb, usage.ru_maxrss)
    if status != 0:
        sys.exit(os.waitstatus_to_exitcode(status))


def keep(kind, body):
    if kind == b"C":
        counters.append((kind, body))
    elif kind == b"P":
        write_frame(partitions[struct.unpack_from(">Q", body)[0]], kind, body)
    else:
        name, data = take_text(body)
        (output / name).parent.mkdir(parents=True, exist_ok=True)
        with (output / name).open("ab") as file:
            file.write(data)


END = [(b"E", b"")]
(_, job), *splits = run_task("plan")
output_name, reducers = take_text(take_text(job)[1])
output = Path(output_name)
partitions = [tempfile.TemporaryFile() for _ in range(struct.unpack(">Q", reducers)[0])]
counters = []
for first in range(0, len(splits), int(splits_per_task)):
    for frame in run_task("map", splits[first:first + int(splits_per_task)] + END):
        keep(*frame)
shuffled = sum(pieces.tell() for pieces in partitions)
for number, pieces in enumerate(partitions):
    pieces.seek(0)
    start = [(b"T", struct.pack(">Q", number))]
    for frame in run_task("reduce", itertools.chain(start, read_frames(pieces), END)):
        keep(*frame)
(output / "_SUCCESS").touch()
for _, summary in run_task("report", counters + END):
    sys.stderr.buffer.write(summary)
print(peak_kb * 1024, shuffled)
