import { type Kind, Secret } from '@plinth/api-kubernetes';
import { type Details, failed, type Outcome, stalled, waiting } from '@plinth/conditions';

/** The reason of an error that has its condition's waiting text, as in the originals. */
export const MISSING = 'Missing';

/** Something that the spec needs is not there. */
export const missing = (cause: string, details?: Details): Outcome => failed(MISSING, cause, details);

/** An object that the spec names is not there. */
export const absent = ({ kind }: Kind, name: string, remedy: string): Outcome =>
  missing(`${kind} ${name} does not exist`, { remedy, awaited: { kind, name } });

export const invalidSpec = (field: string, cause: string, remedy?: string): Outcome =>
  stalled('InvalidSpec', cause, { field, remedy });

/** A Secret that the spec names holds something that cannot be used. */
export const invalidSecret = (name: string, cause: string, remedy?: string): Outcome =>
  stalled('InvalidInput', cause, { remedy, awaited: { kind: Secret.kind, name } });

export const podRefused = (workload: string, refusal: string): Outcome =>
  stalled('PodRefused', `${workload}: ${refusal}`, {
    remedy: "correct the namespace's quota or policy, or spec.resources",
  });

/** Work is under way, and its condition's own text says what it is. */
export const IN_PROGRESS = waiting('InProgress', '');

/** An outcome whose text stands alone, without its condition's text before it. */
export const verbatim = (outcome: Outcome): Outcome & { isVerbatim: true } => ({
  ...outcome,
  isVerbatim: true,
});
