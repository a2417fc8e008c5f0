import { annotationOf, type KubeObject, nameOf } from '@plinth/api-kubernetes';
import { Vino } from '@plinth/api-vino';
import { listSome } from '@plinth/conditions';
import { STATE_ANNOTATION } from '@plinth/runtime';
import { appFlags } from '../cluster/app-flags';
import { CommandError } from '../errors';
import { load } from '../manifests/load';
import { readSources } from '../manifests/sources';
import { count, type Format, paint, print } from '../output/print';
import { inFileOrder, showProblem } from '../output/problems';
import { crossCheck } from '../dry-run/cross-check';

export interface FileOptions {
  readonly filename: readonly string[];
  readonly namespace?: string;
  readonly appFlag?: readonly string[];
  readonly output: Format;
}

/** What valid objects will wait for all the same. */
function notesOn(objects: readonly KubeObject[]): string[] {
  const stamped = objects.filter((object) => annotationOf(object, STATE_ANNOTATION) !== undefined);
  return [
    ...objects
      .filter((object) => Vino.is(object) && object.spec.bmcCredentials.password === undefined)
      .map((vino) => `${nameOf(vino)} has no spec.bmcCredentials.password, and will wait for it.`),
    ...(stamped.length > 0
      ? [
          `Taken from a cluster: ${listSome(stamped.map(nameOf), 3)}. Each will wait for what its annotation ${STATE_ANNOTATION} names; remove that for a first install.`,
        ]
      : []),
  ];
}

/** Exits 0 if the files are valid, and 1 if not. */
export async function validate({
  filename,
  namespace = 'default',
  appFlag = [],
  output,
}: FileOptions): Promise<number> {
  const { manifests, counts, ...loaded } = load(await readSources(filename), namespace);
  if (counts.ours + counts.others + loaded.problems.length === 0)
    throw new CommandError('the files hold no object');
  const { flags } = await appFlags(undefined, appFlag);
  const problems = inFileOrder([...loaded.problems, ...(await crossCheck(manifests, flags))]);
  const checked = `${count(counts.ours, 'object')} of Plinth's kinds${counts.others > 0 ? `, beside ${count(counts.others, 'other')}` : ''}`;
  const notes = notesOn(manifests.map(({ object }) => object));
  print(output, { valid: problems.length === 0, checked: counts.ours, problems, notes }, () => [
    ...problems.map(showProblem),
    ...notes,
    problems.length === 0
      ? paint('green', `Valid: ${checked}`)
      : paint('red', `${count(problems.length, 'problem')} in ${checked}`),
  ]);
  return problems.length === 0 ? 0 : 1;
}
