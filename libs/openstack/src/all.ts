/** Awaits the values of an object, all at once. */
export async function all<T extends Record<string, unknown>>(
  reads: T,
): Promise<{ [Key in keyof T]: Awaited<T[Key]> }>;
export async function all(reads: Record<string, unknown>): Promise<Record<string, unknown>> {
  return Object.fromEntries(
    await Promise.all(Object.entries(reads).map(async ([key, read]) => [key, await read] as const)),
  );
}
