// A Vino can name any object as a template. An export has only what vino-bmh would read of it, or whoever may write a
// Vino could have any Secret copied out.
import { ConfigMap, type KubeObject, own, Secret } from '@plinth/api-kubernetes';
import type { IpPool, Vino } from '@plinth/api-vino';
import {
  authorityNameOf,
  daemonSetTemplateRef,
  FLAVORS,
  isLabelledFor,
  isPermitted,
  networkTemplateRefs,
  settingsOf,
  TEMPLATE_KEY,
  vinoBmh,
} from '@plinth/vino-bmh';
import type { AppFlags } from '../cluster/app-flags';
import type { Cluster } from '../cluster/connect';

interface Scope {
  readonly vinos: readonly Vino[];
  readonly pools: readonly IpPool[];
  readonly withSecrets: boolean;
  readonly flags: AppFlags;
}

export async function templatesOf(
  cluster: Cluster,
  { vinos, pools, withSecrets, flags }: Scope,
): Promise<{ objects: KubeObject[]; notes: string[] }> {
  // Where the flag is not known, the pools show the runtime namespace.
  const homes = pools.map(({ metadata }) => metadata.namespace ?? '');
  const home = homes.find((each) => each !== cluster.namespace) ?? homes[0];
  const settings = settingsOf(
    new Map([...(home ? [['runtime-namespace', home] as const] : []), ...(flags.get(vinoBmh.name) ?? [])]),
  );
  const objects: KubeObject[] = [];
  const notes: string[] = [];
  const { namespace } = settings;
  const flavors = vinos.length > 0 ? await cluster.get(ConfigMap, { namespace, name: FLAVORS }) : undefined;
  if (flavors) objects.push(flavors);
  for (const vino of vinos) {
    const authority = withSecrets
      ? await cluster.get(Secret, { namespace, name: authorityNameOf(vino) })
      : undefined;
    if (authority && isLabelledFor(vino, authority)) objects.push(authority);
    const named = [
      { kind: ConfigMap, ref: daemonSetTemplateRef(vino, settings) },
      ...(withSecrets ? networkTemplateRefs(vino) : []).map((ref) => ({ kind: Secret, ref })),
    ];
    for (const { kind, ref } of named) {
      if (!isPermitted(ref, vino, settings)) {
        notes.push(
          `${kind.kind} ${ref.namespace}/${ref.name} is left out, since Vino ${vino.metadata.name} may not read it. ` +
            `If it may, add --app-flag vino-bmh.template-namespaces=${ref.namespace}.`,
        );
        continue;
      }
      const found = await cluster.get<ConfigMap | Secret>(kind, ref);
      const template = own(found?.data, TEMPLATE_KEY);
      if (!found || template === undefined) continue;
      const part = {
        apiVersion: found.apiVersion,
        kind: found.kind,
        metadata: ref,
        data: { [TEMPLATE_KEY]: template },
      };
      objects.push(ref.namespace === cluster.namespace ? found : part);
    }
  }
  return { objects, notes };
}
