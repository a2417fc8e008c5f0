/** What is wrong with a template. Code that knows where in the source it is fills in `offset`. */
export class Fault extends Error {
  constructor(
    message: string,
    public offset?: number,
  ) {
    super(message);
  }
}

export function fail(message: string, offset?: number): never {
  throw new Fault(message, offset);
}

/** Runs `task`, and places at `offset` any fault that has no place yet. */
export function at<T>(offset: number, task: () => T): T {
  try {
    return task();
  } catch (error) {
    if (error instanceof Fault) error.offset ??= offset;
    throw error;
  }
}

/** A template that cannot be parsed or rendered. Lines and columns count from 1, columns in characters. */
export class TemplateError extends Error {
  override readonly name = 'TemplateError';

  constructor(
    readonly template: string,
    readonly line: number,
    readonly column: number,
    readonly reason: string,
  ) {
    super(`${template}:${line}:${column}: ${reason}`);
  }
}
