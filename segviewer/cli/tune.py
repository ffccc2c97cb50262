"""`segviewer tune`: search for the settings that match ground truth best."""

from argparse import ArgumentParser, Namespace

from segviewer.cli.options import (
    add_settings_options,
    add_settings_output,
    add_sharing_option,
    add_truth_options,
    chosen_settings,
    settings_output,
)
from segviewer.evaluation.score_names import SEARCH_SCORES

SUMMARY = "Search for the settings that best match ground truth, and save them."


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s IMAGES --truth TRUTH [--out FILE] [options]"
    parser.add_argument("images", metavar="IMAGES", help="a folder of images, or one image")
    add_truth_options(parser)
    add_settings_output(parser, "tuned.json")
    search = parser.add_argument_group("search")
    search.add_argument(
        "--vary",
        nargs="+",
        action="extend",
        default=[],
        metavar="RANGE",
        help="NAME, NAME=LOW:HIGH or NAME=A,B,C; by default, the main parameters",
    )
    search.add_argument(
        "--score",
        choices=["auto", *SEARCH_SCORES],
        default="auto",
        help="auto is dice for masks, object_f1 where each object has an id, and else covering",
    )
    for option, default, meaning in [
        ("--trials", 40, "settings to try"),
        ("--folds", 3, "for cross-validation; each repeats the search, and 0 is off"),
        ("--frame", 0, "of each stack, and of its stack of labels"),
        ("--search-seed", 0, "the same seed gives the same search"),
        ("--cache-mb", 1000, "memory for stages kept between trials"),
    ]:
        text = f"{meaning} (%(default)s)"
        search.add_argument(option, type=int, default=default, metavar="N", help=text)
    add_sharing_option(search)
    add_settings_options(parser)


def run(arguments: Namespace) -> int:
    from segviewer.cli.progress import Bar
    from segviewer.io.settings_files import write_settings
    from segviewer.tuning.outcome import SearchProgress
    from segviewer.tuning.reports import tuning_report
    from segviewer.tuning.search import tune

    out = settings_output(arguments)

    def show(state: SearchProgress) -> None:
        remark = "" if state.best is None else f"best {state.score_name} {state.best:.4f}"
        bar.show("Searching", len(state.history), state.trials, remark)

    with Bar("trials") as bar:
        tuned = tune(
            arguments.images,
            arguments.truth,
            chosen_settings(arguments),
            vary=arguments.vary,
            score=arguments.score,
            trials=arguments.trials,
            folds=arguments.folds,
            frame=arguments.frame,
            suffix=arguments.suffix,
            shared_centers=arguments.shared_centers,
            seed=arguments.search_seed,
            cache_bytes=arguments.cache_mb * 1e6,
            progress=show,
        )
    write_settings(tuned.settings, out)
    print("\n".join(tuning_report(tuned)))
    print(f"\nwrote {out}")
    return 0
