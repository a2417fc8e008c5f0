import { isUtf8 } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { isList, isRecord } from '@plinth/api-kubernetes';
import { parseTemplate, TemplateError } from '@plinth/templating';
import { sample } from './sample';

export const JUDGE_FOLDER = 'tools/template-judge';

/** What came of a template. Output that is not UTF-8 is given in hex. */
export type Verdict = { readonly output: string } | { readonly hex: string } | { readonly error: string };

const verdictOf = (output: Buffer): Verdict =>
  isUtf8(output) ? { output: output.toString() } : { hex: output.toString('hex') };

/** The texts of errors are our own, so two failures agree. */
export const agree = (a: Verdict, b: Verdict): boolean =>
  ('error' in a && 'error' in b) || JSON.stringify(a) === JSON.stringify(b);

export function ourVerdict(template: string): Verdict {
  try {
    return verdictOf(parseTemplate('main', template).render(sample()));
  } catch (error) {
    if (error instanceof TemplateError) return { error: error.message };
    throw new Error(`the library crashed on ${JSON.stringify(template)}`, { cause: error });
  }
}

export function goVerdicts(templates: readonly string[]): Verdict[] {
  const reply: unknown = JSON.parse(
    execFileSync('go', ['run', '.'], {
      cwd: `${JUDGE_FOLDER}/go`,
      input: JSON.stringify(templates.map((template) => ({ template }))),
      maxBuffer: Infinity,
      encoding: 'utf8',
    }),
  );
  const verdicts = isList(reply) ? reply.filter(isRecord) : [];
  if (verdicts.length !== templates.length) throw new Error('Go did not judge every template');
  return verdicts.map(({ output, error }) =>
    typeof error === 'string'
      ? { error }
      : verdictOf(Buffer.from(typeof output === 'string' ? output : '', 'base64')),
  );
}
