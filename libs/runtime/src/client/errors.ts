import { isRecord } from '@plinth/api-kubernetes';

/** The API server answered, and said no. */
export class ApiError extends Error {
  override readonly name = 'ApiError';

  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }

  /** From a `Status` object, or from whatever a proxy sent in its place. */
  static from(code: number, body: unknown): ApiError {
    const message = isRecord(body)
      ? body.message
      : typeof body === 'string'
        ? body.trim().slice(0, 200)
        : undefined;
    return new ApiError(code, typeof message === 'string' && message ? message : `HTTP ${code}`);
  }
}

export const hasCode = (error: unknown, ...codes: number[]): boolean =>
  error instanceof ApiError && codes.includes(error.code);

export const messageOf = (error: unknown): string =>
  isRecord(error) && typeof error.message === 'string' ? error.message : String(error);

/** Turns a 404 into `undefined`. */
export function ifFound<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error: unknown) => {
    if (hasCode(error, 404)) return undefined;
    throw error;
  });
}
