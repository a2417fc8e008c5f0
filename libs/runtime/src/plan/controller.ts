import type { Kind, KubeObject, Labels } from '@plinth/api-kubernetes';
import type { Outcome } from '@plinth/conditions';
import type { RequestGuard } from '../client/transport';
import { type Additions, withKeptStatus } from './pruning';
import type { Reader } from './reader';
import type { DurableState } from './restore';
import { type Sliced, whole } from './sliced';
import type { Call, Plan, StepResult } from './step';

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
  /** Mozilla's root certificates in PEM, as this release of Node has them. */
  readonly publicRoots: readonly string[];
  /** The process that plans. Undefined in a dry run, which makes no calls. */
  readonly replica?: Replica;
}

export interface Replica {
  /** The namespace of its pod. Undefined if it runs outside the cluster. */
  readonly namespace: string | undefined;
}

export interface Finalizer<Inputs, P extends Plan = Plan> {
  readonly name: string;
  /** Earlier spellings, which count as ours. */
  readonly aliases?: readonly string[];
  /** Earlier spellings that depend on the object. */
  readonly aliasesFor?: (object: KubeObject) => readonly string[];
  /** It is a predecessor's: removed where it is found, and never added. */
  readonly inherited?: boolean;
  /** Takes the place of `plan` during deletion. The finalizer goes once every step is ready. */
  readonly plan: (inputs: Inputs) => P;
  /** Takes the place of `plan` in an orphaning delete of an object with a `marker`. Without it the finalizer just goes. */
  readonly planOrphaning?: (inputs: Inputs) => P;
}

/** Only `gather` and `send` may wait. The rest are pure functions. */
export interface ControllerDefinition<T extends KubeObject, Inputs, P extends Plan = Plan> {
  readonly kind: Kind<T>;
  /** Objects that are someone else's to reconcile. */
  readonly ignores?: (object: T) => boolean;
  readonly gather: (object: T, sources: Sources) => Promise<Inputs>;
  /** Why nothing may be written now, if so. Deletion goes on regardless. */
  readonly pause?: (inputs: Inputs) => string | undefined;
  readonly plan: (inputs: Inputs) => P | Sliced<P>;
  /** Makes one of the plan's calls. It stops once `guard` lapses, and throws an `ApiError` for a refusal that needs a person. */
  readonly send?: (call: Call, inputs: Inputs, guard: RequestGuard | undefined) => Promise<unknown>;
  /** Starts one of the plan's background calls. `wake` starts another pass of the object. */
  readonly start?: (call: Call, inputs: Inputs, plan: P, wake: () => void) => void;
  /** The runtime stamps this on the object. A restored object is not planned for until all of it is there. */
  readonly state?: (inputs: Inputs) => DurableState;
  /**
   * The data of a ConfigMap that the runtime keeps beside the object, by which it knows an orphaning delete. The app
   * must use ConfigMaps, with the writes `create`, `update` and, for clusters that check owner references, `delete`.
   */
  readonly marker?: (object: T) => Labels;
  readonly finalizer?: Finalizer<Inputs, P>;
  readonly additions?: Additions;
  /** A plan may carry what it has worked out, for the status. */
  readonly report: (inputs: Inputs, results: readonly StepResult[], now: Date, plan: P) => T['status'];
  /** The status when there is no plan to report on: a read failed, the controller threw, or a restore is awaited. */
  readonly reportFailure: (object: T, failure: Outcome, now: Date) => T['status'];
}

/** One look at one object. */
export interface Pass {
  readonly pause: string | undefined;
  state(): DurableState | undefined;
  /** Works on the plan for one slice. True while there is more to do. */
  advance(): boolean;
  plan(): Plan;
  send(call: Call, guard: RequestGuard | undefined, wake: () => void): Promise<unknown>;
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
  readonly hasState: boolean;
  readonly additions: Additions | undefined;
  /** Whether the runtime keeps annotations on its objects. */
  readonly annotates: boolean;
  /** Whether an orphaning delete needs a plan. */
  readonly plansOrphaning: boolean;
  handles(object: KubeObject): boolean;
  /** Undefined if the object keeps no marker. */
  markerData(object: KubeObject): Labels | undefined;
  gather(object: KubeObject, sources: Sources, isOrphaning?: boolean): Promise<Pass>;
  reportFailure(object: KubeObject, failure: Outcome, now: Date): unknown;
}

function* slicesOf<P extends Plan>(plan: () => P | Sliced<P>): Sliced<P> {
  const result = plan();
  return 'steps' in result ? result : yield* result;
}

export function defineController<T extends KubeObject, Inputs, P extends Plan = Plan>(
  definition: ControllerDefinition<T, Inputs, P>,
): Controller {
  const { kind, finalizer, additions } = definition;
  const typed = (stored: KubeObject): T => {
    const object = additions ? withKeptStatus(stored, additions) : stored;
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
    hasState: definition.state !== undefined,
    additions,
    annotates: definition.state !== undefined || additions !== undefined,
    plansOrphaning: finalizer?.planOrphaning !== undefined,
    handles: (object) => kind.is(object) && !definition.ignores?.(object),
    markerData: (object) => definition.marker?.(typed(object)),
    async gather(object, sources, isOrphaning = false) {
      const inputs = await definition.gather(typed(object), sources);
      const teardown = isOrphaning ? finalizer?.planOrphaning : finalizer?.plan;
      const plan = object.metadata.deletionTimestamp && teardown ? teardown : definition.plan;
      let made: P | undefined;
      const work = slicesOf(() => plan(inputs));
      const planned = () => (made ??= whole(work));
      return {
        pause: definition.pause?.(inputs),
        state: () => definition.state?.(inputs),
        advance() {
          const next = made ? undefined : work.next();
          if (next?.done) made = next.value;
          return !made;
        },
        plan: planned,
        async send(call, guard, wake) {
          if (call.isBackground && definition.start) {
            definition.start(call, inputs, planned(), wake);
            return;
          }
          if (!definition.send) throw new Error(`the controller of ${kind.kind} makes no calls`);
          return definition.send(call, inputs, guard);
        },
        report: (results, now) => definition.report(inputs, results, now, planned()),
      };
    },
    reportFailure: (object, failure, now) => definition.reportFailure(typed(object), failure, now),
  };
}
