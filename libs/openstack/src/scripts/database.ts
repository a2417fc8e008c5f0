/** Connects as the service does. Importing it makes every connection of the process insist on TLS, if there is a CA. */
export const DATABASE = String.raw`from urllib.parse import parse_qsl, unquote, urlsplit

import pymysql
from pymysql.constants import CLIENT

from plinth_service import PROFILE, options

NO_TLS = 2026

with open('/etc/my.cnf') as file:
    NEEDS_TLS = any(line.startswith('ssl-ca=') for line in file)

authenticate = pymysql.Connection._request_authentication


def authenticate_over_tls(connection):
    # Most releases of PyMySQL go on in plain text when the server offers no TLS.
    if not (connection.ssl and connection.server_capabilities & CLIENT.SSL):
        raise pymysql.OperationalError(NO_TLS, 'the database offers no TLS, which its CA asks for')
    authenticate(connection)


if NEEDS_TLS:
    pymysql.Connection._request_authentication = authenticate_over_tls


def connect(timeout):
    url = urlsplit(options(PROFILE['databaseSection'], ['connection'])['connection'])
    files = ('read_default_file', 'ssl_ca', 'ssl_cert', 'ssl_key')
    return pymysql.connect(
        host=url.hostname,
        port=url.port or 3306,
        user=url.username and unquote(url.username),
        password=unquote(url.password or ''),
        database=url.path[1:],
        connect_timeout=timeout,
        read_timeout=timeout,
        **{name: value for name, value in parse_qsl(url.query) if name in files},
    )
`;

/** Compares the migrations that the database has had with those in the image. */
export const SCHEMA = String.raw`import glob
import os
import re
from importlib.util import find_spec

from plinth_database import connect
from plinth_service import NAME, PROFILE, Refusal


def locate(path):
    package, _, rest = path.partition('/')
    return os.path.join(find_spec(package).submodule_search_locations[0], rest)


def releases():
    """The folders of migrations that the service loads. Keystone 28.0.0 ships one that it does not."""
    listing = PROFILE['schema'].get('releases')
    if not listing:
        return ['*']
    with open(locate(listing), encoding='utf-8') as file:
        listed = re.search(r'^RELEASES = \(([^)]*)', file.read(), re.M)
    return re.findall(r'''["']([\w.]+)["']''', listed[1]) if listed else ['*']


def migrations():
    """The parents of each of Alembic's migrations. They are read as text, as importing them takes seconds."""
    root = locate(PROFILE['schema']['migrations'])
    paths = glob.glob(f'{root}/*.py')
    for release in releases():
        paths += glob.glob(f'{root}/{release}/**/*.py', recursive=True)
    parents = {}
    for path in paths:
        with open(path, encoding='utf-8') as file:
            fields = dict(re.findall(r'^(revision|down_revision|depends_on)\b[^=\n]*=(.*)$', file.read(), re.M))
        ids = {name: re.findall(r'''["'](\w+)["']''', value) for name, value in fields.items()}
        for revision in ids.pop('revision', []):
            parents[revision] = sum(ids.values(), [])
    return parents


def heads():
    known = migrations()
    return set(known).difference(*known.values())


def inspect(timeout=30):
    """Whether the schema is empty, older, current or newer; whether it has data; and its migrations."""
    table = PROFILE['schema']['table']
    with connect(timeout) as connection, connection.cursor() as cursor:
        cursor.execute('SHOW TABLES')
        tables = {name for name, in cursor}
        if table not in tables:
            return 'empty', False, set()
        has_data = cursor.execute(f'SELECT 1 FROM {table} LIMIT 1') > 0
        pending = []
        if 'alembic_version' in tables:
            cursor.execute('SELECT version_num FROM alembic_version')
            pending = [revision for revision, in cursor]
    known, applied = migrations(), set()
    while pending:
        revision = pending.pop()
        applied.add(revision)
        pending += [parent for parent in known.get(revision, []) if parent not in applied]
    if not known or applied == set(known):
        return 'current', has_data, applied
    return 'newer' if applied - set(known) else 'older', has_data, applied


def guard():
    """Stops a migration of a schema that is not as the controller's record has it."""
    allowed = os.environ.get('PLINTH_SCHEMA_MAY_BE')
    if allowed is None:
        return
    state, has_data, applied = inspect()
    needed = set(os.environ.get('PLINTH_SCHEMA_HAS', '').split())
    if state == 'empty' and state not in allowed.split():
        raise Refusal(f'the schema in the database is empty, though {NAME} has had one')
    if state == 'newer':
        raise Refusal(f'the schema in the database is of a newer release of {NAME} than the image')
    if state == 'older' and has_data and (state not in allowed.split() or needed - applied):
        raise Refusal(f'the schema in the database is of an older release of {NAME} than expected')
`;
