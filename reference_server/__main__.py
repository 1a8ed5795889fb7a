"""`python -m reference_server [NAME]`: one server on stdio, without loading Django."""

import sys

from reference_server import catalog, stdio

if __name__ == "__main__":
    if len(sys.argv) > 2:
        sys.exit("Give one server's name, such as: python -m reference_server demo")
    try:
        stdio.serve(sys.argv[1] if sys.argv[1:] else "demo")
    except catalog.ChoiceError as error:
        sys.exit(str(error))
