import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { messageOf } from '@plinth/runtime';
import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import { decode } from 'whatwg-encoding';
import { CommandError } from '../errors';

const MAX_MIB = 8;
export const MAX_BYTES = MAX_MIB * 2 ** 20;

/** A file's text, or why it has none. */
export type Source = { readonly file: string } & ({ readonly text: string } | { readonly problem: string });

/** Folders are searched in depth, for what kubectl would take from them, hidden files and kustomize's own aside. */
function filesIn(path: string): string[] {
  if (path === '-' || !statSync(path).isDirectory()) return [path];
  const files = readdirSync(path, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(ya?ml|json)$/i.test(name) && !/(^|\/)(\.|kustomization\.)/.test(name))
    .sort()
    .map((name) => join(path, name))
    .filter((file) => statSync(file).isFile());
  if (files.length === 0) throw new Error('it has no .yaml, .yml or .json file');
  return files;
}

async function readSource(file: string, stream: Readable): Promise<Source> {
  const bytes = await getStreamAsBuffer(stream, { maxBuffer: MAX_BYTES }).catch((error: unknown) => {
    if (!(error instanceof MaxBufferError)) throw error;
  });
  if (!bytes) return { file, problem: `the file is larger than ${MAX_MIB} MiB; split it` };
  // YAML takes a lone CR for a line break, as kubectl does, but the yaml package does not.
  const text = decode(bytes, 'UTF-8').replace(/\r\n?/g, '\n');
  return text.includes('\ufffd')
    ? { file, problem: 'the file is neither UTF-8 nor UTF-16 text; save it as UTF-8' }
    : { file, text };
}

/** Reads what `-f` names: files, folders, and `-` for standard input. */
export async function readSources(paths: readonly string[]): Promise<Source[]> {
  const sources = new Map<string, Source>();
  for (const path of paths) {
    try {
      for (const file of filesIn(path).filter((each) => !sources.has(each)))
        sources.set(
          file,
          await (file === '-'
            ? readSource('<stdin>', process.stdin)
            : readSource(file, createReadStream(file))),
        );
    } catch (error) {
      throw new CommandError(`cannot read ${path}: ${messageOf(error).replace(/^E\w+: |, \w+ '.*'$/g, '')}`);
    }
  }
  return [...sources.values()];
}
