import type { KubeObject } from '@plinth/api-kubernetes';
import { textAt } from './paths';

export interface Diagnosis {
  readonly cause: string;
  readonly next: string;
}

const VERBS =
  'add|check|choose|correct|create|delete|edit|enable|extend|free|give|if|install|keep|lower|make|mark|name|put|raise|remove|restore|set|split|use|widen';
const ADVICE = new RegExp(`(?:;|\\.) (?=(?:${VERBS})\\b)`, 'i');

/** For causes that come from a log or a parser, which knows nothing of where its input came from. */
function adviceFor(object: KubeObject, message: string): string | undefined {
  const secret = textAt(object, 'spec', 'externalDatabase', 'secret');
  if (/\b104[45]\b|Access denied for user/.test(message))
    return secret
      ? `correct username or password in Secret ${secret}, or grant that user the schema`
      : "make the password in the database account's Secret the one that the database has";
  if (/\b200[23]\b.*connect/i.test(message))
    return `check that the database runs, and ${secret ? 'spec.externalDatabase' : 'spec.databaseInstance'}`;
  const [, template, place] = /template in Secret (\S+) .*?: (line \d+, column \d+)/.exec(message) ?? [];
  return template && `correct ${place ?? ''} of the key "template" in Secret ${template}`;
}

/** Parts a condition's message into what is wrong and what to do. */
export function diagnose(object: KubeObject, message: string, needsPerson: boolean): Diagnosis {
  const advice = adviceFor(object, message);
  if (advice) return { cause: message, next: advice };
  const at = message.search(ADVICE);
  if (at >= 0) return { cause: message.slice(0, at), next: message.slice(at + 2) };
  return {
    cause: message,
    next: needsPerson ? 'correct that, and work resumes by itself' : 'wait, or provide what it names',
  };
}
