import { readFileSync, writeFileSync } from 'node:fs';
import { isRecord } from '@plinth/api-kubernetes';
import { goVerdicts, JUDGE_FOLDER } from './verdict';

/** One template a line, with Go's verdict. To add a case, add a line with only its `template`, and update. */
export const VECTORS = `${JUDGE_FOLDER}/vectors.jsonl`;

function templateOf(line: string): string {
  const vector: unknown = JSON.parse(line);
  if (isRecord(vector) && typeof vector.template === 'string') return vector.template;
  throw new Error(`${VECTORS} has a line without a template: ${line}`);
}

/** Gives the templates whose stored verdict was not Go's. */
export function checkVectors({ update }: { update: boolean }): { count: number; stale: string[] } {
  const lines = readFileSync(VECTORS, 'utf8').trimEnd().split('\n');
  const templates = lines.map(templateOf);
  // Go's wording changes between its releases, so only the fact of a failure is kept.
  const fresh = goVerdicts(templates).map((verdict, index) =>
    JSON.stringify({ template: templates[index], ...('error' in verdict ? { fails: true } : verdict) }),
  );
  if (update) writeFileSync(VECTORS, `${fresh.join('\n')}\n`);
  return { count: lines.length, stale: templates.filter((_, index) => fresh[index] !== lines[index]) };
}
