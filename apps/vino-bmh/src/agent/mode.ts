import { annotationOf, type KubeObject } from '@plinth/api-kubernetes';
import { AGENT_ANNOTATION } from '@plinth/api-vino';
import { type Outcome, stalled } from '@plinth/conditions';
import type { Inputs } from '../inputs';
import { hostsByNode } from '../in-use';
import { daemonSetOf, selectorIn } from '../sites/rivals';

export const isMarkedForAgent = (object: KubeObject): boolean =>
  annotationOf(object, AGENT_ANNOTATION) === 'true';

const namesTemplate = ({ vino }: Inputs) => Boolean(vino.spec.daemonSetOptions?.namespacedName?.name);

/**
 * Whether the Vino runs Plinth's agent, and not a template. It goes on as it began, so that no ConfigMap that comes or
 * goes replaces its hypervisors. Only a person moves it to the agent.
 */
export function runsAgent(inputs: Inputs): boolean {
  const { vino, records, daemonSetTemplate, agentImages } = inputs;
  if (records.size > 0 || isMarkedForAgent(vino)) return true;
  const daemonSet = daemonSetOf(vino, inputs);
  const made = daemonSet ? [daemonSet] : [...hostsByNode(inputs).values()].flat();
  if (made.length > 0) return made.some(isMarkedForAgent);
  return !namesTemplate(inputs) && !daemonSetTemplate && agentImages !== undefined;
}

/** What is left of a template in a Vino that is to run the agent. */
export function templateProblem(inputs: Inputs): Outcome | undefined {
  const heldBack = (field: string, because: string, remedy: string) =>
    stalled('ChangeHeldBack', `the spec is held back, because ${because}`, {
      remedy: `${remedy} ${field}`,
      field,
    });
  if (namesTemplate(inputs))
    return heldBack(
      'spec.daemonSetOptions.namespacedName',
      'it names a template and this Vino runs the agent',
      'remove',
    );
  const live = daemonSetOf(inputs.vino, inputs);
  const wasLimited = live && !isMarkedForAgent(live) && Object.keys(selectorIn(live)).length > 0;
  return wasLimited && !inputs.vino.spec.nodeSelector
    ? heldBack(
        'spec.nodeSelector',
        "the agent would run on every node without the template's nodeSelector",
        'copy that to',
      )
    : undefined;
}
