from io import StringIO

from django.core.management import call_command


def checkcourse(*arguments):
    """The exit status, and what was printed."""
    printed = StringIO()
    try:
        call_command("checkcourse", *map(str, arguments), stdout=printed)
    except SystemExit as exit:
        return exit.code, printed.getvalue()
    return 0, printed.getvalue()
