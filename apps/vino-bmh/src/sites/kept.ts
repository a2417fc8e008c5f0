// Nodes that have hosts but that the Vino cannot use now. Both cases can be a moment's mistake, such as a Node object
// that was deleted and a label that was taken off.
import { annotationOf, Node } from '@plinth/api-kubernetes';
import { HOLDER_ANNOTATION, RELEASE_ANNOTATION } from '@plinth/api-vino';
import { listSome, type Outcome, stalled, waiting } from '@plinth/conditions';
import { HOW_TO_FREE_HOSTS } from '../hold-back';
import { describeUse, isMarkedForDeletion, isProtected } from '../in-use';
import type { Inputs } from '../inputs';
import { keyOf } from '../names';
import type { Survey } from './survey';

export interface KeptNode {
  readonly name: string;
  /** Those that stay. */
  readonly hostNames: readonly string[];
  readonly outcome: Outcome;
}

export function keptNodes({ sites, contested, hostsByNode }: Survey, { vino, nodes }: Inputs): KeptNode[] {
  const selected = new Set([...sites, ...contested.keys()].map(({ name }) => name));
  // A Node that registers again has lost its annotations, and often its labels.
  const known = new Set(
    nodes
      .filter((node) => annotationOf(node, HOLDER_ANNOTATION) === keyOf(vino))
      .map(({ metadata }) => metadata.name),
  );
  return [...hostsByNode].flatMap(([name, hosts]): KeptNode[] => {
    const hostNames = hosts.filter((host) => !isMarkedForDeletion(host)).map(({ metadata }) => metadata.name);
    if (selected.has(name) || hostNames.length === 0) return [];
    const awaited = { kind: Node.kind, name };
    if (!known.has(name)) {
      const outcome = waiting(
        'NodeAbsent',
        `node ${name} is absent, or has come back without the labels of nodeSelector, so BareMetalHost ${listSome(hostNames, 3)} and the addresses are kept`,
        {
          remedy: `if it is gone for good, give each host the annotation ${RELEASE_ANNOTATION}=true`,
          awaited,
        },
      );
      return [{ name, hostNames, outcome }];
    }
    const used = hosts.filter(isProtected).map(describeUse);
    const outcome = stalled(
      'HostInUse',
      `node ${name} is no longer selected, but keeps its hosts and addresses because of ${listSome(used, 3)}`,
      { remedy: `give the node its labels again, or ${HOW_TO_FREE_HOSTS}`, awaited },
    );
    return used.length > 0 ? [{ name, hostNames, outcome }] : [];
  });
}
