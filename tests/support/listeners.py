"""listeners.py SOCKET: listens there, and on loopback by TCP and UDP.

Prints the two ports, and then the kind of each socket that something reaches.
"""

import select
import socket
import sys

tcp = socket.create_server(("127.0.0.1", 0))
udp = socket.socket(type=socket.SOCK_DGRAM)
udp.bind(("127.0.0.1", 0))
unix = socket.create_server(sys.argv[1], family=socket.AF_UNIX)
names = {tcp: "tcp", udp: "udp", unix: "unix"}
print(tcp.getsockname()[1], udp.getsockname()[1], flush=True)
while ready := select.select(list(names), [], [], 300)[0]:
    for each in ready:
        (each if each is udp else each.accept()[0]).recv(99)
        print(names[each], flush=True)
