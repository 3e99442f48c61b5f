import os
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaku.app.settings import Settings
from bidaku.errors import UserError


def read(**variables):
    named = {f"BIDAKU_{name.upper()}": value for name, value in variables.items()}
    with patch.dict(os.environ, {"HOME": "/home/lab", **named}, clear=True):
        return Settings.from_environment()


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("url", "https://lab.example.org/bidaku/\r", "https://lab.example.org/bidaku"),
        ("url", '"HTTPS://Lab.Example.org:443/Lab"', "https://lab.example.org/Lab"),
        ("url", "http://[::1]:8000/", "http://[::1]:8000"),
        ("url", " ", None),
        ("home", "~/data ", Path("/home/lab/data")),
        ("home", "$HOME/data", Path("/home/lab/data")),
        ("database_url", "postgres://u:p%40@h/d\r", "postgresql://u:p%40@h/d"),
        ("database_url", "postgresql://u@/d?host=/run/pg", "postgresql://u@/d?host=/run/pg"),
        ("arrivals_per_minute", "'60'", 60),
    ],
)
def test_a_setting_is_read_as_it_was_meant(name, typed, meant):
    assert getattr(read(**{name: typed}), name) == meant


@pytest.mark.parametrize(
    ("name", "typed", "says"),
    [
        ("url", "lab.example.org", "such as https"),
        ("url", "https://https://lab.example.org", "such as https"),
        ("url", "https://lab.example.org:99999", "such as https"),
        ("url", "https://lab.example.org/#top", "such as https"),
        ("url", "https://lab.example.org/my lab", "such as https"),
        ("url", "https://name:hush@lab.example.org", "such as https"),
        ("home", __file__, "is a file"),
        ("database_url", "mysql://u:hush@h/d", "postgresql://"),
        ("database_url", "postgresql://u:a@hush@h/d", "PGPASSWORD"),
        ("database_url", "postgresql://u:hush/a@h/d", "PGPASSWORD"),
        ("arrivals_per_minute", "1,200", "whole number"),
        ("job_silence_seconds", "inf", "86400"),
        ("database", "postgresql://u:hush@h/d", "mean BIDAKU_DATABASE_URL"),
        ("db_url", "postgresql://u:hush@h/d", "mean BIDAKU_"),
        ("home_dir", "/data", "mean BIDAKU_HOME"),
    ],
)
def test_a_bad_setting_is_named_and_no_password_is_shown(name, typed, says):
    with pytest.raises(UserError, match=f"BIDAKU_{name.upper()}.*{says}") as refusal:
        read(**{name: typed})
    assert "hush" not in str(refusal.value)


def test_a_home_on_a_disk_that_is_gone_is_not_taken_for_a_new_one(tmp_path):
    (tmp_path / "home").symlink_to(tmp_path / "unmounted")
    with pytest.raises(UserError, match="leads nowhere"):
        read(home=str(tmp_path / "home"))


def test_variables_that_are_not_the_servers_are_left_alone():
    others = ["port", "service_host", "mbrola_voices", "reference_data", "test_chromium"]
    assert read(**dict.fromkeys(others, "x")) == read()


@given(st.text("ab1.-:/[]@?#% é", max_size=12))
def test_an_address_that_is_accepted_can_have_a_path_added(rest):
    with suppress(UserError):
        link = urlsplit(f"{read(url=f'https://{rest}').url}/s/x")
        assert link.hostname
        assert link.path.endswith("/s/x")
        assert link.port != 443
