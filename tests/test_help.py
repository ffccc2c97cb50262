"""`help()` explains every public name, and its examples are true."""

import doctest
import inspect
import pydoc

import numpy as np
import pytest

import segviewer as sv
from segviewer.settings.declaration import Parameters, declared

NAMES = [name for name in sv.__all__ if not name.startswith("_")]


@pytest.mark.parametrize("name", NAMES)
def test_a_public_name_is_explained_with_an_example_that_runs(name, tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    public = getattr(sv, name)
    text = inspect.getdoc(public)
    if inspect.isfunction(public):
        signature = inspect.signature(public)
        assert len(str(signature)) < 480
        described = text.partition("Parameters\n")[2].partition("Examples\n")[0]
        assert [one for one in signature.parameters if one not in described] == []
        assert (
            "Returns\n" in text
            or "Yields\n" in text
            or signature.return_annotation in (None, "None")
        )
    test = doctest.DocTestParser().get_doctest(text, {"sv": sv, "np": np}, name, None, 0)
    assert test.examples
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0


@pytest.mark.parametrize("name", NAMES)
def test_help_on_settings_lists_their_parameters_and_none_of_pydantics(name):
    public = getattr(sv, name)
    if isinstance(public, type) and issubclass(public, Parameters):
        shown = pydoc.render_doc(public, renderer=pydoc.plaintext)
        assert "model_dump" not in shown
        assert all(f"{one} : " in shown for one in declared(public))
