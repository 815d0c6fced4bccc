"""The statistics of the book *How Sure Are We?*, one subpackage for each topic."""

from lib._results import Interval
from lib.files.errors import *
from lib.files.reader import *
from lib.limits.belt import *
from lib.limits.binomial import *
from lib.limits.gaussian import *
from lib.limits.poisson import *
from lib.limits.profile import *
from lib.monte_carlo._statistic import ResamplingWarning
from lib.monte_carlo.leaving_out import *
from lib.monte_carlo.resampling import *
from lib.monte_carlo.sampling import *
from lib.ranking.beta import *
from lib.ranking.fitting import *
from lib.ranking.intervals import *
from lib.ranking.leaderboard import *
from lib.testing.asymptotic import *
from lib.testing.look_elsewhere import *
from lib.testing.pearson import *
from lib.testing.source_search import *
from lib.testing.templates import *
from lib.testing.toys import *
from lib.testing.unbinned import *

__version__ = "0.2.1"
__all__ = sorted(name for name, value in globals().items() if callable(value))
