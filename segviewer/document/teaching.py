"""The classes that are being taught in the window, and their examples on each image."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from segviewer.document.inputs import Inputs, Picture, Place
from segviewer.document.saved import Saved
from segviewer.settings.classes import MOST_CLASSES


class Example(Saved):
    """A brush stroke of one class, or with `number` 0 of the eraser.

    With no `radius` it is a sample of a selection, and its places are single pixels.
    """

    number: int = Field(ge=0, le=MOST_CLASSES)
    radius: float | None = Field(default=None, gt=0, le=10_000)
    places: tuple[Place, ...] = Field(min_length=1)


class MarkedImage(Saved):
    """One image's examples, in the order that they were made, and the pictures that they are on."""

    inputs: Inputs
    examples: tuple[Example, ...]

    @property
    def image(self) -> Picture:
        assert self.inputs.image is not None
        return self.inputs.image


class Teaching(Saved):
    """Class i + 1 is called `names[i]`. It outlasts the open image, and holds those before it."""

    names: tuple[Annotated[str, Field(min_length=1)], ...] = Field(
        default=(), max_length=MOST_CLASSES
    )
    images: tuple[MarkedImage, ...] = ()

    @model_validator(mode="after")
    def _check_examples(self) -> Self:
        if any(marked.inputs.image is None for marked in self.images):
            raise ValueError("examples need an image")
        if any(one.number > len(self.names) for each in self.images for one in each.examples):
            raise ValueError("an example is of a class that has no name")
        return self

    def __bool__(self) -> bool:
        return bool(self.names)

    def on(self, image: Picture | None) -> MarkedImage | None:
        return next((marked for marked in self.images if marked.image == image), None)

    def with_class(self) -> Self:
        """Add a class at the end, under a name that no other has."""
        usual = (f"class {number}" for number in range(len(self.names) + 1, 2 * MOST_CLASSES + 2))
        name = next(name for name in usual if name not in self.names)
        return self.replace(names=(*self.names, name))

    def with_example(self, inputs: Inputs, example: Example) -> Self:
        earlier = self.on(inputs.image)
        pictures = Inputs(image=inputs.image, next_frame=inputs.next_frame, extra=inputs.extra)
        marked = MarkedImage(
            inputs=pictures, examples=(*(earlier.examples if earlier else ()), example)
        )
        if earlier is None:
            return self.replace(images=(*self.images, marked))
        return self.replace(images=[marked if one is earlier else one for one in self.images])

    def without_class(self, number: int) -> Self:
        """Its strokes become the eraser's, so that what they covered stays covered."""
        numbers = [*range(number), 0, *range(number, len(self.names))]
        images = [
            marked.replace(
                examples=[one.replace(number=numbers[one.number]) for one in marked.examples]
            )
            for marked in self.images
        ]
        return self.replace(
            names=self.names[: number - 1] + self.names[number:],
            images=[marked for marked in images if any(one.number for one in marked.examples)],
        )

    def without_image(self, image: Picture) -> Self:
        return self.replace(images=[marked for marked in self.images if marked.image != image])
