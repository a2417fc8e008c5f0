import type { Sources } from '@plinth/runtime';
import { authorizedKey, KEY_BITS } from './ssh-key';

export type Entropy = Pick<Sources, 'randomBytes' | 'generateRsaKey' | 'now'>;

type Generator = (entropy: Entropy) => unknown;

const ALPHABET = 'abcdefghijklmnopqrstuvwxyz0123456789';

const word =
  (length: number): Generator =>
  ({ randomBytes }) => {
    let text = '';
    while (text.length < length) {
      // Bytes beyond the last whole round of the alphabet would favour its start.
      const fair = randomBytes(length).filter((byte) => byte < 256 - (256 % ALPHABET.length));
      text += Array.from(fair, (byte) => ALPHABET.charAt(byte % ALPHABET.length)).join('');
    }
    return text.slice(0, length);
  };

const base64Key = ({ randomBytes }: Entropy) => Buffer.from(randomBytes(32)).toString('base64');

/** Fernet wants the URL-safe alphabet and the padding. */
const fernetKey = (entropy: Entropy) => base64Key(entropy).replaceAll('+', '-').replaceAll('/', '_');

/** As `ceph-authtool` writes one: the type AES, the time in seconds and nanoseconds, the length, the key. */
function cephKey({ randomBytes, now }: Entropy): string {
  const header = Buffer.alloc(12);
  header.writeUInt16LE(1, 0);
  header.writeUInt32LE(Math.floor(now.getTime() / 1000), 2);
  header.writeUInt16LE(16, 10);
  return Buffer.concat([header, randomBytes(16)]).toString('base64');
}

/** Version 4. */
function uuid({ randomBytes }: Entropy): string {
  const bytes = randomBytes(16).map((byte, index) =>
    index === 6 ? 0x40 | (byte & 0x0f) : index === 8 ? 0x80 | (byte & 0x3f) : byte,
  );
  return Buffer.from(bytes)
    .toString('hex')
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

async function sshKeyPair({ generateRsaKey }: Entropy) {
  const key = await generateRsaKey(KEY_BITS);
  return { private_key: key.privateKey, public_key: authorizedKey(key) };
}

const each = (names: string, generator: Generator, suffix = '') =>
  names
    .trim()
    .split(/\s+/)
    .map((name) => [name + suffix, generator] as const);

/** TripleO's parameters, and how each is made. */
export const PARAMETERS: ReadonlyMap<string, Generator> = new Map([
  ...each(
    `Admin Aodh Barbican Ceilometer CephDashboardAdmin CephGrafanaAdmin Cinder Congress Designate Ec2Api Glance
     Gnocchi HAProxyStats Heat HeatStackDomainAdmin Ironic LibvirtTLS Manila Mistral MysqlClustercheck
     MysqlMariabackup Neutron Notify Nova Novajoin Octavia Panko Placement Rabbit Redis Rpc Sahara Swift Zaqar`,
    word(25),
    'Password',
  ),
  ...each(
    `AdminToken CeilometerMeteringSecret EtcdInitialClusterToken NeutronMetadataProxySharedSecret
     OctaviaCaKeyPassphrase OctaviaHeartbeatKey SwiftHashSuffix`,
    word(25),
  ),
  ...each('HorizonSecret MysqlRootPassword', word(10)),
  ['PcsdPassword', word(16)],
  ['RabbitCookie', word(20)],
  ['SnmpdReadonlyUserPassword', word(24)],
  ...each('HeatAuthEncryptionKey OctaviaServerCertsKeyPassphrase', word(32)),
  ['PacemakerRemoteAuthkey', word(4096)],
  ...each(
    'KeystoneCredential0 KeystoneCredential1 KeystoneFernetKey0 KeystoneFernetKey1 BarbicanSimpleCryptoKek',
    fernetKey,
  ),
  [
    'KeystoneFernetKeys',
    (entropy) =>
      Object.fromEntries(
        [0, 1].map((index) => [`/etc/keystone/fernet-keys/${index}`, { content: fernetKey(entropy) }]),
      ),
  ],
  ['MigrationSshKey', sshKeyPair],
  ...each('CephClientKey CephManilaClientKey CephRgwKey', cephKey),
  ['CephClusterFSID', uuid],
  ['DesignateRndcKey', base64Key],
]);

export async function generateParameters(
  names: readonly string[],
  entropy: Entropy,
): Promise<Map<string, unknown>> {
  const values = new Map<string, unknown>();
  for (const name of names) values.set(name, await PARAMETERS.get(name)?.(entropy));
  return values;
}
