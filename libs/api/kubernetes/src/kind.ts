import type { KubeObject, Manifest } from './object';

export interface KindNames {
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

/** Where the API server keeps a kind, and the type of its objects. */
export interface Kind<T extends KubeObject = KubeObject> extends KindNames {
  readonly apiVersion: string;
  /** Goes by `apiVersion` and `kind` alone: the API server has checked the rest against the schema. */
  readonly is: (object: KubeObject) => object is T;
}

export function defineKind<T extends KubeObject>(names: KindNames): Kind<T> {
  const apiVersion = names.group ? `${names.group}/${names.version}` : names.version;
  return {
    ...names,
    apiVersion,
    is: (object): object is T => object.kind === names.kind && object.apiVersion === apiVersion,
  };
}

/** The name that kubectl and CRDs use: `leases.coordination.k8s.io`. */
export const resourceName = ({ plural, group }: KindNames): string => (group ? `${plural}.${group}` : plural);

export const complete = <T extends KubeObject>(
  { apiVersion, kind }: Kind<T>,
  manifest: Manifest<T>,
): KubeObject => ({
  apiVersion,
  kind,
  ...manifest,
});
