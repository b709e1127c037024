"""Django's settings, by topic. docs/running.md lists the environment variables that they read."""

from leadline.settings.accounts import *
from leadline.settings.api import *
from leadline.settings.data import *
from leadline.settings.environment import *
from leadline.settings.jobs import *
from leadline.settings.photos import *
from leadline.settings.web import *
