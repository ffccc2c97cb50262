"""Names for the labels of shared centres, which a batch counts by."""

from pydantic import Field, PositiveInt

from segviewer.settings.declaration import Parameters


class LabelClass(Parameters):
    """One or more labels under one name. A class that is not `counted` is in no fraction."""

    title = "Class"
    name: str = Field(min_length=1, description="some text")
    labels: tuple[PositiveInt, ...] = Field(min_length=1, description="a list of labels from 1")
    counted: bool = Field(default=True, description="true or false")
