// Nodes that have hosts but that the Vino cannot use now. Both cases can be a moment's mistake, such as a Node object
// that was deleted and a label that was taken off.
import { annotationOf } from '@plinth/api-kubernetes';
import { HOLDER_ANNOTATION, RELEASE_ANNOTATION } from '@plinth/api-vino';
import { listSome, type Outcome } from '@plinth/conditions';
import type { Inputs } from '../gather';
import { HOW_TO_RELEASE } from '../hold-back';
import { describeUse, isProtected, isReleased } from '../in-use';
import { keyOf } from '../names';
import { needsPerson, waitingFor } from '../refusal';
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
    const hostNames = hosts.filter((host) => !isReleased(host)).map(({ metadata }) => metadata.name);
    if (selected.has(name) || hostNames.length === 0) return [];
    if (!known.has(name)) {
      const outcome = waitingFor(
        `node ${name} is absent, or has come back without the labels of nodeSelector, so BareMetalHost ${listSome(hostNames, 3)} and the addresses are kept. ` +
          `If it is gone for good, give each host the annotation ${RELEASE_ANNOTATION}=true`,
      );
      return [{ name, hostNames, outcome }];
    }
    const used = hosts.filter(isProtected).map(describeUse);
    const outcome = needsPerson(
      `node ${name} is no longer selected, but keeps its hosts and addresses because of ${listSome(used, 3)}. Give the node its labels again, or ${HOW_TO_RELEASE}`,
    );
    return used.length > 0 ? [{ name, hostNames, outcome }] : [];
  });
}
