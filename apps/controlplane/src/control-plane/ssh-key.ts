import type { RsaKey } from '@plinth/runtime';

export const KEY_BITS = 4096;

export const SSH_CONFIG = 'Host *\n    User cloud-admin\n    StrictHostKeyChecking no\n';

/** The `ssh-rsa` line of RFC 4253, with its newline. */
export function authorizedKey({ exponent, modulus }: RsaKey): string {
  // The numbers are signed, so one whose top bit is set needs a zero before it.
  const signed = (bytes: Uint8Array) => Buffer.from((bytes[0] ?? 0) >= 0x80 ? [0, ...bytes] : bytes);
  const fields = [Buffer.from('ssh-rsa'), signed(exponent), signed(modulus)].flatMap((field) => {
    const length = Buffer.alloc(4);
    length.writeUInt32BE(field.length);
    return [length, field];
  });
  return `ssh-rsa ${Buffer.concat(fields).toString('base64')}\n`;
}
