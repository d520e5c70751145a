"""The host's settings, and the image's pins."""

import pytest

from dashboard.hosting import AllowList, read_hosting, require_hosting
from engine.errors import InputError
from scripts.pin import CONSTRAINTS, image_requirements

URL = "https://glass.example.org/atlas"


@pytest.mark.parametrize(
    ("address", "admitted"),
    [
        ("anyone@example.org", True),
        ("Anyone@EXAMPLE.org", True),
        ("kiln@example.com", True),
        ("anyone@example.net", True),
        ("other@example.com", False),
        ("anyone@lab.example.org", False),
        ("anyone@notexample.org", False),
        ("anyone@example.org.invalid", False),
        ("anyone@example.org@invalid", False),
        ("kiln@example.com@example.org", False),
        ("\N{KELVIN SIGN}iln@example.com", False),
        ("@example.org", False),
        ("example.org", False),
    ],
)
def test_the_allow_list_matches_whole_addresses_and_domains(address, admitted):
    assert AllowList.read("example.org, Kiln@example.com;\n@example.net").admits(address) == admitted


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("GLASSATLAS_URL", "", "Set GLASSATLAS_URL too"),
        ("GLASSATLAS_URL", "glass.example.org", "must be an address"),
        ("GLASSATLAS_URL", "https://glass.example.org:port", "must be an address"),
        ("GLASSATLAS_URL", "https://glass.example.org/?a=1", "must be an address"),
        ("GLASSATLAS_URL", "http://glass.example.org", "must begin with https"),
        ("GLASSATLAS_OIDC_ISSUER", "http://id.example.org", "must begin with https"),
        ("GLASSATLAS_ALLOW", " ", "Set GLASSATLAS_ALLOW too"),
        ("GLASSATLAS_ALLOW", ",", "must list an address"),
        ("GLASSATLAS_ALLOW", "*.example.org", "is neither"),
        ("GLASSATLAS_COOKIE_SECRET", "short", "32 characters"),
    ],
)
def test_a_wrong_setting_is_named(provider, name, value, message):
    with pytest.raises(InputError, match=message):
        read_hosting(provider.settings(URL) | {name: value})


def test_empty_sign_in_variables_do_not_open_the_dashboard(provider):
    with pytest.raises(InputError, match="only partly configured"):
        read_hosting(dict.fromkeys(provider.settings(URL), ""))


def test_the_public_address_is_written_as_browsers_write_it():
    hosting = read_hosting({"GLASSATLAS_URL": "HTTPS://Glass.example.org:443/Atlas/"})
    assert (hosting.url, hosting.path, hosting.https) == ("https://glass.example.org/Atlas", "/Atlas", True)


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.1", "glass.example.org", "", None])
def test_private_data_leaves_loopback_only_with_sign_in(address, provider, monkeypatch):
    assert require_hosting(address, private=False).sign_in is None
    with pytest.raises(SystemExit, match="until sign-in is configured"):
        require_hosting(address, private=True)
    for name, value in provider.settings(URL).items():
        monkeypatch.setenv(name, value)
    assert require_hosting(address, private=True).sign_in is not None


@pytest.mark.parametrize("address", ["127.0.0.1", "::1", "localhost"])
def test_private_data_is_served_on_loopback_but_not_for_a_proxy(address, monkeypatch):
    assert require_hosting(address, private=True).url == ""
    monkeypatch.setenv("GLASSATLAS_URL", URL)
    with pytest.raises(SystemExit, match="until sign-in is configured"):
        require_hosting(address, private=True)


def test_the_image_pins_every_dependency():
    pins = dict(line.split("==") for line in CONSTRAINTS.read_text().splitlines()[1:])
    for requirement in image_requirements():
        pin = pins.get(requirement.name.lower())
        assert pin and pin in requirement.specifier, f"Run `python -m scripts.pin` for {requirement}."
