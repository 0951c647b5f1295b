"""tls-server.py FOLDER PEM PORT_FILE: serves FOLDER over HTTPS on loopback, for five minutes."""

import functools
import http.server
import os
import signal
import ssl
import sys

folder, pem, port_file = sys.argv[1:]
handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(pem)
server.socket = context.wrap_socket(server.socket, server_side=True)
with open(port_file + ".new", "w") as file:
    print(server.server_port, file=file)
os.rename(port_file + ".new", port_file)
signal.alarm(300)
server.serve_forever()
