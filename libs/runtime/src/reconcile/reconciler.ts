import { randomBytes } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import {
  annotationOf,
  finalizersOf,
  isTerminating,
  type KubeObject,
  type ObjectRef,
} from '@plinth/api-kubernetes';
import type { Logger } from 'pino';
import { messageOf } from '../client/errors';
import { adoptsAny } from '../plan/adoption';
import type { Controller, Pass, Sources } from '../plan/controller';
import { additionNotes, lossOf } from '../plan/pruning';
import { checkRestore, type RestoreCheck } from '../plan/restore';
import type { Plan } from '../plan/step';
import { annotate, changeFinalizers, isRedundant } from '../plan/write';
import type { EventRecorder } from '../write/events';
import { OutdatedError, type Writer } from '../write/writer';
import { announcement, isObserved, lossNotice } from './announce';
import { confirm, type ConfirmingReader } from './confirm';
import { execute, type Execution, failureOf } from './execute';
import { checkOrphaning, keepMarker } from './marker';
import { Pacer } from './pacing';
import { generateRsaKey } from './rsa';

export const PAUSE_ANNOTATION = 'plinth.internal/paused';

export interface Io {
  readonly writer: Pick<Writer, 'write' | 'writeDeclared' | 'writeStatus' | 'call'>;
  readonly events: Pick<EventRecorder, 'record'>;
  readonly log: Logger;
  readonly apiServer: string;
  readonly replica?: Sources['replica'];
  /** For a dry run, which has no use for a real key. */
  readonly generateRsaKey?: Sources['generateRsaKey'];
}

export interface Reconciled {
  /** As controller-runtime's metrics name them. `requeue` is a pass that found its inputs out of date. */
  readonly result: 'success' | 'error' | 'requeue' | 'requeue_after';
  readonly wakeAt?: Date;
  /** An object was changed, whatever else failed. */
  readonly hasProgressed?: boolean;
  readonly restMs?: number;
}

interface Turn {
  /** Starts another pass of the object. */
  readonly wake: () => void;
  readonly pacer: Pacer;
}

const SUCCESS: Reconciled = { result: 'success' };

async function planOf(pass: Pass, { pacer }: Turn): Promise<Plan> {
  while (await pacer.run(() => pass.advance()));
  return pass.plan();
}

/** The one loop of every controller: gather, plan, write, report. */
export class Reconciler {
  /** The generation at which each object's pause was last announced, by UID. */
  private readonly announcedPauses = new Map<string | undefined, number | undefined>();
  /** Ends each pass that is still gathering its inputs. */
  private readonly gathering = new Set<() => void>();
  private isRetired = false;

  constructor(
    private readonly controller: Controller,
    private readonly io: Io,
  ) {}

  forget({ metadata }: KubeObject): void {
    this.announcedPauses.delete(metadata.uid);
  }

  /** Drops the passes that have no plan yet, as they have changed nothing and may be waiting for a server that is down. */
  retire(): void {
    this.isRetired = true;
    for (const drop of this.gathering) drop();
  }

  async reconcile(ref: ObjectRef, read: ConfirmingReader, wake = (): void => undefined): Promise<Reconciled> {
    const pacer = new Pacer();
    const reconciled = await this.attempt(ref, read, { wake, pacer });
    return { ...reconciled, restMs: pacer.restMs };
  }

  private async attempt(ref: ObjectRef, read: ConfirmingReader, turn: Turn): Promise<Reconciled> {
    let object: KubeObject | undefined;
    try {
      object = await read.get(this.controller.kind, ref);
      return object && this.controller.handles(object) ? await this.converge(object, read, turn) : SUCCESS;
    } catch (error) {
      const reconciled = this.afterErrors(ref, [error]);
      if (object && reconciled.result === 'error') {
        await this.reportFailure(object, error).catch((cause: unknown) => this.afterErrors(ref, [cause]));
      }
      return reconciled;
    }
  }

  private async converge(object: KubeObject, read: ConfirmingReader, turn: Turn): Promise<Reconciled> {
    const { kind, additions } = this.controller;
    const finalizers = this.controller.finalizersFor(object);
    const deleting = isTerminating(object);
    if (deleting && !finalizersOf(object).some((name) => finalizers.includes(name))) return SUCCESS;
    const data = this.controller.markerData(object);
    const markerIo = { read, writer: this.io.writer };
    const orphaning = deleting && data !== undefined && (await checkOrphaning(object, markerIo));
    if (orphaning && !this.controller.plansOrphaning) return this.removeFinalizers(object);
    if (!deleting && data) {
      const stored = await keepMarker(this.controller, object, data, markerIo);
      // A change to the object wakes the next pass.
      if (stored !== object) return SUCCESS;
    }
    if (!deleting && this.controller.guards) {
      // Stored before any child exists. The write wakes the next pass.
      const guard = changeFinalizers(kind, object, {
        add: finalizers.slice(0, 1),
        remove: finalizers.slice(1),
      });
      if (!isRedundant(guard)) return this.io.writer.write(guard).then(() => SUCCESS);
    }
    if (!deleting && annotationOf(object, PAUSE_ANNOTATION) === 'true')
      return this.standStill(object, `it has the annotation ${PAUSE_ANNOTATION}`);
    const loss = !deleting && additions && lossOf(object, additions);
    if (loss)
      return this.report(object, this.controller.reportFailure(object, loss, new Date())).then(() => SUCCESS);

    const sources = {
      read,
      now: new Date(),
      randomBytes,
      generateRsaKey: this.io.generateRsaKey ?? generateRsaKey,
      apiServer: this.io.apiServer,
      publicRoots: rootCertificates,
      replica: this.io.replica,
    };
    const pass = await this.gather(object, sources, orphaning);
    if (!deleting && pass.pause !== undefined) return this.standStill(object, pass.pause);
    this.forget(object);

    const state = deleting ? undefined : await turn.pacer.run(() => pass.state());
    const restore = state && checkRestore(object, state);
    if (restore?.isRestored) {
      // Once nothing is awaited, the new stamp wakes the next pass.
      const stamped = await this.annotate(object, restore.annotations);
      if (restore.wait)
        await this.report(stamped, this.controller.reportFailure(stamped, restore.wait, new Date()));
      return SUCCESS;
    }

    const replan = async () => {
      const current = await read.get(kind, object.metadata);
      if (current?.metadata.resourceVersion !== object.metadata.resourceVersion) return undefined;
      return planOf(await this.gather(object, sources, orphaning), turn);
    };
    const { irreversible, steps } = await planOf(pass, turn);
    if ((irreversible || adoptsAny(object, steps)) && !(await confirm(pass.plan(), read, replan)))
      throw new OutdatedError('what the plan read has changed since');
    return this.carryOut(object, pass, turn, restore);
  }

  private async annotate(object: KubeObject, annotations: RestoreCheck['annotations']): Promise<KubeObject> {
    const { stored } = await this.io.writer.write(annotate(this.controller.kind, object, annotations));
    return stored ?? object;
  }

  private async removeFinalizers(object: KubeObject): Promise<Reconciled> {
    const remove = this.controller.finalizersFor(object);
    await this.io.writer.write(changeFinalizers(this.controller.kind, object, { remove }));
    return SUCCESS;
  }

  private gather(object: KubeObject, sources: Sources, orphaning: boolean): Promise<Pass> {
    return new Promise((resolve, reject) => {
      const drop = () => reject(new OutdatedError('this replica is leaving the shard'));
      if (this.isRetired) {
        drop();
        return;
      }
      this.gathering.add(drop);
      void this.controller
        .gather(object, sources, orphaning)
        .then(resolve, reject)
        .finally(() => this.gathering.delete(drop));
    });
  }

  private async carryOut(
    object: KubeObject,
    pass: Pass,
    { wake, pacer }: Turn,
    restore?: RestoreCheck,
  ): Promise<Reconciled> {
    const { writer, events } = this.io;
    const { steps } = pass.plan();
    const { results, errors } = await execute(
      steps,
      (write) => pacer.run(() => writer.writeDeclared(write)),
      (call) => writer.call(call, (guard) => pass.send(call, guard, wake)),
    );
    for (const { step, changed } of results) {
      if (changed && step.notice) await events.record(object, { type: 'Normal', ...step.notice });
    }
    const hasProgressed = results.some(({ step, changed }) => changed && !step.calls?.length);
    return { ...(await this.conclude(object, pass, { results, errors }, restore, pacer)), hasProgressed };
  }

  private async conclude(
    object: KubeObject,
    pass: Pass,
    { results, errors }: Execution,
    restore: RestoreCheck | undefined,
    pacer: Pacer,
  ): Promise<Reconciled> {
    const { wakeAt } = pass.plan();
    // The results of an outdated plan say nothing about the object.
    if (errors.some((error) => error instanceof OutdatedError))
      return this.afterErrors(object.metadata, errors);

    const latest =
      results
        .flatMap(({ stored }) => stored)
        .findLast(({ metadata }) => metadata.uid === object.metadata.uid) ?? object;
    if (isTerminating(object) && results.every(({ outcome }) => outcome?.kind === 'ready'))
      return this.removeFinalizers(latest);
    await this.report(latest, await pacer.run(() => pass.report(results, new Date())), restore);
    if (errors.length > 0) return { ...this.afterErrors(object.metadata, errors), wakeAt };
    // No watch reports what a call did, so the next pass has to look.
    if (results.some(({ step, changed }) => changed && step.calls?.some((call) => !call.isBackground)))
      return { result: 'requeue' };
    return wakeAt ? { result: 'requeue_after', wakeAt } : SUCCESS;
  }

  private async report(object: KubeObject, status: unknown, restore?: RestoreCheck): Promise<void> {
    const { kind, additions } = this.controller;
    const notes = { ...restore?.annotations, ...(additions && additionNotes(object, status, additions)) };
    const { stored, lost } = await this.io.writer.writeStatus(
      kind,
      await this.annotate(object, notes),
      status,
    );
    const loss = lossNotice(kind, lost);
    if (loss) this.io.log.warn(loss.message);
    for (const notice of [loss, stored && announcement(object, stored)])
      if (notice) await this.io.events.record(object, notice);
  }

  private async reportFailure(object: KubeObject, error: unknown): Promise<void> {
    if (!isTerminating(object) && annotationOf(object, PAUSE_ANNOTATION) === 'true') return;
    await this.report(
      object,
      this.controller.reportFailure(object, failureOf(error, 'ReconcileError'), new Date()),
    );
  }

  private async standStill(object: KubeObject, cause: string): Promise<Reconciled> {
    const { uid, generation } = object.metadata;
    if (!isObserved(object) && this.announcedPauses.get(uid) !== generation) {
      this.announcedPauses.set(uid, generation);
      await this.io.events.record(object, {
        type: 'Normal',
        reason: 'Paused',
        message: `Changes wait, because ${cause}`,
      });
    }
    return SUCCESS;
  }

  private afterErrors({ namespace, name }: ObjectRef, errors: readonly unknown[]): Reconciled {
    for (const error of errors) {
      if (error instanceof OutdatedError)
        this.io.log.debug({ namespace, name, problem: messageOf(error) }, 'planning again');
      else this.io.log.error({ namespace, name, error }, 'reconcile failed; retrying');
    }
    return { result: errors.every((error) => error instanceof OutdatedError) ? 'requeue' : 'error' };
  }
}
