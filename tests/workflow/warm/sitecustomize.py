"""Python runs this as it starts. It hands a Snakemake job's script to `server.py`."""

import json
import os
import socket
import sys

if "WARM_PYTHON" in os.environ and ".snakemake/scripts/" in sys.orig_argv[-1]:
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(os.environ["WARM_PYTHON"])
        socket.send_fds(server, [b"."], [0, 1, 2])
        server.sendall(json.dumps([sys.orig_argv[-1], os.getcwd(), dict(os.environ)]).encode())
        server.shutdown(socket.SHUT_WR)
        os._exit(0 if server.recv(2) == b"ok" else 1)
