from threading import Thread

import pytest

from tests.hosting.provider import Provider


@pytest.fixture
def provider():
    with Provider() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def measurements(tmp_path):
    path = tmp_path / "team.csv"
    path.write_text("SiO2 (mol%),Na2O (mol%),density (g/cm3)\n75,25,2.43\n70,30,2.47\n")
    return path
