"""Runs the reference CLI unchanged, with its HTTPS sent to a simulator on loopback.

    reference.py PORT ARG...   one run, as `gtp ARG...`
    reference.py PORT          one run for each line of stdin, a JSON array of arguments;
                               answers each with a line of {"code", "stdout"}
"""

import http.client
import os
import sys

SIMULATOR = ("127.0.0.1", int(sys.argv[1]))


class Loopback(http.client.HTTPConnection):
    default_port = 443  # Keeps the port out of the Host header.

    def __init__(self, host, port=None, *, context=None, check_hostname=None, **options):
        super().__init__(host, port, **options)

    def connect(self):
        self.sock = self._create_connection(SIMULATOR, self.timeout)


def confine(event, args):
    if (
        (event == "socket.connect" and args[1] != SIMULATOR)
        or (event == "socket.getaddrinfo" and args[0] != SIMULATOR[0])
        or event == "subprocess.Popen"
    ):
        raise PermissionError(f"{event} is not allowed: only the simulator may be reached")


def run(args):
    # The console script that pip wrote, so that nothing here names the package's insides.
    sys.argv = [os.path.join(os.path.dirname(sys.executable), "gtp"), *args]
    with open(sys.argv[0], encoding="utf-8") as script:
        exec(script.read(), {"__name__": "__main__"})


def serve():
    import contextlib
    import io
    import json

    for line in sys.stdin:
        stdout, code = io.StringIO(), 0
        try:
            with contextlib.redirect_stdout(stdout):
                run(json.loads(line))
        except SystemExit as stop:
            code = stop.code or 0
        except Exception as crash:
            stdout, code = io.StringIO(repr(crash)), None
        print(json.dumps({"code": code, "stdout": stdout.getvalue()}), flush=True)


http.client.HTTPSConnection = Loopback
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]
os.environ["no_proxy"] = "*"
sys.addaudithook(confine)
run(sys.argv[2:]) if sys.argv[2:] else serve()
