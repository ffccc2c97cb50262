"""Formats that segviewer knows but does not read, so that a refusal can say what a file is."""

import re
from pathlib import Path

from segviewer.core.errors import Error

CAMERA_RAW = "it is a camera raw file; develop it to TIFF or JPEG first"

_RAW_SUFFIXES = (".dng", ".nef", ".nrw", ".arw", ".sr2", ".pef", ".srw", ".3fr", ".iiq", ".erf")
_IN_FIJI = "save it as TIFF first, for example in Fiji"
_SIGNATURES = {
    rb"II\*\0.{4}CR|IIR[OS]|MMOR|IIU\0|FUJIFILMCCD|.{4}ftypcrx |II\x1a\0\0\0HEAP": CAMERA_RAW,
    rb"(?!II\*\0|MM\0\*).{128}DICM": f"it is a DICOM file; {_IN_FIJI}",
    rb"MATLAB 7\.3": "it is a MATLAB v7.3 file; save labels with -v7, and images with imwrite",
    rb"MATLAB ": "it is a MATLAB file, which can hold only labels here; save images with imwrite",
    rb"\x89HDF": "it is an HDF5 file; save the array as .npy or TIFF",
    rb"\x80[\x02-\x05]": "it is a Python pickle, which is unsafe to open; save it with numpy.save",
    rb"PK\x03\x04": "it is an archive, such as .zip or .npz; unpack it first",
    rb"ZISRAWFILE": f"it is a Zeiss CZI file; {_IN_FIJI}",
    rb"\xda\xce\xbe\x0a": f"it is a Nikon ND2 file; {_IN_FIJI}",
    rb"SIMPLE  =": f"it is a FITS file; {_IN_FIJI}",
    rb"%PDF": "it is a PDF document; export the page as PNG or TIFF",
    rb"8BPS": "it is a Photoshop document; export it as PNG or TIFF",
}


def file_header(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(132)


def refuse_other_formats(file: Path, header: bytes) -> None:
    for signature, refusal in _SIGNATURES.items():
        if re.match(signature, header, re.DOTALL):
            raise Error(refusal)
    # Many raw files are TIFFs whose first page is only a preview.
    if file.suffix.lower() in _RAW_SUFFIXES and header[:2] in (b"II", b"MM"):
        raise Error(CAMERA_RAW)
