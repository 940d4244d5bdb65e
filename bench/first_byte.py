"""Posts a file to the model endpoint again and again, and prints each wait for the first byte."""

import http.client
import os
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit


def main(body: bytes, requests: int) -> None:
    connection = http.client.HTTPConnection(urlsplit(os.environ["ANTHROPIC_BASE_URL"]).netloc)
    for _ in range(requests):
        start = time.perf_counter()
        connection.request("POST", "/v1/messages", body)
        response = connection.getresponse()
        response.read(1)
        if response.status == 200:
            print(time.perf_counter() - start)
        response.read()
        time.sleep(0.02)  # as between a model's turns


if __name__ == "__main__":
    main(Path(sys.argv[1]).read_bytes(), int(sys.argv[2]))
