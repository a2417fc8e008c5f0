/** Loads the service. The function that it calls is in every release, unlike the services' own scripts. */
export const WSGI = String.raw`import importlib
import logging
import sys

import plinth_database  # It insists on TLS.
from plinth_service import PROFILE


def load():
    wsgi = PROFILE['wsgi']
    module = importlib.import_module(wsgi['module'])
    # oslo.config would take Apache's arguments for its own.
    del sys.argv[1:]
    for logger, words in wsgi.get('muted', {}).items():
        logging.getLogger(logger).addFilter(lambda record, words=words: words not in str(record.msg))
    return getattr(module, wsgi['factory'])()
`;

/** Each worker has one thread, and counts in a file of its own. Not every image has prometheus_client. */
export const METRICS = String.raw`import bisect
import collections
import glob
import mmap
import os
import time

from plinth_service import NAME, STATE

FOLDER = f'{STATE}/metrics'
BOUNDS = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30]

# A file is an array of doubles. A status code is its own index, and the rest lies below 100.
BUSY, SECONDS, BUCKETS, LENGTH = 0, 1, 2, 600


def measured(application, endpoint):
    os.makedirs(FOLDER, exist_ok=True)
    with open(f'{FOLDER}/{endpoint}.{os.getpid()}', 'a+b') as file:
        file.truncate(LENGTH * 8)
        counts = memoryview(mmap.mmap(file.fileno(), 0)).cast('d')

    def serve(environ, start_response):
        if environ.get('HTTP_USER_AGENT', '').startswith('kube-probe/'):
            return application(environ, start_response)
        code, started = 500, time.monotonic()

        def start(status, *rest):
            nonlocal code
            code = min(max(int(status[:3]), 100), LENGTH - 1)
            return start_response(status, *rest)

        counts[BUSY] = 1
        try:
            return application(environ, start)
        finally:
            seconds = time.monotonic() - started
            counts[BUSY] = 0
            counts[SECONDS] += seconds
            counts[BUCKETS + bisect.bisect_left(BOUNDS, seconds)] += 1
            counts[code] += 1

    return serve


def render():
    totals, workers = collections.defaultdict(lambda: [0] * LENGTH), collections.Counter()
    for path in sorted(glob.glob(f'{FOLDER}/*')):
        endpoint, pid = os.path.basename(path).split('.')
        is_alive = os.path.exists(f'/proc/{pid}')
        workers[endpoint] += is_alive
        with open(path, 'rb') as file:
            for index, count in enumerate(memoryview(file.read()).cast('d')):
                totals[endpoint][index] += count if is_alive or index != BUSY else 0

    def requests(counts):
        return [('', f',code="{code}"', counts[code]) for code in range(100, LENGTH) if counts[code] or code in (200, 500)]

    def durations(counts):
        upto = [sum(counts[BUCKETS : BUCKETS + index + 1]) for index in range(len(BOUNDS) + 1)]
        buckets = [('_bucket', f',le="{bound}"', count) for bound, count in zip([*BOUNDS, '+Inf'], upto)]
        return [*buckets, ('_sum', '', counts[SECONDS]), ('_count', '', upto[-1])]

    families = [
        ('requests_total', 'counter', 'Requests that were answered.', lambda _, counts: requests(counts)),
        ('request_duration_seconds', 'histogram', 'How long a worker took.', lambda _, counts: durations(counts)),
        ('workers', 'gauge', 'Workers that have loaded the service.', lambda endpoint, _: [('', '', workers[endpoint])]),
        ('workers_busy', 'gauge', 'Workers that are answering a request.', lambda _, counts: [('', '', counts[BUSY])]),
    ]
    lines = []
    for name, kind, description, samples in families:
        lines += [f'# HELP openstack_api_{name} {description}', f'# TYPE openstack_api_{name} {kind}']
        for endpoint, counts in totals.items():
            for suffix, labels, value in samples(endpoint, counts):
                lines.append(f'openstack_api_{name}{suffix}{{api="{NAME}",interface="{endpoint}"{labels}}} {value}')
    return '\n'.join(lines) + '\n'
`;

/** What the pod finds of its database and cache. Anyone who reaches the port may ask, so it quotes no error. */
export const HEALTH = String.raw`import json
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pymysql

import plinth_schema
from plinth_database import NO_TLS
from plinth_service import STATE, is_true, options


def database():
    try:
        state, has_data, _ = plinth_schema.inspect(timeout=5)
        return {'schema': state, 'hasData': has_data}
    except pymysql.MySQLError as error:
        is_tls = isinstance(getattr(error, 'original_exception', None), ssl.SSLError)
        return {'databaseError': NO_TLS if is_tls else error.args[0]}


def answers(server, cache):
    try:
        url = urlsplit('//' + server)
        with socket.create_connection((url.hostname, url.port or 11211), 1) as connection:
            if is_true(cache['tls_enabled']):
                context = ssl.create_default_context(cafile=cache['tls_cafile'] or None)
                if cache['tls_certfile']:
                    context.load_cert_chain(cache['tls_certfile'], cache['tls_keyfile'] or None)
                connection = context.wrap_socket(connection, server_hostname=url.hostname)
            with connection:
                connection.sendall(b'version\r\n')
                return connection.recv(7) == b'VERSION'
    except (OSError, ValueError):
        return False


def check():
    cache = options('cache', ['enabled', 'backend', 'memcache_servers', 'tls_enabled', 'tls_cafile', 'tls_certfile', 'tls_keyfile'])
    listed = cache['memcache_servers'].split(',') if is_true(cache['enabled']) and 'memcache' in cache['backend'] else []
    servers = [server.strip().replace('inet6:', '').replace('inet:', '') for server in listed if server]
    with ThreadPoolExecutor(8) as pool, open(f'{STATE}/unknown-options') as unknown:
        results = pool.map(lambda server: answers(server, cache), servers)
        found = database()
        down = [server for server, is_up in zip(servers, results) if not is_up]
        return {**found, 'cachesDown': down, 'unknownOptions': json.load(unknown)}
`;

const OWN_FOLDER = `import os
import sys

sys.path.insert(0, os.path.dirname(__file__))
`;

/** mod_wsgi's entry point for the API. */
export const API_ENTRY = String.raw`${OWN_FOLDER}
import mod_wsgi

import plinth_metrics
import plinth_wsgi

application = plinth_metrics.measured(plinth_wsgi.load(), mod_wsgi.process_group)
`;

/** Its entry point for the metrics and the checks. They have a process of their own, which answers when no worker does. */
export const MONITOR_ENTRY = String.raw`${OWN_FOLDER}
import importlib
import json

import plinth_metrics
from plinth_service import PROFILE


def application(environ, start_response):
    name = environ['PATH_INFO'][1:]
    if name == 'metrics':
        status, kind, text = '200 OK', 'text/plain; version=0.0.4', plinth_metrics.render()
    elif name in PROFILE['checks']:
        status, kind, text = '200 OK', 'application/json', json.dumps(importlib.import_module(f'plinth_{name}').check())
    else:
        status, kind, text = '404 Not Found', 'text/plain', ''
    start_response(status, [('Content-Type', kind)])
    return [text.encode()]
`;
