// Each Vino has a CA, which signs the key that each of its agents reports. The same inputs give the same certificate.
import { X509Certificate } from 'node:crypto';
import { digest } from '@plinth/api-kubernetes';
import { md, pki } from 'node-forge';

export interface Authority {
  readonly certificate: string;
  readonly key: string;
}

const DAY_MS = 86_400_000;
const CA_DAYS = 30 * 365;
const NODE_DAYS = 365;
const RENEWAL_DAYS = 120;

function certificateFor(publicKey: pki.PublicKey, name: string, now: Date, days: number): pki.Certificate {
  // From the day before, since Ironic's clock may be behind.
  const start = (Math.floor(now.getTime() / DAY_MS) - 1) * DAY_MS;
  const certificate = pki.createCertificate();
  certificate.publicKey = publicKey;
  certificate.serialNumber = `01${digest([pki.publicKeyToPem(publicKey), name, start]).slice(0, 30)}`;
  certificate.validity = { notBefore: new Date(start), notAfter: new Date(start + days * DAY_MS) };
  certificate.setSubject([{ name: 'commonName', value: name }]);
  return certificate;
}

const pemOf = (certificate: pki.Certificate) => pki.certificateToPem(certificate).replaceAll('\r', '');

export function newAuthority(key: string, id: string, now: Date): Authority {
  const privateKey = pki.privateKeyFromPem(key);
  const publicKey = pki.rsa.setPublicKey(privateKey.n, privateKey.e);
  const certificate = certificateFor(publicKey, `Plinth Vino ${id}`, now, CA_DAYS);
  certificate.setIssuer(certificate.subject.attributes);
  certificate.setExtensions([
    { name: 'basicConstraints', cA: true, pathLenConstraint: 0, critical: true },
    { name: 'keyUsage', keyCertSign: true, critical: true },
    { name: 'subjectKeyIdentifier' },
  ]);
  certificate.sign(privateKey, md.sha256.create());
  return { certificate: pemOf(certificate), key };
}

/** Undefined unless these are a certificate and its RSA key. */
export function authorityOf(certificate = '', key = ''): Authority | undefined {
  try {
    const { n, e } = pki.privateKeyFromPem(key);
    const own = pki.publicKeyToPem(pki.certificateFromPem(certificate).publicKey);
    return own === pki.publicKeyToPem(pki.rsa.setPublicKey(n, e)) ? { certificate, key } : undefined;
  } catch {
    return undefined;
  }
}

function parse(pem = ''): X509Certificate | undefined {
  try {
    return new X509Certificate(pem);
  } catch {
    return undefined;
  }
}

const dueAt = ({ validTo }: X509Certificate) => new Date(Date.parse(validTo) - RENEWAL_DAYS * DAY_MS);

export function renewalTimeOf(pem: string | undefined): Date | undefined {
  const certificate = parse(pem);
  return certificate && dueAt(certificate);
}

function isCurrent(
  pem: string,
  authority: Authority,
  publicKey: string,
  address: string,
  now: Date,
): boolean {
  const certificate = parse(pem);
  return (
    certificate?.publicKey.export({ type: 'spki', format: 'pem' }) === publicKey &&
    certificate.checkIP(address) !== undefined &&
    certificate.verify(new X509Certificate(authority.certificate).publicKey) &&
    now < dueAt(certificate)
  );
}

/** `live` while it is good, else a new certificate. Undefined if `publicKey` is not an RSA key in PEM. */
export function nodeCertificate(
  live: string | undefined,
  authority: Authority,
  { publicKey, address, now }: { publicKey: string; address: string; now: Date },
): string | undefined {
  if (live && isCurrent(live, authority, publicKey, address, now)) return live;
  let key;
  try {
    key = pki.publicKeyFromPem(publicKey);
  } catch {
    return undefined;
  }
  const issuer = pki.certificateFromPem(authority.certificate);
  const certificate = certificateFor(key, address, now, NODE_DAYS);
  certificate.setIssuer(issuer.subject.attributes);
  certificate.setExtensions([
    { name: 'keyUsage', digitalSignature: true, keyEncipherment: true, critical: true },
    { name: 'extKeyUsage', serverAuth: true },
    { name: 'subjectAltName', altNames: [{ type: 7, ip: address }] },
    { name: 'authorityKeyIdentifier', keyIdentifier: issuer.generateSubjectKeyIdentifier().getBytes() },
  ]);
  certificate.sign(pki.privateKeyFromPem(authority.key), md.sha256.create());
  return pemOf(certificate);
}
