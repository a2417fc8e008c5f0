import type { Kind, KubeObject } from '@plinth/api-kubernetes';
import type { Outcome } from '@plinth/conditions';
import type { Reader } from './reader';
import type { Plan, StepResult } from './step';

export interface RsaKey {
  /** PKCS#1, in PEM. */
  readonly privateKey: string;
  /** Big-endian and unsigned, as is `exponent`. */
  readonly modulus: Uint8Array;
  readonly exponent: Uint8Array;
}

/** Everything impure that `gather` may put among a plan's inputs. */
export interface Sources {
  readonly read: Reader;
  readonly now: Date;
  readonly randomBytes: (count: number) => Uint8Array;
  /** Takes seconds, on another thread. */
  readonly generateRsaKey: (bits: number) => Promise<RsaKey>;
  /** The URL at which this app reaches Kubernetes. */
  readonly apiServer: string;
}

export interface Finalizer<Inputs, P extends Plan = Plan> {
  readonly name: string;
  /** Earlier spellings, which count as ours. */
  readonly aliases?: readonly string[];
  /** Earlier spellings that depend on the object. */
  readonly aliasesFor?: (object: KubeObject) => readonly string[];
  /** It is a predecessor's: released where it is found, and never added. */
  readonly inherited?: boolean;
  /** Takes the place of `plan` during deletion. The finalizer goes once every step is ready. */
  readonly plan: (inputs: Inputs) => P;
}

/** Only `gather` may wait. The rest are pure functions. */
export interface ControllerDefinition<T extends KubeObject, Inputs, P extends Plan = Plan> {
  readonly kind: Kind<T>;
  /** Objects that are someone else's to reconcile. */
  readonly ignores?: (object: T) => boolean;
  readonly gather: (object: T, sources: Sources) => Promise<Inputs>;
  /** Why nothing may be written now, if so. Deletion goes on regardless. */
  readonly pause?: (inputs: Inputs) => string | undefined;
  readonly plan: (inputs: Inputs) => P;
  readonly finalizer?: Finalizer<Inputs, P>;
  /** A plan may carry what it has worked out, for the status. */
  readonly report: (inputs: Inputs, results: readonly StepResult[], now: Date, plan: P) => T['status'];
  /** The status when there is no plan to report on, because a read failed or the controller threw. */
  readonly reportFailure: (object: T, failure: Outcome, now: Date) => T['status'];
}

/** One look at one object. */
export interface Pass {
  readonly pause: string | undefined;
  plan(): Plan;
  report(results: readonly StepResult[], now: Date): unknown;
}

/** A controller with its types sealed in, so that an app can list several. */
export interface Controller {
  /** As in controller-runtime: the kind in lower case. */
  readonly name: string;
  readonly kind: Kind;
  readonly finalizers: readonly string[];
  /** `finalizers`, and the aliases that are this object's alone. */
  finalizersFor(object: KubeObject): readonly string[];
  /** Whether the first of `finalizers` is put on each object. */
  readonly guards: boolean;
  handles(object: KubeObject): boolean;
  gather(object: KubeObject, sources: Sources): Promise<Pass>;
  reportFailure(object: KubeObject, failure: Outcome, now: Date): unknown;
}

export function defineController<T extends KubeObject, Inputs, P extends Plan = Plan>(
  definition: ControllerDefinition<T, Inputs, P>,
): Controller {
  const { kind, finalizer } = definition;
  const typed = (object: KubeObject): T => {
    if (kind.is(object)) return object;
    throw new Error(`a ${object.kind} is not a ${kind.kind}`);
  };
  const finalizers = finalizer ? [finalizer.name, ...(finalizer.aliases ?? [])] : [];
  return {
    name: kind.kind.toLowerCase(),
    kind,
    finalizers,
    finalizersFor: (object) => [...finalizers, ...(finalizer?.aliasesFor?.(object) ?? [])],
    guards: finalizer !== undefined && !finalizer.inherited,
    handles: (object) => kind.is(object) && !definition.ignores?.(object),
    async gather(object, sources) {
      const inputs = await definition.gather(typed(object), sources);
      const plan = object.metadata.deletionTimestamp && finalizer ? finalizer.plan : definition.plan;
      let made: P | undefined;
      const planned = () => (made ??= plan(inputs));
      return {
        pause: definition.pause?.(inputs),
        plan: planned,
        report: (results, now) => definition.report(inputs, results, now, planned()),
      };
    },
    reportFailure: (object, failure, now) => definition.reportFailure(typed(object), failure, now),
  };
}
