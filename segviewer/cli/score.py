"""`segviewer score`: compare label images with ground truth."""

import sys
from argparse import ArgumentParser, Namespace

from segviewer.cli.options import add_truth_options
from segviewer.core.errors import Error
from segviewer.core.text import quantity

SUMMARY = "Score a label image, or a folder of them, against ground truth."


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s LABELS --truth TRUTH [options]"
    parser.add_argument("labels", metavar="LABELS", help="a label image, or a folder of them")
    add_truth_options(parser)
    parser.add_argument(
        "--segment",
        type=int,
        metavar="N",
        help="the label to compare with an object mask; by default the one that fits best",
    )
    parser.add_argument(
        "--frame",
        type=int,
        metavar="N",
        help="the plane of a stack of truths that the labels are of",
    )
    parser.add_argument("--csv", action="store_true", help="print a table with a row for each file")


def run(arguments: Namespace) -> int:
    from functools import partial

    from segviewer.batches.executors import run_each
    from segviewer.batches.folders import LABEL_KINDS, pair_up
    from segviewer.batches.scoring import score_pair
    from segviewer.evaluation.score_names import MEASURES
    from segviewer.evaluation.scores import pooled
    from segviewer.io.tables import csv_text
    from segviewer.tuning.reports import aligned

    pairs, unpaired = pair_up(arguments.labels, arguments.truth, arguments.suffix, LABEL_KINDS)
    answers = run_each(partial(score_pair, arguments.segment, arguments.frame), pairs, None)
    each = {}
    for pair, answer in zip(pairs, answers, strict=True):
        if isinstance(answer, Error):
            print(f"segviewer: {answer}", file=sys.stderr)
        else:
            each[pair.image.name], notes = answer
            for note in notes:
                print(f"note: {pair.image.name}: {note}", file=sys.stderr)
    if unpaired:
        skipped = quantity(len(unpaired), "file")
        print(f"note: skipped {skipped} with no ground truth", file=sys.stderr)
    if not each:
        return 1

    total = pooled(list(each.values()))
    names = list(total.values())
    counts = ["true", "found", "matched"] * total.has_objects
    if arguments.csv:
        table = [
            [file]
            + [round(getattr(scores, name), 6) for name in names]
            + [f"{getattr(scores.objects, count):.9g}" for count in counts]
            for file, scores in [*each.items(), ("all", total)]
        ]
        heading = ["file", *names, *(f"objects_{count}" for count in counts)]
        print(csv_text([heading, *table]), end="")
    else:
        rows = [[MEASURES[name].label, f"{value:.4f}"] for name, value in total.values().items()]
        rows += [[f"Objects {one}", f"{getattr(total.objects, one):,.0f}"] for one in counts]
        print(quantity(len(each), "image"), *aligned(rows), sep="\n")
    return int(len(each) < len(pairs))
