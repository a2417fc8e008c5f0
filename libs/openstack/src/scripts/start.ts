/** What a new pod must show before Apache starts. A pod that has shown it once restarts without it, even in an outage. */
export const START = String.raw`import json
import os
import sys
import time

from plinth_service import NAME, PROFILE, STATE, Refusal

PROVED = f'{STATE}/proved'
UNREACHABLE = 2003


def retrying(attempt, may_pass):
    """Waiting here is quicker than the kubelet's back-off, for a neighbour that is only restarting."""
    deadline = time.monotonic() + 30
    while True:
        try:
            return attempt()
        except Exception as error:
            if not may_pass(error) or time.monotonic() > deadline:
                raise
            time.sleep(2)


def check_database():
    import plinth_schema

    state, _, _ = retrying(plinth_schema.inspect, lambda error: error.args[:1] == (UNREACHABLE,))
    if state == 'empty':
        raise Refusal(f'the schema in the database is empty, though {NAME} has had one')


def check_policy():
    from oslo_policy import policy

    path = f'/etc/{NAME}/policy.yaml'
    if os.path.exists(path):
        with open(path, encoding='utf-8') as file:
            try:
                dict(policy.parse_file_contents(file.read()))
            except (TypeError, ValueError) as error:
                raise Refusal(f'policy.yaml is no map of rules: {" ".join(str(error).split())}')


def check_request(application):
    import webob

    trial = PROFILE['trial']
    request = webob.Request.blank(trial['path'], headers={'Accept': 'application/json'})
    if 'body' in trial:
        request.method, request.content_type = 'POST', 'application/json'
        request.body = json.dumps(trial['body']).encode()
    reply = request.get_response(application)
    if reply.status_int != trial['status'] or ('unless' in trial and trial['unless'] in reply.text):
        said = ' '.join(reply.text.split())[:200]
        # Not as an error of its own, so that the status quotes the service's, if it has logged one.
        sys.exit(f'{NAME} answers {reply.status_int} to a trial of {request.method} {request.path}: {said}')


def check_login(application):
    import webob
    from keystoneauth1 import exceptions, loading
    from oslo_config import cfg

    conf, section = cfg.ConfigOpts(), 'keystone_authtoken'
    loading.register_auth_conf_options(conf, section)
    loading.register_session_conf_options(conf, section)
    conf([], project=NAME)
    auth = loading.load_auth_from_conf_options(conf, section)
    session = loading.load_session_from_conf_options(conf, section, auth=auth, timeout=20)
    try:
        token = retrying(session.get_token, lambda error: isinstance(error, exceptions.ConnectionError))
    except exceptions.ClientException as error:
        # The error's own text has an id that differs each time.
        raise Refusal(f'the login of [{section}] fails with {type(error).__name__}')
    headers = {'Accept': 'application/json', 'X-Auth-Token': token}
    status = webob.Request.blank(PROFILE['checkPath'], headers=headers).get_response(application).status_int
    # A policy, or a credential's access rules, may forbid this request.
    if status not in (200, 401, 403):
        raise Refusal(f'{NAME} answers {status} to a request with a token, which it validates by [{section}]')


def main():
    if os.path.exists(PROVED):
        return
    import plinth_options
    import plinth_wsgi

    check_database()
    application = plinth_wsgi.load()
    plinth_options.check()
    check_policy()
    check_request(application)
    if os.environ.get('PLINTH_MUST_LOG_IN'):
        check_login(application)
    open(PROVED, 'w').close()
    # The service's threads, such as one for notifications, would keep the process.
    sys.stderr.flush()
    os._exit(0)
`;

/** Compares the user's options with those that the image's own libraries declare. */
export const OPTIONS = String.raw`import collections
import difflib
import fnmatch
import glob
import json
import re
import sys

from oslo_config import cfg

from plinth_service import NAME, PROFILE, STATE, Refusal


def normal(section):
    return 'DEFAULT' if section in (None, 'DEFAULT') else getattr(section, 'name', section).lower()


def given():
    for path in sorted(glob.glob(f'/etc/{NAME}/{NAME}.conf.d/*.conf') + glob.glob(f'/etc/{NAME}/domains/{NAME}.*.conf')):
        sections = {}
        try:
            cfg.ConfigParser(path, sections).parse()
        except (cfg.ParseError, UnicodeError):
            # The service refuses it, if it reads it.
            continue
        for section, options in sections.items():
            for option, values in options.items():
                yield f'[{normal(section)}] {option}', values[-1]


def declared():
    import stevedore

    known = collections.defaultdict(list)
    libraries = stevedore.ExtensionManager('oslo.config.opts', invoke_on_load=True, on_load_failure_callback=lambda *_: None)
    for library in libraries:
        for group, options in library.obj:
            for option in options:
                earlier = [(old.group or group, old.name or option.dest) for old in option.deprecated_opts]
                for section, name in [(group, option.dest), *earlier]:
                    known[f'[{normal(section)}] {name.replace("-", "_")}'].append(option)
    return known


def takes(option, value):
    try:
        option.type(value)
    except (TypeError, ValueError):
        # The value may name another option.
        return '$' in value
    return True


def check():
    options = list(given())
    known = declared() if options else {}
    unknown = []
    for name, value in options:
        if name in known:
            if not any(takes(option, value) for option in known[name]):
                raise Refusal(f'{name} in the configuration takes no such value, only {known[name][0].type!r}')
        # Anything but a plain name may be a part of a secret that was pasted in.
        elif re.fullmatch(r'\[[\w:.-]{1,64}\] [\w.-]{1,64}', name):
            if not any(fnmatch.fnmatchcase(name[1:].replace('] ', '/'), free) for free in PROFILE['freeOptions']):
                moved = [other for other in known if other.split()[1] == name.split()[1]]
                similar = difflib.get_close_matches(name, known, 1, 0.85) or sorted(moved)[:1]
                unknown.append(' '.join([name, *(f'(perhaps {other})' for other in similar)]))
    for name in unknown:
        print(f'This release does not know the option {name}', file=sys.stderr)
    with open(f'{STATE}/unknown-options', 'w') as file:
        json.dump(unknown, file)
`;
