"""A flag works, or is refused. It is never ignored."""

from argparse import ArgumentParser
from typing import Annotated

import pytest

import segviewer as sv
from segviewer.cli import COMMANDS, window
from segviewer.cli.options import add_settings_options, chosen_settings
from segviewer.settings import registry
from segviewer.settings.flags import as_flags, flag
from segviewer.settings.parts import parameters_in_force, value_of, with_values

FITTED = sv.cluster([[0, 0, 0], [9, 9, 9]], sv.KMeans(k=2)).fitted
PARSER = ArgumentParser()
add_settings_options(PARSER)


def parsed(words, start=None):
    return chosen_settings(PARSER.parse_args(words), start)


@pytest.mark.parametrize("method", registry.methods())
def test_every_value_of_every_parameter_works_as_a_flag(method):
    start = sv.Settings(method=method, features=dict.fromkeys(registry.features(), 1))
    start = with_values(start, {"detail": 50})
    if method == "ncut":
        start = with_values(start, {"max_ncut": 0.1})
    for name, parameter in parameters_in_force(start).items():
        texts = {choice: choice for choice in parameter.choices}
        texts |= {"off": None} if parameter.allows_off else {}
        texts |= {"auto": "auto"} if parameter.allows_auto else {}
        for text, value in texts.items():
            changed = parsed([flag(name), text], start)
            assert value_of(changed, name) == value
            assert value_of(parsed(as_flags(changed)), name) == value


@pytest.mark.parametrize(
    ("words", "start"),
    [
        ("--k 6", FITTED),
        ("--restarts 9", FITTED),
        ("--color-space rgb", FITTED),
        ("--texture 1", FITTED),
        ("--texture-scale 3", None),
        ("--method ncut --sigma-texture 1", None),
        ("--method ncut --mode k-way --split sign", None),
        ("--method ncut --graph all --radius 3", None),
        ("--color 0 --intensity 1 --color-space rgb", None),
    ],
)
def test_a_flag_that_other_settings_override_is_refused(words, start):
    with pytest.raises(sv.Error, match=r"no effect|change the axes"):
        parsed(words.split(), start)


def test_the_way_out_that_a_refusal_names_works():
    words = "--color-space rgb --k 6 --centers off --max-iterations 300"
    assert parsed(words.split(), FITTED).method.replace(epsilon="auto") == sv.KMeans(k=6)


def test_a_flag_can_name_its_part():
    assert parsed(["--method.k", "7"]).method.k == 7


def test_a_huge_object_of_other_things_gets_a_short_refusal():
    for values in (
        {f"key {n}": n for n in range(20_000)},
        {"method": ["x" * 999] * 999},
        {"y" * 99_999: 1},
    ):
        with pytest.raises(sv.Error) as refusal:
            sv.Settings.model_validate(values)
        assert len(str(refusal.value)) < 400


@pytest.mark.parametrize("command", [window, *map(COMMANDS.get, ("segment", "tune", "teach"))])
def test_no_option_of_a_command_takes_a_parameters_flag(command):
    parser = ArgumentParser()
    command.add_arguments(parser)
    own, plain = parser._option_string_actions, PARSER._option_string_actions
    assert [name for name in plain if own[name].dest != plain[name].dest] == []


def test_a_plugins_parameter_is_named_in_full():
    class Masking(sv.Method):
        name: str = "masking"
        title = "Masking"
        mask: Annotated[int, sv.About("Mask", "Its size.", limits=(1, 9))] = 3

    assert as_flags(sv.Settings(method=Masking(mask=5)))[2:] == ["--method.mask", "5"]
