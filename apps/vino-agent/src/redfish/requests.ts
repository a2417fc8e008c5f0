// Reads the bodies of requests. Each function throws a `Refusal` that names the property at fault.
import { isRecord } from '@plinth/api-kubernetes';
import type { Firmware } from '@plinth/api-vino';
import { urlFault } from '../plan/media';
import { type Boot, BOOT_DURATIONS, BOOT_TARGETS } from '../plan/state';
import { Refusal } from './refusal';

export const RESET_TYPES = [
  'On',
  'ForceOn',
  'ForceOff',
  'GracefulShutdown',
  'GracefulRestart',
  'ForceRestart',
  'Nmi',
] as const;

export type ResetType = (typeof RESET_TYPES)[number];

export const BOOT_MODES = { uefi: 'UEFI', bios: 'Legacy' } as const;

export interface BootChange extends Partial<Boot> {
  readonly firmware?: Firmware;
}

export interface MediaRequest {
  readonly url: string;
  readonly authorization: string | undefined;
}

function propertiesOf(value: unknown, what: string, known: readonly string[]): Record<string, unknown> {
  if (!isRecord(value)) throw new Refusal(400, 'MalformedJSON', `${what} must be a JSON object`);
  const unknown = Object.keys(value).find((key) => !known.includes(key) && !key.startsWith('@'));
  if (unknown === undefined) return value;
  throw new Refusal(400, 'PropertyUnknown', `${unknown} cannot be set; ${what} takes ${known.join(', ')}`);
}

function choiceIn<T>(body: Record<string, unknown>, key: string, allowed: readonly T[]): T | undefined {
  const value = allowed.find((each) => each === body[key]);
  if (value !== undefined || body[key] === undefined) return value;
  throw new Refusal(400, 'PropertyValueNotInList', `${key} must be one of ${allowed.join(', ')}`);
}

function textIn(body: Record<string, unknown>, key: string): string | undefined {
  const value = body[key] ?? undefined;
  if (value === undefined || typeof value === 'string') return value;
  throw new Refusal(400, 'PropertyValueTypeError', `${key} must be a string`);
}

function required<T>(value: T | undefined, key: string): T {
  if (value === undefined) throw new Refusal(400, 'PropertyMissing', `${key} is required`);
  return value;
}

export const resetTypeIn = (body: unknown): ResetType =>
  required(choiceIn(propertiesOf(body, 'the body', ['ResetType']), 'ResetType', RESET_TYPES), 'ResetType');

export function bootChangeIn(body: unknown): BootChange {
  const keys = ['BootSourceOverrideTarget', 'BootSourceOverrideEnabled', 'BootSourceOverrideMode'] as const;
  const boot = propertiesOf(propertiesOf(body, 'the body', ['Boot']).Boot, 'Boot', keys);
  const mode = choiceIn(boot, 'BootSourceOverrideMode', Object.values(BOOT_MODES));
  return {
    target: choiceIn(boot, 'BootSourceOverrideTarget', BOOT_TARGETS),
    enabled: choiceIn(boot, 'BootSourceOverrideEnabled', BOOT_DURATIONS),
    firmware: mode && (mode === BOOT_MODES.uefi ? 'uefi' : 'bios'),
  };
}

export function mediaRequestIn(body: unknown): MediaRequest {
  const keys = ['Image', 'Inserted', 'WriteProtected', 'UserName', 'Password', 'TransferMethod'];
  const given = propertiesOf(body, 'the body', [...keys, 'TransferProtocolType']);
  choiceIn(given, 'Inserted', [true]);
  choiceIn(given, 'WriteProtected', [true]);
  const url = required(textIn(given, 'Image'), 'Image');
  const fault = urlFault(url);
  if (fault) throw new Refusal(400, 'ActionParameterValueFormatError', `Image is refused: ${fault}`);
  const user = textIn(given, 'UserName');
  const login = Buffer.from(`${user ?? ''}:${textIn(given, 'Password') ?? ''}`).toString('base64');
  return { url, authorization: user ? `Basic ${login}` : undefined };
}

export function verifiesMediaIn(body: unknown): boolean {
  const key = 'VerifyCertificate';
  return required(choiceIn(propertiesOf(body, 'the body', [key]), key, [true, false]), key);
}

/** What a Basic header may mean. Python's clients send Latin-1, and most others UTF-8. */
export function loginsIn(header: string | undefined): string[] {
  const [, encoded] = /^basic +([\w+/=]{1,4096})$/i.exec(header ?? '') ?? [];
  if (encoded === undefined) return [];
  const bytes = Buffer.from(encoded, 'base64');
  return [...new Set([bytes.toString('utf8'), bytes.toString('latin1')])];
}
