/** The command cannot do what it was asked. It exits 2. */
export class CommandError extends Error {
  override readonly name = 'CommandError';
}
