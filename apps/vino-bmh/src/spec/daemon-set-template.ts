import {
  type ConfigMap,
  type DaemonSet,
  isList,
  isRecord,
  type Labels,
  own,
  type PodSpec,
  remembered,
} from '@plinth/api-kubernetes';
import { parseDocument } from 'yaml';
import type { Inputs } from '../gather';
import { postpone, Refusal, refuse } from '../refusal';
import { expandedLength, MAX_ALIASES } from './aliases';
import { checkLabels } from './layout';
import { checkPermitted, daemonSetTemplateRef, showRef, TEMPLATE_KEY } from './references';

const MAX_LENGTH = 128 * 1024;

interface Metadata {
  readonly labels?: Labels;
  readonly annotations?: Labels;
}

/** A DaemonSet without a name, and perhaps without a selector. */
export interface DaemonSetTemplate {
  readonly metadata?: Metadata;
  readonly spec: Partial<Omit<NonNullable<DaemonSet['spec']>, 'template'>> & {
    readonly template: { readonly metadata?: Metadata; readonly spec: PodSpec };
  };
}

/** Fields that hold only strings. Go's reader takes `value: 1` or `args: [8000]` for them, and Kubernetes does not. */
const TEXT_FIELDS = new Set([
  'name',
  'value',
  'args',
  'command',
  'values',
  'labels',
  'annotations',
  'matchLabels',
  'nodeSelector',
]);

function asText(value: unknown): unknown {
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (isList(value)) return value.map(asText);
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, asText(item)]))
    : value;
}

function readYaml(text: string, source: string): unknown {
  // As Kubernetes reads YAML: 0555 is octal, a lone CR ends a line, and the last of two equal keys wins.
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), {
    version: '1.1',
    uniqueKeys: false,
    logLevel: 'error',
  });
  const [error] = document.errors;
  if (error) throw error;
  if (expandedLength(document, text.length) > MAX_LENGTH)
    refuse(
      `${source}: the template has more than ${MAX_ALIASES} aliases, or they make it longer than ${MAX_LENGTH} characters`,
    );
  return JSON.parse(JSON.stringify(document.toJS() ?? {}), (key, value: unknown) =>
    value === null ? undefined : TEXT_FIELDS.has(key) ? asText(value) : value,
  );
}

const isListOfRecords = (value: unknown = []): value is Record<string, unknown>[] =>
  isList(value) && Array.from(value).every(isRecord);

/** Checks what we go on to read. The API server checks the rest. */
function isTemplate(value: unknown): value is DaemonSetTemplate {
  const pod = ['spec', 'template', 'spec'].reduce(
    (outer, key) => (isRecord(outer) ? outer[key] : undefined),
    value,
  );
  if (!isRecord(pod) || !isList(pod.containers) || !isListOfRecords(pod.containers)) return false;
  const lists = [pod.volumes, ...pod.containers.flatMap(({ env, volumeMounts }) => [env, volumeMounts])];
  return pod.containers.length > 0 && lists.every((list) => isListOfRecords(list));
}

export function readDaemonSetTemplate({ vino, settings, daemonSetTemplate }: Inputs): DaemonSetTemplate {
  const ref = daemonSetTemplateRef(vino, settings);
  checkPermitted('ConfigMap', ref, vino, settings);
  if (!daemonSetTemplate)
    postpone(`ConfigMap ${showRef(ref)}, the DaemonSet's template, does not exist. Create it`);
  return templateIn(daemonSetTemplate);
}

const templateIn = remembered(({ metadata, data }: ConfigMap): DaemonSetTemplate => {
  const source = `ConfigMap ${showRef(metadata)}`;
  const text = own(data, TEMPLATE_KEY) ?? refuse(`${source} has no key "${TEMPLATE_KEY}"`);
  if (text.length > MAX_LENGTH) refuse(`${source}: the template is longer than ${MAX_LENGTH} characters`);

  let template: unknown;
  try {
    template = readYaml(text, source);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    // Only the first line: the rest quotes the template.
    const [cause = ''] = (error instanceof Error ? error.message : '').split(/:?\n/);
    refuse(`${source}: the template is not valid YAML: ${cause}`);
  }
  if (!isTemplate(template))
    refuse(
      `${source}: the template is not a DaemonSet with spec.template.spec.containers, and lists for env, volumeMounts and volumes`,
    );
  checkLabels(`${source}: nodeSelector`, template.spec.template.spec.nodeSelector);
  return template;
});
