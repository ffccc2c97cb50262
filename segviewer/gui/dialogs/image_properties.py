"""The dialog in which an image's pixel size, channel names, pyramid level and axes are set."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from segviewer.core.axes import AXIS_ORDERS
from segviewer.core.calibration import parse_pixel_size
from segviewer.core.errors import Error
from segviewer.core.limits import MAX_PIXELS
from segviewer.core.text import size_text
from segviewer.document.inputs import Inputs
from segviewer.gui.widgets.basic import described, label, letters
from segviewer.io.decoded import LoadedPicture

_Button = QDialogButtonBox.StandardButton


class ImageProperties(QDialog):
    """An empty box keeps what the file says. `chosen` holds the inputs once it is accepted."""

    def __init__(self, inputs: Inputs, loaded: LoadedPicture, window: QWidget) -> None:
        super().__init__(window)
        assert inputs.image is not None
        self.setWindowTitle("Image properties")
        self.setAttribute(Qt.WidgetAttribute.WA_WindowPropagation)  # For the theme's colours.
        self.chosen, self._loaded = inputs, loaded
        image, form = loaded.image, QFormLayout(self)

        self.pixel_size = described(
            QLineEdit(str(inputs.pixel_size or "")),
            "Pixel size",
            "A number and a unit, or a width and a height, as in 0.5 x 2 mm. Tables and the scale "
            "bar use it; settings stay in pixels.",
        )
        self.pixel_size.setPlaceholderText(_hint(str(image.pixel_size or ""), "0.65 µm"))
        self.pixel_size.setMinimumWidth(letters(self, 36))
        self.channel_names = described(
            QLineEdit(", ".join(inputs.channel_names or ())),
            "Channel names",
            "One for each channel, with commas between. They name axes and columns.",
        )
        example = ", ".join(["DAPI", "GFP", "RFP", "…"][: image.channel_count])
        self.channel_names.setPlaceholderText(_hint(", ".join(image.channel_names or ()), example))

        self.level = described(QComboBox(), "Pyramid level", "Which size of the file is read.")
        for level, shape in enumerate(loaded.pyramid):
            if shape[0] * shape[1] <= MAX_PIXELS:
                self.level.addItem(f"{level}: {size_text(shape)} pixels", level)
        self.level.setCurrentIndex(self.level.findData(inputs.image.pyramid_level))
        self.axes = described(QComboBox(), "Axes", "What the array's three axes mean.")
        for axes, order in {"auto": "automatic", **AXIS_ORDERS}.items():
            self.axes.addItem(order.capitalize(), axes)
        self.axes.setCurrentIndex(self.axes.findData(inputs.image.axes))

        fields: list[QWidget] = [self.pixel_size, self.channel_names]
        fields += [self.level] * (len(loaded.pyramid) > 1) + [self.axes] * loaded.has_open_axes
        for field in fields:
            form.addRow(field.accessibleName(), field)
        self.problem = label(wrap=True)
        buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        for one in buttons.buttons():
            described(one, one.text().replace("&", ""))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(self.problem)
        form.addRow(buttons)

    def accept(self) -> None:
        try:
            self.chosen = self._typed()
        except Error as error:
            self.problem.setText(f"{str(error)[0].upper()}{str(error)[1:]}.")
        else:
            super().accept()

    def _typed(self) -> Inputs:
        inputs, size, text = self.chosen, self.pixel_size.text(), self.channel_names.text()
        assert inputs.image is not None
        names = [name.strip() for name in text.split(",")] if text.strip() else None
        picture = inputs.image.replace(
            pyramid_level=self.level.currentData() or 0, axes=self.axes.currentData()
        )
        if picture.axes == inputs.image.axes:
            self._loaded.image.replace(channel_names=names)  # Refuses too many, or too few.
        pixel_size = parse_pixel_size(size) if size.strip() else None
        return inputs.replace(image=picture, pixel_size=pixel_size, channel_names=names)


def _hint(stated: str, example: str) -> str:
    return f"{stated}, from the file" if stated else f"Such as {example}"
