import { createPrivateKey, createPublicKey, generateKeyPairSync, X509Certificate } from 'node:crypto';
import { AGENT_PATHS, type HypervisorSpec } from '@plinth/api-vino';
import { type Outcome, type Result, stalled, waiting } from '@plinth/conditions';
import { AGENT_FOLDER } from '../plan/state';
import { readIfPresent, writePrivate } from './files';

export interface KeyPair {
  readonly key: string;
  readonly cert: string;
}

const KEY_FILE = `${AGENT_FOLDER}/tls.key`;

/** The node's own key, which is made once. */
export async function loadKey(): Promise<{ key: string; publicKey: string }> {
  const stored = await readIfPresent(KEY_FILE);
  const privateKey = stored
    ? createPrivateKey(stored)
    : generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey;
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  if (!stored) await writePrivate(KEY_FILE, key);
  return { key, publicKey: createPublicKey(key).export({ type: 'spki', format: 'pem' }).toString() };
}

function faultOf({ key, cert }: KeyPair, address: string): string | undefined {
  try {
    const certificate = new X509Certificate(cert);
    if (!certificate.checkPrivateKey(createPrivateKey(key))) return 'its key is not that of its certificate';
    if (new Date(certificate.validTo) < new Date()) return `its certificate ended on ${certificate.validTo}`;
    return certificate.checkIP(address) ? undefined : `its certificate is not for ${address}`;
  } catch {
    return 'its tls.crt and tls.key are not a certificate and a key in PEM';
  }
}

async function usersPair(secret: string, address: string, node: string): Promise<Result<KeyPair>> {
  const [cert, key] = await Promise.all(
    ['crt', 'key'].map((suffix) => readIfPresent(`${AGENT_PATHS.tls}/tls.${suffix}`)),
  );
  const details = { field: 'spec.redfish.tlsSecret', awaited: { kind: 'Secret', name: secret } };
  if (!cert || !key) {
    const cause = `node ${node} has no tls.crt and tls.key from Secret ${secret}`;
    const remedy = 'create it in the runtime namespace';
    return { problem: waiting('CertificateMissing', cause, { ...details, remedy }) };
  }
  const fault = faultOf({ key, cert }, address);
  return fault
    ? {
        problem: stalled('InvalidCertificate', `node ${node} cannot use Secret ${secret}: ${fault}`, details),
      }
    : { value: { key, cert } };
}

/** What to serve. While the user's Secret is at fault, that is the certificate from the Vino's CA. */
export async function chooseCertificate(
  { certificate: cert, tlsSecret }: HypervisorSpec,
  { key, address, node }: { key: string; address: string; node: string },
): Promise<{ pair: KeyPair | undefined; problem: Outcome | undefined }> {
  const users = tlsSecret ? await usersPair(tlsSecret, address, node) : undefined;
  const pair = users?.value ?? (cert && !faultOf({ key, cert }, address) ? { key, cert } : undefined);
  const pending = pair ? undefined : waiting('CertificateMissing', `node ${node} waits for its certificate`);
  return { pair, problem: users?.problem ?? pending };
}
