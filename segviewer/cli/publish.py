"""`segviewer publish`: write lessons as web pages."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from segviewer.core.errors import Error

SUMMARY = "Write a lesson as one web page, or several lessons with an index."
_PAGE_SUFFIXES = (".html", ".htm")


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [LESSON ...] --out PAGE.html|FOLDER [--no-answers]"
    parser.add_argument(
        "lessons",
        nargs="*",
        metavar="LESSON",
        help="a lesson's file, a folder of them, or a built-in lesson's number or name; "
        "by default, all the built-in lessons",
    )
    parser.add_argument(
        "--out",
        required=True,
        metavar="PATH",
        help="PAGE.html for one lesson, or a folder, which gets a page for each and an index",
    )
    parser.add_argument("--no-answers", action="store_true", help="leave the answers out")


def run(arguments: Namespace) -> int:
    from segviewer.cli.progress import Bar
    from segviewer.io.files import check_writable, naming_target, write_bytes
    from segviewer.io.lessons import built_in_lessons, read_lesson
    from segviewer.maps.learned.download import asking_first
    from segviewer.publishing.pages import INDEX_NAME, Page, index_page

    files = [file for name in arguments.lessons for file in _files(name)] or built_in_lessons()
    lessons, out = [read_lesson(file) for file in files], Path(arguments.out)
    has_index = out.suffix.lower() not in _PAGE_SUFFIXES
    if not has_index and len(files) > 1:
        raise Error(f"{len(files)} lessons need a folder for --out, not the one page {out}")
    targets = [out / f"{file.stem}.html" for file in files] if has_index else [out]
    every = [*targets, *[out / INDEX_NAME] * has_index]
    names = [target.name.casefold() for target in every]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise Error(f"two pages would both be {out / twice}; rename a lesson's file")
    if has_index:
        with naming_target(out):
            out.mkdir(parents=True, exist_ok=True)
    for target in every:
        check_writable(target, files)

    cards = []
    for lesson, target in zip(lessons, targets, strict=True):
        page = Page(lesson, with_answers=not arguments.no_answers)
        with asking_first(), Bar("steps") as bar:
            for done in page.record():
                bar.show(target.name, done, len(lesson.steps))
        content = page.html(has_index).encode()
        write_bytes(content, target, files)
        cards.append(page.card(target.name))
        print(f"{target}: {len(content) / 1e6:.1f} MB", flush=True)
    if has_index:
        write_bytes(index_page(cards).encode(), out / INDEX_NAME, files)
        print(out / INDEX_NAME)
    return 0


def _files(name: str) -> list[Path]:
    """A built-in lesson such as 03-kmeans also answers to 3 and to kmeans."""
    from segviewer.io.files import natural_order
    from segviewer.io.lessons import LESSON_SUFFIX, built_in_lessons

    path = Path(name)
    if inside := sorted(path.glob(f"*{LESSON_SUFFIX}"), key=natural_order):
        return inside
    if path.suffix or path.is_file():
        return [path]
    for file in built_in_lessons():
        number, _, word = file.stem.partition("-")
        if name in (file.stem, word) or name.zfill(len(number)) == number:
            return [file]
    names = ", ".join(file.stem for file in built_in_lessons())
    raise Error(f"there is no lesson in {name!r}; the built-in ones are {names}")
