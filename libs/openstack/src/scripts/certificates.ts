/**
 * Keeps a copy of each mounted certificate with its key, so that a broken one never replaces one that works. A renewal
 * normally replaces the pod. Where a held change keeps it, Apache is reloaded instead.
 */
export const CERTIFICATES = String.raw`import glob
import os
import signal
import ssl
import sys
import time

from plinth_service import STATE, Refusal

# How long a rollout is given to replace this pod.
ROLLOUT_SECONDS = 90


def read(path):
    with open(path, 'rb') as file:
        return file.read()


def changes():
    for key in glob.glob('/var/lib/config-data/tls/*/tls.key'):
        folder = os.path.dirname(key)
        name = os.path.basename(folder)
        path = f'{STATE}/tls/{name}.pem'
        content = read(f'{folder}/tls.crt') + b'\n' + read(key)
        if not os.path.exists(path) or read(path) != content:
            yield name, path, content


def copy():
    """Whether any copy has changed."""
    has_changed = False
    for name, path, content in changes():
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with open(f'{path}.new', 'wb') as file:
            file.write(content)
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(f'{path}.new', password='')
        except ssl.SSLError as error:
            cause = f'the {name} certificate and its key cannot be used together: {error.reason or "they are not PEM"}'
            if not os.path.exists(path):
                raise Refusal(cause)
            print(f'The last certificate stays, as {cause}', file=sys.stderr)
        else:
            os.replace(f'{path}.new', path)
            has_changed = True
    return has_changed


def main(apache):
    while True:
        time.sleep(5)
        if any(changes()):
            time.sleep(ROLLOUT_SECONDS)
            if copy():
                os.kill(int(apache), signal.SIGUSR1)
`;
