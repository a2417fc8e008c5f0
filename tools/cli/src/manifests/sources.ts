import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { messageOf } from '@plinth/runtime';
import { CommandError } from '../errors';

const MAX_MIB = 8;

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

async function bytesOf(stream: Readable): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if (!Buffer.isBuffer(chunk)) continue;
    chunks.push(chunk);
    if ((size += chunk.length) > MAX_MIB * 2 ** 20) return undefined;
  }
  return Buffer.concat(chunks);
}

/** By the byte order mark, or else by the zero byte that UTF-16 gives an ASCII character. */
function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || first === 0 ? 'utf-16be' : 'utf-8';
}

function decode(file: string, bytes: Buffer | undefined): Source {
  if (!bytes) return { file, problem: `the file is larger than ${MAX_MIB} MiB; split it` };
  try {
    // Files that were joined with cat keep each one's byte order mark.
    return {
      file,
      text: new TextDecoder(encodingOf(bytes), { fatal: true })
        .decode(bytes)
        .replace(/^\ufeff/gm, '')
        .replace(/\r\n?/g, '\n'),
    };
  } catch {
    return { file, problem: 'the file is neither UTF-8 nor UTF-16 text; save it as UTF-8' };
  }
}

/** Reads what `-f` names: files, folders, and `-` for standard input. */
export async function readSources(paths: readonly string[]): Promise<Source[]> {
  const sources = new Map<string, Source>();
  for (const path of paths) {
    try {
      for (const file of filesIn(path).filter((each) => !sources.has(each)))
        sources.set(
          file,
          decode(
            file === '-' ? '<stdin>' : file,
            await bytesOf(file === '-' ? process.stdin : createReadStream(file)),
          ),
        );
    } catch (error) {
      throw new CommandError(`cannot read ${path}: ${messageOf(error).replace(/^E\w+: |, \w+ '.*'$/g, '')}`);
    }
  }
  return [...sources.values()];
}
