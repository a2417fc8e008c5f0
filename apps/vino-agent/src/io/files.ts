import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Static, TSchema } from '@plinth/api-schema';
import { messageOf } from '@plinth/runtime';
import { Parse } from 'typebox/schema';
import writeFileAtomic from 'write-file-atomic';

export const readIfPresent = async (file: string): Promise<string | undefined> =>
  existsSync(file) ? readFile(file, 'utf8') : undefined;

/** The file is whole or unchanged, even after a power cut. QEMU's user can pass through its folder, but not read it. */
export async function writePrivate(file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o711 });
  await writeFileAtomic(file, text, { mode: 0o600 });
}

export const writeJson = (file: string, value: unknown): Promise<void> =>
  writePrivate(file, `${JSON.stringify(value, null, 2)}\n`);

/** Undefined if there is no such file. */
export async function readJson<S extends TSchema>(file: string, schema: S): Promise<Static<S> | undefined> {
  const text = await readIfPresent(file);
  try {
    return text === undefined ? undefined : Parse(schema, JSON.parse(text));
  } catch (error) {
    throw new Error(`${file} is damaged: ${messageOf(error)}`, { cause: error });
  }
}
