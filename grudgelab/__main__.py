import sys

from grudgelab.cli import main

sys.exit(main())
