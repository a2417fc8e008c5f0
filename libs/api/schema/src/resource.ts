import { defineKind, type Kind, type KubeObject } from '@plinth/api-kubernetes';
import { type Filled, withDefaults } from './defaults';
import type { Rule, Static, TSchema } from './fields';

export interface PrinterColumn {
  readonly name: string;
  readonly jsonPath: string;
  readonly type: 'string' | 'integer' | 'boolean';
}

export const column = (
  name: string,
  jsonPath: string,
  type: PrinterColumn['type'] = 'string',
): PrinterColumn => ({
  name,
  jsonPath,
  type,
});

/** A namespaced kind of ours, described once: its type, CRD and reference page all come from this. */
export interface ResourceDefinition<Spec extends TSchema = TSchema, Status extends TSchema = TSchema> {
  readonly group: string;
  readonly kind: string;
  readonly plural: string;
  readonly shortNames: readonly string[];
  /** All share one schema. Controllers use the first, and the API server stores the last. */
  readonly versions: readonly [string, ...string[]];
  readonly description: string;
  readonly spec: Spec;
  readonly status: Status;
  /** Rules about the whole object, for the changes of spec that its status decides on. */
  readonly rules?: readonly Rule[];
  readonly columns: readonly PrinterColumn[];
  /** For `kubectl scale` and autoscalers. */
  readonly scale?: { specReplicasPath: string; statusReplicasPath: string; labelSelectorPath: string };
}

export interface CustomObject<Spec, Status> extends KubeObject {
  spec: Spec;
  status?: Status;
}

export type Resource<T extends KubeObject = KubeObject> = Kind<T> & {
  readonly definition: ResourceDefinition;
};

export type ObjectOf<K> = K extends Kind<infer T> ? T : never;

/** An object of a resource, as `withDefaults` gives it. */
export type WithDefaults<R extends { withDefaults: (object: never) => unknown }> = ReturnType<
  R['withDefaults']
>;

interface Defaulting<Spec extends TSchema, Status> {
  /** The object with the defaults of its spec filled in. It is for reading, and is never written back. */
  readonly withDefaults: (object: CustomObject<Static<Spec>, Status>) => CustomObject<Filled<Spec>, Status>;
}

export function defineResource<Spec extends TSchema, Status extends TSchema>(
  definition: ResourceDefinition<Spec, Status>,
): Resource<CustomObject<Static<Spec>, Static<Status>>> & Defaulting<Spec, Static<Status>> {
  const { group, kind, plural, versions } = definition;
  return {
    ...defineKind<CustomObject<Static<Spec>, Static<Status>>>({
      group,
      version: versions[0],
      kind,
      plural,
      namespaced: true,
    }),
    definition,
    withDefaults: (object) => ({ ...object, spec: withDefaults(definition.spec, object.spec) }),
  };
}
