"""Drops a file on an X11 window with the XDND protocol, as a file manager would.

Usage: drag_source.py WINDOW FILE
"""

import ctypes
import sys
from pathlib import Path

SELECTION_REQUEST, SELECTION_NOTIFY, CLIENT_MESSAGE = 30, 31, 33
XDND_VERSION = 5
# On a 64-bit system, every field that this module uses occupies one long of an XEvent.
Event = ctypes.c_long * 24


def drop_file(target, file):
    xlib = ctypes.CDLL("libX11.so.6")

    def call_xlib(name, *arguments):
        function = getattr(xlib, name)
        function.restype = ctypes.c_long
        return function(*(ctypes.c_long(value) if isinstance(value, int) else value for value in arguments))

    def get_atom(name):
        return call_xlib("XInternAtom", display, name.encode(), 0)

    def send_message(name, *data):
        event = Event(CLIENT_MESSAGE, 0, 0, display, target, get_atom(name), 32, source, *data)
        call_xlib("XSendEvent", display, target, 0, 0, event)

    def wait_for_event(event_type):
        event = Event()
        while event[0] & 0xFFFFFFFF != event_type:
            call_xlib("XNextEvent", display, event)
        return event

    display = call_xlib("XOpenDisplay", None)
    source = call_xlib("XCreateSimpleWindow", display, call_xlib("XDefaultRootWindow", display), 0, 0, 1, 1, 0, 0, 0)
    call_xlib("XSetSelectionOwner", display, get_atom("XdndSelection"), source, 0)
    send_message("XdndEnter", XDND_VERSION << 24, get_atom("text/uri-list"))
    send_message("XdndDrop")
    requestor, selection, data_type, property_name, time = wait_for_event(SELECTION_REQUEST)[5:10]
    uri_list = f"{Path(file).resolve().as_uri()}\r\n".encode()
    call_xlib("XChangeProperty", display, requestor, property_name, data_type, 8, 0, uri_list, len(uri_list))
    reply = Event(SELECTION_NOTIFY, 0, 0, display, requestor, selection, data_type, property_name, time)
    call_xlib("XSendEvent", display, requestor, 0, 0, reply)
    wait_for_event(CLIENT_MESSAGE)


if __name__ == "__main__":
    drop_file(int(sys.argv[1]), sys.argv[2])
