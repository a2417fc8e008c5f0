import {
  ConfigMap,
  type DaemonSet,
  isList,
  isRecord,
  type Labels,
  own,
  type PodSpec,
  remembered,
} from '@plinth/api-kubernetes';
import { awaiting, type Result, stalled, waiting } from '@plinth/conditions';
import { readYaml } from '@plinth/yaml';
import type { Inputs } from '../inputs';
import { labelFault } from './layout';
import { daemonSetTemplateRef, permissionProblem, showRef, TEMPLATE_KEY } from './references';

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

// As Kubernetes reads YAML: 0555 is octal, a lone CR ends a line, and the last of two equal keys wins.
const parseYaml = (text: string) =>
  readYaml(text.replace(/\r\n?/g, '\n'), { version: '1.1', mayRepeatKeys: true, maxLength: MAX_LENGTH });

const toJson = (content: unknown): unknown =>
  JSON.parse(JSON.stringify(content ?? {}), (key, value: unknown) =>
    value === null ? undefined : TEXT_FIELDS.has(key) ? asText(value) : value,
  );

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

export function readDaemonSetTemplate({
  vino,
  settings,
  daemonSetTemplate,
}: Inputs): Result<DaemonSetTemplate> {
  const ref = daemonSetTemplateRef(vino, settings);
  const problem = permissionProblem(ConfigMap.kind, ref, vino, settings);
  if (problem) return { problem };
  if (daemonSetTemplate) return templateIn(daemonSetTemplate);
  const cause = `ConfigMap ${showRef(ref)}, the DaemonSet's template, does not exist`;
  return {
    problem: waiting('TemplateNotFound', cause, {
      remedy: 'create it',
      awaited: { kind: ConfigMap.kind, ...ref },
    }),
  };
}

const templateIn = remembered(({ metadata, data }: ConfigMap): Result<DaemonSetTemplate> => {
  const source = `ConfigMap ${showRef(metadata)}`;
  const awaited = awaiting({ kind: ConfigMap.kind, metadata });
  const invalid = (cause: string) => ({ problem: stalled('InvalidTemplate', cause, { awaited }) });
  const text = own(data, TEMPLATE_KEY);
  if (text === undefined) return invalid(`${source} has no key "${TEMPLATE_KEY}"`);
  const read = parseYaml(text);
  if (read.fault !== undefined) return invalid(`${source}: the template ${read.fault}`);
  const template = toJson(read.value);
  if (!isTemplate(template))
    return invalid(
      `${source}: the template is not a DaemonSet with spec.template.spec.containers, and lists for env, volumeMounts and volumes`,
    );
  const fault = labelFault(template.spec.template.spec.nodeSelector);
  return fault ? invalid(`${source}: nodeSelector: ${fault}`) : { value: template };
});
