import { isNamespaceName } from '@plinth/api-kubernetes';
import { type Flag, UsageError } from '@plinth/runtime';

export interface Settings {
  /** The runtime namespace: where everything that a Vino yields is kept. */
  readonly namespace: string;
  /** Where any Vino may find its templates, beside its own namespace and the runtime one. */
  readonly templateNamespaces: readonly string[];
}

export const FLAGS = {
  'runtime-namespace': {
    value: 'name',
    description: 'Where the DaemonSets, IPPools, hosts and their Secrets go',
    default: 'vino-system',
    aliases: ['RUNTIME_NAMESPACE'],
  },
  'template-namespaces': {
    value: 'a,b',
    description: 'Namespaces whose templates any Vino may use, beside its own and the runtime one',
    default: 'default',
  },
} satisfies Record<string, Flag>;

export function settingsOf(flags: ReadonlyMap<string, string>): Settings {
  const given = (flag: keyof typeof FLAGS) => flags.get(flag) ?? FLAGS[flag].default;
  const checked = (flag: keyof typeof FLAGS, name: string) => {
    if (!isNamespaceName(name)) throw new UsageError(`--${flag}: "${name}" is not the name of a namespace`);
    return name;
  };
  const listed = given('template-namespaces')
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean);
  return {
    namespace: checked('runtime-namespace', given('runtime-namespace')),
    templateNamespaces: listed.map((name) => checked('template-namespaces', name)),
  };
}
