import { hash, X509Certificate } from 'node:crypto';
import { LRUCache } from 'lru-cache';

export interface PemCertificate {
  /** In one spelling, whatever line ends and widths it came with. */
  readonly pem: string;
  readonly expires: Date;
  /** The start of its SHA-256. */
  readonly fingerprint: string;
}

const BLOCK = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;
const MAX_REMEMBERED = 2000;

const shortDigest = (bytes: Buffer) => hash('sha256', bytes).slice(0, 32);

/** A bundle has some 150 certificates, and is read on every pass. */
const parsed = new LRUCache<string, PemCertificate>({
  max: MAX_REMEMBERED,
  memoMethod(block) {
    const certificate = new X509Certificate(block);
    return {
      pem: certificate.toString(),
      expires: new Date(certificate.validTo),
      fingerprint: shortDigest(certificate.raw),
    };
  },
});

function parse(block: string): PemCertificate | undefined {
  try {
    return parsed.memo(block);
  } catch {
    return undefined;
  }
}

/** The certificates in PEM text. Keys, comments and damaged blocks are passed over. */
export const certificatesIn = (text = ''): PemCertificate[] =>
  (text.match(BLOCK) ?? []).flatMap((block) => parse(block) ?? []);

/** Whether the text has a certificate, and none that is damaged. */
export function holdsCertificates(text: string): boolean {
  const found = certificatesIn(text).length;
  return found > 0 && found === text.split('-----BEGIN CERTIFICATE-----').length - 1;
}

/** It stays the same when a CA is renewed with its key. */
export const keyFingerprint = ({ pem }: PemCertificate): string =>
  shortDigest(new X509Certificate(pem).publicKey.export({ type: 'spki', format: 'der' }));

/** Those of `candidates` without which `chain` would not be trusted by someone who trusts `others`. */
export function neededFor(
  chain: readonly PemCertificate[],
  candidates: readonly PemCertificate[],
  others: readonly PemCertificate[],
): PemCertificate[] {
  const needed = new Set<PemCertificate>();
  const pending = [...chain];
  for (const { pem } of pending) {
    const certificate = new X509Certificate(pem);
    const hasSigned = (authority: PemCertificate) => {
      const signer = new X509Certificate(authority.pem);
      return signer.subject === certificate.issuer && certificate.verify(signer.publicKey);
    };
    const signers = candidates.filter((candidate) => !needed.has(candidate) && hasSigned(candidate));
    if (signers.length === 0 || others.some(hasSigned)) continue;
    for (const signer of signers) needed.add(signer);
    pending.push(...signers);
  }
  return [...needed];
}

/**
 * `bundle` with `wanted` added, and `dropped` and what has expired taken out. A bundle that needs no change keeps its
 * very text, or pods would roll for nothing.
 */
export function reviseBundle(
  bundle: string | undefined,
  { wanted, dropped }: { wanted: readonly PemCertificate[]; dropped: readonly PemCertificate[] },
  now: Date,
): string {
  const held = certificatesIn(bundle);
  const kept = held.filter(({ pem }) => !dropped.some((other) => other.pem === pem));
  const next = new Set([...kept, ...wanted].filter(({ expires }) => expires > now).map(({ pem }) => pem));
  const isSame =
    next.size === new Set(held.map(({ pem }) => pem)).size && held.every(({ pem }) => next.has(pem));
  return isSame && bundle !== undefined ? bundle : [...next].join('');
}
