"""Look inside the command line's parser."""

from swarmlens import cli


def parsers():
    top = cli.parser()
    return {"": top, **top._subparsers._group_actions[0].choices}
