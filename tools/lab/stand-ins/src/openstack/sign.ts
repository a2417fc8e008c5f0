import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export type KeyPair = Readonly<Record<'tls.crt' | 'tls.key' | 'ca.crt', string>>;

export interface Subject {
  readonly commonName?: string;
  readonly dnsNames?: readonly string[];
  readonly addresses?: readonly string[];
  readonly isCA?: boolean;
}

/** A real certificate from `openssl`, as a TLS Secret holds it. Without `ca` it signs itself. */
export function signCertificate(
  { commonName = 'server', dnsNames = [], addresses = [], isCA = false }: Subject,
  ca?: KeyPair,
): KeyPair {
  const cwd = mkdtempSync(join(tmpdir(), 'plinth-tls-'));
  const names = [...dnsNames.map((name) => `DNS:${name}`), ...addresses.map((address) => `IP:${address}`)];
  const extensions = [
    `basicConstraints=critical,CA:${isCA ? 'TRUE' : 'FALSE'}`,
    ...(names.length > 0 ? [`subjectAltName=${names.join()}`] : []),
  ];
  const args = [
    'req',
    '-x509',
    '-newkey',
    'ec',
    '-pkeyopt',
    'ec_paramgen_curve:P-256',
    '-nodes',
    '-days',
    '3650',
    '-subj',
    `/CN=${commonName}`,
    '-keyout',
    'key',
    '-out',
    'certificate',
    ...extensions.flatMap((extension) => ['-addext', extension]),
    ...(ca ? ['-CA', 'ca'] : []),
  ];
  try {
    if (ca) writeFileSync(join(cwd, 'ca'), ca['tls.crt'] + ca['tls.key']);
    execFileSync('openssl', args, { cwd, stdio: 'pipe' });
    const read = (file: string) => readFileSync(join(cwd, file), 'utf8');
    return {
      'tls.crt': read('certificate'),
      'tls.key': read('key'),
      'ca.crt': ca?.['ca.crt'] ?? read('certificate'),
    };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
