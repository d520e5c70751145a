"""`watched.py LOG PORT ARGUMENTS`: the dashboard, with every attempt to reach a host written to LOG.

Only attempts on that loopback port go ahead.
"""

import sys
from pathlib import Path

LOG, ALLOWED = Path(sys.argv.pop(1)), ("127.0.0.1", int(sys.argv.pop(1)))


def record(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg") and arguments[1]:
        target = arguments[1][:2]
    elif event in (
        "socket.getaddrinfo",
        "socket.gethostbyname",
        "socket.gethostbyaddr",
        "socket.getnameinfo",
    ):
        target = arguments[:2]
    else:
        return
    with LOG.open("a") as log:
        print(target, file=log)
    if target != ALLOWED:
        raise OSError("Recorded and not made.")


if __name__ == "__main__":
    sys.addaudithook(record)
    from dashboard.launch import main

    main()
