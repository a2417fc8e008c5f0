/** What the other scripts know of the service, and how they read its configuration. */
export const SERVICE = String.raw`import json
import os

with open(os.path.join(os.path.dirname(__file__), 'profile.json')) as file:
    PROFILE = json.load(file)
NAME = PROFILE['name']

# It is in memory, and outlives a restart of the container.
STATE = '/run/plinth'


class Refusal(Exception):
    """Its text is the last line of the log, which the status quotes."""


def options(section, names, path=None):
    """The options as the service reads them, from its usual files or from this one."""
    from oslo_config import cfg

    conf = cfg.ConfigOpts()
    conf.register_opts([cfg.StrOpt(name) for name in names], section)
    conf([], project=NAME, default_config_files=path and [path], default_config_dirs=path and [])
    return {name: conf[section][name] or '' for name in names}


def is_true(value):
    return value.lower() in ('true', '1', 'on', 'yes')
`;

/** Runs the service's commands and Plinth's scripts, under the guards that every pod has. */
export const RUN = String.raw`import importlib
import os
import sys
import traceback
from importlib import metadata

import plinth_certificates
from plinth_service import NAME, PROFILE, Refusal


def check_release():
    recorded = os.environ.get('PLINTH_RELEASE')
    found = metadata.version(PROFILE['distribution'])
    if recorded and found.split('.')[0] != recorded:
        raise Refusal(f'the tag of the image has moved: it had release {recorded} of {NAME}, and now has {found}')


def run(action, name='', *arguments):
    check_release()
    if action == 'migrations':
        import plinth_schema

        return print('migrations:', *sorted(plinth_schema.heads()))
    plinth_certificates.copy()
    if action == 'script':
        return importlib.import_module(f'plinth_{name}').main(*arguments)

    import plinth_schema

    plinth_schema.guard()
    sys.argv = [name, *arguments]
    entries = metadata.distribution(PROFILE['distribution']).entry_points
    return next(entry for entry in entries if entry.name == name).load()()


# Not 1, which an upgrade check gives for a warning.
FAILED = 3

try:
    sys.exit(run(*sys.argv[1:]))
except Refusal as refusal:
    print(f'Error: {refusal}', file=sys.stderr)
    sys.exit(FAILED)
except Exception:
    traceback.print_exc()
    sys.exit(FAILED)
`;
