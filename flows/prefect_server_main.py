"""The program that `PrivateServer` starts. It prints its port once it answers there."""

import gc
import os
import signal
import socket
import sys
import threading


def main() -> None:
    # The standard input is a pipe from the parent, which closes even if the parent is killed.
    threading.Thread(target=_stop_at_end_of_input, daemon=True).start()
    gc.disable()  # a third of the time to start would go on searching for garbage that isn't there
    import uvicorn
    from prefect.server.api.server import create_app

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if self.started:
                gc.freeze()
                gc.enable()
                print(listener.getsockname()[1], flush=True)

    listener = socket.create_server(("127.0.0.1", 0))
    app = create_app(ephemeral="--scheduler" not in sys.argv, final=True)
    Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=5)).run([listener])


def _stop_at_end_of_input() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    main()
