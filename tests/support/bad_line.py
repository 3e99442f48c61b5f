"""A slow connection that drops, between a browser and a server on this machine."""

import socket
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from random import Random
from socketserver import BaseRequestHandler, ThreadingTCPServer

_PACKET_BYTES = 4096
WHAT_STARTS_A_PAGE = (b"Sec-Fetch-Mode: navigate", b"/start.js HTTP")
"""If one of these is lost, no code of ours is there to ask again, and a person must reload."""


class BadLine(ThreadingTCPServer):
    """All connections share one rate. A dropped exchange loses its request, its whole reply, or
    the rest of its reply. While `is_down`, nothing gets through."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(
        self, port, *, kilobits=400, round_trip=0.4, handshakes=0, drop=0.1, spared=(), seed=1
    ):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.port, self.url = port, f"http://127.0.0.1:{self.server_address[1]}"
        self.kilobits, self.round_trip = kilobits, round_trip
        self.handshakes, self.asked = handshakes, []
        self.drop, self.spared, self.rng = drop, spared, Random(seed)
        self.wire, self.lost, self.is_down = threading.Lock(), Counter(), False

    def loss_for(self, request):
        """Each kind in turn, so that a short visit meets them all."""
        if self.rng.random() < self.drop and not any(part in request for part in self.spared):
            kind = ("request", "reply", "rest")[self.lost.total() % 3]
            self.lost[kind] += 1
            return kind
        return None

    def carry(self, packet, receiver):
        with self.wire:
            time.sleep(8 * len(packet) / (1000 * self.kilobits))
        if self.is_down:
            raise ConnectionError
        receiver.sendall(packet)


class _Connection(BaseRequestHandler):
    loss = None

    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.port)) as behind:
            threading.Thread(target=self.pass_requests, args=(behind,), daemon=True).start()
            while (packet := behind.recv(_PACKET_BYTES)) and self.loss != "reply":
                if self.loss == "rest" and not packet.endswith(b"\r\n\r\n"):
                    self.server.carry(packet[:-1], self.request)
                    break
                self.server.carry(packet, self.request)

    def pass_requests(self, behind):
        time.sleep(self.server.handshakes * self.server.round_trip)
        with suppress(OSError):
            while packet := self.request.recv(_PACKET_BYTES):
                if packet.startswith((b"GET ", b"POST ")):
                    self.server.asked.append(packet.split()[0])
                    self.loss = self.server.loss_for(packet)
                    time.sleep(self.server.round_trip)
                if self.loss == "request":
                    break
                self.server.carry(packet, behind)
        with suppress(OSError):
            behind.shutdown(socket.SHUT_RDWR)


@contextmanager
def bad_line(port, **options):
    with BadLine(port, **options) as line:
        threading.Thread(target=line.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield line
        finally:
            line.shutdown()
