"""An oracle server: Graphviz's library reads one graph, and nothing may follow it."""

import ctypes
import json
import sys

graphs, libc = ctypes.CDLL("libcgraph.so.6"), ctypes.CDLL(None)
graphs.agread.restype = libc.fmemopen.restype = ctypes.c_void_p
graphs.agseterr(2)  # AGMAX: it prints nothing


def count_graphs(data: bytes) -> int:
    file = ctypes.c_void_p(libc.fmemopen(data, ctypes.c_size_t(len(data)), b"r"))
    count = 0
    while graph := graphs.agread(file, None):
        graphs.agclose(ctypes.c_void_p(graph))
        count += 1
    libc.fclose(file)
    return count


def is_valid(text: str) -> bool:
    # The lexer keeps its state between files. A second graph shows that nothing was left open.
    count = count_graphs(text.encode() + b"\ngraph{}")
    is_clean = not graphs.agreseterrors()
    for closer in (b'"', b"*/", b">" * 99, b"") * 2:
        if count_graphs(b"graph{}") == 1:
            break
        count_graphs(closer + b"\n")
    graphs.agreseterrors()
    return count == 2 and is_clean and "\0" not in text


for line in sys.stdin:
    print(int(is_valid(json.loads(line))), flush=True)
