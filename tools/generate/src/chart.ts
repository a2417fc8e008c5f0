import {
  type App,
  type Flag,
  flagsOf,
  leasePermissions,
  permissionsOf,
  scopedPermissions,
} from '@plinth/runtime';

/** The chart sets these itself. */
const FIXED_FLAGS = ['listen', 'namespaces', 'lease-namespace'];

const ownFlags = (app: App): [string, Flag][] => flagsOf(app).filter(([name]) => !FIXED_FLAGS.includes(name));

/** What the chart's templates need to know of an app: whether it runs OpenStack, and its rights, for all namespaces and limited to some. */
export function factsOf(app: App): object {
  // Each flag that names namespaces is given its own name, to see which rights follow it.
  const naming = ownFlags(app).filter(([name]) => /-namespaces?$/.test(name));
  const { cluster, managed, named } = scopedPermissions(
    app.assemble(new Map(naming.map(([name]) => [name, name]))),
  );
  // A namespace that no flag names is another operator's, and need not exist, so no Role can be put there.
  const fixed = [...named].filter(([namespace]) => !naming.some(([name]) => name === namespace));
  return {
    hasInitialImage: app.flags?.['initial-image'] !== undefined,
    lease: leasePermissions,
    unlimited: permissionsOf(app.assemble(new Map())),
    cluster: [...cluster, ...fixed.flatMap(([, rules]) => rules)],
    managed,
    byFlag: Object.fromEntries(
      naming.map(([name, flag]) => [name, { default: flag.default, rules: named.get(name) }]),
    ),
  };
}

const closed = (properties: object) => ({ type: 'object', additionalProperties: false, properties });
const [text, flag, anyObject, anyList] = ['string', 'boolean', 'object', 'array'].map((type) => ({ type }));

const DEPLOYMENT = {
  replicas: { type: 'integer', minimum: 0 },
  resources: anyObject,
  nodeSelector: anyObject,
  tolerations: anyList,
  affinity: anyObject,
  priorityClassName: text,
  podAnnotations: anyObject,
};

/** With it, Helm refuses a misspelt value or flag, which would otherwise do nothing or crash the pod. */
export const valuesSchema = (apps: readonly App[], releases: readonly string[]): object =>
  closed({
    global: anyObject,
    image: closed({
      repository: text,
      tag: text,
      pullPolicy: { enum: ['Always', 'IfNotPresent', 'Never'] },
      pullSecrets: anyList,
    }),
    // Without quotes, YAML reads a release as a number.
    openstack: closed({ release: { enum: [...releases, ...releases.map(Number)] } }),
    namespaces: {
      type: 'array',
      uniqueItems: true,
      items: { type: 'string', pattern: '^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$' },
    },
    crds: closed({ install: flag }),
    monitoring: closed({ serviceMonitor: flag, alerts: flag, labels: anyObject }),
    combined: closed({ enabled: flag, ...DEPLOYMENT }),
    ...Object.fromEntries(
      apps.map((app) => [
        app.name,
        closed({
          enabled: flag,
          ...(app.flags?.['runtime-namespace'] && { createRuntimeNamespace: flag }),
          runsIn: { enum: ['combined', 'both', 'leaving', 'own'] },
          flags: closed(
            Object.fromEntries(
              ownFlags(app).map(([name, { description }]) => [
                name,
                { type: ['string', 'integer'], description },
              ]),
            ),
          ),
          ...DEPLOYMENT,
        }),
      ]),
    ),
  });
