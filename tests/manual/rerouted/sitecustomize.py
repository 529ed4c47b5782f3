"""Python loads this as it starts, in every process of a shell example.

The examples name Ollama and a scheduler, which a developer may really be running. Here those names
lead to the test's own servers, and no other name leads anywhere.
"""

import json
import os
import socket
import sys

_ROUTES = json.loads(os.environ["EXAMPLE_ROUTES"])
_USUAL_PORTS = (8000, 8080, 8786, 11434)  # vLLM, llama.cpp, Dask and Ollama
_resolve = socket.getaddrinfo


def _reroute(host, port, *rest, **options):
    if host != "127.0.0.1" and f"{host}:{port}" not in _ROUTES:
        raise socket.gaierror(socket.EAI_NONAME, f"The test has no server for {host}:{port}")
    return _resolve("127.0.0.1", _ROUTES.get(f"{host}:{port}", port), *rest, **options)


def _refuse_others(event, arguments):
    """For a client that connects without looking the name up."""
    if event == "socket.connect" and isinstance(address := arguments[1], tuple):
        host, port, *_ = address
        if host != "127.0.0.1" or port in _USUAL_PORTS:
            raise ConnectionRefusedError(f"The test has no server at {host}:{port}")


sys.addaudithook(_refuse_others)
socket.getaddrinfo = _reroute
