import { compareText } from '@plinth/api-kubernetes';
import type { Problem } from '../manifests/parse';
import { paint, printable } from './print';

export const inFileOrder = (problems: readonly Problem[]): Problem[] =>
  problems.toSorted((a, b) => compareText(a.file, b.file) || a.line - b.line);

/** `file:line:` first, which editors and terminals take for a link. */
export const showProblem = ({ file, line, object, field, message }: Problem): string =>
  `${paint('bold', `${printable(file)}:${line}:`)} ${printable([object, field, message].filter(Boolean).join(': '))}`;
