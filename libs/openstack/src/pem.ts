import { X509Certificate } from 'node:crypto';
import { rootCertificates } from 'node:tls';

export interface PemCertificate {
  /** In one spelling, whatever line ends and widths it came with. */
  readonly pem: string;
  readonly expires: Date;
}

const BLOCK = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;
const MAX_REMEMBERED = 2000;

/** A bundle has some 150 certificates, and is read on every pass. */
const parsed = new Map<string, PemCertificate | undefined>();

function parse(block: string): PemCertificate | undefined {
  if (parsed.has(block)) return parsed.get(block);
  if (parsed.size >= MAX_REMEMBERED) parsed.clear();
  try {
    const certificate = new X509Certificate(block);
    parsed.set(block, { pem: certificate.toString(), expires: new Date(certificate.validTo) });
  } catch {
    parsed.set(block, undefined);
  }
  return parsed.get(block);
}

/** The certificates in PEM text. Keys, comments and damaged blocks are passed over. */
export const certificatesIn = (text = ''): PemCertificate[] =>
  (text.match(BLOCK) ?? []).flatMap((block) => parse(block) ?? []);

/** Whether the text has a certificate, and none that is damaged. */
export function holdsCertificates(text: string): boolean {
  const found = certificatesIn(text).length;
  return found > 0 && found === text.split('-----BEGIN CERTIFICATE-----').length - 1;
}

/** Mozilla's roots, as this release of Node has them. */
export const publicRoots = (): PemCertificate[] => rootCertificates.flatMap((pem) => parse(pem) ?? []);

/**
 * `bundle` with `wanted` added and what has expired taken out. Nothing else leaves it, since a peer may still serve a
 * certificate from an earlier CA. A bundle that needs no change keeps its very text, or pods would roll for nothing.
 */
export function extendBundle(
  bundle: string | undefined,
  wanted: readonly PemCertificate[],
  now: Date,
): string {
  const held = certificatesIn(bundle);
  const next = new Set([...held, ...wanted].filter(({ expires }) => expires > now).map(({ pem }) => pem));
  const isSame =
    next.size === new Set(held.map(({ pem }) => pem)).size && held.every(({ pem }) => next.has(pem));
  return isSame && bundle !== undefined ? bundle : [...next].join('');
}
