import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A defect that is put into a copy of a bundle, to show that the suite finds it. */
export interface Mutant {
  readonly summary: string;
  readonly app: string;
  readonly fault: string;
  /** Text of the bundle, whose lines may break at any punctuation, and what takes its place. */
  readonly edit: readonly [RegExp, string];
  /** What the suite has to report. */
  readonly finding: RegExp;
}

/** Stores the write's object whatever is there. */
const overwrite = `(async () => {
  for (;;) {
    const now = await this.client.get($1.kind, $1.object.metadata);
    if (!now) return this.client.create($1.kind, $1.object);
    const metadata = { ...$1.object.metadata, resourceVersion: now.metadata.resourceVersion };
    const stored = await this.client.replace($1.kind, { ...$1.object, metadata }).catch(() => undefined);
    if (stored) return stored;
  }
})()`;

export const MUTANTS: readonly Mutant[] = [
  {
    summary: 'a ledger written without its version check',
    app: 'netconfig',
    fault: 'rivals',
    edit: [
      /this\.\s*client\.\s*replace\(\s*(\w+)\.\s*kind,\s*\{[^{}]*\.\.\.\s*\1\.\s*object,[^)]*\)/,
      overwrite,
    ],
    finding: /moved by itself|issued twice/,
  },
  {
    summary: 'a key generated again when its write is retried',
    app: 'keystone',
    fault: 'lost-replies',
    edit: [/this\.\s*client\.\s*create\(\s*(\w+)\.\s*kind,\s*\1\.\s*object,\s*\w+\)/, overwrite],
    finding: /a key or password in Secret keystone was replaced/,
  },
  {
    summary: 'a replica that writes on after its Lease has run out',
    app: 'vino-bmh',
    fault: 'leases-lost',
    edit: [/renewDeadlineMs:\s*1e4/, 'renewDeadlineMs: 1e5'],
    finding: /does not hold the Lease/,
  },
];

/** Writes the mutant's bundle into `folder`, and returns its path. */
export function bundleOf({ app, summary, edit: [pattern, replacement] }: Mutant, folder: string): string {
  const original = readFileSync(`dist/apps/${app}/main.js`, 'utf8');
  const path = join(folder, `mutant-${app}.cjs`);
  if (!pattern.test(original)) throw new Error(`the bundle of ${app} no longer has the code for ${summary}`);
  writeFileSync(path, original.replace(pattern, replacement));
  return path;
}
