"""Work for the tests' workers."""

import logging
import os
import signal
import time
from pathlib import Path

from asiasana.errors import InputError
from asiasana.plumbing.parallel import ordered_map


def multiply(factor, number):
    time.sleep(0.02 * (number % 5 == 0))  # so that later items finish first
    return factor * number


def warn(_, number):
    logging.getLogger("asiasana.work").warning("%d%% done", multiply(1, number))


def process_id(_, __):
    return os.getpid()


def echo(_, item):
    return item


def total(arrays, name):
    return arrays[name].sum(), arrays[name].flags.aligned


def refuse(unwanted, number):
    if number == unwanted:
        raise InputError("unwanted", path="numbers.txt", line=number, remedy="Drop it.")
    return number


def die(fatal, number):
    if number == fatal:
        os.kill(os.getpid(), signal.SIGKILL)
    return number


def nested(_, count):
    return os.getpid(), set(ordered_map(process_id, None, range(count), jobs=2))


def announce_and_sleep(_, __):
    os.write(1, f"{os.getpid()}\n".encode())
    time.sleep(600)


class Traveller:
    """Leaves a line in a file each time that it is unpickled."""

    def __init__(self, log):
        self.log = str(log)

    def __setstate__(self, state):
        self.log = state["log"]
        with Path(self.log).open("a") as file:
            file.write(f"{os.getpid()}\n")


def wait_for(condition):
    for _ in range(3000):
        if result := condition():
            return result
        time.sleep(0.02)
    raise AssertionError("it never happened")
