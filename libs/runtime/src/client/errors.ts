import { isRecord } from '@plinth/api-kubernetes';

const startOf = (page: string) => page.slice(0, 200);

/** An error response from the API server. */
export class ApiError extends Error {
  override readonly name = 'ApiError';

  constructor(
    readonly code: number,
    message: string,
    /** The whole of a proxy's page, whose start is the message. */
    readonly page?: string,
  ) {
    super(message);
  }

  /** From a `Status` object, or from whatever a proxy sent in its place. */
  static from(code: number, body: unknown): ApiError {
    const page = typeof body === 'string' ? body.trim() : '';
    if (page) return new ApiError(code, startOf(page), page);
    const message = isRecord(body) ? body.message : undefined;
    return new ApiError(code, typeof message === 'string' && message ? message : `HTTP ${code}`);
  }
}

export const hasCode = (error: unknown, ...codes: number[]): boolean =>
  error instanceof ApiError && codes.includes(error.code);

export function messageOf(error: unknown, redact = (text: string) => text): string {
  if (error instanceof ApiError && error.page) return startOf(redact(error.page));
  return redact(isRecord(error) && typeof error.message === 'string' ? error.message : String(error));
}

/** Turns a 404 into `undefined`. */
export function ifFound<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error: unknown) => {
    if (hasCode(error, 404)) return undefined;
    throw error;
  });
}
