import type { ObjectRef } from '@plinth/api-kubernetes';
import type { SetSpec, Vino } from '@plinth/api-vino';
import { type Outcome, stalled } from '@plinth/conditions';
import type { Settings } from '../settings';

export const TEMPLATE_KEY = 'template';

const DEFAULT_TEMPLATE = 'vino-daemonset-template';

type Ref = Required<ObjectRef>;

const resolve = (vino: Vino, { name, namespace }: Partial<ObjectRef> = {}): Ref | undefined =>
  name ? { name, namespace: namespace || (vino.metadata.namespace ?? '') } : undefined;

export const showRef = ({ namespace = '', name }: ObjectRef): string => `${namespace}/${name}`;

export const daemonSetTemplateRef = (vino: Vino, { namespace }: Settings): Ref =>
  resolve(vino, vino.spec.daemonSetOptions?.namespacedName) ?? { namespace, name: DEFAULT_TEMPLATE };

export const networkTemplateRef = (vino: Vino, set: SetSpec): Ref | undefined =>
  resolve(vino, set.networkDataTemplate);

export function networkTemplateRefs(vino: Vino): Ref[] {
  const refs = (vino.spec.nodes ?? []).flatMap((set) => networkTemplateRef(vino, set) ?? []);
  return [...new Map(refs.map((ref) => [showRef(ref), ref])).values()];
}

/** Without this check, a Vino could copy out any Secret's `template`, or run any ConfigMap as privileged pods. */
export const isPermitted = ({ namespace }: Ref, vino: Vino, settings: Settings): boolean =>
  [vino.metadata.namespace, settings.namespace, ...settings.templateNamespaces].includes(namespace);

export function permissionProblem(
  kind: string,
  ref: Ref,
  vino: Vino,
  settings: Settings,
): Outcome | undefined {
  if (isPermitted(ref, vino, settings)) return undefined;
  return stalled(
    'TemplateNotPermitted',
    `${kind} ${showRef(ref)} is in a namespace that this Vino may not read`,
    {
      remedy: `move it to the Vino's namespace or ${settings.namespace}, or add ${ref.namespace} to --template-namespaces`,
      awaited: { kind, ...ref },
    },
  );
}
