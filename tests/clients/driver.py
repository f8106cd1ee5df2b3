"""Runs one environment's clients for the tests: a JSON request a line in, a JSON answer a line out.

The SDKs take seconds to import, so one process serves every test.
"""

import asyncio
import contextlib
import importlib
import io
import json
import logging
import sys
import traceback
import warnings


def stay_on_loopback(event, arguments):
    """Some of these SDKs look for cloud credentials or report usage unless they are stopped."""
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect":
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1"):
        raise PermissionError(f"a client tried to reach {host!r}")


def run_snippet(source):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile(source, "<snippet>", "exec"), {"__name__": "__main__"})
    return printed.getvalue()


def main():
    sys.addaudithook(stay_on_loopback)
    logging.disable(logging.CRITICAL)
    # a2a-sdk 0.3 abandons a stream at its first Message, and httpx complains when it is collected.
    sys.unraisablehook = lambda _: None
    clients = importlib.import_module(f"{sys.argv[1]}_clients")
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        request = json.loads(line)
        name, arguments = request["name"], request["arguments"]
        try:
            if name == "snippet":
                answer = {"result": run_snippet(**arguments)}
            else:
                answer = {"result": asyncio.run(getattr(clients, name)(**arguments))}
        except (Exception, asyncio.CancelledError) as error:
            # Without the frames, whose source lines and numbers a test's pattern could match.
            answer = {"error": "".join(traceback.format_exception(error, limit=0))}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
