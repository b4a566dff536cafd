"""A program in a real pseudo-terminal, with an emulator that shows what a person would see."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time

import pyte


class Terminal:
    def __init__(self, command, size=(120, 40), **environment):
        self.master, self.slave = os.openpty()
        self.emulator = pyte.Screen(*size)
        self.stream = pyte.ByteStream(self.emulator)
        self.output = b""
        self.resize(*size)
        self.settings = termios.tcgetattr(self.slave)
        self.process = subprocess.Popen(
            list(map(str, command)),
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env={**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor", **environment},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)

    @property
    def screen(self):
        return "\n".join(self.emulator.display)

    @property
    def is_restored(self):
        left_the_screen = self.output.rfind(b"\x1b[?1049l") > self.output.rfind(b"\x1b[?1049h")
        shows_the_cursor = self.output.rfind(b"\x1b[?25h") > self.output.rfind(b"\x1b[?25l")
        is_cooked = termios.tcgetattr(self.slave) == self.settings
        return left_the_screen and shows_the_cursor and is_cooked

    def resize(self, columns, rows):
        self.emulator.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def type(self, keys):
        os.write(self.master, keys.encode())

    def read(self, seconds=0.05):
        """Take in output until there has been none for this long, and return it."""
        start = len(self.output)
        while select.select([self.master], [], [], seconds)[0]:
            self.output += os.read(self.master, 1 << 16)
        self.stream.feed(self.output[start:])
        return self.output[start:]

    def wait_for(self, text):
        deadline = time.monotonic() + 90
        while text not in self.screen:
            assert time.monotonic() < deadline, f"never saw {text!r} in:\n{self.screen}"
            self.read(0.02)

    def wait(self):
        deadline = time.monotonic() + 30
        while self.process.poll() is None:
            assert time.monotonic() < deadline, f"it never ended:\n{self.screen}"
            self.read()
        self.read()
        return self.process.returncode
