import { type KindNames, resourceName } from '@plinth/api-kubernetes';
import { isEmptyObject } from './fields';
import type { Resource } from './resource';

function crd(names: KindNames, shortNames: readonly string[] | undefined, versions: readonly object[]) {
  const { group, kind, plural, namespaced } = names;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: resourceName(names) },
    spec: {
      group,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames },
      scope: namespaced ? 'Namespaced' : 'Cluster',
      versions,
    },
  };
}

export function toCrd(resource: Resource) {
  const { description, spec, status, rules, shortNames, versions, columns, scale } = resource.definition;
  const properties = {
    apiVersion: { type: 'string' },
    kind: { type: 'string' },
    metadata: { type: 'object' },
    spec,
    status,
  };
  return crd(
    resource,
    shortNames.length > 0 ? shortNames : undefined,
    versions.map((name) => ({
      name,
      served: true,
      storage: name === versions.at(-1),
      subresources: isEmptyObject(status) ? undefined : { status: {}, scale },
      additionalPrinterColumns: columns.length > 0 ? columns : undefined,
      schema: {
        openAPIV3Schema: {
          type: 'object',
          description,
          required: ['spec'],
          properties,
          'x-kubernetes-validations': rules,
        },
      },
    })),
  );
}

/** A CRD that accepts any object, to stand in for a third party's. */
export function toPermissiveCrd(names: KindNames) {
  const permissive = crd(names, undefined, [
    {
      name: names.version,
      served: true,
      storage: true,
      subresources: { status: {} },
      schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
    },
  ]);
  // The API server refuses one in Kubernetes' own groups without this.
  const annotations = /(^|\.)(k8s|kubernetes)\.io$/.test(names.group)
    ? { 'api-approved.kubernetes.io': 'unapproved, a stand-in' }
    : undefined;
  return { ...permissive, metadata: { ...permissive.metadata, annotations } };
}
