/** The fields that all three dialects share. */
export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
  observedGeneration?: number;
}

/** What a status is written for. */
export interface Observation {
  readonly generation: number | undefined;
  readonly now: Date;
}

export const findCondition = <C extends Condition>(
  conditions: readonly C[] | undefined,
  type: string,
): C | undefined => conditions?.find((condition) => condition.type === type);

export const isTrue = (conditions: readonly Condition[] | undefined, type: string): boolean =>
  findCondition(conditions, type)?.status === 'True';

/** RFC 3339 in whole seconds, as Go's `metav1.Time` writes it. */
export const timestamp = (time: Date): string => time.toISOString().replace(/\.\d+Z$/, 'Z');

const MAX_MESSAGE_LENGTH = 4096;

export const clip = (message: string): string =>
  // A cut inside a surrogate pair would come back from the API server changed, and be written for ever.
  message.length > MAX_MESSAGE_LENGTH
    ? `${message.slice(0, MAX_MESSAGE_LENGTH - 1).replace(/[\ud800-\udbff]$/, '')}…`
    : message;
