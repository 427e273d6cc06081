"""The mostnet command, which is the binary that this package carries."""

import os
import signal
import sys

BINARY = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bin", "mostnet.exe" if sys.platform == "win32" else "mostnet")


def main() -> None:
    command = [BINARY, *sys.argv[1:]]
    if sys.platform == "win32":
        import subprocess

        # Windows cannot replace a process. Ctrl-C reaches the child too, which decides what it means.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    else:
        for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.execv(BINARY, command)


if __name__ == "__main__":
    main()
