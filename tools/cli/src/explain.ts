import { nameOf } from '@plinth/api-kubernetes';
import { listSome } from '@plinth/conditions';
import { type Branch, ownCauses, sourcesOf } from './tree';

const joined = (texts: readonly string[]) => listSome(texts, 5, '; ');

/** What `status` says of an object: nothing if it is ready, `waitsFor` if the trouble is another's, or `cause` and `next`. */
export function explain(branch: Branch, all: readonly Branch[]): Record<string, string> {
  if (branch.state === 'Ready') return {};
  const causes = ownCauses(branch, all);
  const [source] = sourcesOf(branch, all);
  if (source && causes.length === 0) return { waitsFor: nameOf(source.object) };
  const wait = causes.some(({ awaited }) => awaited) ? 'wait, or look at the object that it names' : 'wait';
  const usualRemedy = branch.state === 'Stalled' ? 'correct that, and work resumes by itself' : wait;
  return {
    cause: joined(causes.map(({ cause }) => cause)),
    next: joined(causes.flatMap(({ remedy }) => remedy ?? [])) || usualRemedy,
  };
}
