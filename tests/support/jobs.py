"""Jobs for a worker process, which must be able to import them."""

import threading


def wait_for_ever(send):
    threading.Event().wait()
