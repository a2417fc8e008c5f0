import { Deployment, Service } from '@plinth/api-kubernetes';
import { OPENSTACK_IMAGE } from '@plinth/lab-node';
import { restrictedPod } from '@plinth/lab-stand-ins';
import { object } from '@plinth/lab/testing';

// Real servers that a test can stop and start, and that keep their data meanwhile.

const TLS = '/tls';

async function runServer(ns, name, { ports, prepare = 'true', command, secretName }) {
  const labels = { server: name };
  const loop = `${prepare} || exit; while :; do [ -f /tmp/stopped ] || { ${command} $(cat /tmp/options 2>/dev/null) & echo $! >/tmp/server; wait; }; sleep 0.2; done`;
  const container = {
    name,
    image: OPENSTACK_IMAGE,
    command: ['sh', '-c', loop.replaceAll('$', '$$$$')],
    readinessProbe: { tcpSocket: { port: ports[0] }, periodSeconds: 1, failureThreshold: 1 },
    volumeMounts: secretName && [{ name: 'tls', mountPath: TLS }],
  };
  const spec = restrictedPod(container, secretName && [{ name: 'tls', secret: { secretName } }]);
  await ns.lab.kubectl(
    ['apply', '-n', ns.namespace, '-f', '-'],
    [
      object(Service, name, {
        spec: { selector: labels, ports: ports.map((port) => ({ port, name: `p${port}` })) },
      }),
      object(Deployment, name, {
        spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
      }),
    ],
  );
  const run = (script) =>
    ns.lab.kubectl(['exec', '-n', ns.namespace, `deployment/${name}`, '--', 'sh', '-c', script]);
  const hasReady = (count) =>
    ns.until(Deployment, name, ({ status }) => expect(status.readyReplicas ?? 0).toBe(count));
  await hasReady(1);
  return {
    run,
    stop: () => run('touch /tmp/stopped; kill $(cat /tmp/server)').then(() => hasReady(0)),
    /** The kernel still accepts connections, which then get no answer. */
    whileFrozen: (work) =>
      run('kill -STOP $(cat /tmp/server)')
        .then(work)
        .finally(() => run('kill -CONT $(cat /tmp/server)')),
    start: (options = '') => run(`echo ${options} >/tmp/options; rm /tmp/stopped`).then(() => hasReady(1)),
  };
}

const MARIADB = '--no-defaults --datadir=/tmp/data --innodb-log-file-size=8M';

/** The options that make MariaDB offer TLS with the certificate of `secretName`. */
export const MARIADB_TLS = `--ssl-cert=${TLS}/tls.crt --ssl-key=${TLS}/tls.key`;

export async function runMariaDb(ns, secretName = undefined) {
  const server = await runServer(ns, 'mariadb', {
    ports: [3306],
    prepare: `mariadb-install-db ${MARIADB} --auth-root-authentication-method=normal --skip-test-db`,
    command: `mariadbd ${MARIADB} --socket=/tmp/sock --pid-file=/tmp/pid --skip-name-resolve`,
    secretName,
  });
  const client = (command) =>
    server.run(command.replace(/\bmariadb(-dump)?/g, '$& --no-defaults --socket=/tmp/sock -uroot'));
  return { ...server, client, sql: (statements) => client(`mariadb -BNe "${statements}"`) };
}

/** With `secretName`, it speaks TLS only, and demands a client certificate from the same CA. */
export function runMemcached(ns, secretName = undefined) {
  const tls = `-Z -o ssl_chain_cert=${TLS}/tls.crt,ssl_key=${TLS}/tls.key,ssl_ca_cert=${TLS}/ca.crt,ssl_verify_mode=2`;
  return runServer(ns, 'memcached', {
    ports: [11211],
    command: `memcached ${secretName ? tls : ''}`,
    secretName,
  });
}

export const DIRECTORY = { bindDN: 'cn=reader,dc=example,dc=org', userTreeDN: 'ou=people,dc=example,dc=org' };

/** A directory that answers only over TLS, with the account `reader` and the user `ada`. */
export function runSlapd(ns, secretName, passwords) {
  const configuration = `${['core', 'cosine', 'inetorgperson'].map((name) => `include /etc/ldap/schema/${name}.schema`).join('\n')}
modulepath /usr/lib/ldap
moduleload back_mdb
TLSCertificateFile ${TLS}/tls.crt
TLSCertificateKeyFile ${TLS}/tls.key
security tls=1
database mdb
suffix dc=example,dc=org
directory /tmp/db
access to attrs=userPassword by anonymous auth by self write
access to * by users read`;
  const entries = `dn: dc=example,dc=org
objectClass: dcObject
objectClass: organization
o: Example

dn: ${DIRECTORY.bindDN}
objectClass: person
sn: reader
userPassword: ${passwords.reader}

dn: ${DIRECTORY.userTreeDN}
objectClass: organizationalUnit

dn: uid=ada,${DIRECTORY.userTreeDN}
objectClass: inetOrgPerson
cn: Test User
sn: User
userPassword: ${passwords.ada}`;
  return runServer(ns, 'slapd', {
    ports: [1389, 1636],
    prepare: `mkdir /tmp/db && echo '${configuration}' >/tmp/slapd.conf && echo '${entries}' | /usr/sbin/slapadd -f /tmp/slapd.conf && ulimit -n 1024`,
    command: `/usr/sbin/slapd -d 0 -f /tmp/slapd.conf -h 'ldap://:1389 ldaps://:1636'`,
    secretName,
  });
}
