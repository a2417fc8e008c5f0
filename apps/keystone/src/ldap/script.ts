/**
 * Runs in Keystone's image. `main` makes the declared domains, which must exist before a worker reads their files, as
 * it does only once. `check` binds to each directory as Keystone would.
 */
export const DOMAINS_SCRIPT = String.raw`import json
import os
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

from plinth_service import STATE, Refusal, is_true, options

FOLDER = '/etc/keystone/domains'

# A directory may lock an account after a few refusals, so a refusal stands for this long.
REFUSAL_SECONDS = 1800


def declared():
    with open(f'{FOLDER}/declared.json') as file:
        return json.load(file)


def bind(domain):
    """None, 'refused', 'unreachable', 'no tree' or the name of another error."""
    import ldap

    refusal = f'{STATE}/refused.{domain}'
    if os.path.exists(refusal) and time.time() - os.path.getmtime(refusal) < REFUSAL_SECONDS:
        return 'refused'
    names = ['url', 'user', 'password', 'use_tls', 'tls_cacertfile', 'tls_cacertdir', 'tls_req_cert', 'user_tree_dn']
    given = options('ldap', names, f'{FOLDER}/keystone.{domain}.conf')
    connection = ldap.initialize(given['url'].replace(',', ' '))
    try:
        connection.timeout = 3
        connection.set_option(ldap.OPT_NETWORK_TIMEOUT, 2)
        connection.set_option(ldap.OPT_REFERRALS, 0)
        demand = {'never': ldap.OPT_X_TLS_NEVER, 'allow': ldap.OPT_X_TLS_ALLOW}.get(given['tls_req_cert'], ldap.OPT_X_TLS_DEMAND)
        connection.set_option(ldap.OPT_X_TLS_REQUIRE_CERT, demand)
        for option, name in (ldap.OPT_X_TLS_CACERTFILE, 'tls_cacertfile'), (ldap.OPT_X_TLS_CACERTDIR, 'tls_cacertdir'):
            if given[name]:
                connection.set_option(option, given[name])
        connection.set_option(ldap.OPT_X_TLS_NEWCTX, 0)
        if is_true(given['use_tls']):
            connection.start_tls_s()
        connection.simple_bind_s(given['user'], given['password'])
        connection.search_s(given['user_tree_dn'], ldap.SCOPE_BASE, attrlist=['1.1'])
    except ldap.INVALID_CREDENTIALS:
        open(refusal, 'w').close()
        return 'refused'
    except (ldap.SERVER_DOWN, ldap.TIMEOUT):
        return 'unreachable'
    except ldap.NO_SUCH_OBJECT:
        return 'no tree'
    except ldap.LDAPError as error:
        return type(error).__name__
    finally:
        connection.unbind_s()


def bind_faults(domains):
    with ThreadPoolExecutor(32) as pool:
        return [f'{domain} {fault}' for domain, fault in zip(domains, pool.map(bind, domains)) if fault]


def missing():
    import pymysql

    from plinth_database import connect

    try:
        with connect(2) as connection, connection.cursor() as cursor:
            find = 'SELECT 1 FROM project WHERE is_domain AND name = %s'
            return [f'{domain} missing' for domain in declared() if not cursor.execute(find, [domain])]
    except pymysql.MySQLError:
        # The check of the database reports that.
        return []


def check():
    return {'faults': missing() + bind_faults(declared())}


def main():
    try:
        import ldap, ldappool
    except ImportError as error:
        raise Refusal(f'the image has no {error.name}, which LDAP domains need')
    for fault in bind_faults(os.environ.get('PLINTH_MUST_BIND', '').split()):
        raise Refusal(f'LDAP bind: {fault}')

    import plinth_wsgi
    from keystone import exception
    from keystone.common import provider_api

    plinth_wsgi.load()
    resources = provider_api.ProviderAPIs.resource_api
    for name in declared():
        try:
            found = resources.get_domain_by_name(name)
        except exception.DomainNotFound:
            domain = {'id': uuid.uuid4().hex, 'name': name, 'enabled': True, 'description': 'Users in an LDAP directory'}
            resources.create_domain(domain['id'], domain)
        else:
            if found['id'] == 'default':
                raise Refusal(f'{name} is the default domain, which holds the administrator')
`;
